"""Describe each feature by four channels: its slow level, fast level, change and spread.

A pattern is all the slow levels, then all the fast ones, and so on. Channels stay in the user's units and
depend on the samples alone, never on what has been learned, so the same samples give the same pattern
a year later.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from vigild.art.tables import array_of, extended, record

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
NO_QUANTUM = float("inf")
LAG = 16.0  # recent steps
MATURE = 256  # samples before a late feature counts


def widened(patterns: NDArray[Any], more: int) -> NDArray[Any]:
    """Patterns, or tables laid out like them, with zeros for more features."""
    *rows, width = patterns.shape
    wider = np.zeros((*rows, 4, width // 4 + more), patterns.dtype)
    wider[..., : width // 4] = patterns.reshape(*rows, 4, width // 4)
    return wider.reshape(*rows, width + 4 * more).copy()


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
            its = self.filters[j]  # a copy once compiled, which stays in registers
            x -= its.origin
            its.run += 1
            its.seen += 1
            if its.seen == MATURE:
                self.changed = True
            if its.run == 1:
                its.fast = its.slow = its.baseline = x
                its.spread = its.envelope = step = 0
            elif its.step == 0 and 0 < step < (0.7 * its.quantum or NO_QUANTUM) and its.run > 2:
                its.quantum, self.changed = step, True
            its.step = step
            its.envelope = max(step, 0.6 * its.envelope + TINY)
            # An average may lag by only so many recent steps, or a huge spike would echo for minutes.
            reach = LAG * its.envelope
            low, high = x - reach, x + reach
            share = 1.0 / its.run if its.run < 64 else 0.0
            fast = min(max(its.fast + max(share, FAST_RATE) * (x - its.fast), low), high)
            slow = min(max(its.slow + max(share, SLOW_RATE) * (x - its.slow), low), high)
            base = min(max(its.baseline, low), high)
            spread = min(its.spread + max(share, SPREAD_RATE) * (abs(x - its.fast) - its.spread), reach)
            its.fast, its.slow, its.spread = fast + TINY, slow + TINY, spread + TINY
            its.baseline = base + max(share, BASE_RATE) * (x - base) + TINY
            self.filters[j] = its
            self.pattern[j] = slow
            self.pattern[count + j] = fast
            self.pattern[2 * count + j] = fast - base
            self.pattern[3 * count + j] = spread
