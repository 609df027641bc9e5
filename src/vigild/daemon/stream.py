"""One stream in the daemon: its detector, and what is counted about it."""

import time
from collections import defaultdict
from datetime import timedelta

import msgspec

from vigild.daemon.message import Message, worse
from vigild.daemon.web.timeline import Timeline
from vigild.detection.detector import Detector
from vigild.detection.results import Severity, Status


class LastAlert(msgspec.Struct, gc=False):
    """The latest alert other than `resolved`, with the highest severity and last name in its incident."""

    incident: int
    raised: float
    kind: str
    severity: Severity
    label: str | None
    feature: str | None


class Extras(msgspec.Struct):
    """What is saved beside the detector."""

    last_alert: LastAlert | None = None
    notes: dict[str, str] = {}
    timeline: bytes | None = None
    warmup: int | timedelta | None = None  # For a command that has the state, but not the settings.


class Stream:
    __slots__ = (
        "active",
        "counts",
        "detector",
        "last_alert",
        "name",
        "notes",
        "reserved_ids",
        "samples",
        "save_at",
        "seen",
        "timeline",
        "warmup",
        "warmup_step",
    )

    def __init__(self, name: str, detector: Detector, saved: Extras, *, active: bool) -> None:
        self.name = name
        self.detector = detector
        self.active = active  # Some table of the settings feeds it.
        self.timeline = Timeline(saved.timeline)
        self.notes = saved.notes  # The collector's.
        self.samples = 0
        self.counts: defaultdict[str, int] = defaultdict(int)  # By alert kind, severity and drop reason.
        self.last_alert = saved.last_alert
        self.seen = time.monotonic()
        self.save_at: float | None = None  # None while there is nothing to save.
        self.reserved_ids: tuple[int, int] | None = None
        self.warmup = saved.warmup
        self.warmup_step = 0 if detector.status().warming_up else None  # Tenths that have been logged.

    @property
    def table(self) -> str:
        return table_of(self.name)

    @property
    def severity(self) -> Severity | None:
        """That of the open incident."""
        incident, last = self.detector.status().incident, self.last_alert
        if incident is None:
            return None
        return last.severity if last and last.incident == incident else "warning"  # Opened in a replay.

    def extras(self) -> Extras:
        return Extras(self.last_alert, self.notes, self.timeline.dump(), self.warmup)

    def note_warmup(self, warmup: int | timedelta | None) -> None:
        if warmup != self.warmup and self.warmup_step is not None:
            self.save_at = time.monotonic()
        self.warmup = warmup

    def count(self, message: Message) -> None:
        self.counts[message.kind] += 1
        if message.kind == "resolved":
            return
        severity = message.severity
        label = message.label or (message.diagnosis.name if message.diagnosis else None)
        feature = message.features[0].name if message.features else None
        last = self.last_alert if self.last_alert and self.last_alert.incident == message.incident else None
        if last:
            severity = worse(severity, last.severity)
            label, feature = label or last.label, feature or last.feature
        if not last or severity != last.severity:
            self.counts[severity] += 1
        self.last_alert = LastAlert(message.incident, time.time(), message.kind, severity, label, feature)


def table_of(stream: str) -> str:
    return stream.partition("/")[0]


def state_name(status: Status) -> str:
    if status.warming_up:
        return "warming up"
    return status.label or ("unfamiliar" if status.score > 1 else "familiar")
