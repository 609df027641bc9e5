"""Turn a sample into readings: drop what is no reading, and carry the last value over what is missing."""

from typing import Any

import cython

from vigild.detection.columns import Table
from vigild.detection.stored import current
from vigild.detection.tables import LARGEST, NAN, ONE, READING

BRIEF = 3  # samples; an error code that stays for longer is a fault like any other


class Readings:
    def __init__(self) -> None:
        self.table = Table(READING)
        self.configure()

    def widen(self, count: int) -> None:
        self.table.widen(count)
        self.columns: Any = cython.cast("Reading", self.table.columns())

    def configure(self) -> None:
        """The rules may have changed."""
        self.has_sides = True

    def forget(self) -> None:
        """The next sample does not follow from the last."""
        self.table["value"][:] = self.table["level"][:] = self.table["local"][:] = NAN

    def move_origin(self, j: int, local: float) -> float:
        """So that the present level is this far from it. Returns how far it has moved."""
        its = self.columns
        before, its.origin[j], its.local[j] = its.origin[j], its.level[j] - local, local
        return float(its.origin[j] - before)

    def assume_still(self, j: int) -> None:
        self.columns.origin[j] = 0

    def give(self, row: Any, columns: Any, in_order: bool) -> None:
        """Feature j is in `columns[j]`, or missing where that is -1. Mostly they are `in_order`."""
        given = self.columns.given
        for j in range(self.table.size):
            given[j] = row[j] if in_order else row[columns[j]] if columns[j] >= 0 else NAN

    def read(self, rules: Any, scales: Any) -> None:
        """The sample that has been given."""
        its = self.columns
        if self.sift(its, rules, scales):
            for j in range(self.table.size):
                if its.fresh[j] > 1:
                    local = its.given[j] - its.origin[j]
                    far = is_far(local, scales.low[j], scales.high[j])
                    its.fresh[j] = not self.is_error_code(j, its.given[j], far, local > scales.high[j])
        self.take(its)
        if self.has_sides:
            self.has_sides = self.drop_harmless(its, rules, scales) > 0
        self.place(its)

    def sift(self, its: Any, rules: Any, scales: Any) -> float:
        """Mark the valid values with 1, or with 2 if they may be error codes. Returns how many may."""
        suspects = 0.0
        for j in range(self.table.places):
            x, lowest, highest = its.given[j], rules.lowest[j], rules.highest[j]
            valid = 1.0 if (lowest <= x) & (x <= highest) else 0.0
            far = is_far(x - its.origin[j], scales.low[j], scales.high[j])
            suspect = valid if far | (its.far_run[j] > 0) else 0
            its.fresh[j] = valid + suspect
            suspects += suspect
        return suspects

    def take(self, its: Any) -> None:
        for j in range(self.table.places):
            x, value, origin = min(max(its.given[j], -LARGEST), LARGEST), its.value[j], its.origin[j]
            fresh, counted = its.fresh[j], its.counted[j]
            its.value[j] = its.level[j] = x = x if fresh else value
            its.origin[j] = origin if origin == origin else x
            change, beside_flag = x - value, x * (x - 1)
            its.changed[j] = fresh if change != 0 else 0
            its.counted[j] = ONE if abs(beside_flag) > 0 else counted

    def drop_harmless(self, its: Any, rules: Any, scales: Any) -> float:
        """A move out of the range on a side that does not matter. Returns 0 if both sides always do."""
        named = 0
        for j in range(self.table.places):
            value, origin = its.value[j], its.origin[j]
            side, low, high = rules.side[j] * scales.mature[j], scales.low[j], scales.high[j]
            free = value - origin
            local = max(free, low) if side > 0 else free
            local = min(local, high) if side < 0 else local
            harmless = origin + local
            its.level[j] = value if local == free else harmless
            named += abs(rules.side[j])
        return named

    def place(self, its: Any) -> None:
        for j in range(self.table.places):
            before = its.local[j]
            its.local[j] = local = its.level[j] - its.origin[j]
            its.step[j] = abs(local - before) if before == before else 0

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
