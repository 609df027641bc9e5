"""Commits streams together with their alerts, and carries on in memory while the disk refuses."""

import asyncio
import time
from collections.abc import Callable, Collection
from typing import Any

import msgspec

from vigild.daemon import database
from vigild.daemon.alerts import AlertQueue
from vigild.daemon.bookmarks import Bookmarks
from vigild.daemon.evidence.shelf import Shelf
from vigild.daemon.log import log
from vigild.daemon.records import Records
from vigild.daemon.store import RESERVE, Queue, SaveError, Store, Transaction
from vigild.daemon.stream import Stream

SPACING = 0.005  # Seconds between saves that take turns. One takes about a tenth of that.
BURST = 200  # Saves that need not wait.


class Saver:
    def __init__(self, store: Store, queues: dict[Queue, AlertQueue], bookmarks: Bookmarks) -> None:
        self.problem: str | None = None
        self.failures = 0
        self.unsynced = False
        self.evidence = Shelf(store)
        self.store = store
        self._queues = queues
        self._bookmarks = bookmarks
        self._records: dict[str, Records[Any]] = {}
        self._due: dict[str, Stream] = {}
        self._turn = 0.0

    def records(self, kind: str, value_type: Any) -> Records[Any]:
        """What the file holds of this kind. From now on, its changes go into every commit."""
        try:
            self._records[kind] = Records(value_type, self.store.records(kind))
        except (ValueError, TypeError) as error:
            raise database.damaged(self.store.path, error) from None
        return self._records[kind]

    def include(self, stream: Stream) -> None:
        """In the next commit."""
        self._due[stream.name] = stream
        if self.problem:
            _keep_ids_unique(stream)

    @property
    def behind(self) -> bool:
        alerts = any(queue.changes for queue in self._queues.values())
        records = any(each.unsaved for each in self._records.values())
        return bool(self.problem or self._due) or alerts or records or self._bookmarks.any_new()

    def begin(self, streams: Collection[Stream]) -> None:
        """Mark the file as a running daemon's, which reserves ids for every stream."""
        if not self.retry():
            self.save(*streams)
            return
        for stream in streams:
            stream.reserved_ids = stream.detector.next_ids

    def end(self, streams: Collection[Stream]) -> None:
        self.store.running = False
        self.commit(*(stream for stream in streams if stream.save_at is not None))

    def save(self, *streams: Stream) -> None:
        """Commit now if the disk works, and otherwise with the first retry that succeeds."""
        for stream in streams:
            self.include(stream)
        if not self.problem:
            self.retry()

    def save_in_turn(self, stream: Stream) -> None:
        """At once, but thousands of streams that begin or warm up together must not hold up samples."""
        now = time.monotonic()
        self._turn = max(self._turn, now - BURST * SPACING) + SPACING
        if self._turn <= now:
            self.save(stream)
        else:
            stream.save_by(self._turn)

    async def rest(self) -> None:
        """Saves that can wait let a checkpoint finish first, since a commit would block until it has."""
        if (checkpoint := self.store.checkpoint) and not checkpoint.done():
            await asyncio.shield(asyncio.wrap_future(checkpoint))

    def retry(self) -> bool:
        try:
            self.commit()
        except SaveError:
            return False
        return True

    def commit(self, *streams: Stream, also: Callable[[Transaction], None] | None = None) -> None:
        """Write `streams` and all that is due, or raise SaveError."""
        due, self._due = self._due | {stream.name: stream for stream in streams}, {}
        bookmarks = self._bookmarks.changes()
        try:
            with self.store.transaction() as transaction:
                for stream in due.values():
                    transaction.save(stream.name, stream.detector, msgspec.msgpack.encode(stream.extras()))
                for name, queue in self._queues.items():
                    transaction.update_alerts(name, queue.changes)
                for kind, records in self._records.items():
                    transaction.update_records(kind, records.changes())
                transaction.save_bookmarks(bookmarks)
                self.evidence.write(transaction)
                if also:
                    also(transaction)
        except SaveError as error:
            if self.store.running and not self.problem:
                log.error("saving failed; detection goes on in memory", error=str(error))
            self._due, self.problem = due, str(error)
            self.failures += 1
            for stream in due.values() if self.store.running else ():
                _keep_ids_unique(stream)
            raise
        if self.problem:
            log.info("saving works again")
        self.problem, self.unsynced = None, True
        self._bookmarks.saved(bookmarks)
        self.evidence.saved()
        for queue in self._queues.values():
            queue.saved()
        for records in self._records.values():
            records.saved()
        for stream in due.values():
            stream.save_at, stream.reserved_ids = None, stream.detector.next_ids
            self.store.shelve(stream.name, stream.detector)


def _keep_ids_unique(stream: Stream) -> None:
    """Ids that a restart would not skip are taken from the clock instead, which no other run shares."""
    reserved, ids = stream.reserved_ids, stream.detector.next_ids
    if reserved is None or max(ids[0] - reserved[0], ids[1] - reserved[1]) > RESERVE // 2:
        now = time.time_ns() // 1_000_000
        stream.detector.advance_ids(now, now)
        stream.reserved_ids = stream.detector.next_ids
