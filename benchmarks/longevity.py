"""Memory, state size and time per sample over 90 simulated days and 10,000,000 samples."""

import time
from collections.abc import Iterator

import psutil

from benchmarks._shared import table
from lab.simulator import DAY, FEATURES, START, chunks
from vigild import Detector

DAYS, SAMPLES, REPORTS = 90, 10_000_000, 10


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


if __name__ == "__main__":
    table(
        f"One Detector on a simulated host of {len(FEATURES)} features (memory includes the simulator's)",
        ["day", "samples", "categories", "resident MiB", "snapshot KiB", "µs a sample"],
        rows(),
    )
