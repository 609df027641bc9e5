"""All that the labels teach. It is made anew after each change, so a correction leaves no trace."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from vigild.detection.diagnosis import subtle
from vigild.detection.diagnosis.archive import Archive
from vigild.detection.diagnosis.labels import LabelBook
from vigild.detection.diagnosis.lessons import Lesson, lessons
from vigild.detection.diagnosis.patterns import Floats
from vigild.detection.diagnosis.plain import Plain
from vigild.detection.stored.current import Basis, Relations


class Recogniser:
    """`by_category` names the categories that have no symptoms, and `implied` all that a label has met."""

    def __init__(
        self,
        book: LabelBook,
        archive: Archive,
        basis: Basis,
        relations: Relations | None,
        typical: Callable[[int], Floats],
    ) -> None:
        found = list(lessons(book, archive, basis.level, typical))
        steady = relations is not None and subtle.is_steady(relations, basis.values)
        long = [
            each for each in found if steady and each.is_history and len(each.values) >= subtle.LEAST_ROWS
        ]
        self.subtle = subtle.Subtle(book, long, relations) if long and relations else None
        short = [each for each in found if not any(each is other for other in long)]
        self.plain = Plain(book, short, basis.bands, np.asarray(basis.offsets, np.float64))
        self.lessons = self.plain.standing + long
        self.implied = {
            category: each.label for each in self.lessons[::-1] for category in _main_categories(each)
        }
        faint = {(each.label, category) for each in self.plain.faint for category in each.categories.tolist()}
        self.by_category = {
            category: label
            for category, label in book.given("category").items()
            if (label, category) in faint
        }


def _main_categories(lesson: Lesson) -> list[int]:
    counts = Counter(lesson.categories[lesson.categories > 0].tolist())
    return [category for category, count in counts.items() if count >= len(lesson.categories) / 4]
