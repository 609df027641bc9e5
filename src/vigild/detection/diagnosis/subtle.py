"""Name a state that no single sample shows: a broken relation between features, more noise, a stuck sensor.

Each feature is predicted from all others, now and one sample ago. A window averages five channels of it from
the start of the present state: its level, the prediction's error, the sizes of that and of its step, and
whether it is stuck. This needs a long taught history, and a routine that stays as it was.
"""

from collections.abc import Sequence

import numpy as np

from vigild.detection.diagnosis.channels import CHANNELS, LONGEST, Channels
from vigild.detection.diagnosis.labels import LabelBook
from vigild.detection.diagnosis.lessons import Lesson
from vigild.detection.diagnosis.namer import ROUTINE, Namer
from vigild.detection.diagnosis.patterns import Floats, Patterns, patterns, sizes
from vigild.detection.stored.current import Relations, Window

LEAST_ROWS = 128  # of a lesson, and of routine
MOST_FEATURES = 128
RIDGE = 0.05
BLOCK = 24
MOST_LIKENESS = 0.15  # the correlation of routine values that are a block apart
DISTINCT = 6.0  # the least size that has a name
VOTES = 24  # samples over which distances are averaged
REACH, HELD, MOST_VARIETY = 0.42, 0.48, 0.45
TAUGHT_AT = frozenset((1, 2, 4, 7, 12, *range(20, 1024, 12)))


def has_no_trend(rows: Floats) -> bool:
    """Whether the features that move forget their values within a block, as under a rhythm they do not."""
    moves = (rows - rows.mean(axis=0))[:, np.ptp(rows, axis=0) > 0]
    likeness = (moves[BLOCK:] * moves[:-BLOCK]).mean(axis=0) / moves.var(axis=0)
    return bool(np.count_nonzero(likeness > MOST_LIKENESS) <= len(likeness) / 2)


def relate(rows: Floats) -> Relations:
    """Learn routine from successive samples of it."""
    mean, spread = rows.mean(axis=0), rows.std(axis=0)
    spread = np.where(spread > 0, spread, 1e-3 * abs(mean) + 1e-9)
    pairs = np.hstack([rows[:-1] - mean, rows[1:] - mean]) / np.tile(spread, 2)
    precision = np.linalg.inv(pairs.T @ pairs / len(pairs) + RIDGE * np.eye(2 * len(mean)))
    weights = (precision / precision.diagonal())[:, len(mean) :]
    return measured(mean, spread, weights / ((pairs @ weights).std(axis=0) + RIDGE), rows[:-1], rows[1:])


def measured(mean: Floats, spread: Floats, weights: Floats, before: Floats, values: Floats) -> Relations:
    """With each channel's mean in routine, the variance that averaging removes, and that which it leaves."""
    channels = Channels(Relations(mean, spread, weights, None)).of(before, values)
    variance = channels.var(axis=0) + 0.03
    blocks = channels[: len(channels) // BLOCK * BLOCK].reshape(-1, BLOCK, len(variance)).mean(axis=1)
    drift = np.maximum(blocks.var(axis=0) - variance / BLOCK, 0) + 0.02 * variance
    return Relations(mean, spread, weights, np.array([channels.mean(axis=0), variance, drift]))


def is_steady(relations: Relations, routine: Floats) -> bool:
    """Whether later routine samples keep to the spread that the relations were learned in."""
    scores = (routine[:, : len(relations.mean)] - relations.mean) / relations.spread
    return not len(routine) or bool(
        np.mean(np.median(abs(scores), axis=0) > 1.5) < 0.1 and np.mean(abs(scores) > 4) < 0.02
    )


class Subtle:
    def __init__(self, book: LabelBook, lessons: Sequence[Lesson], relations: Relations) -> None:
        self.channels, self.size = Channels(relations), len(relations.mean)
        self.namer = Namer(2 * CHANNELS * self.size + 1, book.next_id)
        for lesson in lessons:
            values = lesson.values[:, : self.size]
            channels = self.channels.of(np.vstack([values[:1], values[:-1]]), values)
            excess = np.array(
                [
                    each
                    for start in range(0, len(values), 96)
                    for each in self._windows(channels[start:], start)
                ]
            )
            excess = excess[sizes(excess) > DISTINCT]
            if len(excess):
                found, size = patterns(excess, np.zeros(len(excess))), sizes(excess)
                self.namer.teach(lesson.label, found, size.min() / 3, size.max() * 3, REACH + _variety(found))

    def _windows(self, channels: Floats, start: int) -> list[Floats]:
        """A state may be met at any point, so windows of several starts and lengths are taught."""
        mean, found = np.zeros(channels.shape[1]), []
        for length, row in enumerate(channels[:96] if start else channels, 1):
            mean += (row - mean) / min(length, LONGEST)
            if length in TAUGHT_AT:
                self.channels.weigh(mean, length)
                found.append(self.channels.latest_excess())
        return found

    def name(self, window: Window | None, values: Floats, held: int) -> tuple[Window, int, float]:
        """The window after this sample, its label or 0, and the confidence, which is 0 if all is calm."""
        window = self.channels.follow(window, values[: self.size])
        if (size := self.channels.weigh(window.mean, window.length)) <= DISTINCT:
            window.votes = 0
            return window, ROUTINE, 0.0
        distances = self.namer.distances(patterns(self.channels.latest_excess(), np.zeros(())), size)
        # A short window is a poor guide, so the early votes count least.
        window.votes = window.votes + 1 if len(window.distances) == len(distances) else 1
        rate = max(3 / (window.votes + 2), 1 / VOTES)
        window.distances = (
            distances if window.votes == 1 else window.distances + rate * (distances - window.distances)
        )
        label = self.namer.answer(window.distances, held, HELD)
        return window, label, 1 - window.distances[label] / 2 if label else 1e-3


def _variety(found: Patterns) -> float:
    """How much further a label must reach for a state that changes as it goes on."""
    early, late = np.array_split(found, 2)
    if not len(late):
        return 0.0
    distances = np.array([abs(early - pattern).sum(axis=1) for pattern in late])
    return float(np.clip(np.quantile(distances.min(axis=0), 0.8) - 0.25, 0, MOST_VARIETY))
