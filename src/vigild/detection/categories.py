"""What is known of each category: its visits, and whether it is routine.

A category is *routine*, *awake* (rare, but reported a moment ago) or asleep. Samples near the first two
raise no alert. Categories are kept in slots from 1, which the tree's nodes point to.
"""

import numpy as np
from numpy.typing import NDArray

from vigild.art.stable import StableTree
from vigild.art.tables import array_of, extended, record

RECORD = record(
    id="i8",
    node="i8",
    samples="i8",
    visits="i8",
    first_seen="f8",
    last_seen="f8",
    days="f8",  # separate days with a visit, the older ones counting less
    counted="f8",  # when the last of them was
    hold="f8",  # samples that it stays awake for
    longest="f8",  # the longest visit, in seconds
)
NEVER = float("inf")
DAY = 86400.0
ROUTINE_DAYS = 2.5  # three days or three weeks running; a monthly event never gets there
HALF_LIFE = 30 * DAY
HOLD = 110.0  # samples
OVERSTAY = 4.0  # times the longest visit


class Categories:
    def __init__(self, tree: StableTree, next_id: int) -> None:
        self.tree = tree
        self.records = np.zeros(1, RECORD)
        self.levels = np.zeros((1, tree.lone_width), np.float32)  # typical ones, less the origins
        self.next_id = next_id
        self.count = self.current = self.stayed = self.total = 0
        self.stay = 0.0

    def found(self, time: float, ceiling: NDArray[np.float32] | None) -> int:
        """Make the pattern a category, which is routine unless woken. Returns its anchor, or 0 if full."""
        slot = self.count + 1
        anchor = self.tree.add_category(slot, ceiling)
        if anchor:
            if slot == len(self.records):
                self.records = extended(self.records, slot + slot // 4 + 2)
                self.levels = extended(self.levels, len(self.records))
            node = self.tree.nodes[anchor].parent
            array_of(self.records)[slot] = (self.next_id, node, 0, 0, time, time, 0, -DAY, 0, 0)
            self.count, self.next_id = slot, self.next_id + 1
        return anchor

    def is_routine(self, slot: int) -> bool:
        return bool(self.tree.nodes[self.records[slot].node].gate == NEVER)

    def is_awake(self, slot: int) -> bool:
        return bool(self.tree.nodes[self.records[slot].node].gate >= self.tree.now)

    def wake(self, slot: int, spacing: float) -> None:
        """Each quick return lengthens the hold, up to half a day, so that a flapping state falls silent."""
        longest = max(HOLD, DAY / 2 / max(spacing, 1e-3))
        away = self.tree.now - self.tree.nodes[self.records[slot].node].gate + self.records[slot].hold
        hold = self.records[slot].hold * 4 if away < longest else 0
        self.records[slot].hold = min(max(hold, HOLD), longest)
        self.tree.nodes[self.records[slot].node].gate = self.tree.now
        self.keep_awake(slot)

    def keep_awake(self, slot: int) -> None:
        if not self.is_routine(slot):
            self.tree.nodes[self.records[slot].node].gate = self.tree.now + self.records[slot].hold

    def send_to_sleep(self) -> None:
        for slot in range(1, self.count + 1):
            if not self.is_routine(slot):
                node = self.records[slot].node
                self.tree.nodes[node].gate = min(self.tree.nodes[node].gate, self.tree.now - 1)

    def visit(self, slot: int, time: float, passed: float, moved: bool) -> None:
        if slot != self.current:
            # An overstay raises the record only a little, so that the next one is reported too.
            longest = self.records[self.current].longest
            overstayed = self.stay > self.stay_limit()
            self.records[self.current].longest = 2 * longest if overstayed else max(longest, self.stay)
            self.current, self.stay, self.stayed = slot, 0.0, 0
            self.records[slot].visits += 1
        if moved:  # to new ground within the category, so it is not stuck
            self.records[slot].longest = max(self.records[slot].longest, self.stay)
            self.stay, self.stayed = 0.0, 0
        self.total += 1
        self.stay += passed
        self.stayed += 1
        self.records[slot].samples += 1
        self.records[slot].last_seen = time

    def average(self, slot: int, pattern: NDArray[np.float32]) -> None:
        """Take the pattern's fast levels into the category's typical ones."""
        count = self.levels.shape[1]
        rate = 1.0 / min(self.records[slot].samples, 256)
        for j in range(count):
            self.levels[slot, j] += rate * (pattern[count + j] - self.levels[slot, j])

    def count_day(self, slot: int, elapsed: float, faulty: bool) -> None:
        since = elapsed - self.records[slot].counted
        if faulty:
            self.records[slot].days = 0
        elif since >= 0.8 * DAY:
            self.records[slot].counted = elapsed
            self.records[slot].days = 1 + self.records[slot].days * 0.5 ** (since / HALF_LIFE)
            if self.records[slot].days >= ROUTINE_DAYS:
                self.tree.nodes[self.records[slot].node].gate = NEVER

    def stay_limit(self) -> float:
        """The seconds after which the present visit is an overstay."""
        visits, longest = self.records[self.current].visits, self.records[self.current].longest
        if self.stayed < 30 or visits <= 5:
            return NEVER
        # Only a state that takes turns with others, in visits of like length, has a usual length.
        before = self.records[self.current].samples - self.stayed
        seconds = before * self.stay / self.stayed
        if before > 0.85 * (self.total - self.stayed) or seconds < longest * max(5, visits / 6.0):
            return NEVER
        return float(OVERSTAY * longest) if longest else NEVER
