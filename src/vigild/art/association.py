"""What the associative memories share: patterns of signs, and weights that lead from one to another."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Signs = NDArray[np.float64]
ROUNDING = 1e-9  # A smaller field is a tie.


def stored(patterns: ArrayLike) -> Signs:
    rows = np.array(patterns, np.float64)
    if rows.ndim != 2 or not rows.size or (abs(rows) != 1).any():
        raise ValueError("patterns must be one or more rows of +1 and -1")
    return rows


def probe(signs: ArrayLike, size: int) -> Signs:
    vector = np.array(signs, np.float64)
    if vector.shape != (size,) or not ((abs(vector) == 1) | (vector == 0)).all():
        raise ValueError(f"the input must be {size} values of +1, -1 or 0")
    return vector


def weights(sources: Signs, targets: Signs, projection: bool) -> NDArray[np.float64]:
    """Hebb's sum of outer products, or the least-squares map, which allows for patterns that are alike."""
    return np.asarray((np.linalg.pinv(sources) if projection else sources.T) @ targets)


def fire(fields: NDArray[np.float64], before: Signs) -> Signs:
    """Each unit takes the sign of its field, and stays as it was in a tie."""
    return np.where(abs(fields) > ROUNDING, np.sign(fields), before)


def places(patterns: Signs, state: NDArray[np.int64]) -> list[int]:
    """The rows that equal a state."""
    return [int(row) for row in np.flatnonzero((patterns == state).all(axis=1))]
