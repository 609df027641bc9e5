"""Work out which recorded samples each label was meant for."""

from collections.abc import Iterator
from itertools import groupby, pairwise

import msgspec
import numpy as np
from numpy.typing import NDArray

from vigild.detection.diagnosis.clips import Clip
from vigild.detection.diagnosis.labels import LabelBook

LIKE = 0.5  # Cosines between samples' directions.
RELATED = 0.25
ONSET_ROWS = 6


class Lesson(msgspec.Struct):
    """A run of samples that have one label, or none (0). Its clip starts with the sample before them."""

    label: int
    clip: Clip


def lessons(book: LabelBook, runs: list[Clip], spreads: NDArray[np.float64]) -> Iterator[Lesson]:
    for run in runs:
        start = 0
        for label, group in groupby(_owners(book, run, runs, spreads).tolist()):
            end = start + len(list(group))
            rows, categories = run.rows[start : end + 1], run.categories[start:end]
            yield Lesson(label, msgspec.structs.replace(run, rows=rows, categories=categories))
            start = end


def _owners(book: LabelBook, run: Clip, runs: list[Clip], spreads: NDArray[np.float64]) -> NDArray[np.int64]:
    """Each sample's label. A category's label goes before its incident's, and that before a taught one."""
    owners = np.full(len(run.categories), book.incidents.get(run.incident, run.taught))
    likeness = np.full(len(owners), LIKE)
    for category, incident in book.origins.items():
        if incident and incident == run.incident:
            for example in _examples(category, [each for each in runs if each.incident == incident], spreads):
                cosines = directions(run, spreads) @ example
                owners[cosines > likeness] = book.categories[category]
                likeness = np.maximum(likeness, cosines)
    for category in book.categories.keys() & set(run.categories.tolist()):
        owners[run.categories == category] = book.categories[category]
    if not run.taught:
        # A familiar sample belongs to a state only as a lull between two of its samples.
        unfamiliar = np.flatnonzero(run.categories)
        for before, after in pairwise([-1, *unfamiliar, len(owners)]):
            is_lull = before >= 0 and after < len(owners) and owners[before] == owners[after]
            owners[before + 1 : after] = owners[before] if is_lull else 0
    return owners


def _examples(category: int, runs: list[Clip], spreads: NDArray[np.float64]) -> Iterator[NDArray[np.float64]]:
    """The category's direction and the one that it settled into, as a first sample is often half there."""
    for run in runs:
        if (rows := np.flatnonzero(run.categories == category)).size:
            each = directions(run, spreads)
            own = unit(each[rows].sum(axis=0))
            settled = unit(each[rows[0] : rows[0] + ONSET_ROWS][1:].sum(axis=0))
            yield own
            if own @ settled > RELATED:
                yield settled
            return


def directions(run: Clip, spreads: NDArray[np.float64]) -> NDArray[np.float64]:
    scores = standardised(run.rows[1:], spreads)
    return unit(np.log(np.maximum(abs(scores) / 2.5, 1)) * np.sign(scores))


def standardised(deviations: NDArray[np.floating], spreads: NDArray[np.float64]) -> NDArray[np.float64]:
    """Deviations in spreads. A feature that never moved in routine is far off when it moves at all."""
    return np.asarray(
        np.divide(deviations, spreads, out=30.0 * np.sign(deviations, dtype=float), where=spreads > 0)
    )


def unit(vectors: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12))


def fallback_spreads(taught: list[Lesson], size: int) -> NDArray[np.float64]:
    """Spreads by which each feature stands out clearly in every lesson that moves it. 0 if none does."""
    peaks = np.array([np.zeros(size), *(abs(lesson.clip.rows[1:]).max(axis=0) for lesson in taught)])
    least = np.where(peaks > 0, peaks, np.inf).min(axis=0)
    return np.asarray(np.where(np.isfinite(least), np.maximum(least / 16, peaks.max(axis=0) / 400), 0))
