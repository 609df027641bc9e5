"""Memory, state size and time per sample over 90 simulated days and 10,000,000 samples."""

import time
import tracemalloc
from collections.abc import Iterator

import numpy as np
import psutil

from benchmarks._shared import metrics, minutes, table
from lab.simulator import DAY, FEATURES, START, chunks
from vigild import Detector

DAYS, SAMPLES, REPORTS = 90, 10_000_000, 10
AGES = {"a day": 1440, "a month": 30 * 1440, "a year": 365 * 1440}


def rows() -> Iterator[list[object]]:
    detector = Detector()
    seen, seconds = 0, 0.0
    for times, values in chunks(DAYS, DAYS * DAY / SAMPLES):
        start = time.process_time()
        detector.observe_many(values, times, names=FEATURES)
        seconds += time.process_time() - start
        seen += len(times)
        if seen % (SAMPLES // REPORTS) == 0:
            yield [
                f"{(times[-1] - START) / DAY:.0f}",
                f"{seen:,}",
                detector.status().categories,
                f"{psutil.Process().memory_info().rss / 2**20:.0f}",
                f"{sum(map(len, detector.snapshot().values())) / 2**10:.0f}",
                f"{seconds / (SAMPLES // REPORTS) * 1e6:.2f}",
            ]
            seconds = 0


def sizes(values: np.ndarray) -> Iterator[str]:
    """What one Detector has allocated by the end of each age."""
    Detector().observe_many(values[:50_000])  # Caches that all streams share do not count.
    tracemalloc.start()
    detector, times, start = Detector(), minutes(len(values)), 0
    empty = tracemalloc.get_traced_memory()[0]
    for stop in AGES.values():
        detector.observe_many(values[start:stop], times[start:stop])
        start = stop
        yield f"{(tracemalloc.get_traced_memory()[0] - empty) / 2**10:.0f}"
    tracemalloc.stop()


if __name__ == "__main__":
    table(
        f"One Detector on a simulated host of {len(FEATURES)} features (memory includes the simulator's)",
        ["day", "samples", "categories", "resident MiB", "snapshot KiB", "µs a sample"],
        rows(),
    )
    year = AGES["a year"]
    streams = {"steady": np.random.default_rng(0).normal(100, 3, (year, 10)), "eventful": metrics(year, 10)}
    table(
        "KiB that a Detector of 10 features holds, at a sample a minute",
        ["stream", *AGES],
        ([name, *sizes(values)] for name, values in streams.items()),
    )
