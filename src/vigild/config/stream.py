"""The settings that every `[streams.NAME]` table has, whatever its source."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Annotated, Literal, Self

import durationpy
import msgspec


class Duration(float):
    """Seconds, written like "500ms", "10m" or "1h30m"."""

    @classmethod
    def parse(cls, text: object) -> Duration:
        try:
            seconds = durationpy.from_str(str(text)).total_seconds()
        except ValueError, OverflowError:
            seconds = 0
        if seconds <= 0:
            raise ValueError(f'{text!r} is not a positive duration: write it like "30s", "10m" or "2h"')
        return cls(seconds)


def least_change(setting: float | str) -> tuple[float, float]:
    """An amount and a share of the expected value, of which one is 0.

    >>> least_change(0.5), least_change("5%")
    ((0.5, 0.0), (0.0, 0.05))
    """
    relative = isinstance(setting, str) and setting.strip().endswith("%")
    try:
        number = float(str(setting).strip().removesuffix("%"))
    except ValueError:
        number = -1
    if not 0 <= number < float("inf"):
        raise ValueError(f'a least change is a number from 0, or a share such as "5%", not {setting!r}')
    return (0.0, number / 100) if relative else (number, 0.0)


def check_limits(changes: Mapping[str, float | str], ranges: Mapping[str, Sequence[float]]) -> None:
    for change in changes.values():
        least_change(change)
    for bounds in ranges.values():
        if len(bounds) != 2 or not bounds[0] < bounds[1]:
            raise ValueError(f"a range is the lowest valid value and then the highest, not {list(bounds)}")


class StreamSettings(msgspec.Struct, kw_only=True, frozen=True, forbid_unknown_fields=True):
    """Each source adds its own keys in a subclass."""

    source: str
    warmup: Annotated[int, msgspec.Meta(ge=2)] | str | None = None
    sensitivity: Annotated[float, msgspec.Meta(ge=0.1, le=10)] = 1.0
    direction: dict[str, Literal["up", "down", "both"]] = {}
    least_change: dict[str, float | str] = {}
    range: dict[str, tuple[float, float]] = {}
    ignore: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        try:
            self.warmup_length()
        except ValueError as error:
            raise ValueError(f"warmup {error}, or as a number of samples without quotes") from None
        check_limits(self.least_change, self.range)

    def warmup_length(self) -> int | timedelta | None:
        return timedelta(seconds=Duration.parse(self.warmup)) if isinstance(self.warmup, str) else self.warmup

    def least_changes(self) -> dict[str, float | str]:
        """A source may add its own after the user's."""
        return self.least_change

    def without_detection(self) -> Self:
        """The part that the collector uses."""
        return msgspec.structs.replace(
            self, warmup=None, sensitivity=1.0, direction={}, least_change={}, range={}, ignore=()
        )
