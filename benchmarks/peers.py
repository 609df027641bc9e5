"""Samples a second, scoring and learning, beside the other streaming detectors. Defaults throughout.

Each peer gets its input ready-made in the form that it takes fastest, and scaled to [0, 1] in hindsight.
vigild gets the raw values and their times, and its warm-up is part of the time.
"""

import argparse
import time
from collections.abc import Callable, Iterator, Sequence
from importlib.metadata import version
from pathlib import Path
from statistics import harmonic_mean
from typing import Any

import krcf
import numpy as np
import rcf3
from numpy.typing import NDArray
from river.anomaly import HalfSpaceTrees

from benchmarks._scoring import read
from benchmarks._shared import cpu_seconds, metrics, minutes, table
from vigild import Detector
from vigild.detection.batch import all_seconds

FEATURES = (1, 8, 38, 200)
SHORT, LONG = 2_000, 100_000
ROUNDS = 5  # All take turns, and each one's best counts, since a shared machine only ever slows a run.
PEER_SECONDS = 0.5
CHUNK = 500

Array = NDArray[np.float64]
Stream = tuple[Array, Array]  # values and times
Feed = Callable[[Sequence[Any]], None]


def in_one_call(step: Callable[[Any], object]) -> Feed:
    def feed(rows: Sequence[Any]) -> None:
        for row in rows:
            step(row)

    return feed


def in_two_calls(score: Callable[[Any], object], learn: Callable[[Any], object]) -> Feed:
    def feed(rows: Sequence[Any]) -> None:
        for row in rows:
            score(row)
            learn(row)

    return feed


def peer_rates(values: Array) -> dict[str, float]:
    features = values.shape[1]
    scaled = (values - values.min(0)) / np.maximum(np.ptp(values, axis=0), 1e-12)
    forest = krcf.RandomCutForest({"dimensions": features, "shingle_size": 1, "random_seed": 1})
    trees = HalfSpaceTrees(seed=1)
    peers = {
        "OnlineIForest": (in_one_call(rcf3.OnlineIForest(features, seed=1).update_and_score), list),
        "Forest": (in_one_call(rcf3.Forest(features, seed=1).update_and_score), list),
        "krcf": (in_two_calls(forest.score, forest.update), list),
        "HalfSpaceTrees": (in_two_calls(trees.score_one, trees.learn_one), lambda row: dict(enumerate(row))),
    }
    return {name: peer_rate(feed, form, scaled) for name, (feed, form) in peers.items()}


def peer_rate(feed: Feed, form: Callable[[list[float]], Any], values: Array) -> float:
    """A peer holds a fixed window and gets no faster with time, so it need not finish a long stream."""
    done, seconds = 0, 0.0
    while done < len(values) and (done < SHORT or seconds < PEER_SECONDS):
        rows = [form(row) for row in values[done : done + CHUNK].tolist()]
        start = time.process_time()
        feed(rows)
        seconds += time.process_time() - start
        done += len(rows)
    return done / seconds


def observe_rate(values: Array, times: Array) -> float:
    observe, seconds = Detector().observe, 0.0
    for first in range(0, len(values), CHUNK):
        part = slice(first, first + CHUNK)
        samples = list(zip(values[part].tolist(), times[part].tolist(), strict=True))
        start = time.process_time()
        for row, moment in samples:
            observe(row, moment)
        seconds += time.process_time() - start
    return len(values) / seconds


def observe_many_rate(values: Array, times: Array) -> float:
    detector = Detector()
    return len(values) / cpu_seconds(lambda: detector.observe_many(values, times))


def cases(files: Sequence[Path]) -> Iterator[tuple[str, list[Stream]]]:
    """Recordings are taken together, and made-up metrics stand in if there are none."""
    recordings = [(each.values, all_seconds(each.times, len(each.times))) for each in map(read, files)]
    for rows in (SHORT, LONG):
        if recordings:
            yield "recorded", [(values[:rows], times[:rows]) for values, times in recordings]
        for features in () if recordings else FEATURES:
            yield "made up", [(metrics(rows, features), minutes(rows))]


def rates_of(streams: list[Stream]) -> dict[str, float]:
    best: list[dict[str, float]] = []
    for values, times in streams:
        rounds = [
            {"`observe`": observe_rate(values, times), "`observe_many`": observe_many_rate(values, times)}
            | peer_rates(values)
            for _ in range(ROUNDS)
        ]
        best.append({name: max(each[name] for each in rounds) for name in rounds[0]})
    return {name: harmonic_mean(each[name] for each in best) for name in best[0]}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.peers", description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="CSV, with an ISO time first")
    rates, ratios = [], []
    for kind, streams in cases(parser.parse_args().files):
        found = rates_of(streams)
        case = [kind, *(f"{size:,}" for size in streams[0][0].shape)]
        own, peers = list(found.values())[:2], list(found.values())[2:]
        rates.append([*case, *(f"{rate:,.0f}" for rate in found.values())])
        ratios.append([*case, *(" / ".join(f"{a / b:.1f}" for a in own) for b in peers)])
    versions = ", ".join(f"{name} {version(name)}" for name in ("rcf3", "krcf", "river"))
    header = ["data", "samples", "features"]
    table(
        f"Samples per CPU second, the best of {ROUNDS} rounds ({versions}). "
        f"On long streams, a peer stops after {PEER_SECONDS} s.",
        [*header, *found],
        rates,
    )
    table("Times as fast as each peer: `observe` / `observe_many`.", [*header, *list(found)[2:]], ratios)


if __name__ == "__main__":
    main()
