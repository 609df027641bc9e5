"""A bounded list of alerts, which serves as the outbox and as the incident history.

It lives in memory, so it works while the disk does not, and `changes` tells the saver what to write.
"""

import time
from collections import Counter, OrderedDict
from collections.abc import Iterable, Iterator
from itertools import islice

import msgspec

from vigild.daemon.message import Message, decode, encode


class Entry(msgspec.Struct, gc=False, eq=False):
    number: int
    stream: str
    incident: int
    raised: float
    payload: bytes


class AlertQueue:
    """Past `limit`, the oldest follow-up is merged into the first alert that is held of its incident.

    If there is none, the oldest incident is dropped. `spared` is the share of the limit that counts as
    too new to merge.
    """

    def __init__(self, rows: Iterable[tuple[int, float, bytes]], limit: int, spared: float = 0) -> None:
        self.limit = limit
        self.overflow = Counter({"merged": 0, "dropped": 0})
        self.changes: dict[int, tuple[float, bytes] | None] = {}
        self._spared = spared
        self._entries: OrderedDict[int, Entry] = OrderedDict()
        self._follow_ups: OrderedDict[int, Entry] = OrderedDict()
        self._streams: dict[str, list[Entry]] = {}
        self._incidents: dict[tuple[str, int], list[Entry]] = {}
        self._number = 0
        for self._number, raised, payload in rows:
            self._insert(decode(payload), raised, payload)
        self._saved_number = self._released = self._number

    def __len__(self) -> int:
        return len(self._entries)

    def add(self, message: Message, payload: bytes) -> None:
        self._number += 1
        self.changes[self._number] = row = (time.time(), payload)
        self._insert(message, *row)
        while len(self) > self.limit:
            self._make_room()

    def remove(self, entry: Entry) -> None:
        if self._entries.pop(entry.number, None) is None:
            return
        self._follow_ups.pop(entry.number, None)
        self._streams[entry.stream].remove(entry)
        if not self._streams[entry.stream]:
            del self._streams[entry.stream]
        incident = self._incidents[entry.stream, entry.incident]
        incident.remove(entry)
        if incident:
            self._follow_ups.pop(incident[0].number, None)
        else:
            del self._incidents[entry.stream, entry.incident]
        if entry.number <= self._saved_number:
            self.changes[entry.number] = None
        else:
            del self.changes[entry.number]

    def saved(self) -> None:
        self.changes.clear()
        self._saved_number = self._number

    def release(self) -> None:
        """What has been added may now be sent: it is committed, or the disk has refused it."""
        self._released = self._number

    def heads(self) -> Iterator[Entry]:
        """The oldest alert of each stream, if it is released."""
        return (entries[0] for entries in self._streams.values() if entries[0].number <= self._released)

    def oldest_age(self) -> float:
        return next((max(0.0, time.time() - entry.raised) for entry in self._entries.values()), 0.0)

    def of(self, stream: str, last: int = 1000) -> list[Message]:
        """A stream's latest alerts, oldest first."""
        return [decode(entry.payload) for entry in self._streams.get(stream, [])[-last:]]

    def latest(self, count: int) -> list[Message]:
        """Newest first."""
        return [decode(entry.payload) for entry in islice(reversed(self._entries.values()), count)]

    def _insert(self, message: Message, raised: float, payload: bytes) -> None:
        entry = Entry(self._number, message.stream, message.incident, raised, payload)
        self._entries[entry.number] = entry
        self._streams.setdefault(entry.stream, []).append(entry)
        incident = self._incidents.setdefault((entry.stream, entry.incident), [])
        if incident and message.in_open_incident:
            self._follow_ups[entry.number] = entry
        incident.append(entry)

    def _make_room(self) -> None:
        follow_up = next(iter(self._follow_ups.values()), None)
        if follow_up and follow_up.number <= self._number - self._spared * self.limit:
            first = self._incidents[follow_up.stream, follow_up.incident][0]
            first.payload = encode(decode(first.payload).absorbing(decode(follow_up.payload)))
            self.changes[first.number] = (first.raised, first.payload)
            self.remove(follow_up)
            self.overflow["merged"] += 1
            return
        oldest = next(iter(self._entries.values()))
        for entry in self._incidents[oldest.stream, oldest.incident][::-1]:
            self.remove(entry)
            self.overflow["dropped"] += 1
