"""Record clips of incidents and taught runs, for the archive."""

from typing import Any

import numpy as np
from msgspec.structs import astuple

from vigild.art.tables import array_of, extended
from vigild.detection.clock import Clock
from vigild.detection.explanation import Explainer
from vigild.detection.stored import current
from vigild.detection.stored.current import Clip
from vigild.detection.symptoms import EARLIER, Symptoms

CLIP_ROWS = 64
INCIDENT_ROWS, TAUGHT_ROWS = 256, 512  # from the start; later come a clip at each doubling and new category
NO_ROWS = np.zeros((0, 0), np.float32)


class Recorder:
    """`clip` is under way. Its arrays have room for all its samples, of which it has `rows` so far."""

    def __init__(self, saved: current.Take) -> None:
        clip, self.incident, self.taught, self.age, self.next_age, self.newest, self.since = astuple(saved)
        self.clip: Any = None
        self.rows = 0
        if clip is not None:
            self.open(clip)

    def follow(self, incident: int, taught: int) -> Clip | None:
        """Say what the latest sample belongs to. Returns the clip that this ends."""
        another = taught != self.taught or (incident != self.incident and not taught)
        self.incident, self.taught = incident, taught
        if not another:
            return None
        self.age = self.next_age = 0
        return self.close()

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
        ended = self.close() if self.rows and len(self.level) != count else None
        if not self.rows:
            empty, follows = np.zeros((0, count), np.float32), 1 < self.age <= TAUGHT_ROWS
            level, shifts = explainer.levels(True), empty if self.taught else None
            self.open(Clip(clock.stamp, 0, self.taught, follows, level, empty, np.zeros(0, np.int64), shifts))
            self.next_age = 2 * self.age
        for j in range(count):
            expected = explainer.level(j, not symptoms.is_older(j, self.since))
            self.offsets[self.rows, j] = explainer.level(j, False) - expected
            if self.taught:
                self.shifts[self.rows, j] = expected - self.level[j]
        self.categories[self.rows], self.newest = category, max(self.newest, category)
        self.clip.incident = self.incident or self.clip.incident
        self.rows += 1
        return self.close() if self.rows == CLIP_ROWS else ended

    def open(self, clip: Clip) -> None:
        self.clip, self.level, self.rows = clip, clip.level, len(clip.categories)
        self.offsets: Any = extended(clip.offsets, CLIP_ROWS)
        self.categories: Any = extended(clip.categories, CLIP_ROWS)
        self.shifts: Any = NO_ROWS if clip.shifts is None else extended(clip.shifts, CLIP_ROWS)

    def close(self) -> Clip | None:
        clip = self.so_far()
        self.clip, self.rows, self.offsets, self.shifts = None, 0, NO_ROWS, NO_ROWS
        return clip

    def so_far(self) -> Clip | None:
        clip: Clip | None = self.clip
        if clip is not None:
            clip.offsets = array_of(self.offsets)[: self.rows]
            clip.categories = array_of(self.categories)[: self.rows]
            clip.shifts = array_of(self.shifts)[: self.rows] if clip.taught else None
        return clip

    def save(self) -> current.Take:
        return current.Take(
            self.so_far(), self.incident, self.taught, self.age, self.next_age, self.newest, self.since
        )
