"""The state folder: its files, and the lock that gives it to one process."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from vigild.errors import UserError

DATABASE = "vigild.db"
SOCKET = "control.sock"
LOCK_WAIT = 1.0  # Seconds: a command on a stopped daemon's state holds the lock for a moment.


class InUseError(UserError):
    pass


@contextmanager
def _opened(folder: Path) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Lock the folder itself, which works on a full or read-only disk and ends with the process."""
    deadline = time.monotonic() + LOCK_WAIT
    with _opened(folder) as descriptor:
        while True:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() > deadline:
                    raise InUseError(
                        f"another vigild is using {folder}: stop it, or choose another state folder"
                    ) from None
                time.sleep(0.05)
        yield


@contextmanager
def socket_address(folder: Path) -> Iterator[str]:
    """The control socket, by a path that fits in 108 bytes however deep the folder lies."""
    with _opened(folder) as descriptor:
        yield f"/proc/self/fd/{descriptor}/{SOCKET}"


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
