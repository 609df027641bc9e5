"""Find slow leaks, which a tree that keeps learning would otherwise follow step by step.

A rhythm comes back and a leak does not. So a feature leaks once it has moved one way several times
further than it has ever moved the other.
"""

import numpy as np
from numpy.typing import NDArray

from vigild.art.tables import record

SWING = record(
    top="f4",
    bottom="f4",
    fall="f4",  # the largest move down from a top
    rise="f4",  # and up from a bottom
    floor="f4",  # the least move that can be a leak
    side="f4",  # the only sign that it can have, or 0
    jitter="f4",  # the usual spread
    way="f4",  # the sign of a move that is being followed
    move="i4",  # and its sort, or 0
    extent="f4",  # the size of that move a day ago
    rest="f4",  # looks to skip while the rest of it drains away
)
CREPT, JUMPED, STEEP = 1, 2, 3  # reported here; reported by the tree; too fast to be a leak, and not reported
RATIO = 6.0
GRADUAL = 10.0  # a leak is at least this many times the present spread


class Drift:
    def __init__(self, features: int) -> None:
        self.swings = np.zeros(features, SWING)
        self.aged = 0.0

    def calibrate(self, j: int, least_move: float, jitter: float, side: int) -> None:
        self.swings[j].floor = RATIO * min(least_move + jitter, 1e30)
        self.swings[j].jitter, self.swings[j].side = jitter, side

    def watch(self, pattern: NDArray[np.float32], strange: bool, may_report: bool) -> int:
        """Follow the slow levels. Returns a feature that has just begun to count as leaking, or -1."""
        found = -1
        count = len(self.swings)
        for j in range(count):
            if strange and not self.swings[j].move:
                continue
            level = pattern[j]
            if self.swings[j].rest:
                self.swings[j].rest -= 1
                self.swings[j].top = self.swings[j].bottom = level
            self.swings[j].top = top = max(self.swings[j].top, level)
            self.swings[j].bottom = bottom = min(self.swings[j].bottom, level)
            climb, drop = level - bottom, top - level
            if self.swings[j].move:
                ahead, back = (climb, drop) if self.swings[j].way > 0 else (drop, climb)
                if back > ahead and (back > 3 * self.swings[j].jitter or ahead < self.swings[j].jitter / 2):
                    self.forget(j)
                continue
            self.swings[j].rise = max(self.swings[j].rise, climb)
            self.swings[j].fall = max(self.swings[j].fall, drop)
            # Either sort of move goes at least this far, and most features never do.
            lead = max(climb - 2 * self.swings[j].fall, drop - 2 * self.swings[j].rise)
            if may_report and 2 * lead > self.swings[j].floor:
                if climb > drop:
                    self.classify(j, 1, climb, self.swings[j].fall, pattern[3 * count + j])
                else:
                    self.classify(j, -1, drop, self.swings[j].rise, pattern[3 * count + j])
                if self.swings[j].move == CREPT:
                    found = j
        return found

    def classify(self, j: int, way: float, ahead: float, back: float, spread: float) -> None:
        self.swings[j].way = way
        if ahead < GRADUAL * spread:
            if spread > 3 * self.swings[j].jitter and ahead > 2 * back + self.swings[j].floor / 2:
                self.swings[j].move = STEEP
        elif way * self.swings[j].side >= 0 and ahead > RATIO * back + self.swings[j].floor:
            self.swings[j].move = CREPT

    def forget(self, j: int) -> None:
        """Leave a move that is over out of the record, so that the next leak is found as well."""
        if self.swings[j].move == CREPT:
            # It may have been the first turn of a rhythm, so for now only a larger one counts.
            self.swings[j].rise = self.swings[j].fall = (self.swings[j].top - self.swings[j].bottom) / 3
        self.swings[j].move, self.swings[j].extent, self.swings[j].rest = 0, 0, 8

    def follow(self, j: int, start: float, level: float, way: float) -> None:
        """Treat a move that the tree reported as a leak too, until half of it is undone."""
        if self.is_leaking(j):
            return
        # A start within the noise is poorly known, so go by the edge of the noise.
        if way > 0 and self.swings[j].fall < 4 * self.swings[j].jitter:
            start = min(start, max(self.swings[j].bottom, start - 0.7 * self.swings[j].fall))
        elif way < 0 and self.swings[j].rise < 4 * self.swings[j].jitter:
            start = max(start, min(self.swings[j].top, start + 0.7 * self.swings[j].rise))
        self.swings[j].move, self.swings[j].way, self.swings[j].rest = JUMPED, 1 if way > 0 else -1, 0
        self.swings[j].top, self.swings[j].bottom = max(start, level), min(start, level)

    def is_leaking(self, j: int) -> bool:
        return j >= 0 and self.swings[j].move in (CREPT, JUMPED)

    def any_leaking(self) -> bool:
        count = 0
        for j in range(len(self.swings)):
            count += self.is_leaking(j)
        return count > 0

    def start_of(self, j: int) -> float:
        return float(self.swings[j].bottom if self.swings[j].way > 0 else self.swings[j].top)

    def age(self, pattern: NDArray[np.float32], elapsed: float) -> None:
        """Let swings fade daily, so that growth over months is no leak and an old upheaval hides none."""
        if elapsed - self.aged < 86400:
            return
        self.aged = elapsed
        for j in range(len(self.swings)):
            level = pattern[j]
            extent = self.swings[j].top - self.swings[j].bottom
            if self.swings[j].move and extent < 1.03 * self.swings[j].extent:
                self.forget(j)
            self.swings[j].top = level + 0.9 * (self.swings[j].top - level)
            self.swings[j].bottom = level + 0.9 * (self.swings[j].bottom - level)
            self.swings[j].fall *= 0.9
            self.swings[j].rise *= 0.9
            self.swings[j].extent = 0.9 * extent if self.swings[j].move else 0
