"""Read a file piece by piece, whatever its format and compression."""

import csv
import io
import json
import lzma
import re
import shutil
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

import msgspec
import numpy as np
import polars as pl
from xopen import xopen

from vigild.cli.tables.layout import MAX_COLUMNS, Layout, check_width, find_layout
from vigild.collectors.shapes import flatten
from vigild.errors import UserError

BLOCK = 4 << 20  # characters parsed at a time, and the limit for one row
HEAD = 120  # lines in which the header is sought
PARQUET_CELLS = 600_000
REMARKS = (b"#", b"//", b"```")


@contextmanager
def rereadable(path: Path) -> Iterator[Path]:
    """The file itself, or a copy of what comes down a pipe."""
    if path.is_file():
        yield path
        return
    with path.open("rb") as pipe, NamedTemporaryFile() as copy:
        shutil.copyfileobj(pipe, copy)
        copy.flush()
        yield Path(copy.name)


class TableFile:
    """Opening reads the head only. `done` is the share of the file that `frames` has passed."""

    def __init__(self, path: Path, encoding: str) -> None:
        self.path = path
        self.encoding = encoding
        self.done = 0.0
        self.layout: Layout | None = None
        with path.open("rb") as file:
            magic = file.read(4)
        if magic == b"PK\x03\x04":
            raise UserError("this is a zip archive or a workbook: unpack it, or save the sheet as CSV")
        self.parquet = magic == b"PAR1"
        if self.parquet:
            return
        with self._text() as (text, _):
            lines = list(islice(iter(lambda: _line(text), ""), HEAD))
            start = "".join(lines).lstrip()
            if not start:
                raise UserError("the file is empty")
            if "\0" in lines[0]:
                raise UserError("this is not a table in UTF-8: if it is text, name its --encoding")
            if start[0] == "[" and start[1:].lstrip().startswith(("{", "[")):
                raise UserError("this is one JSON array: turn it into JSON Lines with `jq -c '.[]'`")
            if not re.search(r'^\s*\{\s*["}]', "".join(lines[:5]), re.MULTILINE):
                self.layout = find_layout(lines)

    def frames(self, as_text: Collection[str] = ()) -> Iterator[pl.DataFrame]:
        """Columns may differ between frames, in type and, for JSON, in number."""
        if self.layout:
            return self._delimited(self.layout, as_text)
        return map(_flatten, self._parquet() if self.parquet else self._json_lines())

    @contextmanager
    def _text(self) -> Iterator[tuple[IO[str], IO[bytes]]]:
        try:
            with self.path.open("rb") as raw, xopen(raw, "rb", threads=0) as unpacked:
                yield io.TextIOWrapper(unpacked, self.encoding), raw
        except UnicodeError:
            raise UserError(
                f"the file is not in {self.encoding.removesuffix('-sig')}: save it as UTF-8, "
                "or name its encoding, such as --encoding cp1252 or --encoding utf-16"
            ) from None
        except (EOFError, LookupError, csv.Error, lzma.LZMAError, zlib.error) as error:
            raise UserError(str(error)) from None

    def _blocks(self, skip: int = 0, quoted: bool = False) -> Iterator[tuple[int, bytes]]:
        """Whole rows, with the number of the first line."""
        size = self.path.stat().st_size
        with self._text() as (text, raw):
            line = 1 + sum(1 for _ in islice(text, skip))
            while block := text.read(BLOCK) + _line(text):
                if quoted and '"' in block and block.count('"') % 2:
                    block += _rest_of_quote(text)
                self.done = raw.tell() / size
                data = block.encode()
                yield line, data
                line += int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))  # Without the GIL.

    def _delimited(self, layout: Layout, as_text: Collection[str]) -> Iterator[pl.DataFrame]:
        # The first line of a block may be short or empty, so each gets a header that sets the width.
        header = layout.separator.join(map(str, range(len(layout.names)))).encode() + b"\n"

        def parse(block: bytes, numeric: Collection[str]) -> pl.DataFrame:
            schema = {
                str(i): pl.Float64 if name in numeric else pl.String for i, name in enumerate(layout.names)
            }
            frame = pl.read_csv(header + block, separator=layout.separator, schema=schema)
            frame.columns = layout.names
            return frame

        plain = layout.plain - set(as_text)
        for line, block in self._blocks(layout.skip, quoted=True):
            try:
                frame = parse(block, plain)
            except pl.exceptions.PolarsError:
                plain = set()
                try:
                    frame = parse(block, plain)
                except pl.exceptions.PolarsError:
                    frame = _irregular(block, layout, line)
            yield frame

    def _json_lines(self) -> Iterator[pl.DataFrame]:
        for line, block in self._blocks():
            if block.isspace():
                continue
            try:
                frame = _read_json(block)
            except pl.exceptions.PolarsError:
                frame = _read_json(_regular_json(block, line))
            yield frame

    def _parquet(self) -> Iterator[pl.DataFrame]:
        table = pl.scan_parquet(self.path.resolve(), glob=False)
        rows = table.select(pl.len()).collect().item()
        step = max(PARQUET_CELLS // len(table.collect_schema()), 1)
        for frame in table.collect_batches(chunk_size=step):
            self.done += len(frame) / max(rows, 1)
            yield frame


def _line(text: IO[str]) -> str:
    line = text.readline(BLOCK)
    if len(line) == BLOCK:
        raise UserError(f"a line is longer than {BLOCK >> 20} MiB")
    return line


def _rest_of_quote(text: IO[str]) -> str:
    """The lines up to the one that closes an open quote. A stray quote never closes, hence the limit."""
    lines = []
    for line in islice(iter(lambda: _line(text), ""), 1000):
        lines.append(line)
        if line.count('"') % 2:
            break
    return "".join(lines)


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


def _read_json(block: bytes) -> pl.DataFrame:
    # Finding a schema is quadratic in its width, so a few rows get the first chance to be refused.
    for rows in (MAX_COLUMNS + 1, None):
        schema = pl.scan_ndjson(block, infer_schema_length=rows).collect_schema()
        check_width(sum(map(_count_leaves, schema.dtypes())))
    return pl.read_ndjson(block, schema=schema)


def _count_leaves(dtype: object) -> int:
    return sum(_count_leaves(field.dtype) for field in dtype.fields) if isinstance(dtype, pl.Struct) else 1


def _regular_json(block: bytes, first_line: int) -> bytes:
    """Rid JSON of what Polars refuses (NaN, remarks, fields that change shape), or name the line at fault."""
    records = []
    for number, line in enumerate(block.split(b"\n"), first_line):
        if line.strip() and not line.lstrip().startswith(REMARKS):
            try:
                record = json.loads(line, parse_int=lambda text: int(text) if len(text) < 20 else float(text))
                if not isinstance(record, dict):
                    raise ValueError(line[:40].decode(errors="replace"))
                records.append({k: int(v) if type(v) is bool else v for k, v in flatten(record).items()})
            except (ValueError, RecursionError) as error:
                cause = getattr(error, "msg", error)
                raise UserError(f"line {number} is not one JSON object: {cause}") from None
    return msgspec.json.Encoder().encode_lines(records or [{}])


def _flatten(frame: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame({column.name: column for top in frame for column in _leaves(top)})


def _leaves(column: pl.Series) -> Iterator[pl.Series]:
    """Nested values, under the names that the live sources give them."""
    if column.dtype == pl.Struct:
        parts = {name: column.struct.field(name) for name in column.struct.fields}
    elif column.dtype in (pl.List, pl.Array):
        items = column.arr.to_list() if column.dtype == pl.Array else column
        length = items.list.len().fill_null(0).top_k(1).sum()
        check_width(int(length))
        parts = {str(i): items.list.get(i, null_on_oob=True) for i in range(int(length))}
    else:
        yield column
        return
    for name, part in parts.items():
        yield from _leaves(part.alias(f"{column.name}.{name}"))
