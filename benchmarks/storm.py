"""A storm: 10,000 streams open an incident at once, and one receiver and a broker must be told."""

import json
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks._shared import table
from tests.daemons import daemon, publishing, subscriber, usual
from tests.servers import free_port, mosquitto, wait_for, webhook

STREAMS = 10_000
WARMUP = 40
SETTINGS = f"""
[streams.s]
source = "pipe"
by = ["device"]
warmup = {WARMUP}

[[severity]]
severity = "critical"

[notify.pager]
"""


def rounds(samples: list[dict[str, float]], start: float) -> str:
    """Each sample for every stream, a minute apart."""
    return "".join(
        json.dumps(sample | {"device": f"rack{number // 50}/{number}", "time": start + 60 * step}) + "\n"
        for step, sample in enumerate(samples)
        for number in range(STREAMS)
    )


def peak_mib(process: psutil.Process) -> float:
    return int(Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def storm(folder: Path) -> list[object]:
    with (
        mosquitto(folder, broker := free_port(), "allow_anonymous true\nmax_queued_messages 0"),
        webhook() as (pager, pages),
        subscriber(broker, "vigild/test/+/alert") as alerts,
        subscriber(broker, "vigild/test/situations") as reports,
        daemon(folder, f'{publishing(broker)}{SETTINGS}url = "json://127.0.0.1:{pager}"') as vigild,
    ):
        now, process = time.time(), psutil.Process(vigild.process.pid)
        vigild.process.stdin.write(rounds(usual(WARMUP), now - 60 * WARMUP))
        vigild.process.stdin.flush()
        wait_for(lambda: not time.sleep(2) and vigild.metric("vigild_samples_total") == STREAMS * WARMUP, 600)
        wait_for(lambda: process.cpu_percent(1) < 20, 120)
        fault = rounds([{"a": 900, "b": 2000}] * 3, now)
        before, cpu = process.memory_info().rss / 2**20, sum(process.cpu_times()[:2])
        Path(f"/proc/{process.pid}/clear_refs").write_text("5")  # Resets the peak.

        start = time.monotonic()
        vigild.process.stdin.write(fault)
        vigild.process.stdin.flush()
        wait_for(
            lambda: len(alerts) >= STREAMS and len({each.topic for each in list(alerts)}) == STREAMS, 120
        )
        wait_for(lambda: pages and json.loads(reports[-1].payload)["count"] == STREAMS)
        seconds, cpu = time.monotonic() - start, sum(process.cpu_times()[:2]) - cpu
        situations = {json.loads(each.payload)["situation"] for each in (*alerts, *reports)}
        vigild.lines.clear()
        times = f"{alerts[0].timestamp - start:.2f}", f"{seconds:.1f}", f"{cpu:.1f}"
        return [len(situations), len(pages), *times, f"{before:.0f}", f"{peak_mib(process):.0f}"]


def main() -> None:
    header = [
        "situations",
        "pages",
        "first alert, s",
        "all delivered, s",
        "CPU, s",
        "MiB before",
        "MiB at most",
    ]
    with TemporaryDirectory() as folder:
        table(f"{STREAMS:,} incidents at once", header, [storm(Path(folder))])


if __name__ == "__main__":
    main()
