"""Follow each feature from the alarm that it caused until it is back, and tell news from what is known.

A feature with a symptom is no news until it has grown, so an upheaval is told once, and its aftermath not at
all. Every other feature is judged as if nothing were wrong, so one fault cannot hide another.
"""

from typing import Any

import cython
import msgspec

from vigild.detection.clock import Clock
from vigild.detection.columns import Table, scratch
from vigild.detection.expect.evidence import Evidence
from vigild.detection.stored import current
from vigild.detection.tables import DUST, ENDLESS, EXCUSED, IDLE, NEWS, ONE, REPORTED, SYMPTOM
from vigild.detection.tuning import DAY, Tuning

GROWING = 1.1  # times its peak
EARLIER = 30  # samples; a symptom that was news so long before another is a matter apart
GROWN = 250  # samples; a slow sensor is watched before that, but has too few to leave any out
STEP = 0.1  # the share of its value that a gauge's steps stay within
BLIPS = 2  # that a feature must have had before they are taken for its noise


class Spell(msgspec.Struct, gc=False):
    """A symptom that is over, because the feature came back or because it has `stayed` for good."""

    feature: int
    began: float
    ended: float
    peak: float
    category: int
    excused: bool = False
    stayed: bool = False


Spells = tuple[Spell, ...]


class Symptoms:
    def __init__(self, tuned: Tuning) -> None:
        self.away, self.calm, self.growth = tuned.away, tuned.calm, tuned.growth
        self.threshold, self.clear, self.blip = tuned.threshold, tuned.clear, tuned.blip
        self.first_days, self.patience = tuned.first_days * DAY, tuned.accept_days * DAY
        self.table = Table(SYMPTOM)
        self.evidence = Evidence(tuned)
        self.active = self.reported = self.showing = self.overdue = self.ripe = 0

    def widen(self, count: int) -> None:
        self.evidence.widen(count)
        self.table.widen(count)
        self.untold = scratch(NEWS, count)
        self.untold_columns: Any = cython.cast("News", self.untold.columns())
        self.columns: Any = cython.cast("Symptom", self.table.columns())

    def follow(
        self,
        readings: Any,
        surprises: Any,
        errors: Any,
        scales: Any,
        clock: Clock,
        category: int,
        may_stay: bool,
        warm: bool,
    ) -> Spells:
        """Take a sample, and return the symptoms that it ends."""
        its = self.columns
        spells: Spells = ()
        self.showing = self.overdue = self.ripe = 0
        slow = GROWN * clock.spacing > DAY / 2
        states = its.state
        for j in range(self.table.size):
            if not states[j] > 0:
                continue
            offset, wander = surprises.offset[j], self.away * scales.wander[j] + DUST
            off = abs(offset) > wander + self.away * scales.tolerance[j]
            self.measure(j, surprises, off, clock)
            learning = self.is_gauge(j, offset, readings.origin[j], scales) or (
                slow and scales.age[j] <= GROWN
            )
            its.faulty[j] = warm and not learning and self.is_faulty(j, clock)
            drifted = abs(errors.drift[j]) > wander and scales.tolerance[j] > 0
            if off or drifted or surprises.abrupt[j] or surprises.strength[j] > self.away:
                self.show(j, offset, clock, category)
            elif surprises.excess[j] < 1 or its.calm[j] < self.calm - 1:  # It waits out its own echo.
                its.calm[j] += 1
            if not may_stay:
                its.grew[j] = clock.elapsed
            if its.calm[j] >= self.calm or clock.elapsed - its.grew[j] > self.patience:
                spells += (self.end(j),)
        return spells

    def measure(self, j: int, surprises: Any, off: bool, clock: Clock) -> None:
        """Follow its strength and its length. One that was doubted is news once it has lasted."""
        its, strength = self.columns, surprises.strength[j]
        its.recent[j], its.latest[j] = max(its.recent[j] * (1 - 1 / self.calm), its.latest[j]), strength
        its.worst[j] = max(its.worst[j], self.clear if surprises.confirmed[j] else strength)
        if off or (surprises.run[j] and surprises.abrupt[j]):
            its.lasted[j] += clock.passed
        lasts = off or abs(surprises.offset[j]) > abs(its.peak[j]) / 2
        if its.doubted[j] and clock.time > its.until[j] and lasts:
            its.limit[j], self.ripe = 0, True

    def is_gauge(self, j: int, offset: float, origin: float, scales: Any) -> bool:
        """A gauge with coarse steps may have stood still so far, and has to learn how it moves.

        It shows itself by a third value near the first, or by a second move after one that has stayed.
        """
        its, still = self.columns, not scales.tolerance[j]
        near = abs(offset) < STEP * abs(origin + scales.low[j])
        if still and near and abs(offset - its.peak[j]) > abs(its.peak[j]) / 4 < abs(offset):
            its.wandered[j] = True
        return bool((near and its.wandered[j]) or (still and its.former_low[j] == its.former_low[j]))

    def is_faulty(self, j: int, clock: Clock) -> bool:
        """The rest is learned: a blip that keeps coming, a slight one, and a stream's first day."""
        its = self.columns
        if its.worst[j] >= self.clear:
            return bool(its.lasted[j] > self.blip or its.blips[j] < BLIPS)
        return bool(
            its.ended[j] - its.began[j] > self.calm * clock.spacing and clock.elapsed > self.first_days
        )

    def show(self, j: int, offset: float, clock: Clock, category: int) -> None:
        its = self.columns
        its.calm[j], its.ended[j] = 0, clock.time
        self.showing += its.state[j] == REPORTED
        self.overdue += its.state[j] == EXCUSED and not its.doubted[j] and clock.time > its.until[j]
        if abs(offset) > GROWING * abs(its.peak[j]):
            its.grew[j], its.peak[j] = clock.elapsed, offset
            if category:
                its.category[j] = category

    def end(self, j: int) -> Spell:
        its = self.columns
        excused, stayed = its.state[j] == EXCUSED and not its.doubted[j], its.calm[j] < self.calm
        its.blips[j] += its.lasted[j] <= self.blip
        self.set_state(j, IDLE)
        return Spell(j, its.began[j], its.ended[j], its.peak[j], int(its.category[j]), excused, stayed)

    def sift(self, its: Any, untold: Any, surprises: Any, errors: Any) -> float:
        """What is reported is news again only by a further jump, and what is excused by outgrowing that.

        Returns 0 unless a feature that stays out of its range is news.
        """
        growth, reported, outsiders = self.growth, REPORTED, 0
        for j in range(self.table.places):
            state, offset, strength, worst = (
                its.state[j],
                surprises.offset[j],
                surprises.strength[j],
                its.worst[j],
            )
            outward = abs(errors.sudden[j] - offset) < abs(offset)
            again = ONE if outward & (strength > growth * its.recent[j]) else 0
            first = ONE if (state == 0) | ((state != reported) & (abs(offset) > its.limit[j])) else 0
            untold.counts[j] = counts = again if state == reported else first
            untold.strength[j] = counts * (worst if its.doubted[j] else strength)
            untold.excess[j] = first * surprises.excess[j]
            untold.outside[j] = outside = first * surprises.confirmed[j] * surprises.outside[j]
            outsiders += outside
        return outsiders

    def news(self, surprises: Any, errors: Any, scales: Any) -> float:
        """The score of what has been neither reported nor excused."""
        untold = self.untold_columns
        outsiders = self.sift(self.columns, untold, surprises, errors)
        self.evidence.take(untold.strength, untold.excess, scales.mature, self.table.places)
        for j in range(self.table.size if outsiders else 0):
            self.evidence.add_outsider(untold.outside[j])
        return self.evidence.score()

    def culprits(self, surprises: Any, errors: Any) -> list[int]:
        """The features that make the news. Without them, the rest would score under 1."""
        found = []
        self.sift(self.columns, self.untold_columns, surprises, errors)
        for j in range(self.table.size):
            worst = max(surprises.strength[j] / self.threshold, surprises.excess[j]) * self.evidence.gain
            if (
                worst > 1 or surprises.abrupt[j] or surprises.confirmed[j] or self.columns.doubted[j]
            ) and self.untold_columns.counts[j]:
                found.append(j)
        return found

    def report(self, j: int, surprises: Any, clock: Clock, category: int) -> None:
        self.begin(j, REPORTED, surprises.offset[j], clock, category)
        # Its next few samples are part of the same news.
        self.columns.recent[j] = self.columns.latest[j] = self.growth * max(surprises.strength[j], 1.0)
        self.columns.worst[j] = max(self.columns.worst[j], self.clear * surprises.confirmed[j])
        self.showing += 1

    def excuse(self, j: int, offset: float, limit: float, until: float, clock: Clock, category: int) -> None:
        its = self.columns
        self.begin(j, REPORTED if its.state[j] == REPORTED else EXCUSED, offset, clock, category)
        its.recent[j], its.limit[j], its.until[j] = max(its.recent[j], its.latest[j]), limit, until

    def doubt(self, j: int, surprises: Any, clock: Clock, wait: float, category: int) -> None:
        """Let it pass unless it lasts for so many seconds, from when it left its range."""
        began = clock.time - max(surprises.run[j] - 1, 0) * clock.spacing
        self.excuse(j, surprises.offset[j], ENDLESS, began + wait, clock, category)
        self.columns.doubted[j], self.columns.worst[j] = True, surprises.strength[j]

    def hold(self, j: int) -> None:
        """A state that has a label is never learned as noise."""
        its = self.columns
        its.worst[j], its.lasted[j], its.faulty[j] = max(its.worst[j], self.clear), self.blip + 1, True

    def begin(self, j: int, state: int, offset: float, clock: Clock, category: int) -> None:
        its = self.columns
        if its.state[j] != state or abs(offset) > self.growth * abs(its.peak[j]):
            its.told[j] = clock.samples
        if not its.state[j]:
            its.began[j], its.peak[j], its.category[j] = clock.time, offset, category
            its.lasted[j], its.worst[j] = clock.passed, 0
        its.ended[j], its.grew[j], its.calm[j] = clock.time, clock.elapsed, 0
        self.set_state(j, state)

    def set_state(self, j: int, state: int) -> None:
        its = self.columns
        self.active += (1 if state else 0) - (1 if its.state[j] else 0)
        self.reported += (1 if state == REPORTED else 0) - (1 if its.state[j] == REPORTED else 0)
        its.state[j], its.doubted[j] = state, False
        its.faulty[j] *= state != IDLE

    def is_older(self, j: int, sample: float) -> bool:
        """Whether the feature has a symptom that has not been news since this sample."""
        return bool(self.columns.state[j] and self.columns.told[j] <= sample)

    def newest(self, until: float) -> float:
        """The latest sample, up to this one, at which a present symptom was news, or 0."""
        sample = 0.0
        for j in range(self.table.size):
            sample = max(sample, self.columns.told[j] if self.is_older(j, until) else 0.0)
        return sample

    def has_excused(self) -> bool:
        for j in range(self.table.size):
            if self.columns.state[j] == EXCUSED and not self.columns.doubted[j]:
                return True
        return False

    def note_trouble(self, j: int, time: float) -> None:
        """A watcher has it in hand."""
        if not self.columns.state[j]:
            self.columns.ended[j] = time

    def remember_range(self, j: int, low: float, high: float) -> None:
        self.columns.former_low[j], self.columns.former_high[j] = low, high

    def save(self) -> current.Symptoms:
        return current.Symptoms(self.table.save())

    def load(self, saved: current.Symptoms) -> None:
        self.table.load(saved.table)
        states = self.table["state"]
        self.active, self.reported = int((states != IDLE).sum()), int((states == REPORTED).sum())
