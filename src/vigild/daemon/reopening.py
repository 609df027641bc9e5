"""Announce an incident again that the daemon has resolved, but that turns out to go on.

That happens after `relearn --undo`, and when an archived stream or a removed table is back.
"""

import time

from vigild.daemon.core import Daemon
from vigild.daemon.message import SEVERITIES, Message
from vigild.daemon.stream import Stream
from vigild.detection.results import Alert, AlertKind, Severity, Verdict

PATIENCE = 30  # Seconds for a stream that was silent to show that it no longer is.
EVIDENCE = 3  # Samples.
LOOK_BACK = 20  # Alerts.


def reopen_if_unfamiliar(daemon: Daemon, stream: Stream, verdict: Verdict, sample_time: float) -> None:
    if stream.unfading < EVIDENCE or not stream.closed or stream.silenced_until:
        return
    severities = [message.severity for message in _said(daemon, stream)]
    severity: Severity = max(severities, key=SEVERITIES.index) if severities else "warning"
    kind: AlertKind = "known_fault" if verdict.label else "rare_category"
    cause = "".join(f": {worst.name} is {worst.value:.4g}" for worst in verdict.features[:1])
    summary = f"Incident {stream.closed} goes on{cause}."
    facts = verdict.label, summary, verdict.features, verdict.score, verdict.diagnosis
    daemon.raise_alerts(stream, [Alert(kind, stream.closed, sample_time, verdict.category, severity, *facts)])


def reopen_if_silent(daemon: Daemon, stream: Stream, seconds: float) -> None:
    """The detector has said `no_data` once, and will not again."""
    if seconds < PATIENCE or not stream.closed or stream.silenced_until:
        return
    for last in _said(daemon, stream)[-1:]:
        if last.kind == "no_data":
            summary = f"Incident {stream.closed} goes on: there is still no data."
            now = time.time() + stream.clock_offset
            alert = Alert("no_data", stream.closed, now, None, last.severity, None, summary)
            daemon.raise_alerts(stream, [alert], daemon.place(stream, silent=True))


def _said(daemon: Daemon, stream: Stream) -> list[Message]:
    alerts = daemon.history.of(stream.name, last=LOOK_BACK)
    return [message for message in alerts if message.incident == stream.closed and message.kind != "resolved"]
