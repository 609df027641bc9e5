"""Spot the columns that may be counters, without looking at every row."""

import numpy as np
from numpy.typing import NDArray

from vigild.collectors.shared.fields.trends import RISES_LATER

STRIDE = 17  # A prime, so as not to land on every daily reset.
# Well before a column can have made itself a counter.
SUSPECT_RISES = RISES_LATER // STRIDE * 3 // 4
RISES_FOR_EACH_FALL = 10


def mostly_rises(values: NDArray[np.float64]) -> bool:
    steps = np.diff(values[np.isfinite(values)])
    rises = np.count_nonzero(steps > 0)
    return bool(rises and RISES_FOR_EACH_FALL * np.count_nonzero(steps < 0) <= rises)


class Growth:
    """Counts each column's rises since its last fall, in one step out of `STRIDE`."""

    def __init__(self) -> None:
        self._runs: dict[str, int] = {}

    def suspects(self, values: NDArray[np.float64], names: list[str]) -> list[str]:
        before, after = values[:-1:STRIDE], values[1::STRIDE]
        if not len(after):
            return []
        rises = np.cumsum(after > before, axis=0, dtype=np.int32)
        rises += np.array([self._runs.get(name, 0) for name in names], np.int32)
        runs = rises - np.maximum.accumulate(rises * (after < before), axis=0)
        self._runs |= zip(names, runs[-1].tolist(), strict=True)
        return [names[column] for column in np.flatnonzero(runs.max(axis=0) >= SUSPECT_RISES)]
