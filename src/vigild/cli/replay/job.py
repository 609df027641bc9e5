"""One run through the samples: read ahead, detect, write."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import polars as pl

from vigild.cli.replay.crew import Orders, Start
from vigild.cli.replay.fleet import Fleet, Rules, Sighting
from vigild.cli.replay.output import verdict_writer, write_alerts
from vigild.cli.replay.player import Load, Player
from vigild.cli.replay.processes import cores
from vigild.cli.replay.track import Outcome
from vigild.cli.tables.ahead import ahead
from vigild.cli.tables.batch import Batch
from vigild.cli.tables.options import TableOptions
from vigild.cli.tables.table import Table
from vigild.cli.tables.text import seekable
from vigild.collectors.shared.fields.kinds import AS_STATE, FieldSettings
from vigild.errors import UserError, reason_of

if TYPE_CHECKING:
    from vigild.cli.replay.prometheus import Range

DEFAULT_STREAM = "replay"


class Results(NamedTuple):
    outcomes: list[Outcome]
    notes: list[str]
    sightings: list[Sighting]


@dataclass
class Job:
    """The files follow one another. `named` puts each row's stream in the output.

    `stream` is the name that the user gave, and `fallback` the one for rows that have no other.
    """

    files: list[Path]
    table: TableOptions
    stream: str | None
    keywords: dict[str, Any]
    frozen: bool
    range: Range | None = None
    fields: FieldSettings | None = None
    named: bool = False
    record: bool = False
    save: bool = False
    cores: int = field(default_factory=cores)
    output: Path | None = None
    alerts: Path | None = None
    header: bool = True
    fallback: str = DEFAULT_STREAM
    rules: Rules = field(default_factory=Rules)
    tables: list[tuple[Path, Table]] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.stream or self.fallback

    def play(self, progress: Callable[[float], None], load: Load = lambda _: Start(None, {})) -> Results:
        sys.setswitchinterval(0.001)  # How long the threads that read and write wait for their turn.
        orders = Orders(
            self.name, self.keywords, self.frozen, self.fields, self.rules.severity, self.record, self.save
        )
        fleet = Fleet(self.rules)
        with ExitStack() as stack:
            player = stack.enter_context(closing(Player(orders, load, fleet, self.cores)))
            write = stack.enter_context(verdict_writer(self.output, self.header)) if self.output else None
            alert_file = stack.enter_context(self.alerts.open("wb")) if self.alerts else None
            for batch, verdicts, alerts in player.play(stack.enter_context(closing(ahead(self._batches())))):
                if write:
                    streams = pl.lit(self.name) if batch.streams is None else batch.streams
                    write(verdicts.with_columns(stream=streams) if self.named else verdicts)
                if alert_file:
                    write_alerts(alert_file, alerts)
                progress(batch.done)
            outcomes = player.finish()
        notes = self._notes(outcomes)
        if not any(outcome.met for outcome in outcomes):
            raise UserError(f"no column holds measurements to learn from. {' '.join(notes)}")
        return Results(outcomes, notes, fleet.seen)

    def _notes(self, outcomes: list[Outcome]) -> list[str]:
        notes = self.range.notes() if self.range else []
        decisions = (pair for outcome in outcomes for pair in outcome.summary.fields.items())
        states = {name for name, decided in decisions if decided == AS_STATE}
        for path, table in self.tables:
            prefix = f"{path}: " if self.named or len(self.files) > 1 else ""
            notes += [prefix + note for note in table.notes(states)]
        return [*notes, *dict.fromkeys(note for outcome in outcomes for note in outcome.notes)]

    def _batches(self) -> Iterator[Batch]:
        if self.range:
            yield from self.range
        for number, path in enumerate(self.files):
            try:
                with seekable(path) as file:
                    table = Table(file, self.table)
                    for batch in table:
                        batch.done = (number + batch.done) / len(self.files)
                        if self.frozen:
                            batch.labels = None
                        if batch.streams is not None:
                            if number and not self.named:
                                raise UserError(
                                    "unlike the first file, it has several streams: pass --stream-column"
                                )
                            self.named = True
                            batch.streams = self._stream_names(batch.streams)
                        yield batch
            except (UserError, OSError, pl.exceptions.PolarsError) as error:
                cause = reason_of(error).partition("\n")[0]
                raise UserError(f"{path}: {cause}") from None
            self.tables.append((path, table))

    def _stream_names(self, values: pl.Series) -> pl.Series:
        """As the daemon names the streams that it discovers."""
        return (f"{self.stream}/" + values if self.stream else values).fill_null(self.name)
