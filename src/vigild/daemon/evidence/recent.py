"""A stream's latest samples, which become the lead-in of its next incident."""

import warnings
from array import array

import numpy as np
from numpy.typing import NDArray

LEAD = 30  # Samples.

# A value past single precision becomes a hole in the lead-in. Checking for it would cost every sample.
warnings.filterwarnings("ignore", "overflow encountered in cast", RuntimeWarning, __name__)


class Recent:
    """A ring of outlooks: each feature's value, expected value and band. `count` numbers the samples."""

    __slots__ = ("_outlooks", "_times", "count")

    def __init__(self, count: int = 0) -> None:
        self.count = count
        self._times = array("d", [np.nan]) * LEAD
        self._outlooks = np.empty((LEAD, 3, 0), np.float32)

    def add(self, time: float, outlook: NDArray[np.float64]) -> None:
        if more := outlook.shape[1] - self._outlooks.shape[2]:
            self._outlooks = np.dstack([self._outlooks, np.full((LEAD, 3, more), np.nan, np.float32)])
        place = self.count % LEAD
        self._times[place] = time
        self._outlooks[place] = outlook
        self.count += 1

    def extend(self, times: NDArray[np.float64], outlooks: NDArray[np.float64]) -> None:
        self.count += max(len(times) - LEAD, 0)
        for time, outlook in zip(times[-LEAD:], outlooks[-LEAD:], strict=True):
            self.add(time, outlook)

    def rows(self, column: int) -> NDArray[np.float64]:
        """One feature's samples as the rows of a `Trace`, oldest first."""
        numbers = np.arange(self.count - LEAD, self.count)
        places = numbers % LEAD
        if column >= self._outlooks.shape[2]:
            return np.empty((0, 5))
        rows = np.column_stack([numbers, np.array(self._times)[places], self._outlooks[places, :, column]])
        return rows.compress(~np.isnan(rows[:, 1]), axis=0)

    def longest_pause(self) -> float:
        return float(np.fmax.reduce(np.diff(self._times), initial=0))
