"""What is kept of incidents and taught samples. Labels come after the fact, and learn from these.

Clips are short recordings, and few are kept. Each incident also leaves a gist of a few numbers, which stays
long after its clips have gone.
"""

from collections.abc import Callable, Mapping
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from vigild.detection.packing import pack, unpack
from vigild.detection.stored import current
from vigild.detection.stored.current import CLIP_PART, Clip
from vigild.detection.tables import GIST, GIST_KINDS

CLIPS_A_LABEL = 16
UNLABELLED_ROWS = 2048
UNLABELLED_VALUES = 2**19
MOST_GISTS = 20_000  # rows, of which an alert has up to
GIST_FEATURES = 4


class Entry(msgspec.Struct, gc=False):
    """A clip, packed, and what it is looked up by."""

    incident: int
    taught: int
    rows: int
    categories: tuple[int, ...]
    packed: bytes

    @classmethod
    def of(cls, clip: Clip) -> Entry:
        categories = tuple(sorted(set(clip.categories.tolist()) - {0, -1}))
        return cls(clip.incident, clip.taught, len(clip.categories), categories, pack(clip))

    def clip(self) -> Clip:
        return msgspec.convert(unpack(self.packed), Clip)


class Archive:
    """`entries` are the closed clips by number, oldest first."""

    __slots__ = ("entries", "gists")

    def __init__(self) -> None:
        self.entries: dict[int, Entry] = {}
        self.gists: NDArray[Any] = np.zeros(0, GIST)

    def put(self, clip: Clip) -> Entry:
        entry = self.entries[next(reversed(self.entries), 0) + 1] = Entry.of(clip)
        return entry

    def note(
        self, incident: int, time: float, kind: int, category: int, offsets: Mapping[int, float]
    ) -> None:
        """Keep the gist of an incident's first few alerts."""
        if np.count_nonzero(self.gists["incident"][-4 * GIST_FEATURES :] == incident) < 3 * GIST_FEATURES:
            rows = [
                (incident, time, category, size, j, kind) for j, size in list(offsets.items())[:GIST_FEATURES]
            ]
            self.gists = np.concatenate([self.gists[-MOST_GISTS:], np.array(rows, GIST)], dtype=GIST)

    def end_silence(self, incident: int, seconds: float) -> None:
        self.gists["size"][
            (self.gists["incident"] == incident) & (self.gists["kind"] == GIST_KINDS.index("no_data"))
        ] = seconds

    def gist_of(self, incident: int) -> NDArray[Any]:
        gist: NDArray[Any] = self.gists[self.gists["incident"] == incident]
        return gist

    def knows(self, incident: int) -> bool:
        return bool(len(self.gist_of(incident))) or any(
            entry.incident == incident != 0 for entry in self.entries.values()
        )

    def trim(self, label_of: Callable[[Entry], int], features: int) -> None:
        """Give up clips until each label, and the unlabelled ones together, are within their limits."""
        groups: dict[int, list[int]] = {}
        for number, entry in self.entries.items():
            groups.setdefault(label_of(entry), []).append(number)
        for label, numbers in groups.items():
            if label:  # A label keeps its first clips and its latest.
                for number in numbers[CLIPS_A_LABEL // 2 : -CLIPS_A_LABEL // 2]:
                    del self.entries[number]
            else:
                self._trim_unlabelled(numbers, min(UNLABELLED_ROWS, UNLABELLED_VALUES // features))

    def _trim_unlabelled(self, numbers: list[int], limit: int) -> None:
        """The later clips of old incidents go first, as the start of an incident is enough to label it."""
        entries = self.entries
        excess = sum([entries[number].rows + 8 for number in numbers]) - limit
        if excess <= 0:
            return
        firsts = {entries[number].incident: number for number in reversed(numbers)}
        firsts.pop(0, None)
        for number in sorted(numbers[:-1], key=set(firsts.values()).__contains__):
            excess -= entries.pop(number).rows + 8
            if excess <= 0:
                return

    def parts(self) -> dict[str, bytes]:
        return {f"{CLIP_PART}{number}": entry.packed for number, entry in self.entries.items()}

    def load(self, gists: current.Gists, clips: Mapping[int, Clip]) -> None:
        self.gists = gists.table
        self.entries = {number: Entry.of(clips[number]) for number in sorted(clips)}
