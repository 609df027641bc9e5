"""Workers on one NATS server: the rate and the memory of one, and how soon another covers for kill -9."""

import json
import socket
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx
import numpy as np
import psutil

from benchmarks._shared import table
from tests.daemons import daemon
from tests.jetstream import nats_server, packet
from tests.servers import free_port, wait_for
from vigild.cli.client import Target, call_in_parts

FEATURES = 10
WARMUP = 50
SECONDS = 45  # Long enough for a checkpoint of every stream.
STREAMS = 10_000
SHARED = 4000  # Streams of two workers, of which one is killed.
PROBES = 200  # Of those, so many are upset. Each partition has some.
UPSET = json.dumps({f"sensor{i}": 100.25 for i in range(FEATURES)} | {"sensor0": 5000.5}).encode()
BURSTS = 50  # a second


def cpu(process) -> float:
    return sum(psutil.Process(process.pid).cpu_times()[:2])


def learned(worker) -> int:
    parts = call_in_parts(Target(state=worker.state), "operate.status", dict)
    return sum(stream["samples"] for part in parts for stream in part["streams"])


class Sensors:
    def __init__(self, link: socket.socket, streams: int) -> None:
        """Each of the streams sends once a second."""
        self.link, self.streams, self.sent = link, streams, 0
        self.upset = 0  # The first so many streams.
        self.random = np.random.default_rng(0)
        rows = self.random.normal(100, 3, (20_000, FEATURES)).round(2).tolist()
        self.payloads = [json.dumps({f"sensor{i}": v for i, v in enumerate(row)}).encode() for row in rows]
        link.sendall(b'CONNECT {"verbose":false}\r\n')

    def send(self, count: int) -> None:
        start, burst = time.monotonic(), self.streams // BURSTS
        for done in range(0, count, burst):
            picks = enumerate(self.random.integers(len(self.payloads), size=burst).tolist(), self.sent)
            packets = (self._packet(n % self.streams, pick) for n, pick in picks)
            self.link.sendall(b"PONG\r\n" + b"".join(packets))
            self.sent += burst
            time.sleep(max(0, start + (done + burst) / self.streams - time.monotonic()))

    def _packet(self, unit: int, pick: int) -> bytes:
        return packet(f"sensors.unit{unit}", UPSET if unit < self.upset else self.payloads[pick])

    def wait_until_learned(self, worker) -> float:
        start = time.monotonic()
        wait_for(lambda: learned(worker) == self.sent or time.sleep(2), 300)
        return time.monotonic() - start


@contextmanager
def plant(folder: Path, streams: int) -> Iterator[tuple]:
    """A server, its monitor's port, the workers' settings and the sensors."""
    port, monitor = free_port(), free_port()
    settings = f'[cluster]\nurl = "nats://127.0.0.1:{port}"\n[streams.sensors]\nsource = "nats"\n'
    settings += f'subject = "sensors.*"\nwarmup = {WARMUP}\n'
    with (
        nats_server(folder, port, f'http: "127.0.0.1:{monitor}"') as server,
        socket.create_connection(("127.0.0.1", port)) as link,
    ):
        yield server, monitor, settings, Sensors(link, streams)


def one_worker(folder: Path) -> list[list[str]]:
    with plant(folder, STREAMS) as (server, monitor, settings, sensors):
        with daemon(folder, settings) as worker:
            idle = psutil.Process(worker.process.pid).memory_info().rss
            sensors.send(STREAMS * (WARMUP + 20))
            sensors.wait_until_learned(worker)
            before = cpu(worker.process), cpu(server)
            sensors.send(count := STREAMS * SECONDS)
            lag = sensors.wait_until_learned(worker)
            used = cpu(worker.process) - before[0], cpu(server) - before[1]
            memory = psutil.Process(worker.process.pid).memory_info().rss
            report = httpx.get(f"http://127.0.0.1:{monitor}/jsz?streams=true", trust_env=False).json()
            worker.lines.clear()
        killed = time.monotonic()
        with daemon(folder, settings) as successor:
            sensors.wait_until_learned(successor)
            back = time.monotonic() - killed
            successor.lines.clear()
    streams = report["account_details"][0]["stream_detail"]
    stored = {each["name"].split("-")[1]: each["state"] for each in streams}
    return [
        [f"behind after {SECONDS} s at {STREAMS:,} messages/s", f"{lag:.1f} s"],
        ["worker's CPU for a message, with checkpoints", f"{used[0] / count * 1e6:.0f} µs"],
        ["server's CPU for a message", f"{used[1] / count * 1e6:.0f} µs"],
        [f"worker's memory, idle and with {STREAMS:,} streams", f"{idle >> 20} and {memory >> 20} MiB"],
        ["state on the server, for a stream", f"{stored['state']['bytes'] / STREAMS / 1024:.0f} KiB"],
        ["a stored message", f"{stored['input']['bytes'] / stored['input']['messages']:.0f} bytes"],
        ["from kill -9 until one new worker has all streams and messages", f"{back:.0f} s"],
    ]


def takeover(folder: Path) -> list[list[str]]:
    """The sensors go on, and some are upset from the kill on. The survivor must announce each of them."""
    (other := folder / "other").mkdir()
    with (
        plant(folder, SHARED) as (_, _, settings, sensors),
        daemon(folder, settings) as victim,
        daemon(other, settings) as survivor,
    ):
        wait_for(lambda: victim.log("taking over") and survivor.log("taking over"))
        sensors.send(SHARED * (WARMUP + 20))
        sensors.wait_until_learned(survivor)
        moved, coordinated = victim.metric("vigild_streams"), "coordinator" in "".join(victim.lines)
        victim.process.kill()
        killed, over = time.monotonic(), threading.Event()
        sensors.upset = PROBES

        def go_on() -> None:
            while not over.is_set():
                sensors.send(SHARED)

        def all_announced() -> bool:
            time.sleep(0.2)
            alerted = {each["stream"] for each in survivor.log("alert") if "is 5,00" in each["summary"]}
            return len(alerted) == PROBES

        (sending := threading.Thread(target=go_on)).start()
        try:
            wait_for(all_announced, 120)
            seconds = time.monotonic() - killed
        finally:
            over.set()
            sending.join()
        victim.lines.clear()
        survivor.lines.clear()
    return [
        ["streams of the worker that was killed", f"{moved:,.0f}{', and it coordinated' * coordinated}"],
        [f"from kill -9 until {PROBES} upset streams of {SHARED:,} have all alerted", f"{seconds:.0f} s"],
    ]


if __name__ == "__main__":
    for title, measure in ("One worker", one_worker), ("Two workers, and one is killed", takeover):
        with tempfile.TemporaryDirectory() as folder:
            table(f"{title}; ten features a message", ["", "measured"], measure(Path(folder)))
