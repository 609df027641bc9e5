"""The backtest report: the explorer's views of a replay, in one file."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray

from vigild.daemon.web.assets import page
from vigild.daemon.web.incidents import Incidents
from vigild.daemon.web.statemap import lay_out
from vigild.daemon.web.timeline import MAX_SCORE, Track
from vigild.daemon.web.views import Day, Paging, StreamView
from vigild.detection.detector import Detector
from vigild.detection.results import Alert, Verdicts

MAX_SLOTS = 8000
MAX_INCIDENTS = 500


class Recorder:
    """Sums up one stream's verdicts, in memory that does not grow with their number."""

    def __init__(self, stream: str, *, timed: bool = True) -> None:
        self._stream = stream
        self._timed = timed
        self._width = 1 / 16 if timed else 1.0
        self._slots = np.empty((3, 0))  # Start, category and score.
        self._incidents = Incidents(MAX_INCIDENTS)
        self._days: defaultdict[date, Counter[str]] = defaultdict(Counter)
        self._counted: tuple[int, str] | None = None
        self._first, self._last = np.inf, -np.inf

    def add(self, times: NDArray[np.float64], verdicts: Verdicts) -> None:
        """Only rows after the warm-up could page and so count as watched."""
        if not len(times):
            return
        slots = np.hstack([self._slots, [times, verdicts.category_ids, verdicts.score]])
        self._slots = _strangest(slots, self._width)
        while self._slots.shape[1] > MAX_SLOTS:
            self._width *= 2
            self._slots = _strangest(self._slots, self._width)
        watched = times[verdicts.warmup_rows :]
        self._first, self._last = watched.min(initial=self._first), watched.max(initial=self._last)
        for row, alert in verdicts.alerts:
            self._count(alert if self._timed else msgspec.structs.replace(alert, time=float(times[row])))

    def finish(self, detector: Detector) -> StreamView:
        slots = [
            (start, int(category), round(min(score, MAX_SCORE), 2))
            for start, category, score in self._slots.T.tolist()
        ]
        view = StreamView.of(
            self._stream, detector, [Track(self._width, slots)], self._incidents.newest_first()
        )
        view.map = lay_out(view.states, detector.prototypes())
        if self._timed:
            days = [Day(day.isoformat(), dict(+counts)) for day, counts in sorted(self._days.items())]
            view.paging = Paging(float(max(self._last - self._first, 0)) / 86400, days)
        return view

    def _count(self, alert: Alert) -> None:
        """A stream has one open incident at most, which is counted anew if its severity rises."""
        incident = self._incidents.add(alert)
        counts = self._days[date.fromtimestamp(incident.start)]
        if self._counted and self._counted[0] == incident.id:
            counts[self._counted[1]] -= 1
        counts[incident.severity] += 1
        self._counted = incident.id, incident.severity


def _strangest(slots: NDArray[np.float64], width: float) -> NDArray[np.float64]:
    """Keep the first column with the highest score in each slot of time."""
    starts = np.floor(slots[0] / width) * width
    order = np.argsort(starts, kind="stable")
    starts, scores = starts[order], slots[2, order]
    firsts = np.flatnonzero(np.diff(starts, prepend=-np.inf))
    peaks = np.repeat(np.maximum.reduceat(scores, firsts), np.diff(firsts, append=len(starts)))
    at_peak = np.flatnonzero(scores == peaks)
    return np.vstack([starts[firsts], slots[1:, order[at_peak[np.searchsorted(at_peak, firsts)]]]])


def write_report(path: Path, title: str, views: Sequence[StreamView]) -> None:
    path.write_text(page(msgspec.json.encode({"title": title, "streams": views}).decode()), encoding="utf-8")
