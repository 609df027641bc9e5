"""Arrays that compiled classes keep as attributes."""

from typing import Any

import cython
import numpy as np
from numpy.typing import DTypeLike, NDArray


def record(**fields: str) -> np.dtype[Any]:
    """The rows of a table, whose fields are attributes whether or not the code is compiled."""
    return np.dtype((np.record, list(fields.items())))


def array_of(table: Any) -> NDArray[Any]:
    """The array behind an attribute, which is a memory view once compiled. np.asarray is 100 times slower."""
    array: NDArray[Any] = table if isinstance(table, np.ndarray) else table.base
    return array


def start_of(array: NDArray[Any], kind: DTypeLike) -> Any:
    """A pointer to index the array by, for as long as it is kept. A memory view takes 400 bytes more."""
    if array.dtype != kind:
        raise ValueError(f"an array has {array.dtype}, not {kind}")
    cells = array.reshape(-1, copy=False).view(np.uint8)
    return cython.cast(cython.size_t, cython.address(cells[0])) if cython.compiled else array


def extended(table: Any, rows: int) -> NDArray[Any]:
    """A copy of the table with zeroed rows added, up to `rows`."""
    old = array_of(table)
    new = np.zeros((rows, *old.shape[1:]), old.dtype)
    new[: len(old)] = old
    return new
