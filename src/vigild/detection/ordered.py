"""Quantiles of a few numbers, for compiled loops, where a call to numpy would cost more than the work."""

from typing import Any

import cython
import numpy as np

from vigild.detection.tables import ENDLESS, NAN


class Ordered:
    """Up to `depth` numbers in each of some columns, largest first.

    It is only room to work in, so all streams share a few.
    """

    def __init__(self, depth: int, columns: int = 1) -> None:
        self.values: Any = np.full((depth + 1, columns), ENDLESS, np.float32)  # the first row stays so
        self.count = 0

    def clear(self) -> None:
        self.count = 0

    def add(self, value: float) -> None:
        """To a single column. NaN is left out."""
        if value == value:
            self.count += 1
            self.values[self.count, 0] = -ENDLESS
            for place in range(self.count, 0, -1):
                self.insert(place, 0, value)

    def take(self, tables: Any, j: int, count: int, kept: int) -> None:
        """The first rows of one of the tables. Quantiles must lie among the `kept` largest."""
        self.count, columns = count, self.values.shape[1]
        for row in range(count):
            for column in range(columns if row < kept else 0):
                self.values[row + 1, column] = -ENDLESS
            for place in range(min(row + 1, kept), 0, -1):
                for column in range(columns):
                    self.insert(place, column, tables[j, row, column])

    def insert(self, place: int, column: int, value: float) -> None:
        """No branch depends on the order, which the processor could not guess."""
        self.values[place, column] = min(
            self.values[place - 1, column], max(self.values[place, column], value)
        )

    def quantile(self, share: float, column: int = 0) -> float:
        if not self.count:
            return NAN
        place = 1 + max(1 - share, 0.0) * (self.count - 1)
        above = cython.cast(cython.int, place)
        larger, smaller = self.values[above, column], self.values[min(above + 1, self.count), column]
        return float(larger + (place - above) * (smaller - larger))

    def runner_up(self, column: int) -> float:
        """The second largest, or the only one."""
        return float(self.values[min(self.count, 2), column])
