"""The path of a sample through the stages. This is the only place that knows their order.

    sample -> readings -+-> ART-2m tree ----------> category -+
                        +-> expectation -> surprise ----------+-> symptoms -> (judge)
                        +-> watchers: sensors, cycles, creep, absence, shift --^

Each stage owns a table with a place for each feature, and is handed the tables that it reads.
"""

from typing import Any

import cython
import numpy as np

from vigild.detection.clock import Clock
from vigild.detection.columns import Table
from vigild.detection.encode.readings import Readings
from vigild.detection.expect.expectation import Expectation
from vigild.detection.expect.scales import Scales
from vigild.detection.expect.surprise import Surprises
from vigild.detection.explanation import Explainer
from vigild.detection.findings import Manner, Means
from vigild.detection.states import States
from vigild.detection.stored import current
from vigild.detection.symptoms import Spells, Symptoms
from vigild.detection.tables import DRIFT, IDLE, ROUGH, RULE
from vigild.detection.tuning import HOUR, Tuning
from vigild.detection.watch.absence import Absences
from vigild.detection.watch.creep import Creeps
from vigild.detection.watch.cycles import Cycles
from vigild.detection.watch.sensors import Sensors
from vigild.detection.watch.shift import Shifts

GRADUAL = 1.5  # bands of sudden error
TOLD = 12 * HOUR  # for which a feature's hours say no more than its symptom did


class Stages:
    """After `perceive`, the last five fields say what the sample showed."""

    def __init__(self, tuned: Tuning, capacity: int) -> None:
        self.clock, self.readings, self.sensors = Clock(), Readings(), Sensors(tuned)
        self.expectation, self.scales, self.surprises = Expectation(tuned), Scales(tuned), Surprises(tuned)
        self.states, self.symptoms = States(tuned, capacity), Symptoms(tuned)
        self.cycles, self.creeps = Cycles(tuned), Creeps(tuned)
        self.absences, self.shifts = Absences(), Shifts(tuned)
        self.inherited: Any = None  # the categories of an older format
        self.widen(0)  # which gives each stage its columns
        self.configure((), Table(RULE), 1.0)
        self.evidence = self.news = 0.0
        self.hour_ended = self.watchers_called = self.scaled = False

    def configure(self, names: tuple[str, ...], rules: Table, sensitivity: float) -> None:
        """Take the settings, and make room for new features."""
        readings, expectation, surprises = self.readings, self.expectation, self.surprises
        scales = self.scales
        if len(names) > readings.table.size:
            self.widen(len(names))
        self.rule_table = rules
        self.rules: Any = cython.cast("Rule", self.rule_table.columns())
        self.symptoms.evidence.gain = gain = 2 / (1 + 1 / sensitivity)
        surprises.configure(gain)
        readings.configure()
        self.explainer = Explainer(
            names, readings.table, expectation.table, surprises.table, surprises.error_table, scales.table
        )

    def widen(self, count: int) -> None:
        self.sensors.widen(count, self.clock.samples)
        for stage in self.readings, self.expectation, self.scales, self.surprises:
            stage.widen(count)
        for later in self.states, self.symptoms, self.cycles, self.creeps:
            later.widen(count)

    def perceive(self, time: float, learning: bool, warm: bool) -> None:
        """The sample that the readings have been given."""
        readings, forecasts, surprises = (
            self.readings.columns,
            self.expectation.columns,
            self.surprises.columns,
        )
        scales, symptoms, rules = self.scales.columns, self.symptoms.columns, self.rules
        if self.clock.advance(time):
            self.restart()
        self.readings.read(rules, scales)
        if learning:
            self.watchers_called = (
                self.sensors.watch(readings, symptoms, rules, self.clock, warm)
                | self.cycles.watch(readings, scales, symptoms, self.clock, warm)
                | self.creeps.watch(readings, forecasts, surprises, scales, symptoms, rules, self.clock, warm)
            )
        else:
            self.watchers_called = False
            self.sensors.trust(readings)
        self.hour_ended = self.expectation.forecast(readings, scales, symptoms, self.clock, learning)
        sensors, bands = self.sensors.columns, self.scales.bands
        self.surprises.measure(readings, sensors, forecasts, scales, bands, symptoms, rules, self.clock)
        slot = 0 if self.inherited is None else self.inherited.recognise(self.readings.table)
        if slot:
            self.states.inherit(slot)
        elif self.scaled:
            self.states.match(readings, surprises, scales, rules, self.surprises.has_least)
        self.news = self.evidence = self.surprises.weigh(scales)

    def restart(self) -> None:
        self.expectation.restart()
        if self.inherited is not None:
            self.inherited.restart()

    def away(self) -> int:
        """The slot of the sample's category, unless that is home."""
        return self.states.slot if self.states.slot != self.states.home else 0

    def is_stopped(self) -> bool:
        return bool(self.sensors.failing or self.cycles.stopped or self.creeps.creeping)

    def follow_symptoms(self, may_stay: bool, warm: bool) -> Spells:
        """Returns those that have ended, and leaves the rest out of the news."""
        surprises, errors = self.surprises.columns, self.surprises.errors
        spells = self.symptoms.follow(
            self.readings.columns,
            surprises,
            errors,
            self.scales.columns,
            self.clock,
            self.away(),
            may_stay,
            warm,
        )
        self.weigh_news()
        return spells

    def weigh_news(self) -> float:
        self.news = 0
        if self.evidence > 1 or self.symptoms.ripe:
            self.news = self.symptoms.news(self.surprises.columns, self.surprises.errors, self.scales.columns)
        return self.news

    def culprits(self) -> list[int]:
        return self.symptoms.culprits(self.surprises.columns, self.surprises.errors)

    def has_flipped(self) -> bool:
        """Whether a flag that has no symptom yet has flipped, and so is about to be news."""
        for j in range(self.rule_table.size):
            if self.surprises.columns.abrupt[j] and not (
                self.symptoms.columns.state[j] or self.readings.columns.counted[j]
            ):
                return True
        return False

    def join_returned(self) -> None:
        """A rare state that returns while something else is wrong is known by the features that jumped."""
        if not self.symptoms.reported:
            return
        level, scales, culprits = self.readings.table["local"], self.scales.table, self.culprits()
        is_off = (self.symptoms.table["state"] != 0) | (level < scales["low"]) | (level > scales["high"])
        is_off[[j for j in culprits if self.surprises.columns.abrupt[j]] or culprits] = False
        slot = self.states.resembled(np.flatnonzero(is_off).tolist())
        if slot and not self.states.is_routine(slot) and slot != self.states.home:
            self.states.join(slot)

    def follow_creep(self, culprits: list[int]) -> bool:
        """Have those that are drifting followed from now on. Returns False if all were already."""
        surprises, forecasts, known = self.surprises.columns, self.expectation.columns, 0
        for j in culprits:
            drift = self.surprises.errors.drift[j]
            if (
                surprises.strength[j] < GRADUAL
                and self.surprises.size_of(j, DRIFT, self.scales.bands) >= surprises.excess[j] > 0
            ):
                known += not self.creeps.begin(
                    j, forecasts.usual[j], forecasts.slow[j], drift, self.clock.elapsed
                )
        return not 0 < known == len(culprits)

    def watch_hours(self) -> tuple[Means, Means]:
        """The absent features and the shifted ones, but for those whose trouble has been told otherwise."""
        rhythm, surprises, scales = self.expectation.rhythm, self.surprises.columns, self.scales.columns
        for j in range(self.rule_table.size):
            if self.cycles.columns.lingering[j] or self.creeps.columns.way[j]:
                self.symptoms.note_trouble(j, self.clock.time)
        absent = self.absences.watch(rhythm, surprises, scales, self.rules)
        return self.untold(absent), self.untold(self.shifts.watch(rhythm, surprises, scales, self.rules))

    def untold(self, found: Means) -> Means:
        """In the features' own units."""
        origins, since = self.readings.columns.origin, self.clock.time - TOLD
        return [
            (j, origins[j] + now, origins[j] + usual)
            for j, now, usual in found
            if self.symptoms.columns.ended[j] < since
        ]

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
            states.visit(self.readings.columns, self.clock.time, well or not states.home)
        if ordinary:
            symptoms = self.symptoms.columns
            self.expectation.learn(
                self.readings.columns, self.sensors.columns, self.scales.columns, symptoms, self.clock.passed
            )
            if self.scales.learn(self.sensors.columns, self.surprises.errors, symptoms, self.clock.elapsed):
                self.calibrate()

    def calibrate(self) -> None:
        for j in range(self.rule_table.size):
            if self.scales.is_misplaced(j):
                self.forget(j)
        self.scaled = self.states.calibrate(self.readings.columns, self.scales.columns)

    def forget(self, j: int) -> None:
        """Learn a feature afresh, with its present level for an origin."""
        self.readings.move_origin(j, 0)
        self.expectation.forget(j)
        self.scales.forget(j)
        self.surprises.forget(j)
        self.cycles.forget(j)
        self.creeps.forget(j)
        self.symptoms.set_state(j, IDLE)

    def is_unsettled(self) -> bool:
        return self.scales.unsettledness(self.clock.elapsed) > 0

    def assume_still(self, j: int) -> None:
        """Judge a new feature at once, as one that has always been 0."""
        self.readings.assume_still(j)
        self.scales.assume_still(j)
        self.expectation.assume_still(j)
        self.calibrate()

    def end_warmup(self) -> None:
        self.scales.end_warmup(self.readings.columns, self.clock.samples, self.clock.elapsed)
        self.calibrate()
        if not self.states.count():
            self.states.match(
                self.readings.columns, self.surprises.columns, self.scales.columns, self.rules, True
            )
            self.states.found(self.clock.time, True)
            self.states.visit(self.readings.columns, self.clock.time, True)
        for j in range(self.rule_table.size):
            self.symptoms.set_state(j, IDLE)

    def accept(self, j: int, may_return: bool) -> None:
        """Take a feature's present level as its usual one."""
        low, high, origin = (
            self.scales.columns.low[j],
            self.scales.columns.high[j],
            self.readings.columns.origin[j],
        )
        noise = self.readings.columns.local[j] - self.expectation.columns.fast[j]
        local = self.expectation.columns.usual[j] + (noise if abs(noise) < (high - low) / 2 else 0.0)
        self.symptoms.remember_range(j, origin + low if may_return else np.nan, origin + high)
        shift = self.readings.move_origin(j, local if high > low else low)
        self.expectation.accept(j, shift, abs(shift) > high - low)
        self.scales.accept(j)
        self.cycles.accept(j, shift)
        self.surprises.calm_down(j)
        self.creeps.forget(j)

    def has_returned(self, j: int) -> bool:
        """Whether a feature is back where it was before a lasting shift."""
        low, high = self.symptoms.columns.former_low[j], self.symptoms.columns.former_high[j]
        near = abs(self.readings.columns.level[j] - (low + high) / 2) <= high - low
        return bool(near and self.surprises.columns.abrupt[j])

    def accept_returns(self) -> None:
        for j in range(self.rule_table.size):
            if self.has_returned(j):
                self.accept(j, False)
                self.symptoms.set_state(j, IDLE)

    def any_returned(self) -> bool:
        return any([self.has_returned(j) for j in range(self.rule_table.size)])  # noqa: C419 (compiles to less)

    def manner(self, j: int) -> Manner:
        return self.explainer.manner(j, self.surprises.size_of(j, ROUGH, self.scales.bands))

    def save(self) -> list[Any]:
        stages = (
            self.clock,
            self.readings,
            self.sensors,
            self.expectation,
            self.expectation.rhythm,
            self.scales,
            self.scales.bands,
        )
        later = self.surprises, self.states, self.symptoms, self.cycles, self.creeps
        return [
            *[stage.save() for stage in (*stages, *later)],
            self.scales.save_blocks(),
            self.states.save_tree(),
            *(self.inherited.save() if self.inherited else ()),
        ]

    def start_afresh(self) -> None:
        """Keep what has been learned, but take the next sample as the first of another run."""
        self.clock = Clock()
        self.readings.forget()
        self.restart()
        for j in range(self.rule_table.size):
            self.symptoms.set_state(j, IDLE)
            self.surprises.calm_down(j)

    def load(self, saved: dict[type, Any]) -> None:
        """The tables must already have their size."""
        self.clock.load(saved[current.Clock])
        self.readings.load(saved[current.Readings])
        self.sensors.load(saved[current.Sensors])
        self.expectation.load(saved[current.Expectation])
        self.expectation.rhythm.load(saved[current.Rhythm])
        self.scales.load(saved[current.Scales], saved[current.Blocks])
        self.scales.bands.load(saved[current.Bands])
        self.surprises.load(saved[current.Surprises])
        self.states.load(saved[current.States], saved[current.Tree])
        self.symptoms.load(saved[current.Symptoms])
        self.creeps.load(saved[current.Creeps])
        self.cycles.load(saved[current.Cycles])
        self.scaled = self.states.has_ranges()
        if current.Anchors in saved:
            from vigild.detection.stored.inherited import Inherited

            self.inherited = Inherited(saved[current.Anchors], saved[current.Smoothing])
