"""Decide, sample by sample, what is worth an alert and what the tree may simply learn."""

import numpy as np
from numpy.typing import NDArray

from vigild.detection.clock import Clock
from vigild.detection.diagnosis.diagnoser import Diagnoser
from vigild.detection.drift import Drift
from vigild.detection.explanation import Explainer
from vigild.detection.memory import Memory
from vigild.detection.reporter import Finding, Reporter
from vigild.detection.results import Alert, AlertKind, Deviation

DAY = 86400.0
CONFIRM = 0.7  # how fast evidence follows novelty: a large jump alerts at once, a small one if it stays
GUARD = 2.0  # how much more evidence the next alert needs just after one
GUARD_SLOPE = 4.0
GUARD_KEPT = 0.987  # from each sample to the next
GUARD_WHILE_OPEN = 0.25
YOUNG = 0.45  # how much more novelty a category that has hardly been seen puts up with
CALM = 20  # the ordinary samples in a row that resolve an incident


class Judge:
    def __init__(
        self,
        clock: Clock,
        memory: Memory,
        drift: Drift,
        explainer: Explainer,
        diagnoser: Diagnoser,
        reporter: Reporter,
    ) -> None:
        self.clock, self.memory, self.drift = clock, memory, drift
        self.explainer, self.diagnoser, self.reporter = explainer, diagnoser, reporter
        self.alerts: list[Alert] = []  # until they are collected
        self.score = self.novelty = 0.0  # 1 is the limit, for routine and for all that has been reported
        self.mean = self.evidence = self.guard = 0.0
        self.strange = self.overstaying = False
        self.label = 0
        self.incident = self.calm = 0
        self.alerted = 0.0  # when the incident last raised an alert
        self.named = self.latest = 0  # the label and the category that it last reported
        self.lead = -1  # and the worst feature then

    def weigh(self, weight: float, warm: bool) -> None:
        """Take up the memory's distances, which `weight` turns into scores."""
        strangeness = self.memory.strangeness * weight
        # Under the limit one sample's distance is mostly noise, and a mild state shows in the average.
        self.mean += 0.03 * (min(strangeness, 1.0) - self.mean)
        self.score = strangeness if strangeness > 1 else 0.8 * self.mean + 0.2 * strangeness
        self.novelty = self.memory.novelty * weight
        self.strange = warm and self.score > 1
        self.evidence += CONFIRM * (min(self.novelty, 4.0) - self.evidence)
        self.guard = max(self.guard * GUARD_KEPT, GUARD_WHILE_OPEN if self.incident else 0.0)

    def restart(self) -> None:
        """After a gap in time."""
        self.evidence = 0.0
        if self.clock.elapsed - self.alerted > DAY / 2:
            self.memory.categories.send_to_sleep()
            self.guard = 0.0

    def decide(self) -> None:
        memory, categories = self.memory, self.memory.categories
        slot = memory.slot()
        if self.novelty > 1 and self.evidence > 1 + self.guard:
            slot = self.continued()
            if slot:
                memory.learn(slot, True)
                categories.keep_awake(slot)
            else:
                self.meet(-1)
        elif not self.strange:
            memory.learn(slot or memory.slot_of(memory.familiar), False)
        else:
            if not (slot and categories.is_awake(slot) and not categories.is_routine(slot)):
                guarded = self.incident and self.evidence > 1 and self.novelty < 1 + self.guard
                slot = memory.slot_of(memory.nearest) if self.novelty <= 1 else self.latest if guarded else 0
            if slot and not categories.is_routine(slot):
                memory.learn(slot, self.incident != 0)
                categories.keep_awake(slot)

    def continued(self) -> int:
        """The category whose story a novel sample only continues, or 0."""
        memory = self.memory
        if self.incident and self.latest and self.explainer.is_echo(memory.familiar):
            return self.latest
        slot = memory.slot_of(memory.nearest)
        if self.novelty < 2 * (1 + self.guard) and self.drift.is_leaking(
            self.explainer.worst(memory.nearest)
        ):
            return slot
        if slot == memory.categories.current and memory.categories.records[slot].hold:
            youth = (1 + memory.categories.records[slot].samples / 300.0) ** -0.5
            # Its few variants cover the noise of many features less well than that of a few.
            youth *= min(0.3 + memory.tree.lone_width / 40.0, 1.0)
            return slot if self.novelty < 1 + YOUNG * youth else 0
        return 0

    def meet(self, leak: int) -> None:
        """Wake the rare category that the sample belongs to, or make it a new one, and report that."""
        memory, categories = self.memory, self.memory.categories
        deviations = self.deviations(0, leak)
        diagnosis = self.diagnoser.diagnose(deviations)
        normal = diagnosis is not None and diagnosis.kind == "normal" and not diagnosis.alternatives
        kind: AlertKind | None = None
        slot = memory.recall()
        if slot:
            if not categories.is_awake(slot):
                categories.wake(slot, self.clock.spacing)
                kind = None if self.label or normal else "rare_category"
        elif not normal:
            slot = memory.found(self.clock.time, True)
            kind = "new_category" if slot else "capacity"
            if slot:
                categories.wake(slot, self.clock.spacing)
        if kind:
            self.lead = self.explainer.worst(memory.familiar) if leak < 0 else leak
            start = memory.tree.weights[memory.familiar, self.lead]
            level = memory.tree.input(self.lead)
            self.drift.follow(self.lead, start, level, deviations[0].value - deviations[0].expected)
        memory.learn(slot, True)
        self.latest = slot or self.latest
        if kind:
            self.report(kind, deviations, leak >= 0)
            # A marginal alert must not mask a real fault that follows it.
            self.guard = max(self.guard, min(GUARD, GUARD_SLOPE * max(self.evidence - 0.85, 0.1)))

    def watch_drift(self, pattern: NDArray[np.float32], warm: bool) -> None:
        self.drift.age(pattern, self.clock.elapsed)
        leak = self.drift.watch(pattern, self.strange, warm and self.guard <= GUARD_WHILE_OPEN)
        # A second feature that creeps along with the first is the same leak.
        if leak >= 0 and not (self.incident and self.drift.is_leaking(self.lead)):
            self.meet(leak)

    def watch_stay(self) -> None:
        categories = self.memory.categories
        if categories.stay <= categories.stay_limit():
            self.overstaying = False
        elif not self.overstaying:
            self.overstaying = True
            if categories.is_routine(categories.current) and not (self.incident or self.drift.any_leaking()):
                other = self.memory.usual_instead()
                # States that differ only in detail do not really take turns.
                if self.explainer.score(other, self.explainer.worst(other)) > 0.35:
                    self.report("overstay", self.deviations(other), False)

    def follow_incident(self) -> None:
        fault = self.diagnoser.is_fault(self.label)
        if fault and self.label != self.named:
            self.report("known_fault", self.deviations(), False)
            self.named = self.label
        if self.incident:
            lingers = self.overstaying or self.drift.is_leaking(self.lead)
            lingers = lingers and self.clock.elapsed - self.alerted < 2 * DAY
            self.calm = 0 if fault or lingers or (self.strange and not self.label) else self.calm + 1
            if self.calm >= CALM:
                self.report("resolved", (), False)
                self.named, self.lead = 0, -1

    def idle(self, seconds: float, time: float) -> tuple[Alert, ...]:
        alerts = tuple(self.reporter.report(Finding("no_data", time, seconds=seconds), self.clock))
        if alerts:
            # With nothing else wrong, the first ordinary sample ends the incident.
            self.calm = CALM if self.reporter.incidents.open != self.incident else 0
            self.incident = self.reporter.incidents.open
        return alerts

    def deviations(self, against: int = 0, leak: int = -1) -> tuple[Deviation, ...]:
        """From a variant, by default the nearest routine one."""
        return self.explainer.deviations(self.reporter.names, against or self.memory.familiar, leak)

    def report(self, kind: AlertKind, deviations: tuple[Deviation, ...], creeping: bool) -> None:
        categories = self.memory.categories
        finding = Finding(
            kind,
            self.clock.time,
            categories.records[self.memory.slot()].id or None,
            self.diagnoser.names[self.label],
            self.score,
            deviations,
            self.diagnoser.diagnose(deviations) if deviations else None,
            categories.stay,
            creeping,
        )
        for alert in self.reporter.report(finding, self.clock):
            self.alerts.append(alert)
            self.diagnoser.noted(alert)
            self.incident, self.calm, self.alerted = self.reporter.incidents.open, 0, self.clock.elapsed
