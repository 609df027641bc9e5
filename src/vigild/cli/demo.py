"""`vigild demo`: a recording from the network lab, played fast through the real daemon."""

import asyncio
import csv
import gzip
import itertools
import logging
import shlex
import signal
import time
from collections.abc import AsyncGenerator, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated
from urllib.parse import urlencode

from rich.console import Console
from rich.padding import Padding
from rich.progress import Progress
from rich.text import Text

from vigild.cli.arguments import Option
from vigild.collectors.protocol import Context, Sample, Source
from vigild.config.settings import HttpSettings, Settings
from vigild.config.stream import StreamSettings
from vigild.daemon.commands.labels import label
from vigild.daemon.core import Daemon
from vigild.daemon.log import start_logging
from vigild.daemon.message import Message
from vigild.daemon.service import serve
from vigild.daemon.store import Store
from vigild.daemon.web.guard import TOKEN_FILE

RECORDING = Path(__file__).parents[1] / "data" / "demo.csv.gz"
TABLE = "lab"
STREAM = f"{TABLE}/server"
STANDBY = f"{TABLE}/standby"  # Repeats the calm start, so that the fleet has a healthy member.
WARMUP = 600
WARMUP_SHARE = 0.25  # Of the playing time.
STYLES = {"info": "green", "warning": "yellow", "critical": "red"}


def demo(
    *,
    seconds: Annotated[float, Option(least=0, most=600)] = 40,
    port: Annotated[int, Option(least=0, most=65535)] = 0,
    stay: Annotated[bool | None, Option(negatable=True)] = None,
) -> None:
    """Watch vigild learn, meet a fault, diagnose it and recognise its return. Nothing is kept.

    Parameters
    ----------
    seconds
        How long the recording takes to play.
    port
        The page's port on 127.0.0.1. 0 is any free one.
    stay
        Keep serving the page afterwards. Default: only on a terminal.
    """
    start_logging()
    logger = logging.getLogger("vigild")
    logger.setLevel(logging.WARNING)
    logger.addFilter(lambda record: not isinstance(record.msg, dict) or record.msg["event"] != "alert")
    console = Console(markup=False, highlight=False)
    with TemporaryDirectory(prefix="vigild-demo-") as folder:
        settings = Settings(
            node="demo",
            state_dir=Path(folder),
            http=HttpSettings(listen=f"127.0.0.1:{port}"),
            streams={TABLE: StreamSettings(source="demo", warmup=WARMUP)},
        )
        with Store(settings.state_dir, create=True, running=True) as store:
            daemon = Daemon(settings, store)
            tour = Tour(daemon, console, seconds, stay=console.is_terminal if stay is None else stay)
            asyncio.run(serve(daemon, {"demo": Source(StreamSettings, tour.collect)}))


def read_recording() -> list[dict[str, float]]:
    """The daemon is not told which rows are faults."""
    with gzip.open(RECORDING, "rt", newline="") as file:
        return [
            {name: float(text) for name, text in row.items() if text and name not in ("timestamp", "fault")}
            for row in csv.DictReader(file)
        ]


class Tour:
    """The demo's collector. It also tells what the daemon does, and stands in for its operator."""

    def __init__(self, daemon: Daemon, console: Console, seconds: float, *, stay: bool) -> None:
        self._daemon = daemon
        self._console = console
        self._seconds = seconds
        self._stay = stay
        self._rows = read_recording()
        self._alerts: list[Message] = []
        self._chapters: list[str] = []
        # One second apart as recorded, and so far in the past that the last row plays at its own time.
        self._times = itertools.count(time.time() + seconds - len(self._rows))
        self._calm = itertools.cycle(self._rows[:WARMUP])
        daemon.on_alert.append(self._hear)

    def _hear(self, alert: Message) -> None:
        if alert.stream == STREAM and alert.incident:
            self._alerts.append(alert)

    async def collect(self, settings: StreamSettings, context: Context) -> AsyncGenerator[Sample]:
        # The daemon would take a closed terminal for a reload, and stay.
        asyncio.get_running_loop().add_signal_handler(signal.SIGHUP, signal.raise_signal, signal.SIGTERM)
        token = (self._daemon.settings.state_dir / TOKEN_FILE).read_text().strip()
        address = f"{self._daemon.url}/#token={token}"
        self._console.print("A recording from the network lab is playing through the daemon. Watch it at")
        self._console.print(address, style="bold cyan", soft_wrap=True)

        self._chapter("Learning what is normal")
        rows = self._rows[:WARMUP]
        with Progress(console=self._console, transient=True) as progress:
            bar = progress.add_task("   Warm-up", total=WARMUP)
            async for sample in self._play(iter(rows), self._seconds * WARMUP_SHARE / WARMUP):
                yield sample
                progress.advance(bar, sample.stream == STREAM)
        status = self._daemon.stream(STREAM).detector.status()
        self._say(f"Learned from {status.samples} samples of {len(rows[0])} metrics.")

        rest = self._rows[WARMUP:]
        told = 0
        async for sample in self._play(iter(rest), self._seconds * (1 - WARMUP_SHARE) / len(rest)):
            yield sample
            for alert in self._alerts[told:]:
                self._tell(alert)
            told = len(self._alerts)

        if not self._stay:
            self._console.print("\nThat was all. To watch this host: vigild run")
            signal.raise_signal(signal.SIGTERM)
            return
        self._console.print("\nThat was all. The page stays up until Ctrl-C. To watch this host: vigild run")
        async for sample in self._play(itertools.cycle(rows[WARMUP // 2 :]), 1):
            yield sample

    async def _play(self, rows: Iterator[dict[str, float]], pause: float) -> AsyncGenerator[Sample]:
        for values, due in zip(rows, itertools.count(time.monotonic() + pause, pause)):
            await asyncio.sleep(due - time.monotonic())
            moment = next(self._times)
            yield Sample(STREAM, moment, values)
            yield Sample(STANDBY, moment, next(self._calm))

    def _tell(self, alert: Message) -> None:
        named = self._daemon.stream(STREAM).detector.diagnoser.labels()
        if alert.kind != "resolved":
            self._chapter("Its return" if named else "A new state")
        self._say(Text.assemble((f"[{alert.kind}] ", f"bold {STYLES[alert.severity]}"), alert.summary))
        if alert.kind == "resolved":
            address = urlencode({"stream": STREAM, "incident": alert.incident})
            self._say(f"Its curves: {self._daemon.url}/#{address}")
        if alert.diagnosis and not named and self._chapter("Its diagnosis"):
            self._say(Text.assemble((alert.diagnosis.name, "bold"), ": ", alert.diagnosis.note))
        if alert.kind == "resolved" and not named:
            self._name(alert.incident)

    def _name(self, incident: int) -> None:
        names = [
            alert.diagnosis.name for alert in self._alerts if alert.incident == incident and alert.diagnosis
        ]
        if names:
            label(self._daemon, STREAM, name=names[-1], kind="fault", incident=incident)
            self._chapter("Naming it, as an operator would on the page or with")
            self._say(f"vigild label {shlex.quote(names[-1])} --incident {incident} --stream {STREAM}")

    def _chapter(self, title: str) -> bool:
        """Print a heading, and say so, unless it has been printed before."""
        if title in self._chapters:
            return False
        self._chapters.append(title)
        self._console.print(f"\n{len(self._chapters)}. {title}", style="bold")
        return True

    def _say(self, text: str | Text) -> None:
        self._console.print(Padding(text, (0, 0, 0, 3), expand=False))
