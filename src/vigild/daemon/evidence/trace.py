"""One feature's course through an incident, in bounded memory."""

from array import array
from collections.abc import Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray

# A row's columns. Samples are numbered, since their times may repeat or stray.
NUMBER, TIME, VALUE, EXPECTED, BAND = range(COLUMNS := 5)
ROW_BYTES = 8 * COLUMNS


class Trace(msgspec.Struct):
    """`since` is the time of the alert that named the feature, and `onset` the number of its sample.

    `expected` is what was expected then, and `furthest` the value that has strayed most from it.
    """

    name: str
    since: float
    onset: int
    expected: float
    furthest: float
    data: bytearray = msgspec.field(default_factory=bytearray)

    def __len__(self) -> int:
        return len(self.data) // ROW_BYTES

    def rows(self) -> NDArray[np.float64]:
        return np.frombuffer(bytes(self.data)).reshape(-1, COLUMNS)

    def add(self, row: Sequence[float], room: int) -> None:
        self.data += array("d", row)
        self._reach(row[VALUE])
        self.fit(room)

    def extend(self, rows: NDArray[np.float64], room: int) -> None:
        self.data += rows.tobytes()
        for extreme in np.fmin, np.fmax:
            self._reach(float(extreme.reduce(rows[rows[:, NUMBER] >= self.onset, VALUE], initial=np.nan)))
        self.fit(room)

    def look_back(self) -> None:
        """An alert can wait for a few samples, so count those that were out of their band just before it."""
        cells = array("d", self.data)
        for start in reversed(range(0, len(cells), COLUMNS)):
            value, expected, band = cells[start + VALUE : start + COLUMNS]
            if not abs(value - expected) > band:
                return
            self._reach(value)

    def fit(self, room: int) -> None:
        """Past `room` rows, the first and last thirds stay whole, and the middle keeps its highs and lows."""
        if len(self) > room:
            rows, edge = self.rows(), room // 3
            middle = _envelope(rows[edge:-edge], max(edge // 4, 1))
            self.data = bytearray(np.vstack([rows[:edge], middle, rows[-edge:]]).tobytes())

    def forget(self) -> None:
        self.data = bytearray()

    def _reach(self, value: float) -> None:
        if abs(value - self.expected) > abs(self.furthest - self.expected):
            self.furthest = value


def _envelope(rows: NDArray[np.float64], stretches: int) -> NDArray[np.float64]:
    """The lowest and the highest row of each of some equal stretches."""
    numbers = rows[:, NUMBER] - rows[0, NUMBER]
    stretch = numbers * stretches // (numbers[-1] + 1)
    firsts = np.flatnonzero(np.diff(stretch, prepend=-1))
    lows, highs = (np.lexsort((sign * rows[:, VALUE], stretch))[firsts] for sign in (1, -1))
    return rows.take(np.unique(np.concatenate([lows, highs])), axis=0)
