"""Whether a silent stream is alone, or part of an outage."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from math import inf

from vigild.config.patterns import lineage
from vigild.daemon.situations.grouping import LEAST_SPACING
from vigild.daemon.stream import Stream

LATE = 2  # Spacings after which a stream would have sent something.
CROWD = 10  # So many streams do not stop together by chance.
FRESH = 0.5  # Seconds.


class Census:
    """One count serves all the streams that are found silent together."""

    def __init__(self, streams: Callable[[], Iterable[Stream]]) -> None:
        self._streams = streams
        self._now = -inf
        self._sizes: Counter[str] = Counter()
        self._heard: dict[str, float] = {}
        self._stopped: dict[
            str, list[float]
        ] = {}  # By table, when each stream stopped, or else now, in order.

    def _refresh(self, now: float) -> None:
        if now - self._now < FRESH:
            return
        self._now, self._sizes, self._heard, stopped = now, Counter(), {}, defaultdict(list)
        for stream in self._streams():
            heard = stream.seen if now - stream.seen > LATE * stream.spacing else now
            stopped[stream.table].append(heard)
            for group in lineage(stream.name):
                self._sizes[group] += 1
                self._heard[group] = max(heard, self._heard.get(group, heard))
        self._stopped = {table: sorted(times) for table, times in stopped.items()}

    def in_crowd(self, stream: Stream, now: float) -> bool:
        """Whether many streams of its table stopped when it did, as those behind one gateway do."""
        self._refresh(now)
        times, near = self._stopped.get(stream.table, []), max(stream.spacing, LEAST_SPACING)
        latest = min(stream.seen + near, (stream.seen + self._now) / 2)
        return bisect_right(times, latest) - bisect_left(times, stream.seen - near) >= CROWD

    def silent_with(self, stream: Stream, now: float) -> str | None:
        """The widest group around a silent stream, of which nothing came in the later half of its silence."""
        self._refresh(now)
        halfway, device = (stream.seen + self._now) / 2, stream.origin.device
        silent = [
            group
            for group in lineage(stream.name)
            if self._heard.get(group, self._now) <= halfway
            and (self._sizes[group] > 1 or group in (stream.table, device))
        ]
        # A table of one device is called by that device's name.
        return (
            device
            if device in silent and self._sizes[device] == self._sizes[silent[0]]
            else next(iter(silent), None)
        )
