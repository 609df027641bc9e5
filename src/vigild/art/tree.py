"""The ART-2m tree (Bukhanov and Polyakov 2018): levels of rising vigilance, under any match rule.

A pattern descends for as long as it resonates. Learning adapts the nodes on that path, and commits a new
node at each level where none resonated.

The paper's search is greedy: it follows the best child alone, so it is quick, but a pattern near a border
can take the wrong branch and seem new. A `thorough` search follows every child that resonates.

A thorough tree also never forgets. When a leaf grows over one of another parent, that one is *sealed*: it
learns no more, and goes first in every search, so it keeps all that it holds.
"""

from collections.abc import Sequence
from typing import Any

import cython
import numpy as np
from numpy.typing import NDArray

from vigild.art.match import RESET, Match
from vigild.art.tables import extended, record, start_of

ROUNDING = 1e-6
# `serial` counts the nodes of a level from 1, and `youngest` is the last child.
NODE = record(parent="i4", child="i4", youngest="i4", sibling="i4", level="i4", serial="i4", sealed="i4")
NO_LEAVES = np.zeros(0, np.int32)


class Tree:
    """Node 0 is the root, at level 0, so a link of 0 means "none"."""

    def __init__(self, match: Match, vigilances: Sequence[float], thorough: bool = False) -> None:
        self.match, self.thorough, self.depth = match, thorough, len(vigilances)
        self._vigilances = (0.0, *map(float, vigilances))
        self._counts = [0] * (self.depth + 1)
        self._keep(np.zeros(1, NODE), NO_LEAVES)
        self.size, self._sealed_count = 1, 0
        self._winner, self._fit = 0, RESET
        self.held = False  # the latest winner is known to have nothing to learn
        self._open = 0  # the latest winner that is not sealed
        self._latest, self._least = 0, RESET  # the latest leaf that a descent found, and its bound

    def _keep(self, nodes: NDArray[Any], sealed: NDArray[np.int32]) -> None:
        """The `sealed` leaves are in the order in which they were sealed."""
        self._node_array, self._sealed_array = nodes, sealed
        self._nodes: Any = cython.cast("Nodes", start_of(nodes, NODE))
        self._sealed: Any = cython.cast("Leaves", start_of(sealed, np.int32))

    def search(self) -> int:
        """The deepest node that resonates with the present pattern, and the best at that depth, or 0."""
        self.held = True
        if self._sealed_count and (holder := self.match.first_holder(self._sealed, self._sealed_count)):
            self._winner = holder
        elif self._open and self.match.holds(self._open):
            self._winner = self._open
        else:
            self._winner, self._fit, self.held = 0, RESET, False
            self._least = self._bound()
            self._descend(0)
            if self._nodes[self._winner].level == self.depth:
                self._latest = self._winner
                if not self._nodes[self._winner].sealed:
                    self._open = self._winner
        return self._winner

    def _bound(self) -> float:
        """Where parents hold their children, no branch can win that fits worse than the latest leaf does."""
        if not (self._latest and self.match.near <= 1):
            return RESET
        return self.match.fit(self._latest, self.vigilance(self.depth)) - ROUNDING

    def _descend(self, parent: int) -> None:
        level = self._nodes[parent].level + 1
        if level > self.depth:
            return
        node, least = self._nodes[parent].child, max(self.vigilance(level), self._least)
        while node:
            if self._fit < self.match.near or self._nodes[self._winner].level < self.depth:
                fit = self.match.fit(node, least)
            else:  # Only a node that holds the pattern can do better.
                fit = 1.0 if self._fit < 1 and self.match.holds(node) else RESET
            if fit != RESET:
                reached = self._nodes[self._winner].level
                if level > reached or (level == reached and fit > self._fit):
                    self._winner, self._fit = node, fit
                if self.thorough:
                    self._descend(node)
            node = self._nodes[node].sibling
        if not self.thorough and self._winner != parent:
            self._descend(self._winner)

    def learn(self, node: int, may_grow: bool) -> int:
        """Teach the pattern to a node and those above it. Returns its leaf, or 0 if there may be none."""
        if self._nodes[node].level == self.depth and self.match.holds(node):
            return node
        if self._nodes[node].sealed:
            node = self._nodes[node].parent
        if self.thorough and self._nodes[node].level == self.depth - 1:
            node = self._open_leaf(node) or node
        if self._nodes[node].level < self.depth and not may_grow:
            return 0
        while self._nodes[node].level < self.depth:
            node = self.add(node)
        self._winner = self._open = node
        while node:
            self.match.adapt(node, self.vigilance(self._nodes[node].level))
            node = self._nodes[node].parent
        if self.thorough:
            self._seal_overlaps(self._winner, 0)
        return self._winner

    def _open_leaf(self, parent: int) -> int:
        """The oldest child that resonates and can still learn, or 0."""
        leaf, vigilance = self._nodes[parent].child, self.vigilance(self.depth)
        while leaf and (self._nodes[leaf].sealed or self.match.fit(leaf, vigilance) == RESET):
            leaf = self._nodes[leaf].sibling
        return int(leaf)

    def _seal_overlaps(self, leaf: int, parent: int) -> None:
        """Of the leaves below `parent`, leaving out the leaf's own siblings."""
        node = self._nodes[parent].child
        while node:
            other = node != self._nodes[leaf].parent and not self._nodes[node].sealed
            if other and self.match.overlap(leaf, node):
                if self._nodes[node].level == self.depth:
                    self.seal(node)
                else:
                    self._seal_overlaps(leaf, node)
            node = self._nodes[node].sibling

    def seal(self, leaf: int) -> None:
        if self._sealed_count == len(self._sealed_array):
            self._keep(self._node_array, extended(self._sealed_array, 2 * self._sealed_count + 4))
        self._sealed[self._sealed_count], self._nodes[leaf].sealed = leaf, True
        self._sealed_count += 1

    def add(self, parent: int) -> int:
        """Give a node one more child, which has learned nothing."""
        node, level = self.size, self._nodes[parent].level + 1
        if node == len(self._node_array):
            self._keep(extended(self._node_array, node + node // 4 + 3), self._sealed_array)
        self.match.create(node)
        self.size += 1
        self._counts[level] += 1
        self._nodes[node].parent, self._nodes[node].level = parent, level
        self._nodes[node].serial = self._counts[level]
        if self._nodes[parent].child:
            self._nodes[self._nodes[parent].youngest].sibling = node
        else:
            self._nodes[parent].child = node
        self._nodes[parent].youngest = node
        return node

    def run(self, patterns: NDArray[np.float64], found: NDArray[np.int64], learn: bool) -> None:
        """Write the serial of each pattern's leaf, or 0."""
        for row in range(len(patterns)):
            node = 0
            if self.match.present(patterns[row]):
                node = self.learn(self.search(), True) if learn else self.search()
            found[row] = self.serial(node, self.depth)

    def above(self, node: int, level: int) -> int:
        """The node's ancestor at a level, itself included, or 0 if it is not that deep."""
        while self._nodes[node].level > level:
            node = self._nodes[node].parent
        return node if self._nodes[node].level == level else 0

    def serial(self, node: int, level: int) -> int:
        """The number, from 1, of the node's ancestor among those of its level, or 0."""
        return int(self._nodes[self.above(node, level)].serial)

    def vigilance(self, level: int) -> float:
        return float(self._vigilances[level])

    def count(self, level: int) -> int:
        return int(self._counts[level])

    def parents(self) -> NDArray[np.int32]:
        """Of the nodes from 1 on. Adding a child to each in turn builds the same tree."""
        return np.array(self._node_array["parent"][1 : self.size])

    def sealed(self) -> NDArray[np.int32]:
        return np.array(self._sealed_array[: self._sealed_count])
