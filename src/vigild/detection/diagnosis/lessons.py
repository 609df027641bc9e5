"""Work out which recorded samples each label was meant for."""

from collections.abc import Container, Iterator
from itertools import groupby, pairwise

import msgspec
import numpy as np
from numpy.typing import NDArray

from vigild.detection.diagnosis.clips import Clip
from vigild.detection.diagnosis.labels import LabelBook

LIKE = 0.5  # Cosines between samples' directions.
RELATED = 0.25
ONSET_ROWS = 6
LONGEST_LULL = 12

Ids = NDArray[np.int64]


class Lesson(msgspec.Struct):
    """A run of samples that have one label, or none (0). Its clip starts with the sample before them."""

    label: int
    clip: Clip


def lessons(
    book: LabelBook, runs: list[Clip], spreads: NDArray[np.float64], whole: Container[int] = ()
) -> Iterator[Lesson]:
    """Cut runs by label. Only the labels in `whole` also get the aftermath and asides of their incident."""
    for _, group in groupby(runs, lambda run: (run.incident, run.taught)):
        related = list(group)
        categories = np.concatenate([run.categories for run in related])
        ways = directions(np.vstack([run.rows[1:] for run in related]), spreads)
        owners = _owners(book, related[0], categories, ways)
        if not related[0].taught:
            owners = _trimmed(owners, categories != 0, ways, whole)
        for run in related:
            start, count = 0, len(run.categories)
            for label, rows in groupby(owners[:count].tolist()):
                end = start + len(list(rows))
                part = {"rows": run.rows[start : end + 1], "categories": run.categories[start:end]}
                yield Lesson(label, msgspec.structs.replace(run, **part))
                start = end
            owners = owners[count:]


def _owners(book: LabelBook, run: Clip, categories: Ids, ways: NDArray[np.float64]) -> Ids:
    """Each sample's label. A category's label goes before its incident's, and that before a taught one."""
    owners = np.full(len(categories), book.incidents.get(run.incident, run.taught))
    likeness = np.full(len(owners), LIKE)
    for category, incident in book.origins.items():
        if incident == run.incident != 0 and (rows := np.flatnonzero(categories == category)).size:
            # A state's first sample is often only half there, so what it settles into counts too.
            own = unit(ways[rows].sum(axis=0))
            settled = unit(ways[rows[0] + 1 : rows[0] + ONSET_ROWS].sum(axis=0))
            cosines = np.maximum(ways @ own, ways @ settled * (own @ settled > RELATED))
            owners[cosines > likeness] = book.categories[category]
            likeness = np.maximum(likeness, cosines)
    for category in book.categories.keys() & set(categories.tolist()):
        owners[categories == category] = book.categories[category]
    return owners


def _trimmed(
    owners: Ids, unfamiliar: NDArray[np.bool_], ways: NDArray[np.float64], whole: Container[int]
) -> Ids:
    """Leave a label the unfamiliar samples like its start or its bulk, and short lulls between them."""
    anchors = unfamiliar.copy()
    for label in set(owners.tolist()):
        rows = np.flatnonzero((owners == label) & unfamiliar)
        if label and label not in whole:
            themes = unit(np.array([ways[rows[:ONSET_ROWS]].sum(axis=0), ways[rows].sum(axis=0)]))
            like = (ways[rows] @ themes.T).max(axis=1) > LIKE
            if like.any():
                anchors[rows] = like
    trimmed = owners * anchors
    for before, after in pairwise(np.flatnonzero(anchors)):
        if owners[before] == owners[after] and after - before <= LONGEST_LULL:
            trimmed[before:after] = owners[before]
    return trimmed


def directions(rows: NDArray[np.float32], spreads: NDArray[np.float64]) -> NDArray[np.float64]:
    """Which way each sample deviates. It has length 1, or less if it is faint beside the others."""
    scores = standardised(rows, spreads)
    ways = np.log(np.maximum(abs(scores) / 2.5, 1)) * np.sign(scores)
    lengths = np.linalg.norm(ways, axis=1, keepdims=True)
    return np.asarray(ways / np.maximum(lengths, min(1, lengths.max() / 2) + 1e-12))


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
    return np.asarray(np.where(np.isfinite(least), np.maximum(least / 100, peaks.max(axis=0) / 1000), 0))
