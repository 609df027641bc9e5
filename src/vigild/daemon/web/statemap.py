"""States laid out on a sheet, so that similar ones lie close together."""

import math
from collections.abc import Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray

from vigild.art.kohonen import KohonenMap
from vigild.detection.results import State

MAX_STATES = 120  # More would be too small to tell apart, or to tap.
MAX_INPUTS = 64


class StateMap(msgspec.Struct):
    """Each cell's x, y and relief from 0 to 1, and the cell of each category that is shown."""

    cells: list[list[float]] = []
    places: dict[int, int] = {}


def lay_out(states: Sequence[State], prototypes: NDArray[np.float64]) -> StateMap:
    """If there are too many, labelled states come first, then routine ones, then the latest."""
    if not states:
        return StateMap()
    rank = [(state.label is not None, state.routine, state.last_seen) for state in states]
    shown = sorted(sorted(range(len(states)), key=rank.__getitem__)[-MAX_STATES:])
    patterns = prototypes[shown]
    patterns = patterns[:, np.argsort(patterns.var(axis=0))[-MAX_INPUTS:]]
    columns = max(6, math.ceil(math.sqrt(1.5 * len(shown))))
    sheet = KohonenMap(columns, columns + 1).fit(patterns)
    borders = sheet.borders()
    return StateMap(
        np.column_stack([sheet.positions, borders / (borders.max() or 1)]).round(2).tolist(),
        {states[index].category: int(cell) for index, cell in zip(shown, sheet.place(patterns), strict=True)},
    )
