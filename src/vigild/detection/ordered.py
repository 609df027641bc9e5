"""Quantiles of a few numbers, for compiled loops, where a call to numpy would cost more than the work."""

from typing import Any

import cython

from vigild.detection.tables import ENDLESS, NAN, SIDES


class Ordered:
    """Up to 24 numbers in each of 24 columns, largest first, after a row that stays endless.

    It is only room to work in, so all streams share a few. Its fixed size lets a few steps take a whole row.
    """

    def __init__(self) -> None:
        self.values = [[ENDLESS] * 24 for _ in range(25)]
        self.coming = [[0.0] * 24 for _ in range(24)]
        self.counts = [0] * 24

    def clear(self) -> None:
        self.counts[0] = 0

    def add(self, value: float) -> None:
        """To the first column. NaN is left out."""
        if value == value:
            self.counts[0] += 1
            self.values[self.counts[0]][0] = -ENDLESS
            for place in range(self.counts[0], 0, -1):
                self.insert(place, 0, value)

    def take(self, blocks: Any, count: int, kept: int) -> None:
        """A row for each block, and a column for each side."""
        for row in range(count):
            for column in range(SIDES):
                self.coming[row][column] = blocks[row][column]
        self.sort(count, kept)

    def sort(self, rows: int, kept: int) -> None:
        """The rows that are `coming`, but for NaN. Quantiles must lie among the `kept` largest."""
        for column in range(24):
            self.counts[column] = 0
        for row in range(rows):
            for column in range(24):
                value = self.coming[row][column]
                self.counts[column] += value == value
                self.coming[row][column] = value if value == value else -ENDLESS
            for column in range(24 if row < kept else 0):
                self.values[row + 1][column] = -ENDLESS
            for place in range(min(row + 1, kept), 0, -1):
                for column in range(24):
                    self.insert(place, column, self.coming[row][column])

    def insert(self, place: int, column: int, value: float) -> None:
        """No branch depends on the order, which the processor could not guess."""
        self.values[place][column] = min(
            self.values[place - 1][column], max(self.values[place][column], value)
        )

    def quantile(self, share: float, column: int = 0) -> float:
        count = self.counts[column]
        if not count:
            return NAN
        place = 1 + max(1 - share, 0.0) * (count - 1)
        above = cython.cast(cython.int, place)
        larger, smaller = self.values[above][column], self.values[min(above + 1, count)][column]
        return float(larger + (place - above) * (smaller - larger))

    def runner_up(self, column: int) -> float:
        """The second largest, or the only one."""
        return float(self.values[min(self.counts[column], 2)][column])
