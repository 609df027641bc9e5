# cython: boundscheck=True, wraparound=True, cdivision=False, infer_types=False
"""One stream in the daemon: its detector, and what is counted about it."""

import time
from collections import defaultdict
from collections.abc import Iterable
from datetime import timedelta
from functools import cache
from math import inf
from typing import Any, TypeVar

import msgspec
import numpy as np

from vigild.collectors.protocol import MAX_FEATURES, Origin, Sample
from vigild.daemon.evidence.witness import Evidence, Witness
from vigild.daemon.message import Message, worse
from vigild.daemon.web.timeline import Timeline
from vigild.daemon.zones import DeviceClock
from vigild.detection.detector import Detector
from vigild.detection.results import Alert, Severity, State, Status, Verdict

StateT = TypeVar("StateT", bound=State)

FADING = 0.97  # A score under this share of the one before is on its way down.
EVIDENCE_SECONDS = 30  # The most of a fresh incident's evidence that a crash loses.
SPACING_WEIGHT = 0.1
UNKNOWN = Origin()


class LastAlert(msgspec.Struct, gc=False):
    """The latest alert other than `resolved`, with the highest severity and last name in its incident."""

    incident: int
    raised: float
    kind: str
    severity: Severity
    label: str | None
    feature: str | None
    summary: str = ""


def new_room(features: int) -> Any:
    """For an outlook. Compiled, it is a view, which costs far less to hand on than an array."""
    room = np.empty((3, features))
    return room  # noqa: RET504


room_for = cache(new_room)  # Streams take turns at it.


class Extras(msgspec.Struct):
    """What is saved beside the detector."""

    last_alert: LastAlert | None = None
    notes: dict[str, str] = {}
    timeline: bytes | None = None
    warmup: int | timedelta | None = None  # For a command that has the state, but not the settings.
    silenced_until: float | None = None
    clock_offset: int | None = None
    missing_since: float | msgspec.UnsetType | None = msgspec.UNSET  # Formats 1 and 2 lack it.
    closed: int | None = None
    reopened: int | None = None
    spacing: float = 0
    origin: Origin = UNKNOWN
    evidence: Evidence | None = None  # Of the open incident.


class Stream:
    """The detector goes by the device's clock and by its own incident ids. Users are told ours.

    The ids differ once the daemon has resolved an incident that the detector still holds open, as for
    `relearn`. That one is `closed`. If it turns out to go on, it is `reopened` under a new id.
    """

    def __init__(self, name: str, detector: Detector, saved: Extras, *, active: bool) -> None:
        status = detector.status()
        self.name = name
        self.detector, self._stages = detector, detector.stages
        self._outlook = room_for(0)
        self.needs_care = self.clock_moved = False  # After the latest sample, besides its alerts.
        self.active = active  # Some table of the settings feeds it.
        self.timeline = Timeline(saved.timeline)
        self.notes = saved.notes  # The collector's.
        self.origin = saved.origin
        self.spacing = saved.spacing  # The usual seconds between samples.
        self.latest = inf  # The last sample's time.
        self.samples = self.feature_count = 0
        self.counts: defaultdict[str, int] = defaultdict(int)  # By alert kind, severity and drop reason.
        self.last_alert = saved.last_alert
        self.seen = time.monotonic()
        self.save_at: float | None = None  # None while there is nothing to save.
        self.reserved_ids: tuple[int, int] | None = None
        self.warmup = saved.warmup
        self.warmup_step = 0 if status.warming_up else None  # Tenths that have been logged.
        self.clock = DeviceClock(saved.clock_offset)
        self.closed, self.reopened = saved.closed, saved.reopened
        if self.withholding and self.closed != status.incident:  # A replay has taken the detector further.
            self.closed = None
        going_on = saved.evidence and saved.evidence.incident == self.incident
        self.witness = Witness(detector.features, saved.evidence if going_on else None)
        self.unfading = 0  # Samples in a row that show that a closed incident goes on.
        self.silenced_until = saved.silenced_until
        self.unsilenced = -inf  # When the last silence ended, on the clock of `seen`.
        self.missing_since: float | None = None  # From `no_data` until the next sample.
        if saved.missing_since is not msgspec.UNSET:
            self.missing_since = saved.missing_since
        else:  # Older formats left both to the detector.
            self.silenced_until = status.silenced_until
            if status.incident and self.last_alert and self.last_alert.kind == "no_data":
                self.missing_since = self.last_alert.raised
        self.silence(self.silenced_until)

    @property
    def table(self) -> str:
        return table_of(self.name)

    @property
    def incident(self) -> int | None:
        """The open one."""
        return self.standing(self.detector.status())[0]

    @property
    def withholding(self) -> bool:
        """Whether the detector holds an incident open that users know as resolved."""
        return self.closed is not None and self.reopened is None

    @property
    def clock_offset(self) -> int:
        return self.clock.offset or 0

    @property
    def severity(self) -> Severity | None:
        """That of the open incident."""
        return self.standing(self.detector.status())[1]

    def standing(self, status: Status) -> tuple[int | None, Severity | None]:
        """The open incident and its severity, for a caller that has the detector's status already."""
        incident, last = self.reopened if status.incident == self.closed else status.incident, self.last_alert
        if incident is None:
            return None, None
        if last and last.incident == incident:
            return incident, last.severity
        return incident, "warning"  # Opened in a replay.

    def extras(self) -> Extras:
        return Extras(
            self.last_alert,
            self.notes,
            self.timeline.dump(),
            self.warmup,
            self.silenced_until,
            self.clock.offset,
            self.missing_since,
            self.closed,
            self.reopened,
            self.spacing,
            self.origin,
            self.witness.dump(),
        )

    def observe(self, sample: Sample) -> Verdict:
        now, sent = time.time(), sample.time
        if self.silenced_until is not None:  # However wrong the device's clock is.
            self.detector.silence(sent + self.silenced_until - now)
        before = None if self.closed is None else self.detector.status().score
        verdict = self.detector.observe(sample.values, sent)
        score = verdict.score
        if before is not None:  # The score of a fault that is over takes a while to fall.
            self.unfading = self.unfading + 1 if score > max(1, FADING * before) else 0
        self.samples += 1
        self.missing_since = None
        self.origin = sample.origin or self.origin
        self._follow_spacing(sent)
        offset = self.clock.offset
        if not sample.past:
            self.clock.follow(sent, now)
        self._record(sent - (self.clock.offset or 0), verdict.category, score)
        self.clock_moved = self.clock.offset != offset
        self.needs_care = (
            self.clock_moved
            or self.feature_count >= MAX_FEATURES
            or self.save_at is None
            or self.warmup_step is not None
            or self.closed is not None
        )
        return verdict

    def _record(self, true_time: float, category: int | None, score: float) -> None:
        self.timeline.add(true_time, category, score)
        if self.feature_count != len(self._stages.explainer.names):
            self.feature_count = len(self._stages.explainer.names)
            self._outlook = room_for(self.feature_count)
        self._stages.explainer.outlook(self._outlook)
        self.witness.see(true_time, self._outlook)
        if self.witness.open and self.witness.is_fresh:
            self.save_by(self.seen + EVIDENCE_SECONDS)

    def _follow_spacing(self, time: float) -> None:
        step, self.latest = time - self.latest, time
        if step > 0:  # An outage counts only as a late sample.
            usual = self.spacing or step
            self.spacing = usual + SPACING_WEIGHT * (min(step, 4 * usual) - usual)

    def idle(self, seconds: float) -> tuple[Alert, ...]:
        """Say that no sample has come for this long."""
        if self.silenced_until is not None:
            return ()
        return self.detector.idle(seconds, time.time() + self.clock_offset)

    def silence(self, until: float | None) -> None:
        """Until a time by our clock. None ends the silence."""
        if self.silenced_until is not None:
            self.unsilenced = time.monotonic()
        self.silenced_until = until if until and until > time.time() else None
        self.detector.silence(self.silenced_until and self.silenced_until + self.clock_offset)

    def save_soon(self) -> None:
        self.save_at = time.monotonic()

    def save_by(self, moment: float) -> None:
        self.save_at = min(self.save_at or inf, moment)

    def with_true_times(self, states: Iterable[StateT]) -> list[StateT]:
        offset = self.clock_offset
        return [
            msgspec.structs.replace(
                each, first_seen=each.first_seen - offset, last_seen=each.last_seen - offset
            )
            for each in states
        ]

    def close_incident(self) -> None:
        """Whatever the detector holds open now counts as resolved."""
        self.closed, self.reopened, self.unfading = self.detector.status().incident, None, 0
        self.missing_since = None

    def detector_incident(self, incident: int | None) -> int | None:
        """The detector's id for an incident that a user names."""
        return self.closed if incident is not None and incident == self.reopened else incident

    def as_told(self, alerts: Iterable[Alert]) -> list[Alert]:
        """The detector's alerts, with our times and ids."""
        told = []
        for alert in alerts:
            incident = alert.incident
            if self.withholding and incident == self.closed:
                if alert.kind == "resolved":
                    self.closed = None
                    continue
                next_category, self.reopened = self.detector.next_ids
                self.detector.advance_ids(next_category, self.reopened + 1)
            if self.reopened and incident == self.closed:
                incident = self.reopened
            told.append(msgspec.structs.replace(self._in_true_time(alert), incident=incident))
        return told

    def _in_true_time(self, alert: Alert) -> Alert:
        offset, diagnosis = self.clock_offset, alert.diagnosis
        if diagnosis and diagnosis.last_seen:
            diagnosis = msgspec.structs.replace(diagnosis, last_seen=diagnosis.last_seen - offset)
        ended = None if alert.ended is None else alert.ended - offset
        return msgspec.structs.replace(alert, time=alert.time - offset, diagnosis=diagnosis, ended=ended)

    def testify(self, message: Message) -> Evidence | None:
        """Follow the features that an alert names. An incident's end gives its evidence."""
        if message.kind == "resolved":
            return self.witness.close()
        if message.incident:
            features = self.detector.features
            self.witness.hear(message.incident, message.time.timestamp(), message.features, features)
        return None

    def note_warmup(self, warmup: int | timedelta | None) -> None:
        if warmup != self.warmup and self.warmup_step is not None:
            self.save_soon()
        self.warmup = warmup

    def count(self, message: Message) -> None:
        self.counts[message.kind] += 1
        if not message.in_open_incident:
            return
        if message.kind == "no_data" and self.missing_since is None:
            self.missing_since = time.time() - (time.monotonic() - self.seen)
        severity = message.severity
        label = message.label or (message.diagnosis.name if message.diagnosis else None)
        feature = message.features[0].name if message.features else None
        last = self.last_alert if self.last_alert and self.last_alert.incident == message.incident else None
        if last:
            severity = worse(severity, last.severity)
            label, feature = label or last.label, feature or last.feature
        if not last or severity != last.severity:
            self.counts[severity] += 1
        self.last_alert = LastAlert(
            message.incident, time.time(), message.kind, severity, label, feature, message.summary
        )


def table_of(stream: str) -> str:
    return stream.partition("/")[0]


def state_name(status: Status) -> str:
    if status.warming_up:
        return "warming up"
    return status.label or ("unfamiliar" if status.score > 1 else "familiar")
