"""Find the separator, the column names and the first data row in the head of delimited text."""

import csv
import re
from collections import Counter
from dataclasses import dataclass

from vigild.cli.tables.numbers import MISSING
from vigild.cli.tables.times import is_time_name
from vigild.errors import UserError

MAX_COLUMNS = 5000
# In order of preference: commas also occur inside the numbers of files that use the others.
SEPARATORS = "\t;|,"
VALUE = re.compile(r"[-+\u2212(]?[$\u20ac\u00a3]?[.,]?\d|[A-Z][a-z]{2,8},? (\w+ )?\d+,? (\w+ )?\d{4}")
NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
COMMA_NUMBER = re.compile(r"[-+]?[\d. ]*\d,\d+")
Row = list[str]


@dataclass(frozen=True)
class Layout:
    """`skip` lines come before the data. The columns in `plain` start out as bare numbers."""

    separator: str
    names: list[str]
    skip: int
    plain: set[str]


def find_layout(lines: list[str]) -> Layout:
    separator = max(SEPARATORS, key=lambda separator: _regularity(lines, separator))
    if re.fullmatch(r"[^,\d][^,]*\n(-?\d+(,\d+)?\s*)+", "".join(lines)):
        separator = ";"  # A lone column with decimal commas.
    rows = _split(lines, separator)
    body = list(rows.values())[len(rows) // 2 :]
    width = Counter(map(len, body)).most_common(1)[0][0]
    check_width(max(map(len, rows.values())))
    numeric = [i for i in range(width) if _holds_values([row[i] for row in body if i < len(row)])]

    header = _find_header(rows, numeric or list(range(width)))
    skip = header
    for end, row in rows.items():
        if end > header:
            if any(VALUE.match(cell) and not cell.startswith("1/") for cell in row) or not _wordy(
                row, numeric
            ):
                break
            skip = end  # Units, or a title above data that has no header.

    data = [row for end, row in rows.items() if end > skip]
    names = _distinct(rows.get(header, []), width)
    plain = {
        name
        for i, name in enumerate(names)
        if all(NUMBER.fullmatch(row[i] or "0") for row in data if i < len(row))
    }
    if any(COMMA_NUMBER.fullmatch(cell) for row in data for cell in row):
        plain = set()  # "1.234" may then be a thousand and more.
    return Layout(separator, names, skip, plain)


def check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise UserError(f"there are more than {MAX_COLUMNS:,} columns")


def _split(lines: list[str], separator: str) -> dict[int, Row]:
    """The rows that hold anything, by the line on which they end."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    return {end: row for end, row in rows if any(row)} or {1: [""]}


def _regularity(lines: list[str], separator: str) -> int:
    widths = Counter(len(row) for row in _split(lines, separator).values())
    width, count = widths.most_common(1)[0]
    return count + widths[width - 1] * (width > 2) + widths[width + 1] if width > 1 else 0


def _is_word(cell: str) -> bool:
    return cell.lower() not in MISSING and not VALUE.match(cell)


def _holds_values(cells: list[str]) -> bool:
    return sum(bool(VALUE.match(cell)) for cell in cells) > sum(map(_is_word, cells))


def _wordy(row: Row, numeric: list[int]) -> bool:
    """Whether the row has a word where a value belongs. `-` and `%` are both usual as units."""
    return any(_is_word(row[i]) for i in numeric if i < len(row))


def _find_header(rows: dict[int, Row], numeric: list[int]) -> int:
    """The line of the row that names most columns, or 0 if none does."""
    ranks = {}
    for end, row in rows.items():
        cells = [row[i] for i in numeric if i < len(row) and row[i]]
        words = [cell for cell in cells if not NUMBER.fullmatch(cell) and cell.lower() not in MISSING]
        timed = any(map(is_time_name, row))
        numbered = len(cells) > 2 and cells == [str(i) for i in range(len(cells))] and end == 1
        named = 2 * sum(map(_is_word, words)) >= len(numeric) or timed or numbered
        if (
            named
            and 2 * len(cells) >= len(numeric)
            and not any(re.match(r"\d+[-/.:]\d+[-/.:]\d", c) for c in row)
        ):
            ranks[end] = (not row[0].startswith(("#", "```", "sep=")), len(cells), timed, len(set(row)))
        elif ranks and len(cells) == len(numeric) and not any(map(_is_word, cells)):
            break
    return max(ranks, key=ranks.__getitem__, default=0)


def _distinct(header: Row, width: int) -> list[str]:
    names: list[str] = []
    for number, name in enumerate(header + [""] * (width - len(header)), 1):
        name = " ".join(name.removeprefix("# ").split())
        # pandas and R write the row numbers first, without a name.
        name = name or ("index" if number == 1 and header else f"column_{number}")
        while name in names:
            name += f"_{number}"
        names.append(name)
    return names
