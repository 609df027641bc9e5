"""Detectors and alerts in the state file.

Ids are never reused. While the disk refuses writes a daemon issues ids that it cannot record, so after
any stop but a clean one, every stream skips `RESERVE` ids.
"""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any, Literal, Self

import msgspec

from vigild.daemon import database
from vigild.daemon.folder import DATABASE, locked, sync
from vigild.detection.detector import Detector
from vigild.errors import UserError, reason_of, text_of

RESERVE = 1000
ARCHIVES = 3  # For each stream.
LARGE_PART = 32_768
COMMIT_BYTES = 12_000  # About what a commit writes besides its parts.
CHECKPOINT_BYTES = 1_000_000

Queue = Literal["outbox", "history"]


class Rows(msgspec.Struct):
    """All that the file holds of one stream, for moving it to another."""

    streams: list[tuple[int, int, bytes | None]] = []
    parts: list[tuple[str, bytes, bytes]] = []
    archive: list[tuple[bytes, bytes]] = []

    @property
    def is_dormant(self) -> bool:
        return not self.parts and bool(self.archive) and any(extras for *_, extras in self.streams)


class Pending(msgspec.Struct):
    """The same for the situations, and for all that waits to be sent."""

    records: list[tuple[str, str, bytes]] = []
    outbox: list[tuple[int, float, bytes]] = []


class SaveError(UserError):
    pass


class UnrestorableError(database.UnusableStateError):
    """One stream cannot be restored, though the file is sound."""


@contextmanager
def restoring(name: str) -> Iterator[None]:
    try:
        yield
    except database.UnusableStateError:
        raise
    except Exception as error:  # Stored values can fail in any way, and must cost only their own stream.
        raise UnrestorableError(f"{name!r} cannot be restored: {text_of(error)}") from None


class Store:
    """Holds the folder's lock until it is closed, and writes nothing before the first transaction.

    `running` marks the file as a live daemon's. A `frozen` store takes no lock and must only be read.
    """

    def __init__(self, folder: Path, *, create: bool = False, running: bool = False, frozen: bool = False):
        self.path = folder / DATABASE
        self.running = running
        self.checkpoint: Future[None] | None = None  # The latest.
        self._writing = False
        self._logged = 0
        with ExitStack() as self._exit:
            try:
                self._open(folder, create=create and not frozen, lock=not frozen)
            except (OSError, sqlite3.Error) as error:
                raise UserError(f"cannot open the state in {folder}: {reason_of(error)}") from None
            with self._reading():
                self._version = database.check(self._db, self.path)
                [(unclean, self.node, self.publishing)] = self._db.execute("SELECT * FROM daemon")
            self.skip = RESERVE if unclean else 0
            self._exit = self._exit.pop_all()

    def _open(self, folder: Path, *, create: bool, lock: bool) -> None:
        if create:
            folder.mkdir(0o700, parents=True, exist_ok=True)
        elif not self.path.exists():
            raise UserError(f"there is no state in {folder}")
        if lock:
            self._exit.enter_context(locked(folder))
        if not self.path.exists():
            database.create(self.path)
        shared = not lock and database.write_log(self.path).exists()
        self._db = database.read_shared(self.path) if shared else database.read(self.path)
        self._exit.callback(lambda: self._db.close())
        self._background = self._exit.enter_context(ThreadPoolExecutor(1))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._exit.close()

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, ValueError) as error:
            raise database.damaged(self.path, error) from None

    def _rows(self, query: str, *parameters: object) -> list[Any]:
        with self._reading():
            return self._db.execute(query, parameters).fetchall()

    def names(self) -> list[str]:
        return [name for (name,) in self._rows("SELECT DISTINCT stream FROM parts")]

    def load(self, name: str, *, frozen: bool = False, **options: Any) -> Detector:
        """The stream's detector, or a new one if there is none."""
        rows = self._rows("SELECT name, digest, data FROM parts WHERE stream = ?", name)
        if rows:
            with restoring(name):
                parts = {part: _inflated(digest, data) for part, digest, data in rows}
                detector = Detector.restore(parts, frozen=frozen, **options)
            self.shelve(name, detector)
        else:
            detector = Detector(**options)
        return self._advance(name, detector)

    def shelve(self, name: str, detector: Detector) -> None:
        """Of one that has just been loaded or saved. Only a daemon's streams are many, and live long."""
        if self.running:
            detector.shelve(partial(self._part, name))

    def _part(self, name: str, part: str) -> bytes | None:
        query = "SELECT digest, data FROM parts WHERE stream = ? AND name = ?"
        try:
            row = self._db.execute(query, (name, part)).fetchone()
            return _inflated(*row) if row else None
        except sqlite3.Error as error:
            raise OSError(str(error)) from None
        except ValueError:  # A damaged clip must not keep its stream from being saved.
            return None

    def load_archived(self, name: str, **options: Any) -> Detector:
        rows = self._rows("SELECT digest, data FROM archive WHERE stream = ? ORDER BY id DESC LIMIT 1", name)
        if not rows:
            raise UserError(f"there is no archive of {name!r}")
        with restoring(name):
            detector = Detector.restore(msgspec.msgpack.decode(_inflated(*rows[0])), **options)
        return self._advance(name, detector)

    def _advance(self, name: str, detector: Detector) -> Detector:
        for ids in self._rows("SELECT next_category, next_incident FROM streams WHERE name = ?", name):
            detector.advance_ids(ids[0] + self.skip, ids[1] + self.skip)
        return detector

    def archived(self) -> list[str]:
        return [name for (name,) in self._rows("SELECT DISTINCT stream FROM archive ORDER BY stream")]

    def extras(self, name: str) -> bytes | None:
        return next((data for (data,) in self._rows("SELECT extras FROM streams WHERE name = ?", name)), None)

    def dormant(self, most: int) -> list[str]:
        """The streams that were last archived for their silence, oldest first."""
        rows = self._rows(
            "SELECT name FROM archive JOIN streams ON name = stream "
            "WHERE extras IS NOT NULL AND name NOT IN (SELECT stream FROM parts) "
            "GROUP BY name ORDER BY max(id) DESC LIMIT ?",
            most,
        )
        return [name for (name,) in reversed(rows)]

    @property
    def outdated(self) -> bool:
        """Whether the file is from before bookmarks and records."""
        return self._version < database.BOOKMARKS_SINCE

    def bookmarks(self) -> dict[str, bytes]:
        return {} if self.outdated else dict(self._rows("SELECT * FROM bookmarks"))

    def records(self, kind: str) -> list[tuple[str, bytes]]:
        query = "SELECT key, data FROM records WHERE kind = ? ORDER BY rowid"
        return [] if self.outdated else self._rows(query, kind)

    def evidence(self, stream: str, incident: int) -> bytes | None:
        if self._version < database.EVIDENCE_SINCE:
            return None
        rows = self._rows("SELECT data FROM evidence WHERE stream = ? AND incident = ?", stream, incident)
        return next((data for (data,) in rows), None)

    def alerts(self, queue: Queue) -> list[tuple[int, float, bytes]]:
        return self._rows(f"SELECT number, raised, message FROM {queue} ORDER BY number")

    def export(self, name: str) -> Rows:
        return Rows(
            self._rows("SELECT next_category, next_incident, extras FROM streams WHERE name = ?", name),
            self._rows("SELECT name, digest, data FROM parts WHERE stream = ?", name),
            self._rows("SELECT digest, data FROM archive WHERE stream = ? ORDER BY id", name),
        )

    def pending(self) -> Pending:
        return Pending(self._rows("SELECT * FROM records ORDER BY rowid"), self.alerts("outbox"))

    def leftovers(self) -> set[str]:
        return {name for (name,) in self._rows("SELECT stream FROM leftovers")}

    @contextmanager
    def transaction(self) -> Iterator[Transaction]:
        """All or nothing. After a SaveError the store can still be read, and the next one tries afresh."""
        if self.checkpoint:
            self.checkpoint.result()
        try:
            if not self._writing:
                self._reopen(writing=True)
            with self._db:
                if self.skip:
                    self._db.execute(
                        "UPDATE streams SET next_category = next_category + :n, "
                        "next_incident = next_incident + :n",
                        {"n": self.skip},
                    )
                self._db.execute(
                    "UPDATE daemon SET running = ?, node = ?, publishing = ?",
                    (self.running, self.node, self.publishing),
                )
                if self._version < database.VERSION:
                    database.upgrade(self._db, self._version)
                yield (transaction := Transaction(self._db))
            self.skip, self._version = 0, database.VERSION
        except (OSError, sqlite3.Error) as error:
            with suppress(OSError, sqlite3.Error):  # The disk may be gone altogether.
                self._reopen(writing=False)
            raise SaveError(f"cannot save to {self.path}: {error}") from None
        self._logged += COMMIT_BYTES + transaction.size
        if self._logged > CHECKPOINT_BYTES:
            # It waits for the disk twice. Samples need not, nor the alert that was just committed.
            self._logged, self.checkpoint = 0, self._background.submit(database.checkpoint, self.path)

    def _reopen(self, *, writing: bool) -> None:
        self._db.close()  # First, since closing a file drops every lock that this process has on it.
        self._writing = False
        self._db = (database.write if writing else database.read)(self.path)
        self._writing = writing

    def save(self, name: str, detector: Detector) -> None:
        with self.transaction() as transaction:
            transaction.save(name, detector)

    def sync(self) -> Future[None]:
        """Make all commits survive a power cut, in a thread that nothing but the disk can hold up."""
        return self._background.submit(self._sync)

    def _sync(self) -> None:
        with suppress(OSError):  # A failing disk shows in the next commit.
            sync(database.write_log(self.path))


class Transaction:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.size = 0

    def save(self, name: str, detector: Detector, extras: bytes | None = None) -> None:
        """`extras` is what the daemon keeps beside the detector. None leaves it as it is."""
        parts = detector.snapshot()
        self._db.execute(
            "INSERT INTO streams VALUES (?1, ?2, ?3, ?4) ON CONFLICT (name) DO UPDATE "
            "SET next_category = max(next_category, ?2), next_incident = max(next_incident, ?3), "
            "extras = coalesce(?4, extras)",
            (name, *detector.next_ids, extras),
        )
        stored = dict(self._db.execute("SELECT name, digest FROM parts WHERE stream = ?", (name,)))
        for part, data in parts.items():
            if (digest := sha256(data).digest()) != stored.pop(part, None):
                deflated = _deflated(data)
                self.size += len(deflated)
                self._db.execute(
                    "INSERT INTO parts VALUES (?1, ?2, ?3, ?4) ON CONFLICT (stream, name) DO UPDATE "
                    "SET digest = ?3, data = ?4",
                    (name, part, digest, deflated),
                )
        gone = [(name, part) for part in stored]
        self._db.executemany("DELETE FROM parts WHERE stream = ? AND name = ?", gone)

    def archive(self, name: str, detector: Detector) -> None:
        self._archive(name, detector.snapshot())

    def archive_stored(self, name: str) -> None:
        """Archive a stream that cannot be restored, as it is. A later release may be able to."""
        parts = {}
        for part, data in self._db.execute("SELECT name, data FROM parts WHERE stream = ?", (name,)):
            parts[part] = data
            with suppress(zlib.error, TypeError):
                parts[part] = zlib.decompress(data)
        self._archive(name, parts)

    def _archive(self, name: str, parts: Mapping[str, bytes]) -> None:
        packed = msgspec.msgpack.encode(parts)
        row = (name, sha256(packed).digest(), _deflated(packed))
        self._db.execute("INSERT INTO archive VALUES (NULL, ?, ?, ?)", row)
        self._db.execute(
            "DELETE FROM archive WHERE id IN "
            "(SELECT id FROM archive WHERE stream = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
            (name, ARCHIVES),
        )

    def remove(self, name: str, *, keep_ids: bool, keep_extras: bool = False) -> None:
        self._db.execute("DELETE FROM parts WHERE stream = ?", (name,))
        if not keep_extras:
            self._db.execute("UPDATE streams SET extras = NULL WHERE name = ?", (name,))
        if not keep_ids:
            self._db.execute(
                "DELETE FROM streams WHERE name = ?1 AND name NOT IN (SELECT stream FROM archive)",
                (name,),
            )

    def overwrite(self, name: str, rows: Rows) -> None:
        self._db.execute("DELETE FROM archive WHERE stream = ?", (name,))
        self.remove(name, keep_ids=False)
        for insertion, values in (
            ("streams VALUES (?, ?, ?, ?)", rows.streams),
            ("parts VALUES (?, ?, ?, ?)", rows.parts),
            ("archive VALUES (NULL, ?, ?, ?)", rows.archive),
        ):
            self._db.executemany(f"INSERT INTO {insertion}", [(name, *row) for row in values])
        self.size += sum(len(data) for *_, data in rows.parts)

    def take_on(self, pending: Pending) -> None:
        self._db.executemany("INSERT INTO records VALUES (?, ?, ?)", pending.records)
        self._db.executemany("INSERT INTO outbox VALUES (?, ?, ?)", pending.outbox)

    def mark_leftover(self, name: str, *, present: bool) -> None:
        add, delete = "INSERT OR IGNORE INTO leftovers VALUES (?)", "DELETE FROM leftovers WHERE stream = ?"
        self._db.execute(add if present else delete, (name,))

    def save_bookmarks(self, bookmarks: Mapping[str, bytes]) -> None:
        self._db.executemany("REPLACE INTO bookmarks VALUES (?, ?)", bookmarks.items())

    def save_evidence(self, stream: str, incident: int, data: bytes, room: int) -> None:
        """The oldest goes once all take more than `room` bytes."""
        [(end,)] = self._db.execute("SELECT coalesce(max(position), 0) + ? FROM evidence", (len(data),))
        self._db.execute("REPLACE INTO evidence VALUES (?, ?, ?, ?)", (end, stream, incident, data))
        self._db.execute("DELETE FROM evidence WHERE position <= ?", (end - room,))
        self.size += len(data)

    def update_records(self, kind: str, changes: Iterable[tuple[str, bytes | None]]) -> None:
        for key, data in changes:
            if data is None:
                self._db.execute("DELETE FROM records WHERE kind = ? AND key = ?", (kind, key))
            else:
                self.size += len(data)
                self._db.execute(
                    "INSERT INTO records VALUES (?1, ?2, ?3) ON CONFLICT (kind, key) DO UPDATE SET data = ?3",
                    (kind, key, data),
                )

    def update_alerts(self, queue: Queue, changes: Mapping[int, tuple[float, bytes] | None]) -> None:
        for number, row in changes.items():
            if row:
                self._db.execute(f"REPLACE INTO {queue} VALUES (?, ?, ?)", (number, *row))
            else:
                self._db.execute(f"DELETE FROM {queue} WHERE number = ?", (number,))


def _deflated(data: bytes) -> bytes:
    """Large parts are most of what wears the disk. Small ones are not worth an alert's wait."""
    return zlib.compress(data, level=int(len(data) > LARGE_PART))


def _inflated(digest: bytes, stored: bytes) -> bytes:
    with suppress(zlib.error, TypeError):
        if sha256(data := zlib.decompress(stored)).digest() == digest:
            return data
    raise ValueError("a checksum does not match")
