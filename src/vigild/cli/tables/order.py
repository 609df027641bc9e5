"""Put rows in the order of their times, with no more than a part of them in memory."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from vigild.cli.tables.files import Part

TIME = "\0time"  # The column with each row's Unix seconds.
PART_CELLS = 2_000_000
MARK_EVERY = 100  # Rows.
LEAST_STEPS = 3


def is_newest_first(frame: pl.DataFrame) -> bool:
    if TIME not in frame:
        return False
    steps = np.diff(frame[TIME].to_numpy())
    back = np.count_nonzero(steps < 0)
    return bool(back >= LEAST_STEPS and back > 4 * np.count_nonzero(steps > 0))


def in_time_order(parts: Iterable[Part], *, backwards: bool) -> Iterator[Part]:
    """Rows of one second stay in one part. Those of one time keep their order, unless it is `backwards`."""
    with TemporaryDirectory() as folder:
        spans: dict[Path, tuple[float, float]] = {}
        marks, width = [], 1
        for frame, _ in parts:
            path, seconds = Path(folder, f"{len(spans)}.parquet"), frame[TIME].to_numpy()
            frame.write_parquet(path, compression="lz4", row_group_size=20_000)
            spans[path], width = (seconds.min(), seconds.max()), max(width, frame.width)
            marks.append(np.floor(seconds[::MARK_EVERY]))
        step = max(PART_CELLS // width // MARK_EVERY, 1)
        borders = [-np.inf, *np.unique(np.sort(np.concatenate(marks))[step::step]), np.inf]
        for number, (start, end) in enumerate(pairwise(borders), 1):
            within = pl.col(TIME).is_between(start, end, closed="left")
            paths = [path for path, (first, last) in spans.items() if first < end and last >= start]
            if paths:
                frames = [pl.scan_parquet(path, glob=False).filter(within).collect() for path in paths]
                frame = pl.concat(frames, how="diagonal_relaxed")
                frame = frame.reverse() if backwards else frame
                yield frame.sort(TIME, maintain_order=True), number / (len(borders) - 1)
