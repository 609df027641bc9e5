"""Say which features are off, in the user's units."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vigild.detection.findings import Manner
from vigild.detection.results import Deviation
from vigild.detection.tables import BANDS, ROUGH

NOTABLE = 0.5  # tolerances
DUST = 1e-3  # bands; what averaging leaves in place of 0
NAN = float("nan")
_SCORE = attrgetter("score")


class Explainer:
    """A view of the stages' tables. It has no state of its own, and is made anew when they grow."""

    def __init__(
        self, names: Sequence[str], readings: Any, forecasts: Any, surprises: Any, errors: Any, scales: Any
    ) -> None:
        self.names, self.readings, self.forecasts = tuple(names), readings, forecasts
        self.surprises, self.errors, self.scales = surprises, errors, scales

    def expected(self, j: int) -> float:
        expected = self.forecasts[j].usual + self.surprises[j].anchor
        low, high, band = self.scales[j].low, self.scales[j].high, self.scales[j].tolerance
        # A prediction can overshoot, to a count below 0 for example.
        expected = min(max(expected, low), high) if self.scales[j].mature else expected
        return float(expected) if abs(expected) > DUST * band + 1e-25 else 0.0

    def gap(self, j: int) -> float:
        """From the expected value, in tolerances. With no scale to go by, it grows as it lasts."""
        if not (self.scales[j].mature and self.readings[j].fresh):
            return 0.0
        if not self.scales[j].tolerance:
            return float(min(self.surprises[j].run, 4) if self.surprises[j].outside else 0)
        return float(abs(self.readings[j].level - self.expected(j)) / (BANDS * self.scales[j].tolerance))

    def deviation(self, j: int) -> Deviation:
        return Deviation(self.names[j], self.readings[j].value, self.expected(j), self.gap(j))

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
                0, Deviation(self.names[lead], self.readings[lead].value, self.expected(lead), score)
            )
        return tuple(found)

    def lead(self, culprits: list[int]) -> int:
        """A flag that has flipped, or else the feature that is furthest off."""
        best, highest = culprits[0], -1.0
        for j in culprits:
            size = self.gap(j) + self.surprises[j].excess / 10
            if self.surprises[j].outside and not self.readings[j].counted:
                size += 1e9 if self.readings[j].value else 1e8
            if size > highest:
                best, highest = j, size
        return best

    def manner(self, j: int, record_rough: float) -> Manner:
        """`record_rough` is the feature's rough error, in records."""
        if self.surprises[j].strength > 1 or not self.scales[j].tolerance or self.surprises[j].abrupt:
            return "is" if self.gap(j) > NOTABLE / 2 else "restless"
        if record_rough >= self.surprises[j].excess > 0 and self.gap(j) < NOTABLE:
            return "restless" if self.errors[j, ROUGH] > 0 else "steady"
        return "crept" if self.readings[j].value != self.expected(j) else "restless"

    def levels(self, expected: bool) -> NDArray[np.float64]:
        """The latest values, or the expected ones. Where either is not known, the other stands for it."""
        levels = np.empty(len(self.names))
        view = levels
        for j in range(len(self.names)):
            level = self.readings[j].level
            view[j] = self.expected(j) if level != level or (expected and self.scales[j].mature) else level
        return levels

    def outlook(self, into: NDArray[np.float64]) -> None:
        """Write the values, the expected ones, and the half-widths of their bands."""
        for j in range(len(self.names)):
            known = self.scales[j].mature
            into[0, j] = self.readings[j].value if self.readings[j].fresh else NAN
            into[1, j] = self.expected(j) if known else NAN
            into[2, j] = self.scales[j].tolerance * 1.5 if known else NAN
