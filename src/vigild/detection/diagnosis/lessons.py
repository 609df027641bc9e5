"""Work out which recorded samples each label was meant for."""

from collections.abc import Callable, Iterator

import msgspec
import numpy as np
from numpy.typing import NDArray

from vigild.detection.diagnosis.archive import Archive
from vigild.detection.diagnosis.labels import LabelBook
from vigild.detection.diagnosis.patterns import Floats
from vigild.detection.stored.current import Clip, Word
from vigild.detection.tables import SYMPTOMS


class Lesson(msgspec.Struct):
    """Samples that have one label, as offsets from what was expected and as values."""

    label: int
    offsets: Floats
    values: Floats
    categories: NDArray[np.int64]
    is_history: bool = False  # an unbroken run that came with its label

    def only(self, rows: NDArray[np.bool_]) -> Lesson:
        return Lesson(self.label, self.offsets[rows], self.values[rows], self.categories[rows])


def joined(label: int, clips: list[Clip], level: Floats) -> Lesson:
    """Features that came later than a clip stand at `level`."""
    offsets, values, categories = (
        [np.zeros((0, len(level)))],
        [np.zeros((0, len(level)))],
        [np.zeros(0, np.int64)],
    )
    for clip in clips:
        late = ((0, 0), (0, len(level) - len(clip.level)))
        moves = clip.offsets if clip.shifts is None else clip.offsets + clip.shifts
        offsets.append(np.pad(clip.offsets, late))
        values.append(np.pad(moves, late) + np.append(clip.level, level[len(clip.level) :]))
        categories.append(clip.categories)
    return Lesson(
        label, np.nan_to_num(np.vstack(offsets)), np.nan_to_num(np.vstack(values)), np.concatenate(categories)
    )


def lesson_of(word: Word, archive: Archive, level: Floats, typical: Callable[[int], Floats]) -> Lesson:
    """From the clips of an incident or a category or, if none is left, from the little that is."""
    if word.target == "category":
        lesson = joined(word.label, archive.clips(lambda entry: word.number in entry.categories), level)
        lesson = lesson.only(lesson.categories == word.number)
        row, category = typical(word.number) - level, word.number
    else:
        lesson = joined(word.label, archive.clips(lambda entry: entry.incident == word.number), level)
        gist, row = archive.gist_of(word.number), np.zeros(len(level))
        gist = gist[gist["kind"] == SYMPTOMS]
        row[gist["feature"]], category = gist["size"], gist["category"][0] if len(gist) else 0
    return (
        lesson
        if len(lesson.offsets)
        else Lesson(word.label, row[None], (row + level)[None], np.array([category]))
    )


def lessons(
    book: LabelBook, archive: Archive, level: Floats, typical: Callable[[int], Floats]
) -> Iterator[Lesson]:
    """The latest word first, and taught runs last. A word on a category takes that out of earlier lessons."""
    claimed: list[int] = []
    for word in reversed(book.words):
        lesson = lesson_of(word, archive, level, typical)
        yield lesson.only(~np.isin(lesson.categories, claimed))
        claimed += [word.number] if word.target == "category" else []
    runs: list[list[Clip]] = []
    for clip in archive.clips(lambda entry: entry.taught in book.labels):
        if not (runs and clip.follows and runs[-1][-1].taught == clip.taught):
            runs.append([])
        runs[-1].append(clip)
    for run in reversed(runs):
        yield msgspec.structs.replace(joined(run[0].taught, run, level), is_history=True)
