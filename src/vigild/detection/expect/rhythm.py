"""Each feature's daily and weekly rhythm, from its hourly means over the last 15 days.

An hour's level is the median of that hour over the last week, which a few bad days do not move. Where the
last two like weekdays both differ from that, the nearer of them stands instead.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import floor

from vigild.art.tables import array_of
from vigild.detection import tuning
from vigild.detection.columns import Table
from vigild.detection.ordered import Ordered
from vigild.detection.stored import current
from vigild.detection.tables import HEADROOM, HOURLY, HOURS, MOST_STEPS, NAN, NONE, ONE, TINY
from vigild.detection.tuning import HOUR

ordered = Ordered(14)


class Rhythm:
    """`history` is a ring of hours, in which `place` is this one's. It is empty for the first hour."""

    def __init__(self, tuned: tuning.Tuning) -> None:
        self.days = min(tuned.rhythm_days, 14)
        self.history: Any = np.zeros((0, 0), np.int16)
        self.table = Table(HOURLY)
        self.columns: Any = cython.cast("Hourly", self.table.columns())
        self.hour = self.place = 0

    def widen(self, count: int) -> None:
        history = np.full((len(self.history), count), NONE, np.int16)
        history[:, : self.table.size] = array_of(self.history)
        self.history = history
        self.table.widen(count)

    def forget(self, j: int) -> None:
        array_of(self.history)[:, j] = NONE
        self.table.clear(j)

    def advance(self, time: float, spacing: float) -> bool:
        """Set the levels for this moment. Returns whether an hour has just ended."""
        hour = int(floor(time / HOUR))
        follows = hour == self.hour + 1
        if hour != self.hour:
            self.close_hour()
            self.open_hour(hour, follows)
        # Where an hour has a single sample, its mean is that of the sample's own moment.
        self.interpolate(self.columns, time / HOUR - hour - 0.5 if spacing < 0.75 * HOUR else 0.0)
        return follows

    def interpolate(self, its: Any, from_middle: float) -> None:
        forward, back = max(from_middle, 0), max(-from_middle, 0)
        for j in range(self.table.places):
            present = its.present[j]
            rise, fall = its.coming[j] - present, its.last[j] - present
            its.level[j] = (
                present + forward * (rise if rise == rise else 0) + back * (fall if fall == fall else 0)
            )

    def note(self, its: Any, forecasts: Any) -> None:
        for j in range(self.table.places):
            value = forecasts.learned[j]
            its.total[j] += value if value == value else 0
            its.samples[j] += ONE if value == value else 0

    def close_hour(self) -> None:
        its = self.columns
        for j in range(self.table.size):
            if its.samples[j]:
                if not len(self.history):
                    self.history = np.full((HOURS, self.table.size), NONE, np.int16)
                mean = its.total[j] / its.samples[j]
                its.zero[j] = its.zero[j] if its.zero[j] == its.zero[j] else mean
                self.keep(j, mean - its.zero[j])
                its.total[j] = its.samples[j] = 0

    def keep(self, j: int, offset: float) -> None:
        """The steps are fitted to the history when it outgrows them, and once in each round of the ring."""
        its = self.columns
        if abs(offset) >= MOST_STEPS * its.step[j] or not self.place:
            before, largest = its.step[j], abs(offset)
            for place in range(HOURS):
                steps = self.history[place, j]
                largest = max(largest, abs(steps * before) if steps != NONE else 0.0)
            its.step[j] = HEADROOM * largest / MOST_STEPS + TINY
            for place in range(HOURS):
                if self.history[place, j] != NONE:
                    self.history[place, j] = whole(self.history[place, j] * before / its.step[j])
        self.history[self.place, j] = whole(offset / its.step[j])

    def open_hour(self, hour: int, follows: bool) -> None:
        """The hours since the last one have no mean, and must not keep that of 15 days before."""
        for _ in range(min(hour - self.hour, len(self.history))):
            self.place = (self.place + 1) % HOURS
            self.history[self.place, :] = NONE
        its, self.hour, self.place = self.columns, hour, (hour % HOURS + HOURS) % HOURS
        for j in range(self.table.size if len(self.history) else 0):
            its.last[j] = its.present[j] if follows else self.level(j, -1)
            its.present[j] = its.coming[j] if follows else self.level(j, 0)
            its.coming[j] = self.level(j, 1)

    def past(self, j: int, hours_on: int) -> float:
        """The mean of an earlier hour, counted from this one, or NaN."""
        return self.mean(j, -hours_on - 1, 1)

    def mean(self, j: int, hours_ago: int, span: int) -> float:
        """Of so many hours that ended so long ago, or NaN."""
        if not len(self.history):
            return NAN
        total, end = 0, self.place - hours_ago
        for place in range(end - span, end):
            steps = self.history[place if place >= 0 else place + HOURS, j]
            if steps == NONE:
                return NAN
            total += steps
        return float(self.columns.zero[j] + total * self.columns.step[j] / span)

    def level(self, j: int, hours_on: int) -> float:
        ordered.clear()
        for day in range(1, self.days + 1):
            ordered.add(self.past(j, hours_on - 24 * day))
        daily = ordered.quantile(0.5)
        week, fortnight = self.past(j, hours_on - 7 * 24), self.past(j, hours_on - 14 * 24)
        if week != week:
            return daily
        if fortnight != fortnight:
            return (2 * daily + week) / 3
        return min(max(daily, min(week, fortnight)), max(week, fortnight))

    def save(self) -> current.Rhythm:
        return current.Rhythm(self.hour, self.table.save(), array_of(self.history))

    def load(self, saved: current.Rhythm) -> None:
        self.hour, self.place, self.history = saved.hour, saved.hour % HOURS, saved.history
        self.table.load(saved.table)


def whole(steps: float) -> int:
    return cython.cast(cython.short, floor(steps + 0.5))  # type: ignore[no-any-return]
