"""One stream's way through a replay: its Detector, and a count of what that said."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from vigild.cli.replay.features import ColumnFeatures
from vigild.cli.replay.summary import StreamSummary
from vigild.cli.replay.watch import Watch
from vigild.cli.tables.batch import Batch
from vigild.collectors.shared.fields.kinds import AS_RATE, AS_STATE, GAUGE, FieldSettings
from vigild.collectors.shared.fields.words import FREE_TEXT
from vigild.config.paging import SeverityRule
from vigild.daemon.message import Message
from vigild.daemon.severity import graded
from vigild.detection.detector import Detector
from vigild.detection.results import Alert, Verdicts
from vigild.errors import UserError

if TYPE_CHECKING:
    from vigild.daemon.web.recorder import Clock, Recorder, Recording

EARLIEST_DATE = 3e8  # In 1979. A smaller number of seconds has elapsed since something else.
DATE = re.compile(r"\d[-/. ]\w+[-/. ]\d")


def clock_of(batch: Batch) -> Clock:
    if batch.times is None:
        return "rows"
    stamp = str(batch.stamps[0])
    if batch.times[0] > EARLIEST_DATE or DATE.search(stamp):
        return "dates"
    return "daytime" if ":" in stamp else "elapsed"


class Span:
    def __init__(self) -> None:
        self._first, self._last = np.inf, -np.inf

    def extend(self, times: NDArray[np.float64]) -> None:
        self._first, self._last = times.min(initial=self._first), times.max(initial=self._last)

    def days(self) -> float | None:
        return float(self._last - self._first) / 86400 if self._last > self._first else None


class Outcome(NamedTuple):
    """`known` are the features that the Detector came with, and `met` those of this replay.

    `notes` are for the user, and `field_notes` for a daemon that goes on from the `snapshot`.
    """

    summary: StreamSummary
    notes: list[str]
    known: tuple[str, ...]
    met: set[str]
    view: Recording | None
    snapshot: dict[str, bytes]
    field_notes: dict[str, str] | None


class Track:
    def __init__(
        self,
        name: str,
        detector: Detector,
        notes: dict[str, str],
        fields: FieldSettings | None,
        rules: Sequence[SeverityRule] = (),
    ) -> None:
        self.name = name
        self.detector = detector
        self.recorder: Recorder | None = None
        self.known = detector.features
        self.met: dict[str, None] = {}
        self.columns = ColumnFeatures(fields, notes, set(self.known)) if fields else None
        self._rules = rules
        self._samples = 0
        self._taught = self._taught_pages = 0
        self._alerts: Counter[str] = Counter()
        self._pages: set[int] = set()
        self._critical_pages: set[int] = set()
        self._played, self._judged = Span(), Watch()

    def play(self, batch: Batch) -> Verdicts:
        if self.columns:
            batch = self.columns.convert(batch)
        self.met |= dict.fromkeys(batch.names)
        labels = None if batch.labels is None else batch.labels.tolist()
        self._taught += len(labels) - labels.count(None) if labels else 0
        try:
            verdicts = self.detector.observe_many(
                batch.values, batch.times, names=batch.names, labels=labels, outlook=self.recorder is not None
            )
        except ValueError as error:
            raise UserError(str(error)) from None
        told = msgspec.structs.replace(
            verdicts, alerts=[(row, self._graded(a)) for row, a in verdicts.alerts]
        )
        if self.recorder:
            numbers = self._samples + np.arange(1.0, len(batch.values) + 1)
            times = numbers if batch.times is None else batch.times
            self.recorder.add(times, told, self.detector.features, labels)
        if batch.times is not None:
            self._played.extend(batch.times)
            self._judged.extend(batch.times[verdicts.warmup_rows :])
        self._count(told, labels)
        return verdicts

    def _graded(self, alert: Alert) -> Alert:
        """As severe as the settings make it."""
        if not self._rules:
            return alert
        return msgspec.structs.replace(alert, severity=graded(Message.of(alert, "", self.name), self._rules))

    def _count(self, verdicts: Verdicts, labels: list[str | None] | None) -> None:
        self._samples += len(verdicts.score)
        for row, alert in verdicts.alerts:
            self._alerts[alert.kind] += 1
            if alert.incident and alert.kind != "resolved":  # A notice belongs to no incident.
                self._taught_pages += alert.incident not in self._pages and bool(labels and labels[row])
                self._pages.add(alert.incident)
                if alert.severity == "critical":
                    self._critical_pages.add(alert.incident)

    def outcome(self, save: bool) -> Outcome:
        return Outcome(
            self._summary(),
            self._notes(),
            self.known,
            set(self.met),
            self.recorder.finish(self.detector) if self.recorder else None,
            self.detector.snapshot() if save else {},
            self.columns.notes if self.columns else None,
        )

    def _summary(self) -> StreamSummary:
        status, days = self.detector.status(), self._judged.days()
        return StreamSummary(
            stream=self.name,
            samples=self._samples,
            features=list(self.detector.features),
            days=self._played.days(),
            warmup_lacks=status.lacks if status.warming_up else None,
            categories=status.categories,
            alerts=dict(self._alerts),
            pages=len(self._pages),
            critical_pages=len(self._critical_pages),
            watched_days=days,
            pages_per_day=len(self._pages) / days if days else None,
            fields=self._decisions(),
            taught_samples=self._taught,
            taught_pages=self._taught_pages,
        )

    def _decisions(self) -> dict[str, str]:
        return self.columns.decisions() if self.columns else dict.fromkeys(self.met, GAUGE)

    def _notes(self) -> list[str]:
        notes = []
        for name, why in self._decisions().items():
            if why not in (GAUGE, AS_STATE, FREE_TEXT):
                fate = "" if why == AS_RATE else ", so it is left out"
                marked = self.columns and self.columns.is_marked(name)
                advice = "" if marked else " To learn it as it is, pass --gauge."
                notes.append(f"Column {name!r} is {why}{fate}.{advice}")
        if absent := [name for name in self.known if name not in self.met]:
            notes.append(f"Learned before, but absent from these samples: {', '.join(map(repr, absent))}.")
        if self.detector.status().silenced_until:
            notes.append(
                f"Stream {self.name!r} is silenced, so it neither learns nor alerts: see vigild silence."
            )
        labels = self.detector.diagnoser.labels() if self._taught else []
        for kind in "normal", "fault":
            if names := [label.name for label in labels if label.kind == kind]:
                notes.append(f"Labels of kind {kind}: {', '.join(map(repr, names))}.")
        return notes
