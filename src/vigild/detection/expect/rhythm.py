"""Each feature's daily and weekly rhythm, from its hourly means over the last 15 days.

An hour's level is the median of that hour over the last week, which a few bad days do not move. Where the
last two like weekdays both differ from that, the nearer of them stands instead.
"""

from typing import Any

import numpy as np
from cython.cimports.libc.math import floor

from vigild.art.tables import array_of
from vigild.detection import tuning
from vigild.detection.ordered import Ordered
from vigild.detection.stored import current
from vigild.detection.tuning import HOUR

HOURS = 15 * 24
LAST, THIS, NEXT, TOTAL, COUNT, ORIGIN = 0, 1, 2, 3, 4, 5  # the columns of `now`
NAN = float("nan")


class Rhythm:
    """`history` is a ring of hours, less each feature's origin so that single precision is enough."""

    def __init__(self, tuned: tuning.Tuning) -> None:
        self.days = min(tuned.rhythm_days, 14)
        self.history: Any = np.zeros((0, 0), np.float32)
        self.now: Any = np.zeros((0, 6))
        self.hour, self.side, self.share = 0, LAST, 0.0
        self.ordered = Ordered()

    def widen(self, count: int) -> None:
        more = count - len(self.now)
        self.now = np.vstack([array_of(self.now), np.tile([NAN, NAN, NAN, 0, 0, NAN], (more, 1))])
        self.history = np.pad(array_of(self.history), ((0, 0), (0, more)), constant_values=NAN)

    def forget(self, j: int) -> None:
        array_of(self.history)[:, j] = NAN
        array_of(self.now)[j] = NAN, NAN, NAN, 0, 0, NAN

    def advance(self, time: float, spacing: float) -> bool:
        """Returns whether an hour has just ended."""
        hour = int(floor(time / HOUR))
        # Where an hour has a single sample, its mean is that of the sample's own moment.
        from_middle = time / HOUR - hour - 0.5 if spacing < 0.75 * HOUR else 0.0
        self.side, self.share = NEXT if from_middle > 0 else LAST, abs(from_middle)
        if hour == self.hour:
            return False
        follows = hour == self.hour + 1
        for j in range(len(self.now)):
            self.close_hour(j)
        self.hour = hour
        for j in range(len(self.now) if len(self.history) else 0):
            self.now[j, LAST] = self.now[j, THIS] if follows else self.level(j, -1)
            self.now[j, THIS] = self.now[j, NEXT] if follows else self.level(j, 0)
            self.now[j, NEXT] = self.level(j, 1)
        return follows

    def close_hour(self, j: int) -> None:
        if self.now[j, COUNT]:
            if not len(self.history):
                self.history = np.full((HOURS, len(self.now)), NAN, np.float32)
            mean = self.now[j, TOTAL] / self.now[j, COUNT]
            if self.now[j, ORIGIN] != self.now[j, ORIGIN]:
                self.now[j, ORIGIN] = mean
            self.history[self.place(0), j] = mean - self.now[j, ORIGIN]
            self.now[j, TOTAL] = self.now[j, COUNT] = 0

    def place(self, hours_on: int) -> int:
        return ((self.hour + hours_on) % HOURS + HOURS) % HOURS

    def past(self, j: int, hours_on: int) -> float:
        """The mean of the hour that is so many from this one, or NaN."""
        if not len(self.history):
            return NAN
        return float(self.history[self.place(hours_on), j] + self.now[j, ORIGIN])

    def level(self, j: int, hours_on: int) -> float:
        self.ordered.clear()
        for day in range(1, self.days + 1):
            self.ordered.add(self.past(j, hours_on - 24 * day))
        daily = self.ordered.quantile(0.5)
        week, fortnight = self.past(j, hours_on - 7 * 24), self.past(j, hours_on - 14 * 24)
        if week != week:
            return daily
        if fortnight != fortnight:
            return (2 * daily + week) / 3
        return min(max(daily, min(week, fortnight)), max(week, fortnight))

    def at(self, j: int) -> float:
        """The level for this moment, or NaN if this hour has not been seen."""
        here, beside = self.now[j, THIS], self.now[j, self.side]
        level: float = here + self.share * (beside - here) if beside == beside else here
        return level

    def note(self, j: int, value: float) -> None:
        self.now[j, TOTAL] += value
        self.now[j, COUNT] += 1

    def save(self) -> current.Rhythm:
        return current.Rhythm(self.hour, array_of(self.now), array_of(self.history))

    def load(self, saved: current.Rhythm) -> None:
        self.hour, self.now, self.history = saved.hour, saved.now, saved.history
