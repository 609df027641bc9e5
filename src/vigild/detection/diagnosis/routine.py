"""What diagnosis keeps of routine: a few samples spread over time, and the latest of a taught history."""

import numpy as np

from vigild.detection.diagnosis import subtle
from vigild.detection.diagnosis.patterns import Floats
from vigild.detection.stored import current

KEPT = 32
HISTORY_ROWS = 512


class Routine:
    __slots__ = ("categories", "kept", "offsets", "recent", "relations", "values")

    def __init__(self, saved: current.Routine | None = None) -> None:
        saved = saved or current.Routine(0, np.zeros((0, 0)), np.zeros((0, 0), np.float32), [], None, None)
        self.kept, self.values, self.offsets, self.relations = (
            saved.kept,
            saved.values,
            saved.offsets,
            saved.relations,
        )
        self.categories = saved.categories
        self.recent: list[Floats] = [] if saved.recent is None else list(saved.recent)

    def widen(self, level: Floats) -> None:
        if more := len(level) - self.values.shape[1]:
            self.values = np.hstack([self.values, np.tile(level[-more:], (len(self.values), 1))])
            self.offsets, self.recent = np.pad(self.offsets, ((0, 0), (0, more))), []

    def keep(self, values: Floats, expected: Floats, category: int) -> None:
        self.widen(values)
        self.categories = [*self.categories[1 - KEPT :], category]
        self.values = np.concatenate([self.values[1 - KEPT :], values[None]])
        self.offsets = np.concatenate([self.offsets[1 - KEPT :], (values - expected)[None]], dtype=np.float32)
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
