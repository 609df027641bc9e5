"""Check a batch of samples, and gather its verdicts."""

from collections.abc import Sequence
from datetime import datetime

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vigild.detection.results import Alert, Verdicts

Timestamp = float | datetime | np.datetime64 | None
LATEST = 1e12  # seconds; later than this, they are surely milliseconds


def seconds(timestamp: Timestamp) -> float:
    """Unix time, or NaN for none."""
    if isinstance(timestamp, np.datetime64):
        return float((timestamp - np.datetime64(0, "s")) / np.timedelta64(1, "s"))
    if isinstance(timestamp, datetime):
        return timestamp.timestamp()
    time = np.nan if timestamp is None else float(timestamp)
    if abs(time) > LATEST:
        raise ValueError(f"timestamps are Unix seconds, and {time:g} is too far off for that")
    return time


def all_seconds(timestamps: ArrayLike | None, count: int) -> NDArray[np.float64]:
    if timestamps is None:
        return np.full(count, np.nan)
    times = np.asarray(timestamps)
    if times.shape != (count,):
        raise ValueError(f"got {times.size} timestamps for {count} samples")
    if times.dtype.kind == "M":
        times = (times - np.datetime64(0, "s")) / np.timedelta64(1, "s")
    elif times.dtype.kind not in "iuf" or (np.abs(times) > LATEST).any():
        times = np.array([seconds(time) for time in times])
    return np.ascontiguousarray(times, np.float64)


def table(array: ArrayLike) -> NDArray[np.float64]:
    """A row for each sample. A flat array is one feature."""
    rows = np.asarray(array, np.float64)
    if rows.ndim not in (1, 2):
        raise ValueError(f"a batch has a row for each sample, not {rows.ndim} dimensions")
    return rows[:, None] if rows.ndim == 1 else rows


def verdicts(
    categories: NDArray[np.int64],
    scores: NDArray[np.float64],
    labels: NDArray[np.int64],
    label_names: Sequence[str | None],
    alerts: list[tuple[int, Alert]],
    warmup_rows: int,
) -> Verdicts:
    category = categories.astype(object)
    category[categories == 0] = None
    kinds = np.full(len(scores), None)
    # A sample may close one incident and open the next, and then the opening is what counts.
    for row, alert in alerts:
        if kinds[row] in (None, "resolved"):
            kinds[row] = alert.kind
    label = np.array(label_names, object)[labels]
    return Verdicts(category, scores, label, kinds, alerts, categories, labels, list(label_names), warmup_rows)
