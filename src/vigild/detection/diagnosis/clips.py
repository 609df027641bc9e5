"""Short recordings of unfamiliar and taught samples. Labels come after the fact, and learn from these."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

import msgspec
import numpy as np
from numpy.typing import NDArray

from vigild.detection.packing import pack, unpack

CLIP_ROWS = 64
CLIPS_A_LABEL = 16
UNLABELLED_ROWS = 2048
UNLABELLED_VALUES = 2**19


class Clip(msgspec.Struct):
    """Successive samples, as deviations from `level`. The first row is the sample before them.

    `categories` is 0 for a familiar sample, and -1 for an unfamiliar one without a category.
    `taught` is the label that came with the samples, and `alerted` each alert's scores by feature.
    """

    time: float
    incident: int
    taught: int
    follows: bool
    level: NDArray[np.float64]
    rows: NDArray[np.float32]
    categories: NDArray[np.int64]
    alerted: list[dict[str, float]]


class Entry(msgspec.Struct, gc=False):
    """A clip, packed, and what it is looked up by."""

    incident: int
    taught: int
    follows: bool
    rows: int
    categories: tuple[int, ...]
    packed: bytes

    def clip(self) -> Clip:
        return Clip(**unpack(self.packed))


class Archive:
    """A stream's clips by number, oldest first."""

    __slots__ = ("entries", "last")

    def __init__(self) -> None:
        self.entries: dict[int, Entry] = {}
        self.last = 0

    def put(self, number: int, clip: Clip) -> None:
        categories = tuple(sorted(set(clip.categories.tolist()) - {0, -1}))
        rows = len(clip.categories)
        self.entries[number] = Entry(clip.incident, clip.taught, clip.follows, rows, categories, pack(clip))
        self.last = max(self.last, number)

    def remove(self, numbers: Iterable[int]) -> None:
        for number in list(numbers):
            del self.entries[number]

    def holds(self, incident: int) -> bool:
        return any(entry.incident == incident != 0 for entry in self.entries.values())

    def first_incident(self, category: int) -> int:
        """The earliest incident whose clips show the category, or 0."""
        return next((entry.incident for entry in self.entries.values() if category in entry.categories), 0)

    def trim(self, label_of: Callable[[Entry], int], features: int) -> None:
        """Give up clips until each label, and the unlabelled ones together, are within their limits."""
        groups: dict[int, list[int]] = {}
        for number, entry in self.entries.items():
            groups.setdefault(label_of(entry), []).append(number)
        for label, numbers in groups.items():
            if label:  # A label keeps its first clips and its latest.
                self.remove(numbers[CLIPS_A_LABEL // 2 : -CLIPS_A_LABEL // 2])
            else:
                self._trim_unlabelled(numbers, min(UNLABELLED_ROWS, UNLABELLED_VALUES // features))

    def _trim_unlabelled(self, numbers: list[int], limit: int) -> None:
        """The later clips of old incidents go first, as the start of an incident is enough to label it."""
        excess = sum(self.entries[number].rows + 8 for number in numbers) - limit
        ranks: dict[int, tuple[bool, int]] = {}
        seen: Counter[int] = Counter()
        for number in numbers:
            incident = self.entries[number].incident
            ranks[number] = (bool(incident) and not seen[incident], number)
            seen[incident] += 1
        for number in sorted(numbers[:-1], key=ranks.__getitem__):
            if excess > 0:
                excess -= self.entries.pop(number).rows + 8

    def runs(
        self, level: NDArray[np.float64], wanted: Callable[[Entry], object], after: int = 0
    ) -> Iterator[Clip]:
        """The wanted clips, each joined with those that carry on from it. Later features stand at `level`."""
        run: list[Clip] = []
        previous = 0
        for number, entry in self.entries.items():
            if number > after and wanted(entry):
                if run and not (entry.follows and number == previous + 1):
                    yield _joined(run, level)
                    run = []
                run.append(entry.clip())
                previous = number
        if run:
            yield _joined(run, level)


def _joined(clips: list[Clip], level: NDArray[np.float64]) -> Clip:
    rows = np.vstack([clips[0].rows[:1], *(clip.rows[1:] for clip in clips)])
    late = level[rows.shape[1] :]
    return msgspec.structs.replace(
        clips[0],
        incident=max(clip.incident for clip in clips),
        level=np.concatenate([clips[0].level, late]),
        rows=np.pad(rows, ((0, 0), (0, len(late)))),
        categories=np.concatenate([clip.categories for clip in clips]),
        alerted=[scores for clip in clips for scores in clip.alerted],
    )
