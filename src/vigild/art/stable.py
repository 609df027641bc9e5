"""ART-2m in the form that a monitor needs: what it has learned keeps its meaning.

The levels are families, categories and variants. As in ART-2m with fast commitment, resonance is a
test of distance against each level's vigilance. The differences are these:

- Inputs are weighted by gains rather than normalised, so size counts, and the gains may change.
- An *anchor* is a variant that never moves, and keeps the gains and vigilance it was committed under.
  Anchors are tried oldest first, so later learning cannot take a pattern from its category.
- *Fine* variants learn, and are given up as room is needed. They only sharpen the distance.
- The search for the nearest variant is not greedy: it skips only what the triangle inequality rules out.

A search is linear in the variants at worst.
"""

import numpy as np
from cython.cimports.libc.math import sqrt
from numpy.typing import NDArray

from vigild.art.distance import MeasuredTree
from vigild.art.tree import GAIN, PATTERN

FINE, ANCHOR, FOUNDER = 1, 2, 3  # kinds of variant, in the order that they are given up
OWN = -1  # the kind of a row of gains
ANCHOR_VIGILANCE = 1.7  # radii
WIDEST_ANCHOR = 0.65  # in weighted gap per feature, so that none spans a whole range
PATIENCE = 6  # nodes that a search tries before it settles for less
NEVER = float("inf")
FAMILY_RADIUS = 4.0


class StableTree(MeasuredTree):
    def __init__(self, width: int, lone_width: int, capacity: int) -> None:
        # With few inputs, distances are sharp and need a fine grid. With many, there is more noise to cover.
        self.most_fine = 40 if lone_width <= 4 else min(max(28, 12 * lone_width - 116), 128)
        super().__init__(width, lone_width, self.most_fine + 26)
        self.capacity = capacity
        self.anchors = self.fine = self.youngest = self.winner = self.closest = 0
        self.tried, self.enough, self.later = 0, 0.0, 0.0
        self.winner_distance = self.closest_distance = 0.0

    def find_nearest(self, horizon: float, close: float, enough: float) -> None:
        """Search the categories that last until `horizon`, and stop at a variant within `close`.

        After a few tries, one within `enough` will do as well.
        `winner` is then the nearest variant that may win, and `closest` the nearest of any age.
        """
        self.winner = self.closest = 0
        self.winner_distance = self.closest_distance = NEVER
        self.tried, self.enough, self.later = 0, close, enough
        self.search(0, horizon)
        # Samples follow one another closely, so the next search starts where this one ended.
        node = self.winner
        while node:
            if self.nodes[node].before:
                self.detach(node)
                self.attach(node, self.nodes[node].parent)
            node = self.nodes[node].parent

    def search(self, parent: int, horizon: float) -> None:
        node = self.nodes[parent].child
        while node and self.winner_distance > self.enough:
            self.tried += 1
            if self.tried == PATIENCE:
                self.enough = self.later
            ceiling = self.nodes[node].ceiling
            bound = self.winner_distance
            if self.nodes[node].kind:
                distance = self.measure(PATTERN, node, GAIN, ceiling, self.radius, bound)
                if distance < self.closest_distance:
                    self.closest, self.closest_distance = node, distance
                if distance < self.winner_distance and self.nodes[node].gate <= self.now:
                    self.winner, self.winner_distance = node, distance
            elif self.nodes[node].gate >= horizon:
                bound += self.nodes[node].reach
                if not self.winner or self.measure(PATTERN, node, GAIN, ceiling, self.radius, bound) < bound:
                    self.search(node, horizon)
            node = self.nodes[node].after

    def resonates(self, anchor: int) -> bool:
        own = self.nodes[anchor].own
        vigilance = float(self.nodes[own].reach)
        return self.measure(PATTERN, anchor, own, own, self.nodes[anchor].reach, vigilance) <= vigilance

    def is_lasting(self, variant: int) -> bool:
        return bool(self.nodes[self.nodes[variant].parent].gate == NEVER)

    def admits(self, anchor: int, lasting: bool, passing: bool) -> bool:
        return (lasting if self.is_lasting(anchor) else passing) and self.resonates(anchor)

    def recognise(self, recent: int, lasting: bool, passing: bool) -> int:
        """The `recent` anchor or else the oldest that resonates, or 0, in categories of these sorts."""
        if self.nodes[recent].own and self.admits(recent, lasting, passing):
            return recent
        anchor: int = self.nodes[0].younger
        while anchor and not self.admits(anchor, lasting, passing):
            anchor = self.nodes[anchor].younger
        return anchor

    def add_node(self, parent: int, ceiling: int) -> int:
        """Commit the pattern."""
        node = self.allocate()
        for i in range(self.width):
            self.weights[node, i] = self.weights[PATTERN, i]
        self.attach(node, parent)
        self.nodes[node].child = 0
        self.nodes[node].category = self.nodes[parent].category
        self.nodes[node].gate = NEVER
        self.nodes[node].used = self.now
        self.nodes[node].mass = self.nodes[node].reach = 0
        self.nodes[node].own = self.nodes[node].younger = self.nodes[node].kind = 0
        self.nodes[node].ceiling = ceiling
        return node

    def add_fine(self, anchor: int) -> int:
        """Returns 0 if there is no room."""
        full = self.fine >= self.most_fine or self.fine + self.anchors >= self.capacity
        if full and not self.give_up(FINE):
            return 0
        node = self.add_node(self.nodes[anchor].parent, self.nodes[anchor].ceiling)
        self.nodes[node].kind = FINE
        self.fine += 1
        self.enclose(node)
        return node

    def add_anchor(self, category: int, ceiling: NDArray[np.float32] | None) -> int:
        """Returns 0 if there is no room."""
        if not self.make_room():
            return 0
        own = self.keep_gains(ceiling)
        kind = ANCHOR if self.nodes[category].child else FOUNDER
        node = self.add_node(category, GAIN if ceiling is None else own)
        self.nodes[node].kind, self.nodes[node].own, self.nodes[node].reach = kind, own, self.radius
        self.nodes[self.youngest].younger = node
        self.youngest = node
        self.anchors += 1
        self.enclose(node)
        return node

    def keep_gains(self, ceiling: NDArray[np.float32] | None) -> int:
        """A row for a new anchor's gains and vigilance: that of the last anchor, if they are the same."""
        vigilance = min(ANCHOR_VIGILANCE, WIDEST_ANCHOR * sqrt(self.lone_width) / self.radius)
        own: int = self.nodes[self.youngest].own
        alike = (
            ceiling is None
            and self.nodes[self.youngest].ceiling == GAIN
            and self.nodes[own].reach == vigilance
        )
        if own and alike and self.is_present_gain(own):
            return own
        own = self.allocate()
        self.nodes[own].kind, self.nodes[own].reach = OWN, vigilance
        for i in range(self.width):
            self.weights[own, i] = self.weights[GAIN, i] if ceiling is None else ceiling[i]
        return own

    def is_present_gain(self, row: int) -> bool:
        changes = 0
        for i in range(self.width):
            changes += self.weights[row, i] != self.weights[GAIN, i]
        return not changes

    def drop_gains(self, own: int) -> None:
        """Unless another anchor has them too."""
        anchor = self.nodes[0].younger
        while anchor and self.nodes[anchor].own != own:
            anchor = self.nodes[anchor].younger
        if not anchor:
            self.nodes[own].kind = 0
            self.release(own)

    def add_category(self, number: int, ceiling: NDArray[np.float32] | None) -> int:
        """Add a category in the nearest family, and return its first anchor, or 0 if there is no room."""
        if not self.make_room():
            return 0
        family = 0
        nearest = FAMILY_RADIUS
        node = self.nodes[0].child
        while node:
            distance = self.measure(PATTERN, node, GAIN, GAIN, self.radius, nearest)
            if distance < nearest:
                family, nearest = node, distance
            node = self.nodes[node].after
        category = self.add_node(family or self.add_node(0, GAIN), GAIN)
        self.nodes[category].category = number
        return self.add_anchor(category, ceiling)

    def keep_clear(self, anchor: int, other: int) -> None:
        """Tighten a new anchor's vigilance so that it does not claim what another prototype stands for."""
        own = self.nodes[anchor].own
        apart = self.measure(other, anchor, own, own, self.nodes[anchor].reach, NEVER)
        self.nodes[own].reach = min(self.nodes[own].reach, max(0.6 * apart, 0.5))

    def pull(self, variant: int, rate: float) -> None:
        for i in range(self.width):
            self.weights[variant, i] += rate * (self.weights[PATTERN, i] - self.weights[variant, i])
        self.enclose(variant)

    def make_room(self) -> bool:
        return self.fine + self.anchors < self.capacity or self.give_up(FINE) or self.give_up(ANCHOR)

    def give_up(self, kind: int) -> bool:
        """Drop the variant of this kind that has been of least use lately."""
        victim = 0
        worst = 0.0
        for node in range(self.size):
            if self.nodes[node].kind == kind:
                staleness = (self.now - self.nodes[node].used + 1) ** 2 / (self.nodes[node].mass + 1)
                if staleness > worst:
                    victim, worst = node, staleness
        if not victim:
            return False
        if kind == FINE:
            self.fine -= 1
        else:
            older = 0
            while self.nodes[older].younger != victim:
                older = self.nodes[older].younger
            self.nodes[older].younger = self.nodes[victim].younger
            self.youngest = older if victim == self.youngest else self.youngest
            self.drop_gains(self.nodes[victim].own)
            self.anchors -= 1
        self.nodes[victim].kind = self.nodes[victim].own = 0
        self.detach(victim)
        self.release(victim)
        return True

    def enclose(self, variant: int) -> None:
        """Widen the variant's ancestors, so that no search skips it wrongly."""
        ceiling = self.nodes[variant].ceiling
        node = self.nodes[variant].parent
        while node:
            if ceiling and ceiling == self.nodes[variant].own:
                row = self.nodes[node].ceiling
                fresh = not row
                if fresh:
                    row = self.allocate()
                    self.nodes[node].ceiling = row
                for i in range(self.width):
                    lowest = self.weights[ceiling, i]
                    self.weights[row, i] = lowest if fresh else min(lowest, self.weights[row, i])
            distance = self.measure(variant, node, GAIN, self.nodes[node].ceiling, self.radius, NEVER)
            self.nodes[node].reach = max(self.nodes[node].reach, distance * 1.0001)
            node = self.nodes[node].parent

    def fill(self, i: int, value: float) -> None:
        """Give one input of every prototype this value."""
        for row in range(self.size):
            if self.nodes[row].kind > 0:
                node = row
                while node:
                    self.weights[node, i] = value
                    node = self.nodes[node].parent

    def rescale(self, gain: NDArray[np.float32], radius: float) -> None:
        self.radius = radius
        for i in range(self.width):
            self.weights[GAIN, i] = gain[i]
        for row in range(self.size):
            if self.nodes[row].kind == 0:
                self.nodes[row].reach = 0
        for row in range(self.size):
            if self.nodes[row].kind > 0:
                self.enclose(row)
