"""The time zone that a report is made in, so that it shows the same days wherever it is opened."""

import time
from collections.abc import Iterable

import msgspec

QUARTER = 900  # Seconds. Clocks change only on a quarter of an hour.
DAY = 86400


class Offset(msgspec.Struct):
    """From `since` on, the zone has this name and is `seconds` ahead of UTC."""

    since: float
    seconds: int
    name: str


def local_zone(noons: Iterable[float]) -> list[Offset]:
    """Its offsets on the days around these moments."""
    offsets: list[Offset] = []
    for day in sorted({int(noon // DAY) + shift for noon in noons for shift in (-1, 0, 1)}):
        for moment in range(day * DAY, (day + 1) * DAY, QUARTER):
            local = time.localtime(moment)
            if not offsets or offsets[-1].seconds != local.tm_gmtoff:
                offsets.append(Offset(moment, local.tm_gmtoff, local.tm_zone))
    return offsets
