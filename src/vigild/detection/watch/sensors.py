"""Notice a feature that has gone missing, or a noisy one that has frozen."""

from typing import Any

import numpy as np

from vigild.art.tables import array_of
from vigild.detection import tables
from vigild.detection.clock import Clock
from vigild.detection.stored import current
from vigild.detection.tables import GONE, MISSING, STUCK, WORKING
from vigild.detection.tuning import DAY, Tuning

LEAST_READINGS = 24
LEAST_MISSING = 20  # samples
LEAST_REPEATS = 40
LEAST_SECONDS = 60.0
NOISY = 0.4  # the share of its readings that differ from the one before


class Sensors:
    def __init__(self, tuned: Tuning) -> None:
        self.overstay, self.patience = tuned.overstay, tuned.accept_days * DAY
        self.table: Any = np.zeros(0, tables.SENSOR)
        self.failing = self.newest = 0

    def widen(self, count: int, samples: int) -> None:
        if count > len(self.table):
            self.newest = samples
        self.table = tables.grown(self.table, count, born=samples)

    def watch(self, readings: Any, symptoms: Any, rules: Any, clock: Clock, judging: bool) -> bool:
        """Returns whether a feature has just failed."""
        self.failing, failed = 0, False
        for j in range(len(self.table)):
            was = self.table[j].failure
            if readings[j].fresh:
                self.take(j, readings[j].changed, symptoms[j].state != 0, judging, clock.spacing)
            else:
                self.miss(j, clock, judging, rules[j].ignored)
            if self.table[j].failure in (MISSING, STUCK):
                runs = max(self.table[j].absent, self.table[j].repeats)
                if runs * clock.spacing > self.patience and self.table[j].failure == was:
                    self.table[j].failure = GONE
                else:
                    self.failing += 1
                    failed |= self.table[j].failure != was
        return failed

    def trust(self, readings: Any) -> None:
        """Take the readings as they are, and learn nothing of the sensors."""
        for j in range(len(self.table)):
            self.table[j].trusted = readings[j].fresh

    def take(self, j: int, changed: bool, has_symptom: bool, judging: bool, spacing: float) -> None:
        its = self.table[j]
        # A failure only doubles what is usual, so that the next one is reported too.
        if its.absent:
            its.longest_absent = max(
                its.longest_absent, 2 * its.longest_absent + 1 if its.failure else its.absent
            )
            its.absent, its.failure = 0, WORKING
        if changed:
            usual = its.longest_repeats
            its.longest_repeats = max(usual, 2 * usual + 1 if its.failure else its.repeats)
            its.repeats, its.failure = 0, WORKING
            its.changes += 1
        else:
            its.repeats += 1
        noisy = judging and its.readings >= LEAST_READINGS and its.changes > NOISY * its.readings
        its.trusted = not (noisy and its.repeats > 2 * its.longest_repeats + 4)
        its.readings += its.trusted
        # A value that has jumped to 0, or to its limit, is already told as that.
        if not its.trusted and its.repeats > max(
            self.overstay * its.longest_repeats, LEAST_REPEATS, LEAST_SECONDS / (spacing + 1e-9)
        ):
            its.failure = its.failure or (GONE if has_symptom else STUCK)
        self.table[j] = its

    def miss(self, j: int, clock: Clock, judging: bool, ignored: bool) -> None:
        its = self.table[j]
        its.trusted, its.absent = False, min(its.absent + 1, 2**30)
        limit = max(self.overstay * its.longest_absent, LEAST_MISSING)
        if ignored:
            its.failure = GONE
        elif judging and its.failure != GONE and its.readings >= LEAST_READINGS and its.absent > limit:
            renamed = its.born < self.newest >= clock.samples - 2 * its.absent
            if its.failure != MISSING and its.absent * clock.spacing >= LEAST_SECONDS:
                its.failure = GONE if renamed else MISSING
        self.table[j] = its

    def save(self) -> current.Sensors:
        return current.Sensors(self.failing, self.newest, array_of(self.table))

    def load(self, saved: current.Sensors) -> None:
        self.failing, self.newest, self.table = saved.failing, saved.newest, saved.table
