"""Turn cells into numbers, however they are spelled."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import polars as pl

from vigild.collectors.shared import readings
from vigild.collectors.shared.fields.units import UNIT, factor
from vigild.errors import UserError

MISSING = readings.MISSING | {
    *("-", "--", "?", "na", "nan", "nil", "undefined", "\\n", "no data", "bad", "inf", "-inf", "+inf"),
    *("infinity", "-infinity", "#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"),
}
ALSO_STATES = ("none", "bad")  # Missing among numbers, but not among words.
SWITCHES = {word: str(int(value)) for word, value in readings.SWITCHES.items()}
EXPONENT = r"([eE][-+]?\d+)?"
POINT = rf"^[-+]?([1-9]\d{{0,2}}(,\d{{2,3}})*,\d{{3}}|\d*)(\.\d*)?{EXPONENT}$"
COMMA = rf"^[-+]?([1-9]\d{{0,2}}(\.\d{{3}})+|\d*)(,\d+)?{EXPONENT}$"


@dataclass
class Tally:
    """What a column has held so far."""

    numbers: int = 0
    words: int = 0
    example: str = ""
    unit: str | None = None
    converted: bool = False


class Numbers:
    """Reads the successive frames of one file. `mark` is its decimal mark, once known."""

    def __init__(self, mark: str | None, semicolons: bool) -> None:
        self.mark = mark
        self.tallies: dict[str, Tally] = {}
        self._told = mark is not None
        self._semicolons = semicolons

    def read(self, frame: pl.DataFrame) -> tuple[pl.DataFrame, dict[str, pl.Series]]:
        """The same columns as floats, with null for what is no number, and the text of those with words."""
        columns = {column.name: self._cast(column) for column in frame}
        spellings = {
            name: _spellings(column) for name, column in columns.items() if column.dtype == pl.String
        }
        if not self._told and (spellings or not self.mark):
            self._settle_mark(
                spellings, [column for column in columns.values() if column.dtype == pl.Float64]
            )
        texts = {}
        for name, column in columns.items():
            if name in spellings:
                columns[name], texts[name] = self._convert(column, spellings[name])
            else:
                self.tallies[name].numbers += column.count()
        return pl.DataFrame(columns), {name: text for name, text in texts.items() if self.tallies[name].words}

    def _cast(self, column: pl.Series) -> pl.Series:
        """Floats, or text if the cells need a closer look."""
        tally = self.tallies.get(column.name) or self.tallies.setdefault(column.name, Tally())
        if column.dtype == pl.Float64:
            return column
        if column.dtype.is_numeric() or column.dtype in (pl.Boolean, pl.Null):
            return column.cast(pl.Float64)
        if column.dtype not in (pl.String, pl.Categorical, pl.Enum):
            return pl.repeat(None, len(column), dtype=pl.Float64, eager=True)
        column = cells = column.cast(pl.String)
        if tally.words > tally.numbers or (self.mark != "." and column.str.contains(".", literal=True).any()):
            return column
        if self.mark == ",":
            cells = column.str.replace(",", ".", literal=True)
        numbers = cells.cast(pl.Float64, strict=False)
        if numbers.count() < column.count():
            rest = column.filter(numbers.is_null()).drop_nulls().unique()
            if not all(cell.lower() in MISSING for cell in rest):
                return column
        return numbers

    def _settle_mark(self, spellings: dict[str, pl.DataFrame], floats: list[pl.Series]) -> None:
        """Let the numbers that can be read in one way only decide those like 1,234."""
        votes: Counter[str] = Counter()
        doubtful = {}
        for name, cells in spellings.items():
            votes["."] += len(cells.filter(point=True, comma=False))
            votes[","] += len(cells.filter(point=False, comma=True))
            for mark in ".,":
                both = cells.filter("point", "comma", pl.col("digits").str.contains(mark, literal=True))
                if len(both):
                    doubtful[mark] = f"{both['cell'][0]!r} in column {name!r}"
        if votes[","] or not self.mark:
            votes["."] += sum(int((np.modf(column.to_numpy())[0] > 0).sum()) for column in floats)
        advice = "Pass --decimal . or --decimal ,"
        if votes.total():
            mark = votes.most_common(1)[0][0]
            if self.mark not in (None, mark) and votes[mark] > 100:
                raise UserError(f"the decimal mark changes from {self.mark!r} to {mark!r} partway. {advice}")
            self.mark = self.mark or mark
        elif doubtful and not self.mark:
            if "," in doubtful and not self._semicolons:
                raise UserError(
                    f"{doubtful[',']} may have a decimal comma or a thousands separator. {advice}"
                )
            self.mark = "," if "," in doubtful else "."

    def _convert(self, column: pl.Series, spellings: pl.DataFrame) -> tuple[pl.Series, pl.Series]:
        digits = pl.col("digits")
        is_comma = pl.col("comma") & (~pl.col("point") | (self.mark == ","))
        cells = spellings.with_columns(
            number=pl.when(is_comma)
            .then(digits.str.replace_many([".", ","], ["", "."]))
            .when("point")
            .then(digits.str.replace_all(",", "", literal=True))
            .cast(pl.Float64, strict=False)
        ).with_columns(word=pl.col("number").is_null() & ~pl.col("missing"))
        rows = column.to_frame("cell").join(cells, "cell", "left", maintain_order="left")

        lower = pl.col("text").str.to_lowercase()
        texts = rows.select(
            pl.when(pl.col("missing") & ~lower.is_in(ALSO_STATES))
            .then(pl.lit(""))
            .when(pl.col("number").is_null() | lower.is_in(list(SWITCHES)))
            .then(pl.col("cell").str.strip_chars(' \t"'))
        ).to_series()

        # A stray "404" in a column of messages is no measurement. Only the rows so far may decide that.
        tally = self.tallies[column.name]
        numbers = rows["number"].is_not_null().cast(pl.Int64).cum_sum() + tally.numbers
        words = rows["word"].fill_null(False).cast(pl.Int64).cum_sum() + tally.words
        if words[-1] and not tally.words:
            tally.example = rows.filter("word")["cell"][0][:30]
        tally.numbers, tally.words = numbers[-1], words[-1]
        rows = rows.with_columns(number=pl.when(numbers >= words).then("number"))

        return self._in_one_unit(column.name, rows), texts

    def _in_one_unit(self, name: str, rows: pl.DataFrame) -> pl.Series:
        """The numbers in the first unit that the column had."""
        tally, factors = self.tallies[name], {}
        for unit in rows.drop_nulls("number")["unit"].drop_nulls().unique(maintain_order=True):
            tally.unit = tally.unit or unit
            factors[unit] = factor(unit, tally.unit or unit)
            if factors[unit] is None:
                raise UserError(
                    f"column {name!r} mixes the units {tally.unit} and {unit}: "
                    "export bare numbers, or --ignore it"
                )
        if all(size == 1 for size in factors.values()):
            return rows["number"]
        tally.converted = True
        return rows["number"] * rows["unit"].replace_strict(factors, default=1.0, return_dtype=pl.Float64)


def _spellings(column: pl.Series) -> pl.DataFrame:
    """Each distinct cell with its bare digits, and whether they suit a decimal point and a decimal comma."""
    text, digits = pl.col("text"), pl.col("digits")
    return (
        column.drop_nulls()
        .unique(maintain_order=True)
        .to_frame("cell")
        .lazy()
        .with_columns(text=pl.col("cell").str.normalize("NFKC").str.strip_chars(' \t"'))
        .with_columns(
            missing=text.str.to_lowercase().is_in(MISSING),
            unit=text.str.extract(UNIT),
            digits=text.str.replace(UNIT, "")
            .str.to_lowercase()
            .replace(SWITCHES)
            .str.replace_many(["\u2212", "\u2013", "$", "€", "£"], ["-", "-", "", "", ""])
            .str.replace_all(r"[ '\u2019](\d{3})", "$1")
            .str.replace(r"^\((.+)\)$|^(.+)-$", "-$1$2")
            .str.strip_chars(),
        )
        .with_columns(point=digits.str.contains(POINT), comma=digits.str.contains(COMMA))
        .collect()
    )
