"""A match rule for measurements, in which size counts and what has been learned keeps its meaning.

A node is the smallest box around the patterns that it has learned, in their own units, so a parent holds
all that its children do. Boxes only grow, so in a thorough tree a pattern that has been learned
keeps its category for good.

The match is 1 less the largest gap to the box in any input, as a share of that input's span: its ordinary
range, stretched to reach the pattern. A state far from the ordinary may thus vary in proportion. The part
of a gap that lies within the range counts only `inside` times, because ordinary values make no new state.
Ranges only widen, so a pattern that resonates always will. A NaN input matches anything.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from vigild.art.match import RESET, Match
from vigild.art.tables import array_of

ENDLESS = float("inf")


class Boxes(Match):
    """A node's row is the low and the high end of each input in turn. The root's row holds the ranges."""

    def __init__(self, inside: float) -> None:
        super().__init__(0)
        self.inside, self.width = inside, 0
        self.pattern: Any = np.zeros(0)

    def widen(self, width: int) -> None:
        """Add inputs. Every node holds any value of them, until `calibrate` gives them a range."""
        weights = array_of(self.weights)
        anything = np.tile([-ENDLESS, ENDLESS], (len(weights), width - len(weights[0]) // 2))
        self.weights, self.width, self.pattern = np.hstack([weights, anything]), width, np.zeros(width)

    def has_range(self, i: int) -> bool:
        return bool(self.weights[0, 2 * i] > -ENDLESS)

    def middle(self, i: int) -> float:
        """Of an input's ordinary range."""
        return float(self.weights[0, 2 * i] + self.weights[0, 2 * i + 1]) / 2

    def calibrate(self, i: int, low: float, high: float) -> None:
        """Widen an input's ordinary range."""
        if not self.has_range(i):
            for node in range(len(self.weights)):
                if self.weights[node, 2 * i] == -ENDLESS:
                    self.weights[node, 2 * i], self.weights[node, 2 * i + 1] = low, high
        self.weights[0, 2 * i] = min(self.weights[0, 2 * i], low)
        self.weights[0, 2 * i + 1] = max(self.weights[0, 2 * i + 1], high)

    def present(self, pattern: NDArray[np.float64]) -> bool:
        for i in range(self.width):
            self.pattern[i] = pattern[i]
        return True

    def holds(self, node: int) -> bool:
        for i in range(self.width):
            if self.pattern[i] < self.weights[node, 2 * i] or self.pattern[i] > self.weights[node, 2 * i + 1]:
                return False
        return True

    def fit(self, node: int, vigilance: float) -> float:
        fit = 1.0
        for i in range(self.width):
            x = self.pattern[i]
            if x < self.weights[node, 2 * i]:
                fit = min(fit, 1 - self.gap(i, x, self.weights[node, 2 * i]))
            elif x > self.weights[node, 2 * i + 1]:
                fit = min(fit, 1 - self.gap(i, x, self.weights[node, 2 * i + 1]))
            if fit < vigilance:
                return RESET
        # All near misses are equal, so that the oldest category takes them and neighbours do not interleave.
        return fit if fit == 1 else min(fit, 1 - self.inside / 2)

    def gap(self, i: int, x: float, edge: float) -> float:
        low, high = self.weights[0, 2 * i], self.weights[0, 2 * i + 1]
        within = abs(min(max(x, low), high) - min(max(edge, low), high))
        span = max(high, x) - min(low, x)
        share: float = (abs(x - edge) - (1 - self.inside) * within) / span if span > 0 else ENDLESS
        return share

    def create(self, node: int) -> None:
        Match.create(self, node)
        for i in range(self.width):
            self.weights[node, 2 * i], self.weights[node, 2 * i + 1] = ENDLESS, -ENDLESS

    def adapt(self, node: int, vigilance: float) -> None:
        for i in range(self.width):
            x, low, high = self.pattern[i], self.weights[node, 2 * i], self.weights[node, 2 * i + 1]
            if x == x:
                self.weights[node, 2 * i], self.weights[node, 2 * i + 1] = min(low, x), max(high, x)
            elif low > high:
                self.weights[node, 2 * i] = self.weights[0, 2 * i]
                self.weights[node, 2 * i + 1] = self.weights[0, 2 * i + 1]

    def overlap(self, node: int, other: int) -> bool:
        for i in range(0, 2 * self.width, 2):
            if (
                self.weights[node, i + 1] < self.weights[other, i]
                or self.weights[node, i] > self.weights[other, i + 1]
            ):
                return False
        return True
