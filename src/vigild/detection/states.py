"""A stream's categories: its ART-2m tree, and what is known of each.

The tree's levels are families, categories and variants. A category's slot is its number in the tree, from 1.
*Home* is the category that the stream was in when all was last well.
"""

from typing import Any

import numpy as np

from vigild.art.boxes import Boxes
from vigild.art.tables import array_of, extended
from vigild.art.tree import Tree
from vigild.detection import tables
from vigild.detection.stored import current
from vigild.detection.tuning import Tuning

FAMILY, CATEGORY, VARIANT = 1, 2, 3
NAN = float("nan")


class States:
    def __init__(self, tuned: Tuning, capacity: int) -> None:
        self.boxes = Boxes(tuned.inside_weight)
        slack = 1 - tuned.vigilance
        self.tree = Tree(self.boxes, [max(1 - 2.5 * slack, 0), 1 - slack, 1 - 0.8 * slack], thorough=True)
        self.capacity, self.next_id = capacity, 1
        self.table: Any = np.zeros(1, tables.CATEGORY)
        self.typical: Any = np.zeros((1, 0))
        self.pattern: Any = np.zeros(0)
        self.node = self.slot = self.home = self.visited = self.misses = 0

    def widen(self, count: int) -> None:
        self.boxes.widen(count)
        self.pattern = np.full(count, NAN)
        more = ((0, 0), (0, count - len(self.typical[0])))
        self.typical = np.pad(array_of(self.typical), more, constant_values=NAN)

    def calibrate(self, scales: Any) -> bool:
        """Widen the ordinary ranges, but not for a fault that has stayed. Returns whether there are any."""
        for j in range(len(scales)):
            if scales[j].mature and (
                not self.home or self.table[self.home].routine or not self.boxes.has_range(j)
            ):
                self.boxes.calibrate(j, scales[j].low, scales[j].high)
        return self.has_ranges()

    def has_ranges(self) -> bool:
        for j in range(len(self.pattern)):  # noqa: SIM110 (compiles to less)
            if self.boxes.has_range(j):
                return True
        return False

    def match(self, readings: Any, rules: Any) -> int:
        """Returns the slot of the category that the sample resonates with, or 0."""
        for j in range(len(self.pattern)):
            known = self.boxes.has_range(j) and not rules[j].ignored
            self.pattern[j] = readings[j].level if known else NAN
            if known and (rules[j].least or rules[j].least_share):  # Too small a change is no new state.
                middle = self.boxes.middle(j)
                if abs(readings[j].level - middle) < max(rules[j].least, rules[j].least_share * abs(middle)):
                    self.pattern[j] = middle
        self.boxes.present(self.pattern)
        self.node = self.tree.search()
        self.slot = self.tree.serial(self.node, CATEGORY)
        self.misses = 0 if self.slot else self.misses + 1
        return self.slot

    def is_akin(self, slot: int) -> bool:
        """Whether the sample is as near to a category as it need be to a family."""
        return bool(slot and self.boxes.fit(self.table[slot].node, self.tree.vigilance(FAMILY)) >= 0)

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
        if slot == len(self.table):
            self.table = extended(self.table, slot + slot // 4 + 2)
            self.typical = extended(self.typical, len(self.table))
        array_of(self.table)[slot] = number, 0, 0, time, time, self.tree.above(variant, CATEGORY), routine
        array_of(self.typical)[slot] = NAN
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
            rate = 1.0 / min(samples, 64)
            for j in range(len(readings)):
                typical, value = self.typical[slot, j], readings[j].value
                self.typical[slot, j] = typical + rate * (value - typical) if typical == typical else value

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
            array_of(self.table)[:count], array_of(self.typical)[:count],
        )  # fmt: skip

    def save_tree(self) -> current.Tree:
        return current.Tree(
            self.tree.parents(), self.tree.sealed(), array_of(self.boxes.weights)[: self.tree.size]
        )

    def load(self, saved: current.States, tree: current.Tree) -> None:
        for parent in tree.parents.tolist():
            self.tree.add(parent)
        for leaf in tree.sealed.tolist():
            self.tree.seal(leaf)
        self.boxes.weights, self.table, self.typical = tree.boxes, saved.table, saved.typical
        self.next_id, self.slot, self.home = saved.next_id, saved.slot, saved.home
        self.visited, self.misses = saved.visited, saved.misses
