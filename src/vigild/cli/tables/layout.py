"""Find the separator, the column names and the first data row in the head of delimited text."""

import csv
import re
from collections import Counter
from dataclasses import dataclass

from vigild.cli.tables.clocks import CLOCK, DATE, is_time_name
from vigild.cli.tables.numbers import MISSING, SWITCHES
from vigild.cli.tables.text import LONGEST_LINE
from vigild.collectors.shared.fields.units import UNIT
from vigild.errors import UserError

MAX_COLUMNS = 5000
# In order of preference: commas also occur inside the numbers of files that use the others.
SEPARATORS = "\t;|,"
PLAIN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
COMMA_NUMBER = re.compile(r"[-+]?[\d. ]*\d,\d+")
SHAPE = re.compile(
    r"(?P<number>(?!\d+\.\d+\.\d+(\.|$))[-+\u2212(]?[$€£]?[.,]?\d[\d.,'\s]*(e[-+]?\d+)?[-)]?$)"
    rf"|(?P<time>{DATE}|{CLOCK})|(?P<measure>[-+]?[\d.,]+\s?\D+$)",
    re.IGNORECASE,
)
UNITS_CELL = re.compile(rf"{UNIT}|[(\[].*[)\]]$|\w+/\w+$|(?i:units?|seconds|count)$")
Row = list[str]

csv.field_size_limit(LONGEST_LINE)


@dataclass(frozen=True)
class Layout:
    """`skip` lines come before the data. The columns in `plain` start out as bare numbers."""

    separator: str
    names: list[str]
    skip: int
    plain: set[str]


def find_layout(lines: list[str]) -> Layout:
    separator = max(SEPARATORS, key=lambda separator: _regularity(_split(lines, separator)))
    if re.fullmatch(r"[^,\d][^,\n]*\n+(-?\d+(,\d+)?\s+)+", "".join(lines) + "\n"):
        separator = ";"  # A lone column with decimal commas.
    if re.fullmatch(r'"[^"]*"( "[^"]*")+\s*', lines[0]):
        separator = " "  # As R writes tables.
    rows = _split(lines, separator)
    check_width(max(map(len, rows.values())))
    width, shapes = _width(rows), _column_shapes(_body(rows))

    headings = _headings(rows, shapes)
    header = max(headings, key=lambda end: _rank(rows[end], end), default=0)
    if header and 2 * len(rows[header]) <= width and not any(map(is_time_name, rows[header])):
        header = 0  # A title.
    skip = header
    for end in headings:
        if end > header and (not header or _has_units(rows[end])):
            skip = end

    data = [row for end, row in rows.items() if end > skip]
    names = rows.get(header, [])
    names = _distinct(["", *names] if _has_row_names(names, data) else names, width)
    plain = {
        name for i, name in enumerate(names) if all(PLAIN.fullmatch(_cell(row, i) or "0") for row in data)
    }
    if any(COMMA_NUMBER.fullmatch(cell) for row in data for cell in row if "," in cell):
        plain = set()  # "1.234" may then be a thousand and more.
    return Layout(separator, names, skip, plain)


def check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise UserError(f"there are more than {MAX_COLUMNS:,} columns")


def literal(name: str) -> str:
    """Polars would take these names for patterns."""
    return f"{name}_" if re.fullmatch(r"\*|\^.*\$", name) else name


def _split(lines: list[str], separator: str) -> dict[int, Row]:
    """The rows that hold anything, by the line on which they end."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except csv.Error:
        rows = []  # With the wrong separator, a wide row is one huge cell.
    return {end: row for end, row in rows if any(row)} or {1: [""]}


def _body(rows: dict[int, Row]) -> list[Row]:
    """Rows that are surely below the header."""
    return list(rows.values())[len(rows) // 2 :][-20:]


def _width(rows: dict[int, Row]) -> int:
    return Counter(map(len, _body(rows))).most_common(1)[0][0]


def _regularity(rows: dict[int, Row]) -> int:
    width = _width(rows)
    return sum(len(row) > 1 and abs(len(row) - width) <= 1 for row in rows.values()) * (width > 1)


def _cell(row: Row, column: int) -> str:
    return row[column] if column < len(row) else ""


def _shape(cell: str) -> str | None:
    if cell.lower() in MISSING:
        return None
    match = SHAPE.match(SWITCHES.get(cell.lower(), cell[:100]))
    return match.lastgroup if match else "word"


def _column_shapes(body: list[Row]) -> dict[int, str]:
    """The usual shape of the cells, for each column that is not made of words."""
    shapes = {}
    for column in range(max(map(len, body))):
        counts = Counter(filter(None, (_shape(_cell(row, column)) for row in body)))
        if counts and (shape := counts.most_common(1)[0][0]) != "word":
            shapes[column] = shape
    return shapes


def _is_data(row: Row, shapes: dict[int, str]) -> bool:
    found = {column: shape for column in shapes if (shape := _shape(_cell(row, column)))}
    fitting = [shape for column, shape in found.items() if shape == shapes[column]]
    if "time" in fitting:
        return True
    if any(shapes[column] == "time" or is_time_name(row[column]) for column in found):
        return False
    return 2 * len(fitting) > len(found) or not any(map(_shape, row))


def _headings(rows: dict[int, Row], shapes: dict[int, str]) -> list[int]:
    """The rows that are not data, up to the first three in a row that are."""
    numbered = [
        cell for cell in next(iter(rows.values())) if cell
    ]  # As pandas names columns that have no names.
    if not shapes or (len(numbered) > 2 and numbered == list(map(str, range(len(numbered))))):
        return [max(list(rows)[:10], key=lambda end: len(rows[end]))]
    headings, run = [], 0
    for end, row in rows.items():
        run = run + 1 if _is_data(row, shapes) else 0
        if run == 3:
            break
        if not run:
            headings.append(end)
    return headings


def _has_row_names(header: Row, data: list[Row]) -> bool:
    """R gives each row a name, and the header no cell for it."""
    if not header or not data or any(len(row) != len(header) + 1 for row in data):
        return False
    firsts = [row[0] for row in data]
    if not any(row[-1] for row in data) or len(set(firsts)) < len(firsts):
        return False
    if is_time_name(header[0]):  # It is the time that the name must stand over.
        return _shape(data[0][0]) != "time" and (_shape(data[0][1]) == "time" or len(firsts[0]) < 9)
    return all(cell.isdecimal() or _shape(cell) != "number" for cell in firsts)


def _has_units(row: Row) -> bool:
    return any(UNITS_CELL.match(cell) for cell in row if _shape(cell))


def _rank(row: Row, end: int) -> tuple[int, ...]:
    """The header is fuller than a title, and nearer to the data."""
    words = [cell for cell in row if _shape(cell) not in (None, "number", "time")]
    remark = row[0].startswith(("#", "```", "sep="))
    return len(set(words)) - remark, any(map(is_time_name, row)), not _has_units(row), end


def _distinct(header: Row, width: int) -> list[str]:
    names: list[str] = []
    for number, name in enumerate(header + [""] * (width - len(header)), 1):
        name = " ".join(name.removeprefix("# ").split())
        # pandas and R write the row numbers first, without a name.
        name = literal(name) or ("index" if number == 1 and header else f"column_{number}")
        while name in names:
            name += f"_{number}"
        names.append(name)
    return names
