"""How long a stream was watched, which is the time from sample to sample without the gaps."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

DAY = 86400
USUAL_SHARE = 0.95  # Of the steps. The rest may be gaps, so the pauses between bursts are none.
GAP_STEPS = 10
SHORTEST_GAP = 3600  # Seconds.


class Watch:
    """A stray time makes two long steps, and so adds nothing.

    >>> watch = Watch()
    >>> watch.extend(np.concatenate([np.arange(0, DAY + 1, 60.0), np.arange(9 * DAY, 10 * DAY + 1, 60.0)]))
    >>> watch.days()
    2.0
    """

    def __init__(self) -> None:
        self._latest: list[float] = []
        # What is a gap shows only at the end, so steps are summed by the power of two under their size.
        self._counts: defaultdict[float, int] = defaultdict(int)
        self._seconds: defaultdict[float, float] = defaultdict(float)

    def extend(self, times: NDArray[np.float64]) -> None:
        steps = np.diff(np.concatenate([self._latest, times]))
        self._latest = times[-1:].tolist() or self._latest
        steps = steps[steps != 0]
        if not len(steps):
            return
        powers = np.frexp(steps)[1]
        lowest = int(powers.min())
        bins = 2 * (powers - lowest) + (steps < 0)
        counts, seconds = np.bincount(bins), np.bincount(bins, steps)
        for place in np.flatnonzero(counts).tolist():
            size = (-1) ** place * 2.0 ** (lowest + place // 2 - 1)
            self._counts[size] += int(counts[place])
            self._seconds[size] += float(seconds[place])

    def days(self) -> float | None:
        sizes = sorted(size for size in self._counts if size > 0)
        if not sizes:
            return None
        counted = np.cumsum([self._counts[size] for size in sizes])
        gap = GAP_STEPS * sizes[int(np.searchsorted(counted, USUAL_SHARE * counted[-1]))]
        # A short step back is a row out of order, and a long one begins another stretch.
        seconds = sum(total for size, total in self._seconds.items() if -gap < size < max(gap, SHORTEST_GAP))
        return seconds / DAY if seconds > 0 else None
