"""The path of a sample through the stages. This is the only place that knows their order.

    sample -> readings -+-> ART-2m tree ----------> category -+
                        +-> expectation -> surprise ----------+-> symptoms -> (judge)
                        +-> watchers: sensors, cycles, creep, absence ---------^

Each stage owns a table with a row for each feature, and is handed the tables that it reads.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from vigild.detection import tables
from vigild.detection.clock import Clock
from vigild.detection.encode.readings import Readings
from vigild.detection.expect.expectation import Expectation
from vigild.detection.expect.scales import Scales
from vigild.detection.expect.surprise import Surprises
from vigild.detection.explanation import Explainer
from vigild.detection.findings import Manner
from vigild.detection.states import States
from vigild.detection.stored import current
from vigild.detection.symptoms import Spell, Symptoms
from vigild.detection.tuning import Tuning
from vigild.detection.watch.absence import Absences
from vigild.detection.watch.creep import Creeps
from vigild.detection.watch.cycles import Cycles
from vigild.detection.watch.sensors import Sensors

GRADUAL = 1.5  # bands of sudden error


class Stages:
    """After `perceive`, the last five fields say what the sample showed."""

    def __init__(self, tuned: Tuning, capacity: int) -> None:
        self.clock, self.readings, self.sensors = Clock(), Readings(), Sensors(tuned)
        self.expectation, self.scales, self.surprises = Expectation(tuned), Scales(tuned), Surprises(tuned)
        self.states, self.symptoms = States(tuned, capacity), Symptoms(tuned)
        self.cycles, self.creeps, self.absences = Cycles(tuned), Creeps(tuned), Absences()
        self.inherited: Any = None  # the categories of an older format
        self.configure((), np.zeros(0, tables.RULE), 1.0)
        self.evidence = self.news = 0.0
        self.hour_ended = self.watchers_called = self.scaled = False

    def configure(self, names: tuple[str, ...], rules: NDArray[Any], sensitivity: float) -> None:
        """Take the settings, and make room for new features."""
        count = len(names)
        if count > len(self.readings.table):
            self.readings.widen(count)
            self.sensors.widen(count, self.clock.samples)
            for stage in (
                self.expectation,
                self.scales,
                self.surprises,
                self.states,
                self.symptoms,
                self.cycles,
                self.creeps,
            ):
                stage.widen(count)
        self.rules = rules
        self.surprises.evidence.gain = self.symptoms.evidence.gain = 2 / (1 + 1 / sensitivity)
        self.explainer = Explainer(
            names,
            self.readings.table,
            self.expectation.table,
            self.surprises.table,
            self.surprises.errors,
            self.scales.table,
        )

    def perceive(self, sample: NDArray[np.float64], time: float, learning: bool, warm: bool) -> None:
        if self.clock.advance(time):
            self.restart()
        self.readings.read(sample, self.rules, self.scales.table)
        if learning:
            self.watchers_called = self.sensors.watch(
                self.readings.table, self.symptoms.table, self.rules, self.clock, warm
            )
            self.watchers_called |= self.cycles.watch(
                self.readings.table, self.scales.table, self.symptoms.table, self.clock.passed, warm
            )
            self.watchers_called |= self.creeps.watch(
                self.expectation.table, self.scales.table, self.symptoms.table, self.rules, self.clock, warm
            )
        else:
            self.watchers_called = False
            self.sensors.trust(self.readings.table)
        self.hour_ended = self.expectation.forecast(
            self.readings.table, self.scales.table, self.symptoms.table, self.clock, learning
        )
        self.surprises.measure(
            self.readings.table,
            self.sensors.table,
            self.expectation.table,
            self.scales.table,
            self.scales.bands,
            self.symptoms.table,
            self.rules,
            self.clock.spacing,
        )
        slot = 0 if self.inherited is None else self.inherited.recognise(self.readings.table)
        if slot:
            self.states.inherit(slot)
        elif self.scaled:
            self.states.match(self.readings.table, self.rules)
        self.news = self.evidence = self.surprises.weigh(self.scales.table)

    def restart(self) -> None:
        self.expectation.restart()
        if self.inherited is not None:
            self.inherited.restart()

    def away(self) -> int:
        """The slot of the sample's category, unless that is home."""
        return self.states.slot if self.states.slot != self.states.home else 0

    def is_stopped(self) -> bool:
        return bool(self.sensors.failing or self.cycles.stopped or self.creeps.creeping)

    def follow_symptoms(self, may_stay: bool, warm: bool) -> list[Spell]:
        """Returns those that have ended, and leaves the rest out of the news."""
        spells = self.symptoms.follow(
            self.surprises.table,
            self.surprises.errors,
            self.scales.table,
            self.clock,
            self.away(),
            may_stay,
            warm,
        )
        self.weigh_news()
        return spells

    def weigh_news(self) -> float:
        self.news = self.symptoms.news(self.surprises.table, self.scales.table) if self.evidence > 1 else 0
        return self.news

    def follow_creep(self, culprits: list[int]) -> bool:
        """Have those that are drifting followed from now on. Returns False if all were already."""
        known = 0
        for j in culprits:
            surprise, drift = self.surprises.table[j], self.surprises.errors[j, tables.DRIFT]
            band = self.scales.bands[j, tables.DRIFT]
            if (
                surprise.strength < GRADUAL
                and max(drift * band.up, -drift * band.down) >= surprise.excess > 0
            ):
                usual = self.expectation.table[j].usual
                known += not self.creeps.begin(
                    j, usual, self.expectation.table[j].slow, drift, self.clock.elapsed
                )
        return not 0 < known == len(culprits)

    def absent(self) -> list[tuple[int, float, float]]:
        return self.absences.watch(self.expectation.rhythm, self.scales.table, self.rules)

    def learn(self, ordinary: bool, warm: bool) -> None:
        """Teach the sample to the tree and, if it is `ordinary` as far as its label goes, to the scales."""
        states = self.states
        well = ordinary and not (self.symptoms.active or self.surprises.longest_run)
        if states.slot:
            # A fault must not stretch a routine category toward itself.
            if (
                well
                or not warm
                or not (states.slot == states.home or states.is_routine(states.slot))
                or (states.slot != states.home and not self.symptoms.reported)
            ):
                states.learn()
            states.visit(self.readings.table, self.clock.time, well or not states.home)
        if ordinary:
            self.expectation.learn(
                self.readings.table, self.scales.table, self.symptoms.table, self.clock.passed
            )
            if self.scales.learn(
                self.readings.table,
                self.sensors.table,
                self.surprises.errors,
                self.symptoms.table,
                self.clock.elapsed,
            ):
                self.calibrate()

    def calibrate(self) -> None:
        self.scaled = self.states.calibrate(self.scales.table)

    def assume_still(self, j: int, value: float) -> None:
        self.scales.assume_still(j, value)
        self.expectation.assume_still(j, value)
        self.calibrate()

    def end_warmup(self) -> None:
        self.scales.end_warmup(self.readings.table, self.clock.samples, self.clock.elapsed)
        self.calibrate()
        if not self.states.count():
            self.states.match(self.readings.table, self.rules)
            self.states.found(self.clock.time, True)
            self.states.visit(self.readings.table, self.clock.time, True)
        for j in range(len(self.rules)):
            self.symptoms.set_state(j, tables.IDLE)

    def accept(self, j: int, may_return: bool) -> None:
        """Take a feature's present level as its usual one."""
        low, high = self.scales.table[j].low, self.scales.table[j].high
        drift, offset = self.surprises.errors[j, tables.DRIFT], self.surprises.table[j].offset
        shift = drift if abs(drift - offset) < (high - low) / 2 else offset
        self.symptoms.remember_range(j, low if may_return else np.nan, high)
        self.expectation.accept(j, shift, abs(shift) > high - low)
        self.scales.accept(j, shift)
        self.surprises.calm_down(j)
        self.creeps.forget(j)

    def has_returned(self, j: int) -> bool:
        """Whether a feature is back where it was before a lasting shift."""
        its, level = self.symptoms.table[j], self.readings.table[j].level
        leeway = (its.former_high - its.former_low) / 2
        return bool(
            self.surprises.table[j].abrupt and its.former_low - leeway <= level <= its.former_high + leeway
        )

    def accept_returns(self) -> None:
        for j in range(len(self.rules)):
            if self.has_returned(j):
                self.accept(j, False)
                self.symptoms.set_state(j, tables.IDLE)

    def any_returned(self) -> bool:
        return any([self.has_returned(j) for j in range(len(self.rules))])  # noqa: C419 (compiles to less)

    def manner(self, j: int) -> Manner:
        rough, band = self.surprises.errors[j, tables.ROUGH], self.scales.bands[j, tables.ROUGH]
        return self.explainer.manner(j, max(rough * band.up, -rough * band.down))

    def save(self) -> list[Any]:
        stages = (
            self.clock,
            self.readings,
            self.sensors,
            self.expectation,
            self.expectation.rhythm,
            self.scales,
        )
        later = self.surprises, self.states, self.symptoms, self.cycles, self.creeps
        return [
            *[stage.save() for stage in (*stages, *later)],
            self.states.save_tree(),
            *(self.inherited.save() if self.inherited else ()),
        ]

    def start_afresh(self) -> None:
        """Keep what has been learned, but take the next sample as the first of another run."""
        self.clock = Clock()
        self.readings.forget()
        self.restart()
        for j in range(len(self.rules)):
            self.symptoms.set_state(j, tables.IDLE)
            self.surprises.calm_down(j)

    def load(self, saved: dict[type, Any]) -> None:
        """The tables must already have their size."""
        self.clock.load(saved[current.Clock])
        self.readings.load(saved[current.Readings])
        self.sensors.load(saved[current.Sensors])
        self.expectation.load(saved[current.Expectation])
        self.expectation.rhythm.load(saved[current.Rhythm])
        self.scales.load(saved[current.Scales])
        self.surprises.load(saved[current.Surprises])
        self.states.load(saved[current.States], saved[current.Tree])
        self.symptoms.load(saved[current.Symptoms])
        self.creeps.load(saved[current.Creeps])
        self.cycles.load(saved[current.Cycles])
        self.scaled = self.states.has_ranges()
        if current.Anchors in saved:
            from vigild.detection.stored.inherited import Inherited

            self.inherited = Inherited(saved[current.Anchors], saved[current.Smoothing])
