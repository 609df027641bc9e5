"""Get columns by the names that a user gives."""

from difflib import get_close_matches

import polars as pl

from vigild.errors import UserError


def key(name: str) -> str:
    return name.strip().casefold()


def pick(frame: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    return pl.DataFrame([frame.get_column(name) for name in names])


def find(name: str, frame: pl.DataFrame, required: bool = False) -> pl.Series:
    for candidate in [name] if name in frame else frame.columns:
        if key(candidate) == key(name):
            return frame[candidate]
    if required:
        raise no_column(name, frame.columns)
    return pl.repeat(None, len(frame), dtype=pl.String, eager=True).alias(name)


def no_column(name: str, names: list[str]) -> UserError:
    close = get_close_matches(name, names, 1)
    hint = f"Did you mean {close[0]!r}?" if close else f"The columns are {', '.join(map(repr, names[:12]))}"
    return UserError(f"there is no column {name!r}. {hint}")
