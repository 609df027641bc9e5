"""The daemon as its users meet it: footprint, the delay of an alert, and answers with 1,000 streams."""

import compileall
import json
import os
import socket
import statistics
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, build_opener

import numpy as np
import psutil

from benchmarks._shared import table
from benchmarks.ingest import CONNECT, FEATURES, Plant, packet, save
from lab import simulator
from tests.daemons import daemon, publishing, subscriber
from tests.servers import free_port, mosquitto, wait_for
from vigild.daemon.supervisor import SAVE_SECONDS

STREAMS = 1000
WARMUP = 40
ALERTS = 200
SCRAPE_SECONDS = 15
SCRAPES = 2


def cpu_seconds(pid: int) -> float:
    """Exact, unlike the clock ticks that psutil reports."""
    return (
        sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9
    )


def fetch(url: str) -> None:
    with build_opener(ProxyHandler({})).open(url) as answer:
        answer.read()


def command(vigild, *arguments: str) -> None:
    vigild.cli(*arguments).check_returncode()


def footprint(folder: Path, case: str, settings: str) -> list[str]:
    """The host stream at one sample a second, past its warm-up, and scraped as the shipped settings do.

    So short a warm-up would be followed by constant alerts, were it not for the low sensitivity.
    """
    start = time.monotonic()
    with daemon(
        folder, f'[streams.host]\nsource = "host"\nwarmup = 4\nsensitivity = 0.1\n{settings}'
    ) as vigild:
        ready, pid = time.monotonic() - start, vigild.process.pid
        wait_for(lambda: vigild.log("warm-up finished"))
        fetch(f"{vigild.url}/metrics")
        before, alerts = cpu_seconds(pid), len(vigild.log("alert"))
        for _ in range(SCRAPES):
            time.sleep(SCRAPE_SECONDS)
            fetch(f"{vigild.url}/metrics")
        share = (cpu_seconds(pid) - before) / (SCRAPES * SCRAPE_SECONDS)
        alerts = len(vigild.log("alert")) - alerts
        resident = psutil.Process(pid).memory_info().rss / 2**20
        vigild.lines.clear()
    return [case, f"{resident:.1f}", f"{share:.2%}", str(alerts), f"{ready:.2f}"]


def bytes_a_day(folder: Path) -> list[str]:
    """A simulated host's day goes through a pipe, with a save wherever the daemon's own timer would fall."""
    _, values = simulator.simulate(days=1, interval=1)
    start = time.time() - len(values)
    with daemon(folder, '[streams.host]\nsource = "pipe"') as vigild:
        for first in range(0, len(values), SAVE_SECONDS):
            rows = enumerate(values[first : first + SAVE_SECONDS].tolist(), first)
            vigild.send(*(dict(zip(simulator.FEATURES, row, strict=True), time=start + n) for n, row in rows))
            save(vigild)
            with (vigild.state / "vigild.db-wal").open() as log:
                os.fsync(log)
        written = psutil.Process(vigild.process.pid).io_counters()
        alerts = len(vigild.raised())
        vigild.lines.clear()
    return [f"{len(values):,}", str(alerts), f"{max(written.write_bytes, written.write_chars) / 1e6:.1f}"]


@contextmanager
def meanwhile(work: Callable[[], None]) -> Iterator[None]:
    done = threading.Event()

    def repeat() -> None:
        while not done.wait(0.001):
            work()

    (thread := threading.Thread(target=repeat)).start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def delays(plant: Plant, messages: list, units: Iterator[int], link: socket.socket) -> list[float]:
    """Upset one stream after another. An alert bears the time at which its sample was sent."""
    messages.clear()
    for _ in range(ALERTS):
        values = {f"sensor{i}": 100.25 for i in range(FEATURES)} | {"sensor0": 5000.5}
        topic = plant.topics[next(units)]
        for _ in range(3):
            link.sendall(packet(topic, json.dumps(values | {"time": time.time()}).encode()))
            time.sleep(0.006)
    time.sleep(0.2)
    offset = time.time() - time.monotonic()
    alerts = [(json.loads(message.payload), message.timestamp + offset) for message in list(messages)]
    return [
        1000 * (arrival - datetime.fromisoformat(alert["time"]).timestamp())
        for alert, arrival in alerts
        if alert["features"] and alert["features"][0]["value"] == 5000.5
    ]


def upset_all(plant: Plant, link: socket.socket) -> None:
    """Give each stream a few more states."""
    for feature in 1, 2, 3:
        values = {f"sensor{i}": 100.25 for i in range(FEATURES)} | {f"sensor{feature}": 5000.5}
        link.sendall(b"".join(packet(topic, json.dumps(values).encode()) for topic in plant.topics) * 3)
        plant.settle()


@contextmanager
def connection(port: int) -> Iterator[socket.socket]:
    with socket.create_connection(("127.0.0.1", port)) as link:
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        link.sendall(CONNECT)
        link.recv(4)
        yield link


def milliseconds(work: Callable[[], object]) -> list[str]:
    times = []
    for _ in range(7):
        start = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - start))
    return [f"{statistics.median(times):.0f}", f"{max(times):.0f}"]


def many_streams(folder: Path, port: int) -> None:
    settings = f'[streams.plant]\nsource = "mqtt"\ntopic = "plant/+/telemetry"\nwarmup = {WARMUP}\n'
    with (
        daemon(folder, settings + publishing(port)) as vigild,
        subscriber(port, "vigild/+/+/alert") as messages,
        connection(port) as bulk,
        connection(port) as link,
    ):
        wait_for(lambda: vigild.metric("vigild_collector_up"))
        plant, units = Plant(vigild, bulk, STREAMS), count()
        for _ in range(WARMUP // 10 + 2):
            plant.send(10 * STREAMS, 10_000)
            wait_for(lambda: vigild.metric("vigild_samples_total") == plant.sent, 100)
        loads = {
            "nothing else": lambda: time.sleep(0.1),
            "scraped without pause": lambda: fetch(f"{vigild.url}/metrics"),
            "saving without pause": lambda: save(vigild),
        }
        rows = []
        with meanwhile(lambda: plant.send(STREAMS, STREAMS)):  # Silent sensors would raise no_data.
            for case, load in loads.items():
                with meanwhile(load):
                    times = delays(plant, messages, units, link)
                rows.append([case, len(times), *(f"{ms:.1f}" for ms in np.percentile(times, [50, 99, 100]))])
            requests = {
                "`/metrics`": lambda: fetch(f"{vigild.url}/metrics"),
                "the page's list of streams": lambda: fetch(f"{vigild.url}/api/streams"),
                "`vigild states`, whole process": lambda: command(vigild, "states"),
                "the same with `--json`": lambda: command(vigild, "states", "--json"),
                "the same for one stream": lambda: command(vigild, "states", "plant/unit0/telemetry"),
                "`vigild status`, whole process": lambda: command(vigild, "status"),
            }
            answers = [[name, *milliseconds(request)] for name, request in requests.items()]
        upset_all(plant, link)
        name = f"`vigild states`, once there are {vigild.metric('vigild_categories'):,.0f} states"
        with meanwhile(lambda: plant.send(STREAMS, STREAMS)):
            answers.append([name, *milliseconds(lambda: command(vigild, "states"))])
        vigild.lines.clear()
    title = (
        f"From a sensor's message to the alert at a subscriber, {STREAMS:,} streams at one sample a second"
    )
    table(title, ["the daemon is also", "alerts", "median, ms", "99%, ms", "slowest, ms"], rows)
    table(f"Answers with {STREAMS:,} streams", ["request", "median, ms", "slowest, ms"], answers)


def main() -> None:
    compileall.compile_dir(Path(__file__).parents[1] / "src", quiet=1)  # As an installation does.
    with TemporaryDirectory() as name:
        folders = [Path(name, str(number)) for number in range(4)]
        for folder in folders:
            folder.mkdir()
        with mosquitto(Path(name), port := free_port(), "allow_anonymous true\nset_tcp_nodelay true"):
            rows = [
                footprint(folders[0], "default", ""),
                footprint(folders[1], "with a broker", publishing(port)),
            ]
            table(
                "The daemon watching its host",
                ["settings", "resident MiB", "of a core", "alerts meanwhile", "ready in, s"],
                rows,
            )
            table("Writes in a day", ["samples", "alerts", "MB"], [bytes_a_day(folders[2])])
            many_streams(folders[3], port)


if __name__ == "__main__":
    main()
