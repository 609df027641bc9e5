"""One run through the samples: read ahead, detect, write."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from vigild.cli.replay.output import verdict_writer
from vigild.cli.replay.player import Player
from vigild.cli.replay.summary import Summary
from vigild.cli.tables.ahead import ahead
from vigild.cli.tables.batch import Batch
from vigild.cli.tables.options import TableOptions
from vigild.cli.tables.table import Table
from vigild.cli.tables.text import seekable
from vigild.collectors.kinds import FieldSettings
from vigild.detection.detector import Detector
from vigild.errors import UserError

if TYPE_CHECKING:
    from vigild.cli.replay.prometheus import Range

DEFAULT_STREAM = "replay"


@dataclass
class Job:
    """The files follow one another. `named` puts each row's stream in the output."""

    files: list[Path]
    table: TableOptions
    stream: str | None
    keywords: dict[str, Any]
    frozen: bool
    range: "Range | None" = None
    fields: FieldSettings | None = None
    named: bool = False
    record: bool = False
    output: Path | None = None
    header: bool = True
    notes: list[str] = field(default_factory=list)

    def play(
        self, progress: Callable[[float], None], load: Callable[[str], Detector] | None = None
    ) -> tuple[Player, Summary]:
        sys.setswitchinterval(0.001)  # How long the threads that read and write wait for their turn.
        load = load or (lambda _: Detector(**self.keywords))
        player = Player(self.stream or DEFAULT_STREAM, load, self.fields, self.record)
        with ExitStack() as stack:
            write = stack.enter_context(verdict_writer(self.output, self.header)) if self.output else None
            for batch in stack.enter_context(closing(ahead(self._batches()))):
                verdicts = player.play(batch)
                if write:
                    streams = pl.lit(self.stream) if batch.streams is None else batch.streams
                    write(verdicts.with_columns(stream=streams) if self.named else verdicts)
                progress(batch.done)
        tracks, notes = player.tracks.values(), self.notes + player.notes()
        if not any(track.met for track in tracks):
            raise UserError(f"no column holds measurements to learn from. {' '.join(notes)}")
        return player, Summary([track.summary() for track in tracks], notes)

    def _batches(self) -> Iterator[Batch]:
        if self.range:
            yield from self.range
            self.notes += self.range.notes()
        for number, path in enumerate(self.files):
            try:
                with seekable(path) as file:
                    table = Table(file, self.table)
                    for batch in table:
                        batch.done = (number + batch.done) / len(self.files)
                        if self.frozen:
                            batch.labels = None
                        if batch.streams is not None:
                            batch.streams = self._stream_names(batch.streams)
                        yield batch
            except (UserError, OSError, pl.exceptions.PolarsError) as error:
                cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
                raise UserError(f"{path}: {cause}") from None
            prefix = f"{path}: " if self.named or len(self.files) > 1 else ""
            self.notes += [prefix + note for note in table.notes()]

    def _stream_names(self, values: pl.Series) -> pl.Series:
        """As the daemon names the streams that it discovers."""
        return (f"{self.stream}/" + values if self.stream else values).fill_null(
            self.stream or DEFAULT_STREAM
        )
