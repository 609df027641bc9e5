"""MQTT messages through Mosquitto into a real daemon: a steady rate, many streams, and overload.

`--full` takes the 10,000 streams through a warm-up of the default length, in about six minutes.
"""

import json
import re
import socket
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil

from benchmarks._shared import START, cpu_seconds, table
from tests.daemons import daemon
from tests.servers import free_port, mosquitto, wait_for
from vigild import Detector
from vigild.cli.client import Target, call

FEATURES = 10
RATE = 15_000
BURSTS = 200  # a second
# MQTT 3.1.1 by hand, since a client library would cost as much as the daemon: clean, unnamed, no keep-alive.
CONNECT = b"\x10\x0c\x00\x04MQTT\x04\x02\x00\x00\x00\x00"


def packet(topic: bytes, payload: bytes) -> bytes:
    size = 2 + len(topic) + len(payload)
    assert 128 <= size < 128**2
    return bytes([0x30, size % 128 + 128, size // 128, 0, len(topic)]) + topic + payload


def save(vigild) -> None:
    call(Target(state=vigild.state), "operate.save", int)


class Plant:
    """Sensors that publish in turn, at QoS 0, and a daemon that listens to them."""

    def __init__(self, vigild, link: socket.socket, streams: int) -> None:
        self.vigild, self.link, self.streams = vigild, link, streams
        self.process = psutil.Process(vigild.process.pid)
        self.sent = 0
        self.random = np.random.default_rng(0)
        rows = self.random.normal(100, 3, (20_000, FEATURES)).round(2).tolist()
        self.payloads = [json.dumps({f"sensor{i}": v for i, v in enumerate(row)}).encode() for row in rows]
        self.topics = [f"plant/unit{index}/telemetry".encode() for index in range(streams)]

    def cpu(self) -> float:
        return sum(self.process.cpu_times()[:2])

    def send(self, count: int, rate: int, bursts: int = BURSTS) -> None:
        start, burst = time.monotonic(), rate // bursts
        for done in range(0, count, burst):
            time.sleep(max(0, start + done / rate - time.monotonic()))
            picks = self.random.integers(len(self.payloads), size=min(burst, count - done)).tolist()
            turns = enumerate(picks, self.sent)
            packets = (packet(self.topics[n % self.streams], self.payloads[i]) for n, i in turns)
            self.link.sendall(b"".join(packets))
            self.sent += len(picks)

    def settle(self) -> float:
        """Wait until the daemon is idle, and say how long it had work left for."""
        start = time.monotonic()
        while True:
            checked, before = time.monotonic(), self.cpu()
            time.sleep(0.3)
            if self.cpu() - before < 0.1:
                return checked - start

    def peak(self) -> float:
        """In MiB. Saving and a scrape belong to it."""
        save(self.vigild)
        self.vigild.get("/metrics")
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) / 1024

    def row(self, case: str, count: int, rate: int, bursts: int = BURSTS) -> list[str]:
        """Send so many messages, and say what became of them."""
        before, cpu = self.counts(), self.cpu()
        self.send(count, rate, bursts)
        behind = self.settle()
        cpu = self.cpu() - cpu
        samples, shed, unread = self.counts() - before
        assert shed or not self.vigild.metric("vigild_warming_up"), "a stream is not warm"
        counts = [count, samples, shed, count - samples - shed, unread]
        costs = [f"{behind:.1f}", f"{cpu / count * 1e6:.0f}", f"{self.peak():.0f}"]
        return [case, *(f"{count:,.0f}" for count in counts), *costs]

    def counts(self) -> np.ndarray:
        page = self.vigild.get("/metrics").text
        names = "samples_total{", 'dropped.*reason="overload"', 'dropped.*reason="unread"'
        return np.array([sum(map(float, re.findall(rf"\nvigild_{name}.*}} (\S+)", page))) for name in names])


@contextmanager
def listening(folder: Path, streams: int, warmup: int) -> Iterator[Plant]:
    port = free_port()
    settings = f"""
        mqtt.url = "mqtt://127.0.0.1:{port}"
        streams.plant = {{ source = "mqtt", topic = "plant/+/telemetry", warmup = {warmup} }}
    """
    with (
        mosquitto(folder, port),
        daemon(folder, settings) as vigild,
        socket.create_connection(("127.0.0.1", port)) as link,
    ):
        link.sendall(CONNECT)
        assert link.recv(4) == b"\x20\x02\x00\x00"
        wait_for(lambda: vigild.metric("vigild_collector_up"))
        yield Plant(vigild, link, streams)
        vigild.lines.clear()


@contextmanager
def plant(streams: int, warmup: int) -> Iterator[Plant]:
    with tempfile.TemporaryDirectory() as folder, listening(Path(folder), streams, warmup) as made:
        yield made


def rows(warmup: int) -> Iterator[list[str]]:
    with plant(1000, warmup=100) as few:
        yield few.row(
            "1,000 new streams, 15,000 messages/s for 15 s, through a warm-up of 100", 15 * RATE, RATE
        )
        yield few.row("the same streams, 10 s more", 10 * RATE, RATE)
        yield few.row("the same streams, 5,000 messages/s, evenly spaced", 50_000, 5000, bursts=5000)
        yield few.row("the same streams, 100,000 messages/s for 6 s", 600_000, 100_000)
    with plant(10_000, warmup) as many:
        seconds = warmup + 30
        case = f"10,000 new streams, 10,000 messages/s for {seconds} s; warm-ups of {warmup} end at once"
        yield many.row(case, seconds * many.streams, many.streams)


def detector_share(streams: int) -> str:
    """The Detectors alone, warm and taking turns at such values."""
    values = np.random.default_rng(0).normal(100, 3, (20_000, FEATURES)).round(2).tolist()
    samples = [{f"sensor{i}": v for i, v in enumerate(row)} for row in values]
    detectors = [Detector(warmup=100) for _ in range(streams)]

    def observe(turns: range) -> None:
        for turn in turns:
            for number, detector in enumerate(detectors):
                detector.observe(samples[(turn * 37 + number * 101) % len(samples)], START + turn)

    observe(range(225))
    return f"{cpu_seconds(lambda: observe(range(225, 375))) / 150 / streams * 1e6:.1f}"


if __name__ == "__main__":
    counts = ["sent", "learned", "counted as overload", "dropped by the broker", "`unread` warnings"]
    header = ["case", *counts, "seconds behind at the end", "CPU µs a message", "peak MiB"]
    table(f"MQTT ingest, {FEATURES} features a message", header, rows(300 if "--full" in sys.argv else 40))
    table("Of that, `Detector.observe`", ["streams", "CPU µs a sample"], [["1,000", detector_share(1000)]])
