# cython: boundscheck=True, wraparound=True, cdivision=False, infer_types=False
"""A stream's latest samples, which become the lead-in of its next incident."""

import warnings
from array import array
from typing import Any

import cython
import numpy as np
from numpy.typing import NDArray

from vigild.art.tables import start_of

LEAD = 30  # Samples.
PLACES = LEAD  # Compiled, it is a C number, which other modules cannot import.
STEADY = 10_000  # A level of this many bands leaves a band only three of single precision's digits.
VALUE, EXPECTED, BAND = 0, 1, 2  # An outlook's rows.

# A value past single precision becomes a hole in the lead-in.
warnings.filterwarnings("ignore", "(overflow|invalid value) encountered", RuntimeWarning, __name__)


@cython.no_gc
@cython.cclass
class Recent:
    """A ring of values and expected values, and then a row of the latest bands. `count` numbers the samples.

    It is in single precision, so a feature that varies little for its size is kept from an origin near it.
    """

    def __init__(self, count: int = 0) -> None:
        self.count, self.width = count, 0
        self._times = array("d", [np.nan]) * PLACES
        self._rows = np.empty((2 * PLACES + 1, 0), np.float32)
        self._origins: list[float] | None = None

    def add(self, time: float, outlook: NDArray[np.float64]) -> None:
        place = self.count % PLACES
        if more := outlook.shape[1] - self.width:
            self._widen(more)
        if more or not place:
            self._move_origins(outlook)
        self._times[place], width = time, self.width
        for j in range(width):
            origin = self._origins[j] if self._origins else 0.0
            self._cells[(2 * place + VALUE) * width + j] = outlook[VALUE, j] - origin
            self._cells[(2 * place + EXPECTED) * width + j] = outlook[EXPECTED, j] - origin
            self._cells[2 * PLACES * width + j] = outlook[BAND, j]
        self.count += 1

    def _widen(self, more: int) -> None:
        self.width += more
        self._rows = np.hstack([self._rows, np.full((len(self._rows), more), np.nan, np.float32)])
        self._cells: Any = cython.cast("Cells", start_of(self._rows.reshape(-1, copy=False), np.float32))
        if self._origins:
            self._origins += [0.0] * more

    def _move_origins(self, outlook: NDArray[np.float64]) -> None:
        origins = [0.0] * self.width
        for j in range(self.width):
            if abs(outlook[EXPECTED, j]) / STEADY > outlook[BAND, j]:
                origins[j] = outlook[EXPECTED, j]
        if self._origins or any(origins):
            self._rows[:-1] += np.subtract(self._origins or 0.0, origins)
            self._origins = origins

    def extend(self, times: NDArray[np.float64], outlooks: NDArray[np.float64]) -> None:
        self.count += max(len(times) - PLACES, 0)
        for time, outlook in zip(times[-PLACES:], outlooks[-PLACES:], strict=True):
            self.add(time, outlook)

    def rows(self, column: int) -> NDArray[np.float64]:
        """One feature's samples as the rows of a `Trace`, oldest first."""
        if column >= self.width:
            return np.empty((0, 5))
        rows, kept = np.empty((PLACES, 5)), 0
        cells, origin = rows, self._origins[column] if self._origins else 0.0
        band = self._cells[2 * PLACES * self.width + column]
        for number in range(self.count - PLACES, self.count):
            place = number % PLACES
            if self._times[place] == self._times[place]:
                cells[kept, 0], cells[kept, 1] = number, self._times[place]
                cells[kept, 2] = origin + float(self._cells[(2 * place + VALUE) * self.width + column])
                cells[kept, 3] = origin + float(self._cells[(2 * place + EXPECTED) * self.width + column])
                cells[kept, 4] = band if cells[kept, 3] == cells[kept, 3] else np.nan
                kept += 1
        return rows[:kept]

    def longest_pause(self) -> float:
        return float(np.fmax.reduce(np.diff(self._times), initial=0))
