"""A file's rows of data, each with its time."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from vigild.cli.tables.clocks import find_time_columns, is_time_name, kind_of
from vigild.cli.tables.columns import find, key, pick
from vigild.cli.tables.files import Part, TableFile
from vigild.cli.tables.numbers import MISSING
from vigild.cli.tables.options import TableOptions
from vigild.cli.tables.order import TIME
from vigild.cli.tables.times import Times
from vigild.errors import UserError

NUMBER = r"^\s*[-+]?[\d.,]+([eE][-+]?\d+)?\s*$"
SKIPPED = "skipped as totals or headings"
YEAR = 365 * 86400
TOTAL = r"(?i)^\s*(grand |sub)?(totals?|sum|summe|average|mean)\b"


class Rows:
    """Frames without empty rows, headings and totals, and with the column `TIME` if there are times.

    `clocks` says of each column that holds times which one it is.
    """

    def __init__(self, file: TableFile, options: TableOptions) -> None:
        self.clocks: dict[str, str] = {}
        self._file = file
        self._options = options
        self._times = Times(options.time_format, lambda: (self.stamps(frame) for frame, _ in file.frames()))
        self._time_columns: list[str] = []
        self._oddities: Counter[str] = Counter()
        self._rows = 0
        self._latest = np.nan

    def __iter__(self) -> Iterator[Part]:
        options = self._options
        names = self._file.layout.names if self._file.layout else []
        asked = {
            key(name) for name in (options.time_column, options.label_column, options.stream_column) if name
        }
        as_text = [name for name in names if key(name) in asked or is_time_name(name)]
        for number, (frame, done) in enumerate(self._file.frames(as_text)):
            if not number:
                self._choose_time(frame)
            frame = _without_empty_rows(frame)
            if self._time_columns and len(frame):
                frame = self._timed_rows(frame)
            elif len(frame) and frame.dtypes[0] == pl.String:
                frame = self._untimed_rows(frame, last=done >= 1)
            if len(frame):
                self._rows += len(frame)
                yield frame, done
        if not self._rows:
            raise UserError("the file has no rows of data")

    def notes(self) -> list[str]:
        oddities = {**self._oddities, "that repeat a message, left out": self._file.repeats}
        notes = [f"Rows {what}: {count:,}." for what, count in oddities.items() if count]
        if not self._time_columns:
            notes.append("No time column was found, so rows count as one second apart.")
        elif self._latest < YEAR:
            notes.append(f"Column {self._time_columns[0]!r} is read as the time since some start.")
        elif self._times.first_year:
            notes.append(f"The times have no year, so they are taken to start in {self._times.first_year}.")
        elif not is_time_name(self._time_columns[0]) and not self._options.time_column:
            notes.append(f"Column {self._time_columns[0]!r} is read as the time.")
        return notes

    def stamps(self, frame: pl.DataFrame) -> pl.Series:
        columns = [find(name, frame) for name in self._time_columns]
        if len(columns) > 1:
            return columns[0].cast(pl.String) + " " + columns[1].cast(pl.String)
        # Under an odd name, delimited whole numbers have been read as floats.
        if self._file.layout and columns[0].dtype == pl.Float64 and (columns[0] % 1 == 0).all():
            return columns[0].cast(pl.Int64, strict=False)
        return columns[0]

    def _choose_time(self, frame: pl.DataFrame) -> None:
        options = self._options
        if options.time_column:
            self._time_columns = [find(options.time_column, frame, required=True).name]
        else:
            taken = {
                key(name) for name in (options.label_column, options.stream_column, *options.ignore) if name
            }
            free = [name for name in frame.columns if key(name) not in taken]
            self._time_columns = find_time_columns(pick(frame, free))
        for column in frame:
            if column.name in self._time_columns:
                self.clocks[column.name] = "the time"
            elif is_time_name(column.name) and kind_of(column) in ("epoch", "elapsed"):
                self.clocks[column.name] = "another clock"

    def _untimed_rows(self, frame: pl.DataFrame, *, last: bool) -> pl.DataFrame:
        first = frame.to_series()
        headings = first.eq_missing(first.name).to_numpy().copy()
        _check_order(frame.filter(headings))
        headings[-1] |= last and first.tail(1).str.contains(TOTAL).any()
        self._oddities[SKIPPED] += int(headings.sum())
        return frame.filter(~headings)

    def _timed_rows(self, frame: pl.DataFrame) -> pl.DataFrame:
        stamps = self.stamps(frame)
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
        self._latest = times[-1]
        return frame.hstack([pl.Series(TIME, times[1:])])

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
