"""Notice a leak so slow that the usual level and the range would follow it step by step.

A rhythm comes back and a leak does not. So a feature creeps once it has moved one way several times further
than it has ever moved the other.
"""

from typing import Any

import numpy as np

from vigild.art.tables import array_of
from vigild.detection import tables
from vigild.detection.stored import current
from vigild.detection.tuning import DAY, Tuning

LEAST_SHARE = 0.1  # of its level
EVERY = 8  # samples


class Creeps:
    def __init__(self, tuned: Tuning) -> None:
        self.ratio, self.patience, self.memory = tuned.creep, tuned.accept_days * DAY, tuned.range_days * DAY
        self.table: Any = np.zeros(0, tables.CREEP)
        self.creeping = 0

    def widen(self, count: int) -> None:
        self.table = tables.grown(self.table, count)

    def watch(
        self, forecasts: Any, scales: Any, symptoms: Any, rules: Any, clock: Any, judging: bool
    ) -> bool:
        """Returns whether a feature has just begun to count as creeping."""
        if clock.samples % EVERY:
            return False
        self.creeping, found = 0, False
        for j in range(len(self.table)):
            level = forecasts[j].slow
            jumped = symptoms[j].state or abs(forecasts[j].fast - level) > 2 * scales[j].tolerance
            if not (scales[j].mature and self.table[j].begun) or (jumped and not self.table[j].way):
                self.table[j].top = self.table[j].bottom = level
                self.table[j].begun = scales[j].mature
            elif self.table[j].way:
                self.follow(j, level, clock.elapsed)
            else:
                self.swing(j, level, EVERY * clock.passed)
                least = max(
                    rules[j].least,
                    max(LEAST_SHARE, rules[j].least_share) * abs(level),
                    3 * scales[j].tolerance,
                )
                self.judge(
                    j, level, least, rules[j].side, judging and clock.elapsed > DAY and not rules[j].ignored
                )
                self.table[j].moved, found = clock.elapsed, found or self.table[j].way != 0
            self.creeping += self.table[j].way != 0
        return found

    def begin(self, j: int, start: float, level: float, way: float, elapsed: float) -> bool:
        """Follow a drift that was found otherwise. Returns False if it already is."""
        if self.table[j].way * way > 0:
            return False
        if (level - start) * way > 0:
            self.table[j].top, self.table[j].bottom = max(start, level), min(start, level)
            self.table[j].way, self.table[j].moved, self.table[j].begun = 1 if way > 0 else -1, elapsed, True
            self.creeping += 1
        return True

    def forget(self, j: int) -> None:
        self.table[j].way = self.table[j].begun = 0

    def swing(self, j: int, level: float, passed: float) -> None:
        """Swings fade, so that growth over months is no leak, and an old upheaval hides none."""
        its, fading = self.table[j], min(passed / self.memory, 1.0)
        its.top = max(its.top + fading * (level - its.top), level)
        its.bottom = min(its.bottom + fading * (level - its.bottom), level)
        its.rise = max(its.rise * (1 - fading / 4), level - its.bottom)
        its.fall = max(its.fall * (1 - fading / 4), its.top - level)
        self.table[j] = its

    def judge(self, j: int, level: float, least: float, side: int, judging: bool) -> None:
        its = self.table[j]
        rises = side >= 0 and level - its.bottom > self.ratio * its.fall + least
        falls = side <= 0 and its.top - level > self.ratio * its.rise + least
        if (rises or falls) and judging:
            self.table[j].way = 1 if rises else -1
        elif rises or falls:  # What crept in the first day may go on.
            self.table[j].rise = self.table[j].fall = max(its.rise, its.fall)

    def follow(self, j: int, level: float, elapsed: float) -> None:
        """It lasts until it is half undone, or has stood still for days."""
        its = self.table[j]
        start, end = (its.bottom, its.top) if its.way > 0 else (its.top, its.bottom)
        if (level - start) / (end - start) > 1.05:
            its.top, its.bottom, its.moved = max(level, start), min(level, start), elapsed
        elif (level - start) / (end - start) < 0.5 or elapsed - its.moved > self.patience:
            # It may have been the first turn of a rhythm, so for now only a larger one counts.
            its.rise = its.fall = (its.top - its.bottom) / 3
            its.way = its.begun = 0
        self.table[j] = its

    def save(self) -> current.Creeps:
        return current.Creeps(self.creeping, array_of(self.table))

    def load(self, saved: current.Creeps) -> None:
        self.creeping, self.table = saved.creeping, saved.table
