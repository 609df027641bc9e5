"""Turn the cells of a time column into Unix seconds."""

import re
import time
from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta
from itertools import product

import numpy as np
import polars as pl
from numpy.typing import NDArray

from vigild.cli.tables.clocks import CLOCK, COMPACT, DAY, UNITS, YEARLESS, as_numbers, unit_in
from vigild.cli.tables.years import LEAP_YEAR, Years
from vigild.errors import UserError

LATEST = 1e10  # In the year 2286.
SPREADSHEET_EPOCH = 25569  # 1970-01-01 as a serial number
DAY_AND_MONTH = r"^(\d\d?)[-/](\d\d?)[-/ ]\d"
YEAR_CODE = re.compile(r"%[-_0]?[YyGgFDxcsv+]")
DAY_CODE = re.compile(r"%[-_0]?[dej]")

ORDERED_DATES = {
    "day-first": ["%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y"],
    "month-first": ["%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y"],
}
DATES = [
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d.%m.%y", "%Y%m%d"),
    *("%d %B %Y", "%d-%B-%Y", "%d-%B-%y", "%d/%B/%Y", "%B %d %Y", "%B-%d %Y"),
]
CLOCKS = [
    " %H:%M:%S%.f",
    " %H:%M",
    " %I:%M:%S%.f %p",
    " %I:%M %p",
    ":%H:%M:%S",
    "%H%M%S",
    " %H%M%S",
    "%H%M",
    "",
]
# The spellings that need no tidying. Without a fraction, Polars has a much faster parser.
COMMON = [f"%Y-%m-%d{gap}%H:%M:%S{rest}" for rest in ("", "%.f", "%.f%#z") for gap in " T"]


class Times:
    """Reads the successive pieces of one time column. `whole` reads the column again from its start."""

    def __init__(self, form: str | None, whole: Callable[[], Iterable[pl.Series]]) -> None:
        if form and "%" not in form and form not in (*UNITS, *ORDERED_DATES, "spreadsheet"):
            known = ", ".join((*UNITS, *ORDERED_DATES, "spreadsheet"))
            raise UserError(f"--time-format takes a pattern like '%d/%m/%Y %H:%M', or one of {known}")
        self._form = form
        self._whole = whole
        self._common: list[str] | None = None
        self._patterns: list[str] = []
        self._latest_local = -np.inf
        self._latest_clock: list[float] = []
        self._years = Years()

    @property
    def first_year(self) -> int | None:
        """The one that was assumed, if the times have none."""
        return self._years.first

    def read(self, cells: pl.Series) -> NDArray[np.float64]:
        """NaN where a cell is empty or unreadable."""
        if cells.dtype in (pl.Datetime, pl.Date):
            return self._seconds(cells.cast(pl.Datetime("us")) if cells.dtype == pl.Date else cells)
        cells = cells.cast(pl.String)
        if self._form and "%" in self._form:
            if DAY_CODE.search(self._form) and not YEAR_CODE.search(self._form):
                times = _strptime(f"{LEAP_YEAR} " + cells.str.strip_chars(), f"%Y {self._form}")
                return self._years.date(self._seconds(times))
            return self._parse(cells, self._form)
        if self._form and self._form not in ORDERED_DATES:
            return self._from_numbers(as_numbers(cells))
        first = cells.drop_nulls().head(1)
        if self._common is None and len(first):
            if as_numbers(first).count() and not re.fullmatch(COMPACT, first[0].strip()):
                return self._from_numbers(as_numbers(cells))
            self._common = [pattern for pattern in COMMON if _strptime(first, pattern).count()]
        while self._common:
            if (times := _strptime(cells, self._common[0])).count() == cells.count():
                return self._seconds(times)
            del self._common[0]
        return self._from_text(cells)

    def _from_numbers(self, column: pl.Series) -> NDArray[np.float64]:
        numbers = column.to_numpy()
        numbers = np.where(np.isfinite(numbers), numbers, np.nan)
        self._form = self._form or _unit_of(column)
        if self._form == "spreadsheet":
            return self._from_local(((numbers - SPREADSHEET_EPOCH) * DAY).round(1))
        by_size = np.select([numbers > 1e17, numbers > 1e14, numbers > 1e11], [1e9, 1e6, 1e3], 1.0)
        seconds: NDArray[np.float64] = numbers / UNITS.get(self._form, by_size)
        return np.where(np.abs(seconds) < LATEST, seconds, np.nan)

    def _from_text(self, cells: pl.Series) -> NDArray[np.float64]:
        dateless = cells.str.contains(f"(?i)^{CLOCK}").any()
        cells = (
            cells.str.normalize("NFKC")
            .str.strip_chars(' "')
            .str.replace(r"^(Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? ", "")
            .str.replace(r"(:\d\d),(\d)", "$1.$2")
            .str.replace_all(r",? +(@ |at )?", " ")
            .str.replace(r"(\d)[T_](\d)", "$1 $2")
            .str.replace(r"^(\w{3} \d+) ([\d:]+)( UTC| GMT)? (\d{4})$", "$1 $4 $2$3")
            .str.replace(r"([+-]\d\d:?\d\d)( [A-Z]{3,5}|\[.*\])$", "$1")
            .str.replace(r" ?(UTC|GMT|Z)$", "+00:00")
            .str.replace(f" ({'|'.join(map(re.escape, time.tzname))})$", "")
            .str.replace(r" ?(UTC|GMT| )([+-]\d[\d:]*)$", "$2")
            .str.replace(r"^(\d\d?:\d\d)", "1970-01-02 $1")
        )
        yearless = cells.str.contains(f"(?i)^{YEARLESS}").fill_null(False).to_numpy()
        if yearless.any():
            cells = cells.zip_with(pl.Series(~yearless), _with_year(cells))
        seconds = np.full(len(cells), np.nan)
        unread = cells.str.contains(r"^(\d|\w+ \d)").fill_null(False).to_numpy().copy()
        known = iter(list(self._patterns))
        while unread.any():
            pattern = next(known, None) or self._guess(cells.filter(unread)[0])
            if not pattern:
                break
            seconds[unread] = self._parse(cells.filter(unread), pattern)
            unread &= np.isnan(seconds)
        if yearless.any():
            seconds[yearless] = self._years.date(seconds[yearless])
        if dateless:
            read = ~np.isnan(seconds)
            days = np.unwrap([*self._latest_clock, *seconds[read]], period=DAY)
            seconds[read], self._latest_clock = days[len(self._latest_clock) :], list(days[-1:])
        return seconds

    def _guess(self, cell: str) -> str | None:
        dates = DATES
        if re.match(DAY_AND_MONTH, cell):
            if self._form not in ORDERED_DATES:
                self._form = self._find_order()
            dates = ORDERED_DATES[self._form]
        for parts in product(dates, CLOCKS, ("", "%#z")):
            pattern = "".join(parts)
            if pattern not in self._patterns and _strptime(pl.Series([cell]), pattern).count():
                self._patterns.append(pattern)
                return pattern
        return None

    def _find_order(self) -> str:
        example = None
        for cells in self._whole():
            example = example or cells.filter(cells.str.strip_chars(' "').str.contains(DAY_AND_MONTH)).first()
            for group, order in enumerate(ORDERED_DATES, 1):
                if (cells.str.strip_chars(' "').str.extract(DAY_AND_MONTH, group).cast(pl.Int8) > 12).any():
                    return order
        raise UserError(
            f"the date in {example!r} may start with the day or the month: "
            "pass --time-format day-first or --time-format month-first"
        )

    def _parse(self, cells: pl.Series, pattern: str) -> NDArray[np.float64]:
        return self._seconds(_strptime(cells, pattern))

    def _seconds(self, times: pl.Series) -> NDArray[np.float64]:
        seconds = times.dt.epoch("us").to_numpy() / 1e6
        return seconds if getattr(times.dtype, "time_zone", None) else self._from_local(seconds)

    def _from_local(self, wall: NDArray[np.float64]) -> NDArray[np.float64]:
        """Go by whole days, and row by row only on those when the clocks change."""
        seconds = np.full(len(wall), np.nan)
        rows = np.flatnonzero(np.abs(wall) < LATEST)
        days, day_of = np.unique(wall[rows] // DAY * DAY, return_inverse=True)
        offsets = np.array([[_local(day + hour) - day - hour for hour in (-1, DAY)] for day in days]).reshape(
            -1, 2
        )
        seconds[rows] = wall[rows] + offsets[day_of, 0]
        for row in rows[(offsets[:, 0] != offsets[:, 1])[day_of]]:
            # The hour that comes twice is told apart by the order of the rows.
            first, second = _local(wall[row]), _local(wall[row], fold=1)
            seconds[row] = self._latest_local = second if first < self._latest_local <= second else first
        return seconds


def _with_year(cells: pl.Series) -> pl.Series:
    """After the date, and set off as its other parts are."""
    return cells.str.replace(r"^(\d\d?([-/. ])\w+)\.? ", f"${{1}}${{2}}{LEAP_YEAR} ").str.replace(
        r"^([A-Za-z]+[- ]\d\d?) ", f"${{1}} {LEAP_YEAR} "
    )


def _unit_of(column: pl.Series) -> str:
    """The unit in the column's name, "spreadsheet", or "size" to go by each number's size."""
    if unit := unit_in(column.name):
        return unit
    head = column.drop_nulls().head(50).clip(0, LATEST).to_numpy()
    if not SPREADSHEET_EPOCH < head[0] < 3 * SPREADSHEET_EPOCH:
        return "size"
    # Whole seconds as shares of a day have long fractions, and seconds as such do not.
    if np.abs(head * DAY - (head * DAY).round()).max() < 0.1 and (head != head.round(4)).any():
        return "spreadsheet"
    raise UserError(
        f"the time {head[0]} may be a spreadsheet's date or a number of seconds: "
        "pass --time-format spreadsheet or --time-format s"
    )


def _local(wall: float, fold: int = 0) -> float:
    moment = datetime.fromtimestamp(0, UTC) + timedelta(seconds=wall)
    return moment.replace(tzinfo=None, fold=fold).timestamp()


def _strptime(cells: pl.Series, pattern: str) -> pl.Series:
    times = cells.str.to_datetime(pattern, time_unit="us", strict=False, cache=False)
    # %Y would take "24" for the year 24.
    return (
        times.set(times.dt.year() < 1900, None)
        if np.fmin.reduce(times.to_physical().to_numpy(), initial=0) < 0
        else times
    )
