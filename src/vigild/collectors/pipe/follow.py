"""Follow a file as `tail -F` does, and go on after a restart from the line where it stopped."""

import asyncio
import os
import re
import time
from collections.abc import AsyncGenerator
from io import FileIO
from pathlib import Path
from typing import Any, NamedTuple

from vigild.collectors.protocol import Context

CHUNK = 1 << 14
BACKLOG = 1 << 20
PAUSE = 0.05
STALL = 2.0
TAIL = 256  # Bytes by which a place in a file is known again.
PACKED = (".gz", ".xz", ".bz2", ".zst")


class Chunk(NamedTuple):
    """Fewer than `CHUNK` bytes mean that no more wait.

    `old` ones were there before the file was first followed, and `late` ones were written during a restart
    or a stall.
    """

    data: bytes
    old: bool = False
    late: bool = False


Chunks = AsyncGenerator[Chunk]


class Follower:
    def __init__(self, path: Path, context: Context) -> None:
        self._path = path
        self._context = context
        self._bookmark: dict[str, Any] = {} if context.bookmark is None else context.bookmark
        self._read_to = 0

    def passed(self, line: bytes, left: int) -> None:
        """Say that a line was taken, and how many bytes of the latest chunk come after it."""
        self._bookmark["offset"], self._bookmark["line"] = self._read_to - left, line[-TAIL:]

    async def chunks(self) -> Chunks:
        resumed = self._bookmark.get("path") == str(self._path)
        rotated, offset = self._find_place() if resumed else ([], None)
        for path in rotated:
            with FileIO(path) as file:
                self._begin(file, offset or 0)
                while data := self._read(file, CHUNK):
                    yield Chunk(data, late=True)
            offset = 0
            yield Chunk(b"\n", late=True)
        first = True
        while True:
            with FileIO(self._path) as file:
                present = os.fstat(file.fileno()).st_size if first else 0
                self._begin(file, _start_of_backlog(file, present) if offset is None else offset)
                first, offset, seen = False, 0, b""
                while True:
                    replaced = _replaced(self._path, file)
                    # A truncated file may already have grown past this position, so its size proves nothing.
                    if os.pread(file.fileno(), len(seen), file.tell() - len(seen)) != seen:
                        yield Chunk(b"\n")
                        self._begin(file, 0)
                        present, seen = 0, b""
                    backlog = present - file.tell()
                    data = self._read(file, min(backlog, CHUNK) if backlog > 0 else CHUNK)
                    yield Chunk(data, old=backlog > 0 and not resumed, late=backlog > 0 and resumed)
                    if data:
                        seen = (seen + data)[-TAIL:]
                    elif replaced:
                        break
                    else:
                        present, resumed = await _pause(file), True
            yield Chunk(b"\n")

    def _begin(self, file: FileIO, offset: int) -> None:
        self._read_to = file.seek(offset)
        status = os.fstat(file.fileno())
        line = _before(file, offset).removesuffix(b"\n").rpartition(b"\n")[2]
        self._bookmark.update(path=str(self._path), inode=status.st_ino, offset=offset, line=line)

    def _read(self, file: FileIO, size: int) -> bytes:
        data = file.read(size)
        self._read_to += len(data)
        return data

    def _find_place(self) -> tuple[list[Path], int]:
        """The rotated files with unread lines, oldest first, and the offset in the first file to read."""
        inode, offset = self._bookmark["inode"], self._bookmark["offset"]
        if self._path.stat().st_ino == inode and self._holds_place(self._path):
            return [], offset
        rotations = re.compile(rf"{re.escape(self._path.name)}[._-]\d.*")
        files = [
            file
            for file in self._path.parent.iterdir()
            if file != self._path
            and file.is_file()
            and (rotations.fullmatch(file.name) or _inode(file) == inode)
        ]
        files.sort(key=lambda file: file.stat().st_mtime_ns)
        # Renamed, or else copied: by logrotate's copytruncate, or to another disk.
        places = [file for file in files if _inode(file) == inode] + (
            [self._path, *files[::-1]] if offset else []
        )
        place = next(filter(self._holds_place, places), None)
        if place == self._path:
            return [], offset
        unread = files[files.index(place) :] if place else []
        if not place or any(file.suffix in PACKED for file in unread):
            self._context.dropped("unread", f"{self._path} was replaced meanwhile, and lines may be lost")
        return [file for file in unread if file.suffix not in PACKED], offset if place else 0

    def _holds_place(self, path: Path) -> bool:
        offset, line = self._bookmark["offset"], self._bookmark["line"]
        with FileIO(path) as file:
            return path.stat().st_size >= offset and _before(file, offset).removesuffix(b"\n").endswith(line)


async def _pause(file: FileIO) -> int:
    """Wait for more lines. If the process was stalled meanwhile, say how far the file has grown."""
    asleep = time.monotonic()
    await asyncio.sleep(PAUSE)
    return os.fstat(file.fileno()).st_size if time.monotonic() - asleep > STALL else 0


def _inode(path: Path) -> int:
    return path.stat().st_ino


def _before(file: FileIO, offset: int) -> bytes:
    size = min(offset, TAIL + 1)
    return os.pread(file.fileno(), size, offset - size)


def _start_of_backlog(file: FileIO, size: int) -> int:
    """Where the whole lines in the last `BACKLOG` bytes begin."""
    if size <= BACKLOG:
        return 0
    return size - BACKLOG + os.pread(file.fileno(), BACKLOG, size - BACKLOG).find(b"\n") + 1


def _replaced(path: Path, file: FileIO) -> bool:
    """After a rotation, the writer keeps to the old file until it writes to the new one."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return False
    return status.st_size > 0 and not os.path.samestat(status, os.fstat(file.fileno()))
