"""Follow each feature from the alarm that it caused until it is back, and tell news from what is known.

A feature with a symptom is no news until it has grown, so an upheaval is told once, and its aftermath not at
all. Every other feature is judged as if nothing were wrong, so one fault cannot hide another.
"""

from typing import Any

import msgspec
import numpy as np

from vigild.art.tables import array_of
from vigild.detection import tables
from vigild.detection.clock import Clock
from vigild.detection.expect.evidence import Evidence
from vigild.detection.stored import current
from vigild.detection.tables import DRIFT, EXCUSED, IDLE, REPORTED
from vigild.detection.tuning import DAY, Tuning

GROWING = 1.1  # times its peak
GROWN = 250  # samples; a slow sensor is watched before that, but has too few to leave any out
BLIPS = 2  # that a feature must have had before they are taken for its noise
DUST = 1e-25
NAN = float("nan")


class Spell(msgspec.Struct, gc=False):
    """A symptom that is over, because the feature came back or because it has `stayed` for good."""

    feature: int
    began: float
    ended: float
    peak: float
    category: int
    excused: bool = False
    stayed: bool = False


class Symptoms:
    def __init__(self, tuned: Tuning) -> None:
        self.away, self.calm, self.growth, self.threshold = (
            tuned.away,
            tuned.calm,
            tuned.growth,
            tuned.threshold,
        )
        self.blip, self.first_days = tuned.blip, tuned.first_days * DAY
        self.clear = tuned.clear
        self.patience = tuned.accept_days * DAY
        self.table: Any = np.zeros(0, tables.SYMPTOM)
        self.evidence = Evidence(tuned)
        self.active = self.reported = self.showing = self.overdue = 0

    def widen(self, count: int) -> None:
        self.evidence.widen(count)
        self.table = tables.grown(self.table, count, former_low=NAN, former_high=NAN)

    def follow(
        self,
        surprises: Any,
        errors: Any,
        scales: Any,
        clock: Clock,
        category: int,
        may_stay: bool,
        warm: bool,
    ) -> list[Spell]:
        """Take a sample, and return the symptoms that it ends."""
        spells = []
        self.showing = self.overdue = 0
        for j in range(len(self.table)):
            if not self.table[j].state:
                continue
            self.table[j].recent = max(self.table[j].recent * (1 - 1.0 / self.calm), self.table[j].latest)
            self.table[j].latest = surprises[j].strength
            offset, wander = surprises[j].offset, self.away * scales[j].wander
            off = abs(offset) > wander + self.away * scales[j].tolerance + DUST
            if off or (surprises[j].run and surprises[j].abrupt):
                self.table[j].lasted += clock.passed
            self.table[j].worst = max(
                self.table[j].worst, self.clear if surprises[j].confirmed else surprises[j].strength
            )
            self.table[j].faulty = warm and scales[j].age > GROWN and self.is_faulty(j, clock)
            drifted = abs(errors[j, DRIFT]) > wander + DUST and scales[j].tolerance > 0
            if off or drifted or surprises[j].abrupt or surprises[j].strength > self.away:
                self.show(j, offset, clock, category)
            elif surprises[j].excess < 1 or self.table[j].calm < self.calm - 1:  # It waits out its own echo.
                self.table[j].calm += 1
            if not may_stay:
                self.table[j].grew = clock.elapsed
            stayed = clock.elapsed - self.table[j].grew > self.patience and self.table[j].calm < self.calm
            if stayed or self.table[j].calm >= self.calm:
                its = self.table[j]
                spells.append(
                    Spell(j, its.began, its.ended, its.peak, its.category, its.state == EXCUSED, stayed)
                )
                self.table[j].blips += its.lasted <= self.blip
                self.set_state(j, IDLE)
        return spells

    def is_faulty(self, j: int, clock: Clock) -> bool:
        """The rest is learned: a blip that keeps coming, a slight one, and a stream's first day."""
        its = self.table[j]
        if its.worst >= self.clear:
            return bool(its.lasted > self.blip or its.blips < BLIPS)
        return bool(its.ended - its.began > self.calm * clock.spacing and clock.elapsed > self.first_days)

    def show(self, j: int, offset: float, clock: Clock, category: int) -> None:
        self.table[j].calm, self.table[j].ended = 0, clock.time
        self.showing += self.table[j].state == REPORTED
        self.overdue += self.table[j].state == EXCUSED and clock.time > self.table[j].until
        if abs(offset) > GROWING * abs(self.table[j].peak):
            self.table[j].grew, self.table[j].peak = clock.elapsed, offset
            self.table[j].category = category or self.table[j].category

    def is_news(self, j: int, surprise: Any) -> bool:
        """What is reported is news again only by a further jump, and what is excused by outgrowing that."""
        if self.table[j].state == REPORTED:
            return bool(surprise.outward and surprise.strength > self.growth * self.table[j].recent)
        return bool(not self.table[j].state or abs(surprise.offset) > self.table[j].limit)

    def news(self, surprises: Any, scales: Any) -> float:
        """The score of what has been neither reported nor excused."""
        self.evidence.clear()
        for j in range(len(self.table)):
            if not scales[j].mature:
                continue
            if not self.is_news(j, surprises[j]):
                self.evidence.add(0, 0)
                continue
            told = self.table[j].state == REPORTED
            self.evidence.add(surprises[j].strength, 0.0 if told else surprises[j].excess)
            if surprises[j].confirmed and not told:
                self.evidence.add_outsider(surprises[j].outside)
        return self.evidence.score()

    def culprits(self, surprises: Any) -> list[int]:
        """The features that make the news. Without them, the rest would score under 1."""
        found = []
        for j in range(len(self.table)):
            worst = max(surprises[j].strength / self.threshold, surprises[j].excess) * self.evidence.gain
            if (worst > 1 or surprises[j].abrupt) and self.is_news(j, surprises[j]):
                found.append(j)
        return found

    def report(self, j: int, surprise: Any, clock: Clock, category: int) -> None:
        self.begin(j, REPORTED, surprise.offset, clock, category)
        # Its next few samples are part of the same news.
        self.table[j].recent = self.table[j].latest = self.growth * max(surprise.strength, 1.0)
        self.showing += 1

    def excuse(self, j: int, offset: float, limit: float, until: float, clock: Clock, category: int) -> None:
        self.begin(j, self.table[j].state or EXCUSED, offset, clock, category)
        self.table[j].recent = max(self.table[j].recent, self.table[j].latest)
        self.table[j].limit, self.table[j].until = limit, until

    def hold(self, j: int) -> None:
        """A state that has a label is never learned as noise."""
        self.table[j].worst, self.table[j].lasted = max(self.table[j].worst, self.clear), self.blip + 1
        self.table[j].faulty = True

    def begin(self, j: int, state: int, offset: float, clock: Clock, category: int) -> None:
        if not self.table[j].state:
            self.table[j].began, self.table[j].peak, self.table[j].category = clock.time, offset, category
            self.table[j].lasted, self.table[j].worst = clock.passed, 0
        self.table[j].ended, self.table[j].grew, self.table[j].calm = clock.time, clock.elapsed, 0
        self.set_state(j, state)

    def set_state(self, j: int, state: int) -> None:
        before = self.table[j].state
        self.active += int(state != IDLE) - int(before != IDLE)
        self.reported += int(state == REPORTED) - int(before == REPORTED)
        self.table[j].state = state
        self.table[j].faulty &= state != IDLE

    def remember_range(self, j: int, low: float, high: float) -> None:
        self.table[j].former_low, self.table[j].former_high = low, high

    def save(self) -> current.Symptoms:
        return current.Symptoms(array_of(self.table))

    def load(self, saved: current.Symptoms) -> None:
        self.table, states = saved.table, saved.table["state"]
        self.active, self.reported = int((states != IDLE).sum()), int((states == REPORTED).sum())
