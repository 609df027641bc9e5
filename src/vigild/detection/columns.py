"""A table with a column for each field, and a place in it for each feature.

Compiled code reads `table.columns()` as `its.field[j]`. A loop that does the same to every feature, with no
call and no early exit, then takes several features at a step. Other code reads `table["field"]`.
"""

from typing import Any

import cython
import numpy as np
from numpy.typing import NDArray

from vigild.detection.stored import current
from vigild.detection.tables import Blank

LINE = 8  # floats in a cache line


class Table:
    def __init__(self, blank: Blank) -> None:
        self.blank, self.fields = blank, len(blank.values)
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
        start = self.start + self.blank.places[field] * self.places
        return self.room[start : start + self.size]

    def widen(self, count: int) -> None:
        before = self.rows()[:, : self.size]
        self.allot(count)
        self.rows()[:, : before.shape[1]] = before

    def clear(self, j: int) -> None:
        self.rows()[:, j : j + 1] = self.blank.values

    def fill(self, rows: NDArray[np.float64]) -> None:
        """With a row for each field."""
        if rows.shape[1] != self.size:
            self.allot(rows.shape[1])
        self.rows()[:, : self.size] = rows

    def save(self) -> current.Table:
        return current.Table(self.blank.names, self.rows()[:, : self.size].tobytes())

    def load(self, saved: current.Table) -> None:
        if saved.fields != self.blank.names:
            raise ValueError(f"a table has the fields {saved.fields!r}, not {self.blank.names!r}")
        self.fill(np.frombuffer(saved.values, "<f8").reshape(self.fields, -1))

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
            vars(self).update(zip(self.blank.places, self.rows(), strict=True))
        if count:
            self.rows()[:] = self.blank.values


def places_for(count: int) -> int:
    """A few blank places after the last feature fill up a loop's last step, which is then quicker."""
    step = LINE if count > 12 else LINE // 2 if count > 2 else 1
    return (count + step - 1) // step * step
