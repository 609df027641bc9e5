"""Notice a machine that has stopped cycling: a feature that is either low or high, and stays as it is."""

from typing import Any

import numpy as np

from vigild.art.tables import array_of
from vigild.detection import tables
from vigild.detection.stored import current
from vigild.detection.tuning import DAY, Tuning

NEAR = 0.45  # of the mean distance from the mean; to turn, a feature must cross this zone
MOST_BETWEEN = 0.15  # the share of values in that zone, of which noise has about 0.28
LEAST_DUTY = 0.08
REGULAR = 5.0  # the most that a stay may be of the usual one
LEAST_TURNS = 12  # in a row that look like a machine's
LEAST_STAY = 600.0  # seconds
MEMORY = 2 * DAY


class Cycles:
    def __init__(self, tuned: Tuning) -> None:
        self.overstay, self.patience = tuned.overstay, tuned.accept_days * DAY
        self.table: Any = np.zeros(0, tables.CYCLE)
        self.stopped = 0

    def widen(self, count: int) -> None:
        self.table = tables.grown(self.table, count)

    def watch(self, readings: Any, scales: Any, symptoms: Any, passed: float, judging: bool) -> bool:
        """Returns whether a feature has just overstayed."""
        before, self.stopped = self.stopped, 0
        for j in range(len(self.table)):
            if symptoms[j].state and not self.table[j].overstaying:
                continue
            if scales[j].mature and readings[j].level == readings[j].level:
                self.follow(j, min(max(readings[j].level, scales[j].low), scales[j].high), passed, judging)
        return self.stopped > before

    def follow(self, j: int, x: float, passed: float, judging: bool) -> None:
        its = self.table[j]
        offset = x - its.centre
        near = abs(offset) <= NEAR * its.spread
        longest = its.longest_above if its.above else its.longest_below
        its.stay += passed
        if not near and (offset > 0) != its.above:
            # An overstay only doubles what is usual, so that the next one is reported too.
            longest = 2 * longest if its.overstaying else max(0.995 * longest, its.stay)
            if its.above:
                its.longest_above = longest
            else:
                its.longest_below = longest
            its.period += 0.1 * (its.stay - its.period)
            its.above, its.stay, its.overstaying = offset > 0, 0, False
            its.turns = min(its.turns + 1, LEAST_TURNS) if self.is_cycling(j) else 0
        elif its.turns < LEAST_TURNS or not judging or its.stay <= longest:
            its.overstaying = False
        else:  # While it lasts unusually long, it teaches nothing.
            its.overstaying = its.stay > max(self.overstay * longest + 10 * passed, LEAST_STAY)
            if its.stay > self.overstay * longest + self.patience:
                its.turns = its.samples = its.overstaying = 0
            self.stopped += its.overstaying
            self.table[j] = its
            return
        its.samples += 1
        rate = max(1.0 / its.samples, min(passed / MEMORY, 0.01))
        its.centre += rate * offset
        its.spread += rate * ((abs(offset) if its.samples > 1 else 0.0) - its.spread)
        its.between += rate * (near - its.between)
        its.duty += rate * (its.above - its.duty)
        self.table[j] = its

    def is_cycling(self, j: int) -> bool:
        its = self.table[j]
        regular = max(its.longest_above, its.longest_below) < REGULAR * its.period
        return bool(regular and its.between < MOST_BETWEEN and LEAST_DUTY < its.duty < 1 - LEAST_DUTY)

    def save(self) -> current.Cycles:
        return current.Cycles(self.stopped, array_of(self.table))

    def load(self, saved: current.Cycles) -> None:
        self.stopped, self.table = saved.stopped, saved.table
