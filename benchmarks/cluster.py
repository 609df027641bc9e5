"""One worker on one NATS server: a steady rate, its memory, and a successor's way back after kill -9."""

import json
import socket
import tempfile
import time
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
RATE = 10_000
SECONDS = 45  # Long enough for a checkpoint of every stream.
STREAMS = 10_000
BURSTS = 50  # a second


def cpu(process) -> float:
    return sum(psutil.Process(process.pid).cpu_times()[:2])


def learned(worker) -> int:
    parts = call_in_parts(Target(state=worker.state), "operate.status", dict)
    return sum(stream["samples"] for part in parts for stream in part["streams"])


class Sensors:
    def __init__(self, link: socket.socket) -> None:
        self.link, self.sent = link, 0
        self.random = np.random.default_rng(0)
        rows = self.random.normal(100, 3, (20_000, FEATURES)).round(2).tolist()
        self.payloads = [json.dumps({f"sensor{i}": v for i, v in enumerate(row)}).encode() for row in rows]
        link.sendall(b'CONNECT {"verbose":false}\r\n')

    def send(self, count: int) -> None:
        start, burst = time.monotonic(), RATE // BURSTS
        for done in range(0, count, burst):
            picks = enumerate(self.random.integers(len(self.payloads), size=burst).tolist(), self.sent)
            packets = (packet(f"sensors.unit{n % STREAMS}", self.payloads[pick]) for n, pick in picks)
            self.link.sendall(b"PONG\r\n" + b"".join(packets))
            self.sent += burst
            time.sleep(max(0, start + (done + burst) / RATE - time.monotonic()))

    def wait_until_learned(self, worker) -> float:
        start = time.monotonic()
        wait_for(lambda: learned(worker) == self.sent or time.sleep(0.5), 300)
        return time.monotonic() - start


def measure(folder: Path) -> list[list[str]]:
    port, monitor = free_port(), free_port()
    settings = f'[cluster]\nurl = "nats://127.0.0.1:{port}"\n[streams.sensors]\nsource = "nats"\n'
    settings += f'subject = "sensors.*"\nwarmup = {WARMUP}\n'
    with (
        nats_server(folder, port, f'http: "127.0.0.1:{monitor}"') as server,
        socket.create_connection(("127.0.0.1", port)) as link,
    ):
        sensors = Sensors(link)
        with daemon(folder, settings) as worker:
            idle = psutil.Process(worker.process.pid).memory_info().rss
            sensors.send(STREAMS * (WARMUP + 20))
            sensors.wait_until_learned(worker)
            before = cpu(worker.process), cpu(server)
            sensors.send(count := RATE * SECONDS)
            lag = sensors.wait_until_learned(worker)
            used = cpu(worker.process) - before[0], cpu(server) - before[1]
            memory = psutil.Process(worker.process.pid).memory_info().rss
            report = httpx.get(f"http://127.0.0.1:{monitor}/jsz?streams=true", trust_env=False).json()
        killed = time.monotonic()
        with daemon(folder, settings) as successor:
            sensors.wait_until_learned(successor)
            back = time.monotonic() - killed
    streams = report["account_details"][0]["stream_detail"]
    stored = {each["name"].split("-")[1]: each["state"] for each in streams}
    return [
        [f"behind after {SECONDS} s at {RATE:,} messages/s", f"{lag:.1f} s"],
        ["worker's CPU for a message, with checkpoints", f"{used[0] / count * 1e6:.0f} µs"],
        ["server's CPU for a message", f"{used[1] / count * 1e6:.0f} µs"],
        [f"worker's memory, idle and with {STREAMS:,} streams", f"{idle >> 20} and {memory >> 20} MiB"],
        ["state on the server, for a stream", f"{stored['state']['bytes'] / STREAMS / 1024:.0f} KiB"],
        ["a stored message", f"{stored['input']['bytes'] / stored['input']['messages']:.0f} bytes"],
        ["from kill -9 until a new worker has learned every message", f"{back:.0f} s"],
    ]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        table("One worker, ten features a message", ["", "measured"], measure(Path(folder)))
