"""Some samples, by column."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray


@dataclass
class Batch:
    """`stamps` are the times as the source wrote them, and `done` is the share of it that has been read."""

    stamps: pl.Series
    times: NDArray[np.float64] | None
    values: NDArray[np.float64]
    names: list[str]
    labels: NDArray[np.object_] | None
    streams: pl.Series | None
    done: float

    def take(self, rows: slice | NDArray[np.uint32]) -> "Batch":
        """What a Detector needs of these rows. One stream's rows come without the others' features."""
        values, names = self.values[rows], self.names
        if self.streams is not None:
            present = np.flatnonzero(~np.isnan(values).all(axis=0))
            values, names = values.take(present, axis=1), [names[column] for column in present]
        times = None if self.times is None else self.times[rows]
        labels = None if self.labels is None else self.labels[rows]
        return Batch(self.stamps, times, values, names, labels, None, self.done)
