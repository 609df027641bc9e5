"""Some samples, by column."""

from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

Cell = float | str | None


@dataclass
class Batch:
    """`stamps` are the times as the source wrote them, and `done` is the share of it that has been read.

    `texts` has the cells that are no numbers, for the columns with words. If rows are partial updates,
    `sent` says which of the `values` they hold.
    """

    stamps: pl.Series
    times: NDArray[np.float64] | None
    values: NDArray[np.float64]
    names: list[str]
    labels: NDArray[np.object_] | None
    streams: pl.Series | None
    done: float
    texts: dict[str, pl.Series] = field(default_factory=dict)
    sent: NDArray[np.bool_] | None = None

    def part(self, rows: slice | NDArray[np.uint32]) -> Batch:
        """What a Detector needs of these rows."""
        times = None if self.times is None else self.times[rows]
        labels = None if self.labels is None else self.labels[rows]
        texts = {name: cells[rows] for name, cells in self.texts.items()}
        sent = None if self.sent is None else self.sent[rows]
        return Batch(self.stamps, times, self.values[rows], self.names, labels, None, self.done, texts, sent)

    def share(self, rows: NDArray[np.uint32]) -> Batch:
        """As `part`, but with the rows' streams, and little else to send to another process."""
        streams = None if self.streams is None else self.streams[rows]
        return replace(self.part(rows), stamps=self.stamps.gather(0), streams=streams)

    def take(self, rows: slice | NDArray[np.uint32]) -> Batch:
        """As `part`, but one stream's rows come without the others' features."""
        part = self.part(rows)
        if self.streams is not None:
            present = np.flatnonzero((~np.isnan(part.values) if part.sent is None else part.sent).any(axis=0))
            part.values, part.names = part.values.take(present, axis=1), [self.names[i] for i in present]
            part.sent = None if part.sent is None else part.sent.take(present, axis=1)
        return part

    def cells(self, name: str) -> list[Cell]:
        """A column as messages would carry it: "" if a value is missing, and None if it was not sent."""
        cells = np.full(len(self.values), "" if self.sent is None else None, object)
        if name in self.names:
            column = self.names.index(name)
            if self.sent is not None:
                cells[self.sent[:, column]] = ""
            finite = np.isfinite(self.values[:, column])
            cells[finite] = self.values[finite, column]
        if name in self.texts:
            cells[self.texts[name].is_not_null().to_numpy()] = self.texts[name].drop_nulls().to_numpy()
        return cells.tolist()  # type: ignore[no-any-return]
