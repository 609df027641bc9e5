"""What is ordinary for each feature: the range of its values, and the bands and records of its errors.

A feature's history is cut into at most 16 blocks, which double in length until each has a few hundred
samples. A band is a quantile of the blocks' peaks, and a record the highest peak. A block in which the
feature had a symptom is left out, so faults widen nothing. It only raises the record a little, so that a mild
upset is not news twice.
"""

from typing import Any

import numpy as np
from cython.cimports.libc.math import exp, log, sqrt

from vigild.art.tables import array_of
from vigild.detection import tables, tuning
from vigild.detection.ordered import Ordered
from vigild.detection.stored import current
from vigild.detection.tables import DRIFT, ROUGH, SUDDEN, VALUE
from vigild.detection.tuning import DAY

MINUTE = 60.0
BLOCKS = 16
FIRST_LENGTH = 12  # samples
SHORTEST_BLOCK = 4 * tuning.HOUR  # or quick samples would have no memory of the day
WILD = 1000.0  # usual ranges; a value this far off widens nothing
FURTHEST_RECORD = 10.0  # bands
RECORD_FLOOR = 0.003  # share of the range
ENDLESS = float("inf")


class Scales:
    """`peaks` has a row of blocks for each feature, band and side. The lower side's are negated."""

    def __init__(self, tuned: tuning.Tuning) -> None:
        self.block_samples, self.quantile, self.floor = (
            tuned.block_samples,
            tuned.band_quantile,
            tuned.band_floor,
        )
        self.other_side, self.record_reach = tuned.other_side, tuned.record_reach
        self.range_time, self.record_time = tuned.range_days * DAY, tuned.record_days * DAY
        self.least_record, self.hurry = tuned.least_record, tuned.hurry
        self.band_youth, self.record_youth = tuned.band_youth, tuned.record_youth
        self.record_weights = [0.0, tuned.sustained_record, tuned.drift_record, tuned.rough_record]
        self.table: Any = np.zeros(0, tables.SCALE)
        self.bands: Any = np.zeros((0, VALUE + 1), tables.BAND)
        self.peaks: Any = np.zeros((0, 2 * (VALUE + 1), BLOCKS))
        self.least_age = 2 * FIRST_LENGTH
        self.ordered = Ordered()

    def widen(self, count: int) -> None:
        self.table = tables.grown(self.table, count, length=FIRST_LENGTH)
        self.bands = tables.grown(self.bands, count, top=-ENDLESS, bottom=ENDLESS)
        self.peaks = tables.grown(self.peaks, count)

    def accept(self, j: int, shift: float) -> None:
        """Take a feature's present level and noise as ordinary."""
        self.table[j].low += shift
        self.table[j].high += shift
        peaks, bands = array_of(self.peaks)[j], array_of(self.bands)[j]
        peaks[2 * VALUE : 2 * VALUE + 2] += [[shift], [-shift]]
        noise = min(bands["top"][SUDDEN], -bands["bottom"][SUDDEN])
        peaks[: 2 * SUDDEN + 2] = np.maximum(peaks[: 2 * SUDDEN + 2], noise)
        self.table[j].tainted = True

    def assume_still(self, j: int, value: float) -> None:
        """Judge a new feature at once, as one that has always had this value."""
        self.table[j].low = self.table[j].high = value
        self.table[j].mature, self.table[j].blocks = True, 2
        array_of(self.peaks)[j, 2 * VALUE :, :2] = [[value], [-value]]

    def end_warmup(self, readings: Any, samples: int, elapsed: float) -> None:
        """All that has been seen is judged from here, and where it stands now is ordinary."""
        self.least_age = min(max(samples // 4, 1), self.least_age)
        for j in range(len(self.table)):
            if self.table[j].filled > (0 if self.table[j].blocks < 2 else self.table[j].length // 2):
                self.close(j, elapsed)
            if self.table[j].mature:
                self.table[j].low = min(self.table[j].low, readings[j].level)
                self.table[j].high = max(self.table[j].high, readings[j].level)
        self.least_age = min(max(samples // 2, 2 * FIRST_LENGTH), 200)

    def learn(self, readings: Any, sensors: Any, errors: Any, symptoms: Any, elapsed: float) -> bool:
        """Returns whether any feature's scales have changed."""
        changed = False
        for j in range(len(self.table)):
            if not sensors[j].trusted:
                continue
            for band in range(VALUE + 1):
                value = errors[j, band] if band < VALUE else readings[j].level
                self.bands[j, band].top = max(self.bands[j, band].top, value)
                self.bands[j, band].bottom = min(self.bands[j, band].bottom, value)
            if not self.table[j].age:
                self.table[j].opened = elapsed
            self.table[j].tainted |= symptoms[j].faulty
            self.table[j].age += 1
            self.table[j].filled += 1
            if self.table[j].filled >= self.table[j].length or self.is_full_grown(j, elapsed):
                self.close(j, elapsed)
                changed = True
        return changed

    def is_full_grown(self, j: int, elapsed: float) -> bool:
        filled, span = self.table[j].filled, elapsed - self.table[j].opened
        if filled >= self.block_samples:
            return bool(span >= SHORTEST_BLOCK)
        return bool(span >= DAY and filled >= 24)

    def close(self, j: int, elapsed: float) -> None:
        span, blocks = elapsed - self.table[j].opened, self.table[j].blocks
        if not self.table[j].tainted:
            for band in range(VALUE + 1):
                self.peaks[j, 2 * band, blocks] = self.bands[j, band].top
                self.peaks[j, 2 * band + 1, blocks] = -self.bands[j, band].bottom
            self.table[j].blocks += 1
            self.set_range(j, 1 - exp(-span / self.range_time) if blocks > 1 else 1)
        # More samples a day are more chances of a false alarm.
        hurry = 1 + self.hurry * log(min(max(MINUTE * self.table[j].filled / (span + 1e-9), 1.0), MINUTE))
        for band in range(VALUE):
            self.set_band(j, band, 1 - exp(-span / self.record_time), hurry)
        for band in range(VALUE + 1):
            self.bands[j, band].top, self.bands[j, band].bottom = -ENDLESS, ENDLESS
        if self.table[j].blocks == BLOCKS:
            self.make_room(j, self.is_full_grown(j, elapsed))
        self.table[j].filled, self.table[j].tainted, self.table[j].opened = 0, 0, elapsed
        self.table[j].mature |= self.table[j].age >= self.least_age

    def make_room(self, j: int, full_grown: bool) -> None:
        """Drop the oldest block or, while they are short, join them in pairs."""
        self.table[j].blocks = kept = BLOCKS - 1 if full_grown else BLOCKS // 2
        for row in range(2 * (VALUE + 1)):
            for block in range(kept):
                first, second = (block + 1, block + 1) if full_grown else (2 * block, 2 * block + 1)
                self.peaks[j, row, block] = max(self.peaks[j, row, first], self.peaks[j, row, second])
        self.table[j].length = max(self.table[j].length, 2 * self.table[j].filled)

    def usual_peak(self, j: int, row: int) -> float:
        self.ordered.clear()
        for block in range(self.table[j].blocks):
            self.ordered.add(self.peaks[j, row, block])
        return self.ordered.quantile(self.quantile)

    def set_range(self, j: int, fading: float) -> None:
        """A value is ordinary once two blocks have reached it."""
        usual_high, high = self.usual_peak(j, 2 * VALUE), self.ordered.runner_up()
        usual_low, low = -self.usual_peak(j, 2 * VALUE + 1), -self.ordered.runner_up()
        high = max(high, self.table[j].high + fading * (high - self.table[j].high))
        low = min(low, self.table[j].low + fading * (low - self.table[j].low))
        reach = WILD * (usual_high - usual_low) or ENDLESS
        high = high if high < usual_high + reach else usual_high
        low = low if low > usual_low - reach else usual_low
        self.table[j].low, self.table[j].high = min(low, high), max(low, high)

    def set_band(self, j: int, band: int, fading: float, hurry: float) -> None:
        its, width = self.bands[j, band], self.table[j].high - self.table[j].low
        width = sqrt(width) if band == ROUGH else width
        up, down = max(self.usual_peak(j, 2 * band), 0.0), max(self.usual_peak(j, 2 * band + 1), 0.0)
        usual = max(up, down) + self.floor * width if width else 0.0
        if band == SUDDEN:
            self.table[j].tolerance = usual
            self.table[j].doubt = 1 + self.record_youth / (self.table[j].age + 1.0) if width else 1.0
        elif band == DRIFT:
            self.table[j].wander = usual

        its.clean_highest += fading * (up - its.clean_highest)
        its.clean_lowest += fading * (down - its.clean_lowest)
        if not self.table[j].tainted:
            its.clean_highest = min(max(its.clean_highest, its.top), FURTHEST_RECORD * usual)
            its.clean_lowest = min(max(its.clean_lowest, -its.bottom), FURTHEST_RECORD * usual)
        reach = self.record_reach * max(its.clean_highest, its.clean_lowest)
        its.highest = min(max(its.highest + fading * (up - its.highest), its.top), reach)
        its.lowest = min(max(its.lowest + fading * (down - its.lowest), -its.bottom), reach)

        # A feature that has never moved has no scale, and only its staying out of range can tell.
        youth = 1 / (self.table[j].age + 1.0)
        if band == SUDDEN:
            weight, floor = 1 / (1 + self.band_youth * youth) / hurry, self.floor * width
        else:
            weight, floor = self.record_weights[band] / (1 + self.record_youth * youth), RECORD_FLOOR * width
            up, down = max(its.highest, self.least_record * up), max(its.lowest, self.least_record * down)
        its.up = weight / (up + self.other_side * max(down - up, 0.0) + floor) if width else 0.0
        its.down = weight / (down + self.other_side * max(up - down, 0.0) + floor) if width else 0.0
        self.bands[j, band] = its

    def wildness(self) -> float:
        """The sudden errors' records in bands, on average. Steady noise has about 1, and bursts far more."""
        bands, records = array_of(self.table)["tolerance"], array_of(self.bands)["clean_highest"][:, SUDDEN]
        ratios = records[bands > 0] / bands[bands > 0]
        return float(ratios.mean()) if len(ratios) else 0.0

    def save(self) -> current.Scales:
        return current.Scales(
            self.least_age, array_of(self.table), array_of(self.bands), array_of(self.peaks)
        )

    def load(self, saved: current.Scales) -> None:
        self.least_age, self.table, self.bands = saved.least_age, saved.table, saved.bands
        self.peaks = saved.peaks
