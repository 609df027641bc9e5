"""Arrays that compiled classes keep as attributes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def record(**fields: str) -> np.dtype[Any]:
    """The rows of a table, whose fields are attributes whether or not the code is compiled."""
    return np.dtype((np.record, list(fields.items())))


def array_of(table: Any) -> NDArray[Any]:
    """The array behind an attribute, which is a memory view once compiled. np.asarray is 100 times slower."""
    array: NDArray[Any] = table if isinstance(table, np.ndarray) else table.base
    return array


def extended(table: Any, rows: int) -> NDArray[Any]:
    """A copy of the table with zeroed rows added, up to `rows`."""
    old = array_of(table)
    new = np.zeros((rows, *old.shape[1:]), old.dtype)
    new[: len(old)] = old
    return new
