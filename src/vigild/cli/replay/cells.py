"""Play a column's cells as the fields of messages, and gather the features that come of them."""

from math import nan

import numpy as np
from numpy.typing import NDArray

from vigild.cli.tables.batch import Batch, Cell
from vigild.collectors.shared.fields.features import Features, rate_name

Columns = dict[str, NDArray[np.float64]]


def follow_number(features: Features, name: str, cells: list[Cell], times: list[float]) -> Columns:
    """The number as it is and its rate, of which a row has one."""
    values, rate, levels, rates = features.values_of(name), rate_name(name), [], []
    for cell, time in zip(cells, times, strict=True):
        if cell is not None:
            features.update({name: cell}, time)
            values = features.values_of(name)
        levels.append(values.get(name, nan))
        rates.append(values.get(rate, nan))
    columns = {name: np.array(levels), rate: np.array(rates)}
    return {feature: column for feature, column in columns.items() if not np.isnan(column).all()}


def follow_words(features: Features, name: str, cells: list[Cell], times: list[float]) -> Columns:
    """The third row in a run of one word changes nothing, so most rows are passed over."""
    rows, states = [0], [features.values_of(name)]
    before = last = None
    for row, cell in enumerate(cells):
        if cell is not None and not (cell == last == before and type(cell) is str):
            features.update({name: cell}, times[row])
            rows.append(row)
            states.append(features.values_of(name))
            before, last = last, cell
    lengths = np.diff([*rows, len(times)])
    made = dict.fromkeys(feature for state in states for feature in state)
    return {feature: np.repeat([state.get(feature, nan) for state in states], lengths) for feature in made}


class Held:
    """Where rows are partial updates, a value stands until it is sent again."""

    def __init__(self) -> None:
        self._latest: dict[str, float] = {}

    def merge(self, batch: Batch) -> tuple[NDArray[np.float64], list[str]]:
        if batch.sent is None:
            return batch.values, batch.names
        absent = [name for name in self._latest if name not in batch.names]
        values = np.vstack([[self._latest.get(name, nan) for name in batch.names], batch.values])
        rows = np.maximum.accumulate(batch.sent * np.arange(1, len(values))[:, None], axis=0)
        rest = np.tile([self._latest[name] for name in absent], (len(rows), 1))
        values, names = np.hstack([np.take_along_axis(values, rows, axis=0), rest]), batch.names + absent
        self._latest = dict(zip(names, values[-1].tolist(), strict=True))
        return values, names
