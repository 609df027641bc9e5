# cython: boundscheck=True, wraparound=True, cdivision=False, infer_types=False
"""A stream's recent history, small enough to keep for thousands of streams."""

import struct
import zlib
from itertools import starmap
from math import inf

import cython
import msgspec
import numpy as np

# Dumps are stored in the state file, so later releases must read these widths and this record.
SLOTS = 180
WIDTHS = (5, 120, 3360)  # Seconds a slot, which make 15 minutes, 6 hours and 7 days.
FINEST = WIDTHS[0]
MAX_SCORE = 60_000.0  # Fits a half-precision float.
RECORD = struct.Struct("<iQe")  # Slot, category, score.
FIELDS = np.dtype([("slot", "<i4"), ("rest", f"V{RECORD.size - 4}")])
LOOSE = 32  # Records that wait to be compressed together.
AHEAD = 300  # Seconds by which a clock may be fast.


class Track(msgspec.Struct):
    """Slots of `width` seconds that had samples: start, and category (or 0) and score of the strangest."""

    width: float
    slots: list[tuple[float, int, float]]


@cython.no_gc
@cython.cclass
class Records:
    """One width's slots in order of arrival, so a stray time costs one slot and no more.

    All but the latest few are compressed, to a sixth.
    """

    def __init__(self, records: bytes = b"") -> None:
        self._older = self._latest = b""
        self._highest = 0
        self._keep(records)

    def __bytes__(self) -> bytes:
        return ((self._older and _unpacked(self._older)) + self._latest)[-SLOTS * RECORD.size :]

    def put(self, slot: int, category: int, score: float) -> None:
        if slot > self._highest:
            self._highest = slot
        elif self._latest:
            last = RECORD.unpack_from(self._latest, -RECORD.size)
            if last[0] != slot:
                last = self._bring_to_end(slot)
            if last[2] > score:
                return
            self._latest = self._latest[: -RECORD.size]
        self._latest += RECORD.pack(slot, category, score)
        if len(self._latest) > LOOSE * RECORD.size:
            self._keep(bytes(self))

    def _bring_to_end(self, slot: int) -> tuple[int, int, float]:
        """The record of a slot that time has stepped back to, which is empty if there was none."""
        records = {record[0]: record for record in RECORD.iter_unpack(bytes(self))}
        found = records.pop(slot, (slot, 0, -inf))
        self._keep(b"".join(starmap(RECORD.pack, [*records.values(), found])))
        return found

    def _keep(self, records: bytes) -> None:
        self._older, self._latest = b"", records
        if len(records) > LOOSE * RECORD.size:
            self._older, self._latest = _packed(records[: -RECORD.size]), records[-RECORD.size :]
        self._highest = max(_slots(records), default=0)


def _slots(records: bytes) -> list[int]:
    return list(np.frombuffer(records, FIELDS)["slot"].tolist())


def _packed(records: bytes) -> bytes:
    """By column, and with the slots' lowest bytes as steps, all but the scores is very repetitive."""
    columns = np.frombuffer(records, np.uint8).reshape(-1, RECORD.size).T.copy()
    columns[0, 1:] = np.diff(columns[0])
    # Setting up the default tables would take longer than the work.
    packer = zlib.compressobj(1, wbits=10, memLevel=4)
    return packer.compress(columns.tobytes()) + packer.flush()


def _unpacked(packed: bytes) -> bytes:
    columns = np.frombuffer(zlib.decompress(packed), np.uint8).reshape(RECORD.size, -1).copy()
    columns[0] = columns[0].cumsum(dtype=np.uint8)
    return columns.T.tobytes()


@cython.no_gc
@cython.cclass
class Timeline:
    """The latest slots at each width. A slot keeps its strangest sample, so no incident is averaged away."""

    def __init__(self, dumped: bytes | None = None) -> None:
        saved = msgspec.msgpack.decode(dumped, type=list[bytes]) if dumped else [b""] * len(WIDTHS)
        self._records = tuple(map(Records, saved))
        self._slot = -inf
        self._category = 0
        self._score = 0.0

    def add(self, time: float, category: int | None, score: float) -> None:
        slot = time // FINEST
        if slot != self._slot:
            self._flush()
            self._slot = slot
        elif score < self._score:
            return
        self._category, self._score = category or 0, score

    def tracks(self, now: float = inf) -> list[Track]:
        """One track for each width, finest first, without the strays that lie far ahead of the present."""
        self._flush()
        latest = sorted(_slots(bytes(self._records[0]))[-3:])
        horizon = max(now, latest[(len(latest) - 1) // 2] * FINEST if latest else now) + AHEAD
        tracks = []
        for width, records in zip(WIDTHS, self._records, strict=True):
            slots = sorted((slot * width, *rest) for slot, *rest in RECORD.iter_unpack(bytes(records)))
            tracks.append(Track(width, [slot for slot in slots if slot[0] <= horizon]))
        return tracks

    def dump(self) -> bytes:
        self._flush()
        return msgspec.msgpack.encode([bytes(records) for records in self._records])

    def _flush(self) -> None:
        if self._slot == -inf:
            return
        score = min(self._score, MAX_SCORE)
        for width, records in zip(WIDTHS, self._records, strict=True):
            records.put(int(self._slot * FINEST // width), self._category, score)
