"""`vigild replay` as a whole process, writing its output, beside `observe_many` on the same rows.

`--long` adds a file of ten million rows, which takes about 3 GB in the temporary folder.
"""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks._shared import STEP, metrics, minutes, table
from vigild import Detector

ROWS, FEATURES = 1_000_000, 38
ROUNDS = 3
# A child's peak memory starts at its parent's, so a small process stands between this one and the replay.
MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
"""


def samples(rows: int = ROWS, seed: int = 0) -> pl.DataFrame:
    """Six significant digits, as exporters write them."""
    values = pl.DataFrame(metrics(rows, FEATURES, seed)).select(pl.all().round_sig_figs(6))
    times = pl.Series("timestamp", (minutes(rows) * 1000).astype(np.int64)).cast(pl.Datetime("ms"))
    return values.insert_column(0, times)


def fleet(streams: int) -> pl.DataFrame:
    """As many rows, of hosts that take turns."""
    hosts = (samples(ROWS // streams, seed).with_columns(host=pl.lit(f"h{seed}")) for seed in range(streams))
    return pl.concat(hosts).sort("timestamp", maintain_order=True)


def write_csv(frame: pl.DataFrame, path: Path, copies: int = 1) -> Path:
    with path.open("wb") as file:
        for copy in range(copies):
            later = frame.with_columns(pl.col("timestamp") + pl.duration(seconds=int(copy * ROWS * STEP)))
            later.write_csv(file, include_header=not copy, datetime_format="%F %T")
    return path


def batch_rate(frame: pl.DataFrame) -> float:
    """On one core, and with each stream's rows in one call."""
    parts = frame.partition_by("host", include_key=False) if "host" in frame else [frame]
    streams = [part.drop("timestamp").to_numpy(order="c") for part in parts]
    start = time.perf_counter()
    for values in streams:
        Detector().observe_many(values, minutes(len(values)))
    return ROWS / (time.perf_counter() - start)


def run(*files: Path) -> list[float]:
    vigild = Path(sys.executable).with_name("vigild")
    command = [sys.executable, "-c", MEASURE, vigild, "replay", *files, "-o", files[0].with_name("out.csv")]
    return list(map(float, subprocess.check_output(command).split()))


def measure(case: str, rows: int, frame: pl.DataFrame, *files: Path) -> list[str]:
    """The two take turns, since the machine's speed drifts."""
    rounds = [(batch_rate(frame), *run(*files)) for _ in range(ROUNDS)]
    references, walls, cpus, peaks = np.transpose(rounds)
    rates = rows / walls
    ratios = rates / references
    return [
        case,
        *(f"{count:,.0f}" for count in (rows, np.median(rates), np.median(references))),
        f"{np.median(ratios):.2f} ({ratios.min():.2f} to {ratios.max():.2f})",
        f"{np.median(cpus / walls):.1f}",
        f"{peaks.max():.0f}",
    ]


def main() -> None:
    frame = samples()
    with TemporaryDirectory() as name:
        folder = Path(name)
        first, second = write_csv(frame, folder / "a.csv"), write_csv(frame, folder / "b.csv")
        frame.write_parquet(folder / "a.parquet")
        rows = [
            measure("CSV", ROWS, frame, first),
            measure("Parquet", ROWS, frame, folder / "a.parquet"),
            measure("two CSV files", 2 * ROWS, frame, first, second),
        ]
        for streams in 40, 1000:
            hosts = fleet(streams)
            rows.append(measure(f"one CSV of {streams:,} streams", ROWS, hosts, write_csv(hosts, first)))
        if "--long" in sys.argv:
            rows.append(measure("long CSV", 10 * ROWS, frame, write_csv(frame, first, copies=10)))
    table(
        f"{FEATURES} features, by the wall clock. Medians of {ROUNDS} rounds.",
        [
            "input",
            "rows",
            "rows a second",
            "`observe_many`",
            "ratio",
            "cores",
            "peak MiB of a process",
        ],
        rows,
    )


if __name__ == "__main__":
    main()
