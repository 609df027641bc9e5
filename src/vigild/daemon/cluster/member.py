"""A worker's daemon. Its streams come and go with their partitions, and its state file is only a copy."""

import asyncio
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from itertools import takewhile
from math import inf
from secrets import token_hex
from typing import Protocol

import msgspec

from vigild.config.settings import Settings
from vigild.daemon.core import Daemon, Fate
from vigild.daemon.dispatch import Dispatch
from vigild.daemon.message import Message
from vigild.daemon.place import Place
from vigild.daemon.store import Rows, SaveError, Store, Transaction
from vigild.daemon.stream import Stream
from vigild.detection.detector import Detector


class Home(Protocol):
    """The partition that a stream belongs to."""

    def save_soon(self, stream: str) -> None: ...
    def send(self, alert: Message) -> None: ...


class Handover(Dispatch):
    """Alerts go to their partition, which commits them for the coordinator to announce."""

    def __init__(self, daemon: Member) -> None:
        super().__init__(
            daemon.saver, daemon.situations, daemon.outbox, daemon.history, lambda: daemon.settings
        )
        self._homes = daemon.homes

    def send(
        self, alerts: list[Message], place: Place, stream: Stream | None = None, *, publish: bool = True
    ) -> None:
        for alert in alerts:
            self._record(self._graded(alert, place), stream)
            self._homes[alert.stream].send(msgspec.structs.replace(alert, place=place))


class Member(Daemon):
    def __init__(self, settings: Settings, store: Store) -> None:
        super().__init__(settings, store)
        self.name = token_hex(4)
        # Many partitions may have work at once, and beats must get through between their turns.
        self.turn = asyncio.Lock()
        self.homes: dict[str, Home] = {}  # Also of the streams that are archived.
        self.dispatch = Handover(self)
        self._own = self.situations, self.outbox
        self._last_samples: Mapping[str, float] = {}

    def show(self, hub: Daemon | None) -> None:
        """While this worker coordinates, its status, metrics and explorer have the cluster's situations."""
        self.situations, self.outbox = (hub.situations, hub.outbox) if hub else self._own

    def note_samples(self, times: Mapping[str, float]) -> None:
        """When any worker last had a sample of each table."""
        self._last_samples = times

    def settle_in(self, name: str, home: Home | None) -> None:
        if home:
            self.homes[name] = home
        else:
            del self.homes[name]

    def streams_of(self, home: Home) -> list[str]:
        return [name for name, each in self.homes.items() if each is home]

    def export(self, names: Collection[str]) -> dict[str, Rows]:
        """The streams as they are this moment."""
        self.saver.commit(*(self.streams[name] for name in names if name in self.streams))
        return {name: self.store.export(name) for name in names}

    def take_in(self, streams: Mapping[str, Rows], home: Home) -> None:
        self._overwrite(streams)
        for name, rows in streams.items():
            self._forget(name)
            self.homes[name] = home
            if rows.parts:
                self._restore(name)
            elif rows.is_dormant:
                self._dormant[name] = None
            if stream := self.streams.get(name):
                self._apply_silence(stream)

    def release(self, home: Home) -> None:
        """Without a word to anyone: the streams go on elsewhere."""
        names = self.streams_of(home)
        for name in names:
            self._forget(name)
            del self.homes[name]
        with suppress(SaveError):  # They are overwritten if they come back.
            self._overwrite(dict.fromkeys(names, Rows()))

    def _overwrite(self, streams: Mapping[str, Rows]) -> None:
        def write(transaction: Transaction) -> None:
            for name, rows in streams.items():
                transaction.overwrite(name, rows)

        self.saver.commit(also=write)

    def _forget(self, name: str) -> None:
        for known in self.streams, self.set_aside, self._dormant:
            known.pop(name, None)

    def place(self, stream: Stream, *, silent: bool = False) -> Place:
        """Our own streams may all be silent while those of other workers are not."""
        place = super().place(stream, silent=silent)
        heard = self._last_samples.get(stream.table, -inf) > (stream.seen + time.monotonic()) / 2
        if place.silent and heard and self._spans_workers(place.silent, stream.table):
            return msgspec.structs.replace(place, silent=None)
        return place

    def _spans_workers(self, group: str, table: str) -> bool:
        words = getattr(self.settings.streams.get(table), "subject", "").split(".")
        shared = "/".join(takewhile(lambda word: word not in ("*", ">"), words))
        return any(f"{name}/".startswith(f"{group}/") for name in (shared, f"{table}/{shared}"))

    # What reading the messages again would not bring back must reach the journal.

    def save(self, stream: Stream) -> None:
        self.homes[stream.name].save_soon(stream.name)

    def replace(self, stream: Stream, detector: Detector) -> None:
        super().replace(stream, detector)
        self.save(stream)

    def remove(self, stream: Stream, fate: Fate) -> None:
        super().remove(stream, fate)
        self.save(stream)

    def give_up(self, name: str) -> None:
        super().give_up(name)
        self.homes[name].save_soon(name)

    def _apply_silence(self, stream: Stream) -> None:
        before = stream.silenced_until
        super()._apply_silence(stream)
        if stream.silenced_until != before:
            self.save(stream)
