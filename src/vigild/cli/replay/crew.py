"""The streams that one process plays. All that goes in or out can be pickled."""

from collections.abc import Iterator
from concurrent.futures import Future
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vigild.cli.replay.fleet import Lookout, Sighting
from vigild.cli.replay.processes import pool
from vigild.cli.replay.track import Outcome, Track, clock_of
from vigild.cli.tables.batch import Batch
from vigild.collectors.shared.fields.kinds import FieldSettings
from vigild.config.paging import SeverityRule
from vigild.detection.detector import Detector
from vigild.detection.results import AlertKind


class Orders(NamedTuple):
    """`name` is the stream of rows that have none. `record` is for a report, and `save` for a state."""

    name: str
    keywords: dict[str, Any]
    frozen: bool
    fields: FieldSettings | None
    rules: tuple[SeverityRule, ...]
    record: bool
    save: bool


class Start(NamedTuple):
    """A stream's snapshot, if it has one, and the notes that say what its fields are."""

    snapshot: dict[str, bytes] | None
    notes: dict[str, str]


class Played(NamedTuple):
    """Each row's verdict, with its label as a place in `labels`. `found` has the alerts, by row."""

    category: NDArray[np.int64]
    score: NDArray[np.float32]
    label: NDArray[np.int64]
    labels: list[str | None]
    found: list[tuple[int, AlertKind, Sighting]]


class Crew:
    def __init__(self, orders: Orders) -> None:
        self._orders = orders
        self._tracks: dict[str, Track] = {}
        self._lookout = Lookout(orders.rules)

    def play(self, batch: Batch, starts: dict[str, Start]) -> Played:
        """`starts` has the streams that begin in this batch."""
        for name, start in starts.items():
            self._tracks[name] = self._track(name, start, batch)
        size = len(batch.values)
        category, label = np.zeros((2, size), np.int64)
        played = Played(category, np.empty(size, np.float32), label, [], [])
        for name, rows in self._turns(batch):
            part = batch.take(rows)
            verdicts = self._tracks[name].play(part)
            category[rows], played.score[rows] = verdicts.category_ids, verdicts.score
            label[rows] = verdicts.label_ids + len(played.labels)
            played.labels.extend(verdicts.label_names)
            places = range(size) if isinstance(rows, slice) else rows
            for row, sighting in self._lookout.sightings(name, part.times, verdicts.alerts):
                played.found.append((int(places[row]), verdicts.alert[row], sighting))
        return played

    def finish(self) -> dict[str, Outcome]:
        return {name: track.outcome(self._orders.save) for name, track in self._tracks.items()}

    def _turns(self, batch: Batch) -> Iterator[tuple[str, slice | NDArray[np.uint32]]]:
        if batch.streams is None:
            yield self._orders.name, slice(None)
            return
        groups = batch.streams.to_frame("name").with_row_index("row").group_by("name", maintain_order=True)
        for name, rows in groups.agg("row").iter_rows():
            yield name, np.array(rows, np.uint32)

    def _track(self, name: str, start: Start, batch: Batch) -> Track:
        orders = self._orders
        if start.snapshot is None:
            detector = Detector(**orders.keywords)
        else:
            detector = Detector.restore(start.snapshot, frozen=orders.frozen, **orders.keywords)
        track = Track(name, detector, start.notes, orders.fields, orders.rules)
        if orders.record:
            from vigild.daemon.web.recorder import Recorder

            track.recorder = Recorder(name, clock_of(batch))
        return track


class CrewHere:
    """Answers as a `CrewApart` does, but at once."""

    def __init__(self, orders: Orders) -> None:
        self._crew = Crew(orders)
        self.finish = self._crew.finish

    def play(self, batch: Batch, starts: dict[str, Start]) -> Future[Played]:
        played: Future[Played] = Future()
        played.set_result(self._crew.play(batch, starts))
        return played

    def close(self) -> None:
        pass


class CrewApart:
    """A crew in a process of its own, which takes its batches in order."""

    def __init__(self, orders: Orders) -> None:
        self._process = pool(1, _hire, orders)

    def play(self, batch: Batch, starts: dict[str, Start]) -> Future[Played]:
        return self._process.submit(_play, batch, starts)

    def finish(self) -> dict[str, Outcome]:
        return self._process.submit(_finish).result()

    def close(self) -> None:
        self._process.shutdown(cancel_futures=True)


_crew: Crew  # In the process of a `CrewApart`.


def _hire(orders: Orders) -> None:
    global _crew
    _crew = Crew(orders)


def _play(batch: Batch, starts: dict[str, Start]) -> Played:
    return _crew.play(batch, starts)


def _finish() -> dict[str, Outcome]:
    return _crew.finish()
