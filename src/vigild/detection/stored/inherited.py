"""The categories of a stream that began under format 1 or 2, as frozen data and the test that goes with it.

Those formats knew a category by *anchors*: patterns of four smoothed channels for each feature, each with its
own gains. No box gives the same answers, so the anchors are asked first, and their samples keep their
categories. They never learn, and their numbers here must never change.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import sqrt

from vigild.art.tables import array_of
from vigild.detection.stored import current

SLOW, FAST, BASELINE, SPREAD, ENVELOPE, VALUE, RUN = 0, 1, 2, 3, 4, 5, 6  # the columns of `filters`
RADIUS, VIGILANCE, SLOT = 0, 1, 2  # and of `limits`


class Inherited:
    def __init__(self, anchors: current.Anchors, smoothing: current.Smoothing) -> None:
        self.anchors, self.count = anchors, len(anchors.origins)
        self.origins, self.limits = anchors.origins, anchors.limits
        self.patterns, self.gains = anchors.patterns, anchors.gains
        self.filters, self.recent, self.run = smoothing.filters, smoothing.recent, smoothing.run
        self.pattern: Any = np.zeros(4 * self.count)

    def restart(self) -> None:
        array_of(self.filters)[:, RUN] = self.run = 0

    def recognise(self, readings: Any) -> int:
        """The slot of the latest anchor or else the oldest that resonates with the sample, or 0."""
        values = cython.cast("Reading", readings.columns()).value
        for j in range(self.count):
            if values[j] == values[j]:
                self.smooth(j, values[j] - self.origins[j])
        self.run += 1
        if self.run % 8 != 1 and self.recent >= 0 and self.resonates(self.recent):
            return int(self.limits[self.recent, SLOT])
        for anchor in range(len(self.limits)):
            if self.resonates(anchor):
                self.recent = anchor
                return int(self.limits[anchor, SLOT])
        return 0

    def smooth(self, j: int, x: float) -> None:
        self.filters[j, RUN] = run = min(self.filters[j, RUN] + 1, 64)
        envelope = (
            max(abs(x - self.filters[j, VALUE]), 0.6 * self.filters[j, ENVELOPE] + 1e-30) if run > 1 else 0.0
        )
        share, low, high = 1.0 / run, x - 16 * envelope, x + 16 * envelope
        fast = min(max(self.filters[j, FAST] + max(share, 0.65) * (x - self.filters[j, FAST]), low), high)
        slow = min(max(self.filters[j, SLOW] + max(share, 0.15) * (x - self.filters[j, SLOW]), low), high)
        base, spread = min(max(self.filters[j, BASELINE], low), high), self.filters[j, SPREAD]
        spread = min(spread + max(share, 0.22) * (abs(x - self.filters[j, FAST]) - spread), 16 * envelope)
        self.filters[j, SLOW], self.filters[j, FAST], self.filters[j, SPREAD] = slow, fast, spread
        self.filters[j, BASELINE] = base + max(share, 0.3) * (x - base)
        self.filters[j, ENVELOPE], self.filters[j, VALUE] = envelope, x
        self.pattern[j], self.pattern[self.count + j] = slow, fast
        self.pattern[2 * self.count + j], self.pattern[3 * self.count + j] = fast - base, spread

    def resonates(self, anchor: int) -> bool:
        """Gaps count squared up to a knee and linearly beyond, and the slow levels by their 8-norm too."""
        reach = self.limits[anchor, VIGILANCE] * self.limits[anchor, RADIUS]
        total = peak = 0.0
        for i in range(4 * self.count):
            gap = min(abs(self.pattern[i] - self.patterns[anchor, i]) * self.gains[anchor, i], 1e4)
            total += gap * min(gap, 0.45)
            if total > reach * reach:
                return False
            if i < self.count:
                peak += (gap * gap * gap * gap) * (gap * gap * gap * gap)
        return bool(
            sqrt(sqrt(sqrt(peak / max(self.count / 40.0, 1.0)))) <= 1.25 * self.limits[anchor, VIGILANCE]
        )

    def save(self) -> list[Any]:
        return [self.anchors, current.Smoothing(array_of(self.filters), self.recent, self.run)]
