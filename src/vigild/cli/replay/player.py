"""Deal each batch's rows to their streams, and gather the verdicts in the same order."""

from collections.abc import Callable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING

import msgspec
import numpy as np
import polars as pl
from numpy.typing import NDArray

from vigild.cli.replay.fleet import Fleet, Rules, Sighting
from vigild.cli.replay.track import Track, clock_of
from vigild.cli.tables.batch import Batch
from vigild.collectors.shared.fields.kinds import FieldSettings
from vigild.daemon.message import Message, rank
from vigild.detection.detector import Detector
from vigild.detection.results import AlertKind
from vigild.errors import UserError

if TYPE_CHECKING:
    from vigild.daemon.web.recorder import Recording

MAX_STREAMS = 10_000

# A stream's Detector, and the notes that say what its fields are.
Load = Callable[[str], tuple[Detector, dict[str, str]]]


class Player:
    def __init__(
        self, name: str, load: Load, fields: FieldSettings | None, record: bool, rules: Rules
    ) -> None:
        self.fleet = Fleet(rules)
        self.tracks: dict[str, Track] = {}
        self._name = name
        self._load = load
        self._fields = fields
        self._record = record
        self._rules = rules
        self._codes: dict[str | None, int] = {None: 0}

    def play(self, batch: Batch) -> tuple[pl.DataFrame, list[Message]]:
        """The verdicts, and the alerts."""
        found: list[tuple[int, AlertKind, Sighting]] = []
        size = len(batch.values)
        category, alert, label, severity, incident, situation = np.zeros((6, size), np.int64)
        score = np.empty(size, np.float32)
        for name, rows in self._turns(batch):
            part = batch.take(rows)
            verdicts = self._track(name, batch).play(part)
            category[rows], score[rows] = verdicts.category_ids, verdicts.score
            label[rows] = np.array(list(map(self._code, verdicts.label_names)))[verdicts.label_ids]
            places = range(size) if isinstance(rows, slice) else rows
            for row, sighting in self.fleet.sightings(name, part.times, verdicts.alerts):
                found.append((int(places[row]), verdicts.alert[row], sighting))
        alerts: list[Message] = []
        for (place, kind), group in groupby(sorted(found, key=itemgetter(0)), itemgetter(0, 1)):
            of_row = [self.fleet.add(sighting) for _, _, sighting in group]
            shown = _shown(of_row, kind)
            alert[place], severity[place] = self._code(shown.kind), self._code(shown.severity)
            incident[place], situation[place] = shown.incident, shown.situation or 0
            alerts += of_row
        words = pl.Series(list(self._codes), dtype=pl.String)
        columns = {
            "category": category,
            "score": score,
            "alert": words.gather(alert),
            "label": words.gather(label),
            "severity": words.gather(severity),
            "incident": incident,
            "situation": situation,
        }
        if batch.labels is not None:
            columns["taught"] = np.not_equal(batch.labels, np.array(None))
        return pl.DataFrame({"timestamp": batch.stamps, **columns}), alerts

    def views(self) -> list["Recording"]:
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
            self.tracks[name] = Track(name, *self._load(name), self._fields, self._rules.severity)
            if self._record:
                from vigild.daemon.web.recorder import Recorder

                self.tracks[name].recorder = Recorder(name, clock_of(batch))
        return self.tracks[name]


def _shown(alerts: list[Message], kind: AlertKind) -> Message:
    """The alert that a row's verdict names, as severe as the row's worst of that incident."""
    named = next(alert for alert in alerts if alert.kind == kind)
    severities = (alert.severity for alert in alerts if alert.incident == named.incident)
    return msgspec.structs.replace(named, severity=max(severities, key=rank))
