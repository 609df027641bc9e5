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
    return np.ascontiguousarray(rows[:, None] if rows.ndim == 1 else rows)


def let_others_run() -> None:
    """On entering a function that is not compiled, Python takes a signal or lets another thread run."""


class Results:
    """A batch's columns while the engine fills them."""

    def __init__(self, count: int, outlook: bool) -> None:
        self.categories, self.labels = np.zeros((2, count), np.int64)
        self.scores = np.zeros(count)
        self.warmup_rows = 0
        self.outlook = np.zeros((count, 3, 0)) if outlook else None
        self.alerts: list[tuple[int, Alert]] = []

    def widen(self, features: int) -> None:
        if self.outlook is not None and features > self.outlook.shape[2]:
            more = (0, features - self.outlook.shape[2])
            self.outlook = np.pad(self.outlook, ((0, 0), (0, 0), more), constant_values=np.nan)

    def verdicts(self, label_names: Sequence[str | None]) -> Verdicts:
        columns = self.scores, self.alerts, self.categories, self.labels
        return Verdicts(*columns, list(label_names), self.warmup_rows, self.outlook)
