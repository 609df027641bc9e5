"""Weigh the features' surprises into one score, in which 1 is worth an alert.

There are three ways to reach it: errors of several bands, errors that break their records, or one feature
that stays out of its range.
"""

from cython.cimports.libc.math import log10, sqrt

from vigild.detection.tuning import Tuning


class Evidence:
    def __init__(self, tuned: Tuning) -> None:
        self.least_cap = self.cap = self.record_cap = tuned.cap
        self.threshold, self.cap_share = tuned.threshold, tuned.cap_share
        self.band_crowd, self.record_crowd = tuned.band_crowd, tuned.record_crowd
        self.gain = 1.0
        self.clear()

    def widen(self, count: int) -> None:
        """However many features there are, a few that are far enough off raise an alarm."""
        self.cap = max(self.least_cap, sqrt(self.cap_share * count))

    def clear(self) -> None:
        self.features = self.strengths = self.excesses = self.furthest = 0.0

    def add(self, strength: float, excess: float) -> None:
        strength, excess = min(strength * self.gain, self.cap), min(excess * self.gain, self.record_cap)
        self.features += 1
        self.strengths += strength * strength
        self.excesses += excess * excess

    def add_outsider(self, outside: float) -> None:
        self.furthest = max(self.furthest, outside)

    def of_bands(self) -> float:
        return float(sqrt(self.strengths / (self.features + self.band_crowd))) / self.threshold

    def of_records(self) -> float:
        return float(sqrt(self.excesses / (self.features + self.record_crowd + 1e-9)))

    def score(self) -> float:
        alone = 1 + log10(self.furthest) / 2 if self.furthest > 1 else 0.0
        return max(self.of_bands(), self.of_records(), alone)
