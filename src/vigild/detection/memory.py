"""Compare a pattern with the tree, and teach it to the tree."""

import numpy as np
from numpy.typing import NDArray

from vigild.art.tree import array_of
from vigild.art.stable import StableTree
from vigild.detection.categories import Categories

PATTERN = 1  # the tree's row for it
NEVER = float("inf")


class Memory:
    def __init__(self, tree: StableTree, next_id: int) -> None:
        self.tree = tree
        self.noise = np.zeros(tree.lone_width, np.float32)
        self.categories = Categories(tree, next_id)
        self.anchor = self.recent = 0  # that of this pattern, and the last that resonated
        self.familiar = self.nearest = 0  # the nearest routine variant; the nearest routine or awake one
        self.strangeness = self.novelty = 0.0  # the distances to those two
        self.closeness = 0.0  # and to the nearest variant, however young

    def compare(self, pattern: NDArray[np.float32], peak: float) -> None:
        tree = self.tree
        for i in range(tree.width):
            tree.weights[PATTERN, i] = pattern[i]
        tree.now += 1
        self.moved = False
        close = T.acc * T.vr
        enough = close if tree.now % T.every == 0 else max(close, min(peak / tree.radius, T.loose))
        tree.find_nearest(tree.now, close, enough)
        self.exact = tree.winner_distance > enough
        closest, self.closeness = tree.closest, tree.closest_distance
        self.nearest = tree.winner or closest
        self.strangeness = self.novelty = tree.winner_distance if tree.winner else self.closeness
        if tree.is_lasting(self.nearest):
            self.familiar = self.nearest
            return
        self.strangeness = tree.distance(self.familiar)
        # Deep in a rare state, the nearest routine variant need not be looked for every time.
        if self.strangeness < 3 or tree.now % 8 == 0 or not tree.is_lasting(self.familiar):
            tree.find_nearest(NEVER, close, enough)
            if tree.closest:
                self.familiar = tree.winner or tree.closest
                self.strangeness = tree.distance(self.familiar)
            tree.closest = closest

    def identify(self, strange: bool, learning: bool) -> None:
        """Find the pattern's anchor. A rare category comes first for a strange pattern, and else last."""
        if not learning:
            self.anchor = self.tree.recognise(self.recent, 2)
        else:
            self.anchor = self.tree.recognise(self.recent, 0) if strange else 0
            self.anchor = self.anchor or self.tree.recognise(self.recent, 1)
        self.recent = self.anchor or self.recent

    def slot(self) -> int:
        return self.slot_of(self.anchor)

    def slot_of(self, node: int) -> int:
        return int(self.tree.links[node].category)

    def recall(self, within: float) -> int:
        """The rare category that the pattern resonates with or clearly belongs to, or 0."""
        self.identify(True, True)
        if self.anchor and not self.tree.is_lasting(self.anchor):
            return self.slot()
        self.tree.find_nearest(-NEVER, 0, 0)
        self.closeness = self.tree.closest_distance
        if self.closeness > min(within, max(1.1, self.strangeness / 2)) or self.tree.is_lasting(self.tree.closest):
            return 0
        return self.slot_of(self.tree.closest)

    def learn(self, slot: int, delay: float, trusted: bool) -> None:
        """Teach the pattern to a category.

        Unless `trusted`, a new variant vouches for later samples only once it has been met a few times and
        `delay` samples have passed. Otherwise a fault that comes on slowly would lay its own path.
        """
        tree = self.tree
        category = self.categories.records[slot].node
        if tree.closest and self.closeness < T.y6:
            self.credit(tree.closest, delay, trusted)
        variant = 0
        if self.slot() != slot:
            routine = self.categories.is_routine(slot)
            variant = tree.add_variant(category, 0, None if routine else self.ceiling())
            self.recent = self.anchor = variant
            self.moved = True
            if variant and not routine:
                tree.keep_clear(variant, self.familiar)
        elif self.exact and self.closeness > T.vr:
            variant = tree.add_variant(category, self.anchor)
        tree.nodes[self.anchor].used = tree.now
        if variant:
            self.credit(variant, delay, trusted)
            if self.closeness < T.z2:
                tree.nodes[variant].gate = min(tree.nodes[variant].gate, tree.now + delay)

    def credit(self, variant: int, delay: float, trusted: bool) -> None:
        tree = self.tree
        tree.nodes[variant].used = tree.now
        tree.nodes[variant].mass += 1
        if 1 < tree.nodes[variant].mass <= T.y5 and not tree.nodes[variant].own:
            tree.pull(variant, 1 / tree.nodes[variant].mass)
        if trusted and not tree.is_lasting(variant):
            tree.nodes[variant].gate = 0
        elif trusted or tree.nodes[variant].mass >= T.mass:
            tree.nodes[variant].gate = min(tree.nodes[variant].gate, tree.now + (0 if trusted else delay))

    def explore(self, time: float, delay: float) -> None:
        """Learn during warm-up, when everything is routine and distance alone makes a new category."""
        self.identify(False, True)
        slot = self.slot()
        if not slot:
            nearest = NEVER
            for other in range(1, self.categories.count + 1):
                gap = self.level_gap(self.categories.records[other].node)
                if gap < nearest:
                    slot, nearest = other, gap
            if nearest > T.cat:
                slot = self.found(time, None) or slot
        self.learn(slot, delay, False)

    def level_gap(self, node: int) -> float:
        """The largest gap in a feature's fast level that noise cannot explain."""
        count = len(self.noise)
        largest = 0.0
        for j in range(count):
            gap = abs(self.tree.weights[PATTERN, count + j] - self.tree.weights[node, count + j])
            if gap > self.noise[j]:
                largest = max(largest, gap * self.tree.weights[0, count + j])
        return largest

    def found(self, time: float, ceiling: NDArray[np.float32] | None) -> int:
        """Make the pattern a new category. Returns its slot, or 0 if the tree is full."""
        self.tree.closest = self.recent = self.anchor = self.categories.found(time, ceiling)
        self.closeness = 0.0
        if self.anchor and ceiling is not None:
            self.tree.keep_clear(self.anchor, self.familiar)
        self.tree.nodes[self.anchor].gate = 0
        return self.slot()

    def ceiling(self) -> NDArray[np.float32]:
        """Gains that let a strange state vary in proportion to how far off each of its features is.

        Without them, a fault a thousand times the usual range would become a thousand categories.
        """
        weights = array_of(self.tree.weights)
        gain = weights[0].reshape(4, -1).astype(float)
        offsets = np.abs(weights[PATTERN] - weights[self.familiar]).reshape(4, -1).max(axis=0)
        offsets = np.maximum(offsets - 0.5 / np.maximum(gain[1], 1e-30), 1e-30)
        far = max(np.count_nonzero(offsets * gain[1] > 1), 1)
        squared = self.tree.radius**2 / (6 * far)
        gap = T.far * min(max(squared / T.knee, squared**0.5), T.lone)
        slack = max(T.slack, min(1.0, 1.4 / self.strangeness))
        return np.minimum(slack * gain, gap / offsets).astype(np.float32).ravel()

    def typical(self, slot: int) -> int:
        """The category's most used variant."""
        variants = self.tree.children(self.categories.records[slot].node)
        return variants[array_of(self.tree.nodes)["mass"][variants].argmax()]

    def usual_instead(self) -> int:
        """A variant of the commonest category other than the present one."""
        samples = array_of(self.categories.records)["samples"].copy()
        samples[[0, self.categories.current]] = -1
        slot = int(samples[: self.categories.count + 1].argmax())
        return self.typical(slot) if slot else 0
