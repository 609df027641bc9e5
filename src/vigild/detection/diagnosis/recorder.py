"""Choose which samples to record, and cut them into clips."""

import numpy as np

from vigild.detection.diagnosis.clips import CLIP_ROWS, Archive, Clip
from vigild.detection.diagnosis.routine import Routine

ROWS = CLIP_ROWS
INCIDENT_ROWS = 256
TAUGHT_ROWS = 512
LONGEST_GAP = 16


class Recorder:
    """Records how an incident or taught run starts, then a clip at each new category or doubling of age."""

    def __init__(self) -> None:
        self.archive = Archive()
        self.clip: Clip | None = None
        self.count = self.gap = self.age = self.next_age = 0
        self.incident = self.taught = self.newest = self.number = self.closed = 0
        self.follows = False
        self.alerted: dict[str, float] | None = None  # The scores in the latest sample's alert.

    def add(self, routine: Routine, time: float, category: int, incident: int, taught: int) -> None:
        """Take the latest sample. `category` is as in a clip."""
        # The first samples of an incident come before the alert that opens it.
        if taught != self.taught or (incident != self.incident and self.incident and not taught):
            self.interrupt()
        self.incident, self.taught = incident, taught
        if category or taught:
            self.gap = 0
            self.age += 1
            if self.clip is None and self._wants(category):
                self._open(routine, time)
        else:
            self.gap += 1
        if self.clip is not None:
            if self.alerted:
                self.clip.alerted.append(self.alerted)
            self._append(routine, category)
        self.alerted = None
        if not (category or incident or taught):
            self.interrupt()

    def is_busy(self) -> bool:
        return self.age > 0

    def interrupt(self) -> None:
        """The next sample does not carry on from the last."""
        self._close()
        self.age = self.next_age = self.incident = self.taught = 0

    def _wants(self, category: int) -> bool:
        is_early = self.age <= (TAUGHT_ROWS if self.taught else INCIDENT_ROWS)
        return is_early or self.age >= self.next_age or (category > self.newest and not self.taught)

    def _open(self, routine: Routine, time: float) -> None:
        rows, categories = np.empty((ROWS + 1, routine.size), np.float32), np.empty(ROWS, np.int64)
        self.clip = Clip(time, 0, self.taught, self.follows, routine.level, rows, categories, [])
        self.values, self.categories = rows.reshape(-1), categories
        self.count, self.next_age = 0, 2 * self.age

    def _append(self, routine: Routine, category: int) -> None:
        routine.deviate(self.values[self.count * routine.size :])
        self.categories[self.count] = category
        self.newest = max(self.newest, category)
        self.count += 1
        if self.gap > (LONGEST_GAP if self.incident else 0):
            self._close()
        elif self.count == ROWS:
            self.gap = 0
            self.follows = self._close() and self.age < (TAUGHT_ROWS if self.taught else INCIDENT_ROWS)

    def save(self) -> bool:
        """Put the open clip, as it stands, in the archive. Returns whether it is worth keeping."""
        clip, count = self.clip, self.count - self.gap
        if clip is None or count <= 0 or not (self.incident or self.taught):
            return False
        self.number = self.number or self.archive.last + 1
        rows, categories = clip.rows[: count + 1], clip.categories[:count]
        cut = Clip(
            clip.time, self.incident, clip.taught, clip.follows, clip.level, rows, categories, clip.alerted
        )
        self.archive.put(self.number, cut)
        return True

    def _close(self) -> bool:
        saved = self.save()
        self.closed += saved
        self.clip = None
        self.values = self.categories = None  # type: ignore[assignment]
        self.number, self.follows = 0, False
        return saved
