"""Turn a sample into readings: drop what is no reading, and carry the last value over what is missing."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from vigild.art.tables import array_of
from vigild.detection.stored import current
from vigild.detection.tables import READING, grown

LARGEST = 1e30
FAR = 1.0  # ranges beyond the range
BRIEF = 3  # samples; an error code that stays for longer is a fault like any other
NAN = float("nan")


class Readings:
    def __init__(self) -> None:
        self.table: Any = np.zeros(0, READING)

    def widen(self, count: int) -> None:
        self.table = grown(self.table, count, value=NAN, level=NAN, code_below=NAN, code_above=NAN)

    def forget(self) -> None:
        """The next sample does not follow from the last."""
        table = array_of(self.table)
        table["value"] = table["level"] = NAN

    def read(self, sample: NDArray[np.float64], rules: Any, scales: Any) -> None:
        for j in range(len(self.table)):
            x, low, high = sample[j], scales[j].low, scales[j].high
            valid = rules[j].lowest <= x <= rules[j].highest
            far = max(x - high, low - x) > FAR * (high - low) > 0
            if valid and (far or self.table[j].far_run):
                valid = not self.is_error_code(j, x, far, x > high)
            self.table[j].fresh = valid
            if valid:
                x = min(max(x, -LARGEST), LARGEST)
                self.table[j].changed, self.table[j].value = x != self.table[j].value, x
                self.table[j].counted |= (x != 0) & (x != 1)
                if rules[j].side and scales[j].mature:
                    x = max(x, low) if rules[j].side > 0 else min(x, high)
                step = abs(x - self.table[j].level)
                self.table[j].step = step if step == step else 0
                self.table[j].level = x

    def is_error_code(self, j: int, x: float, far: bool, above: bool) -> bool:
        """A probe that fails says -127 or 85 for a moment, and then says exactly that again.

        0 is never taken for one, as it is what most things fall to.
        """
        before, run = self.table[j].far_value, self.table[j].far_run
        if not far and run <= BRIEF and before:
            if before > x:
                self.table[j].code_above = before
            else:
                self.table[j].code_below = before
        run = 0 if not far else run + 1 if x == before or not run else BRIEF + 1
        self.table[j].far_value, self.table[j].far_run = x, min(run, BRIEF + 1)
        return 0 < run <= BRIEF and x == (self.table[j].code_above if above else self.table[j].code_below)

    def save(self) -> current.Readings:
        return current.Readings(array_of(self.table))

    def load(self, saved: current.Readings) -> None:
        self.table = saved.table
