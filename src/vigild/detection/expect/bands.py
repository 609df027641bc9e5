"""How large each error of each feature usually gets, on either side.

The sudden error has a band, which is its usual peak. The others, and the value, have a record, which is their
highest. A block in which the feature had a symptom raises a record a little, so that a mild upset is not news
twice.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import sqrt
from numpy.typing import NDArray

from vigild.art.tables import extended, start_of
from vigild.detection.columns import Table
from vigild.detection.ordered import Ordered
from vigild.detection.stored import current
from vigild.detection.tables import ERROR, ROUGH, SIDES, SUDDEN, TINY, VALUE
from vigild.detection.tuning import Tuning

CLEAN, REPORTED = 0, 1  # records: without the blocks that had a symptom, and with them
FURTHEST_RECORD = 10.0  # bands
RECORD_FLOOR = 0.003  # share of the range
STEADY, CHANCE = 0.95, 0.45  # bands: a record in steady noise, and how far one feature's may be from that
BURSTY = 0.15  # bands beyond that, on average, at which a stream is wholly one of bursts
BURST = 2.0  # bands, at most, for one feature, so that its wild value does not make it so


class Bands:
    """`ups` and `downs` are the inverse bands and records, or 0 for a feature that has never moved."""

    def __init__(self, tuned: Tuning) -> None:
        self.quantile, self.floor, self.other_side = tuned.band_quantile, tuned.band_floor, tuned.other_side
        self.least_record, self.least_value = tuned.least_record, tuned.least_value
        self.record_reach = tuned.record_reach
        weight = tuned.record_weight
        self.weights = [1, weight, tuned.drift_weight, weight, weight]
        self.up_table, self.down_table = Table(ERROR), Table(ERROR)
        self.keep(np.zeros((0, SIDES, 2), np.float32))

    def keep(self, records: NDArray[np.float32]) -> None:
        self.array = records
        self.records: Any = cython.cast("Records", start_of(records, np.float32))

    def widen(self, count: int) -> None:
        self.up_table.widen(count)
        self.down_table.widen(count)
        self.keep(extended(self.array, count))
        self.ups: Any = cython.cast("Error", self.up_table.columns())
        self.downs: Any = cython.cast("Error", self.down_table.columns())

    def forget(self, j: int) -> None:
        self.up_table.clear(j)
        self.down_table.clear(j)
        self.array[j] = 0

    def renew(
        self,
        j: int,
        band: int,
        scales: Any,
        peaks: Ordered,
        top: float,
        bottom: float,
        fading: float,
        caution: float,
    ) -> float:
        """Take a block's peaks, and be wider by `caution`. Returns the usual peak, with its floor."""
        width, above, below = scales.high[j] - scales.low[j], 2 * band, 2 * band + 1
        width = sqrt(width) if band == ROUGH else width
        middle = (scales.high[j] + scales.low[j]) / 2 if band == VALUE else 0.0
        top, up = top - middle, max(peaks.quantile(self.quantile, above) - middle, 0.0)
        bottom, down = bottom + middle, max(peaks.quantile(self.quantile, below) + middle, 0.0)
        usual = max(up, down) + self.floor * width if width else 0.0

        most = -1.0 if scales.tainted[j] else FURTHEST_RECORD * usual
        clean = max(
            self.follow(j, above, CLEAN, up, fading, top, most),
            self.follow(j, below, CLEAN, down, fading, bottom, most),
        )
        highest = self.follow(j, above, REPORTED, up, fading, top, self.record_reach * clean)
        lowest = self.follow(j, below, REPORTED, down, fading, bottom, self.record_reach * clean)
        if band != SUDDEN:
            least = self.least_value if band == VALUE else self.least_record
            up, down = max(highest, least * up), max(lowest, least * down)

        weight, floor = self.weights[band] / caution, (self.floor if band == SUDDEN else RECORD_FLOOR) * width
        floor += TINY
        self.up_table.column(band)[j] = weight / (self.shared(up, down) + floor) if width else 0
        self.down_table.column(band)[j] = weight / (self.shared(down, up) + floor) if width else 0
        return usual

    def follow(
        self, j: int, side: int, kind: int, usual: float, fading: float, peak: float, most: float
    ) -> float:
        """A record fades toward the usual peak. A block's peak raises it, unless `most` is negative."""
        record = self.records[j][side][kind] + fading * (usual - self.records[j][side][kind])
        self.records[j][side][kind] = record = record if most < 0 else min(max(record, peak), most)
        return float(record)

    def shared(self, own: float, other: float) -> float:
        return own + self.other_side * max(other - own, 0.0)

    def burstiness(self, scales: Any) -> float:
        """From 0, while the sudden errors' records are no more bands than steady noise could give, to 1."""
        total = count = 0.0
        for j in range(self.up_table.size):
            if scales.tolerance[j]:
                total += min(self.records[j][2 * SUDDEN][CLEAN] / scales.tolerance[j], BURST)
                count += 1
        return min(max((total - STEADY * count - CHANCE * sqrt(count)) / (BURSTY * count + 1e-9), 0.0), 1.0)

    def save(self) -> current.Bands:
        return current.Bands(self.up_table.save(), self.down_table.save(), self.array)

    def load(self, saved: current.Bands) -> None:
        self.up_table.load(saved.ups)
        self.down_table.load(saved.downs)
        self.keep(saved.records)
