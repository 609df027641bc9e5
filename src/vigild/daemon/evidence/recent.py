# cython: boundscheck=True, wraparound=True, cdivision=False, infer_types=False
"""A stream's latest samples, which become the lead-in of its next incident."""

import warnings
from array import array

import numpy as np
from numpy.typing import NDArray

LEAD = 30  # Samples.
STEADY = 10_000  # A level of this many bands leaves a band only three of single precision's digits.

# A value past single precision becomes a hole in the lead-in. Checking for it would cost every sample.
warnings.filterwarnings("ignore", "(overflow|invalid value) encountered", RuntimeWarning, __name__)


class Recent:
    """A ring of outlooks: each feature's value, expected value and band. `count` numbers the samples.

    It is in single precision, so a feature that varies little for its size is kept from an origin near it.
    """

    def __init__(self, count: int = 0) -> None:
        self.count = count
        self._width = 0
        self._times = array("d", [np.nan]) * LEAD
        self._outlooks = np.empty((LEAD, 3, 0), np.float32)
        self._origins: NDArray[np.float64] | None = None

    def add(self, time: float, outlook: NDArray[np.float64]) -> None:
        place = self.count % LEAD
        if more := outlook.size // 3 - self._width:
            self._widen(more)
        if more or not place:
            self._move_origins(outlook)
        self._times[place] = time
        self._outlooks[place] = outlook if self._origins is None else outlook - self._origins
        self.count += 1

    def _widen(self, more: int) -> None:
        self._width += more
        self._outlooks = np.dstack([self._outlooks, np.full((LEAD, 3, more), np.nan, np.float32)])
        if self._origins is not None:
            self._origins = np.pad(self._origins, ((0, 0), (0, more)))

    def _move_origins(self, outlook: NDArray[np.float64]) -> None:
        _, expected, band = outlook
        steady = np.abs(expected) / STEADY > band
        if self._origins is not None or steady.any():
            origins = np.zeros_like(outlook)
            origins[:2, steady] = expected[steady]
            self._outlooks += -origins if self._origins is None else self._origins - origins
            self._origins = origins

    def extend(self, times: NDArray[np.float64], outlooks: NDArray[np.float64]) -> None:
        self.count += max(len(times) - LEAD, 0)
        for time, outlook in zip(times[-LEAD:], outlooks[-LEAD:], strict=True):
            self.add(time, outlook)

    def rows(self, column: int) -> NDArray[np.float64]:
        """One feature's samples as the rows of a `Trace`, oldest first."""
        if column >= self._width:
            return np.empty((0, 5))
        rows, oldest = np.empty((2, LEAD, 5)), self.count % LEAD  # The ring twice, so one slice is in order.
        rows[:, :, 1], rows[:, :, 2:] = self._times, self._outlooks[:, :, column]
        ordered = rows.reshape(-1, 5)[oldest : oldest + LEAD]
        ordered[:, 0] = np.arange(self.count - LEAD, self.count)
        if self._origins is not None:
            ordered[:, 2:] += self._origins[:, column]
        return ordered.compress(~np.isnan(ordered[:, 1]), axis=0)

    def longest_pause(self) -> float:
        return float(np.fmax.reduce(np.diff(self._times), initial=0))
