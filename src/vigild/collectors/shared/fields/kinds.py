"""Tell gauges from counters, clocks and ids: by the settings and by name."""

import re
from collections.abc import Callable, Sequence
from fnmatch import translate
from functools import lru_cache
from typing import Final

from vigild.collectors.shared.readings import EARLIEST
from vigild.config.stream import StreamSettings

# Any other kind is not learned from, and its text says why.
GAUGE: Final = "gauge"
COUNTER: Final = "counter"
CLOCK: Final = "a clock"
SEQUENCE: Final = "a sequence number"
IDENTIFIER: Final = "an id"
UNDECIDED: Final = "a total that has yet to show whether it counts"
# What `Context.ignored` is told of the fields that are learned under other names.
AS_RATE = "a counter, whose rate is learned"
AS_STATE = "a state, with a feature for each word"

NAMES = {
    CLOCK: re.compile(
        r"[_@]?(time|date|datetime|timestamp|millis|last_seen)|up_?time_.*|.*_at"
        r"|(.*_)?(ts|time_?stamp|unix_?time|epoch|up_?time)"
    ),
    SEQUENCE: re.compile(r"f_?cnt|(.*_)?(seq|seqno|sequence)(_(no|num|number))?"),
    IDENTIFIER: re.compile(r"(.*_)?(id|uid|uuid|eui|serial|mac|imei|version|rev|nonce|crc|checksum|hash)"),
    "a daily total": re.compile(r"(.*_)?yesterday"),
    COUNTER: re.compile(r"(.*_)?(today|energy|wh|kwh|k_wh|pulses|odometer|rain_mm|rain_in)"),
    UNDECIDED: re.compile(r"(.*_)?(total|counter)"),
}
# The total of one of these counts, however long it stands still.
METERED = re.compile(r"energy|k_?wh|meter|rain|water|gas|yield", re.IGNORECASE)
WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[- ]")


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
    words = last_words(name)
    kind = next((kind for kind, pattern in NAMES.items() if pattern.fullmatch(words)), GAUGE)
    return COUNTER if kind == UNDECIDED and METERED.search(name) else kind


def last_words(name: str) -> str:
    """
    >>> last_words("meter.TotalEnergy.1")
    'total_energy'
    """
    parts = [part for part in re.split("[./:]", name.partition("{")[0]) if not part.isdigit()]
    return WORD_BREAK.sub("_", parts[-1] if parts else "").lower()


def reads_the_time(value: float, time: float) -> bool:
    return time > EARLIEST and any(abs(value / unit - time) < 3600 for unit in (1, 1e3, 1e6, 1e9))
