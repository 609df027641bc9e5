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

import cython
import numpy as np
from numpy.typing import NDArray

from vigild.art.match import RESET, Match
from vigild.art.tables import aligned, array_of, extended, record, start_of

ENDLESS, NAN = float("inf"), float("nan")
# The input that last kept a pattern out of a box, and the box's ends in it. It is likely to do so again.
WITNESS = record(low="f8", high="f8", input="i8")


class Boxes(Match):
    """A node's row is the inputs' low ends and then their high ends. The root's row holds the ranges."""

    def __init__(self, inside: float) -> None:
        super().__init__(0)
        self.inside, self.width = inside, 0
        # All near misses are equal, so that the oldest category takes them and neighbours do not interleave.
        self.near = 1 - inside / 2
        self.keep(np.zeros(0), np.zeros(1, WITNESS))

    def keep(self, pattern: NDArray[np.float64], witnesses: NDArray[Any]) -> None:
        self.pattern_array, self.witness_array = pattern, witnesses
        self.pattern: Any = cython.cast("Pattern", start_of(pattern, np.float64))
        self.witnesses: Any = cython.cast("Witnesses", start_of(witnesses, WITNESS))

    def widen(self, width: int) -> None:
        """Add inputs. Every node holds any value of them, until `calibrate` gives them a range."""
        self.load(self.ends(), width)

    def ends(self) -> NDArray[np.float64]:
        """The weights by node, end and input."""
        return array_of(self.weights).reshape(len(self.weights), 2, self.width)

    def load(self, ends: NDArray[np.float64], width: int) -> None:
        weights = np.empty((len(ends), 2, width))
        weights[:] = [[-ENDLESS], [ENDLESS]]
        weights[:, :, : ends.shape[2]] = ends
        self.weights, self.width = aligned(weights.reshape(len(ends), -1).copy()), width
        self.keep(aligned(np.zeros(width)), self.witness_array)

    def has_range(self, i: int) -> bool:
        return bool(self.weights[0, i] > -ENDLESS)

    def middle(self, i: int) -> float:
        """Of an input's ordinary range."""
        return float(self.weights[0, i] + self.weights[0, self.width + i]) / 2

    def calibrate(self, i: int, low: float, high: float) -> None:
        """Widen an input's ordinary range."""
        if not self.has_range(i):
            for node in range(len(self.weights)):
                if self.weights[node, i] == -ENDLESS:
                    self.weights[node, i], self.weights[node, self.width + i] = low, high
        self.weights[0, i] = min(self.weights[0, i], low)
        self.weights[0, self.width + i] = max(self.weights[0, self.width + i], high)

    def present(self, pattern: NDArray[np.float64]) -> bool:
        for i in range(self.width):
            self.pattern[i] = pattern[i]
        return True

    def first_holder(self, nodes: NDArray[np.int32], count: int) -> int:
        place = 0
        while True:  # An inner loop that only rules out is a little quicker than one that asks `holds`.
            while place < count and self.is_ruled_out(nodes[place]):
                place += 1
            if place == count:
                return 0
            if self.holds(nodes[place]):
                return int(nodes[place])
            place += 1

    def holds(self, node: int) -> bool:
        if self.is_ruled_out(node):
            return False
        if not self.misses(node):
            return True
        self.call_witness(node, int(self.furthest(node)))
        return False

    def is_ruled_out(self, node: int) -> bool:
        x = self.pattern[self.witnesses[node].input]
        return bool(max(self.witnesses[node].low - x, x - self.witnesses[node].high) > 0)

    def call_witness(self, node: int, i: int) -> None:
        self.witnesses[node].input = i
        self.witnesses[node].low, self.witnesses[node].high = (
            self.weights[node, i],
            self.weights[node, self.width + i],
        )

    def is_outside(self, node: int, i: int) -> bool:
        x = self.pattern[i]
        return (x < self.weights[node, i]) | (x > self.weights[node, self.width + i])  # type: ignore[no-any-return]

    def misses(self, node: int) -> float:
        count = 0.0
        for i in range(self.width):
            count += 1.0 if self.is_outside(node, i) else 0.0
        return count

    def fit(self, node: int, vigilance: float) -> float:
        if self.is_ruled_out(node):
            witness = self.witnesses[node]
            if 1 - self.gap(witness.input, witness.low, witness.high) < vigilance:
                return RESET
        elif not self.misses(node):
            return 1.0
        i = int(self.furthest(node))
        self.call_witness(node, i)
        fit = 1 - self.gap(i, self.weights[node, i], self.weights[node, self.width + i])
        return min(fit, self.near) if fit >= vigilance else RESET

    def furthest(self, node: int) -> float:
        """The input with the widest gap. Only integers are compared several at a step, so it rides in one."""
        widest, width = 0, self.width
        steps = float(2**29 // width - 1)
        for i in range(width):
            gap = self.gap(i, self.weights[node, i], self.weights[node, self.width + i])
            widest = max(widest, cython.cast(cython.int, min(gap, 2.0) * steps) * width + i)
        return widest % width

    def gap(self, i: int, start: float, end: float) -> float:
        x, low, high = self.pattern[i], self.weights[0, i], self.weights[0, self.width + i]
        edge = min(max(x, start), end)
        within = abs(min(max(x, low), high) - min(max(edge, low), high))
        share = (abs(x - edge) - (1 - self.inside) * within) / (max(x, high) - min(x, low) + 1e-300)
        return float(share) if abs(x - edge) > 0 else 0.0

    def create(self, node: int) -> None:
        Match.create(self, node)
        if node == len(self.witness_array):
            self.keep(self.pattern_array, extended(self.witness_array, len(self.weights)))
        self.witnesses[node].low = self.witnesses[node].high = NAN
        for i in range(self.width):
            self.weights[node, i], self.weights[node, self.width + i] = ENDLESS, -ENDLESS

    def adapt(self, node: int, vigilance: float) -> None:
        if self.stretch(node):
            for i in range(self.width):  # A new box holds the range of an input that is missing.
                if self.weights[node, i] > self.weights[node, self.width + i]:
                    self.weights[node, i] = self.weights[0, i]
                    self.weights[node, self.width + i] = self.weights[0, self.width + i]
        self.call_witness(node, self.witnesses[node].input)

    def stretch(self, node: int) -> float:
        """Returns in how many inputs the box is still empty."""
        count, width = 0.0, self.width
        for i in range(width):
            x, low, high = self.pattern[i], self.weights[node, i], self.weights[node, width + i]
            self.weights[node, i] = low = x if x < low else low
            self.weights[node, width + i] = high = x if x > high else high
            count += 1.0 if low > high else 0.0
        return count

    def overlap(self, node: int, other: int) -> bool:
        """What kept the pattern out of the other box mostly parts the two as well."""
        return not (self.parts(node, other, self.witnesses[other].input) or self.partings(node, other))

    def parts(self, node: int, other: int, i: int) -> bool:
        low = max(self.weights[node, i], self.weights[other, i])
        return bool(low > min(self.weights[node, self.width + i], self.weights[other, self.width + i]))

    def partings(self, node: int, other: int) -> float:
        count = 0.0
        for i in range(self.width):
            count += 1.0 if self.parts(node, other, i) else 0.0
        return count
