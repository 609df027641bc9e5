"""Turn a sample into readings: drop what is no reading, and carry the last value over what is missing."""

from typing import Any

import cython

from vigild.detection.columns import Table
from vigild.detection.stored import current
from vigild.detection.tables import NAN, READING

LARGEST = 1e30
BRIEF = 3  # samples; an error code that stays for longer is a fault like any other


class Readings:
    def __init__(self) -> None:
        self.table = Table(READING)
        self.columns: Any = cython.cast("Reading", self.table.columns())

    def widen(self, count: int) -> None:
        self.table.widen(count)

    def forget(self) -> None:
        """The next sample does not follow from the last."""
        self.table["value"][:] = self.table["level"][:] = NAN

    def read(self, sample: Any, rules: Any, scales: Any) -> None:
        its = self.columns
        for j in range(self.table.size):
            its.given[j] = sample[j]
        if self.sift(its, rules, scales):
            for j in range(self.table.size):
                far = is_far(sample[j], scales.low[j], scales.high[j])
                if its.fresh[j] and (far or its.far_run[j]):
                    its.fresh[j] = not self.is_error_code(j, sample[j], far, sample[j] > scales.high[j])
        self.take(its, rules, scales)

    def sift(self, its: Any, rules: Any, scales: Any) -> float:
        """Mark the valid values. Returns 0 unless one may be an error code."""
        suspects = 0.0
        for j in range(self.table.places):
            x, lowest, highest = its.given[j], rules.lowest[j], rules.highest[j]
            its.fresh[j] = 1.0 if (lowest <= x) & (x <= highest) else 0.0
            suspects += its.far_run[j] + (1.0 if is_far(x, scales.low[j], scales.high[j]) else 0.0)
        return suspects

    def take(self, its: Any, rules: Any, scales: Any) -> None:
        for j in range(self.table.places):
            x, value, level = min(max(its.given[j], -LARGEST), LARGEST), its.value[j], its.level[j]
            side, low, high = rules.side[j] * scales.mature[j], scales.low[j], scales.high[j]
            x = x if its.fresh[j] else value
            its.value[j], its.changed[j] = x, its.fresh[j] * (1.0 if x != value else 0.0)
            its.counted[j] = max(its.counted[j], 1.0 if abs(x * (x - 1)) > 0 else 0.0)
            x = max(x, low) if side > 0 else x
            x = min(x, high) if side < 0 else x
            its.level[j], its.step[j] = x, abs(x - level) if level == level else 0.0

    def is_error_code(self, j: int, x: float, far: bool, above: bool) -> bool:
        """A probe that fails says -127 or 85 for a moment, and then says exactly that again.

        0 is never taken for one, as it is what most things fall to.
        """
        its = self.columns
        before, run = its.far_value[j], its.far_run[j]
        if not far and run <= BRIEF and before:
            if before > x:
                its.code_above[j] = before
            else:
                its.code_below[j] = before
        run = 0 if not far else run + 1 if x == before or not run else BRIEF + 1
        its.far_value[j], its.far_run[j] = x, min(run, BRIEF + 1)
        return bool(0 < run <= BRIEF and x == (its.code_above[j] if above else its.code_below[j]))

    def save(self) -> current.Readings:
        return current.Readings(self.table.save())

    def load(self, saved: current.Readings) -> None:
        self.table.load(saved.table)


def is_far(x: float, low: float, high: float) -> bool:
    """More than a range beyond the range."""
    return (max(x - high, low - x) > high - low) & (high > low)
