"""Write results so that a failed run leaves the old ones as they were."""

import shutil
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

import polars as pl

from vigild.daemon.message import Message, encode
from vigild.errors import UserError

MOST_WAITING = 8  # Frames.
OWN_WORDS = ("alert", "severity")
LAST_COLUMNS = ("severity", "incident", "taught", "situation")
FORMULA = r"^(\s*[-=+@]|[\t\r])"


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """A place in a folder of its own to write to, which becomes `path` if the block succeeds."""
    if path.is_dir():
        raise UserError(f"{path} is a folder: name a file in it")
    device = is_stdout(path) or (path.exists() and not path.is_file())
    target = path.resolve()
    try:
        scratch = TemporaryDirectory(prefix=".vigild-", dir=None if device else target.parent)
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}") from None
    with scratch as folder:
        draft = Path(folder, "draft")
        yield draft
        if is_stdout(path):
            append(draft, sys.stdout.buffer)
        elif device:
            with path.open("wb") as file:
                append(draft, file)
        else:
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)


def is_stdout(path: Path | None) -> bool:
    return str(path) in ("-", "/dev/stdout")


def append(path: Path, file: IO[bytes]) -> None:
    with path.open("rb") as part:
        shutil.copyfileobj(part, file)


@contextmanager
def verdict_writer(path: Path, header: bool) -> Iterator[Callable[[pl.DataFrame], None]]:
    """Writes each frame in a thread, while the next is being made."""
    writing: list[Future[None]] = []

    def write(verdicts: pl.DataFrame) -> None:
        first = not writing
        if len(writing) == MOST_WAITING:
            writing.pop(0).result()
        writing.append(thread.submit(_write_verdicts, verdicts, file, header and first))

    with path.open("wb") as file, ThreadPoolExecutor(1) as thread:
        yield write
        for waiting in writing:
            waiting.result()


def write_alerts(file: IO[bytes], alerts: list[Message]) -> None:
    """As the daemon would publish them, one on each line."""
    file.writelines(encode(alert) + b"\n" for alert in alerts)


def _write_verdicts(verdicts: pl.DataFrame, file: IO[bytes], header: bool) -> None:
    texts = [column for column in verdicts if column.dtype == pl.String and column.name not in OWN_WORDS]
    risky = [inert(column.name) for column in texts if column.str.contains(FORMULA).any()]
    ids = [pl.when(pl.col(name) > 0).then(name) for name in ("category", "situation")]
    incident = pl.when(pl.col("alert").is_not_null()).then("incident")
    verdicts = verdicts.with_columns(*ids, incident, *risky)
    # These come after `stream`, which programs may know by its position.
    last = [name for name in LAST_COLUMNS if name in verdicts]
    verdicts.select(pl.exclude(last), *last).write_csv(file, include_header=header)


def inert(name: str) -> pl.Expr:
    """A spreadsheet would run text that starts like a formula, unless it starts with an apostrophe."""
    text = pl.col(name)
    risky = text.str.contains(FORMULA) & ~text.str.contains(r"^[-+]?\d+(\.\d+)?$")
    return pl.when(risky).then("'" + text).otherwise(text).alias(name)
