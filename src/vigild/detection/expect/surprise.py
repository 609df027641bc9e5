"""How far each feature is from what was expected, against how far it usually is.

A feature has four errors, each a moving average:

    sudden     value - prediction, over a sample or two
    sustained  value - prediction, over about ten
    drift      value - usual level
    rough      the square root of its steps, less the usual one
"""

from typing import Any

import numpy as np
from cython.cimports.libc.math import sqrt

from vigild.art.tables import array_of
from vigild.detection import tables
from vigild.detection.expect.evidence import Evidence
from vigild.detection.stored import current
from vigild.detection.tables import DRIFT, ROUGH, SUDDEN, SUSTAINED
from vigild.detection.tuning import Tuning

TINY = 1e-30
UNSCALED, FLIPPED = 2.0, 20.0  # how far outside a feature that has never moved is taken to be, and a flag
ABRUPT = 1.5  # bands
SLOW_SAMPLES = 100.0  # seconds apart, at which a flag cannot wait for a second sample


class Surprises:
    def __init__(self, tuned: Tuning) -> None:
        self.rates = [tuned.sudden_rate, tuned.sustained_rate, tuned.drift_rate, tuned.rough_rate]
        self.level_rate, self.score_rate, self.lasting = (
            1 / tuned.level_samples,
            tuned.score_rate,
            tuned.lasting,
        )
        self.margin = 1 / tuned.vigilance - 1  # the ranges beyond its range at which a category lets go
        self.table: Any = np.zeros(0, tables.SURPRISE)
        self.errors: Any = np.zeros((0, 4))
        self.evidence = Evidence(tuned)
        self.mean = self.score = self.strongest = 0.0
        self.longest_run = self.flag_lasting = 0

    def widen(self, count: int) -> None:
        self.evidence.widen(count)
        self.table, self.errors = tables.grown(self.table, count), tables.grown(self.errors, count)

    def calm_down(self, j: int) -> None:
        roughness = self.table[j].roughness + self.errors[j, ROUGH]
        array_of(self.table)[j] = array_of(self.errors)[j] = 0
        self.table[j].roughness, self.mean = roughness, 0

    def measure(
        self,
        readings: Any,
        sensors: Any,
        forecasts: Any,
        scales: Any,
        bands: Any,
        symptoms: Any,
        rules: Any,
        spacing: float,
    ) -> None:
        self.strongest = 0
        self.longest_run, self.flag_lasting = 0, 1 if spacing > SLOW_SAMPLES else 2
        for j in range(len(self.table)):
            self.table[j].strength = self.table[j].excess = self.table[j].confirmed = 0
            if not readings[j].fresh:
                continue
            x, forecast, scale = readings[j].level, forecasts[j], scales[j]
            self.table[j].offset = x - forecast.usual
            if sensors[j].trusted:
                self.follow_errors(j, x, readings[j].step, forecast, scale, symptoms[j].state != 0)
            expected = forecast.usual + self.table[j].anchor
            matters = scale.mature and abs(x - expected) >= max(
                rules[j].least, rules[j].least_share * abs(expected)
            )
            if matters and sensors[j].trusted:
                self.compare(j, bands, rules[j].side)
            self.follow_range(j, x if matters else scale.low, scale, readings[j].counted, forecast.run == 1)
            if not (symptoms[j].state or self.table[j].run or self.table[j].strength > 1):
                self.table[j].anchor = forecast.predicted - forecast.usual if self.table[j].excess < 1 else 0

    def follow_errors(self, j: int, x: float, step: float, forecast: Any, scale: Any, held: bool) -> None:
        error, offset, width = x - forecast.predicted, x - forecast.usual, scale.high - scale.low
        if forecast.run == 1:
            self.errors[j, SUDDEN] = self.errors[j, SUSTAINED] = 0
        self.errors[j, SUDDEN] += self.rates[SUDDEN] * (error - self.errors[j, SUDDEN]) + TINY
        self.errors[j, SUSTAINED] += self.rates[SUSTAINED] * (error - self.errors[j, SUSTAINED]) + TINY
        # The slow errors are bounded, so that they do not outlast a huge fault by hundreds of samples.
        drift = self.errors[j, DRIFT] + self.rates[DRIFT] * (offset - self.errors[j, DRIFT]) + TINY
        reach = abs(offset) + width
        self.errors[j, DRIFT] = min(max(drift, -reach), reach) if scale.mature else drift
        rough = sqrt(min(step, 4 * width) if scale.blocks else 0.0) - self.table[j].roughness
        self.errors[j, ROUGH] += self.rates[ROUGH] * (rough - self.errors[j, ROUGH]) + TINY
        if not held:
            self.table[j].roughness += max(self.level_rate, 1.0 / forecast.samples) * rough + TINY

    def compare(self, j: int, bands: Any, side: int) -> None:
        strength = excess = 0.0
        for band in range(4):
            error = self.errors[j, band]
            if side and (band == ROUGH or error * side < 0 or self.table[j].offset * side < 0):
                continue
            size = max(error * bands[j, band].up, -error * bands[j, band].down)
            strength, excess = (size, excess) if band == SUDDEN else (strength, max(excess, size))
        self.table[j].strength, self.table[j].excess = strength, excess
        self.table[j].outward = 0 < self.errors[j, SUDDEN] / (self.table[j].offset + TINY) < 2
        self.strongest = max(self.strongest, strength)

    def follow_range(self, j: int, x: float, scale: Any, counted: bool, after_gap: bool) -> None:
        beyond, width = max(x - scale.high, scale.low - x) * self.evidence.gain, scale.high - scale.low
        if beyond <= self.margin * width * scale.doubt:
            # A fault may dip into the range now and then.
            self.table[j].outside, self.table[j].run = 0, max(min(self.table[j].run, self.lasting) - 1, 0)
            self.table[j].abrupt &= self.table[j].run > 0
            return
        if self.table[j].run < self.lasting and (after_gap or not width or self.table[j].strength > ABRUPT):
            self.table[j].abrupt = True
        self.table[j].run = min(self.table[j].run + 1, 1000)
        self.table[j].outside = (
            FLIPPED if not counted else beyond / (self.margin * width) if width else UNSCALED
        )
        if self.table[j].abrupt:
            self.longest_run = max(self.longest_run, self.table[j].run)
            needed = self.flag_lasting if not counted else self.lasting if width else self.lasting - 1
            self.table[j].confirmed = self.table[j].run >= needed

    def weigh(self, scales: Any) -> float:
        """The evidence of all features. `score` is the same above 1, and steadier below."""
        self.evidence.clear()
        for j in range(len(self.table)):
            if scales[j].mature:
                self.evidence.add(self.table[j].strength, self.table[j].excess)
                if self.table[j].confirmed:
                    self.evidence.add_outsider(self.table[j].outside)
        evidence, blend = self.evidence.score(), (self.evidence.of_bands() + self.evidence.of_records()) / 2
        self.mean += self.score_rate * (blend - self.mean)
        self.score = evidence if evidence > 1 else min(0.7 * blend + 0.3 * self.mean, 1.0)
        return evidence

    def save(self) -> current.Surprises:
        return current.Surprises(self.mean, self.score, array_of(self.table), array_of(self.errors))

    def load(self, saved: current.Surprises) -> None:
        self.mean, self.score, self.table, self.errors = saved.mean, saved.score, saved.table, saved.errors
