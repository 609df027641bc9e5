"""Put what the judge has decided into findings, and those into the incident."""

from typing import Any

import msgspec

from vigild.detection.diagnosis.diagnoser import Diagnoser
from vigild.detection.encode.words import other_words
from vigild.detection.findings import Finding
from vigild.detection.habits import Excuse, Habits
from vigild.detection.incidents import Incidents, alert_of
from vigild.detection.results import Alert, AlertKind, Deviation, Severity
from vigild.detection.stages import Stages
from vigild.detection.tuning import Tuning
from vigild.detection.watch.stoppages import Stoppage

MOST_FEATURES = 10
BRIEF_PAUSE = 120  # samples


class Reporter:
    """Each method returns the alerts that come of it."""

    __slots__ = ("_calm", "_diagnoser", "_habits", "_stages", "incidents")

    def __init__(self, tuned: Tuning, stages: Stages, diagnoser: Diagnoser, habits: Habits) -> None:
        self._calm, self._stages, self._diagnoser, self._habits = tuned.calm, stages, diagnoser, habits
        self.incidents = Incidents(tuned.growth)

    def symptoms(
        self, kind: AlertKind, culprits: list[int], severity: Severity, remark: str = ""
    ) -> list[Alert]:
        """The `culprits` are the features that are news."""
        stages, explainer, clock = self._stages, self._stages.explainer, self._stages.clock
        names, offsets = explainer.names, stages.surprises.table["offset"].tolist()
        lead = explainer.lead(culprits or list(range(len(names))))
        features = explainer.deviations(lead)
        found = self._finding(kind, severity, features)
        found.label, found.diagnosis = self._diagnoser.name(), self._diagnoser.diagnose(features)
        found.manner, found.remark = stages.manner(lead), remark
        if culprits and clock.spacing:
            found.waited = (clock.time - stages.symptoms.table["began"][lead]) / clock.spacing
        found.sizes = {names[j]: offsets[j] for j in culprits}
        found.pause = self._habits.flapping(lead, offsets[lead], clock.time, BRIEF_PAUSE * clock.spacing)
        if kind == "known_fault":
            found.pause = max(found.pause, self._calm * clock.spacing)
        if features[0].value == 1 and (words := other_words(names[lead], names)):
            found.manner, found.remark = "word", " or ".join(words)
        return self._report(found, None)

    def stoppage(self, stoppage: Stoppage) -> list[Alert] | None:
        """None if the like of it was labelled normal."""
        first, *others = map(self._stages.explainer.deviation, stoppage.features[:MOST_FEATURES])
        given: dict[str, Any] = {
            "value": stoppage.value,
            "expected": stoppage.expected,
            "score": max(first.score, 1),
        }
        first = msgspec.structs.replace(
            first, **{key: float(each) for key, each in given.items() if each is not None}
        )
        found = self._finding(stoppage.kind, "warning", (first, *others))
        found.manner, found.seconds = stoppage.manner, stoppage.seconds
        return self.unless_normal(found, stoppage.features[0])

    def unless_normal(self, found: Finding, feature: int) -> list[Alert] | None:
        if diagnosis := self._diagnoser.name_stoppage(found, feature):
            if diagnosis.kind == "normal":
                return None
            found.diagnosis, found.label, found.severity = diagnosis, diagnosis.name, "critical"
        return self._report(found, feature)

    def notice(self, excuse: Excuse, features: tuple[Deviation, ...]) -> list[Alert]:
        """That a state or, with no features, a silence is now routine."""
        found = self._finding("now_routine", "info", features)
        found.category = self._stages.states.id_of(excuse.category) or None
        found.remark = (
            f"This {'state' if features else 'silence'} will no longer alert, as {excuse.reason}. "
            f"If it is a fault, run: vigild label NAME --kind fault --incident {excuse.incident}"
        )
        return [alert_of(found, 0)]

    def _finding(self, kind: AlertKind, severity: Severity, features: tuple[Deviation, ...]) -> Finding:
        stages = self._stages
        return Finding(
            kind=kind,
            time=stages.clock.stamp,
            severity=severity,
            category=stages.states.id_of(stages.states.slot) or None,
            score=stages.surprises.score,
            features=features[:MOST_FEATURES],
        )

    def _report(self, found: Finding, feature: int | None) -> list[Alert]:
        alerts = self.incidents.report(found, self._stages.clock.samples)
        if alerts:
            self._diagnoser.note_alert(alerts[-1].incident, found, feature)
        return alerts
