"""The watched host's samples, with the true fault of each row."""

from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from vigild.errors import UserError

RECORDINGS = Path(__file__).parent / "recordings"


@dataclass(frozen=True)
class Episode:
    """A fault that began after `start` and was over by `end`. The next one begins after `until`."""

    fault: str
    start: float
    end: float
    until: float
    repeat: bool


@dataclass(frozen=True)
class Recording:
    names: list[str]
    times: NDArray[np.float64]
    rows: NDArray[np.float64]
    faults: list[str | None]

    @classmethod
    def read(cls, path: Path) -> Recording:
        try:
            table = pl.read_csv(path, infer_schema=False)
            features = table.drop("timestamp", "fault").cast(pl.Float64)
            times = table["timestamp"].cast(pl.Float64).to_numpy()
        except (OSError, pl.exceptions.PolarsError) as error:
            raise UserError(f"{path} is not a recording of the lab: {error}") from error
        return cls(features.columns, times, features.to_numpy(order="c"), table["fault"].to_list())

    def episodes(self) -> list[Episode]:
        spans = []
        for fault, group in groupby(range(len(self.times)), self.faults.__getitem__):
            if fault:
                rows = list(group)
                spans.append((fault, self.times[rows[0] - 1], self.times[: rows[-1] + 2][-1]))
        untils = [*(start for _, start, _ in spans[1:]), self.times[-1]]
        return [
            Episode(fault, start, end, untils[k], repeat=any(fault == seen for seen, _, _ in spans[:k]))
            for k, (fault, start, end) in enumerate(spans)
        ]
