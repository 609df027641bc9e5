"""Find slow leaks, which a tree that keeps learning would otherwise follow step by step.

A rhythm comes back and a leak does not. So a feature leaks once it has moved one way several times
further than it has ever moved the other.
"""

import numpy as np
from numpy.typing import NDArray

from vigild.art.tree import extended

SWING = np.dtype([(name, "f4") for name in ("top", "bottom", "fall", "rise", "floor", "side", "leaking")])


class Drift:
    def __init__(self) -> None:
        self.swings = np.zeros(0, SWING).view(np.recarray)
        self.leaks = 0

    def configure(self, floors: NDArray[np.float64], sides: NDArray[np.int8]) -> None:
        self.swings = extended(self.swings, len(floors))
        table = np.asarray(self.swings)
        table["floor"], table["side"] = floors, sides

    def watch(self, pattern: NDArray[np.float32]) -> int:
        """Follow the slow levels. Returns a feature that has just begun to count as leaking, or -1."""
        found = -1
        self.leaks = 0
        for j in range(len(self.swings)):
            level = pattern[0, j]
            self.swings[j].top = max(self.swings[j].top, level)
            self.swings[j].bottom = min(self.swings[j].bottom, level)
            climb, drop = level - self.swings[j].bottom, self.swings[j].top - level
            if not self.swings[j].leaking:
                self.swings[j].rise = max(self.swings[j].rise, climb)
                self.swings[j].fall = max(self.swings[j].fall, drop)
                if self.swings[j].side >= 0 and climb > T.leak * self.swings[j].fall + self.swings[j].floor:
                    self.swings[j].leaking, found = 1, j
                elif self.swings[j].side <= 0 and drop > T.leak * self.swings[j].rise + self.swings[j].floor:
                    self.swings[j].leaking, found = -1, j
            elif (climb - drop) * self.swings[j].leaking < 0:
                # Half of it is undone. Forget the leak, so that the next one is found as well.
                self.swings[j].top = self.swings[j].bottom = level
                self.swings[j].rise = self.swings[j].fall = min(self.swings[j].rise, self.swings[j].fall)
                self.swings[j].rise = self.swings[j].fall = max(
                    self.swings[j].fall, min(climb, drop) / T.leak
                )
                self.swings[j].leaking = 0
            self.leaks += self.swings[j].leaking != 0
        return found

    def start_of(self, feature: int) -> float:
        """The level that a leak set out from."""
        swing = np.asarray(self.swings)[feature]
        return float(swing["bottom"] if swing["leaking"] > 0 else swing["top"])

    def age(self, levels: NDArray[np.float32], days: float) -> None:
        """Let old swings fade, so that growth over months is no leak and an old upheaval hides none."""
        table = np.asarray(self.swings)
        kept = 0.9**days
        for name in ("top", "bottom"):
            table[name] = levels + kept * (table[name] - levels)
        for name in ("fall", "rise"):
            table[name] *= kept
