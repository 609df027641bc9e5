"""How much each channel, and the distance to the nearest prototype, usually varies.

History is cut into at most 16 blocks, which double in length until each is a day. Quantiles over the blocks'
extremes give ranges that follow what recurs, and that one bad day barely moves.
"""

import numpy as np
from cython.cimports.libc.math import sqrt
from numpy.typing import NDArray

from vigild.art.tables import array_of

BLOCKS = 16
# Rows of `extremes`: each block's highs, their lows, what a strange sample is clipped to, and the ranges.
HIGHS, LOWS, FLOOR, CEILING, RANGE = 0, BLOCKS, 2 * BLOCKS, 2 * BLOCKS + 1, 2 * BLOCKS + 2
DAY = 86400.0
NOTHING = 1e-20
UNBOUNDED = float("inf")
USUAL = 0.95  # the quantile of the blocks' extremes that bounds the usual range
RARE = 0.85  # how much of the range beyond that counts too
BULK = 0.25  # the weight of the standard deviation beside the range
LEEWAY = 0.15  # usual ranges by which a strange sample may exceed the usual range
QUIET = 0.25  # the quantile of the blocks' largest distances that sets the radius


class Scales:
    def __init__(self, width: int) -> None:
        self.extremes = np.zeros((RANGE + 1, width), np.float32)
        self.peaks = np.zeros(BLOCKS).tolist()  # the largest distance in each block
        self.moments = np.zeros((2, width))  # a moving mean and variance
        self.block = self.filled = self.count = 0
        self.length = 8
        self.opened = 0.0
        self.sorted = np.zeros(BLOCKS).tolist()
        self.used = 0
        self.usual = self.within = self.lowest = self.low = 0.0

    def note(self, pattern: NDArray[np.float32], strange: bool) -> None:
        block = self.block
        if not self.filled:
            self.extremes[HIGHS + block, :], self.extremes[LOWS + block, :] = -UNBOUNDED, UNBOUNDED
        if strange:
            for i in range(len(pattern)):
                self.stretch(
                    block, i, min(max(pattern[i], self.extremes[FLOOR, i]), self.extremes[CEILING, i])
                )
        else:
            for i in range(len(pattern)):
                self.stretch(block, i, pattern[i])
        self.filled += 1
        if not strange and (self.filled % 4 == 1 or self.length < 64):
            self.count += 1
            rate = 1.0 / min(self.count, 2 * self.length + 64)
            for i in range(len(pattern)):
                gap = pattern[i] - self.moments[0, i]
                self.moments[0, i] += rate * gap
                self.moments[1, i] = (1 - rate) * (self.moments[1, i] + rate * gap * gap)

    def stretch(self, block: int, i: int, value: float) -> None:
        self.extremes[HIGHS + block, i] = max(self.extremes[HIGHS + block, i], value)
        self.extremes[LOWS + block, i] = min(self.extremes[LOWS + block, i], value)

    def note_distance(self, distance: float) -> None:
        self.peaks[self.block] = max(self.peaks[self.block], distance)

    def forget_distances(self) -> None:
        """Those of the present block."""
        self.peaks[self.block] = 0

    def is_due(self, elapsed: float) -> bool:
        return self.filled >= self.length or (self.filled >= 64 and elapsed - self.opened >= DAY)

    def next_block(self, elapsed: float) -> None:
        self.block += 1
        if self.block == BLOCKS:
            extremes, peaks = array_of(self.extremes), np.array(self.peaks)
            tables = extremes[HIGHS:LOWS], extremes[LOWS:FLOOR], peaks
            daily = self.filled >= 64 and elapsed - self.opened >= DAY
            for table, merge in zip(tables, (np.maximum, np.minimum, np.maximum), strict=True):
                kept = table[1:] if daily else merge(table[::2], table[1::2])
                table[: len(kept)] = kept
            self.block, self.peaks = len(kept), peaks.tolist()
            self.length = 2 * self.filled
        self.forget_distances()
        self.filled, self.opened = 0, elapsed

    def insert(self, value: float) -> None:
        """Without a branch, which the processor would guess wrong half the time."""
        for place in range(self.used):
            other = self.sorted[place]
            self.sorted[place], value = min(other, value), max(other, value)
        self.sorted[self.used] = value
        self.used += 1

    def sort_blocks(self, i: int, high: float, low: float) -> None:
        """Sort a weighted sum of each block's extremes, for `quantile`."""
        self.used = 0
        for block in range(self.block + (self.filled > 0)):
            self.insert(high * self.extremes[HIGHS + block, i] + low * self.extremes[LOWS + block, i])

    def quantile(self, share: float) -> float:
        place = share * (self.used - 1)
        below = int(place)
        above = min(below + 1, self.used - 1)
        return self.sorted[below] + (place - below) * (self.sorted[above] - self.sorted[below])

    def survey(self, i: int, side: int) -> float:
        """Return an input's range, which shrinks only gradually.

        Moves away from a `side` other than 0 are harmless, and widen nothing.
        Also sets its `usual` range, its range `within` one block, and its `lowest` and typical `low`.
        """
        self.sort_blocks(i, 1, -1)
        self.within = self.quantile(0.5)
        self.sort_blocks(i, 1, 0)
        top, highest = self.quantile(0.5 if side < 0 else USUAL), self.quantile(0.5 if side < 0 else 1)
        self.sort_blocks(i, 0, 1)
        bottom = self.quantile(0.5 if side > 0 else 1 - USUAL)
        self.lowest, self.low = self.quantile(0.5 if side > 0 else 0), self.quantile(0.5)
        self.usual = usual = top - bottom
        self.extremes[FLOOR, i], self.extremes[CEILING, i] = bottom - LEEWAY * usual, top + LEEWAY * usual
        # A wild spike counts no more than a large one.
        full = min(highest - self.lowest, 10 * usual) if usual > NOTHING else highest - self.lowest
        width = usual + RARE * (full - usual)
        bulk = min(6 * sqrt(self.moments[1, i]), 2 * width) + 0.02 * width
        self.extremes[RANGE, i] = max(width ** (1 - BULK) * bulk**BULK, 0.7 * self.extremes[RANGE, i])
        return float(self.extremes[RANGE, i])

    def quiet_peak(self) -> float:
        """The largest distance in a quiet block."""
        self.used = 0
        for block in range(max(self.block, 1)):
            self.insert(self.peaks[block])
        return self.quantile(QUIET)

    def adopt(self, i: int) -> float:
        """Give every block all that has been seen of a late input, and return its middle."""
        self.sort_blocks(i, 1, 0)
        high = self.quantile(1)
        self.sort_blocks(i, 0, 1)
        low = self.quantile(0)
        for block in range(BLOCKS):
            self.extremes[HIGHS + block, i], self.extremes[LOWS + block, i] = high, low
        self.moments[0, i], self.moments[1, i] = (high + low) / 2, (high - low) ** 2 / 36
        return (high + low) / 2
