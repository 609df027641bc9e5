"""Compare a pattern with the tree, and teach it to the tree. Distances are in radii."""

import numpy as np
from numpy.typing import NDArray

from vigild.art.stable import StableTree
from vigild.detection.categories import Categories

NEVER = float("inf")
FINE = 0.68  # a pattern further than this from every variant becomes one
CLOSE = 0.58  # a search stops at once at a variant this near
LOOSE = 0.95  # and soon at one this near, since no alert can come of it
CREDIT = 1.0  # a variant counts as met from this near
MASS = 5.0  # a variant vouches for others once it has been met once for every so many features
ORDINARY = 0.6  # unless it was this near to another from the start
DELAY = 300.0  # and the samples that it must then wait
AVERAGED = 12.0  # a fine variant is the mean of its first meetings
APART = 0.6  # the weighted gap in level that makes another category during warm-up
VARIATION = 14.0  # a rare state may vary by one part in this many of how far off it is
SLACK = 0.85  # a clearly rare state has few variants, so its gains are lower by this
RECALL = 2.0  # the furthest that a pattern can be from a rare category and still be its return


class Memory:
    def __init__(self, features: int, capacity: int, next_id: int) -> None:
        self.tree = StableTree(4 * features, features, capacity)
        self.categories = Categories(self.tree, next_id)
        self.noise = np.zeros(features, np.float32)  # gaps in level that mean nothing
        self.anchor = self.recent = 0  # that of this pattern, and the last that resonated
        self.familiar = self.nearest = 0  # the nearest routine variant; the nearest routine or awake one
        self.strangeness = self.novelty = 0.0  # the distances to those two
        self.closeness = 0.0  # and to the nearest variant, however young
        self.exact = False  # the search went through the whole tree
        self.moved = False  # the pattern needed an anchor of its own
        self.rehearsing = False

    def compare(self, pattern: NDArray[np.float32], peak: float) -> None:
        """A distance above `peak` is needed exactly. A lower one may come out too high, up to the peak."""
        tree = self.tree
        tree.present(pattern)
        self.moved = False
        # Every so often search in full anyway, because only then can a variant be found missing.
        enough = CLOSE if tree.now % 32 == 0 else max(CLOSE, min(peak / tree.radius, LOOSE))
        tree.find_nearest(tree.now, CLOSE, enough)
        self.exact = tree.winner_distance > enough
        closest, self.closeness = tree.closest, tree.closest_distance
        self.nearest = tree.winner or closest
        self.strangeness = self.novelty = tree.winner_distance if tree.winner else self.closeness
        if tree.is_lasting(self.nearest):
            self.familiar = self.nearest
            return
        self.strangeness = tree.distance(self.familiar)
        # Deep in a rare state, the nearest routine variant need not be looked for every time.
        gone = tree.nodes[self.familiar].kind <= 0 or not tree.is_lasting(self.familiar)
        if gone or self.strangeness < 3 or tree.now % 8 == 0:
            tree.find_nearest(NEVER, CLOSE, enough)
            self.familiar = tree.winner or tree.closest
            self.strangeness = tree.distance(self.familiar)
            tree.closest = closest

    def identify(self, strange: bool, learning: bool) -> None:
        """Find the pattern's anchor. While learning, only a strange pattern can be in a rare category."""
        self.anchor = self.tree.recognise(self.recent, False, True) if strange and learning else 0
        self.anchor = self.anchor or self.tree.recognise(self.recent, True, not learning)
        self.recent = self.anchor or self.recent

    def slot(self) -> int:
        return self.slot_of(self.anchor)

    def slot_of(self, node: int) -> int:
        return int(self.tree.nodes[node].category)

    def recall(self) -> int:
        """The rare category that the pattern resonates with or a sleeping one that is clearly nearest."""
        self.identify(True, True)
        if self.anchor and not self.tree.is_lasting(self.anchor):
            return self.slot()
        self.tree.find_nearest(-NEVER, 0, 0)
        self.closeness = self.tree.closest_distance
        slot = self.slot_of(self.tree.closest)
        near = self.closeness <= min(RECALL, max(1.1, self.strangeness / 2))
        return slot if near and not self.categories.is_awake(slot) else 0

    def learn(self, slot: int, trusted: bool) -> None:
        """Teach the pattern to a category.

        Unless `trusted`, a new variant has to wait before it vouches for later samples.
        Otherwise a fault that comes on slowly would lay its own path.
        """
        if not slot:
            return
        tree = self.tree
        delay = 0 if trusted or self.rehearsing else DELAY
        if tree.closest and self.closeness < CREDIT:
            self.credit(tree.closest, delay, trusted)
        tree.nodes[self.nearest].used = tree.now
        variant = 0
        if self.slot() != slot:
            routine = self.categories.is_routine(slot)
            variant = tree.add_anchor(self.categories.records[slot].node, None if routine else self.ceiling())
            self.recent = self.anchor = variant
            self.moved = True
            if variant and not routine:
                tree.keep_clear(variant, self.familiar)
        elif self.exact and self.closeness > FINE:
            variant = tree.add_fine(self.anchor)
        tree.nodes[self.anchor].used = tree.now
        if variant:
            self.credit(variant, delay, trusted or self.closeness < ORDINARY)

    def credit(self, variant: int, delay: float, trusted: bool) -> None:
        tree = self.tree
        tree.nodes[variant].used = tree.now
        tree.nodes[variant].mass += 1
        if 1 < tree.nodes[variant].mass <= AVERAGED and not tree.nodes[variant].own:
            tree.pull(variant, 1 / tree.nodes[variant].mass)
        if trusted or tree.nodes[variant].mass >= min(len(self.noise) / MASS, 5):
            tree.nodes[variant].gate = min(tree.nodes[variant].gate, tree.now + delay)

    def explore(self, time: float) -> None:
        """Learn during warm-up, when everything is routine and a new level makes a new category."""
        self.identify(False, True)
        slot = self.slot()
        if not slot:
            nearest = NEVER
            for other in range(1, self.categories.count + 1):
                gap = self.level_gap(self.categories.records[other].node)
                if gap < nearest:
                    slot, nearest = other, gap
            if nearest > APART:
                slot = self.found(time, False) or slot
        self.learn(slot, False)

    def rehearse(self, patterns: NDArray[np.float32], times: NDArray[np.float64]) -> NDArray[np.float64]:
        """Learn the samples that were held back, and return their distances."""
        self.rehearsing = True
        distances = np.zeros(len(patterns))
        for row in range(len(patterns)):
            self.compare(patterns[row], 0)
            distances[row] = self.novelty * self.tree.radius if row else 0
            self.explore(times[row])
            self.categories.visit(self.slot(), times[row], max(times[row] - times[max(row - 1, 0)], 0), False)
            self.categories.average(self.slot(), patterns[row])
        self.rehearsing = False
        return np.asarray(distances)

    def level_gap(self, node: int) -> float:
        """The largest weighted gap in a feature's fast level that noise cannot explain."""
        count = len(self.noise)
        largest = 0.0
        for j in range(count):
            if self.tree.gap(node, count + j) > self.noise[j]:
                largest = max(largest, self.tree.gap(node, count + j) * self.tree.gain(count + j))
        return largest

    def found(self, time: float, rare: bool) -> int:
        """Make the pattern a new category. Returns its slot, or 0 if the tree is full."""
        anchor = self.categories.found(time, self.ceiling() if rare else None)
        self.tree.closest = self.recent = self.anchor = anchor
        if anchor:
            self.closeness = self.tree.nodes[anchor].gate = 0
            if rare:
                self.tree.keep_clear(anchor, self.familiar)
        return self.slot()

    def offset(self, j: int) -> float:
        """How far a feature is from routine in any channel, beyond half its usual range."""
        usual = 1 / max(self.tree.gain(len(self.noise) + j), 1e-30)
        return max(self.tree.feature_gap(self.familiar, j) - usual / 2, 1e-30)

    def ceiling(self) -> NDArray[np.float32]:
        """Gains that let a strange state vary in proportion to how far off each of its features is.

        Without them, a fault a thousand times the usual range would become a thousand categories.
        """
        count = len(self.noise)
        far = 0
        for j in range(count):
            far += self.offset(j) * self.tree.gain(count + j) > 1
        gap = VARIATION * self.tree.gap_for(1, 6 * max(far, 1))
        slack = max(SLACK, min(1.0, 1.4 / max(self.strangeness, 1)))
        ceiling = np.empty(4 * count, np.float32)
        for j in range(count):
            offset = self.offset(j)
            for i in range(j, 4 * count, count):
                ceiling[i] = min(slack * self.tree.gain(i), gap / offset)
        return ceiling

    def typical(self, slot: int) -> int:
        """The category's most used variant."""
        best = node = self.tree.nodes[self.categories.records[slot].node].child
        while node:
            if self.tree.nodes[node].mass > self.tree.nodes[best].mass:
                best = node
            node = self.tree.nodes[node].after
        return int(best)

    def usual_instead(self) -> int:
        """The typical variant of the commonest category other than the present one."""
        best = 0
        for slot in range(1, self.categories.count + 1):
            more = not best or self.categories.records[slot].samples > self.categories.records[best].samples
            if more and slot != self.categories.current:
                best = slot
        return self.typical(best or self.categories.current)
