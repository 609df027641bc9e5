"""What diagnosis adds to the time per sample: the same rows with 20 labels and with none."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from benchmarks._shared import START, cpu_seconds, table
from vigild import Detector

FEATURES = 38
LABELS = 20
WARMUP = 1000
ROWS = 50_000
REPEATS = 5

random = np.random.default_rng(0)
MIXING = np.eye(FEATURES) + random.standard_normal((FEATURES, FEATURES)) * (
    random.random((FEATURES, FEATURES)) < 0.05
)
FAULTS = np.array([random.permutation([40, 30, -30] + [0] * (FEATURES - 3)) for _ in range(LABELS)])


def stream(rows: int, length: int, every: int) -> tuple[NDArray[np.float64], list[str | None]]:
    """Rows in which the faults take turns, each at the end of a stretch of `every` rows."""
    at = np.arange(rows)
    fault, active = at // every % LABELS, at % every >= every - length
    values = random.standard_normal((rows, FEATURES)) @ MIXING + FAULTS[fault] * active[:, None]
    return values, [f"fault {number}" if is_on else None for number, is_on in zip(fault, active, strict=True)]


def taught(length: int) -> list[dict[str, bytes]]:
    """Snapshots after the same history of faults of this length, without their labels and with them."""
    rows, labels = stream(LABELS * WARMUP * 2, length, WARMUP * 2)
    snapshots = []
    for given in (None, labels):
        detector = Detector(WARMUP)
        detector.observe_many(rows, START + np.arange(len(rows)), labels=given)
        snapshots.append(detector.snapshot())
    return snapshots


def one_by_one(detector: Detector, rows: NDArray[np.float64], times: NDArray[np.float64]) -> None:
    for row, time in zip(rows, times.tolist(), strict=True):
        detector.observe(row, time)


def microseconds(
    snapshot: dict[str, bytes], interface: Callable[..., object], rows: NDArray[np.float64]
) -> float:
    times = START + LABELS * WARMUP * 2 + np.arange(len(rows))
    seconds = []
    for _ in range(REPEATS):
        detector = Detector.restore(snapshot)
        detector.observe_many(rows[:10], times[:10])  # The networks are made at the first sample.
        seconds.append(cpu_seconds(partial(interface, detector, rows[10:], times[10:])))
    return min(seconds) / (len(rows) - 10) * 1e6


def main() -> None:
    loads = {"routine": stream(ROWS, 0, 500)[0], "a fifth faults": stream(ROWS, 100, 500)[0]}
    results = []
    for lesson, length in (("short incidents", 40), ("long histories", 400)):
        snapshots = taught(length)
        for load, rows in loads.items():
            for name, interface in (("observe_many", Detector.observe_many), ("observe", one_by_one)):
                bare, labelled = (microseconds(snapshot, interface, rows) for snapshot in snapshots)
                results.append(
                    [lesson, load, name, f"{bare:.2f}", f"{labelled:.2f}", f"{labelled / bare:.2f}"]
                )
    header = ["labels from", "samples", "interface", "µs, no labels", f"µs, {LABELS} labels", "ratio"]
    table(f"Diagnosis, CPU time per sample of {FEATURES} features", header, results)


if __name__ == "__main__":
    main()
