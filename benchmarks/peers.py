"""Samples a second, scoring and learning, beside the other streaming detectors. Defaults throughout.

Each peer gets its input ready-made in the form that it takes fastest, and scaled to [0, 1] in hindsight.
vigild gets the raw values and their times, and its warm-up is part of the time.
"""

import time
from collections.abc import Callable, Sequence
from importlib.metadata import version
from typing import Any

import krcf
import numpy as np
import rcf3
from numpy.typing import NDArray
from river.anomaly import HalfSpaceTrees

from benchmarks._shared import cpu_seconds, metrics, minutes, table
from vigild import Detector

FEATURES = (1, 8, 38, 200)
SHORT, LONG = 2_000, 100_000
ROUNDS = 5  # All take turns, and each one's best counts, since a shared machine only ever slows a run.
PEER_SECONDS = 0.5
CHUNK = 500

Array = NDArray[np.float64]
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


def observe_rate(values: Array) -> float:
    observe, times, seconds = Detector().observe, minutes(len(values)), 0.0
    for first in range(0, len(values), CHUNK):
        part = slice(first, first + CHUNK)
        samples = list(zip(values[part].tolist(), times[part].tolist(), strict=True))
        start = time.process_time()
        for row, moment in samples:
            observe(row, moment)
        seconds += time.process_time() - start
    return len(values) / seconds


def observe_many_rate(values: Array) -> float:
    detector, times = Detector(), minutes(len(values))
    return len(values) / cpu_seconds(lambda: detector.observe_many(values, times))


def main() -> None:
    rates, ratios = [], []
    for rows in (SHORT, LONG):
        for features in FEATURES:
            values = metrics(rows, features)
            rounds = [
                (observe_rate(values), observe_many_rate(values), peer_rates(values)) for _ in range(ROUNDS)
            ]
            own = [max(each[way] for each in rounds) for way in (0, 1)]
            peers = {name: max(each[2][name] for each in rounds) for name in rounds[0][2]}
            case = [f"{rows:,}", features]
            rates.append([*case, *(f"{rate:,.0f}" for rate in (*own, *peers.values()))])
            ratios.append([*case, *(" / ".join(f"{a / b:.1f}" for a in own) for b in peers.values())])
    versions = ", ".join(f"{name} {version(name)}" for name in ("rcf3", "krcf", "river"))
    table(
        f"Samples per CPU second, the best of {ROUNDS} rounds ({versions}). "
        f"On long streams, a peer stops after {PEER_SECONDS} s.",
        ["samples", "features", "`observe`", "`observe_many`", *peers],
        rates,
    )
    table("Times as fast as each peer: `observe` / `observe_many`.", ["samples", "features", *peers], ratios)


if __name__ == "__main__":
    main()
