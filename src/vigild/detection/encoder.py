"""Describe each feature by four channels: its slow level, fast level, change and spread.

A pattern is all the slow levels, then all the fast ones, and so on. Channels stay in the user's units and
depend on the samples alone, never on what has been learned, so the same samples give the same pattern
a year later.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from vigild.art.tree import array_of, extended, record

FILTER = record(
    origin="f8",  # subtracted first, so that float32 keeps small changes in large numbers
    slow="f8",
    fast="f8",
    baseline="f8",  # what the change is measured from
    spread="f8",
    step="f8",  # the latest change in value
    envelope="f8",  # the largest recent one
    quantum="f8",  # the smallest step away from a standstill, or 0 if there was none
    run="i8",  # its own samples since smoothing restarted
    seen="i8",
)
LARGEST = 1e30
TINY = 1e-30  # keeps decaying averages from becoming denormal, which is slow
FAST_RATE, SLOW_RATE, BASE_RATE, SPREAD_RATE = 0.65, 0.15, 0.3, 0.22
LAG = 16.0  # recent steps
MATURE = 256  # samples before a late feature counts


def widened(patterns: NDArray[Any], more: int) -> NDArray[Any]:
    """Patterns, or tables laid out like them, with zeros for more features."""
    *rows, width = patterns.shape
    wider = np.zeros((*rows, 4, width // 4 + more), patterns.dtype)
    wider[..., : width // 4] = patterns.reshape(*rows, 4, width // 4)
    return wider.reshape(*rows, width + 4 * more)


class Encoder:
    def __init__(self) -> None:
        self.filters = np.zeros(0, FILTER)
        self.values = np.zeros(0)  # the latest finite value of each feature
        self.pattern = np.zeros(0, np.float32)
        self.changed = False  # something that the scales depend on
        self.missing = 0
        self.run = 0  # samples since smoothing restarted

    def widen(self, origins: NDArray[np.float64]) -> None:
        old = len(self.values)
        self.values = np.append(self.values, np.clip(origins, -LARGEST, LARGEST))
        self.filters = extended(self.filters, len(self.values))
        array_of(self.filters)["origin"][old:] = self.values[old:]
        self.pattern = widened(array_of(self.pattern), len(origins))

    def restart(self) -> None:
        array_of(self.filters)["run"] = 0
        self.run = 0

    def is_settled(self) -> bool:
        return self.run >= 8

    def is_mature(self, j: int) -> bool:
        return bool(self.filters[j].seen >= MATURE)

    def note_step(self, j: int, step: float) -> None:
        if not self.filters[j].quantum or step < 0.7 * self.filters[j].quantum:
            self.filters[j].quantum = step
            self.changed = True

    def encode(self, sample: NDArray[np.float64]) -> None:
        self.missing = 0
        self.run += 1
        count = len(self.values)
        for j in range(count):
            x = sample[j]
            if x - x != 0:
                self.missing += 1
                continue
            x = min(max(x, -LARGEST), LARGEST)
            step = abs(x - self.values[j])
            self.values[j] = x
            x -= self.filters[j].origin
            self.filters[j].run += 1
            self.filters[j].seen += 1
            if self.filters[j].seen == MATURE:
                self.changed = True
            if self.filters[j].run == 1:
                self.filters[j].fast = self.filters[j].slow = self.filters[j].baseline = x
                self.filters[j].spread = self.filters[j].envelope = step = 0
            elif self.filters[j].step == 0 and step > 0 and self.filters[j].run > 2:
                self.note_step(j, step)
            self.filters[j].step = step
            self.filters[j].envelope = max(step, 0.6 * self.filters[j].envelope + TINY)
            # An average may lag by only so many recent steps, or a huge spike would echo for minutes.
            reach = LAG * self.filters[j].envelope
            share = 1.0 / self.filters[j].run if self.filters[j].run < 64 else 0.0
            before = self.filters[j].fast
            fast = before + max(share, FAST_RATE) * (x - before)
            fast = min(max(fast, x - reach), x + reach)
            slow = self.filters[j].slow + max(share, SLOW_RATE) * (x - self.filters[j].slow)
            slow = min(max(slow, x - reach), x + reach)
            base = min(max(self.filters[j].baseline, x - reach), x + reach)
            spread = self.filters[j].spread + max(share, SPREAD_RATE) * (
                abs(x - before) - self.filters[j].spread
            )
            spread = min(spread, reach)
            self.filters[j].fast = fast + TINY
            self.filters[j].slow = slow + TINY
            self.filters[j].baseline = base + max(share, BASE_RATE) * (x - base) + TINY
            self.filters[j].spread = spread + TINY
            self.pattern[j] = slow
            self.pattern[count + j] = fast
            self.pattern[2 * count + j] = fast - base
            self.pattern[3 * count + j] = spread
