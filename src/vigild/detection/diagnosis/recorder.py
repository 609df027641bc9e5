"""Record clips of incidents and taught runs, for the archive."""

from typing import Any

import cython
import numpy as np
from msgspec.structs import astuple

from vigild.art.tables import start_of
from vigild.detection.clock import Clock
from vigild.detection.explanation import Explainer
from vigild.detection.stored import current
from vigild.detection.stored.current import Clip
from vigild.detection.symptoms import EARLIER, Symptoms

CLIP_ROWS = 64
INCIDENT_ROWS, TAUGHT_ROWS = 256, 512  # from the start; later come a clip at each doubling and new category


class Recorder:
    """`clip` is under way, and has `rows` so far. `owner` is the latest incident among them.

    `rooms` have its offsets, shifts and categories, and are kept until the recording ends.
    """

    def __init__(self, saved: current.Take) -> None:
        clip, self.incident, self.taught, self.age, self.next_age, self.newest, self.since = astuple(saved)
        self.clip: Any = None
        self.rooms: Any = None
        self.rows = self.width = self.owner = 0
        if clip is not None:
            self.take_up(clip)

    def take_up(self, clip: Clip) -> None:
        self.open(clip)
        self.rows = len(clip.categories)
        for room, rows in zip(self.rooms, (clip.offsets, clip.shifts, clip.categories), strict=True):
            room[: self.rows] = 0 if rows is None else rows

    def follow(self, incident: int, taught: int) -> Clip | None:
        """Say what the latest sample belongs to. Returns the clip that this ends."""
        another = taught != self.taught or (incident != self.incident and not taught)
        self.incident, self.taught = incident, taught
        if not another:
            return None
        ended = self.close()
        self.age = self.next_age = self.width = 0
        self.rooms = None
        return ended

    def wants(self, category: int) -> bool:
        """Count a sample of an incident or a taught run, and say whether to `add` it."""
        self.age += 1
        early = self.age <= (TAUGHT_ROWS if self.taught else INCIDENT_ROWS)
        return early or self.rows > 0 or self.age >= self.next_age or category > self.newest

    def add(self, clock: Clock, explainer: Explainer, symptoms: Symptoms, category: int) -> Clip | None:
        """Returns the clip that this ends. A symptom from long before is no part of what is recorded."""
        if self.age == 1:
            self.since = clock.samples - EARLIER
        count = len(explainer.names)
        ended = self.close() if self.rows and self.width != count else None
        if not self.rows:
            follows = 1 < self.age <= TAUGHT_ROWS
            self.open(Clip(clock.stamp, 0, self.taught, follows, explainer.levels(True), None, None, None))
            self.next_age = 2 * self.age
        start = self.rows * count
        explainer.write_offsets(self.offsets, start)
        for j in range(count if self.taught or symptoms.newest(self.since) else 0):
            if apart := symptoms.is_older(j, self.since):
                self.offsets[start + j] = 0
            if self.taught:
                self.shifts[start + j] = explainer.level(j, not apart) - self.level[j]
        self.categories[self.rows], self.newest = category, max(self.newest, category)
        self.owner = self.incident or self.owner
        self.rows += 1
        return self.close() if self.rows == CLIP_ROWS else ended

    def open(self, clip: Clip) -> None:
        self.clip, self.owner = clip, clip.incident
        if self.taught:
            self.level: Any = cython.cast("ExactColumn", start_of(clip.level, np.float64))
        if self.width != len(clip.level):
            self.width = len(clip.level)
            offsets, shifts = np.empty((2, CLIP_ROWS * self.width), np.float32)
            categories = np.empty(CLIP_ROWS, np.int64)
            self.rooms = offsets.reshape(CLIP_ROWS, -1), shifts.reshape(CLIP_ROWS, -1), categories
            self.offsets: Any = cython.cast("Column", start_of(offsets, np.float32))
            self.shifts: Any = cython.cast("Column", start_of(shifts, np.float32))
            self.categories: Any = cython.cast("Numbers", start_of(categories, np.int64))

    def close(self) -> Clip | None:
        clip = self.so_far()
        self.clip, self.rows = None, 0
        return clip

    def so_far(self) -> Clip | None:
        """Pack it at once, as the next clip uses the same rooms."""
        clip: Clip | None = self.clip
        if clip is not None:
            offsets, shifts, categories = self.rooms
            clip.offsets, clip.categories = offsets[: self.rows], categories[: self.rows]
            clip.incident, clip.shifts = self.owner, shifts[: self.rows] if clip.taught else None
        return clip

    def save(self) -> current.Take:
        return current.Take(
            self.so_far(), self.incident, self.taught, self.age, self.next_age, self.newest, self.since
        )
