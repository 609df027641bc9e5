"""How far each feature is from what was expected, against how far it usually is.

A feature has four errors, each a moving average:

    sudden     value - prediction, over a sample or two
    sustained  value - prediction, over about ten
    drift      value - usual level
    rough      the square root of its steps, less the usual one
"""

from typing import Any

import cython
from cython.cimports.libc.math import sqrt

from vigild.detection.clock import Clock
from vigild.detection.columns import Table
from vigild.detection.expect.bands import Bands
from vigild.detection.expect.evidence import Evidence
from vigild.detection.stored import current
from vigild.detection.tables import ENDLESS, ERROR, LARGEST, ONE, SURPRISE, TINY
from vigild.detection.tuning import Tuning

UNSCALED, FLIPPED = 2.0, 20.0  # how far outside a feature that has never moved is taken to be, and a flag
STIRRED = 0.7  # bands; the value counts only if it has come by a step, so that growth sets no records
ABRUPT = 1.5  # bands
PLAIN_JUMP = 4.0  # bands; one feature that is so far off raises no alarm among many, but may have a name
UNHEARD_OF = 5.0  # records
SLOW_SAMPLES = 100.0  # seconds apart, at which a flag cannot wait for a second sample


class Surprises:
    def __init__(self, tuned: Tuning) -> None:
        self.sudden_rate, self.slow_rate = tuned.sudden_rate, tuned.slow_rate
        self.rough_rate = tuned.rough_rate
        self.level_rate, self.score_rate = 1 / tuned.level_samples, tuned.score_rate
        self.lasting, self.far, self.calm = tuned.lasting, tuned.far, tuned.calm
        self.margin = 1 / tuned.vigilance - 1  # the ranges beyond its range at which a category lets go
        self.table, self.error_table = Table(SURPRISE), Table(ERROR)
        self.evidence, self.has_least = Evidence(tuned), True
        self.mean = self.score = self.jumps = self.furthest = self.longest_run = 0.0

    def widen(self, count: int) -> None:
        for part in self.evidence, self.table, self.error_table:
            part.widen(count)
        self.columns: Any = cython.cast("Surprise", self.table.columns())
        self.errors: Any = cython.cast("Error", self.error_table.columns())

    def configure(self, gain: float) -> None:
        """The rules may have changed too."""
        self.evidence.gain, self.has_least = gain, True

    def forget(self, j: int) -> None:
        self.table.clear(j)
        self.error_table.clear(j)

    def calm_down(self, j: int) -> None:
        roughness = self.columns.roughness[j] + self.errors.rough[j]
        self.forget(j)
        self.columns.roughness[j], self.mean = roughness, 0

    def measure(
        self, readings: Any, sensors: Any, forecasts: Any, scales: Any, bands: Bands, symptoms: Any,
        rules: Any, clock: Clock,
    ) -> None:  # fmt: skip
        its, self.longest_run, self.furthest = self.columns, 0, 0
        self.follow_errors(its, self.errors, readings, sensors, forecasts, scales, symptoms)
        self.compare(its, self.errors, sensors, scales, bands.ups, bands.downs, rules)
        if self.is_afresh(forecasts):
            self.spare_ordinary(its, readings, scales)
        if self.has_least:
            self.has_least = self.find_least(its, readings, forecasts, rules) > 0
        if self.place(its, readings, forecasts, scales, symptoms, clock.passed):
            for j in range(self.table.size):
                if its.beyond[j] + its.run[j] > 0:
                    its.confirmed[j] = 0
                    if not readings.fresh[j]:
                        continue
                    width = scales.high[j] - scales.low[j]
                    flag = not readings.counted[j] or not (width or readings.level[j])
                    self.follow_run(j, width, flag, forecasts.run[j] == 1, scales.doubt[j], clock.spacing)

    def follow_errors(
        self, its: Any, errors: Any, readings: Any, sensors: Any, forecasts: Any, scales: Any, symptoms: Any
    ) -> None:
        sudden_rate, slow_rate = self.sudden_rate, self.slow_rate
        rough_rate, level_rate = self.rough_rate, self.level_rate
        for j in range(self.table.places):
            x, usual, trusted = readings.local[j], forecasts.usual[j], sensors.trusted[j]
            errors.value[j] = x = x if x == x else usual
            error, width = x - forecasts.predicted[j], scales.high[j] - scales.low[j]
            its.offset[j] = offset = x - usual
            kept = 1 - trusted if forecasts.run[j] == 1 else ONE
            sudden, sustained, drift = (
                kept * errors.sudden[j],
                kept * errors.sustained[j],
                kept * errors.drift[j],
            )
            errors.sudden[j] = sudden + trusted * sudden_rate * (error - sudden) + TINY
            errors.sustained[j] = sustained + trusted * slow_rate * (error - sustained) + TINY
            # The slow errors are bounded, so that they do not outlast a huge fault by hundreds of samples.
            reach = abs(offset) + width if scales.mature[j] else ENDLESS
            errors.drift[j] = min(max(drift + trusted * slow_rate * (offset - drift) + TINY, -reach), reach)
            step = min(readings.step[j], 4 * width if width else ENDLESS)
            step = step if scales.blocks[j] else 0
            root = sqrt(step)
            rough = root - its.roughness[j]
            errors.rough[j] += trusted * rough_rate * (rough - errors.rough[j]) + TINY
            rate = trusted * max(level_rate, forecasts.share[j])
            its.roughness[j] += (0 if symptoms.state[j] else rate * rough) + TINY

    def compare(
        self, its: Any, errors: Any, sensors: Any, scales: Any, ups: Any, downs: Any, rules: Any
    ) -> None:
        """Where only one side matters, the other and the roughness do not count."""
        for j in range(self.table.places):
            side, offset, counts = rules.side[j], its.offset[j], sensors.trusted[j]
            counts = 0 if offset * side < 0 else counts
            up, down = 0 if side < 0 else counts, 0 if side > 0 else counts
            its.strength[j] = strength = size(errors.sudden[j], up * ups.sudden[j], down * downs.sudden[j])
            value = errors.value[j] - (scales.high[j] + scales.low[j]) / 2
            its.excess[j] = max(
                size(errors.sustained[j], up * ups.sustained[j], down * downs.sustained[j]),
                size(errors.drift[j], up * ups.drift[j], down * downs.drift[j]),
                size(errors.rough[j], ups.rough[j], downs.rough[j]) * up * down,
                size(value if strength > STIRRED else 0, up * ups.value[j], down * downs.value[j]),
            )

    def is_afresh(self, forecasts: Any) -> bool:
        """Whether all predictions have only just begun again, as after a gap."""
        for j in range(self.table.size):  # noqa: SIM110 (compiles to less)
            if forecasts.run[j] > self.calm:
                return False
        return True

    def spare_ordinary(self, its: Any, readings: Any, scales: Any) -> None:
        """The bands are those of a better prediction, so a value within its range is to raise no alarm."""
        most = self.evidence.threshold / self.evidence.gain
        for j in range(self.table.size):
            if scales.low[j] <= readings.local[j] <= scales.high[j]:
                its.strength[j], its.excess[j] = min(its.strength[j], most), min(its.excess[j], most)

    def find_least(self, its: Any, readings: Any, forecasts: Any, rules: Any) -> float:
        """The least changes that matter. Returns 0 if the user has named none."""
        named = 0
        for j in range(self.table.places):
            expected = readings.origin[j] + (forecasts.usual[j] + its.anchor[j])
            its.least[j] = max(rules.least[j], rules.least_share[j] * abs(expected))
            named += rules.least[j] + rules.least_share[j]
        return named

    def place(
        self, its: Any, readings: Any, forecasts: Any, scales: Any, symptoms: Any, passed: float
    ) -> float:
        """Leave out what is too small to matter. Returns 0 unless a feature is or was out of its range."""
        gain, margin, outsiders, jumps = self.evidence.gain, self.margin, 0.0, 0.0
        for j in range(self.table.places):
            x, usual, anchor, low, high = (
                readings.local[j],
                forecasts.usual[j],
                its.anchor[j],
                scales.low[j],
                scales.high[j],
            )
            fresh, run, still = readings.fresh[j], its.run[j], its.still[j] + passed
            matters = fresh * scales.mature[j]
            matters = matters if abs(x - usual - anchor) >= its.least[j] else 0
            its.strength[j] = strength = matters * its.strength[j]
            its.excess[j] = excess = matters * its.excess[j]
            its.still[j] = 0 if strength > ABRUPT else still
            beyond = max(x - high, low - x) * gain
            least_beyond = margin * (high - low) * scales.doubt[j]
            # A noisy fault is often just outside, but then its slow errors are far beyond their records.
            least_beyond = 0 if excess > UNHEARD_OF else least_beyond
            its.beyond[j] = beyond = beyond if matters * beyond > least_beyond else 0
            calm = (fresh > symptoms.state[j]) & (beyond == 0) & (run <= 1) & (strength <= 1)
            predicted = forecasts.predicted[j] - usual
            its.anchor[j] = (predicted if excess < 1 else 0) if calm else anchor
            outsiders += beyond + run
            jumps += ONE if strength > PLAIN_JUMP else 0
        self.jumps = jumps
        return outsiders

    def follow_run(
        self, j: int, width: float, flag: bool, after_gap: bool, doubt: float, spacing: float
    ) -> None:
        its = self.columns
        if not its.beyond[j]:  # A fault may dip into the range now and then.
            its.outside[j], its.run[j] = 0, min(its.run[j], self.lasting) - 1
            its.abrupt[j] *= its.run[j] > 0
            return
        if its.run[j] < self.lasting and (after_gap or not width or its.strength[j] > ABRUPT):
            its.abrupt[j] = True
        its.run[j] = min(its.run[j] + 1, 1000)
        its.outside[j] = (
            FLIPPED if flag else min(its.beyond[j] / (self.margin * width), LARGEST) if width else UNSCALED
        )
        if its.abrupt[j] or its.outside[j] > self.far * doubt or its.excess[j] > UNHEARD_OF:
            self.longest_run = max(self.longest_run, its.run[j])
            flag_lasting = 1 if spacing > SLOW_SAMPLES else 2
            its.confirmed[j] = its.run[j] >= (flag_lasting if flag else self.lasting - (not width))
            self.furthest = max(self.furthest, its.confirmed[j] * its.outside[j])

    def size_of(self, j: int, band: int, bands: Bands) -> float:
        """One of a feature's errors, in its bands or records."""
        error = self.error_table.column(band)[j]
        return size(error, bands.up_table.column(band)[j], bands.down_table.column(band)[j])

    def weigh(self, scales: Any) -> float:
        """The evidence of all features. `score` is the same above 1, and steadier below."""
        its = self.columns
        self.evidence.take(its.strength, its.excess, scales.mature, self.table.places)
        self.evidence.add_outsider(self.furthest)
        evidence, blend = self.evidence.score(), (self.evidence.of_bands + self.evidence.of_records) / 2
        self.mean += self.score_rate * (blend - self.mean)
        self.score = evidence if evidence > 1 else min(0.7 * blend + 0.3 * self.mean, 1.0)
        return evidence

    def save(self) -> current.Surprises:
        return current.Surprises(self.mean, self.score, self.table.save(), self.error_table.save())

    def load(self, saved: current.Surprises) -> None:
        self.mean, self.score = saved.mean, saved.score
        self.table.load(saved.table)
        self.error_table.load(saved.errors)


def size(error: float, up: float, down: float) -> float:
    """`up` and `down` are the inverses of its bands."""
    return min(max(error * up, -error * down), LARGEST)
