"""Name a sample by the features that are off, and their proportions."""

from collections.abc import Sequence

import numpy as np

from vigild.detection.diagnosis.labels import LabelBook
from vigild.detection.diagnosis.lessons import Lesson
from vigild.detection.diagnosis.namer import ROUTINE, Namer
from vigild.detection.diagnosis.patterns import UNSCALED, Floats, Patterns, beyond, damped, patterns, sizes

ORDINARY = 1.5  # bands
REACH, HELD = 0.55, 0.2
WEAKER, STRONGER, STRONGER_NORMAL = 4.5, 5.0, 2.5  # times the taught size
SAME_SIZE = 2.5
SLIGHT = 4.0  # bands; a smaller lesson has too noisy a shape to be known by it
MOST_ROWS = 48  # of a lesson


class Plain:
    """`standing` has the lessons that no later word has overruled, cut down to their symptoms."""

    def __init__(self, book: LabelBook, lessons: Sequence[Lesson], bands: Floats, routine: Floats) -> None:
        peaks = np.array(
            [np.zeros(len(bands)), *(abs(each.offsets).max(axis=0, initial=0) for each in lessons)]
        )
        # A feature that has never moved otherwise takes its unit from the least move that was taught.
        least = np.where(peaks > 0, peaks, np.inf).min(axis=0)
        self.units = np.where(bands > 0, bands, np.where(least < np.inf, least / UNSCALED, 0))
        self.namer = Namer(2 * len(bands) + 1, book.next_id)
        self.standing: list[Lesson] = []
        self.faint: list[Lesson] = []  # those with no symptom to be known by
        self._allowed: dict[
            int, Floats
        ] = {}  # the extremes of each normal label; under 0, of the slight ones
        themes: list[tuple[int, Floats]] = []
        for lesson in lessons:
            normal = book.labels[lesson.label].kind == "normal"
            core, theme = self._core(lesson)
            if any(label != lesson.label and self._are_alike(theme, other) for label, other in themes):
                continue
            if normal and len(lesson.offsets):
                slight = sizes(theme) < SLIGHT and not lesson.is_history
                for label in (lesson.label, ROUTINE) if slight else (lesson.label,):
                    rows = np.vstack([self._allowed.get(label, np.zeros(len(bands))), lesson.offsets])
                    self._allowed[label] = np.array([rows.min(axis=0), rows.max(axis=0)])
            # A whole taught run may show no more than a few rows of noise.
            noise = 2 * SLIGHT if lesson.is_history and not normal else 0
            if sizes(self.excess(core.offsets)).sum() > noise:
                themes.append((lesson.label, theme))
                self._teach(core, normal)
            else:
                self.faint.append(lesson)
        excess = self.excess(routine)
        excess = excess[sizes(excess) > 0]
        self.namer.teach(ROUTINE, _patterns(excess), 0, 1.2 * sizes(excess).max(initial=0), REACH)

    def excess(self, offsets: Floats) -> Floats:
        return beyond(offsets, self.units, ORDINARY)

    def _core(self, lesson: Lesson) -> tuple[Lesson, Floats]:
        """The rows that show the lesson's main symptom, and what is typical of the stronger half of them.

        Calm rows teach nothing, and neither does an aftermath in other features.
        """
        excess = self.excess(lesson.offsets)
        lead = np.square(damped(excess)).sum(axis=0).argmax()
        leads = excess[:, lead] * np.sign(damped(excess[:, lead]).sum())
        if not (leads > 0).any():
            return lesson.only(leads > 0), np.zeros(len(self.units))
        strong = np.quantile(leads[leads > 0], 0.75)
        return lesson.only(leads > strong / 4), np.median(excess[leads >= strong / 2], axis=0)

    def _are_alike(self, theme: Floats, other: Floats) -> bool:
        size, other_size = sizes(theme), sizes(other)
        near = abs(_patterns(theme) - _patterns(other)).sum() < REACH
        return bool(near and size < SAME_SIZE * other_size and other_size < SAME_SIZE * size)

    def _teach(self, core: Lesson, normal: bool) -> None:
        excess = self.excess(core.offsets[:: len(core.offsets) // MOST_ROWS + 1])
        size = sizes(excess)
        strongest = (size.max() + ORDINARY) * (STRONGER_NORMAL if normal else STRONGER)
        self.namer.teach(
            core.label, _patterns(excess), 0 if normal else np.median(size) / WEAKER, strongest, REACH
        )
        self.standing.append(core)

    def name(self, offsets: Floats, held: int) -> tuple[int, float]:
        """The label or 0, and the share of the symptoms that it accounts for."""
        excess = self.excess(offsets)
        if not (size := sizes(excess)):
            return ROUTINE, 0.0
        distances = self.namer.distances(patterns(damped(excess), size), float(size))
        label = self.namer.answer(distances, held, HELD)
        return label, 1 - distances[label] / 2

    def allows(self, label: int, j: int, offset: float) -> bool:
        low, high = self._allowed[label][:, j] if label in self._allowed else (0, 0)
        return bool(STRONGER_NORMAL * low < offset < STRONGER_NORMAL * high)


def _patterns(excess: Floats) -> Patterns:
    return patterns(damped(excess), sizes(excess))
