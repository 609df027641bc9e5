"""Gather the kept samples of a label or a category, and the samples to tell them from."""

import glob

import msgspec
import numpy as np
from numpy.typing import NDArray

from vigild.config.signatures import Signature
from vigild.detection.diagnosis.clips import Clip
from vigild.detection.diagnosis.labels import LabelBook
from vigild.detection.diagnosis.lessons import LIKE, directions, lessons, standardised, unit
from vigild.detection.diagnosis.routine import Routine
from vigild.detection.diagnosis.teacher import Teacher

MOST_ROWS = 1500
MOST_SYMPTOMS = 6
CLEAR = 4.0  # in spreads
NOTICEABLE = 2.5


class Evidence:
    """`own` are the state's recorded samples, and `others` those of states that are known or unlike it."""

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
        # An unlabelled run that looks the same is probably the state come back, and no counter-example.
        direction = self._direction(self.own)
        self.others = [
            lesson.clip
            for lesson in found
            if lesson.label != label and (lesson.label or self._direction([lesson.clip]) @ direction < LIKE)
        ]
        self.routine, categories = routine.rows()
        self.in_routine = np.isin(
            categories, [key for key, owner in book.categories.items() if owner == label]
        )
        self.unsure = (categories == 0) & self.in_routine.any()  # The warm-up's samples have no category.
        self.in_routine |= label == teacher.of_routine

    def _direction(self, clips: list[Clip]) -> NDArray[np.float64]:
        return unit(sum((directions(clip, self.spreads).sum(axis=0) for clip in clips), 0 * self.spreads))

    def samples(self) -> list[NDArray[np.float64]]:
        """The state's samples, routine ones and those of other states, each in order of time."""
        own = [self._without_aftermath(clip) + clip.level for clip in self.own]
        others = [self._without_aftermath(clip) + clip.level for clip in self.others]
        groups = (
            np.vstack([*own, self.routine[self.in_routine]]),
            self.routine[~self.in_routine & ~self.unsure],
            np.vstack([*others, self.routine[:0]]),
        )
        return [rows[:: len(rows) // MOST_ROWS + 1] for rows in groups]

    def _without_aftermath(self, clip: Clip) -> NDArray[np.float32]:
        """The Detector smooths, so samples stay unfamiliar a while after their values are back."""
        rows = clip.rows[1:]
        signs = directions(clip, self.spreads) @ self._direction([clip]) > LIKE
        return rows[: np.flatnonzero(signs).max() + 1] if signs.any() and not clip.taught else rows

    def signature(self, features: tuple[str, ...]) -> Signature:
        """The symptoms without their sizes, so that they hold on another host."""
        scores = standardised(
            np.vstack([self.routine[:0], *map(self._without_aftermath, self.own)]), self.spreads
        )
        usual = np.median(scores, axis=0) if len(scores) else np.zeros(len(features))
        alerted = np.isin(features, [name for clip in self.own for name in clip.alerted])
        # Another host will see the symptoms that this one alerted on, but perhaps not fainter ones.
        telling = alerted & (abs(usual) > NOTICEABLE / 2)
        sizes = abs(usual) * (telling if telling.any() else abs(usual) > CLEAR)
        if not sizes.any():
            raise ValueError(
                "no feature of this state stays high or low against routine, so it has no signature"
            )
        main = [index for index in np.argsort(-sizes)[:MOST_SYMPTOMS] if sizes[index] > sizes.max() / 30]
        may = alerted | ((abs(scores) > NOTICEABLE).mean(axis=0) > 0.1)
        may[main] = False
        globs = [glob.escape(name).replace("|", "?") for name in features]
        return Signature(
            "unnamed",
            high=tuple(globs[index] for index in main if usual[index] > 0),
            low=tuple(globs[index] for index in main if usual[index] < 0),
            only=True,
            may=tuple(globs[index] for index in np.flatnonzero(may)),
            least_match=0.6,
        )


def export(teacher: Teacher, routine: Routine, features: tuple[str, ...], name: str) -> Signature:
    label = teacher.book.labels[teacher.book.require(name)]
    signature = Evidence(teacher, routine, name, None).signature(features)
    return msgspec.structs.replace(signature, name=label.name, kind=label.kind, note=label.note)
