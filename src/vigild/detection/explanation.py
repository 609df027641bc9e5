"""Say which features are off, in the user's units."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

import cython
import numpy as np
from numpy.typing import NDArray

from vigild.detection.columns import Table
from vigild.detection.findings import Manner
from vigild.detection.results import Deviation
from vigild.detection.tables import BANDS, DUST, NAN

NOTABLE = 0.5  # tolerances
FAINT = 1e-3  # bands; what averaging leaves in place of 0
_SCORE = attrgetter("score")


class Explainer:
    """A view of the stages' tables. It has no state of its own, and is made anew when they grow."""

    def __init__(
        self,
        names: Sequence[str],
        readings: Table,
        forecasts: Table,
        surprises: Table,
        errors: Table,
        scales: Table,
    ) -> None:
        self.names = tuple(names)
        self.tables = readings, forecasts, surprises, errors, scales  # which their columns must not outlive
        self.readings: Any = cython.cast("Reading", cython.cast(Table, readings).columns())
        self.forecasts: Any = cython.cast("Forecast", cython.cast(Table, forecasts).columns())
        self.surprises: Any = cython.cast("Surprise", cython.cast(Table, surprises).columns())
        self.errors: Any = cython.cast("Error", cython.cast(Table, errors).columns())
        self.scales: Any = cython.cast("Scale", cython.cast(Table, scales).columns())

    def expected(self, j: int) -> float:
        expected = self.forecasts.usual[j] + self.surprises.anchor[j]
        low, high, band = self.scales.low[j], self.scales.high[j], self.scales.tolerance[j]
        # A prediction can overshoot, to a count below 0 for example.
        expected = min(max(expected, low), high) if self.scales.mature[j] else expected
        expected += self.readings.origin[j] if self.forecasts.samples[j] else 0.0
        return float(expected) if abs(expected) > FAINT * band + DUST else 0.0

    def gap(self, j: int) -> float:
        """From the expected value, in tolerances. With no scale to go by, it grows as it lasts."""
        if not (self.scales.mature[j] and self.readings.fresh[j]):
            return 0.0
        if not self.scales.tolerance[j]:
            return float(min(self.surprises.run[j], 4.0) if self.surprises.outside[j] else 0.0)
        return float(abs(self.readings.level[j] - self.expected(j)) / (BANDS * self.scales.tolerance[j]))

    def deviation(self, j: int) -> Deviation:
        return Deviation(self.names[j], self.readings.value[j], self.expected(j), self.gap(j))

    def deviations(self, lead: int) -> tuple[Deviation, ...]:
        """The notable ones, worst first. `lead`, unless it is -1, is ranked first whatever its size."""
        found = []
        for j in range(len(self.names)):
            if j != lead and self.gap(j) >= NOTABLE:
                found.append(self.deviation(j))
        found.sort(key=_SCORE, reverse=True)
        if lead >= 0:
            score = max(self.gap(lead), found[0].score if found else 0.0, 1.0)
            found.insert(
                0, Deviation(self.names[lead], self.readings.value[lead], self.expected(lead), score)
            )
        return tuple(found)

    def lead(self, culprits: list[int]) -> int:
        """A flag that has flipped, or else the feature that is furthest off."""
        best, highest = culprits[0], -1.0
        for j in culprits:
            size = self.gap(j) + self.surprises.excess[j] / 10
            if self.surprises.outside[j] and not self.readings.counted[j]:
                size += 1e9 if self.readings.value[j] else 1e8
            if size > highest:
                best, highest = j, size
        return best

    def manner(self, j: int, record_rough: float) -> Manner:
        """`record_rough` is the feature's rough error, in records."""
        if self.surprises.strength[j] > 1 or not self.scales.tolerance[j] or self.surprises.abrupt[j]:
            return "is" if self.gap(j) > NOTABLE / 2 else "restless"
        if record_rough >= self.surprises.excess[j] > 0 and self.gap(j) < NOTABLE:
            return "restless" if self.errors.rough[j] > 0 else "steady"
        return "crept" if self.readings.value[j] != self.expected(j) else "restless"

    def level(self, j: int, expected: bool) -> float:
        """The latest value, or the expected one. Where either is not known, the other stands for it."""
        level: float = self.readings.level[j]
        return self.expected(j) if level != level or (expected and self.scales.mature[j]) else level

    def levels(self, expected: bool) -> NDArray[np.float64]:
        levels = np.empty(len(self.names))
        view = levels
        for j in range(len(self.names)):
            view[j] = self.level(j, expected)
        return levels

    def write_offsets(self, into: Any, start: int) -> None:
        """The latest values less the expected ones, or 0 where either is not known."""
        for j in range(len(self.names)):
            offset = self.readings.level[j] - self.expected(j)
            into[start + j] = offset if self.scales.mature[j] and offset == offset else 0

    def outlook(self, into: NDArray[np.float64]) -> None:
        """Write the values, the expected ones, and the half-widths of their bands."""
        for j in range(len(self.names)):
            known = self.scales.mature[j]
            into[0, j] = self.readings.value[j] if self.readings.fresh[j] else NAN
            into[1, j] = self.expected(j) if known else NAN
            into[2, j] = self.scales.tolerance[j] * 1.5 if known else NAN
