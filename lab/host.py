"""One host of the lab: a process alone in a new network namespace, obeying JSON lines on standard input.

It ends when that input closes or its lifetime is over, and the namespace goes with it.
"""

import asyncio
import csv
import json
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from lab import traffic
from lab.faults import FAULTS, USUAL_LOSS, set_loss
from vigild.collectors.host import FEATURES, Sampler


class Host:
    def __init__(self, name: str, tasks: asyncio.TaskGroup) -> None:
        self.name = name
        self.tasks = tasks
        self.fault = ""

    def run(self, *command: str) -> None:
        subprocess.run(command, check=True)

    def start_traffic(self) -> None:
        set_loss(USUAL_LOSS)
        self.tasks.create_task(traffic.serve())
        self.tasks.create_task(traffic.everyday(self.name))

    def start_fault(self, name: str, intensity: float, seconds: float) -> None:
        self.tasks.create_task(self._suffer(name, intensity, seconds))

    def start_recording(self, path: str) -> None:
        self.tasks.create_task(self._record(Path(path)))

    async def _suffer(self, name: str, intensity: float, seconds: float) -> None:
        self.fault = name
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                if part := FAULTS[name].parts.get(self.name):
                    await part(intensity)
                await asyncio.Future()
        self.fault = ""

    async def _record(self, path: Path) -> None:
        sampler = Sampler()
        with path.open("w", buffering=1) as file:
            rows = csv.DictWriter(file, ["timestamp", *FEATURES, "fault"], lineterminator="\n")
            rows.writeheader()
            while True:
                if values := sampler.sample():
                    rounded = {name: f"{round(value, 2):.10g}" for name, value in values.items()}
                    rows.writerow({"timestamp": f"{time.time():.2f}", **rounded, "fault": self.fault})
                await asyncio.sleep(1 - time.monotonic() % 1)


async def obey(name: str) -> None:
    orders = asyncio.StreamReader()
    await asyncio.get_running_loop().connect_read_pipe(
        lambda: asyncio.StreamReaderProtocol(orders), sys.stdin
    )
    async with asyncio.TaskGroup() as tasks:
        host = Host(name, tasks)
        async for line in orders:
            method, *arguments = json.loads(line)
            getattr(host, method)(*arguments)
            print("done", flush=True)
        signal.raise_signal(signal.SIGTERM)


if __name__ == "__main__":
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("lab.host runs only in an empty network namespace: start it with `python -m lab`")
    signal.alarm(int(sys.argv[2]))
    asyncio.run(obey(sys.argv[1]))
