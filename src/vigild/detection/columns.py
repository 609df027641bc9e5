"""A table with a column for each field, and a place in it for each feature.

Compiled code reads `table.columns()` as `its.field[j]`. A loop that does the same to every feature, with no
call and no early exit, then takes several features at a step. Other code reads `table["field"]`.
"""

from typing import Any

import cython
import numpy as np
from numpy.typing import NDArray

LINE = 8  # floats in a cache line


class Table:
    """`blank` is the record of a new feature, whose fields are all floats."""

    def __init__(self, blank: NDArray[Any]) -> None:
        self.blank, self.fields = blank, blank.view(np.float64).size
        self.allot(0)

    def columns(self) -> Any:
        """They stay valid for as long as the table lives, although it grows."""
        return self.addresses if cython.compiled else self  # type: ignore[attr-defined]

    def column(self, field: int) -> Any:
        return self.addresses[field] if cython.compiled else self.rows()[field]  # type: ignore[attr-defined]

    def rows(self) -> NDArray[np.float64]:
        """One for each field, with the blank places."""
        return self.room[self.start : self.start + self.fields * self.places].reshape(
            self.fields, self.places
        )

    def __getitem__(self, field: str) -> NDArray[np.float64]:
        start = self.start + self.blank.dtype.names.index(field) * self.places  # type: ignore[union-attr]
        return self.room[start : start + self.size]

    def widen(self, count: int) -> None:
        before = self.rows()[:, : self.size]
        self.allot(count)
        self.rows()[:, : before.shape[1]] = before

    def clear(self, j: int) -> None:
        self.rows()[:, j] = self.blank.view(np.float64)

    def save(self) -> NDArray[Any]:
        """A record for each feature."""
        return self.rows()[:, : self.size].T.copy().view(self.blank.dtype)[:, 0]

    def load(self, records: NDArray[Any]) -> None:
        if records.dtype.names != self.blank.dtype.names:
            raise ValueError(f"a table has the fields {records.dtype.names}, not {self.blank.dtype.names}")
        if len(records) != self.size:
            self.allot(len(records))
        self.rows()[:, : self.size] = records.view(np.float64).reshape(self.size, self.fields).T

    def allot(self, count: int) -> None:
        """The rows start at a cache line, because a vector that lies across two takes twice as long."""
        self.size, self.places = count, places_for(count)
        self.room: NDArray[np.float64] = np.empty(self.fields * self.places + LINE)
        room, self.start = self.room, 0
        if cython.compiled:
            self.start = -cython.cast(cython.size_t, cython.address(room[0])) // 8 % LINE
            for field in range(self.fields):
                self.addresses[field] = cython.address(room[self.start + field * self.places])  # type: ignore[attr-defined]
        else:
            vars(self).update(zip(self.blank.dtype.names or (), self.rows(), strict=True))
        if count:
            self.rows()[:] = self.blank.view(np.float64)[:, None]


def places_for(count: int) -> int:
    """A few blank places after the last feature fill up a loop's last step, which is then quicker."""
    step = LINE if count > 12 else LINE // 2 if count > 2 else 1
    return (count + step - 1) // step * step
