"""A table with a column for each field, and a place in it for each feature.

Compiled code reads `table.columns()` as `its.field[j]`. A loop that does the same to every feature, with no
call and no early exit, then takes several features at a step. Other code reads `table["field"]`.

Most fields have single precision, which halves a table's memory and doubles the features at a step. A choice
such as `1.0 if x else 0.0` would make a loop's numbers doubles, so it says `ONE`, or a whole number.
"""

from functools import lru_cache
from typing import Any

import cython
import numpy as np
from numpy.typing import NDArray

from vigild.detection.stored import current
from vigild.detection.tables import Blank

WIDEST = 8  # floats at a step


@cython.no_gc
@cython.cclass
class Table:
    """`room` has the columns' addresses, the exact fields from `start` on, and then the others."""

    def __init__(self, blank: Blank, count: int = 0) -> None:
        self.blank = blank
        self.allot(count)

    def columns(self) -> Any:
        """They are valid until the table grows."""
        return self.addresses if cython.compiled else self

    def column(self, field: int) -> Any:
        """Of a table with no exact field."""
        return self.addresses[field] if cython.compiled else self.rows()[1][field]

    def rows(self) -> tuple[NDArray[np.float64], NDArray[np.float32]]:
        """One for each exact field and one for each other, with the blank places."""
        exact, others = len(self.blank.exact), len(self.blank.others)
        return (
            np.ndarray((exact, self.places), np.float64, self.room, 4 * self.start),
            np.ndarray(
                (others, self.places), np.float32, self.room, 4 * self.start + 8 * exact * self.places
            ),
        )

    def __getitem__(self, field: str) -> NDArray[Any]:
        offset, kind = self.blank.fields[field]
        return np.ndarray(self.size, kind, self.room, 4 * (self.start + offset * self.places))

    def widen(self, count: int) -> None:
        before, size = self.rows() if self.size else (), self.size
        self.allot(count)
        if before:
            exact, others = self.rows()
            exact[:, :size], others[:, :size] = before[0][:, :size], before[1][:, :size]

    def clear(self, j: int) -> None:
        exact, others = self.rows()
        exact[:, j : j + 1], others[:, j : j + 1] = self.blank.exact, self.blank.others

    def fill(self, exact: NDArray[Any], others: NDArray[Any]) -> None:
        """With a row for each field."""
        if others.shape[1] != self.size:
            raise ValueError(f"a table has {others.shape[1]} features, not {self.size}")
        rows = self.rows()
        rows[0][:, : self.size], rows[1][:, : self.size] = exact, others

    def save(self) -> current.Table:
        exact, others = self.rows()
        return current.Table(
            self.blank.names, exact[:, : self.size].tobytes(), others[:, : self.size].tobytes()
        )

    def load(self, saved: current.Table) -> None:
        if saved.fields != self.blank.names:
            raise ValueError(f"a table has the fields {saved.fields!r}, not {self.blank.names!r}")
        others = np.frombuffer(saved.others, "<f4").reshape(len(self.blank.others), -1)
        self.fill(np.frombuffer(saved.exact, "<f8").reshape(len(self.blank.exact), others.shape[1]), others)

    def allot(self, count: int) -> None:
        """The rows start at a whole step, because a vector across two cache lines takes twice as long."""
        self.size, self.places, self.start = count, places_for(count), 2 * len(self.blank.fields)
        slack = 0 if self.places % WIDEST else WIDEST
        self.room = bytearray(4 * (self.start + slack + self.blank.floats * self.places))
        if cython.compiled:
            room = cython.cast(cython.p_float, cython.cast(cython.p_char, self.room))
            self.start += -cython.cast(cython.size_t, room + self.start) // 4 % WIDEST if slack else 0
            self.addresses = cython.cast(cython.pp_float, room)
            for field, (offset, _) in enumerate(self.blank.fields.values()):
                self.addresses[field] = room + self.start + offset * self.places
        else:
            vars(self).update(zip(self.blank.fields, [*self.rows()[0], *self.rows()[1]], strict=True))
        if count:
            exact, others = self.rows()
            exact[:], others[:] = self.blank.exact, self.blank.others


@lru_cache(maxsize=64)
def scratch(blank: Blank, count: int) -> Table:
    """For what a stage writes and reads within one call. Streams of one width take turns at it."""
    return Table(blank, count)


def places_for(count: int) -> int:
    """A few blank places after the last feature fill up a loop's last step, which is then quicker.

    Narrow streams come in thousands, and have at most one.
    """
    step = WIDEST if count > 12 else WIDEST // 2 if count % 4 == 3 else 1
    return (count + step - 1) // step * step
