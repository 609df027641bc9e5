# cython: boundscheck=True, wraparound=True, cdivision=False, infer_types=False
"""Follow a stream, and keep the traces of the features that its alerts name."""

import zlib
from collections.abc import Iterable, Sequence
from math import isfinite
from weakref import WeakSet

import msgspec
import numpy as np
from numpy.typing import NDArray

from vigild.daemon.evidence.recent import Recent
from vigild.daemon.evidence.trace import EXPECTED, Trace
from vigild.detection.results import Deviation

PER_ALERT = 4  # Features.
PER_INCIDENT = 8
MOST_ROWS = 1800  # Of a trace.
LEAST_ROWS = 90
FRESH = 600  # Samples.
SHARED_ROWS = 200_000  # In a storm, the open incidents of all streams divide these among them.


class Evidence(msgspec.Struct, weakref=True, eq=False):
    """`samples` is the number of the stream's next sample, for going on after a restart."""

    incident: int
    traces: list[Trace] = []
    samples: int = 0

    def pack(self) -> bytes:
        return zlib.compress(msgspec.msgpack.encode(self), level=1)


def unpack(packed: bytes) -> Evidence:
    return msgspec.msgpack.decode(zlib.decompress(packed), type=Evidence)


def notable(deviations: Sequence[Deviation]) -> list[Deviation]:
    """An alert's worst feature, and the next few that are past their tolerance."""
    return [*deviations[:1], *(each for each in deviations[1:PER_ALERT] if each.score >= 1)]


def keep_rows(by_importance: Iterable[Evidence], rows: int) -> None:
    """Past this many rows, evidence keeps only its furthest values."""
    for evidence in by_importance:
        rows -= sum(map(len, evidence.traces))
        if rows < 0:
            for trace in evidence.traces:
                trace.forget()


_open: WeakSet[Evidence] = WeakSet()


class Witness:
    """Is told of each sample, and then of the alerts that it raised."""

    def __init__(self, features: Sequence[str] = (), saved: Evidence | None = None) -> None:
        self.recent = Recent(saved.samples if saved else 0)
        self.open = saved
        self._columns: tuple[tuple[Trace, int], ...] = ()
        if saved:
            _open.add(saved)
            self._columns = tuple((t, features.index(t.name)) for t in saved.traces if t.name in features)

    @property
    def is_fresh(self) -> bool:
        """Whether an incident is in its first samples, which say the most about it."""
        return bool(self._columns) and self.recent.count - self._columns[-1][0].onset < FRESH

    def see(self, time: float, outlook: NDArray[np.float64]) -> None:
        if self._columns:
            room = self._room()
            for trace, column in self._columns:
                trace.add([self.recent.count, time, *map(float, outlook[:, column])], room)
        self.recent.add(time, outlook)

    def see_many(self, times: NDArray[np.float64], outlooks: NDArray[np.float64]) -> None:
        for trace, column in self._columns:
            numbers = self.recent.count + np.arange(len(times))
            trace.extend(np.column_stack([numbers, times, outlooks[:, :, column]]), MOST_ROWS)
        self.recent.extend(times, outlooks)

    def hear(
        self, incident: int, time: float, deviations: Sequence[Deviation], features: Sequence[str]
    ) -> None:
        """Take an alert that opens or continues an incident. `features` are all of the stream's."""
        if not self.open or self.open.incident != incident:
            self.open, self._columns = Evidence(incident), ()
            _open.add(self.open)
        traces = self.open.traces
        for deviation in notable(deviations):
            traced = any(trace.name == deviation.name for trace in traces)
            if not traced and deviation.name in features and len(traces) < PER_INCIDENT:
                column = features.index(deviation.name)
                traces.append(self._begin(deviation, column, time))
                self._columns += ((traces[-1], column),)

    def close(self) -> Evidence | None:
        """An incident resolves well after its trouble ends, so its evidence is complete by then."""
        evidence, self.open, self._columns = self.open, None, ()
        return evidence if evidence and evidence.traces else None

    def dump(self) -> Evidence | None:
        return self.open and msgspec.structs.replace(self.open, samples=self.recent.count)

    def _begin(self, deviation: Deviation, column: int, time: float) -> Trace:
        rows = self.recent.rows(column)
        expected = float(rows[-1, EXPECTED]) if len(rows) else np.nan
        expected = expected if isfinite(expected) else deviation.expected
        furthest = deviation.value if isfinite(deviation.value) else expected
        onset = self.recent.count - 1
        trace = Trace(deviation.name, time, onset, expected, furthest, bytearray(rows.tobytes()))
        trace.look_back()
        return trace

    def _room(self) -> int:
        return min(max(SHARED_ROWS // (len(_open) * len(self._columns)), LEAST_ROWS), MOST_ROWS)
