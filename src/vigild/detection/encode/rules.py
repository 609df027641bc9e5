"""The user's settings for each feature, which are given by shell patterns."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from vigild.config.stream import check_limits, least_change
from vigild.detection.encode.features import matches
from vigild.detection.tables import LARGEST, RULE

SIDES = {"up": 1, "down": -1, "both": 0}
FINITE = (-sys.float_info.max, sys.float_info.max)
Direction = Mapping[str, Literal["up", "down", "both"]]


class Rules(msgspec.Struct):
    direction: Direction
    least_change: Mapping[str, float | str]
    range: Mapping[str, Sequence[float]]
    ignore: Sequence[str]

    def __post_init__(self) -> None:
        if wrong := set(self.direction.values()) - SIDES.keys():
            raise ValueError(f'a direction is "up", "down" or "both", not {wrong.pop()!r}')
        check_limits(self.least_change, self.range)

    def table(self, names: Sequence[str]) -> list[NDArray[Any]]:
        """The exact rows, and the others."""
        rows = [
            (
                *(min(max(bound, FINITE[0]), FINITE[1]) for bound in _first(self.range, name, FINITE)),
                *least_change(_first(self.least_change, name, 0)),
                SIDES[_first(self.direction, name, "both")],
                any(matches(name, pattern) for pattern in self.ignore),
            )
            for name in names
        ]
        exact, others = np.split(np.reshape(rows, (len(names), len(RULE.fields))).T, [len(RULE.exact)])
        return [exact, np.minimum(others, LARGEST)]


def _first[Setting](settings: Mapping[str, Setting], name: str, default: Setting) -> Setting:
    return next((setting for pattern, setting in settings.items() if matches(name, pattern)), default)
