"""Tell gauges from counters, clocks and ids: by the settings, by name, and by how a field moves."""

import re
from collections.abc import Callable, Sequence
from fnmatch import translate
from functools import lru_cache
from math import isclose
from typing import Final

import msgspec

from vigild.config.stream import StreamSettings

# Any other kind is not learned from, and its text says why.
GAUGE: Final = "gauge"
COUNTER: Final = "counter"
CLOCK: Final = "a clock"
SEQUENCE: Final = "a sequence number"
IDENTIFIER: Final = "an id"

NAMES = {
    CLOCK: re.compile(
        r"[_@]?(time|date|datetime|timestamp|millis|last_seen)|up_?time_.*|.*_at"
        r"|(.*_)?(ts|time_?stamp|unix_?time|epoch|up_?time)"
    ),
    SEQUENCE: re.compile(r"f_?cnt|(.*_)?(seq|seqno|sequence)(_(no|num|number))?"),
    IDENTIFIER: re.compile(r"(.*_)?(id|uid|uuid|eui|serial|mac|imei|version|rev|nonce|crc|checksum|hash)"),
    "a daily total": re.compile(r"(.*_)?yesterday"),
    COUNTER: re.compile(r"(.*_)?(total|today|counter|energy|wh|kwh|k_wh|pulses|odometer|rain_mm|rain_in)"),
}
WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[- ]")

# Rises without a fall that make a counter. A field that has rested or fallen needs many more, so that
# a leak is reported for what it is.
RISES_FROM_THE_START = 30
RISES_LATER = 500
# A counter earns a point for each rise and pays for each fall, which forgives resets but not noise.
MOST_TRUST = 20
FALL_COST = 10
LEAST_TRUST = -15


class FieldSettings(StreamSettings, kw_only=True, frozen=True):
    """Patterns of field names, as in a shell."""

    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    counters: tuple[str, ...] = ()
    gauges: tuple[str, ...] = ()


def matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    """A pattern may match a series with or without its `{labels}`."""
    match = re.compile("|".join(map(translate, patterns)) or "(?!)").match
    return lambda name: bool(match(name) or match(name.partition("{")[0]))


def marker(settings: FieldSettings) -> Callable[[str], str | None]:
    """Make the function that gives a field's kind, if the settings decide it."""
    included, excluded = matcher(settings.include or ["*"]), matcher(settings.exclude)
    counter, gauge = matcher(settings.counters), matcher(settings.gauges)

    @lru_cache(maxsize=8192)
    def marked(name: str) -> str | None:
        if excluded(name):
            return "excluded"
        if not included(name):
            return "not included"
        return GAUGE if gauge(name) else COUNTER if counter(name) else None

    return marked


@lru_cache(maxsize=8192)
def kind_by_name(name: str) -> str:
    """
    >>> [kind_by_name(name) for name in ("meter.TotalEnergy.1", "sys.uptime", "sensorId", "response_time")]
    ['counter', 'a clock', 'an id', 'gauge']
    """
    parts = [part for part in re.split("[./:]", name.partition("{")[0]) if not part.isdigit()]
    words = WORD_BREAK.sub("_", parts[-1] if parts else "").lower()
    return next((kind for kind, pattern in NAMES.items() if pattern.fullmatch(words)), GAUGE)


def reads_the_time(value: float, time: float) -> bool:
    return any(abs(value / unit - time) < 3600 for unit in (1, 1e3, 1e6, 1e9))


class Trend(msgspec.Struct, gc=False):
    """Watches a field whose kind is a guess. A gauge that only grows is a counter, and the reverse.

    The present run of growth began with the value `first`, at the time `since`.
    """

    kind: str
    first: float
    last: float
    since: float
    needed: int
    rises: int = 0
    rests: int = 0
    trust: int = 0

    def follow(self, value: float, time: float) -> str:
        """Take the next value, and give the kind that the field now seems to be."""
        last, self.last = self.last, value
        if value < last:
            self.first, self.since, self.rises, self.rests, self.needed = value, time, 0, 0, RISES_LATER
            if self.kind != GAUGE:
                self.trust -= FALL_COST
                if self.trust <= LEAST_TRUST:
                    self.kind = GAUGE
        elif value > last:
            self.rises += 1
            if self.kind != GAUGE:
                self.trust = min(self.trust + 1, MOST_TRUST)
            elif self.rises >= self.needed and self.first >= 0:
                self.kind, self.trust = self._growing_kind(time), MOST_TRUST
        elif self.rests < RISES_FROM_THE_START:
            self.rests += 1
        elif not self.rises:
            self.needed = RISES_LATER
        return self.kind

    def _growing_kind(self, time: float) -> str:
        """The rate of a clock or a sequence number would show nothing but the network's jitter."""
        growth = self.last - self.first
        if growth == self.rises and self.rests <= 1:  # The first value counts as a rest.
            return SEQUENCE
        keeps_time = any(isclose(growth / unit, time - self.since, rel_tol=0.005) for unit in (1, 1e3, 1e6))
        return CLOCK if keeps_time else COUNTER
