"""What commands share in their options and in what they print."""

from datetime import datetime
from typing import Annotated, Any

from cyclopts import Parameter

Flag = Annotated[bool, Parameter(negative="")]
Json = Annotated[bool, Parameter(negative="", help="Print the result as JSON.")]
Facts = dict[str, Any]


def print_rows(rows: list[list[str]]) -> None:
    # Devices choose their own names, which must not steer the terminal.
    rows = [[cell if cell.isprintable() else repr(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    print("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows))


def clock(time: float) -> str:
    return datetime.fromtimestamp(time).isoformat(" ", "seconds")
