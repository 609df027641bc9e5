"""Play a plan against a real daemon on the watched host."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import asdict

from lab.network import Network, network
from lab.plan import Plan
from lab.recording import Recording
from lab.scoring import VIEWS, Score, incident_to_label
from vigild.cli.client import Target, call
from vigild.daemon.message import Message, decode
from vigild.daemon.store import Store
from vigild.detection.results import Alert
from vigild.errors import UserError

SPARE_SECONDS = 120


def run(plan: Plan, folder: Path, unlabelled: str | None = None) -> dict[str, Score]:
    """Score each view. The recording, the daemon's log and its state stay in `folder`."""
    recording, state = folder / "recording.csv", folder / "state"

    def label() -> None:
        # This is the call behind `vigild label`, whose start-up would show as load on the machine.
        episode = Recording.read(recording).episodes()[-1]
        for view in VIEWS:
            if incident := incident_to_label(episode, alerts_of(state, view), unlabelled):
                naming = {"stream": view, "name": episode.fault, "kind": "fault", "incident": incident}
                call(Target(state=state), "labels.label", Any, **naming)

    with network(plan.seconds + SPARE_SECONDS) as lab:
        if plan.traffic:
            lab.start_traffic()
        with _daemon(lab, folder):
            lab.start_recording(recording)
            plan.play(lab, after_fault=label)
    return {view: Score(Recording.read(recording), alerts_of(state, view), unlabelled) for view in VIEWS}


@contextmanager
def _daemon(lab: Network, folder: Path) -> Iterator[None]:
    """One stream for each view, and otherwise the default settings."""
    settings, log = folder.resolve() / "vigild.toml", folder / "daemon.log"
    streams = {view: {"source": "host", "ignore": ignored} for view, ignored in VIEWS.items()}
    settings.write_bytes(msgspec.toml.encode({"node": "lab", "state_dir": "state", "streams": streams}))
    vigild = Path(sys.executable).with_name("vigild")
    command = lab.inside("setpriv", "--pdeathsig=TERM", vigild, "run", "--config", settings)
    with log.open("w") as file, subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=file) as daemon:
        try:
            with suppress(subprocess.TimeoutExpired):
                daemon.wait(1)
            if daemon.poll() is None:
                yield
            if daemon.poll() is not None:
                raise UserError(f"the daemon stopped early: see {log}")
        finally:
            daemon.terminate()


def alerts_of(state: Path, view: str) -> list[Alert]:
    with Store(state, frozen=True) as store:
        messages = [decode(payload) for *_, payload in store.alerts("history")]
    return [_as_alert(message) for message in messages if message.stream == view]


def _as_alert(message: Message) -> Alert:
    times = {"time": message.time.timestamp(), "ended": message.ended and message.ended.timestamp()}
    return msgspec.convert(asdict(message) | times, Alert)
