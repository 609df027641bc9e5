"""What the parsers make of a message, and how its values and times are read."""

from datetime import datetime
from typing import Any

import msgspec

SWITCHES = {
    **dict.fromkeys(["on", "true", "yes", "open"], 1.0),
    **dict.fromkeys(["off", "false", "no", "closed", "close"], 0.0),
}
MISSING = frozenset(["", "unknown", "unavailable", "???", "null", "none", "n/a"])
# Devices without a time server start in 1970 or 2000. One in another zone can be most of a day ahead.
EARLIEST = 1_262_304_000
AHEAD = 86_400


class Reading(msgspec.Struct, gc=False):
    """Flat fields as they were sent. `tags` tell apart the things that share a topic or a pipe.

    `echo` is for how many seconds the same fields again are a repeat, from senders known to repeat.
    `units` has the name and the unit of each field that was sent with one.
    """

    fields: dict[str, Any]
    time: object = None
    tags: dict[str, str] | None = None
    echo: float = 0.0
    units: dict[str, tuple[str, str]] | None = None


class BadInputError(ValueError):
    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(detail)
        self.reason = reason


def as_number(value: Any) -> float | None:
    """The number in a value, or None for text and for the words that mean missing.

    >>> [as_number(value) for value in (3, "2.5", "ON", False, "unknown", "heat", None)]
    [3.0, 2.5, 1.0, 0.0, None, None, None]
    """
    try:
        return float(value)
    except OverflowError:
        return float("inf")
    except TypeError, ValueError:
        return SWITCHES.get(value.strip().lower()) if isinstance(value, str) else None


def is_missing(value: object) -> bool:
    return value is None or (isinstance(value, str) and value.strip().lower() in MISSING)


def is_switch(value: object) -> bool:
    return isinstance(value, str) and value.strip().lower() in SWITCHES


def plausible_time(value: Any, now: float) -> float | None:
    """Unix seconds from ISO 8601, local unless it has a zone, or from a count of s, ms, µs or ns."""
    seconds = as_number(value)
    if seconds is None:
        try:
            seconds = datetime.fromisoformat(value).timestamp()
        except TypeError, ValueError, OverflowError, OSError:
            return None
    elif seconds > 1e11:
        seconds /= 1e9 if seconds > 1e17 else 1e6 if seconds > 1e14 else 1e3
    return seconds if EARLIEST <= seconds <= now + AHEAD else None


def identity(tags: dict[str, str]) -> str:
    """Tags as part of a name. The one without a key comes first.

    >>> identity({"site": "hall", "": "cpu", "host": "web1"})
    'cpu,host=web1,site=hall'
    """
    return ",".join(f"{key}={value}" if key else value for key, value in sorted(tags.items()))
