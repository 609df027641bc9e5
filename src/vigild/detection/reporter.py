"""Turn what the engine has found into explained alerts."""

from typing import TYPE_CHECKING

import numpy as np

from vigild.art.tree import array_of
from vigild.detection.incidents import Incidents
from vigild.detection.results import Alert, AlertKind, Deviation, Severity
from vigild.detection.summary import summarise

if TYPE_CHECKING:
    from vigild.detection.engine import Engine

from vigild.art.tuning import handle
T = handle()
WEEK = 7 * 86400
NOVELTY = ("new_category", "rare_category", "capacity")
NOTABLE = 0.5  # tolerances
MOST_FEATURES = 10


def severity(kind: AlertKind, age: float) -> Severity:
    """Every host meets its first backup and deploy in its first week, so novelty does not page until then."""
    if kind == "resolved":
        return "info"
    return "critical" if kind == "known_fault" or (kind in NOVELTY and age >= WEEK) else "warning"


class Gaps:
    def __init__(self, values, expected, scores, raw, echoes):
        self.values, self.expected, self.scores, self.raw, self.echoes = values, expected, scores, raw, echoes
        self.worst = int(scores.argmax())

    def way(self, j):
        return self.values[j] - self.expected[j]

    def fading(self, share):
        return self.raw.max() < max(share * self.echoes.max(), T.x5)


class Reporter:
    def __init__(self) -> None:
        self.names: tuple[str, ...] = ()
        self.incidents = Incidents()

    @property
    def incident(self) -> int:
        return self.incidents.open

    def gaps(self, engine: "Engine", leak: int = -1, against: int = 0) -> Gaps:
        """To a prototype, by default the nearest routine one."""
        weights = array_of(engine.memory.tree.weights)
        gain, pattern, prototype = weights[[0, 1, against or engine.memory.familiar]].reshape(3, 4, -1)
        values = array_of(engine.encoder.values)
        origins = array_of(engine.encoder.filters)["origin"]
        expected = origins + prototype[0]
        expected[np.abs(expected) * gain[1] < 1e-3] = 0
        gaps = np.abs(pattern - prototype, dtype=float)
        echoes = gaps.max(axis=0) * gain[1]
        # The value itself shows a jump sooner than its averages do.
        gaps[1] = np.where(gaps[1] > 0, np.abs(values - expected), 0)
        scores = (gaps * gain).max(axis=0) / 2
        still = engine.calibration.still
        scores[still] = np.maximum(scores, gaps[1] * gain[0] / 2)[still]
        scores[(values - expected) * engine.calibration.sides < 0] = 0
        if leak >= 0:
            expected[leak] = origins[leak] + engine.drift.start_of(leak)
            scores[leak] = max(scores.max(), 1) + 1
        return Gaps(values, expected, scores, gaps[1] * gain[1], echoes)

    def describe(self, gaps: Gaps) -> tuple[Deviation, ...]:
        worst = np.argsort(-gaps.scores, kind="stable")[: max(np.count_nonzero(gaps.scores >= NOTABLE), 1)]
        rows = zip(worst.tolist(), gaps.values[worst].tolist(), gaps.expected[worst].tolist(), gaps.scores[worst].tolist(), strict=True)
        return tuple(Deviation(self.names[j], *numbers) for j, *numbers in rows)

    def deviations(self, engine, leak=-1, against=0, least=1):
        return self.describe(self.gaps(engine, leak, against))

    def report(self, engine: "Engine", kind: AlertKind, leak: int = -1) -> list[Alert]:
        """The alerts for what the latest sample showed."""
        label = engine.diagnoser.names[engine.label]
        time, category = engine.clock.time, engine.category or None
        if kind == "resolved":
            return [self.resolve(time, category, label)]
        if self.incidents.has_said(kind, label):
            return []
        against = engine.memory.usual_instead() if kind == "overstay" else 0
        deviations = self.deviations(engine, leak, against, least=1)
        features = deviations[:MOST_FEATURES]
        names = [feature.name for feature in features if feature.score >= min(1.5, features[0].score)]
        alerts = []
        if self.incidents.is_unrelated(names, engine.clock.samples):
            alerts.append(self.resolve(time, None, None))
        diagnosis = engine.diagnoser.diagnose(deviations)
        alert = Alert(
            kind,
            self.incidents.add(kind, label, [feature.name for feature in deviations], engine.clock.samples, time),
            time,
            category,
            severity(kind, engine.clock.elapsed),
            label,
            summarise(kind, category, features, diagnosis, engine.memory.categories.stay, leak >= 0),
            features,
            engine.score,
            diagnosis,
        )
        engine.diagnoser.noted(alert)
        return [*alerts, alert]

    def silence(self, seconds: float, time: float, sample: int) -> tuple[Alert, ...]:
        if self.incidents.has_said("no_data", None):
            return ()
        earlier = [self.resolve(time, None, None)] if self.incidents.is_unrelated([], sample) else []
        incident = self.incidents.add("no_data", None, [], sample, time)
        summary = summarise("no_data", None, (), None, seconds)
        return (*earlier, Alert("no_data", incident, time, None, severity("no_data", 0), None, summary))

    def resolve(self, time: float, category: int | None, label: str | None) -> Alert:
        summary = summarise("resolved", category, (), None, time - self.incidents.opened)
        return Alert("resolved", self.incidents.close(), time, category, "info", label, summary)
