"""How far apart a tree's rows are, in units of the vigilance radius."""

from typing import Any

import numpy as np
from cython.cimports.libc.math import sqrt
from numpy.typing import NDArray

from vigild.art.tree import GAIN, PATTERN, SCRATCH, Tree

KNEE = 0.45  # in weighted gaps
LONE = 1.25  # the weighted gap in a single input that makes one radius
FARTHEST = 1e4
NEVER = float("inf")


class MeasuredTree(Tree):
    """A large gap in one of the first `lone_width` inputs counts however wide the pattern is."""

    def __init__(self, width: int, lone_width: int, usual_rows: int) -> None:
        super().__init__(width, usual_rows)
        self.one_sided: Any = None  # or rows of an input, and the sign of the gaps that count
        self.lone_width = lone_width
        self.radius = 1.0
        self.now = 0  # patterns presented

    def measure(self, a: int, b: int, gain: int, ceiling: int, radius: float, bound: float) -> float:
        """The distance between two rows, or any value above `bound` if it is more than that.

        Gaps count squared up to a knee and linearly beyond, so that many inputs moving together outweigh
        a spike in one. An 8-norm beside that sum keeps one input from being lost among hundreds.
        """
        if self.one_sided is not None:
            a = self.excuse(a, b)
        most = bound * bound * radius * radius
        # With the two rows known to be the same, the compiler makes a shorter loop.
        total = (
            self.total(a, b, gain, gain, most) if ceiling == gain else self.total(a, b, gain, ceiling, most)
        )
        if total > most:
            return NEVER
        peak, floor = 0.0, 1e-6  # denormal numbers are slow
        for i in range(self.lone_width):
            gap = self.weighted_gap(a, b, gain, ceiling, i)
            power = gap * gap + floor
            power *= power
            peak += power * power
        distance = float(sqrt(total)) / radius
        lone = peak / max(self.lone_width / 40.0, 1.0)
        # Roots are slow, and the 8-norm seldom decides.
        square = distance * distance * LONE * LONE
        return distance if lone <= square * square * square * square else float(sqrt(sqrt(sqrt(lone)))) / LONE

    def total(self, a: int, b: int, gain: int, ceiling: int, most: float) -> float:
        """The sum over all inputs, taken in spans because most prototypes are ruled out part of the way."""
        total, start = 0.0, 0
        while start + 32 <= self.width and total <= most:
            total += self.span(a, b, gain, ceiling, start, 32)
            start += 32
        return total + self.span(a, b, gain, ceiling, start, self.width - start) if total <= most else total

    def span(self, a: int, b: int, gain: int, ceiling: int, start: int, count: int) -> float:
        total, knee = 0.0, KNEE
        for i in range(count):
            gap = self.weighted_gap(a, b, gain, ceiling, start + i)
            total += gap * min(knee, gap)
        return total

    def weighted_gap(self, a: int, b: int, gain: int, ceiling: int, i: int) -> float:
        gap = abs(self.weights[a, i] - self.weights[b, i])
        weighted: float = min(FARTHEST, gap * min(self.weights[gain, i], self.weights[ceiling, i]))
        return weighted

    def excuse(self, a: int, b: int) -> int:
        """A copy of row a without its harmless gaps to row b."""
        for i in range(self.width):
            self.weights[SCRATCH, i] = self.weights[a, i]
        for k in range(len(self.one_sided)):
            j = self.one_sided[k, 0]
            if (self.weights[a, j] - self.weights[b, j]) * self.one_sided[k, 1] < 0:
                self.weights[SCRATCH, j] = self.weights[b, j]
        return SCRATCH

    def present(self, pattern: NDArray[np.float32]) -> None:
        self.now += 1
        for i in range(self.width):
            self.weights[PATTERN, i] = pattern[i]

    def gap(self, node: int, i: int) -> float:
        """How far one input of the pattern is from a prototype, unweighted."""
        return abs(float(self.weights[PATTERN, i]) - float(self.weights[node, i]))

    def feature_gap(self, node: int, j: int) -> float:
        """The largest `gap` among a lone input and those a multiple of `lone_width` after it."""
        largest = 0.0
        while j < self.width:
            largest = max(largest, self.gap(node, j))
            j += self.lone_width
        return largest

    def input(self, i: int) -> float:
        return float(self.weights[PATTERN, i])

    def gain(self, i: int) -> float:
        return float(self.weights[GAIN, i])

    def gap_for(self, radii: float, inputs: int) -> float:
        """The weighted gap that makes this distance when so many inputs have it."""
        squared = (radii * self.radius) ** 2 / inputs
        return float(min(max(squared / KNEE, sqrt(squared)), radii * LONE))

    def distance(self, node: int) -> float:
        return self.measure(PATTERN, node, GAIN, self.nodes[node].ceiling, self.radius, NEVER)
