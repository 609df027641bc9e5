"""Notice a feature that has gone missing, or a noisy one that has frozen."""

from typing import Any

import cython

from vigild.detection.clock import Clock
from vigild.detection.columns import Table
from vigild.detection.stored import current
from vigild.detection.tables import ENDLESS, GONE, MISSING, SENSOR, STUCK
from vigild.detection.tuning import DAY, Tuning

LEAST_READINGS = 24
LEAST_MISSING = 20  # samples
LEAST_REPEATS = 40
LEAST_SECONDS = 60.0
NOISY = 0.4  # the share of its readings that differ from the one before


class Sensors:
    def __init__(self, tuned: Tuning) -> None:
        self.overstay, self.patience = tuned.overstay, tuned.accept_days * DAY
        self.table = Table(SENSOR)
        self.failing = self.newest = 0
        self.doubtful = True  # a feature may have been missing

    def widen(self, count: int, samples: int) -> None:
        known, self.newest = self.table.size, samples
        self.table.widen(count)
        self.table["born"][known:] = samples
        self.columns: Any = cython.cast("Sensor", self.table.columns())

    def watch(self, readings: Any, symptoms: Any, rules: Any, clock: Clock, judging: bool) -> bool:
        """Returns whether a feature has just failed."""
        its, self.failing, failed = self.columns, 0, False
        for j in range(self.table.size if self.doubtful else 0):
            if its.absent[j] and readings.fresh[j]:
                its.longest_absent[j] = longest(its.longest_absent[j], its.absent[j], its.failure[j], 1)
                its.absent[j] = its.failure[j] = 0
        self.doubtful = self.count(its, readings, LEAST_READINGS if judging else ENDLESS) != 0
        for j in range(self.table.size if self.doubtful else 0):
            if its.trusted[j]:
                continue
            was = its.failure[j]
            its.absent[j] += 1 - readings.fresh[j]
            if readings.fresh[j]:
                self.judge_repeats(j, clock, symptoms.state[j] != 0)
            elif rules.ignored[j]:
                its.failure[j] = GONE
            elif judging:
                self.judge_absence(j, clock)
            if its.failure[j] in (MISSING, STUCK):
                if (
                    max(its.absent[j], its.repeats[j]) * clock.spacing > self.patience
                    and its.failure[j] == was
                ):
                    its.failure[j] = GONE
                else:
                    self.failing += 1
                    failed |= its.failure[j] != was
        return failed

    def trust(self, readings: Any) -> None:
        """Take the readings as they are, and learn nothing of the sensors."""
        for j in range(self.table.size):
            self.columns.trusted[j] = readings.fresh[j]

    def count(self, its: Any, readings: Any, least_readings: float) -> float:
        """Follow the runs of repeated values. Returns how many features cannot be trusted."""
        doubtful = self.table.size
        for j in range(self.table.places):
            fresh, changed, failure = readings.fresh[j], readings.changed[j], its.failure[j]
            repeats, seen = its.repeats[j], its.readings[j]
            its.longest_repeats[j] = usual = longest(its.longest_repeats[j], repeats, failure, changed)
            its.failure[j] = failure * (1 - changed)
            its.repeats[j] = repeats = (repeats + fresh) * (1 - changed)
            its.changes[j] = changes = its.changes[j] + changed
            frozen = (seen >= least_readings) & (changes > NOISY * seen) & (repeats > 2 * usual + 4)
            its.trusted[j] = trusted = 0 if frozen else fresh
            its.readings[j] = seen + trusted
            doubtful -= trusted
        return doubtful

    def judge_repeats(self, j: int, clock: Clock, has_symptom: bool) -> None:
        """A value that has jumped to 0, or to its limit, is already told as that."""
        its = self.columns
        enough = its.repeats[j] > max(self.overstay * its.longest_repeats[j], LEAST_REPEATS)
        if enough and its.repeats[j] * clock.spacing > LEAST_SECONDS and not its.failure[j]:
            its.failure[j] = GONE if has_symptom else STUCK

    def judge_absence(self, j: int, clock: Clock) -> None:
        its = self.columns
        absent = its.absent[j]
        enough = absent > max(self.overstay * its.longest_absent[j], LEAST_MISSING)
        known = its.readings[j] >= LEAST_READINGS and its.failure[j] not in (GONE, MISSING)
        if enough and known and absent * clock.spacing >= LEAST_SECONDS:
            renamed = its.born[j] < self.newest >= clock.samples - 2 * absent
            its.failure[j] = GONE if renamed else MISSING

    def save(self) -> current.Sensors:
        return current.Sensors(self.failing, self.newest, self.table.save())

    def load(self, saved: current.Sensors) -> None:
        self.failing, self.newest = saved.failing, saved.newest
        self.table.load(saved.table)


def longest(usual: float, run: float, failure: float, ended: float) -> float:
    """A run that was a failure only doubles what is usual, so that the next one is reported too."""
    return max(usual, ended * (2 * usual + 1 if failure else run))
