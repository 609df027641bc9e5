"""What is kept of incidents and taught samples. Labels come after the fact, and learn from these.

Clips are short recordings, and few are kept. Each incident also leaves a gist of a few numbers, which stays
long after its clips have gone.
"""

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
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
MANY_GISTS = 50

# Gives a stored part by its name, or None if that is lost. Raises OSError while it cannot be read.
Shelf = Callable[[str], bytes | None]


class Entry(msgspec.Struct, gc=False):
    """What a clip is looked up by, and the clip itself, `packed`, unless that is on the shelf."""

    number: int
    incident: int
    taught: int
    rows: int
    categories: tuple[int, ...]
    packed: bytes | None

    @property
    def part(self) -> str:
        return f"{CLIP_PART}{self.number}"

    @classmethod
    def of(cls, number: int, clip: Clip) -> Entry:
        categories = tuple(sorted(set(clip.categories.tolist()) - {0, -1}))
        return cls(number, clip.incident, clip.taught, len(clip.categories), categories, pack(clip))


class Archive:
    """`entries` are the closed clips by number, oldest first."""

    __slots__ = ("_gists", "_shelf", "_squeezed", "entries")

    def __init__(self) -> None:
        self.entries: dict[int, Entry] = {}
        self._gists, self._squeezed = b"", False
        self._shelf: Shelf | None = None

    @property
    def gists(self) -> NDArray[Any]:
        return np.frombuffer(zlib.decompress(self._gists) if self._squeezed else self._gists, GIST)

    def put(self, clip: Clip) -> Entry:
        number = next(reversed(self.entries), 0) + 1
        entry = self.entries[number] = Entry.of(number, clip)
        return entry

    def shelve(self, shelf: Shelf, label_of: Callable[[Entry], int]) -> None:
        """Let go of the clips that the shelf has too, but for those that teach a label."""
        for entry in self.entries.values():
            if entry.packed and not label_of(entry) and _peek(shelf, entry) == entry.packed:
                self._shelf, entry.packed = shelf, None

    def squeeze(self) -> None:
        """The gists, until they next change. They are slow to read meanwhile."""
        if not self._squeezed and len(self._gists) > MANY_GISTS * GIST.itemsize:
            self._gists, self._squeezed = zlib.compress(self._gists, 1), True

    def _keep(self, gists: bytes) -> None:
        self._gists, self._squeezed = gists, False

    def fetch(self, wanted: Callable[[Entry], object]) -> list[bytes]:
        """They stay in memory until the next `shelve`."""
        entries = list(filter(wanted, self.entries.values()))
        for entry in entries:
            if self._shelf and not entry.packed:
                entry.packed = _peek(self._shelf, entry)
        return [entry.packed for entry in entries if entry.packed]

    def clips(self, wanted: Callable[[Entry], object]) -> list[Clip]:
        return [msgspec.convert(unpack(packed), Clip) for packed in self.fetch(wanted)]

    def note(
        self, incident: int, time: float, kind: int, category: int, offsets: Mapping[int, float]
    ) -> None:
        """Keep the gist of an incident's first few alerts."""
        gists = self.gists
        if gists["incident"][-4 * GIST_FEATURES :].tolist().count(incident) < 3 * GIST_FEATURES:
            rows = [
                (incident, time, category, size, j, kind) for j, size in list(offsets.items())[:GIST_FEATURES]
            ]
            self._keep(gists[-MOST_GISTS:].tobytes() + np.array(rows, GIST).tobytes())

    def end_silence(self, incident: int, seconds: float) -> None:
        gists = self.gists.copy()
        silence = (gists["incident"] == incident) & (gists["kind"] == GIST_KINDS.index("no_data"))
        gists["size"][silence] = seconds
        self._keep(gists.tobytes())

    def gist_of(self, incident: int) -> NDArray[Any]:
        gists = self.gists
        gist: NDArray[Any] = gists[gists["incident"] == incident]
        return gist

    def knows(self, incident: int) -> bool:
        return bool(len(self.gist_of(incident))) or any(
            entry.incident == incident != 0 for entry in self.entries.values()
        )

    def trim(self, label_of: Callable[[Entry], int], features: int) -> None:
        """Give up clips until each label, and the unlabelled ones together, are within their limits."""
        groups: defaultdict[int, list[Entry]] = defaultdict(list)
        for entry in self.entries.values():
            groups[label_of(entry)].append(entry)
        for label, own in groups.items():
            # A label keeps its first clips and its latest.
            for entry in own[CLIPS_A_LABEL // 2 : -CLIPS_A_LABEL // 2] if label else _surplus(own, features):
                del self.entries[entry.number]

    def parts(self) -> dict[str, bytes]:
        """Fails while the shelf does, as a snapshot without its clips would replace the one with them."""
        shelf = self._shelf or (lambda _: None)
        parts = {entry.part: entry.packed or shelf(entry.part) for entry in self.entries.values()}
        return {part: packed for part, packed in parts.items() if packed}

    def load(self, gists: current.Gists, clips: Mapping[int, Clip]) -> None:
        self._keep(gists.table.tobytes())
        self.entries = {number: Entry.of(number, clips[number]) for number in sorted(clips)}


def _peek(shelf: Shelf, entry: Entry) -> bytes | None:
    try:
        return shelf(entry.part)
    except OSError:
        return None


def _surplus(unlabelled: list[Entry], features: int) -> Iterator[Entry]:
    limit = min(UNLABELLED_ROWS, UNLABELLED_VALUES // features)
    excess = sum([entry.rows + 8 for entry in unlabelled]) - limit
    spare = _least_needed_first(unlabelled[:-1])
    while excess > 0 and (entry := next(spare, None)) is not None:
        excess -= entry.rows + 8
        yield entry


def _least_needed_first(entries: list[Entry]) -> Iterator[Entry]:
    """The later clips of old incidents go first, as the start of an incident is enough to label it."""
    starts: dict[int, Entry] = {}
    for entry in entries:
        if entry.incident and entry.incident not in starts:
            starts[entry.incident] = entry
        else:
            yield entry
    yield from starts.values()
