"""Notice hours whose mean is unlike any of the last two weeks, although no sample stands out.

The mean is set against the fortnight's, and against that of the same hours. The first shows a slow dive, and
the second a day that stays far under its usual peak.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import sqrt

from vigild.art.tables import start_of
from vigild.detection.expect.rhythm import Rhythm
from vigild.detection.findings import Means
from vigild.detection.tables import HOURS
from vigild.detection.tuning import Tuning

SPAN = 6  # hours that are taken together
OWN_START = 10  # the latest hours, which must not set the record that they are to break
LEAST_HOURS = 72
YOUTH = 12.0  # hours; a record is higher by this over the hours that it is of
SPREADS = 3.0  # standard deviations; plain noise sets small records now and then
DAILY_MARGIN = 4.0  # times the margin, for the same hours, which differ more from week to week
CAP = 4.0  # features that one can speak for, so that a quarter of them must have shifted
ALL = 24  # stands for any hour of the day
# Room to work in, which streams take turns at.
ROOMS = np.empty(HOURS), np.empty(ALL + 1)
means: Any = cython.cast("ExactColumn", start_of(ROOMS[0], np.float64))
levels: Any = cython.cast("ExactColumn", start_of(ROOMS[1], np.float64))


class Shifts:
    def __init__(self, tuned: Tuning) -> None:
        self.margin = tuned.shift

    def watch(self, rhythm: Rhythm, surprises: Any, scales: Any, rules: Any) -> Means:
        """At the end of an hour: each shifted feature, with its mean of late and the usual one."""
        features, suspects, found, total = rhythm.table.size, [], [], 0.0
        for j in range(features):
            if stands_out(rhythm, j, self.margin * (scales.high[j] - scales.low[j]), rules.side[j]):
                suspects.append(j)
        left = len(suspects)
        for j in suspects:
            if total + CAP * left < features:
                break
            left -= 1
            if take_levels(rhythm, j) >= LEAST_HOURS:
                now, margin = rhythm.mean(j, 0, SPAN), self.margin * (scales.high[j] - scales.low[j])
                overall = size(now, False, margin)
                daily = size(now, True, DAILY_MARGIN * margin)
                largest, usual = (daily, levels[0]) if daily > overall else (overall, levels[ALL])
                if abs(now - usual) >= surprises.least[j]:
                    total += min(largest * largest, CAP)
                    found += [(j, now, usual)] if largest > 1 else []
        return found if total >= features else []


def stands_out(rhythm: Rhythm, j: int, margin: float, side: float) -> bool:
    """Whether it is beyond the same hours of all other days. Few hours are, and need a closer look."""
    rise = rhythm.past(j, -1) - rhythm.past(j, -25)  # It must not be over yet.
    above, below = side >= 0 and not rise <= margin, side <= 0 and not -rise <= margin
    if not (margin > 0 and (above or below)):
        return False
    now, days = rhythm.mean(j, 0, SPAN), 0
    for day in range(1, HOURS // 24):
        if not (above or below):
            break
        rise = now - rhythm.mean(j, 24 * day, SPAN)
        if rise == rise:
            above, below, days = above and rise > margin, below and -rise > margin, days + 1
    return (above or below) and 24 * days >= LEAST_HOURS


def take_levels(rhythm: Rhythm, j: int) -> float:
    """Write the earlier means, and their averages by the hour of the day. Returns how many there are."""
    rhythm.write_means(j, SPAN, means)
    all_total = all_count = 0.0
    for hour in range(24):
        total = count = 0.0
        for ago in range(hour if hour >= OWN_START else hour + 24, HOURS - SPAN, 24):
            if means[ago] == means[ago]:
                total, count = total + means[ago], count + 1
        levels[hour], all_total, all_count = total / max(count, 1.0), all_total + total, all_count + count
    levels[ALL] = all_total / max(all_count, 1.0)
    return all_count


def size(now: float, daily: bool, margin: float) -> float:
    """How far the latest mean is from its level, against the furthest that any other was that way."""
    shift, record, squares, count = now - levels[0 if daily else ALL], 0.0, 0.0, 0
    for ago in range(OWN_START, HOURS - SPAN):
        offset = means[ago] - levels[ago % 24 if daily else ALL]
        if offset == offset:
            record = max(record, offset if shift > 0 else -offset)
            squares, count = squares + offset * offset, count + 1
    youth = 1 + YOUTH / count
    return float(abs(shift) / (max(record, SPREADS * sqrt(squares / count)) + margin) / youth)
