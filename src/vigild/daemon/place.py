"""Where a stream stands in the fleet. Each alert carries this, so whoever receives it can group it."""

from typing import Annotated

import msgspec

Seconds = Annotated[float, msgspec.Meta(ge=0, le=2.0**33)]


class Place(msgspec.Struct, frozen=True, gc=False, omit_defaults=True):
    """`spacing` is the usual seconds between samples, and `network` marks gear that others need.

    If the stream has stopped, `silent_for` says for how long, and `silent` names the whole device or table
    that has stopped with it. If only a part has, but many streams at once, that is a `crowd`.
    `silenced` is for maintenance.
    """

    table: str
    device: str
    spacing: Seconds = 0
    network: bool = False
    silent_for: Seconds = 0
    silent: str | None = None
    crowd: bool = False
    silenced: bool = False


def device_of(stream: str) -> str:
    """A guess from the name alone. The streams right below a table are devices of their own."""
    parent = stream.rpartition("/")[0]
    return parent if "/" in parent else stream
