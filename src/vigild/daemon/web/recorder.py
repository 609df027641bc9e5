"""Sum up one stream's replay, in memory that does not grow with its samples."""

from collections import Counter, deque
from collections.abc import Sequence
from datetime import UTC, date, datetime
from typing import Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from vigild.daemon.evidence.witness import Evidence, Witness, keep_rows
from vigild.daemon.web.incidents import Incident, Incidents
from vigild.daemon.web.statemap import lay_out
from vigild.daemon.web.timeline import MAX_SCORE, Track
from vigild.daemon.web.views import StreamView
from vigild.daemon.web.zone import QUARTER
from vigild.detection.detector import Detector
from vigild.detection.results import Alert, Verdicts

MAX_SLOTS = 8000
MAX_INCIDENTS = 1000
MAX_ROWS = 200_000  # Of evidence.

# What a file has for times. "daytime" is a time of day without a date.
Clock = Literal["dates", "elapsed", "daytime", "rows"]
DATELESS_MIDNIGHT = datetime(1970, 1, 2).timestamp()  # Where replay puts such times.


class Day(msgspec.Struct):
    """A date with samples, and the incidents that began on it by their highest severity.

    `learning` says that some of its samples were part of the warm-up, and `watched` that some came after.
    """

    learning: bool = False
    watched: bool = False
    counts: Counter[str] = msgspec.field(default_factory=Counter)


class Recording(msgspec.Struct):
    """`warmup` is the times of its first and last sample."""

    view: StreamView
    clock: Clock
    warmup: tuple[float, float] | None
    days: dict[date, Day]
    severities: Counter[str]
    evidence: dict[int, Evidence]


class Recorder:
    def __init__(self, stream: str, clock: Clock = "dates") -> None:
        self._stream = stream
        self._clock = clock
        self._origin = DATELESS_MIDNIGHT if clock == "daytime" else 0.0
        self._width = 1.0 if clock == "rows" else 1 / 16
        self._slots = np.empty((3, 0))  # Start, category and score.
        self._incidents = Incidents(MAX_INCIDENTS)
        self._days: dict[date, Day] = {}
        self._counted: tuple[int, str] | None = None
        self._warmup: tuple[float, float] | None = None
        self._witness = Witness()
        self._evidence: deque[Evidence] = deque(maxlen=MAX_INCIDENTS)

    def add(
        self,
        times: NDArray[np.float64],
        verdicts: Verdicts,
        features: Sequence[str] = (),
        labels: Sequence[str | None] | None = None,
    ) -> None:
        """`features` are the columns of the verdicts' outlook, and `labels` were taught."""
        if not len(times):
            return
        times = times - self._origin
        self._add_slots(np.array([times, verdicts.category_ids, verdicts.score]))
        self._add_days(times[: verdicts.warmup_rows], times[verdicts.warmup_rows :])
        outlook = np.empty((len(times), 3, 0)) if verdicts.outlook is None else verdicts.outlook
        seen = 0
        for row, alert in verdicts.alerts:
            self._witness.see_many(times[seen : row + 1], outlook[seen : row + 1])
            seen = row + 1
            alert = self._in_our_time(alert, float(times[row]))
            if incident := self._incidents.add(alert, taught=bool(labels and labels[row])):
                self._count(incident)
                self._testify(alert, features)
        self._witness.see_many(times[seen:], outlook[seen:])
        keep_rows(reversed(self._evidence), MAX_ROWS)

    def finish(self, detector: Detector) -> Recording:
        self._evidence += filter(None, [self._witness.close()])
        slots = [
            (start, int(category), round(min(score, MAX_SCORE), 2))
            for start, category, score in self._slots.T.tolist()
        ]
        view = StreamView.of(
            self._stream, detector, [Track(self._width, slots)], self._incidents.newest_first()
        )
        view.map = lay_out(view.states, detector.prototypes())
        for state in view.states:
            state.first_seen, state.last_seen = (
                state.first_seen - self._origin,
                state.last_seen - self._origin,
            )
        severities: Counter[str] = sum((day.counts for day in self._days.values()), Counter())
        evidence = {each.incident: each for each in self._evidence if each.incident in self._incidents.by_id}
        return Recording(
            view, self._clock, self._warmup, dict(sorted(self._days.items())), severities, evidence
        )

    def _add_slots(self, slots: NDArray[np.float64]) -> None:
        self._slots = _strangest(np.hstack([self._slots, slots]), self._width)
        while self._slots.shape[1] > MAX_SLOTS:
            self._width *= 2
            self._slots = _strangest(self._slots, self._width)

    def _add_days(self, learning: NDArray[np.float64], watched: NDArray[np.float64]) -> None:
        if len(learning):
            self._warmup = self._warmup[0] if self._warmup else float(learning[0]), float(learning[-1])
        for quarter in np.unique(learning // QUARTER):
            self._day(quarter * QUARTER).learning = True
        for quarter in np.unique(watched // QUARTER):
            self._day(quarter * QUARTER).watched = True

    def _day(self, time: float) -> Day:
        day = datetime.fromtimestamp(time, None if self._clock == "dates" else UTC).date()
        return self._days.setdefault(day, Day())

    def _in_our_time(self, alert: Alert, row_time: float) -> Alert:
        shift = row_time - alert.time if self._clock == "rows" else -self._origin
        ended = None if alert.ended is None else alert.ended + shift
        return msgspec.structs.replace(alert, time=alert.time + shift, ended=ended)

    def _count(self, incident: Incident) -> None:
        """A stream has one open incident at most, which is counted anew if its severity rises."""
        counts = self._day(incident.start).counts
        if self._counted and self._counted[0] == incident.id:
            counts -= Counter([self._counted[1]])
        counts[incident.severity] += 1
        self._counted = incident.id, incident.severity

    def _testify(self, alert: Alert, features: Sequence[str]) -> None:
        if alert.kind == "resolved":
            self._evidence += filter(None, [self._witness.close()])
        else:
            self._witness.hear(alert.incident, alert.time, alert.features, features)


def _strangest(slots: NDArray[np.float64], width: float) -> NDArray[np.float64]:
    """Keep the first column with the highest score in each slot of time."""
    starts = np.floor(slots[0] / width) * width
    order = np.argsort(starts, kind="stable")
    starts, scores = starts[order], slots[2, order]
    firsts = np.flatnonzero(np.diff(starts, prepend=-np.inf))
    peaks = np.repeat(np.maximum.reduceat(scores, firsts), np.diff(firsts, append=len(starts)))
    at_peak = np.flatnonzero(scores == peaks)
    return np.vstack([starts[firsts], slots[1:, order[at_peak[np.searchsorted(at_peak, firsts)]]]])
