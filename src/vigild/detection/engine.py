"""The path of one sample: encode, compare, diagnose, decide, learn."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from vigild.detection import encounter
from vigild.detection.clock import Clock
from vigild.detection.diagnosis.diagnoser import Diagnoser
from vigild.detection.drift import Drift
from vigild.detection.encoder import Encoder
from vigild.detection.memory import Memory
from vigild.detection.results import Alert, AlertKind, Verdict
from vigild.detection.scales import Scales

DAY = 86400.0


class Engine:
    def __init__(self, diagnoser: Diagnoser, reporter: Any, calibration: Any) -> None:
        self.clock, self.encoder, self.drift = Clock(), Encoder(), Drift()
        self.diagnoser, self.reporter, self.calibration = diagnoser, reporter, calibration
        self.alerts: list[Alert] = []
        self.scales: Scales = None
        self.memory: Memory = None
        self.pattern = np.zeros(0, np.float32)
        self.warm = self.frozen = self.overstaying = self.strange = False
        self.warm_samples, self.warm_seconds = 0, 0.0
        self.silenced_until = -np.inf
        self.limit = 1.0
        self.score = self.evidence = self.guard = self.alerted = 0.0
        self.lead = -1
        self.category = self.incident = self.calm = self.judged = self.run = self.label = self.latest = self.named = 0

    def is_due(self) -> bool:
        return self.clock.samples >= self.warm_samples and self.clock.elapsed >= self.warm_seconds

    def freeze(self) -> None:
        self.frozen, self.clock = True, Clock()
        self.reporter.incidents.close()
        self.incident = self.named = 0
        self.score = 0.0
        self.restart()
        if self.memory is not None:
            self.memory.categories.send_to_sleep()

    def idle(self, seconds: float, time: float) -> tuple[Alert, ...]:
        usual = max(30, 5 * self.clock.spacing, 3 * self.clock.longest)
        if seconds < usual or not self.warm or self.frozen or time < self.silenced_until:
            return ()
        alerts: tuple[Alert, ...] = self.reporter.silence(seconds, time, self.clock.samples)
        if alerts:
            alone = self.reporter.incident != self.incident
            # With nothing else wrong, the first ordinary sample ends the incident.
            self.incident, self.calm = self.reporter.incident, int(T.calm) if alone else 0
        return alerts

    def restart(self) -> None:
        self.encoder.restart()
        self.diagnoser.restart()
        self.run = 0
        self.evidence = 0.0
        if self.memory is not None:
            self.memory.recent = 0

    def step(self, sample: NDArray[np.float64], time: float, taught: str | None) -> None:
        memory = self.memory
        if self.clock.advance(time):
            self.restart()
            if self.clock.elapsed - self.alerted > DAY / 2:
                memory.categories.send_to_sleep()
                self.guard = 0.0
        learning = not self.frozen and self.clock.time >= self.silenced_until
        self.encoder.encode(sample)
        if self.encoder.missing:
            self.fill_in(sample)
        if self.encoder.changed:
            self.calibration.refresh(self)
        if self.run % 8 == 0:
            memory.recent = 0
        memory.compare(self.pattern, self.scales.peaks[self.scales.block])

        # Averages over a few samples are noisy, so distances count less just after a restart.
        self.run += 1
        self.judged += self.warm
        weight = min(1.0, (self.run + 3) / 16.0) / self.limit
        novelty = memory.novelty * weight
        self.score += T.ssm * (memory.strangeness * weight + T.mixs * novelty - self.score)
        self.evidence += T.sm * (min(novelty, 4.0) - self.evidence)
        self.guard = max(self.guard * T.rdec, T.bud if self.incident else 0.0)
        self.strange = strange = self.warm and memory.strangeness * weight > 1

        if self.warm or not learning:
            memory.identify(strange, learning)
        else:
            memory.explore(self.clock.time, T.delay)
        slot = memory.slot()
        self.category = memory.categories.records[slot].id
        # A routine category's label does not speak for a sample that is strange to it.
        known = 0 if strange and memory.categories.is_routine(slot) else self.category
        self.label = self.diagnoser.step(
            self.encoder.values, self.clock.time, known, self.incident, not strange, learning
        )
        if taught is not None and learning:
            self.label = self.diagnoser.teach(taught)
        if learning:
            if self.warm:
                self.judge(novelty, strange)
            self.record(strange)
        if self.warm and (learning or self.frozen):
            self.follow_incident(strange)

    def fill_in(self, sample: NDArray[np.float64]) -> None:
        """Take missing features to be as expected."""
        for j in range(len(sample)):
            if sample[j] - sample[j] != 0:
                for i in range(j, len(self.pattern), len(sample)):
                    self.pattern[i] = self.memory.tree.weights[self.memory.familiar, i]

    def is_normal(self) -> bool:
        return self.label != 0 and not self.diagnoser.is_fault(self.label)

    def judge(self, novelty: float, strange: bool) -> None:
        """Report the sample if it is new enough, or else let the tree learn from it."""
        memory = self.memory
        categories = memory.categories
        slot = memory.slot()
        if novelty > 1 and self.evidence > 1 + self.guard:
            self.meet(-1)
        elif not strange:
            memory.learn(slot or memory.tree.links[memory.familiar].category, T.delay, False)
        else:
            if not (slot and categories.is_awake(slot) and not categories.is_routine(slot)):
                if novelty <= 1:
                    slot = memory.tree.links[memory.nearest].category
                elif self.incident and self.evidence > 1 and novelty < 1 + self.guard:
                    slot = self.latest
                else:
                    slot = 0
            if slot and not categories.is_routine(slot):
                memory.learn(slot, T.delay, self.incident != 0)
                categories.keep_awake(slot)

    def meet(self, leak: int) -> None:
        kind = encounter.meet(self, leak)
        self.category = self.memory.categories.records[self.memory.slot()].id
        if kind:
            self.report(kind, leak)
            self.guard = max(self.guard, T.refr * self.evidence**T.rpow)

    def record(self, strange: bool) -> None:
        """Keep the statistics of categories and scales."""
        categories = self.memory.categories
        if self.run >= 8:
            block = self.scales.block
            self.scales.peaks[block] = max(self.scales.peaks[block], min(self.memory.novelty, T.budm) * self.memory.tree.radius)
            self.scales.note(self.pattern, strange or self.incident or self.memory.strangeness > 12 or self.diagnoser.is_fault(self.label))
            if self.scales.is_due(self.clock.elapsed):
                self.calibration.next_block(self)
            if self.run % 4 == 0:
                self.watch_drift(strange)
        slot = self.memory.slot()
        self.category = categories.records[slot].id
        self.diagnoser.highest_category = categories.records[categories.count].id
        if slot:
            categories.visit(slot, self.clock.time, self.clock.passed, self.memory.moved)
            if not categories.is_routine(slot) and categories.is_awake(slot):
                categories.count_day(slot, self.clock.elapsed, self.diagnoser.is_fault(self.label))
        if not self.warm and self.is_due():
            self.warm = True
            self.calibration.refresh(self)

    def watch_drift(self, strange: bool) -> None:
        if self.clock.elapsed - self.drift.aged >= DAY:
            self.drift.aged = self.clock.elapsed
            self.drift.age(self.pattern)
        leak = self.drift.watch(self.pattern, strange, self.warm and self.guard <= T.bud)
        if leak >= 0 and not (self.incident and self.is_leaking()):
            self.meet(leak)

    def is_leaking(self) -> bool:
        return self.lead >= 0 and self.drift.is_leaking(self.lead, 0)

    def follow_incident(self, strange: bool) -> None:
        fault = self.diagnoser.is_fault(self.label)
        if fault and self.label != self.named:
            self.report("known_fault", -1)
            self.named = self.label
        if self.memory.categories.stay <= self.memory.categories.stay_limit():
            self.overstaying = False
        elif not (self.overstaying or self.frozen):
            self.overstaying = True
            if not self.incident and self.memory.categories.is_routine(self.memory.categories.current):
                self.report("overstay", -1)
        if self.incident:
            lingers = (self.overstaying or self.is_leaking()) and self.clock.elapsed - self.alerted < 2 * DAY
            self.calm = 0 if fault or lingers or (strange and not self.is_normal()) else self.calm + 1
            if self.calm >= T.calm:
                self.report("resolved", -1)
                self.named = 0
                self.lead = -1

    def report(self, kind: AlertKind, leak: int) -> None:
        alerts = self.reporter.report(self, kind, leak)
        if alerts:
            self.alerts += alerts
            self.incident, self.calm, self.alerted = self.reporter.incident, 0, self.clock.elapsed

    def run_batch(
        self,
        rows: NDArray[np.float64],
        columns: NDArray[np.int32],
        times: NDArray[np.float64],
        taught: list[str | None] | None,
        start: int,
        stop: int,
        categories: NDArray[np.int64],
        scores: NDArray[np.float64],
        labels: NDArray[np.int64],
    ) -> list[tuple[int, Alert]]:
        """Step through rows, taking feature j from `columns[j]`, or as missing where that is -1."""
        sample = np.full(len(columns), np.nan)
        alerts = []
        for row in range(start, stop):
            for j in range(len(columns)):
                column = columns[j]
                if column >= 0:
                    sample[j] = rows[row, column]
            self.step(sample, times[row], None if taught is None else taught[row])
            self.write_row(row, categories, scores, labels, alerts)
        return alerts

    def write_row(
        self,
        row: int,
        categories: NDArray[np.int64],
        scores: NDArray[np.float64],
        labels: NDArray[np.int64],
        alerts: list[tuple[int, Alert]],
    ) -> None:
        categories[row], scores[row], labels[row] = self.category, self.score, self.label
        while self.alerts:
            alerts.append((row, self.alerts.pop(0)))

    def verdict(self) -> Verdict:
        verdict = Verdict(self.category or None, self.score, self.diagnoser.names[self.label])
        if self.alerts:
            verdict.alerts, self.alerts = tuple(self.alerts), []
            first = verdict.alerts[verdict.alerts[0].kind == "resolved" and len(verdict.alerts) > 1]
            verdict.alert, verdict.features, verdict.diagnosis = first.kind, first.features, first.diagnosis
        elif self.strange:
            verdict.features = self.reporter.deviations(self, least=1)
            verdict.diagnosis = self.diagnoser.diagnose(verdict.features)
        elif self.label:
            verdict.diagnosis = self.diagnoser.diagnose(())
        return verdict
