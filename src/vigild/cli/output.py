"""What commands share in what they print."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import msgspec

Facts = dict[str, Any]


def printable(text: str) -> str:
    r"""Devices choose their own names, which must not steer the terminal.

    >>> print(printable("Küche\x1b[2J\n"))
    Küche\x1b[2J\n
    """
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


def print_rows(rows: Sequence[Sequence[str]]) -> None:
    columns = [list(map(printable, column)) for column in zip(*rows, strict=True)]
    line = "  ".join(f"%-{max(map(len, column))}s" for column in columns)
    print("\n".join([(line % row).rstrip() for row in zip(*columns, strict=True)]))


def print_json(value: Any) -> None:
    print(msgspec.json.format(msgspec.json.encode(value)).decode())


def clock(time: float) -> str:
    return datetime.fromtimestamp(time).isoformat(" ", "seconds")
