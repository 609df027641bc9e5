"""Give each column of a file its role, and its rows as batches of samples."""

import re
from collections.abc import Container, Iterator
from fnmatch import fnmatchcase
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from vigild.cli.tables.batch import Batch
from vigild.cli.tables.columns import find, no_column, pick
from vigild.cli.tables.files import Part, TableFile
from vigild.cli.tables.identity import OneSender, as_text, find_record, find_stream_columns, typical_row
from vigild.cli.tables.long import LABEL, STAMP, STREAM, LongTable
from vigild.cli.tables.numbers import Numbers
from vigild.cli.tables.options import TableOptions
from vigild.cli.tables.order import TIME, in_time_order, is_newest_first
from vigild.cli.tables.rows import Rows
from vigild.collectors.protocol import MAX_FEATURES
from vigild.errors import UserError

ROW_NUMBER = re.compile(r"(?i)index|id|_id|row|#|no\.?|unnamed: 0|__index_level_0__")


class Table:
    def __init__(self, path: Path, options: TableOptions) -> None:
        self._options = options
        self._file = file = TableFile(path, options.encoding or "utf-8-sig")
        self._rows = Rows(file, options)
        self._numbers = Numbers(options.decimal, file.layout is not None and file.layout.separator == ";")
        self._long: LongTable | None = None
        self._stream_columns: list[str] = []
        self._one_sender: OneSender | None = None
        self._left_out: dict[str, str] = {}
        self._features: list[str] = []
        self._has_words = self._reversed = False
        self._samples = self._backward = 0
        self._latest = np.nan

    def __iter__(self) -> Iterator[Batch]:
        for frame, done in self._arranged(iter(self._rows)):
            if self._one_sender:
                self._one_sender.check(frame)
            frame = self._with_roles(frame)
            for samples in self._long.widen(frame) if self._long else [frame]:
                yield self._batch(samples, done)
        if not (self._features or self._has_words):
            raise UserError(f"no column holds numbers to learn from. {' '.join(self.notes())}")
        if self._options.label_column and "the labels" not in self._left_out.values():
            raise no_column(self._options.label_column, list(self._numbers.tallies))

    def notes(self, states: Container[str] = ()) -> list[str]:
        """Whatever was not taken at face value. The text in `states` was learned from."""
        notes = self._rows.notes()
        if self._reversed:
            notes.append("The newest row comes first, so the rows were played in the order of their times.")
        if self._backward:
            notes.append(f"Rows earlier than the row before: {self._backward:,}.")
        if self._stream_columns and not self._options.stream_column:
            notes.append(f"Each value of {_listed(self._stream_columns)} is a stream. See --stream-column.")
        if long := self._long:
            notes.append(f"Each row holds one {long.roles.value!r}, named by {_listed(long.roles.names)}.")
            notes += [f"Rows without a name, left out: {long.nameless:,}."] * bool(long.nameless)
        left_out = self._rows.clocks | self._left_out
        unused = {name: why for name, why in left_out.items() if not why.startswith("the ")}
        for name, tally in self._numbers.tallies.items():
            if tally.converted:
                notes.append(
                    f"The unit of {name!r} changes, so all its values were converted to {tally.unit}."
                )
            if name in states:
                continue
            if name not in self._features:
                unused[name] = f"text like {tally.example!r}" if tally.words else "no numbers"
            elif tally.words:
                notes.append(
                    f"Cells of {name!r} with text like {tally.example!r}, read as missing: {tally.words:,}."
                )
        if unused:
            notes.append(f"Not used: {', '.join(f'{name!r} ({why})' for name, why in unused.items())}.")
        return notes

    def _arranged(self, parts: Iterator[Part]) -> Iterator[Part]:
        """Settle from the first rows what a row is, and give all in the order in which to play them."""
        frame, _ = first = next(parts)
        self._column(self._options.label_column, frame, "the labels")
        if column := self._column(self._options.stream_column, frame, "the stream"):
            self._stream_columns = [column]
        row = typical_row(frame, self._free(frame))
        if roles := find_record(frame, row):
            self._long = LongTable(roles)
        self._reversed = is_newest_first(frame)
        if self._reversed or (roles and TIME in frame):
            parts = in_time_order(chain([first], parts), backwards=self._reversed)
            frame, _ = first = next(parts)
        self._find_streams(frame, {name: cell for name, cell in row.items() if name in frame})
        return chain([first], parts)

    def _find_streams(self, frame: pl.DataFrame, row: dict[str, Any]) -> None:
        names = self._long.roles.names if self._long else ()
        if self._stream_columns and not self._long:
            return
        within = [name for name in (*self._stream_columns, *names, self._unit()) if name and name in frame]
        measured = [name for name in row if _matches(name, self._options.gauges)]
        self._stream_columns += find_stream_columns(frame, row, within, measured)
        self._left_out |= dict.fromkeys(self._stream_columns, "the stream")
        if not self._stream_columns:
            self._one_sender = OneSender(
                frame, {k: v for k, v in row.items() if k not in (*within, *measured)}
            )

    def _unit(self) -> str | None:
        return self._long.roles.unit if self._long else None

    def _free(self, frame: pl.DataFrame) -> list[str]:
        """The columns that have no role yet."""
        taken = self._left_out | self._rows.clocks
        names = [
            name for name in frame.columns if name not in taken and name not in (TIME, STAMP, STREAM, LABEL)
        ]
        self._left_out |= {name: "ignored" for name in names if _matches(name, self._options.ignore)}
        return [name for name in names if name not in self._left_out]

    def _column(self, name: str | None, frame: pl.DataFrame, role: str) -> str | None:
        if not name:
            return None
        # In JSON, the labels may be absent from many rows.
        name = find(name, frame, required=role == "the stream" or self._file.layout is not None).name
        if name in frame:
            self._left_out[name] = role
        return name

    def _with_roles(self, frame: pl.DataFrame) -> pl.DataFrame:
        own = [self._rows.stamps(frame).alias(STAMP)] if TIME in frame else []
        if name := self._column(self._options.label_column, frame, "the labels"):
            own.append(find(name, frame).cast(pl.String).str.strip_chars().replace("", None).alias(LABEL))
        if self._stream_columns:
            cells = pl.DataFrame([as_text(find(name, frame)) for name in self._stream_columns])
            streams = cells.select(pl.concat_str(pl.all(), separator="/", ignore_nulls=True))
            own.append(streams.to_series().replace("", None).alias(STREAM))
        return frame.hstack(own)

    def _batch(self, frame: pl.DataFrame, done: float) -> Batch:
        for name in () if self._long else filter(ROW_NUMBER.fullmatch, self._free(frame)):
            self._left_out[name] = "an id"
        cells = pick(frame, self._free(frame))
        numbers, texts = self._numbers.read(cells)
        self._has_words = self._has_words or any(c.drop_nulls().is_duplicated().any() for c in texts.values())
        self._features += [c.name for c in numbers if c.count() and c.name not in self._features]
        if len(self._features) > MAX_FEATURES:
            raise UserError(f"more than {MAX_FEATURES:,} columns hold numbers: --ignore some")
        names = [name for name in numbers.columns if name in self._features]
        values = pick(numbers, names).to_numpy(order="c") if names else np.empty((len(frame), 0))
        sent = None
        if self._long or self._file.partial:
            sent = np.array([cells[name].is_not_null() for name in names], bool).reshape(-1, len(frame)).T
        first, self._samples = self._samples + 1, self._samples + len(frame)
        times = frame[TIME].to_numpy(writable=True) if TIME in frame else None
        if times is not None and STREAM not in frame:
            self._backward += int((np.diff(times, prepend=self._latest) < 0).sum())
            self._latest = times[-1]
        stamps = frame[STAMP] if STAMP in frame else pl.Series(np.arange(first, self._samples + 1))
        labels = frame[LABEL].to_numpy() if LABEL in frame else None
        return Batch(
            stamps, times, values, names, labels, frame.get_column(STREAM, default=None), done, texts, sent
        )


def _matches(name: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(name, pattern) or name == pattern for pattern in patterns)


def _listed(names: list[str] | tuple[str, ...]) -> str:
    return " and ".join(map(repr, names))
