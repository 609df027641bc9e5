"""Read a file as a series of frames, whatever its format."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from pathlib import Path

import polars as pl

from vigild.cli.tables.ahead import ahead
from vigild.cli.tables.layout import MAX_COLUMNS, Layout, check_width, find_layout, literal
from vigild.cli.tables.messages import Messages, are_messages, regular_json
from vigild.cli.tables.text import PARQUET, Text, magic
from vigild.errors import UserError

HEAD = 120  # Lines in which the header is sought.
PARQUET_CELLS = 600_000

Part = tuple[pl.DataFrame, float]  # With the share of the file that is done after it.


class TableFile:
    """Opening reads the head only. The rows of a `partial` file hold only the values that were sent."""

    def __init__(self, path: Path, encoding: str) -> None:
        self.layout: Layout | None = None
        self.partial = False
        self.repeats = 0
        self._path = path
        self._text = Text(path, encoding)
        if magic(path) == b"PK\x03\x04":
            raise UserError("this is a zip archive or a workbook: unpack it, or save the sheet as CSV")
        if magic(path) == PARQUET:
            return
        lines = self._text.head(HEAD)
        start = "".join(lines).lstrip()
        if not start:
            raise UserError("the file is empty")
        if "\0" in lines[0]:
            raise UserError("this is not a table in UTF-8: if it is text, name its --encoding")
        self.partial = start[0] in "{[" and len(lines) > (start[0] == "[") and are_messages(lines)
        if self.partial and (start[0] == "{" or start.partition("\n")[0].rstrip().endswith("]")):
            return
        if re.match(r"\[\s*[{\[]", start):
            raise UserError("this is one JSON array: turn it into JSON Lines with `jq -c '.[]'`")
        if not re.search(r'^\s*\{\s*["}]', "".join(lines[:5]), re.MULTILINE):
            self.layout = find_layout(lines)

    def frames(self, as_text: Collection[str] = ()) -> Iterator[Part]:
        """Columns may differ between frames, in type and, for JSON, in number."""
        if self.layout:
            return ahead(self._delimited(self.layout, as_text))
        parts = self._parquet() if magic(self._path) == PARQUET else self._json_lines()
        return ((_flatten(frame), done) for frame, done in ahead(parts))

    def _delimited(self, layout: Layout, as_text: Collection[str]) -> Iterator[Part]:
        # The first line of a block may be short or empty, so each gets a header that sets the width.
        header = layout.separator.join(map(str, range(len(layout.names)))).encode() + b"\n"

        def parse(block: bytes, numeric: Collection[str]) -> pl.DataFrame | None:
            schema = {
                str(i): pl.Float64 if name in numeric else pl.String for i, name in enumerate(layout.names)
            }
            try:
                frame = pl.read_csv(b"".join([header, block]), separator=layout.separator, schema=schema)
            except pl.exceptions.PolarsError:
                return None
            frame.columns = layout.names
            return frame

        plain = layout.plain - set(as_text)
        for block, line, done, balanced in self._text.blocks(layout.skip, quoted=True):
            frame = None
            if balanced:
                frame = parse(block, plain)
                if frame is None and plain:
                    plain = set()
                    frame = parse(block, plain)
            yield _irregular(block, layout, line) if frame is None else frame, done

    def _json_lines(self) -> Iterator[Part]:
        messages = Messages()
        for block, line, done, _ in self._text.blocks():
            if block.isspace():
                continue
            if self.partial:
                block = messages.rows(block, line)
                self.repeats = messages.repeats
            try:
                frame = _read_json(block, line)
            except pl.exceptions.PolarsError:
                frame = _read_json(regular_json(block, line), line)
            yield frame, done

    def _parquet(self) -> Iterator[Part]:
        table = pl.scan_parquet(self._path.resolve(), glob=False)
        rows = table.select(pl.len()).collect().item()
        step = max(PARQUET_CELLS // len(table.collect_schema()), 1)
        passed = 0
        for frame in table.collect_batches(chunk_size=step):
            passed += len(frame)
            yield frame, passed / max(rows, 1)


def _irregular(block: bytes, layout: Layout, first_line: int) -> pl.DataFrame:
    """Read what Polars refuses, such as a quote inside a cell, or name the line that is at fault."""
    width = len(layout.names)
    reader = csv.reader(
        io.StringIO(block.decode()), delimiter=layout.separator, skipinitialspace=True, strict=True
    )
    rows = []
    try:
        for row in reader:
            if any(row[width:]):
                raise csv.Error(f"{len(row)} cells for {width} columns")
            rows.append([cell or None for cell in row[:width]] + [None] * (width - len(row)))
    except csv.Error as error:
        line = first_line + reader.line_num - 1
        raise UserError(f"line {line}: {error}. Check its separators and quotes") from None
    return pl.DataFrame(rows, dict.fromkeys(layout.names, pl.String), orient="row")


def _read_json(block: bytes, line: int) -> pl.DataFrame:
    # Finding a schema is quadratic in its width, so a few rows get the first chance to be refused.
    for rows in (MAX_COLUMNS + 1, None) if line == 1 else (None,):
        schema = pl.scan_ndjson(block, infer_schema_length=rows).collect_schema()
        check_width(sum(map(_count_leaves, schema.dtypes())))
    return pl.read_ndjson(block, schema=schema)


def _count_leaves(dtype: object) -> int:
    return sum(_count_leaves(field.dtype) for field in dtype.fields) if isinstance(dtype, pl.Struct) else 1


def _flatten(frame: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame(
        {literal(name): leaf for top in frame for name, leaf in _leaves(top.name, top.alias("_"))}
    )


def _leaves(name: str, column: pl.Series) -> Iterator[tuple[str, pl.Series]]:
    """Nested values, under the names that the live sources give them."""
    if column.dtype == pl.Struct:
        parts = {part.name: part for part in column.struct.unnest()}
    elif column.dtype in (pl.List, pl.Array):
        items = column.arr.to_list() if column.dtype == pl.Array else column
        length = int(items.list.len().top_k(1).sum())
        check_width(length)
        parts = {str(i): items.list.get(i, null_on_oob=True) for i in range(length)}
    else:
        yield name, column
        return
    for key, part in parts.items():
        yield from _leaves(f"{name}.{key}", part.alias("_"))
