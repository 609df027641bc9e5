"""Give each column of a file its role, and its rows as batches of samples."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from vigild.cli.tables.batch import Batch
from vigild.cli.tables.clocks import find_time_columns, is_time_name, kind_of
from vigild.cli.tables.files import TableFile
from vigild.cli.tables.numbers import MISSING, Numbers
from vigild.cli.tables.options import TableOptions
from vigild.cli.tables.times import Times
from vigild.collectors.protocol import MAX_FEATURES
from vigild.errors import UserError

ROW_NUMBER = re.compile(r"(?i)index|id|_id|row|#|no\.?|unnamed: 0|__index_level_0__")
NUMBER = r"^\s*[-+]?[\d.,]+([eE][-+]?\d+)?\s*$"
SKIPPED = "skipped as totals or headings"
YEAR = 365 * 86400
TOTAL = r"(?i)^\s*(grand |sub)?(totals?|sum|summe|average|mean)\b"


class Table:
    def __init__(self, path: Path, options: TableOptions) -> None:
        self._options = options
        self._file = file = TableFile(path, options.encoding or "utf-8-sig")
        self._numbers = Numbers(options.decimal, file.layout is not None and file.layout.separator == ";")
        self._times = Times(options.time_format, lambda: (self._stamps(frame) for frame, _ in file.frames()))
        self._time_columns: list[str] = []
        self._left_out: dict[str, str] = {}
        self._features: list[str] = []
        self._oddities: Counter[str] = Counter()
        self._rows = 0
        self._latest = np.nan

    def __iter__(self) -> Iterator[Batch]:
        options = self._options
        names = self._file.layout.names if self._file.layout else []
        asked = {
            _key(name) for name in (options.time_column, options.label_column, options.stream_column) if name
        }
        as_text = [name for name in names if _key(name) in asked or is_time_name(name)]
        for number, (frame, done) in enumerate(self._file.frames(as_text)):
            if not number:
                self._choose_time(frame)
            if batch := self._batch(frame, done):
                yield batch
        if not self._rows:
            raise UserError("the file has no rows of data")
        if not self._features:
            raise UserError(f"no column holds numbers to learn from. {' '.join(self.notes())}")
        if options.label_column and "the labels" not in self._left_out.values():
            raise _no_column(options.label_column, list(self._numbers.tallies))

    def notes(self) -> list[str]:
        """Whatever was not taken at face value."""
        notes = [f"Rows {what}: {count:,}." for what, count in self._oddities.items() if count]
        if not self._time_columns:
            notes.append("No time column was found, so rows count as one second apart.")
        elif self._latest < YEAR:
            notes.append(f"Column {self._time_columns[0]!r} is read as the time since some start.")
        unused = {name: why for name, why in self._left_out.items() if not why.startswith("the ")}
        for name, tally in self._numbers.tallies.items():
            if name not in self._features:
                unused[name] = f"text like {tally.example!r}" if tally.words else "no numbers"
            elif tally.words:
                notes.append(
                    f"Cells of {name!r} with text like {tally.example!r}, read as missing: {tally.words:,}."
                )
        if unused:
            notes.append(f"Not used: {', '.join(f'{name!r} ({why})' for name, why in unused.items())}.")
        return notes

    def _choose_time(self, frame: pl.DataFrame) -> None:
        options = self._options
        if options.time_column:
            self._time_columns = [_find(options.time_column, frame, required=True).name]
        else:
            taken = {
                _key(name) for name in (options.label_column, options.stream_column, *options.ignore) if name
            }
            free = [name for name in frame.columns if _key(name) not in taken]
            self._time_columns = find_time_columns(_pick(frame, free))
        for column in frame:
            if column.name in self._time_columns:
                self._left_out[column.name] = "the time"
            elif is_time_name(column.name) and kind_of(column) in ("epoch", "elapsed"):
                self._left_out[column.name] = "another clock"

    def _ignored(self, name: str) -> bool:
        return any(fnmatchcase(name, pattern) or name == pattern for pattern in self._options.ignore)

    def _stamps(self, frame: pl.DataFrame) -> pl.Series:
        columns = [_find(name, frame) for name in self._time_columns]
        if len(columns) > 1:
            return columns[0].cast(pl.String) + " " + columns[1].cast(pl.String)
        return columns[0]

    def _role(self, name: str | None, frame: pl.DataFrame, role: str) -> pl.Series | None:
        if not name:
            return None
        # In JSON, the labels may be absent from many rows.
        column = _find(name, frame, required=role == "the stream" or self._file.layout is not None)
        if column.name in frame:
            self._left_out[column.name] = role
        return column.cast(pl.String).str.strip_chars().replace("", None)

    def _batch(self, frame: pl.DataFrame, done: float) -> Batch | None:
        frame = _without_empty_rows(frame)
        times = None
        if self._time_columns and len(frame):
            frame, times = self._timed_rows(frame)
        elif len(frame) and frame.dtypes[0] == pl.String:
            frame = self._untimed_rows(frame, last=done >= 1)
        if frame.is_empty():
            return None
        labels = self._role(self._options.label_column, frame, "the labels")
        streams = self._role(self._options.stream_column, frame, "the stream")
        for name in frame.columns:
            if name not in self._left_out and (self._ignored(name) or ROW_NUMBER.fullmatch(name)):
                self._left_out[name] = "ignored" if self._ignored(name) else "an id"

        numbers = self._numbers.read(
            _pick(frame, [name for name in frame.columns if name not in self._left_out])
        )
        self._features += [c.name for c in numbers if c.count() and c.name not in self._features]
        if len(self._features) > MAX_FEATURES:
            raise UserError(f"more than {MAX_FEATURES:,} columns hold numbers: --ignore some")
        names = [name for name in numbers.columns if name in self._features]
        values = _pick(numbers, names).to_numpy(order="c") if names else np.empty((len(frame), 0))
        first, self._rows = self._rows + 1, self._rows + len(frame)
        stamps = self._stamps(frame) if self._time_columns else pl.Series(np.arange(first, self._rows + 1))
        taught = None if labels is None else labels.to_numpy()
        return Batch(stamps, times, values, names, taught, streams, done)

    def _untimed_rows(self, frame: pl.DataFrame, *, last: bool) -> pl.DataFrame:
        first = frame.to_series()
        headings = first.eq_missing(first.name).to_numpy().copy()
        _check_order(frame.filter(headings))
        headings[-1] |= last and first.tail(1).str.contains(TOTAL).any()
        self._oddities[SKIPPED] += int(headings.sum())
        return frame.filter(~headings)

    def _timed_rows(self, frame: pl.DataFrame) -> tuple[pl.DataFrame, NDArray[np.float64]]:
        stamps = self._stamps(frame)
        times = self._times.read(stamps)
        if (unread := np.isnan(times)).any():
            headings = unread.copy()
            headings[unread] = self._headings(
                frame.filter(unread), stamps.filter(unread), np.flatnonzero(unread)
            )
            self._oddities[SKIPPED] += int(headings.sum())
            frame, times = frame.filter(~headings), times[~headings]
        times = np.r_[self._latest, times]
        # A device that has lost the time starts again in 1970.
        times[(times < YEAR) & (np.fmax.accumulate(times) > 30 * YEAR)] = np.nan
        if lacking := int(np.isnan(times[1:]).sum()):
            self._oddities["without a time, given that of the row before"] += lacking
            times = pl.Series(times, nan_to_null=True).forward_fill().backward_fill().to_numpy()
            if np.isnan(times[-1]):
                raise UserError(f"column {stamps.name!r} holds no times: --ignore it, or pass --time-column")
        self._oddities["earlier than the row before"] += int((np.diff(times) < 0).sum())
        self._latest = times[-1]
        return frame, times[1:]

    def _headings(self, rows: pl.DataFrame, stamps: pl.Series, numbers: NDArray[np.intp]) -> pl.Series:
        """Which of the rows without a readable time are totals or headings. The rest must be empty."""
        cells = stamps.cast(pl.String).fill_null("").str.strip_chars()
        text = rows.select(
            pl.col(pl.String).fill_null(""), pl.selectors.numeric().cast(pl.String).fill_null("")
        )
        measured = text.select(pl.any_horizontal(pl.all().str.contains(NUMBER))).to_series()
        totals = text.select(pl.any_horizontal(pl.all().str.contains(TOTAL))).to_series()
        headings = ~measured | totals | (cells == stamps.name)
        wrong = ~headings & ~cells.str.to_lowercase().is_in(MISSING)
        _check_order(rows.filter(headings))
        if wrong.any():
            raise UserError(
                f"cannot read the time {cells.filter(wrong)[0][:60]!r} in row "
                f"{self._rows + numbers[wrong.arg_true()[0]] + 1} of column {stamps.name!r}: "
                "correct it, or pass --time-format or --time-column"
            )
        return headings


def _key(name: str) -> str:
    return name.strip().casefold()


def _pick(frame: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    return pl.DataFrame([frame.get_column(name) for name in names])


def _find(name: str, frame: pl.DataFrame, required: bool = False) -> pl.Series:
    for candidate in [name] if name in frame else frame.columns:
        if _key(candidate) == _key(name):
            return frame[candidate]
    if required:
        raise _no_column(name, frame.columns)
    return pl.repeat(None, len(frame), dtype=pl.String, eager=True).alias(name)


def _no_column(name: str, names: list[str]) -> UserError:
    close = get_close_matches(name, names, 1)
    hint = f"Did you mean {close[0]!r}?" if close else f"The columns are {', '.join(map(repr, names[:12]))}"
    return UserError(f"there is no column {name!r}. {hint}")


def _check_order(headings: pl.DataFrame) -> None:
    """Files that were joined end to end must agree on their columns."""
    for row in headings.unique().iter_rows():
        if set(row) == set(headings.columns) and list(row) != headings.columns:
            raise UserError("the header comes again with its columns in another order: split the file there")


def _without_empty_rows(frame: pl.DataFrame) -> pl.DataFrame:
    if not frame.width or any(column.dtype.is_numeric() and not column.has_nulls() for column in frame):
        return frame
    filled = [(c.str.strip_chars() != "") if c.dtype == pl.String else c.is_not_null() for c in frame]
    return frame.filter(pl.any_horizontal(filled))
