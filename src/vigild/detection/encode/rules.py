"""The user's settings for each feature, which are given by shell patterns."""

import sys
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Literal

import msgspec
import numpy as np

from vigild.config.stream import check_limits, least_change
from vigild.detection.columns import Table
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

    def table(self, names: Sequence[str]) -> Table:
        rows = [
            (
                *(min(max(bound, FINITE[0]), FINITE[1]) for bound in _first(self.range, name, FINITE)),
                *least_change(_first(self.least_change, name, 0)),
                SIDES[_first(self.direction, name, "both")],
                any(matches(name, pattern) for pattern in self.ignore),
            )
            for name in names
        ]
        return _table_of(tuple(rows))


@lru_cache(maxsize=64)
def _table_of(rows: tuple[tuple[float, ...], ...]) -> Table:
    """It is only read, so streams with the same rules share one."""
    exact, others = np.split(np.reshape(rows, (len(rows), len(RULE.fields))).T, [len(RULE.exact)])
    table = Table(RULE, len(rows))
    table.fill(exact, np.minimum(others, LARGEST))
    return table


def _first[Setting](settings: Mapping[str, Setting], name: str, default: Setting) -> Setting:
    return next((setting for pattern, setting in settings.items() if matches(name, pattern)), default)
