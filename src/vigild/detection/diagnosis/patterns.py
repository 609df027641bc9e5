"""Turn how far each feature is off into a pattern: which symptoms there are, and in what shares.

Shares stay alike when a fault is stronger or weaker, and two patterns with nothing in common are 2 apart.
"""

from typing import Any

import numpy as np
from cython.cimports.libc.math import copysign, log1p
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Patterns = NDArray[np.float32]
KNEE = 10.0  # units; beyond, a symptom grows ever more slowly, so that none drowns the others
SIZE_WEIGHT = 0.12  # of the logarithm of the size, so that size alone can tell two labels apart
LEAST_SHARE = 0.004
UNSCALED = 30.0  # units that any move counts as, where there is no unit


def beyond(offsets: Floats, units: Floats, ordinary: float) -> Floats:
    """In units, what is left of each offset after the ordinary."""
    excess = np.array(offsets, np.float64, order="C")
    rows, scale = as_rows(excess), units
    for row in range(rows.shape[0]):
        for j in range(rows.shape[1]):
            rows[row, j] = past(rows[row, j], scale[j], ordinary)
    return excess


def past(offset: float, unit: float, ordinary: float) -> float:
    score = abs(offset) / unit if unit > 0 else 0.0
    if offset and not unit > 0:
        score = UNSCALED
    return float(copysign(max(score - ordinary, 0.0), offset))


def damp(value: float, knee: float) -> float:
    return float(copysign(knee * log1p(abs(value) / knee), value)) if value else 0.0


def damped(excess: Floats) -> Floats:
    excess = np.array(excess, np.float64, order="C")
    rows = as_rows(excess)
    for row in range(rows.shape[0]):
        for j in range(rows.shape[1]):
            rows[row, j] = damp(rows[row, j], KNEE)
    return excess


def sizes(excess: Floats) -> Floats:
    return np.asarray(np.sqrt(np.vecdot(excess, excess)))


def patterns(weights: Floats, size: Floats) -> Patterns:
    """For each row of signed weights: a share for each one up, for each one down, and the size."""
    rows, size_of = as_rows(weights), size.reshape(-1)
    count = rows.shape[1]
    found = np.zeros((*weights.shape[: weights.ndim - 1], 2 * count + 1), np.float32)
    into = as_rows(found)
    for row in range(rows.shape[0]):
        total = 1e-12
        for j in range(count):
            total += rows[row, j] * rows[row, j]
        for j in range(count):
            share = rows[row, j] * rows[row, j] / total
            if share >= LEAST_SHARE:
                into[row, j if rows[row, j] > 0 else count + j] = share
        into[row, 2 * count] = min(SIZE_WEIGHT * log1p(size_of[row]), 1.0)
    return found


def as_rows(array: NDArray[Any]) -> NDArray[Any]:
    """These functions take one row or several."""
    return array[None] if array.ndim == 1 else array
