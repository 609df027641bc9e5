"""Which devices and tables have gone silent as a whole."""

from collections import Counter
from collections.abc import Callable, Iterable
from math import inf

from vigild.config.patterns import lineage
from vigild.daemon.stream import Stream

LATE = 2  # Spacings after which a stream would have sent something.
FRESH = 0.5  # Seconds.


class Census:
    """One count serves all the streams that are found silent together."""

    def __init__(self, streams: Callable[[], Iterable[Stream]]) -> None:
        self._streams = streams
        self._now = -inf
        self._sizes: Counter[str] = Counter()
        self._heard: dict[str, float] = {}

    def _take(self, now: float) -> None:
        self._now, self._sizes, self._heard = now, Counter(), {}
        for stream in self._streams():
            heard = stream.seen if now - stream.seen > LATE * stream.spacing else now
            for group in lineage(stream.name):
                self._sizes[group] += 1
                self._heard[group] = max(heard, self._heard.get(group, heard))

    def silent_with(self, stream: Stream, now: float) -> str | None:
        """The widest group around a silent stream, of which nothing came in the later half of its silence."""
        if now - self._now > FRESH:
            self._take(now)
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
