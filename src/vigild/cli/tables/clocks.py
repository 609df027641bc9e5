"""Find the column that tells the time."""

import re
import time
from itertools import chain, islice

import numpy as np
import polars as pl
from numpy.typing import NDArray

DAY = 86400
UNITS = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9, "min": 1 / 60, "h": 1 / 3600}
UNIT_NAMES = {
    **{unit: unit for unit in UNITS},
    "sec": "s",
    "seconds": "s",
    "millis": "ms",
    "milliseconds": "ms",
    "minutes": "min",
    "hours": "h",
}
TIME_NAME = re.compile(
    r"((unix|epoch|utc|local|event|sample|log|elapsed)?(timestamps?|time|datetime|date|ts|epoch|unix|elapsed)"
    r"|(?P<vague>t|dt|ds|clock|seconds)|when|(created|recorded|observed|measured|updated)(at)?"
    r"|last(changed|updated|seen)|zeit|zeitstempel|uhrzeit|datum|fecha|hora|heure|horodatage|время|дата|时间|日期)"
    rf"(utc|gmt|local|iso|unix|epoch)?(?P<unit>{'|'.join(UNIT_NAMES)})?"
)
# Names that are taken for the time only if their numbers are a rising Unix time.
MAYBE_TIME = re.compile(r"(?i).*(time|stamp|date|epoch|[._](ts|at)$)|column_1$")
MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
YEARLESS = rf"(\d\d?[-/.]\d\d?\.?|\d\d?[-/ ]{MONTH}|{MONTH}[- ]+\d\d?),? +\d\d?:\d\d"
DATE = (
    r"(\w+,? )?(\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}([^.\d]|$)|\d{8}[T _]\d{4}"
    r"|\d\d?[-/ ][a-z]{3,9}[-/ ]\d{2,4}|[a-z]{3,9} +\d\d?,? .*\d{4}"
    rf"|{YEARLESS})"
)
CLOCK = r"\d\d?:\d\d(:\d\d([.,]\d+)?)?( ?[ap]m)?$"
COMPACT = r"(19|20)\d\d[01]\d[0-3]\d(\d{4}|\d{6})?"
VERSION = r"^\d+\.\d+\.\d$"


def _time_name(name: str) -> re.Match[str] | None:
    spellings = name, re.sub(r"[(\[].*[)\]]", "", name)
    matches = (TIME_NAME.fullmatch(re.sub(r"[\W_]", "", spelling.lower())) for spelling in spellings)
    return next(filter(None, matches), None)


def is_time_name(name: str) -> bool:
    return _time_name(name) is not None


def unit_in(name: str) -> str | None:
    """
    >>> unit_in("Time (hours)"), unit_in("timestamp_ms"), unit_in("Time (UTC+2)")
    ('h', 'ms', None)
    """
    match = _time_name(name)
    return UNIT_NAMES.get(match["unit"]) if match else None


def as_numbers(cells: pl.Series) -> pl.Series:
    numbers = cells.cast(pl.Float64, strict=False)
    if numbers.count() == cells.count():
        return numbers
    return cells.str.strip_chars(' "').str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)


def kind_of(column: pl.Series) -> str | None:
    """A date, clock (time of day), epoch, elapsed or unknown time, by the name and the first cells."""
    if column.dtype in (pl.Datetime, pl.Date):
        return "date"
    name = _time_name(column.name)
    textual = column.dtype in (pl.String, pl.Time)
    if not textual and not (column.dtype.is_numeric() and (name or MAYBE_TIME.match(column.name))):
        return None
    cells = column.drop_nulls().head(50).cast(pl.String).str.strip_chars(' "')
    for kind, pattern in (("date", DATE), ("clock", CLOCK)):
        if 2 * (cells.str.contains(f"(?i)^{pattern}") & ~cells.str.contains(VERSION)).sum() > len(cells):
            return kind
    numbers = as_numbers(cells).drop_nulls().to_numpy()
    numbers = numbers[np.isfinite(numbers)]
    if 2 * len(numbers) <= len(cells):
        return "unknown" if name and not name["vague"] and len(cells) else None

    # A `time` that goes up and down is a response time, and a `T` that rises unevenly a temperature.
    steps, middle = np.diff(numbers), np.median(numbers)
    rising = not len(steps) or (np.mean(steps >= 0) > 0.9 and numbers[-1] > numbers[0])
    if not name:
        unix = any(1e9 < middle / unit < 3e9 for unit in (1, 1e3, 1e6, 1e9))
        ordered = rising or (_is_ordered(steps) and numbers[-1] < numbers[0])
        return "epoch" if MAYBE_TIME.match(column.name) and ordered and unix else None
    if middle > 1e8:
        return "epoch"
    uneven = len(steps) and np.ptp(steps) > 0.2 * np.median(steps)
    return "elapsed" if rising and not (name["vague"] and uneven) else None


def find_time_columns(frame: pl.DataFrame) -> list[str]:
    """None, one, or a date and a time of day."""
    found: dict[str | None, list[str]] = {}
    for column in frame:
        found.setdefault(kind_of(column), []).append(column.name)
    best = {kind: max(names, key=is_time_name) for kind, names in found.items()}
    if "date" in best and not frame[best["date"]].head(50).cast(pl.String).str.contains(r":|\d{6}").any():
        if "clock" in best:
            return [best["date"], best["clock"]]
        if "epoch" in best:
            return [best["epoch"]]
    named = [best[kind] for kind in ("date", "epoch", "elapsed", "clock") if is_time_name(best.get(kind, ""))]
    # A time in an unknown spelling is taken too, so that it is refused and does not pass for no time at all.
    others = [best[kind] for kind in ("date", "epoch", "unknown") if kind in best]
    unnamed = (column.name for i, column in enumerate(frame) if _keeps_time(column, first=not i))
    return list(islice(chain(named, others, unnamed), 1))


def _keeps_time(column: pl.Series, *, first: bool) -> bool:
    """Whether its cells alone show a clock: times of day in order, or Unix times at a steady pace.

    A counter of bytes may be as large, but does not grow by the same amount each time. In the
    `first` column, where times usually are, the pace may vary.
    """
    cells = column.drop_nulls().head(200)
    if len(cells) < 3 or not (cells.dtype.is_numeric() or cells.dtype in (pl.String, pl.Time)):
        return False
    if not cells.dtype.is_numeric() and kind_of(cells) == "clock":
        cells = cells.cast(pl.String).str.strip_chars(' "').str.zfill(8)
        return bool((cells > cells.shift()).sum() > 0.9 * (len(cells) - 1))
    numbers = as_numbers(cells).to_numpy()
    if all(re.fullmatch(COMPACT, f"{number:.0f}") for number in numbers) and numbers[0] > 1e11:
        return _is_ordered(np.diff(numbers)) and numbers[0] != numbers[-1]
    unit = next((unit for unit in (1, 1e3, 1e6, 1e9) if 1e9 < numbers[0] / unit < time.time() + DAY), None)
    if unit is None or not _is_ordered(steps := np.diff(numbers) / unit) or not steps.any():
        return False
    steps = np.abs(steps[steps != 0])
    pace = np.median(steps)
    steady = pace <= 31 * DAY and np.mean(np.abs(steps - pace) <= 1 + pace / 100) > 0.8
    return bool(steady or (first and pace <= 3600))


def _is_ordered(steps: NDArray[np.float64]) -> bool:
    return bool(max(np.mean(steps >= 0), np.mean(steps <= 0)) > 0.9)
