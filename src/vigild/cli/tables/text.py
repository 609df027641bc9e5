"""A file's bytes and lines, whatever its compression."""

import io
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, islice
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, NamedTuple

import numpy as np
from xopen import xopen

from vigild.errors import UserError, reason_of

LONGEST_LINE = 4 << 20
BLOCK = 8 << 20  # Characters parsed at a time.
PIECES = 16
PARQUET = b"PAR1"


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise UserError(
            f"the file is not in {getattr(error, 'encoding', 'that encoding')}: save it as UTF-8, "
            "or name its encoding, such as --encoding cp1252 or --encoding utf-16"
        ) from None
    except Exception as error:  # Each decompressor has errors of its own.
        raise UserError(reason_of(error)) from None


def magic(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4)


@contextmanager
def seekable(path: Path) -> Iterator[Path]:
    """The file itself, or a copy if it is a pipe or Parquet that was compressed as a whole."""

    def copy(source: IO[bytes]) -> Path:
        file = stack.enter_context(NamedTemporaryFile())  # noqa: SIM115
        shutil.copyfileobj(source, file)
        file.flush()
        return Path(file.name)

    with ExitStack() as stack:
        with _reading():
            if not path.is_file():
                path = copy(stack.enter_context(path.open("rb")))
            if magic(path) != PARQUET:
                with xopen(path, "rb", threads=0) as unpacked:
                    if unpacked.read(4) == PARQUET:
                        path = copy(stack.enter_context(xopen(path, "rb", threads=0)))
        yield path


class Block(NamedTuple):
    """Whole rows in UTF-8, from this `line` on. `done` is the share of the file that ends with them."""

    data: bytes
    line: int
    done: float
    balanced: bool  # Its quotes come in pairs.


class Text:
    def __init__(self, path: Path, encoding: str) -> None:
        self._path = path
        self._encoding = encoding

    def head(self, lines: int) -> list[str]:
        with self._opened() as (text, _):
            return list(islice(_lines(text), lines))

    def blocks(self, skip: int = 0, quoted: bool = False) -> Iterator[Block]:
        size = self._path.stat().st_size
        with self._opened() as (text, raw):
            line = 1 + sum(1 for _ in islice(text, skip))
            while True:
                # Small pieces are recoded and searched within the cache, and joined without the GIL.
                pieces = (text.read(BLOCK // PIECES) for _ in range(PIECES))
                parts, quotes = [], 0
                for piece in chain(pieces, islice(_lines(text), 1)):
                    parts.append(piece.encode())
                    quotes += piece.count('"') if quoted and '"' in piece else 0
                rest = _rest_of_quote(text) if quotes % 2 else ""
                if not (data := b"".join([*parts, rest.encode()])):
                    return
                yield Block(data, line, raw.tell() / size, (quotes + rest.count('"')) % 2 == 0)
                line += int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))  # Without the GIL.

    @contextmanager
    def _opened(self) -> Iterator[tuple[IO[str], IO[bytes]]]:
        with _reading(), self._path.open("rb") as raw, xopen(raw, "rb", threads=0) as unpacked:
            yield io.TextIOWrapper(unpacked, self._encoding), raw


def _lines(text: IO[str]) -> Iterator[str]:
    while line := text.readline(LONGEST_LINE):
        if len(line) == LONGEST_LINE:
            raise UserError(f"a line is longer than {LONGEST_LINE >> 20} MiB")
        yield line


def _rest_of_quote(text: IO[str]) -> str:
    """The lines up to the one that closes an open quote. A stray quote never closes, hence the limit."""
    lines = []
    for line in islice(_lines(text), 1000):
        lines.append(line)
        if line.count('"') % 2:
            break
    return "".join(lines)
