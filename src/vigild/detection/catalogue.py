"""A tree's categories as an operator sees them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from vigild.art.tables import array_of
from vigild.art.tree import GAIN
from vigild.detection.engine import Engine
from vigild.detection.results import State


def scaled_levels(engine: Engine) -> NDArray[np.float64]:
    """A row for each category, in tolerances. Far ones are drawn in so that a map has room for the rest."""
    categories = engine.memory.categories
    gains = array_of(engine.memory.tree.weights)[GAIN].reshape(4, -1)[1]
    return np.asarray(np.arcsinh(array_of(categories.levels)[1 : categories.count + 1].astype(float) * gains))


def states(engine: Engine, names: Sequence[str]) -> list[State]:
    tree, categories, explainer = engine.memory.tree, engine.memory.categories, engine.judge.explainer
    records, levels = array_of(categories.records).tolist(), array_of(categories.levels).tolist()
    families: dict[int, int] = {}
    found = []
    for slot in range(1, categories.count + 1):
        number, node, samples, visits, first_seen, last_seen, *_ = records[slot]
        family = families.setdefault(tree.parent(node), len(families) + 1)
        label, routine = engine.diagnoser.label_of(number), categories.is_routine(slot)
        history = first_seen, last_seen, visits, samples
        typical = dict(zip(names, explainer.levels(levels[slot]), strict=True))
        found.append(State(number, family, len(tree.children(node)), label, routine, *history, typical))
    return found
