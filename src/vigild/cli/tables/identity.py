"""Find the columns that say which reading, or whose readings, a row holds."""

from collections.abc import Collection
from typing import Any

import polars as pl

from vigild.cli.tables.order import TIME
from vigild.collectors.shared.fields.words import is_state_name
from vigild.collectors.shared.messages.records import Roles, is_identity, roles_of
from vigild.collectors.shared.messages.senders import LEAST_RETURNS
from vigild.collectors.shared.readings import as_number, is_missing, is_switch
from vigild.errors import UserError

# Rows of several things are mixed if this share of them is no later than some row above.
CLASHING = 0.2
# The share of rows on which a name changes, and the same beside a column that is called "value".
ALTERNATING = 0.75
ALTERNATING_BESIDE_A_VALUE = 0.35
LEAST_ROWS = 3  # Of each thing, on average.


def as_text(column: pl.Series) -> pl.Series:
    """Whole numbers may have been read as floats."""
    cells = column.cast(pl.String).str.strip_chars()
    return cells.str.replace(r"^(\d+)\.0$", "$1").replace("", None)


def typical_row(frame: pl.DataFrame, names: Collection[str]) -> dict[str, Any]:
    """Each column's first value, of the type that it would have in a message."""
    row = {name: _typical(frame[name].drop_nulls().head(100)) for name in names}
    return {name: cell for name, cell in row.items() if cell is not None}


def _typical(column: pl.Series) -> object:
    if column.dtype in (pl.String, pl.Categorical, pl.Enum):
        cell = next((cell for cell in as_text(column) if not is_missing(cell)), None)
        number = as_number(cell.replace(",", ".")) if cell and cell[-1].isdecimal() else None
        return cell if cell is None or number is None else int(cell) if cell.isdecimal() else number
    if column.is_empty() or not column.dtype.is_numeric():
        return column.first() if column.dtype == pl.Boolean else None
    numbers = column.cast(pl.Float64).to_numpy()
    return int(numbers[0]) if all(map(float.is_integer, numbers)) else float(numbers[0])


def find_record(frame: pl.DataFrame, row: dict[str, Any]) -> Roles | None:
    """The columns' roles, if each row holds one value and its name."""
    roles = roles_of(row)
    if not roles.name_of(row):
        return None
    # A `type` that only changes now and then, while time runs on, says what state one thing is in.
    changes = frame.select(pl.struct(roles.names).rle_id().max()).item()
    overlap = TIME in frame and min(_clashes(frame, []), _clashes(frame.reverse(), [])) >= CLASHING * len(
        frame
    )
    return roles if roles.sure or overlap or not 0 < changes < CLASHING * len(frame) else None


def find_stream_columns(
    frame: pl.DataFrame, row: dict[str, Any], within: Collection[str], measured: Collection[str]
) -> list[str]:
    """By their names, as in the live sources, and else by the times that they tell apart.

    Only the columns in `row` are tried. Those `within` already tell rows apart, and the `measured` never do.
    """
    roles, found = roles_of(row), list(within)
    free = [name for name in row if name not in within and name not in measured]
    named = [name for name in (*roles.devices, *roles.parts) if name in free and is_identity(name, row[name])]
    for name in named:
        if _has_several(frame, name, [key for key in found if key in named], sure=name in roles.devices):
            found.append(name)
    texts = [name for name in free if isinstance(row[name], str) and name not in (roles.value, roles.unit)]
    numbers = [name for name in free if type(row[name]) is int and name != roles.value]
    if TIME in frame and (texts or numbers):
        found += _separating(frame, list(dict.fromkeys(named + texts)), found, named)
        _check_numbered(frame, numbers, found)
    if not found:
        values = [name for name in row if type(row[name]) in (int, float)]
        found = [name for name in texts if _names_values(frame, name, values, sure=roles.value in values)][:1]
    return [name for name in found if name not in within]


def _has_several(frame: pl.DataFrame, name: str, within: list[str], *, sure: bool) -> bool:
    def count(values: pl.Expr) -> int:
        return int(frame.select((values.over(within) if within else values).max()).item() or 0)

    cells = pl.col(name).drop_nulls()
    distinct = count(cells.n_unique())
    if distinct < 2 or sure:
        return distinct > 1
    returns = count(cells.rle_id().max()) + 1 - distinct
    return returns >= LEAST_RETURNS and LEAST_ROWS * distinct <= len(frame)


def _clashes(frame: pl.DataFrame, within: list[str]) -> int:
    clash = pl.col(TIME) <= pl.col(TIME).cum_max().shift()
    return int(frame.select((clash.over(within) if within else clash).sum()).item())


def _separating(frame: pl.DataFrame, names: list[str], within: list[str], named: list[str]) -> list[str]:
    """The fewest of these columns that leave no two rows of one thing at one time."""
    before = _clashes(frame, within)
    if before < max(CLASHING * len(frame), LEAST_ROWS):
        return []

    def separate(columns: list[str]) -> bool:
        things = frame.n_unique([*within, *columns]) if columns else len(frame)
        return LEAST_ROWS * things <= len(frame) and _clashes(frame, [*within, *columns]) <= before / 10

    names = [
        name for name in names if name not in within and LEAST_ROWS * frame[name].n_unique() <= len(frame)
    ]
    if alone := [name for name in names if separate([name])]:
        best = min(alone, key=lambda name: (name not in named, frame[name].n_unique()))
        rivals = [
            name for name in alone if name != best and frame.n_unique([best, name]) > frame[name].n_unique()
        ]
        if rivals and best not in named:
            raise UserError(
                f"rows share their times, and either {best!r} or {rivals[0]!r} may say whose they are: "
                "name one with --stream-column"
            )
        return [best]
    if not separate(names):
        return []
    for name in reversed(names):
        if separate(fewer := [other for other in names if other != name]):
            names = fewer
    return names


def _check_numbered(frame: pl.DataFrame, names: list[str], within: list[str]) -> None:
    """A few whole numbers that come round at each time may number things, or be a measurement."""
    if not names or _clashes(frame, within) < max(2 * CLASHING * len(frame), LEAST_ROWS):
        return
    moments = frame.n_unique([TIME, *within])
    for name in names:
        complete = moments >= LEAST_ROWS and moments * frame[name].n_unique() <= 1.2 * len(frame)
        if complete and not _clashes(frame, [*within, name]):
            raise UserError(
                f"rows share their times, and {name!r} may say whose they are: "
                f"pass --stream-column {name}, or --gauge {name} if it is a measurement"
            )


def _names_values(frame: pl.DataFrame, name: str, values: list[str], *, sure: bool) -> bool:
    """A word that changes on most rows, and takes a number's level with it, says whose number that is."""
    words = frame[name]
    if (
        is_state_name(name)
        or is_switch(words.drop_nulls().first())
        or LEAST_ROWS * words.n_unique() > len(frame)
    ):
        return False
    if len(words.rle()) < len(frame) * (ALTERNATING_BESIDE_A_VALUE if sure else ALTERNATING):
        return False
    numbers = (pl.col(value).cast(pl.Float64, strict=False) for value in values)
    return any(frame.select((n - n.mean().over(name)).std() < n.std() / 2).item() for n in numbers)


class OneSender:
    """Guards a file whose first rows were all of one thing against a second thing further down."""

    def __init__(self, frame: pl.DataFrame, row: dict[str, Any]) -> None:
        roles = roles_of(row)
        self._devices = roles.devices
        self._latest = frame[TIME].max() if TIME in frame else None
        self._firsts = {
            name: as_text(frame[name].drop_nulls().head(1))[0]
            for name, cell in row.items()
            if isinstance(cell, str) or (name in roles.devices + roles.parts and is_identity(name, cell))
            if frame[name].drop_nulls().n_unique() == 1
        }

    def check(self, frame: pl.DataFrame) -> None:
        for name in [name for name in self._firsts if name in frame]:
            if len(others := frame.filter(as_text(frame[name]) != self._firsts[name]).head(1)):
                if name in self._devices or (self._latest is not None and others[TIME][0] < self._latest):
                    raise UserError(
                        f"column {name!r} changes far down the file, so it may say whose rows these are: "
                        f"pass --stream-column {name}, or --ignore {name}"
                    )
                del self._firsts[name]
