"""Each feature's daily and weekly rhythm, from its hourly means over the last 15 days.

An hour's level is the median of that hour over the last week, which a few bad days do not move. Where the
last two like weekdays both differ from that, the nearer of them stands instead.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import floor
from numpy.typing import NDArray

from vigild.art.tables import start_of
from vigild.detection import tuning
from vigild.detection.columns import Table
from vigild.detection.ordered import Ordered
from vigild.detection.stored import current
from vigild.detection.tables import HEADROOM, HOURLY, HOURS, MOST_STEPS, NAN, NONE, ONE, TINY
from vigild.detection.tuning import HOUR

ordered = Ordered()


class Rhythm:
    """`history` has a row for each hour, in a ring, and `place` is this one's. It begins after the first."""

    def __init__(self, tuned: tuning.Tuning) -> None:
        self.days = min(tuned.rhythm_days, 14)
        self.hold(np.zeros((0, 0), np.int16))
        self.table = Table(HOURLY)
        self.hour = self.place = 0

    def hold(self, history: NDArray[np.int16]) -> None:
        self.array, self.begun = history, len(history) > 0
        self.history: Any = cython.cast("Steps", start_of(history.reshape(-1, copy=False), np.int16))

    def widen(self, count: int) -> None:
        history = np.full((len(self.array), count), NONE, np.int16)
        history[:, : self.table.size] = self.array
        self.hold(history)
        self.table.widen(count)
        self.columns: Any = cython.cast("Hourly", self.table.columns())

    def forget(self, j: int) -> None:
        self.array[:, j] = NONE
        self.table.clear(j)

    def advance(self, time: float, spacing: float) -> bool:
        """Set the levels for this moment. Returns whether an hour has just ended."""
        hour = self.hour if 0 <= time / HOUR - self.hour < 1 else int(floor(time / HOUR))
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
                if not self.begun:
                    self.hold(np.full((HOURS, self.table.size), NONE, np.int16))
                mean = its.total[j] / its.samples[j]
                its.zero[j] = its.zero[j] if its.zero[j] == its.zero[j] else mean
                self.keep(j, mean - its.zero[j])
                its.total[j] = its.samples[j] = 0

    def keep(self, j: int, offset: float) -> None:
        """The steps are fitted to the history when it outgrows them, and once in each round of the ring."""
        its, size = self.columns, self.table.size
        if abs(offset) >= MOST_STEPS * its.step[j] or not self.place:
            before, largest = its.step[j], abs(offset)
            for place in range(HOURS):
                steps = self.history[place * size + j]
                largest = max(largest, abs(steps * before) if steps != NONE else 0.0)
            its.step[j] = HEADROOM * largest / MOST_STEPS + TINY
            for place in range(HOURS):
                if self.history[place * size + j] != NONE:
                    self.history[place * size + j] = whole(
                        self.history[place * size + j] * before / its.step[j]
                    )
        self.history[self.place * size + j] = whole(offset / its.step[j])

    def open_hour(self, hour: int, follows: bool) -> None:
        """The hours since the last one have no mean, and must not keep that of 15 days before."""
        for _ in range(min(hour - self.hour, HOURS) if self.begun else 0):
            self.place = (self.place + 1) % HOURS
            for j in range(self.table.size):
                self.history[self.place * self.table.size + j] = NONE
        its, self.hour, self.place = self.columns, hour, (hour % HOURS + HOURS) % HOURS
        if not self.begun:
            return
        if not follows:
            self.write_levels(its.present, -1)
            self.write_levels(its.coming, 0)
        for j in range(self.table.size):
            its.last[j], its.present[j] = its.present[j], its.coming[j]
        self.write_levels(its.coming, 1)

    def past(self, j: int, hours_on: int) -> float:
        """The mean of an earlier hour, counted from this one, or NaN."""
        steps = self.steps(j, -hours_on) if self.begun else NONE
        return NAN if steps == NONE else self.in_units(j, steps, 1)

    def mean(self, j: int, hours_ago: int, span: int) -> float:
        """Of so many hours that ended so long ago, or NaN."""
        if not self.begun:
            return NAN
        total = 0
        for ago in range(hours_ago + 1, hours_ago + span + 1):
            steps = self.steps(j, ago)
            if steps == NONE:
                return NAN
            total += steps
        return self.in_units(j, total, span)

    def write_means(self, j: int, span: int, means: Any) -> None:
        """As `mean`, for each number of hours ago that the history has room for."""
        total = run = 0
        for ago in range(1, HOURS):
            total += self.steps(j, ago) - (self.steps(j, ago - span) if ago > span else 0)
            run = run + 1 if self.steps(j, ago) != NONE else 0
            if ago >= span:
                means[ago - span] = self.in_units(j, total, span) if run >= span else NAN

    def in_units(self, j: int, steps: int, hours: int) -> float:
        return float(self.columns.zero[j] + steps * self.columns.step[j] / hours)

    def steps(self, j: int, hours_ago: int) -> int:
        place = self.place - hours_ago
        return int(self.history[(place if place >= 0 else place + HOURS) * self.table.size + j])

    def write_levels(self, levels: Any, hours_on: int) -> None:
        for start in range(0, self.table.size, 24):  # as many as `ordered` has columns
            columns = min(self.table.size - start, 24)
            for day in range(self.days):
                for column in range(columns):
                    ordered.coming[day][column] = self.past(start + column, hours_on - 24 * (day + 1))
            ordered.sort(self.days, self.days // 2 + 2)
            for column in range(columns):
                levels[start + column] = self.level(start + column, hours_on, ordered.quantile(0.5, column))

    def level(self, j: int, hours_on: int, daily: float) -> float:
        week, fortnight = self.past(j, hours_on - 7 * 24), self.past(j, hours_on - 14 * 24)
        if week != week:
            return daily
        if fortnight != fortnight:
            return (2 * daily + week) / 3
        return min(max(daily, min(week, fortnight)), max(week, fortnight))

    def save(self) -> current.Rhythm:
        return current.Rhythm(self.hour, self.table.save(), self.array)

    def load(self, saved: current.Rhythm) -> None:
        self.hour, self.place = saved.hour, saved.hour % HOURS
        self.hold(saved.history)
        self.table.load(saved.table)


def whole(steps: float) -> int:
    return cython.cast(cython.short, floor(steps + 0.5))  # type: ignore[no-any-return]
