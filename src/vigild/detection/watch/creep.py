"""Notice a leak so slow that the usual level and the range would follow it step by step.

A rhythm comes back and a leak does not. So a feature creeps once it has moved one way several times further
than it has ever moved the other.
"""

from typing import Any

import cython

from vigild.detection.clock import Clock
from vigild.detection.columns import Table
from vigild.detection.stored import current
from vigild.detection.tables import CREEP, DUST, ONE
from vigild.detection.tuning import DAY, Tuning

LEAST_SHARE = 0.1  # of its level
EVERY = 8  # samples


class Creeps:
    def __init__(self, tuned: Tuning) -> None:
        self.ratio, self.patience, self.memory = tuned.creep, tuned.accept_days * DAY, tuned.range_days * DAY
        self.table = Table(CREEP)
        self.creeping = 0

    def widen(self, count: int) -> None:
        self.table.widen(count)
        self.columns: Any = cython.cast("Creep", self.table.columns())

    def watch(
        self,
        readings: Any,
        forecasts: Any,
        surprises: Any,
        scales: Any,
        symptoms: Any,
        rules: Any,
        clock: Clock,
        warm: bool,
    ) -> bool:
        """Returns whether a feature has just begun to count as creeping."""
        if clock.samples % EVERY:
            return False
        its, self.creeping, found = self.columns, 0, False
        fading = min(EVERY * clock.passed / self.memory, 1.0)
        if not self.swing(its, readings, forecasts, surprises, scales, symptoms, fading):
            return False
        for j in range(self.table.size):
            if its.way[j]:
                self.follow(j, forecasts.slow[j], clock.elapsed)
            elif its.leaning[j] and its.leaning[j] != -rules.side[j]:
                if warm and clock.elapsed > DAY and not rules.ignored[j]:
                    its.way[j], its.moved[j], found = its.leaning[j], clock.elapsed, True
                else:  # What crept in the first day may go on.
                    its.rise[j] = its.fall[j] = max(its.rise[j], its.fall[j])
            self.creeping += its.way[j] != 0
        return found

    def swing(
        self,
        its: Any,
        readings: Any,
        forecasts: Any,
        surprises: Any,
        scales: Any,
        symptoms: Any,
        fading: float,
    ) -> float:
        """Swings fade, so that growth over months is no leak, and an old upheaval hides none.

        Returns 0 unless a feature leans one way, or creeps.
        """
        count, ratio = 0, self.ratio
        for j in range(self.table.places):
            level, band, way = forecasts.slow[j], scales.tolerance[j], its.way[j]
            old_top, old_bottom, rise, fall = its.top[j], its.bottom[j], its.rise[j], its.fall[j]
            afresh = (
                (its.begun[j] == 0)
                | (forecasts.run[j] <= EVERY)
                | (symptoms.state[j] > 0)
                | (abs(forecasts.fast[j] - level) > 2 * band)
            )
            top = level if afresh else max(old_top + fading * (level - old_top), level)
            bottom = level if afresh else min(old_bottom + fading * (level - old_bottom), level)
            its.top[j], its.bottom[j] = old_top if way else top, old_bottom if way else bottom
            its.rise[j] = rise = max(rise * (1 - fading / 4), level - bottom)
            its.fall[j] = fall = max(fall * (1 - fading / 4), top - level)
            whole = readings.origin[j] + level
            least = max(surprises.least[j], LEAST_SHARE * abs(whole), 3 * band + DUST)
            leaning = -ONE if top - level > ratio * rise + least else 0
            its.leaning[j] = leaning = ONE if level - bottom > ratio * fall + least else leaning
            its.begun[j] = scales.mature[j]
            count += abs(leaning) + abs(way)
        return count

    def begin(self, j: int, start: float, level: float, way: float, elapsed: float) -> bool:
        """Follow a drift that was found otherwise. Returns False if it already is."""
        its = self.columns
        if its.way[j] * way > 0:
            return False
        if (level - start) * way > 0:
            its.top[j], its.bottom[j] = max(start, level), min(start, level)
            its.way[j], its.moved[j] = 1 if way > 0 else -1, elapsed
            self.creeping += 1
        return True

    def forget(self, j: int) -> None:
        self.columns.way[j] = self.columns.begun[j] = 0

    def follow(self, j: int, level: float, elapsed: float) -> None:
        """It lasts until it is half undone, or has stood still for days."""
        its = self.columns
        start = its.bottom[j] if its.way[j] > 0 else its.top[j]
        share = its.way[j] * (level - start) / (its.top[j] - its.bottom[j])
        if share > 1.05:
            its.top[j], its.bottom[j], its.moved[j] = max(level, start), min(level, start), elapsed
        elif share < 0.5 or elapsed - its.moved[j] > self.patience:
            # It may have been the first turn of a rhythm, so for now only a larger one counts.
            its.rise[j] = its.fall[j] = (its.top[j] - its.bottom[j]) / 3
            self.forget(j)

    def save(self) -> current.Creeps:
        return current.Creeps(self.creeping, self.table.save())

    def load(self, saved: current.Creeps) -> None:
        self.creeping = saved.creeping
        self.table.load(saved.table)
