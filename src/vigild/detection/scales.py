"""How much each channel, and the distance to the nearest prototype, usually varies.

History is cut into at most 16 blocks, which double in length until each is a day. Quantiles over the blocks'
extremes give ranges that follow what recurs, and that one bad day barely moves.
"""

import numpy as np
from numpy.typing import NDArray

from vigild.art.tree import array_of

BLOCKS = 16
DAY = 86400.0


def quantile(ordered: NDArray[np.floating], share: float) -> NDArray[np.float64]:
    """Of sorted rows. np.quantile takes ten times as long on so few."""
    place = share * (len(ordered) - 1)
    below = int(place)
    low, high = ordered[below], ordered[min(below + 1, len(ordered) - 1)]
    return np.asarray(low + (place - below) * (high - low), np.float64)


class Scales:
    def __init__(self, width: int) -> None:
        self.highs = np.zeros((BLOCKS, width), np.float32)
        self.lows = np.zeros((BLOCKS, width), np.float32)
        self.peaks = np.zeros(BLOCKS)  # the largest distance in each block
        self.bounds = np.zeros((2, width), np.float32)  # what a strange sample is clipped to
        self.moments = np.zeros((2, width))  # a moving mean and variance
        self.block = self.filled = self.count = 0
        self.length = 8
        self.opened = 0.0

    def note(self, pattern: NDArray[np.float32], strange: bool) -> None:
        block = self.block
        for i in range(len(pattern)):
            y = pattern[i]
            if strange:
                y = min(max(y, self.bounds[0, i]), self.bounds[1, i])
            self.highs[block, i] = max(self.highs[block, i], y) if self.filled else y
            self.lows[block, i] = min(self.lows[block, i], y) if self.filled else y
        self.filled += 1
        if not strange and (self.filled % 4 == 1 or self.length < 64):
            self.count += 1
            rate = 1.0 / min(self.count, 2 * self.length + 64)
            for i in range(len(pattern)):
                gap = pattern[i] - self.moments[0, i]
                self.moments[0, i] += rate * gap
                self.moments[1, i] = (1 - rate) * (self.moments[1, i] + rate * gap * gap)

    def is_due(self, elapsed: float) -> bool:
        return self.filled >= self.length or (self.filled >= 64 and elapsed - self.opened >= DAY)

    def next_block(self, elapsed: float) -> None:
        self.block += 1
        if self.block == BLOCKS:
            tables = (array_of(self.highs), array_of(self.lows), array_of(self.peaks))
            daily = self.filled >= 64 and elapsed - self.opened >= DAY
            for table, merge in zip(tables, (np.maximum, np.minimum, np.maximum), strict=True):
                kept = table[1:] if daily else merge(table[::2], table[1::2])
                table[: len(kept)] = kept
            self.block = len(kept)
            self.length = 2 * self.filled
        self.peaks[self.block] = 0
        self.filled, self.opened = 0, elapsed

    def radius(self) -> float:
        """The vigilance radius: a little over the largest distance in a quiet block."""
        peaks = np.sort(self.peaks[: max(self.block, 1)])
        return float(quantile(peaks, T.qt)) + T.t0

    def adopt(self, inputs: NDArray[np.intp]) -> NDArray[np.float32]:
        """Give every block all that has been seen of these late inputs, and return their middles."""
        highs, lows = array_of(self.highs), array_of(self.lows)
        used = self.block + (self.filled > 0)
        high, low = highs[:used, inputs].max(axis=0), lows[:used, inputs].min(axis=0)
        highs[:, inputs], lows[:, inputs] = high, low
        array_of(self.moments)[:, inputs] = (high + low) / 2, (high - low).astype(float) ** 2 / 36
        return np.asarray((high + low) / 2)
