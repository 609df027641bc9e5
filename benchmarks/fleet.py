"""The memory of a real daemon with 10,000 streams that are a year old, of which a tenth were eventful.

Ten Detectors live through the year, and the state file holds copies of them. The daemon then takes
further samples over MQTT, saves them and is scraped.
"""

import json
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import numpy as np

from benchmarks._shared import STEP, metrics, table
from benchmarks.ingest import FEATURES, Plant, listening, packet
from vigild import Detector
from vigild.daemon.store import Store
from vigild.daemon.stream import Extras
from vigild.daemon.web.timeline import Timeline

STREAMS = 10_000
EVENTFUL = 5
KINDS = 10 * EVENTFUL
YEAR, WEEK = 365 * 1440, 7 * 1440
ROUNDS = 5
NAMES = [f"sensor{i}" for i in range(FEATURES)]


class Veteran:
    def __init__(self, values: np.ndarray) -> None:
        times = time.time() - STEP * np.arange(YEAR + ROUNDS)[::-1]
        self.detector, timeline = Detector(), Timeline()
        verdicts = self.detector.observe_many(values[:YEAR], times[:YEAR], names=NAMES)
        for row in range(YEAR - WEEK, YEAR):
            timeline.add(times[row], int(verdicts.category_ids[row]), verdicts.score[row])
        self.extras = msgspec.msgpack.encode(Extras(timeline=timeline.dump(), spacing=STEP))
        later = zip(times[YEAR:], values[YEAR:].tolist(), strict=True)
        self.payloads = [json.dumps(dict(zip(NAMES, row, strict=True), time=t)).encode() for t, row in later]


def veterans() -> list[Veteran]:
    """Each steady one stands for nine."""
    size, seeds = (YEAR + ROUNDS, FEATURES), range(EVENTFUL)
    steady = [Veteran(np.random.default_rng(seed).normal(100, 3, size)) for seed in seeds]
    return [Veteran(metrics(*size, seed)) for seed in seeds] + steady * 9


def play(plant: Plant, kinds: list[Veteran]) -> None:
    for turn in range(ROUNDS):
        payloads = (kinds[number % KINDS].payloads[turn] for number in range(STREAMS))
        plant.link.sendall(b"".join(map(packet, plant.topics, payloads, strict=False)))
        plant.settle()
    assert plant.vigild.metric("vigild_samples_total") == ROUNDS * STREAMS


def measure(folder: Path) -> list[str]:
    kinds = veterans()
    with Store(folder / "state", create=True) as store, store.transaction() as transaction:
        for number in range(STREAMS):
            veteran = kinds[number % KINDS]
            transaction.save(f"plant/unit{number}/telemetry", veteran.detector, veteran.extras)
    start = time.monotonic()
    with listening(folder, STREAMS, warmup=300) as plant:
        ready = time.monotonic() - start
        play(plant, kinds)
        peak = plant.peak()
    categories = [each.detector.status().categories for each in kinds[:EVENTFUL]]
    size = (folder / "state/vigild.db").stat().st_size
    return [f"{min(categories)} to {max(categories)}", f"{peak:.0f}", f"{size / 2**20:.0f}", f"{ready:.0f}"]


if __name__ == "__main__":
    header = ["categories of an eventful stream", "peak MiB", "state file, MiB", "ready in, s"]
    with TemporaryDirectory() as name:
        table(f"{STREAMS:,} streams of {FEATURES} features after a year", header, [measure(Path(name))])
