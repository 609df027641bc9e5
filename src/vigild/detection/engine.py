"""The path of one sample: encode, compare, diagnose, judge, learn."""

import numpy as np
from numpy.typing import NDArray

from vigild.art.tables import array_of, extended
from vigild.detection.batch import Results, leading
from vigild.detection.calibration import Calibration
from vigild.detection.clock import Clock
from vigild.detection.diagnosis.diagnoser import Diagnoser
from vigild.detection.drift import Drift
from vigild.detection.encoder import Encoder, widened
from vigild.detection.explanation import Explainer
from vigild.detection.features import Features
from vigild.detection.judge import Judge
from vigild.detection.memory import Memory
from vigild.detection.reporter import Reporter
from vigild.detection.results import Verdict
from vigild.detection.scales import Scales

FARTHEST_PEAK = 3.0  # radii; lets the radius catch up with a stream that is wilder than it first seemed


class Engine:
    def __init__(
        self,
        origins: NDArray[np.float64],
        memory: Memory,
        clock: Clock,
        diagnoser: Diagnoser,
        reporter: Reporter,
    ) -> None:
        self.memory, self.clock, self.diagnoser = memory, clock, diagnoser
        self.encoder, self.scales, self.drift = Encoder(), Scales(4 * len(origins)), Drift(len(origins))
        self.encoder.widen(origins)
        self.calibration = Calibration(self.encoder, self.scales, self.drift)
        explainer = Explainer(self.encoder, self.calibration, self.drift, memory.tree)
        self.judge = Judge(clock, memory, self.drift, explainer, diagnoser, reporter)
        self.warm = self.frozen = False
        self.category = 0

    def widen(self, origins: NDArray[np.float64]) -> None:
        """Make room for late features, which count once they have been seen for a while."""
        self.encoder.widen(origins)
        count, tree, calibration = len(self.encoder.values), self.memory.tree, self.calibration
        for holder, name in ((self.scales, "extremes"), (self.scales, "moments"), (tree, "weights")):
            setattr(holder, name, widened(array_of(getattr(holder, name)), len(origins)))
        for owner, name in ((calibration, "traits"), (self.drift, "swings"), (self.memory, "noise")):
            setattr(owner, name, extended(getattr(owner, name), count))
        categories = self.memory.categories
        categories.levels = np.pad(categories.levels, ((0, 0), (0, len(origins))))
        tree.width, tree.lone_width = 4 * count, count
        self.encoder.changed = True

    def configure(self, sensitivity: float, sides: list[int], ignored: list[bool]) -> None:
        traits = array_of(self.calibration.traits)
        if (sides, ignored) != (traits["side"].tolist(), traits["ignored"].tolist()):
            traits["side"], traits["ignored"] = sides, ignored
            self.encoder.changed = True
        self.calibration.sensitivity = sensitivity
        one_sided = [(i, side) for i, side in enumerate(sides + sides) if side]
        self.memory.tree.one_sided = np.array(one_sided, np.int32) if one_sided else None

    def restart(self) -> None:
        self.encoder.restart()
        self.diagnoser.restart()
        self.judge.restart()

    def step(self, sample: NDArray[np.float64], time: float, taught: str | None) -> None:
        memory, judge = self.memory, self.judge
        if self.clock.advance(time):
            self.restart()
        learning = not self.frozen and self.clock.time >= self.clock.silenced_until
        # Keeping the last anchor saves a search, but a wide one would otherwise never let go.
        # In a large tree that search is long, so it is made less often.
        if self.encoder.run % (8 if self.frozen or memory.tree.anchors <= 384 else 64) == 0:
            memory.recent = 0
        self.encoder.encode(sample)
        if self.encoder.missing:
            self.fill_in(sample)
        if self.encoder.changed:
            self.calibration.refresh(memory, self.clock.samples)
        memory.compare(self.encoder.pattern, self.scales.peaks[self.scales.block])
        # Averages over a few samples are noisy, so distances count less just after a restart.
        judge.weigh(min(1.0, (self.encoder.run + 3) / 16.0) / self.calibration.limit(), self.warm)

        if self.warm or not learning:
            memory.identify(judge.strange, learning)
        else:
            memory.explore(self.clock.time)
        slot = memory.slot()
        # A routine category's label does not speak for a sample that is strange to it.
        foreign = judge.strange and memory.categories.is_routine(slot)
        known = 0 if foreign else memory.categories.records[slot].id
        judge.label = self.diagnoser.step(
            self.encoder.values, self.clock.time, known, judge.incident, not judge.strange, learning
        )
        if learning:
            if taught is not None:
                judge.label = self.diagnoser.teach(taught)
            if self.warm:
                judge.decide()
            self.record()
        if self.warm and (learning or self.frozen):
            judge.follow_incident()
        self.category = memory.categories.records[memory.slot()].id

    def fill_in(self, sample: NDArray[np.float64]) -> None:
        """Take missing features to be as expected."""
        for j in range(len(sample)):
            if sample[j] - sample[j] != 0:
                for channel in range(4):
                    i = channel * len(sample) + j
                    self.encoder.pattern[i] = self.memory.tree.weights[self.memory.familiar, i]

    def record(self) -> None:
        """Keep the statistics of scales, drift and categories."""
        categories = self.memory.categories
        fault = self.diagnoser.is_fault(self.judge.label)
        if self.encoder.is_settled():
            odd = fault or self.judge.strange or self.judge.incident != 0 or self.memory.strangeness > 12
            self.scales.note(self.encoder.pattern, odd)
            self.scales.note_distance(min(self.memory.novelty, FARTHEST_PEAK) * self.memory.tree.radius)
            if self.scales.is_due(self.clock.elapsed):
                self.scales.next_block(self.clock.elapsed)
                self.encoder.changed = True
            if self.encoder.run % 4 == 0:
                self.judge.watch_drift(self.encoder.pattern, self.warm)
        self.diagnoser.highest_category = categories.records[categories.count].id
        slot = self.memory.slot()
        if slot:
            categories.visit(slot, self.clock.time, self.clock.passed, self.memory.moved)
            # The averages' way back from a fault is not what the fault is like.
            echo = self.judge.strange and self.judge.explainer.is_echo(self.memory.familiar)
            if categories.records[slot].samples == 1 or not echo:
                categories.average(slot, self.encoder.pattern)
            if not categories.is_routine(slot) and categories.is_awake(slot):
                categories.count_day(slot, self.clock.elapsed, fault)
        if self.warm:
            self.judge.watch_stay()
        elif self.clock.has_warmed_up():
            self.warm = self.encoder.changed = True

    def run(
        self,
        rows: NDArray[np.float64],
        columns: NDArray[np.int32],
        times: NDArray[np.float64],
        taught: list[str | None] | None,
        start: int,
        stop: int,
        results: Results,
    ) -> None:
        """Step through rows, taking feature j from `columns[j]`, or as missing where that is -1."""
        categories, scores, labels = results.categories, results.scores, results.labels
        alerts = results.alerts
        sample = np.full(len(columns), np.nan)
        for row in range(start, stop):
            for j in range(len(columns)):
                column = columns[j]
                if column >= 0:
                    sample[j] = rows[row, column]
            if not self.warm:
                results.warmup_rows = row + 1
            self.step(sample, times[row], None if taught is None else taught[row])
            categories[row], scores[row], labels[row] = self.category, self.judge.score, self.judge.label
            while self.judge.alerts:
                alerts.append((row, self.judge.alerts.pop(0)))

    def observe(self, features: Features, time: float) -> Verdict:
        self.step(features.sample, time, None)
        verdict = Verdict(self.category or None, self.judge.score, self.diagnoser.names[self.judge.label])
        if self.judge.alerts:
            verdict.alerts, self.judge.alerts = tuple(self.judge.alerts), []
            alert = leading(verdict.alerts)
            verdict.alert, verdict.features, verdict.diagnosis = alert.kind, alert.features, alert.diagnosis
        elif self.judge.strange or self.judge.label:
            verdict.features = self.judge.deviations() if self.judge.strange else ()
            verdict.diagnosis = self.diagnoser.diagnose(verdict.features)
        return verdict
