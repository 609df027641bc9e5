"""Arrays that compiled classes keep as attributes."""

from typing import Any

import cython
import numpy as np
from numpy.typing import DTypeLike, NDArray

VECTOR = 32  # bytes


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


def aligned(array: NDArray[Any]) -> NDArray[Any]:
    """The same, with rows that begin at a whole vector if they can. One across two cache lines is slow."""
    if array.shape[array.ndim - 1] % 8 or not array.size:
        return array
    room = np.empty(array.nbytes + VECTOR, np.uint8)
    copy = np.ndarray(array.shape, array.dtype, room, -room.__array_interface__["data"][0] % VECTOR)
    copy[...] = array
    return copy
