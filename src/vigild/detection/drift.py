"""Find slow leaks, which a tree that keeps learning would otherwise follow step by step.

A rhythm comes back and a leak does not. So a feature leaks once it has moved one way several times
further than it has ever moved the other.
"""

import numpy as np
from numpy.typing import NDArray

from vigild.art.tree import array_of, extended, record

SWING = record(
    top="f4",
    bottom="f4",
    fall="f4",  # the largest move down from a top
    rise="f4",  # and up from a bottom
    floor="f4",  # the least move that can be a leak
    side="f4",  # the only sign that it can have, or 0
    jitter="f4",  # the usual spread
    leaking="f4",  # CREPT or JUMPED with the sign of a move that was reported and is not undone, or 0
    extent="f4",  # the size of that move a day ago
    rest="f4",  # looks to skip while the rest of it drains away
)


class Drift:
    def __init__(self) -> None:
        self.swings = np.zeros(0, SWING)
        self.aged = 0.0

    def configure(self, floors: NDArray[np.float64], jitters: NDArray[np.float64], sides: NDArray[np.int8]) -> None:
        self.swings = extended(self.swings, len(floors))
        table = array_of(self.swings)
        table["floor"], table["jitter"], table["side"] = floors, jitters, sides

    def watch(self, levels: NDArray[np.float32], strange: bool, warm: bool) -> int:
        """Follow the slow levels. Returns a feature that has just begun to count as leaking, or -1."""
        found = -1
        for j in range(len(self.swings)):
            if strange and not self.swings[j].leaking:
                continue
            level = levels[j]
            if self.swings[j].rest:
                self.swings[j].rest -= 1
                self.swings[j].top = self.swings[j].bottom = level
            self.swings[j].top = max(self.swings[j].top, level)
            self.swings[j].bottom = min(self.swings[j].bottom, level)
            climb, drop = level - self.swings[j].bottom, self.swings[j].top - level
            if not self.swings[j].leaking:
                self.swings[j].rise = max(self.swings[j].rise, climb)
                self.swings[j].fall = max(self.swings[j].fall, drop)
                spread = levels[3 * len(self.swings) + j]
                if not warm:
                    continue
                if spread > 3 * self.swings[j].jitter and climb > 2 * self.swings[j].fall + self.swings[j].floor / 2 and climb < T.y4 * spread:
                    self.swings[j].leaking = 3
                elif spread > 3 * self.swings[j].jitter and drop > 2 * self.swings[j].rise + self.swings[j].floor / 2 and drop < T.y4 * spread:
                    self.swings[j].leaking = -3
                elif max(climb, drop) < T.y4 * spread:
                    continue
                elif self.swings[j].side >= 0 and climb > T.leak * self.swings[j].fall + self.swings[j].floor:
                    self.swings[j].leaking, found = 1, j
                elif self.swings[j].side <= 0 and drop > T.leak * self.swings[j].rise + self.swings[j].floor:
                    self.swings[j].leaking, found = -1, j
            else:
                ahead, back = (climb, drop) if self.swings[j].leaking > 0 else (drop, climb)
                if back > ahead and (back > 2 * self.swings[j].jitter or ahead < self.swings[j].jitter):
                    self.forget(j)
        return found

    def forget(self, j: int) -> None:
        """Leave a leak that is over out of the record, so that the next one is found as well."""
        self.swings[j].rest = 8
        if abs(self.swings[j].leaking) == 1:
            # It may have been the first turn of a rhythm, so for now only a larger one counts.
            self.swings[j].rise = self.swings[j].fall = (self.swings[j].top - self.swings[j].bottom) / 3
        self.swings[j].leaking = self.swings[j].extent = 0

    def follow(self, j: int, start: float, level: float, way: float) -> None:
        """Treat a move that was reported for its speed as a leak too, until half of it is undone."""
        if not self.is_leaking(j, 0):
            # A start within the noise is poorly known, so go by the edge of the noise.
            if way > 0 and self.swings[j].fall < 4 * self.swings[j].jitter:
                start = min(start, max(self.swings[j].bottom, start - T.y1 * self.swings[j].fall))
            elif way < 0 and self.swings[j].rise < 4 * self.swings[j].jitter:
                start = max(start, min(self.swings[j].top, start + T.y1 * self.swings[j].rise))
            self.swings[j].leaking = 2 if way > 0 else -2
            self.swings[j].rest = 0
            self.swings[j].top, self.swings[j].bottom = max(start, level), min(start, level)

    def is_leaking(self, j: int, way: float) -> bool:
        """Either way, if `way` is 0."""
        return bool(0 < abs(self.swings[j].leaking) < 3 and self.swings[j].leaking * way >= 0)

    def start_of(self, j: int) -> float:
        return float(self.swings[j].bottom if self.swings[j].leaking > 0 else self.swings[j].top)

    def age(self, levels: NDArray[np.float32]) -> None:
        """Once a day, let swings fade, so that growth over months is no leak and an old upheaval hides none."""
        for j in range(len(self.swings)):
            level = levels[j]
            extent = self.swings[j].top - self.swings[j].bottom
            if self.swings[j].leaking and extent < 1.03 * self.swings[j].extent:
                self.forget(j)
            self.swings[j].top = level + 0.9 * (self.swings[j].top - level)
            self.swings[j].bottom = level + 0.9 * (self.swings[j].bottom - level)
            self.swings[j].fall *= 0.9
            self.swings[j].rise *= 0.9
            self.swings[j].extent = 0.9 * extent if self.swings[j].leaking else 0
