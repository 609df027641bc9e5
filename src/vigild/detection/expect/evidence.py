"""Weigh the features' surprises into one score, in which 1 is worth an alert.

There are three ways to reach it: errors of several bands, errors that break their records, or one feature
that stays out of its range.
"""

from typing import Any

from cython.cimports.libc.math import log10, sqrt

from vigild.detection.tuning import Tuning

SLIGHT = 1e-10  # keeps squares from becoming denormal, which is slow


class Evidence:
    def __init__(self, tuned: Tuning) -> None:
        self.least_cap = self.cap = self.record_cap = tuned.cap
        self.threshold, self.cap_share = tuned.threshold, tuned.cap_share
        self.band_crowd, self.record_crowd = tuned.band_crowd, tuned.record_crowd
        self.gain = 1.0
        self.of_bands = self.of_records = self.furthest = 0.0

    def widen(self, count: int) -> None:
        """However many features there are, a few that are far enough off raise an alarm."""
        self.cap = max(self.least_cap, sqrt(self.cap_share * count))

    def take(self, strengths: Any, excesses: Any, mature: Any, count: int) -> None:
        gain, cap, record_cap = self.gain, self.cap, self.record_cap
        features = bands = records = 0.0
        for j in range(count):
            strength, excess = min(strengths[j] * gain, cap), min(excesses[j] * gain, record_cap)
            strength, excess = strength + SLIGHT, excess + SLIGHT
            features += mature[j]
            bands += strength * strength
            records += excess * excess
        self.of_bands = sqrt(bands / ((features + self.band_crowd) * self.threshold**2))
        self.of_records, self.furthest = sqrt(records / (features + self.record_crowd + 1e-9)), 0

    def add_outsider(self, outside: float) -> None:
        self.furthest = max(self.furthest, outside)

    def score(self) -> float:
        alone = 1 + log10(self.furthest) / 2 if self.furthest > 1 else 0.0
        return max(self.of_bands, self.of_records, alone)
