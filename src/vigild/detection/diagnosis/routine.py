"""What diagnosis keeps of routine: a few samples spread over time, and the latest of a taught history."""

import numpy as np
from numpy.typing import NDArray

from vigild.detection.diagnosis import subtle
from vigild.detection.diagnosis.patterns import Floats
from vigild.detection.stored import current

KEPT = 32
HISTORY_ROWS = 512


class Routine:
    """The samples are kept as bytes, which take less memory than arrays and less time to add to."""

    __slots__ = ("_offsets", "_values", "_width", "categories", "kept", "recent", "relations")

    def __init__(self, saved: current.Routine | None = None) -> None:
        saved = saved or current.Routine(0, np.zeros((0, 0)), np.zeros((0, 0), np.float32), [], None, None)
        self.kept, self.relations = saved.kept, saved.relations
        self.categories = saved.categories
        self._replace(saved.values, saved.offsets)
        self.recent: list[Floats] = [] if saved.recent is None else list(saved.recent)

    @property
    def values(self) -> Floats:
        return np.ndarray((len(self.categories), self._width), np.float64, self._values)

    @property
    def offsets(self) -> NDArray[np.float32]:
        return np.ndarray((len(self.categories), self._width), np.float32, self._offsets)

    def _replace(self, values: Floats, offsets: NDArray[np.float32]) -> None:
        self._values, self._offsets, self._width = values.tobytes(), offsets.tobytes(), values.shape[1]

    def widen(self, level: Floats) -> None:
        if more := len(level) - self._width:
            values = np.hstack([self.values, np.tile(level[-more:], (len(self.categories), 1))])
            self._replace(values, np.pad(self.offsets, ((0, 0), (0, more))))
            self.recent = []

    def keep(self, values: Floats, expected: Floats, category: int) -> None:
        self.widen(values)
        offsets = (values - expected).astype(np.float32)
        self.categories = [*self.categories[1 - KEPT :], category]
        self._values = self._values[(1 - KEPT) * values.nbytes :] + values.tobytes()
        self._offsets = self._offsets[(1 - KEPT) * offsets.nbytes :] + offsets.tobytes()
        self.kept += 1

    def follow_history(self, values: Floats) -> None:
        if self.relations is None and len(values) <= subtle.MOST_FEATURES:
            self.widen(values)
            self.recent.append(values)
            del self.recent[:-HISTORY_ROWS]

    def relate(self) -> None:
        """A long taught fault has come, so learn how features go together in the routine before it."""
        recent, self.recent = np.array(self.recent), []
        if len(recent) >= subtle.LEAST_ROWS and subtle.has_no_trend(recent):
            self.relations = subtle.relate(recent)

    def save(self) -> current.Routine:
        recent = np.array(self.recent) if self.recent else None
        return current.Routine(self.kept, self.values, self.offsets, self.categories, recent, self.relations)
