"""A stream's categories as an operator sees them."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vigild.detection.results import State
from vigild.detection.stages import Stages


def _table(stages: Stages) -> NDArray[Any]:
    return stages.states.table_array[1 : stages.states.count() + 1]


def _middles(stages: Stages) -> NDArray[np.float64]:
    scales = stages.scales.table
    return np.asarray(np.nan_to_num(stages.readings.table["origin"]) + (scales["low"] + scales["high"]) / 2)


def typical(stages: Stages) -> NDArray[np.float64]:
    """A row for each category. A feature that came after its last visit stands at the middle of its range."""
    rows = stages.states.typical_array[1 : stages.states.count() + 1]
    return np.where(np.isnan(rows), _middles(stages), rows)


def ids(stages: Stages) -> list[int]:
    return _table(stages)["id"].tolist()  # type: ignore[no-any-return]


def routine(stages: Stages) -> set[int]:
    return set(_table(stages)["id"][_table(stages)["routine"] != 0].tolist())


def commonest(stages: Stages) -> int:
    return int(_table(stages)["id"][_table(stages)["samples"].argmax()]) if stages.states.count() else 0


def typical_of(stages: Stages, category: int) -> NDArray[np.float64]:
    return np.asarray(typical(stages)[ids(stages).index(category)])


def scaled_levels(stages: Stages) -> NDArray[np.float64]:
    """A row for each category, in ranges. Far ones are drawn in so that a map has room for the rest."""
    scales = stages.scales.table
    offsets, widths = typical(stages) - _middles(stages), scales["high"] - scales["low"]
    return np.asarray(np.arcsinh(np.divide(offsets, widths, out=10 * np.sign(offsets), where=widths > 0)))


def states(stages: Stages, names: Sequence[str], label_of: Callable[[int], str | None]) -> list[State]:
    tree = stages.states.tree
    variants = np.bincount(tree.parents(), minlength=tree.size).tolist()
    rows = _table(stages).tolist()
    return [
        State(
            number,
            stages.states.family_of(node),
            variants[node],
            label_of(number),
            bool(routine),
            first_seen,
            last_seen,
            visits,
            samples,
            dict(zip(names, levels, strict=True)),
        )
        for (number, samples, visits, first_seen, last_seen, node, routine), levels in zip(
            rows, typical(stages).tolist(), strict=True
        )
    ]
