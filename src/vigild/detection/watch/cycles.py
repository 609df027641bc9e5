"""Notice a machine that has stopped cycling: a feature that is either low or high, and stays as it is."""

from typing import Any

import cython

from vigild.detection.clock import Clock
from vigild.detection.columns import Table
from vigild.detection.stored import current
from vigild.detection.tables import CYCLE, ONE, TINY
from vigild.detection.tuning import DAY, Tuning

NEAR = 0.45  # of the mean distance from the mean; to turn, a feature must cross this zone
MOST_BETWEEN = 0.15  # the share of values in that zone, of which noise has about 0.28
LEAST_DUTY = 0.08
REGULAR = 5.0  # the most that a stay may be of the usual one
LOPSIDED = 40.0  # and of the longest on the other side; beyond that, it is a job now and then
ASTRAY = 0.55  # of the way to the other level
LEAST_TURNS = 12  # in a row that look like a machine's
LEAST_STAY = 600.0  # seconds
SHORTEST_STAY = 100.0  # unless it has several samples
LONGEST_STAY = DAY / 4  # beyond which it is the day's rhythm
MEMORY = 2 * DAY
YOUTH, EVERY = 300, 7  # samples; after the first ones, a few are enough to learn the spread from


class Cycles:
    def __init__(self, tuned: Tuning) -> None:
        self.overstay, self.patience = tuned.overstay, tuned.accept_days * DAY
        self.table = Table(CYCLE)
        self.stopped = 0
        self.followed: tuple[int, ...] = ()

    def widen(self, count: int) -> None:
        self.table.widen(count)
        self.columns: Any = cython.cast("Cycle", self.table.columns())

    def forget(self, j: int) -> None:
        self.table.clear(j)

    def accept(self, j: int, shift: float) -> None:
        """The origin has moved."""
        self.columns.centre[j] -= shift

    def watch(self, readings: Any, scales: Any, symptoms: Any, clock: Clock, judging: bool) -> bool:
        """Returns whether a feature has just overstayed."""
        its, before, self.stopped = self.columns, self.stopped, 0
        due = clock.samples < YOUTH or not clock.samples % EVERY
        if due and self.measure(its, readings, scales, symptoms, min(EVERY * clock.passed / MEMORY, 0.05)):
            self.list_followed()
        for j in self.followed:
            if its.followed[j] and counts(its, readings, symptoms, j):
                self.follow(
                    j, min(max(readings.local[j], scales.low[j]), scales.high[j]), clock.passed, judging
                )
        return self.stopped > before

    def measure(self, its: Any, readings: Any, scales: Any, symptoms: Any, least_rate: float) -> float:
        """Learn how the values are spread, and follow the features that have two levels, or have had.

        Returns 0 unless those are others than before.
        """
        changes = 0
        for j in range(self.table.places):
            x, centre, spread, mature = readings.local[j], its.centre[j], its.spread[j], scales.mature[j]
            learns = mature * (1 - its.lingering[j])
            learns = learns if counts(its, readings, symptoms, j) else 0
            offset = min(max(x, scales.low[j]), scales.high[j]) - centre
            offset = offset if learns else 0
            near, above = ONE if abs(offset) <= NEAR * spread else 0, ONE if offset > 0 else 0
            its.samples[j] = samples = its.samples[j] + learns
            rate = learns * max(1 / max(samples, ONE), least_rate)
            its.centre[j] = centre + rate * offset
            its.spread[j] = spread + rate * ((abs(offset) if samples > 1 else 0) - spread) + TINY
            its.between[j] = between = its.between[j] + rate * (near - its.between[j]) + TINY
            its.duty[j] = duty = its.duty[j] + rate * (above - its.duty[j]) + TINY
            followed = mature if has_two_levels(between, duty) | (its.turns[j] > 0) else 0
            changes += abs(followed - its.followed[j])
            its.followed[j] = followed
        return changes

    def list_followed(self) -> None:
        self.followed = tuple([j for j in range(self.table.size) if self.columns.followed[j]])

    def follow(self, j: int, level: float, passed: float, judging: bool) -> None:
        its = self.columns
        its.stay[j] += passed
        longest = its.longest_above[j] if its.above[j] else its.longest_below[j]
        if (level - its.centre[j]) * (1 - 2 * its.above[j]) > NEAR * its.spread[j]:
            self.turn(j, longest, passed)
        # While it lasts unusually long, it teaches nothing.
        its.lingering[j] = its.overstaying[j] = 0
        if judging and its.turns[j] >= LEAST_TURNS and its.stay[j] > longest:
            if its.stay[j] > self.overstay * longest + self.patience or self.is_astray(j, level):
                its.turns[j] = its.samples[j] = 0
            else:
                its.lingering[j] = True
                its.overstaying[j] = its.stay[j] > max(self.overstay * longest + 10 * passed, LEAST_STAY)
                self.stopped += its.overstaying[j] != 0

    def is_astray(self, j: int, level: float) -> bool:
        """Whether it is nearer to the other level, as a drift with spikes is. A machine keeps to its own."""
        its = self.columns
        duty = its.duty[j]
        # The low level has a height of 0, and the high one of 1.
        height = duty + (level - its.centre[j]) * 2 * duty * (1 - duty) / its.spread[j]
        return bool(abs(height - its.above[j]) > ASTRAY and 0 < height < 1)

    def turn(self, j: int, longest: float, passed: float) -> None:
        its = self.columns
        # An overstay only doubles what is usual, so that the next one is reported too.
        longest = (
            2 * longest if its.overstaying[j] else max((1 - its.stay[j] / MEMORY) * longest, its.stay[j])
        )
        if its.above[j]:
            its.longest_above[j] = longest
        else:
            its.longest_below[j] = longest
        its.period[j] += 0.1 * (its.stay[j] - its.period[j])
        its.above[j], its.stay[j] = 1 - its.above[j], 0
        shorter = min(its.longest_above[j], its.longest_below[j])
        regular = max(its.longest_above[j], its.longest_below[j]) < min(
            REGULAR * its.period[j], LOPSIDED * shorter, LONGEST_STAY
        )
        # A counter that is updated out of step with its samples gives two levels too.
        aliased = its.period[j] < min(4 * passed, SHORTEST_STAY)
        cycling = regular and not aliased and has_two_levels(its.between[j], its.duty[j])
        its.turns[j] = min(its.turns[j] + 1, LEAST_TURNS) if cycling else 0

    def save(self) -> current.Cycles:
        return current.Cycles(self.stopped, self.table.save())

    def load(self, saved: current.Cycles) -> None:
        self.stopped = saved.stopped
        self.table.load(saved.table)
        self.list_followed()


def counts(its: Any, readings: Any, symptoms: Any, j: int) -> bool:
    """A symptom's values say nothing of the cycle, unless that has stopped."""
    return (readings.local[j] == readings.local[j]) & ((symptoms.state[j] == 0) | (its.overstaying[j] > 0))  # type: ignore[no-any-return]


def has_two_levels(between: float, duty: float) -> bool:
    return (between < MOST_BETWEEN) & (min(duty, 1 - duty) > LEAST_DUTY)
