"""Notice hours whose mean is unlike any of the last two weeks, although no sample stands out.

The mean is set against the fortnight's, and against that of the same hours. The first shows a slow dive, and
the second a day that stays far under its usual peak.
"""

from typing import Any

from cython.cimports.libc.math import sqrt

from vigild.detection.expect.rhythm import Rhythm
from vigild.detection.findings import Means
from vigild.detection.tables import HOURS
from vigild.detection.tuning import Tuning

SPAN = 6  # hours that are taken together
OWN_START = 10  # the latest hours, which must not set the record that they are to break
LEAST_HOURS = 72
SPREADS = 3.0  # standard deviations; plain noise sets small records now and then
DAILY_MARGIN = 4.0  # times the margin, for the same hours, which differ more from week to week
CAP = 4.0  # features that one can speak for, so that a quarter of them must have shifted
ALL = 24  # stands for any hour of the day


class Shifts:
    """`levels` and `counts` are of one feature's earlier means, by the hour of the day."""

    def __init__(self, tuned: Tuning) -> None:
        self.margin = tuned.shift
        zeros = [0.0] * (ALL + 1)
        self.levels, self.counts = zeros, zeros[:]

    def watch(self, rhythm: Rhythm, surprises: Any, scales: Any, rules: Any) -> Means:
        """At the end of an hour: each shifted feature, with its mean of late and the usual one."""
        features, suspects, found, total = rhythm.table.size, [], [], 0.0
        for j in range(features):
            if self.stands_out(rhythm, j, self.margin * (scales.high[j] - scales.low[j]), rules.side[j]):
                suspects.append(j)
        for j in suspects if CAP * len(suspects) >= features else []:
            if self.take_levels(rhythm, j) >= LEAST_HOURS:
                now, margin = rhythm.mean(j, 0, SPAN), self.margin * (scales.high[j] - scales.low[j])
                overall = self.size(rhythm, j, False, margin)
                daily = self.size(rhythm, j, True, DAILY_MARGIN * margin)
                size, usual = max(overall, daily), self.levels[0 if daily > overall else ALL]
                if abs(now - usual) >= surprises.least[j]:
                    total += min(size * size, CAP)
                    found += [(j, now, usual)] if size > 1 else []
        return found if total >= features else []

    def stands_out(self, rhythm: Rhythm, j: int, margin: float, side: float) -> bool:
        """Whether it is beyond the same hours of all other days. Few hours are, and need a closer look."""
        now = rhythm.mean(j, 0, SPAN)
        above, below = margin > 0 and side >= 0 and now == now, margin > 0 and side <= 0 and now == now
        for day in range(1, HOURS // 24):
            rise = now - rhythm.mean(j, 24 * day, SPAN)
            if rise == rise:
                above, below = above and rise > margin, below and -rise > margin
            if not (above or below):
                return False
        return True

    def take_levels(self, rhythm: Rhythm, j: int) -> float:
        """Returns how many hours they are of."""
        for hour in range(ALL + 1):
            self.levels[hour] = self.counts[hour] = 0
        for ago in range(OWN_START, HOURS - SPAN):
            mean = rhythm.mean(j, ago, SPAN)
            for hour in (ago % 24, ALL):
                self.levels[hour] += mean if mean == mean else 0.0
                self.counts[hour] += mean == mean
        for hour in range(ALL + 1):
            self.levels[hour] /= max(self.counts[hour], 1.0)
        return self.counts[ALL]

    def size(self, rhythm: Rhythm, j: int, daily: bool, margin: float) -> float:
        """How far the latest mean is from its level, against the furthest that any other was that way."""
        if daily and not self.counts[0]:
            return 0.0
        shift, record, squares = rhythm.mean(j, 0, SPAN) - self.levels[0 if daily else ALL], 0.0, 0.0
        for ago in range(OWN_START, HOURS - SPAN):
            offset = rhythm.mean(j, ago, SPAN) - self.levels[ago % 24 if daily else ALL]
            if offset == offset:
                record, squares = max(record, offset if shift > 0 else -offset), squares + offset * offset
        return abs(shift) / (max(record, SPREADS * sqrt(squares / self.counts[ALL])) + margin)
