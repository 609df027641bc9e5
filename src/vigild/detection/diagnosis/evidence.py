"""Gather the kept samples of a label or a category, and the samples to tell them from."""

import glob

import numpy as np
from numpy.typing import NDArray

from vigild.config.signatures import Signature
from vigild.detection.diagnosis.clips import Clip
from vigild.detection.diagnosis.labels import Label, LabelBook
from vigild.detection.diagnosis.lessons import LIKE, directions, lessons, standardised, unit
from vigild.detection.diagnosis.routine import Routine
from vigild.detection.diagnosis.teacher import Teacher

MOST_ROWS = 1500
MOST_SYMPTOMS = 6
CLEAR = 4.0  # in spreads
NOTICEABLE = 2.5


def _inner_samples(clip: Clip) -> NDArray[np.float64]:
    """A run in the user's units, less its first and last samples, which are often only half in the state."""
    return np.asarray((clip.rows[2:-1] if len(clip.rows) > 8 else clip.rows[1:]) + clip.level)


class Evidence:
    """`own` are the state's recorded samples, and `others` all the rest."""

    def __init__(self, teacher: Teacher, routine: Routine, name: str | None, category: int | None) -> None:
        book, archive = teacher.book, teacher.archive
        if (name is None) == (category is None):
            raise ValueError("give either a label or a category")
        if category is None:
            label = book.require(name or "")
        else:
            label = -1
            book = LabelBook(
                categories={category: label}, origins={category: archive.first_incident(category)}
            )
        self.spreads = routine.spreads()
        found = list(lessons(book, list(archive.runs(routine.level, lambda _: True)), self.spreads))
        self.own = [lesson.clip for lesson in found if lesson.label == label]
        self.others = [lesson for lesson in found if lesson.label != label]
        self.routine, categories = routine.rows()
        self.in_routine = np.isin(
            categories, [key for key, owner in book.categories.items() if owner == label]
        )
        self.unsure = (categories == 0) & self.in_routine.any()  # The warm-up's samples have no category.
        self.in_routine |= label == teacher.of_routine

    def _direction(self, clips: list[Clip]) -> NDArray[np.float64]:
        return unit(
            sum((directions(clip.rows[1:], self.spreads).sum(axis=0) for clip in clips), 0 * self.spreads)
        )

    def samples(self) -> list[NDArray[np.float64]]:
        """The state's samples, routine ones, those of other labels and the rest, each in order of time."""
        direction = self._direction(self.own)
        labelled, unlabelled = [self.routine[:0]], [self.routine[:0]]
        for lesson in self.others:
            rows = lesson.clip.rows[1:]
            if lesson.label:
                labelled.append(_inner_samples(lesson.clip))
            else:  # One that looks the same is probably the state come back, and no counter-example.
                unlabelled.append(rows[directions(rows, self.spreads) @ direction < LIKE] + lesson.clip.level)
        groups = (
            np.vstack([*map(_inner_samples, self.own), self.routine[self.in_routine]]),
            self.routine[~self.in_routine & ~self.unsure],
            np.vstack(labelled),
            np.vstack(unlabelled),
        )
        return [rows[:: len(rows) // MOST_ROWS + 1] for rows in groups]

    def signature(self, label: Label, features: tuple[str, ...]) -> Signature:
        """The symptoms without their sizes, so that they hold on another host."""
        scores = standardised(
            np.vstack([self.routine[:0], *(clip.rows[1:] for clip in self.own)]), self.spreads
        )
        usual = np.median(scores, axis=0) if len(scores) else np.zeros(len(features))
        alerts = [each for clip in self.own for each in clip.alerted]
        alerted = np.isin(features, [name for each in alerts for name in each])
        # Another host's first alert will show what this one's did, but perhaps nothing fainter or later.
        first = np.array([alerts[0].get(name, 0) if alerts else 0 for name in features])
        telling = (first > 0) & (abs(usual) > NOTICEABLE / 2)
        sizes = abs(usual) * (telling if telling.any() else abs(usual) > CLEAR)
        if not sizes.any():
            raise ValueError(
                "no feature of this state stays high or low against routine, so it has no signature"
            )
        main = [index for index in np.argsort(-sizes)[:MOST_SYMPTOMS] if sizes[index] > sizes.max() / 30]
        may = alerted | ((abs(scores) > NOTICEABLE).mean(axis=0) > 0.1)
        may[main] = False
        globs = [glob.escape(name).replace("|", "?") for name in features]
        is_normal = label.kind == "normal"  # It will silence alerts, so nothing else may deviate.
        return Signature(
            label.name,
            label.kind,
            label.note,
            high=tuple(globs[index] for index in main if usual[index] > 0),
            low=tuple(globs[index] for index in main if usual[index] < 0),
            only=is_normal,
            may=tuple(globs[index] for index in np.flatnonzero(may & is_normal)),
            least_match=min(0.6, max(0.5, float(np.mean(first[main] >= 1)))),
        )
