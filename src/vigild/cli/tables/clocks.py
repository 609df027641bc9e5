"""Find the column that tells the time."""

import re

import numpy as np
import polars as pl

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
DATE = (
    r"(\w+,? )?(\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}([^.\d]|$)|\d{8}[T _]\d{4}"
    r"|\d\d?[-/ ][a-z]{3,9}[-/ ]\d{2,4}|[a-z]{3,9} +\d\d?,? .*\d{4})"
)
CLOCK = r"\d\d?:\d\d(:\d\d([.,]\d+)?)?( ?[ap]m)?$"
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
        return "epoch" if MAYBE_TIME.match(column.name) and rising and unix else None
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
    return [*named, *(best[kind] for kind in ("date", "epoch", "unknown") if kind in best)][:1]
