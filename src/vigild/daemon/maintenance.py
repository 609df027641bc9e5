"""Silences: which streams are under maintenance, and until when."""

from collections.abc import Iterable, Mapping, MutableMapping
from datetime import datetime, timedelta

import msgspec

from vigild.config.paging import SilenceSettings, parse_start
from vigild.config.patterns import each, matches

WEEK = timedelta(weeks=1)


class Silence(msgspec.Struct, frozen=True):
    """A `start` without a zone is on this host's clock, so a weekly one keeps its hour in summer."""

    pattern: str
    start: datetime
    seconds: float
    weekly: bool = False
    reason: str = ""
    in_settings: bool = False

    def window(self, now: float) -> tuple[float, float]:
        """The start and end of the present one, or else of the next or the only one."""
        start = self.start
        if self.weekly:
            start += WEEK * max(0, int((now - self.seconds - start.timestamp()) / WEEK.total_seconds()))
            while start.timestamp() + self.seconds <= now:
                start += WEEK
        return start.timestamp(), start.timestamp() + self.seconds


class Maintenance:
    """`kept` holds the silences that commands have made."""

    def __init__(self, kept: MutableMapping[str, Silence]) -> None:
        self._kept = kept
        self._configured: list[Silence] = []
        self._in_force: dict[Silence, float] = {}  # Each with its end.

    def configure(self, tables: Iterable[SilenceSettings], now: float) -> None:
        self._configured = [
            Silence(pattern, start, float(table.duration), table.weekly, table.reason, in_settings=True)
            for table in tables
            for start in [parse_start(str(table.start), datetime.fromtimestamp(now) - WEEK)]
            for pattern in each(table.stream)
        ]

    def silences(self, now: float) -> list[Silence]:
        """Those in force or yet to come."""
        return [each for each in (*self._configured, *self._kept.values()) if each.window(now)[1] > now]

    def add(self, silence: Silence, *, planned: bool) -> None:
        """Unless it is `planned` for a given start, it replaces the like one for the same pattern."""
        self._kept[f"{silence.start if planned else 'now'} {silence.weekly} {silence.pattern}"] = silence

    def commanded(self) -> dict[str, Silence]:
        return dict(self._kept)

    def adopt(self, commanded: Mapping[str, Silence]) -> None:
        if commanded != self.commanded():
            self._kept.clear()
            self._kept.update(commanded)

    def end(self, pattern: str) -> None:
        for key in [key for key, silence in self._kept.items() if matches(silence.pattern, pattern)]:
            del self._kept[key]

    def review(self, now: float) -> bool:
        """Bring the silences in force up to date, and say whether they have changed."""
        for key in [key for key, silence in self._kept.items() if silence.window(now)[1] <= now]:
            del self._kept[key]
        windows = {silence: silence.window(now) for silence in self.silences(now)}
        before = self._in_force
        self._in_force = {silence: end for silence, (start, end) in windows.items() if start <= now}
        return self._in_force != before

    def covering(self, stream: str) -> tuple[float | None, str]:
        """Until when a stream is silenced, and why."""
        ends = [(end, each.reason) for each, end in self._in_force.items() if matches(stream, each.pattern)]
        return max(ends) if ends else (None, "")


def silenced_summary(reason: str) -> str:
    return f"The stream is silenced{f': {reason}' if reason else ''}."
