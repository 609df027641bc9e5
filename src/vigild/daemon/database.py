"""The SQLite file: its format, and how it is made, checked, opened and copied."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

from vigild.daemon.folder import sync
from vigild.errors import UserError

APPLICATION_ID = int.from_bytes(b"vgld")
# Formats 1 and 2 lack only some tables. Older formats' detectors are upgraded as they are loaded.
VERSION = 4
BOOKMARKS_SINCE = 3
BOOKMARKS = "CREATE TABLE bookmarks (collector TEXT PRIMARY KEY, data BLOB NOT NULL)"
EVIDENCE_SINCE = 3
EVIDENCE = """CREATE TABLE evidence (
    position INTEGER PRIMARY KEY, stream TEXT, incident INTEGER, data BLOB NOT NULL, UNIQUE (stream, incident)
)"""
RECORDS = "CREATE TABLE records (kind TEXT, key TEXT, data BLOB NOT NULL, UNIQUE (kind, key))"
SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
-- The last daemon. `running` is 1 from its start until its clean stop, and `publishing` if it had a broker.
CREATE TABLE daemon (running INTEGER NOT NULL, node TEXT, publishing INTEGER NOT NULL);
INSERT INTO daemon VALUES (0, NULL, 0);
-- A retired stream has no parts, but keeps its row so that its ids are not used again.
-- One that was archived for its silence keeps its `extras` too.
CREATE TABLE streams (
    name TEXT PRIMARY KEY, next_category INTEGER NOT NULL, next_incident INTEGER NOT NULL, extras BLOB
);
-- `data` is in zlib's format, and `digest` is the SHA-256 of what that holds.
CREATE TABLE parts (stream TEXT, name TEXT, digest BLOB NOT NULL, data BLOB NOT NULL, UNIQUE (stream, name));
CREATE TABLE archive (id INTEGER PRIMARY KEY, stream TEXT, digest BLOB NOT NULL, data BLOB NOT NULL);
CREATE TABLE outbox (number INTEGER PRIMARY KEY, raised REAL NOT NULL, message BLOB NOT NULL);
CREATE TABLE history (number INTEGER PRIMARY KEY, raised REAL NOT NULL, message BLOB NOT NULL);
-- Streams that are gone, but whose retained topics are still at the broker.
CREATE TABLE leftovers (stream TEXT PRIMARY KEY);
-- Where each collector's input has got to, in MessagePack.
{BOOKMARKS};
-- Situations, their incidents and outboxes, silences and followed nodes, in MessagePack.
{RECORDS};
-- The curves of resolved incidents. `position` counts the bytes that were ever written here.
{EVIDENCE};
PRAGMA journal_mode = WAL;
"""


class UnusableStateError(UserError):
    exit_code = 78  # EX_CONFIG: starting again will not help.


def damaged(path: Path, cause: object) -> UnusableStateError:
    return UnusableStateError(
        f"{path} is damaged ({cause}) and was left as it is. Move it and any {write_log(path).name} "
        f"elsewhere. Then copy a backup to {path}, or start vigild without one to learn anew."
    )


def write_log(path: Path) -> Path:
    return path.with_name(f"{path.name}-wal")


def create(path: Path) -> None:
    write_log(path).unlink(missing_ok=True)  # It belongs to a file that was moved away.
    with _draft(path) as draft, closing(sqlite3.connect(draft)) as db:
        db.executescript(f"PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; {SCHEMA}")


def _uri(path: Path, mode: str) -> str:
    """`Path.as_uri` would import an HTTP client."""
    return f"file://{quote(bytes(path.absolute()))}?{mode}"


def read(path: Path) -> sqlite3.Connection:
    """Open without writing a byte, not even SQLite's shared memory. Nobody else may be writing."""
    mode = "mode=ro&vfs=unix-none" if write_log(path).exists() else "immutable=1"
    db = sqlite3.connect(_uri(path, mode), uri=True)
    db.execute("PRAGMA locking_mode = EXCLUSIVE")
    return db


def read_shared(path: Path) -> sqlite3.Connection:
    """Open for reading while a daemon may be writing."""
    return sqlite3.connect(_uri(path, "mode=ro"), uri=True)


def write(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(_uri(path, "mode=rw"), uri=True, timeout=0.02)
    try:
        # A commit survives a crash at once, and a power cut after the next sync of the write log.
        db.execute("PRAGMA synchronous = NORMAL")
        # Only a commit far larger than usual has to do the work of `checkpoint` itself.
        db.executescript("PRAGMA wal_autocheckpoint = 4000; PRAGMA journal_size_limit = 4000000")
    except sqlite3.Error:
        db.close()
        raise
    return db


def checkpoint(path: Path) -> None:
    """Move the write log into the file.

    Nothing may commit meanwhile: before SQLite 3.51.3, that can lose a transaction (the WAL-reset bug).
    """
    with suppress(sqlite3.Error), closing(write(path)) as db:  # A failing disk shows in the next commit.
        db.execute("PRAGMA wal_checkpoint(PASSIVE)")


def upgrade(db: sqlite3.Connection, version: int) -> None:
    """Bring an older format up to date, within the open transaction."""
    if version < BOOKMARKS_SINCE:
        db.execute(BOOKMARKS)
        db.execute(RECORDS)
    if version < EVIDENCE_SINCE:
        db.execute(EVIDENCE)
    db.execute(f"PRAGMA user_version = {VERSION}")


def check(db: sqlite3.Connection, path: Path) -> int:
    """Refuse a file that cannot be used, or return its format."""
    (application,) = db.execute("PRAGMA application_id").fetchone()
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if application != APPLICATION_ID:
        raise damaged(path, "it is not a vigild state file")
    if version > VERSION:
        raise UnusableStateError(
            f"{path} was written by a newer vigild (format {version}; this one reads {VERSION}) and was "
            "left as it is. Upgrade vigild, or move the file elsewhere to learn anew."
        )
    (verdict,) = db.execute("PRAGMA integrity_check(1)").fetchone()
    if verdict != "ok":
        raise damaged(path, " ".join(verdict.split()))
    return int(version)


def copy(path: Path, target: Path) -> None:
    """Make a consistent copy in one file, while a daemon may be writing."""
    with _draft(target) as draft:
        with closing(read_shared(path)) as db:
            db.execute("VACUUM INTO ?", (str(draft.absolute()),))
        with closing(sqlite3.connect(draft)) as db:
            # The original goes on issuing ids, so a daemon that starts from the copy skips ahead.
            db.executescript("UPDATE daemon SET running = 1; PRAGMA journal_mode = WAL")


@contextmanager
def _draft(path: Path) -> Iterator[Path]:
    """A private, empty file that takes the name `path` only once it is complete."""
    draft = path.with_name(f".{path.name}.draft")
    draft.unlink(missing_ok=True)
    draft.touch(0o600, exist_ok=False)
    try:
        yield draft
        sync(draft)
        draft.rename(path)
    finally:
        draft.unlink(missing_ok=True)
