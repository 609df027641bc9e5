"""The settings that every `[streams.NAME]` table has, whatever its source."""

from datetime import timedelta
from typing import Annotated, Literal, Self

import durationpy
import msgspec


class Duration(float):
    """Seconds, written like "500ms", "10m" or "1h30m"."""

    @classmethod
    def parse(cls, text: object) -> "Duration":
        try:
            seconds = durationpy.from_str(str(text)).total_seconds()
        except (ValueError, OverflowError):
            seconds = 0
        if seconds <= 0:
            raise ValueError(f'{text!r} is not a positive duration: write it like "30s", "10m" or "2h"')
        return cls(seconds)


class StreamSettings(msgspec.Struct, kw_only=True, frozen=True, forbid_unknown_fields=True):
    """Each source adds its own keys in a subclass."""

    source: str
    warmup: Annotated[int, msgspec.Meta(ge=2)] | str | None = None
    sensitivity: Annotated[float, msgspec.Meta(ge=0.1, le=10)] = 1.0
    direction: dict[str, Literal["up", "down", "both"]] = {}
    ignore: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        try:
            self.warmup_length()
        except ValueError as error:
            raise ValueError(f"warmup {error}, or as a number of samples without quotes") from None

    def warmup_length(self) -> int | timedelta | None:
        return timedelta(seconds=Duration.parse(self.warmup)) if isinstance(self.warmup, str) else self.warmup

    def without_detection(self) -> Self:
        """The part that the collector uses."""
        return msgspec.structs.replace(self, warmup=None, sensitivity=1.0, direction={}, ignore=())
