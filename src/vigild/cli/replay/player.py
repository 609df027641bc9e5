"""Deal each batch's rows to the crews that have their streams, and gather the verdicts in the same order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from itertools import groupby
from operator import itemgetter

import msgspec
import numpy as np
import polars as pl
from numpy.typing import NDArray

from vigild.cli.replay.crew import CrewApart, CrewHere, Orders, Played, Start
from vigild.cli.replay.fleet import Fleet, Sighting
from vigild.cli.replay.track import Outcome
from vigild.cli.tables.batch import Batch
from vigild.daemon.message import Message, rank
from vigild.detection.results import AlertKind
from vigild.errors import UserError

MAX_STREAMS = 10_000
LONG_INPUT = 200_000  # Rows. Fewer are played in the time that processes take to start.
IN_FLIGHT = 4  # Batches, so that a crew need not wait for a slower one.

Load = Callable[[str], Start]
Shares = list[tuple[NDArray[np.uint32], Future[Played]]]


class Player:
    """A long input with several streams gets a crew on each of `cores`. The results are the same."""

    def __init__(self, orders: Orders, load: Load, fleet: Fleet, cores: int) -> None:
        self._orders = orders
        self._load = load
        self._fleet = fleet
        self._cores = cores
        self._crews: list[CrewHere | CrewApart] = []
        self._crew_of: dict[str, int] = {}
        self._codes: dict[str | None, int] = {None: 0}

    def play(self, batches: Iterable[Batch]) -> Iterator[tuple[Batch, pl.DataFrame, list[Message]]]:
        """Each batch with its verdicts and its alerts."""
        dealt: deque[tuple[Batch, Shares]] = deque()
        for batch in batches:
            self._crews = self._crews or self._hire(batch)
            dealt.append((batch, self._deal(batch)))
            if len(self._crews) == 1 or len(dealt) == IN_FLIGHT:
                yield self._gather(*dealt.popleft())
        while dealt:
            yield self._gather(*dealt.popleft())

    def finish(self) -> list[Outcome]:
        """In the order in which the streams began."""
        outcomes = {name: outcome for crew in self._crews for name, outcome in crew.finish().items()}
        return [outcomes[name] for name in self._crew_of]

    def close(self) -> None:
        for crew in self._crews:
            crew.close()

    def _hire(self, first: Batch) -> list[CrewHere | CrewApart]:
        if self._cores > 1 and first.streams is not None and len(first.values) >= LONG_INPUT * first.done:
            return [CrewApart(self._orders) for _ in range(self._cores)]
        return [CrewHere(self._orders)]

    def _deal(self, batch: Batch) -> Shares:
        names = [self._orders.name] if batch.streams is None else batch.streams.unique(maintain_order=True)
        starts: list[dict[str, Start]] = [{} for _ in self._crews]
        for name in names:
            if name not in self._crew_of:
                if len(self._crew_of) == MAX_STREAMS:
                    raise UserError(f"there are more than {MAX_STREAMS:,} streams: is --stream-column right?")
                self._crew_of[name] = number = len(self._crew_of) % len(self._crews)
                starts[number][name] = self._load(name)
        rows = np.arange(len(batch.values), dtype=np.uint32)
        if batch.streams is None or len(self._crews) == 1:
            number = self._crew_of.get(self._orders.name, 0)
            return [(rows, self._crews[number].play(batch, starts[number]))]
        numbers = batch.streams.replace_strict(self._crew_of).to_numpy()
        shares = {number: rows[numbers == number] for number in np.unique(numbers).tolist()}
        return [(own, self._crews[n].play(batch.share(own), starts[n])) for n, own in shares.items()]

    def _gather(self, batch: Batch, shares: Shares) -> tuple[Batch, pl.DataFrame, list[Message]]:
        found: list[tuple[int, AlertKind, Sighting]] = []
        size = len(batch.values)
        category, alert, label, severity, incident, situation = np.zeros((6, size), np.int64)
        score = np.empty(size, np.float32)
        for rows, future in shares:
            played = future.result()
            category[rows], score[rows] = played.category, played.score
            label[rows] = np.array(list(map(self._code, played.labels)))[played.label]
            found += [(int(rows[row]), kind, sighting) for row, kind, sighting in played.found]
        alerts: list[Message] = []
        for (place, kind), group in groupby(sorted(found, key=itemgetter(0)), itemgetter(0, 1)):
            of_row = [self._fleet.add(sighting) for _, _, sighting in group]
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
        return batch, pl.DataFrame({"timestamp": batch.stamps, **columns}), alerts

    def _code(self, word: str | None) -> int:
        return self._codes.setdefault(word, len(self._codes))


def _shown(alerts: list[Message], kind: AlertKind) -> Message:
    """The alert that a row's verdict names, as severe as the row's worst of that incident."""
    named = next(alert for alert in alerts if alert.kind == kind)
    severities = (alert.severity for alert in alerts if alert.incident == named.incident)
    return msgspec.structs.replace(named, severity=max(severities, key=rank))
