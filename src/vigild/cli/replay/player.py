"""Deal each batch's rows to their streams, and gather the verdicts in the same order."""

from collections.abc import Callable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING, get_args

import msgspec
import numpy as np
import polars as pl
from numpy.typing import NDArray

from vigild.cli.replay.track import Track
from vigild.cli.tables.batch import Batch
from vigild.collectors.kinds import FieldSettings
from vigild.detection.detector import Detector
from vigild.detection.results import Alert, Severity, Verdicts
from vigild.errors import UserError

if TYPE_CHECKING:
    from vigild.daemon.web.views import StreamView

MAX_STREAMS = 10_000

# A stream's Detector, and the notes that say what its fields are.
Load = Callable[[str], tuple[Detector, dict[str, str]]]


class Player:
    def __init__(self, name: str, load: Load, fields: FieldSettings | None, record: bool) -> None:
        self.tracks: dict[str, Track] = {}
        self._name = name
        self._load = load
        self._fields = fields
        self._record = record
        self._codes: dict[str | None, int] = {None: 0}

    def play(self, batch: Batch) -> tuple[pl.DataFrame, list[tuple[str, Alert]]]:
        """The verdicts, and the alerts with their streams."""
        alerts: list[tuple[int, str, Alert]] = []
        size = len(batch.values)
        category, alert, label, severity, incident = np.zeros((5, size), np.int64)
        score = np.empty(size, np.float32)
        for name, rows in self._turns(batch):
            verdicts = self._track(name, batch).play(batch.take(rows))
            category[rows], score[rows] = verdicts.category_ids, verdicts.score
            label[rows] = np.array(list(map(self._code, verdicts.label_names)))[verdicts.label_ids]
            places = range(size) if isinstance(rows, slice) else rows
            alerts += [(int(places[row]), name, raised) for row, raised in verdicts.alerts]
            for row, shown in _shown_alerts(verdicts):
                place = places[row]
                alert[place], severity[place] = self._code(shown.kind), self._code(shown.severity)
                incident[place] = shown.incident
        words = pl.Series(list(self._codes), dtype=pl.String)
        columns = {
            "category": category,
            "score": score,
            "alert": words.gather(alert),
            "label": words.gather(label),
            "severity": words.gather(severity),
            "incident": incident,
        }
        if batch.labels is not None:
            columns["taught"] = np.not_equal(batch.labels, np.array(None))
        in_order = [(name, raised) for _, name, raised in sorted(alerts, key=itemgetter(0))]
        return pl.DataFrame({"timestamp": batch.stamps, **columns}), in_order

    def views(self) -> list["StreamView"]:
        return [track.recorder.finish(track.detector) for track in self.tracks.values() if track.recorder]

    def notes(self) -> list[str]:
        return list(dict.fromkeys(note for track in self.tracks.values() for note in track.notes()))

    def _code(self, word: str | None) -> int:
        return self._codes.setdefault(word, len(self._codes))

    def _turns(self, batch: Batch) -> Iterator[tuple[str, slice | NDArray[np.uint32]]]:
        if batch.streams is None:
            yield self._name, slice(None)
            return
        groups = batch.streams.to_frame("name").with_row_index("row").group_by("name", maintain_order=True)
        for name, rows in groups.agg("row").iter_rows():
            yield name, np.array(rows, np.uint32)

    def _track(self, name: str, batch: Batch) -> Track:
        if name not in self.tracks:
            if len(self.tracks) == MAX_STREAMS:
                raise UserError(f"there are more than {MAX_STREAMS:,} streams: is --stream-column right?")
            self.tracks[name] = Track(name, *self._load(name), self._fields)
            if self._record:
                from vigild.daemon.web.report import Recorder

                self.tracks[name].recorder = Recorder(name, timed=batch.times is not None)
        return self.tracks[name]


def _shown_alerts(verdicts: Verdicts) -> Iterator[tuple[int, Alert]]:
    """For each row, the alert that its verdict names, as severe as the row's worst of that incident."""
    for row, pairs in groupby(verdicts.alerts, itemgetter(0)):
        alerts = [alert for _, alert in pairs]
        named = next(alert for alert in alerts if alert.kind == verdicts.alert[row])
        severities = (alert.severity for alert in alerts if alert.incident == named.incident)
        yield row, msgspec.structs.replace(named, severity=max(severities, key=get_args(Severity).index))
