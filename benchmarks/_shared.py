"""Data and printing for the benchmarks."""

import time
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

START = 1_767_225_600.0  # 2026-01-01
STEP = 60.0


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"{title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def minutes(rows: int) -> NDArray[np.float64]:
    """The times of `metrics`."""
    return START + STEP * np.arange(rows)


def metrics(rows: int, features: int, seed: int = 0) -> NDArray[np.float64]:
    """A server's metrics, one row a minute, in units from 0.1 to a million.

    They share a daily and a weekly rhythm and switch between three regimes that last hours. Each has its
    own noise, every fifth is a count that is mostly zero, and every few days a fault moves some of them.
    """
    random = np.random.default_rng(seed)
    days = np.arange(rows)[:, None] * STEP / 86400
    load = np.sin(2 * np.pi * days) * np.where(days % 7 < 5, 1, 0.5)
    values = 1 + load * random.uniform(0, 0.4, features)

    regime = random.choice(3, rows // 240 + 1, p=[0.7, 0.2, 0.1]).repeat(240)[:rows]
    values += (random.uniform(0, 0.5, (3, features)) * (random.random((3, features)) < 0.3))[regime]
    values += random.standard_normal((rows, features)) * random.uniform(0.01, 0.08, features)
    values[:, 4::5] = random.poisson(0.02, values[:, 4::5].shape)

    for start in random.integers(0, rows, rows // 5000):
        hit = random.choice(features, random.integers(1, features // 8 + 2))
        values[start : start + random.integers(5, 60), hit] += random.uniform(1, 4, len(hit))
    return values * 10.0 ** random.integers(-1, 7, features)
