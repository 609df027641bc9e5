"""A stream's categories: its ART-2m tree, and what is known of each.

The tree's levels are families, categories and variants. A category's slot is its number in the tree, from 1.
*Home* is the category that the stream was in when all was last well.
"""

from typing import Any

import cython
import numpy as np
from numpy.typing import NDArray

from vigild.art.boxes import Boxes
from vigild.art.tables import extended, start_of
from vigild.art.tree import Tree
from vigild.detection import tables
from vigild.detection.columns import places_for
from vigild.detection.stored import current
from vigild.detection.tables import NAN
from vigild.detection.tuning import Tuning

FAMILY, CATEGORY, VARIANT = 1, 2, 3


class States:
    """`node` is where the latest sample is to be learned, or 0."""

    def __init__(self, tuned: Tuning, capacity: int) -> None:
        self.boxes = Boxes(tuned.inside_weight)
        slack = 1 - tuned.vigilance
        self.tree = Tree(self.boxes, [max(1 - 2.5 * slack, 0), 1 - slack, 1 - 0.8 * slack], thorough=True)
        self.capacity, self.next_id = capacity, 1
        self.keep(np.zeros(1, tables.CATEGORY), np.zeros((1, 0)))
        self.node = self.slot = self.home = self.visited = self.misses = 0

    def keep(self, table: NDArray[Any], typical: NDArray[np.float64]) -> None:
        """Each has a row for each slot."""
        self.table_array, self.typical_array, self.width = table, typical, typical.shape[1]
        self.table: Any = cython.cast("Categories", start_of(table, tables.CATEGORY))
        self.typical: Any = cython.cast("Typical", start_of(typical.reshape(-1, copy=False), np.float64))

    def widen(self, count: int) -> None:
        self.boxes.widen(places_for(count))
        more = np.full((len(self.table_array), count - self.width), NAN)
        self.keep(self.table_array, np.hstack([self.typical_array, more]))

    def calibrate(self, readings: Any, scales: Any) -> bool:
        """Widen the ordinary ranges, but not for a fault that has stayed. Returns whether there are any."""
        for j in range(self.boxes.width):
            if scales.mature[j] and (
                not self.home or self.table[self.home].routine or not self.boxes.has_range(j)
            ):
                self.boxes.calibrate(
                    j, readings.origin[j] + scales.low[j], readings.origin[j] + scales.high[j]
                )
        return self.has_ranges()

    def has_ranges(self) -> bool:
        for j in range(self.boxes.width):  # noqa: SIM110 (compiles to less)
            if self.boxes.has_range(j):
                return True
        return False

    def match(self, readings: Any, surprises: Any, scales: Any, rules: Any, has_least: bool) -> int:
        """Returns the slot of the category that the sample resonates with, or 0."""
        self.encode(readings, scales, rules)
        if has_least:
            for j in range(self.boxes.width):  # Too small a change is no new state.
                if abs(self.boxes.pattern[j] - self.boxes.middle(j)) < surprises.least[j]:
                    self.boxes.pattern[j] = self.boxes.middle(j)
        node = self.tree.search()
        self.node, self.slot = 0 if self.tree.held else node, self.tree.serial(node, CATEGORY)
        self.misses = 0 if self.slot else self.misses + 1
        return self.slot

    def encode(self, readings: Any, scales: Any, rules: Any) -> None:
        for j in range(self.boxes.width):
            level = readings.level[j]
            self.boxes.pattern[j] = level if scales.mature[j] > rules.ignored[j] else NAN

    def is_akin(self, slot: int) -> bool:
        """Whether the sample is as near to a category as it need be to a family."""
        return bool(self.boxes.fit(self.table[slot].node, self.tree.vigilance(FAMILY)) >= 0)

    def resembled(self, apart_from: list[int]) -> int:
        """The slot of the category that the sample would resonate with but for some features, or 0."""
        pattern = self.boxes.pattern_array
        whole, pattern[apart_from] = pattern.copy(), NAN
        slot = self.tree.serial(self.tree.search(), CATEGORY)
        self.boxes.present(whole)
        return slot

    def join(self, slot: int) -> None:
        """Put the sample in a category, although it does not resonate."""
        self.node, self.slot, self.misses = self.table[slot].node, slot, 0

    def inherit(self, slot: int) -> None:
        """The sample has its category from an older format, and has nothing to teach the tree."""
        self.node, self.slot, self.misses = 0, slot, 0

    def found(self, time: float, routine: bool) -> int:
        """Make the sample a category. Returns its slot, or 0 if there is no room."""
        if self.tree.count(CATEGORY) >= self.capacity:
            return 0
        self.node = self.tree.learn(self.node, True)
        self.slot, self.misses = self.register(self.node, self.next_id, time, routine), 0
        self.next_id += 1
        return self.slot

    def register(self, variant: int, number: int, time: float, routine: bool) -> int:
        slot = self.tree.serial(variant, CATEGORY)
        if slot == len(self.table_array):
            rows = slot + slot // 4 + 2
            self.keep(extended(self.table_array, rows), extended(self.typical_array, rows))
        self.table_array[slot] = number, 0, 0, time, time, self.tree.above(variant, CATEGORY), routine
        self.typical_array[slot] = NAN
        return slot

    def learn(self) -> None:
        """Teach the sample to its category."""
        if self.node:
            self.tree.learn(self.node, self.tree.count(VARIANT) - self.tree.count(CATEGORY) < self.capacity)

    def visit(self, readings: Any, time: float, at_home: bool) -> None:
        slot = self.slot
        self.table[slot].visits += slot != self.visited
        self.table[slot].samples += 1
        self.table[slot].last_seen = time
        self.visited, self.home = slot, slot if at_home else self.home
        samples = self.table[slot].samples
        if samples < 64 or samples % 8 == 0:
            self.average(slot, readings, 1.0 / min(samples, 64))

    def average(self, slot: int, readings: Any, rate: float) -> None:
        start = slot * self.width
        for j in range(self.width):
            typical, value = self.typical[start + j], readings.value[j]
            self.typical[start + j] = typical + rate * (value - typical) if typical == typical else value

    def count(self) -> int:
        return self.tree.count(CATEGORY)

    def family_of(self, node: int) -> int:
        return self.tree.serial(node, FAMILY)

    def id_of(self, slot: int) -> int:
        return int(self.table[slot].id)

    def is_routine(self, slot: int) -> bool:
        return bool(self.table[slot].routine)

    def set_routine(self, slot: int, routine: bool) -> None:
        self.table[slot].routine = routine

    def save(self) -> current.States:
        count = self.count() + 1
        return current.States(
            self.next_id, self.slot, self.home, self.visited, self.misses,
            self.table_array[:count], self.typical_array[:count],
        )  # fmt: skip

    def save_tree(self) -> current.Tree:
        return current.Tree(
            self.tree.parents(),
            self.tree.sealed(),
            self.boxes.ends()[: self.tree.size, :, : self.width],
        )

    def load(self, saved: current.States, tree: current.Tree) -> None:
        for parent in tree.parents.tolist():
            self.tree.add(parent)
        for leaf in tree.sealed.tolist():
            self.tree.seal(leaf)
        self.boxes.load(tree.boxes, self.boxes.width)
        self.keep(saved.table, saved.typical)
        self.next_id, self.slot, self.home = saved.next_id, saved.slot, saved.home
        self.visited, self.misses = saved.visited, saved.misses
