"""Turn a long table, with a row for each value, into one with a column for each name."""

from collections.abc import Iterator

import polars as pl

from vigild.cli.tables.identity import as_text
from vigild.cli.tables.layout import check_width, literal
from vigild.cli.tables.order import PART_CELLS, TIME
from vigild.collectors.shared.fields.units import SIZES, Units
from vigild.collectors.shared.messages.records import Roles, is_bad

# Beside TIME, the columns that are no cells of the file.
STAMP, STREAM, LABEL = "\0stamp", "\0stream", "\0label"
NAME, VALUE, SAMPLE = "\0name", "\0value", "\0sample"


class LongTable:
    """Values of one stream and one second make a sample, in which a null means "not sent"."""

    def __init__(self, roles: Roles) -> None:
        self.roles = roles
        self.nameless = 0  # Rows.
        self._units = Units()

    def widen(self, frame: pl.DataFrame) -> Iterator[pl.DataFrame]:
        rows = self._named_values(frame)
        self.nameless += len(frame) - len(rows)
        check_width(names := rows[NAME].n_unique())
        moment = [pl.col(TIME).floor()] if TIME in rows else []
        moment += [pl.col(STREAM)] if STREAM in rows else []
        turn = pl.int_range(pl.len()).over(*moment, NAME)
        rows = rows.with_columns(turn.alias(SAMPLE), pl.int_range(pl.len()).alias("row"))
        rows = rows.with_columns(pl.col("row").min().over(*moment, SAMPLE).rank("dense").alias(SAMPLE))
        beside = pl.col(name for name in (TIME, STAMP, STREAM, LABEL) if name in rows).drop_nulls().last()
        step = max(PART_CELLS // max(names, 1), 1)
        rows = rows.sort(SAMPLE, maintain_order=True).with_columns(part=pl.col(SAMPLE) // step)
        for part in rows.partition_by("part") if len(rows) else ():
            values = part.pivot(NAME, index=SAMPLE, values=VALUE, maintain_order=True)
            own = part.group_by(SAMPLE, maintain_order=True).agg(beside)
            yield values.hstack(own.drop(SAMPLE)).drop(SAMPLE)

    def _named_values(self, frame: pl.DataFrame) -> pl.DataFrame:
        roles = self.roles
        keys = [key for key in (*roles.names, roles.unit, roles.quality) if key and key in frame]
        if not keys or not roles.value or roles.value not in frame:
            return pl.DataFrame(schema={NAME: pl.String, VALUE: pl.Float64})
        cells = pl.DataFrame([as_text(frame[key]) for key in keys])
        kinds = cells.unique(maintain_order=True)
        meanings = pl.DataFrame(
            [self._meaning(fields) for fields in kinds.iter_rows(named=True)],
            {NAME: pl.String, "\0unit": pl.String, "\0bad": pl.Boolean},
            orient="row",
        )
        cells = cells.join(kinds.hstack(meanings), keys, "left", nulls_equal=True, maintain_order="left")
        value, unit = pl.lit(frame[roles.value]), pl.col("\0unit")
        if frame[roles.value].dtype.is_numeric() and not meanings["\0unit"].count():
            value = pl.when(~pl.col("\0bad")).then(value.cast(pl.Float64)).fill_null(float("nan"))
        else:  # The reader of numbers converts the units that it finds in cells.
            value = value.cast(pl.String)
            value = pl.when(value.str.contains(r"\d$")).then(value + unit.fill_null("")).otherwise(value)
            value = pl.when(~pl.col("\0bad")).then(value).fill_null("")
        own = [frame[name] for name in (TIME, STAMP, STREAM, LABEL) if name in frame]
        return cells.select(NAME, value.alias(VALUE), *own).drop_nulls(NAME)

    def _meaning(self, fields: dict[str, str | None]) -> tuple[str | None, str | None, bool]:
        """The feature, the unit if it is one that can be converted, and whether the quality is bad."""
        name, unit = self.roles.label(fields), fields.get(self.roles.unit or "")
        if name and unit:
            name, _ = self._units.place(name, unit)
        bad = is_bad(fields.get(self.roles.quality or ""))
        return name and literal(name), f" {unit}" if unit in SIZES else None, bad
