"""What is ordinary for each feature, from the peaks of its values and of its errors.

A feature's history is cut into at most 16 blocks, which double in length until each has a few hundred
samples. A block in which the feature had a symptom is left out, so faults widen nothing.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import exp, log
from numpy.typing import NDArray

from vigild.art.tables import extended, start_of
from vigild.detection import tuning
from vigild.detection.columns import Table
from vigild.detection.expect.bands import Bands
from vigild.detection.ordered import Ordered
from vigild.detection.stored import current
from vigild.detection.tables import DRIFT, ENDLESS, FIRST_LENGTH, SCALE, SIDES, SUDDEN, TOP, VALUE
from vigild.detection.tuning import DAY

MINUTE = 60.0
BLOCKS = 16
SHORTEST_BLOCK = 4 * tuning.HOUR  # or quick samples would have no memory of the day
YOUNG = 8 * DAY  # until a stream has met its weekly jobs
CALMING = 0.125  # the most that a stream's burstiness falls with a block
WILD = 1000.0  # usual ranges; a value this far off widens nothing
ordered = Ordered()


class Scales:
    """`tops` and `bottoms` are the peaks of the present block. All that is of the lower side is negated."""

    def __init__(self, tuned: tuning.Tuning) -> None:
        self.block_samples, self.quantile, self.hurry = tuned.block_samples, tuned.band_quantile, tuned.hurry
        self.range_time, self.record_time = tuned.range_days * DAY, tuned.record_days * DAY
        self.band_youth, self.record_youth = tuned.band_youth, tuned.record_youth
        self.unsettled, self.burstiness = tuned.unsettled, 0.0
        self.table, self.tops, self.bottoms = Table(SCALE), Table(TOP), Table(TOP)
        self.keep(np.zeros((0, BLOCKS, SIDES), np.float32))
        self.least_age = 2 * FIRST_LENGTH
        self.bands = Bands(tuned)

    def keep(self, peaks: NDArray[np.float32]) -> None:
        self.array = peaks
        self.peaks: Any = cython.cast("Peaks", start_of(peaks, np.float32))

    def widen(self, count: int) -> None:
        for part in self.table, self.tops, self.bottoms, self.bands:
            part.widen(count)
        self.keep(extended(self.array, count))
        self.columns: Any = cython.cast("Scale", self.table.columns())
        self.top_columns: Any = cython.cast("Error", self.tops.columns())
        self.bottom_columns: Any = cython.cast("Error", self.bottoms.columns())

    def accept(self, j: int) -> None:
        """Take a feature's present noise as ordinary."""
        its, peaks = self.columns, self.array[j]
        noise = min(self.tops.column(SUDDEN)[j], self.bottoms.column(SUDDEN)[j])
        peaks[:, : 2 * SUDDEN + 2] = np.maximum(peaks[:, : 2 * SUDDEN + 2], noise)
        its.tainted[j] = True

    def is_misplaced(self, j: int) -> bool:
        """Whether a young feature's origin has turned out too far from its range for single precision."""
        its = self.columns
        far = abs(its.low[j]) > WILD * (its.high[j] - its.low[j])
        return bool(far and its.blocks[j] > 1 and its.length[j] == FIRST_LENGTH)

    def forget(self, j: int) -> None:
        for table in self.table, self.tops, self.bottoms:
            table.clear(j)
        self.bands.forget(j)

    def assume_still(self, j: int) -> None:
        self.columns.mature[j], self.columns.blocks[j] = True, 2

    def end_warmup(self, readings: Any, samples: int, elapsed: float) -> None:
        """All that has been seen is judged from here, and where it stands now is ordinary."""
        its, self.least_age = self.columns, min(max(samples // 4, 1), self.least_age)
        for j in range(self.table.size):
            if its.filled[j] > (0 if its.blocks[j] < 2 else its.length[j] / 2):
                self.close(j, elapsed)
            if its.mature[j]:
                its.low[j] = min(its.low[j], readings.local[j])
                its.high[j] = max(its.high[j], readings.local[j])
        self.least_age = min(max(samples // 2, 2 * FIRST_LENGTH), 200)
        self.burstiness = self.bands.burstiness(its)

    def learn(self, sensors: Any, errors: Any, symptoms: Any, elapsed: float) -> bool:
        """Returns whether any feature's scales have changed."""
        self.reach(self.top_columns, errors, sensors, 1)
        self.reach(self.bottom_columns, errors, sensors, -1)
        if not self.fill(self.columns, sensors, symptoms, elapsed):
            return False
        for j in range(self.table.size):
            if self.columns.due[j]:
                self.close(j, elapsed)
        self.burstiness = max(self.bands.burstiness(self.columns), self.burstiness - CALMING)
        return True

    def unsettledness(self, elapsed: float) -> float:
        """From 1 down to 0. A young stream that has shown bursts has yet to show its jobs, and their size."""
        return self.burstiness * max(1 - elapsed / YOUNG, 0.0) ** 2

    def reach(self, tops: Any, errors: Any, sensors: Any, sign: float) -> None:
        for j in range(self.table.places):
            left_out = 0 if sensors.trusted[j] else ENDLESS
            tops.sudden[j] = max(tops.sudden[j], sign * errors.sudden[j] - left_out)
            tops.sustained[j] = max(tops.sustained[j], sign * errors.sustained[j] - left_out)
            tops.drift[j] = max(tops.drift[j], sign * errors.drift[j] - left_out)
            tops.rough[j] = max(tops.rough[j], sign * errors.rough[j] - left_out)
            tops.value[j] = max(tops.value[j], sign * errors.value[j] - left_out)

    def fill(self, its: Any, sensors: Any, symptoms: Any, elapsed: float) -> float:
        """Count the sample. Returns how many blocks are full."""
        count = 0
        for j in range(self.table.places):
            trusted, opened = sensors.trusted[j], its.opened[j]
            its.opened[j] = opened = opened if its.age[j] else elapsed
            its.tainted[j] = max(its.tainted[j], trusted * symptoms.faulty[j])
            its.age[j] += trusted
            its.filled[j] = filled = its.filled[j] + trusted
            full = (filled >= its.length[j]) | self.is_full_grown(filled, elapsed - opened)
            its.due[j] = due = trusted if full else 0
            count += due
        return count

    def is_full_grown(self, samples: float, span: float) -> bool:
        return ((samples >= self.block_samples) & (span >= SHORTEST_BLOCK)) | (
            (samples >= 24) & (span >= DAY)
        )

    def close(self, j: int, elapsed: float) -> None:
        its = self.columns
        span, blocks = elapsed - its.opened[j], int(its.blocks[j])
        if not its.tainted[j]:
            for band in range(VALUE + 1):
                self.peaks[j][blocks][2 * band] = self.tops.column(band)[j]
                self.peaks[j][blocks][2 * band + 1] = self.bottoms.column(band)[j]
            its.blocks[j] = blocks = blocks + 1
        kept = 2 + cython.cast(cython.int, max(1 - self.quantile, 0) * blocks)
        ordered.take(self.peaks[j], blocks, kept)
        if not its.tainted[j]:
            self.set_range(j, 1 - exp(-span / self.range_time) if blocks > 2 else 1)
        self.set_bands(j, span, 1 + self.unsettled * self.unsettledness(elapsed))
        if its.blocks[j] == BLOCKS:
            self.make_room(j, self.is_full_grown(its.filled[j], span))
        its.filled[j], its.tainted[j], its.opened[j] = 0, 0, elapsed
        its.mature[j] = its.mature[j] != 0 or its.age[j] >= self.least_age

    def make_room(self, j: int, full_grown: bool) -> None:
        """Drop the oldest block or, while they are short, join them in pairs."""
        its = self.columns
        kept = BLOCKS - 1 if full_grown else BLOCKS // 2
        its.blocks[j] = kept
        for block in range(kept):
            first = block + 1 if full_grown else 2 * block
            second = first if full_grown else first + 1
            for row in range(SIDES):
                self.peaks[j][block][row] = max(self.peaks[j][first][row], self.peaks[j][second][row])
        its.length[j] = max(its.length[j], 2 * its.filled[j])

    def set_range(self, j: int, fading: float) -> None:
        """A value is ordinary once two blocks have reached it."""
        its = self.columns
        peaks, above, below = ordered, 2 * VALUE, 2 * VALUE + 1
        usual_high, high = peaks.quantile(self.quantile, above), peaks.runner_up(above)
        usual_low, low = -peaks.quantile(self.quantile, below), -peaks.runner_up(below)
        high = max(high, its.high[j] + fading * (high - its.high[j]))
        low = min(low, its.low[j] + fading * (low - its.low[j]))
        reach = WILD * (usual_high - usual_low) or ENDLESS
        high = high if high < usual_high + reach else usual_high
        low = low if low > usual_low - reach else usual_low
        its.low[j], its.high[j] = min(low, high), max(low, high)

    def set_bands(self, j: int, span: float, caution: float) -> None:
        its, fading = self.columns, 1 - exp(-span / self.record_time)
        # More samples a day are more chances of a false alarm.
        hurry = 1 + self.hurry * log(min(max(MINUTE * its.filled[j] / (span + 1e-9), 1.0), MINUTE))
        band_caution = caution * hurry * (1 + self.band_youth / (its.age[j] + 1))
        record_caution = 1 + self.record_youth / (its.age[j] + 1)
        its.doubt[j] = record_caution if its.high[j] > its.low[j] else 1
        for band in range(VALUE + 1):
            top, bottom = self.tops.column(band)[j], self.bottoms.column(band)[j]
            caution = band_caution if band == SUDDEN else record_caution
            usual = self.bands.renew(j, band, its, ordered, top, bottom, fading, caution)
            if band == SUDDEN:
                its.tolerance[j] = usual
            elif band == DRIFT:
                its.wander[j] = usual
            self.tops.column(band)[j] = self.bottoms.column(band)[j] = -ENDLESS

    def save(self) -> current.Scales:
        return current.Scales(
            self.least_age, self.burstiness, self.table.save(), self.tops.save(), self.bottoms.save()
        )

    def save_blocks(self) -> current.Blocks:
        """They are a part of their own, which seldom changes."""
        return current.Blocks(self.array)

    def load(self, saved: current.Scales, blocks: current.Blocks) -> None:
        self.least_age, self.burstiness = saved.least_age, saved.burstiness
        self.keep(blocks.peaks)
        self.table.load(saved.table)
        self.tops.load(saved.tops)
        self.bottoms.load(saved.bottoms)
