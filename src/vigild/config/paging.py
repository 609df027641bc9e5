"""The settings that decide who is woken: `[[depends]]`, `[[severity]]`, `[[silence]]` and `[notify.NAME]`."""

from datetime import datetime, time, timedelta
from pathlib import Path
from typing import Literal

import msgspec

from vigild.config.patterns import Patterns
from vigild.config.stream import Duration

Level = Literal["info", "warning", "critical"]
DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


class Dependency(msgspec.Struct, kw_only=True, frozen=True, forbid_unknown_fields=True):
    stream: Patterns
    on: Patterns


class SeverityRule(msgspec.Struct, kw_only=True, frozen=True, forbid_unknown_fields=True):
    stream: Patterns = "*"
    feature: Patterns | None = None
    kind: Patterns = "*"
    label: Patterns | None = None
    tags: dict[str, Patterns] = {}
    severity: Level | None = None
    at_most: Level | None = None

    def __post_init__(self) -> None:
        if (self.severity is None) == (self.at_most is None):
            raise ValueError("set either severity or at_most")


class SilenceSettings(msgspec.Struct, kw_only=True, frozen=True, forbid_unknown_fields=True):
    stream: Patterns
    start: object  # TOML has dates of its own, besides text.
    duration: Duration
    weekly: bool = False
    reason: str = ""

    def __post_init__(self) -> None:
        parse_start(str(self.start), datetime.now())
        if not self.weekly and not str(self.start)[:4].isdecimal():
            raise ValueError('start needs a date, like "2027-03-01 22:00", unless weekly = true')
        if self.weekly and not (str(self.start)[:4].isdecimal() or str(self.start)[:1].isalpha()):
            raise ValueError('a weekly start needs a day, like "Sun 02:00"')


class NotifySettings(msgspec.Struct, kw_only=True, frozen=True, forbid_unknown_fields=True):
    url: str | None = None
    url_file: Path | None = None
    severity: Level = "critical"

    def __post_init__(self) -> None:
        if self.url and self.url_file:
            raise ValueError("set url or url_file, not both")
        if self.url is not None and "://" not in self.url:  # No message repeats it: it may hold a secret.
            raise ValueError('write url as Apprise does, like "ntfys://ntfy.example.org/pages"')


def parse_start(text: str, after: datetime) -> datetime:
    """A date and time, or the first such weekday or time of day that follows `after`.

    >>> [str(parse_start(text, datetime(2027, 3, 1, 12))) for text in ("Sun 02:00", "9:30")]
    ['2027-03-07 02:00:00', '2027-03-02 09:30:00']
    """
    day, _, hour = text.strip().rpartition(" ")
    try:
        if text[:4].isdecimal():
            return datetime.fromisoformat(text)
        today = datetime.combine(after, time.fromisoformat(hour.zfill(5)))
        coming = (today + timedelta(days) for days in range(8))
        return next(
            start
            for start in coming
            if start.timestamp() >= after.timestamp() and day.lower() in _names_of(DAYS[start.weekday()])
        )
    except ValueError, StopIteration:
        raise ValueError(
            f'{text!r} is no start: write it like "2027-03-01 22:00", "Sun 02:00" or "22:00"'
        ) from None


def _names_of(day: str) -> tuple[str, ...]:
    return day, day[:3], ""
