"""A tree's categories as an operator sees them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from vigild.art.tables import array_of
from vigild.detection.engine import Engine
from vigild.detection.results import State


def typical_levels(engine: Engine) -> NDArray[np.float64]:
    """A row for each category, less the origins."""
    categories = engine.memory.categories
    return array_of(categories.levels)[1 : categories.count + 1].astype(float)


def scaled_levels(engine: Engine) -> NDArray[np.float64]:
    """The same in tolerances, with the far ones drawn in so that a map has room for the near ones."""
    return np.asarray(np.arcsinh(typical_levels(engine) * _gains(engine)))


def _gains(engine: Engine) -> NDArray[np.float32]:
    gains: NDArray[np.float32] = array_of(engine.memory.tree.weights)[0].reshape(4, -1)[1]
    return gains


def states(engine: Engine, names: Sequence[str]) -> list[State]:
    tree, categories = engine.memory.tree, engine.memory.categories
    levels = typical_levels(engine) + array_of(engine.encoder.filters)["origin"]
    gains = _gains(engine)
    levels[np.abs(levels) * np.where(gains, gains, 1) < 1e-3] = 0  # dust left by averaging
    parents = array_of(tree.nodes)["parent"].tolist()
    records = array_of(categories.records)[["id", "node", "first_seen", "last_seen", "visits", "samples"]]
    families: dict[int, int] = {}
    return [
        State(
            number,
            families.setdefault(parents[node], len(families) + 1),
            len(tree.children(node)),
            engine.diagnoser.label_of(number),
            categories.is_routine(slot),
            first_seen,
            last_seen,
            visits,
            samples,
            dict(zip(names, typical, strict=True)),
        )
        for slot, ((number, node, first_seen, last_seen, visits, samples), typical) in enumerate(
            zip(records[1 : len(levels) + 1].tolist(), levels.tolist(), strict=True), 1
        )
    ]
