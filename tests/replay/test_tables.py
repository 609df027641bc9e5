import bz2
import gzip
import json
import lzma
import time
from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from xopen import xopen

from vigild.cli.tables import files
from vigild.cli.tables.options import TableOptions
from vigild.cli.tables.table import Table
from vigild.cli.tables.text import seekable
from vigild.errors import UserError

NAN = np.nan
MOMENTS = [datetime(2024, 1, 12, 22, 30, tzinfo=UTC) + timedelta(hours=i) for i in range(6)]
TIMES = [moment.timestamp() for moment in MOMENTS]
VALUES = {"load": [0.5, 1.25, 1234.5, 2.125, -3.5, 4.0], "users": [3, 4, 1500, 6, 7, 8]}
ROWS = [[f"{moment:%F %T}", str(a), str(b)] for moment, a, b in zip(MOMENTS, *VALUES.values(), strict=True)]
HEADER = ["timestamp", "load", "users"]


def text(rows=ROWS, header=HEADER, separator=","):
    return "".join(separator.join(row) + "\n" for row in ([header] if header else []) + rows)


CLEAN = text()
HEAD, BODY = CLEAN.split("\n", 1)


@pytest.fixture(autouse=True)
def zone(monkeypatch):
    def use(name):
        monkeypatch.setenv("TZ", name)
        time.tzset()

    use("UTC")
    yield use
    monkeypatch.undo()
    time.tzset()


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr("vigild.cli.tables.text.BLOCK", 2000)


class Read:
    def __init__(self, path, **options):
        with seekable(path) as file:
            table = Table(file, TableOptions(**options))
            self.batches = batches = list(table)
        frames = [pl.DataFrame(b.values, b.names, orient="row") for b in batches]
        self.values = pl.concat(frames, how="diagonal").fill_null(NAN).to_dict(as_series=False)
        self.times = None if batches[0].times is None else [t for b in batches for t in b.times.tolist()]
        self.notes = " ".join(table.notes())


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "table [1].dat"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return Read(path, **options)

    return read


def column(*cells, separator=";"):
    return text([[str(1_700_000_000 + i), cell] for i, cell in enumerate(cells)], ["time", "x"], separator)


SAVED_FORMS = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "tabs": text(separator="\t"),
    "bars": text(separator="|"),
    "semicolons": text(separator=";"),
    "decimal commas": text(separator=";").replace(".", ","),
    "thousands points": text(separator=";")
    .replace(".", ",")
    .replace("1234", "1.234")
    .replace("1500", "1.500"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"').replace("1500", '"1,500"'),
    "thousands spaces": CLEAN.replace("1234", "1\xa0234").replace("1500", "1 500"),
    "quoted decimal commas": text([[f'"{cell}"'.replace(".", ",") for cell in row] for row in ROWS]),
    "spaces after separators": text(separator=", "),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": HEAD + "\n" + BODY.replace("\n", ",\n"),
    "title": "Load of web1, January\n\n" + CLEAN,
    "padded title": "Load of web1,,\nExported,2024-02-01,\nRows,6,\n,,\n" + CLEAN,
    "full-width title": "Host,web1,January\n" + CLEAN,
    "separator hint": "sep=;\n" + text(separator=";"),
    "comments": "# made by a logger, version 2, by cron\n" + CLEAN + "# end\n",
    "commented header": "# " + CLEAN,
    "units row": f"{HEAD}\nUTC,%,1/min\n{BODY}",
    "group row": f",system,people\n{CLEAN}",
    "empty rows": CLEAN.replace("\n", "\n\n,,\n  \n"),
    "repeated header": text([*ROWS[:4], HEADER, *ROWS[4:]]),
    "total row": CLEAN + "Total,1238.875,1528\n",
    "row numbers": text([[str(i), *row] for i, row in enumerate(ROWS)], ["", *HEADER]),
    "text column": text([[*row, '"a, ""b""\nc"'] for row in ROWS], [*HEADER, "note"]),
    "quote inside a cell": text(
        [[*row, f'{i}" disk'] for i, row in enumerate(ROWS[:5])] + ROWS[5:], [*HEADER, "n"]
    ),
    "R's spaces": text(
        [[f'"{i}"', f'"{r[0]}"', *r[1:]] for i, r in enumerate(ROWS)], [f'"{h}"' for h in HEADER], " "
    ),
    "digits of a date under an odd name": text(
        [[f"{moment:%Y%m%d%H%M}", *row[1:]] for moment, row in zip(MOMENTS, ROWS, strict=True)],
        ["MD", *HEADER[1:]],
    ),
    "addresses": text([["10.0.0.1", *row] for row in ROWS], ["peer", *HEADER]),
    "time last": text([[*row[1:], row[0]] for row in ROWS], [*HEADER[1:], "taken"]),
    "date and time apart": text([[*row[0].split(), *row[1:]] for row in ROWS], ["Date", "Time", *HEADER[1:]]),
    "second clock": text([[*r, str(t)] for r, t in zip(ROWS, TIMES, strict=True)], [*HEADER, "epoch"]),
    "units in cells": text([[stamp, f"{a} %", f"{b}ms"] for stamp, a, b in ROWS]),
    "other minus signs": CLEAN.replace("-3.5", "\u22123.5"),
    "brackets for minus": CLEAN.replace("-3.5", "(3.5)"),
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "JSON Lines": "\n".join(json.dumps({"ts": t, "load": float(a), "users": int(b)}) for t, a, b in ROWS),
    "JSON with numbers as text": "\n\n".join(json.dumps(dict(zip(HEADER, r, strict=True))) for r in ROWS),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_a_file_as_people_save_it_reads_like_the_clean_one(read, form):
    table = read(SAVED_FORMS[form])
    assert (table.times, table.values) == (TIMES, VALUES)


@pytest.mark.parametrize(
    "form", ["clean", "decimal commas", "text column", "empty rows", "trailing separators"]
)
def test_usual_files_are_not_parsed_in_python(read, monkeypatch, form):
    monkeypatch.delattr(files, "_irregular")
    assert read(SAVED_FORMS[form]).values == VALUES


def test_zstandard_reads_like_the_clean_file(tmp_path):
    with xopen(tmp_path / "a.csv.zst", "w", threads=0) as file:
        file.write(CLEAN)
    assert Read(tmp_path / "a.csv.zst").values == VALUES


@pytest.mark.parametrize("times", [MOMENTS, [m.replace(tzinfo=None) for m in MOMENTS], TIMES])
def test_parquet_reads_like_the_clean_file(tmp_path, monkeypatch, times):
    monkeypatch.setattr(files, "PARQUET_CELLS", 16)
    pl.DataFrame({"time": times, **VALUES, "raw": [b"\xff"] * 6}).write_parquet(tmp_path / "a [1].parquet")
    (tmp_path / "b").write_bytes(gzip.compress((tmp_path / "a [1].parquet").read_bytes()))
    for table in Read(tmp_path / "a [1].parquet"), Read(tmp_path / "b"):
        assert (table.times, table.values) == (TIMES, VALUES)


SPELLINGS = [
    *("%FT%TZ", "%FT%T.000+00:00", "%F %T,000", "%F %T +0000 UTC", "%F %T UTC", "%F %H:%M", "%Y/%m/%d %T"),
    *(
        "%d/%m/%Y %T",
        "%-m/%-d/%Y %-I:%M %p",
        "%m/%d/%y %H:%M",
        "%d.%m.%Y %T",
        "%d.%m.%y %H:%M",
        "%d-%b-%y %T",
    ),
    *("%d %B %Y %T", "%b %d, %Y @ %T.000", "%a, %d %b %Y %T GMT", "%a %b %d %T %Y", "%d/%b/%Y:%T %z"),
    *("%Y%m%d%H%M%S", "%Y%m%dT%H%M%SZ", "%s", "%s.0", "%s000", "%s000000", "%s000000000"),
]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_any_usual_spelling_of_the_time_is_read(read, spelling):
    rows = [[moment.strftime(spelling), *row[1:]] for moment, row in zip(MOMENTS, ROWS, strict=True)]
    table = read(text(rows, separator=";"))
    assert (table.times, table.values) == (TIMES, VALUES)


@pytest.mark.parametrize(
    "name", ["Time", "@timestamp", "_time", "ts", "Time (UTC)", "unix_time", "created_at", "params.ts"]
)
def test_any_usual_name_of_the_time_is_found(read, name):
    assert read(column("1", "2").replace("time", name)).times == [1_700_000_000, 1_700_000_001]


def test_spreadsheet_dates_are_told_from_seconds(read):
    rows = [[f"{t / 86400 + 25569:.8f}", "1"] for t in TIMES]
    assert read(text(rows, ["time", "x"])).times == TIMES
    assert read("time,x\n45303,1\n", time_format="spreadsheet").times == [TIMES[0] // 86400 * 86400]
    assert read("time_ms,x\n0,1\n500,2\n").times == [0, 0.5]


def test_spellings_and_offsets_may_change_between_rows(read):
    stamps = ["2024-01-12T22:30:00Z", "2024-01-13 05:00:00.0+05:30", "2024-01-13 00:30"]
    assert read(text([[stamp, "1"] for stamp in stamps], ["t", "x"])).times == TIMES[:3]


def test_a_time_without_a_zone_is_local_through_the_hour_that_comes_twice(read, zone):
    zone("CET-1CEST,M3.5.0,M10.5.0/3")
    clocks = ["01:30", "02:00", "02:30", "02:00", "02:30", "03:00"]
    start = datetime(2024, 10, 26, 23, 30, tzinfo=UTC).timestamp()
    table = read(text([[f"2024-10-27 {clock}:00", "1"] for clock in clocks], ["time", "x"]))
    assert table.times == [start + 1800 * i for i in range(6)]


def test_the_order_of_day_and_month_is_settled_by_the_whole_file(read, small_blocks):
    moments = [datetime(2024, 2, 1, tzinfo=UTC) + timedelta(hours=i) for i in range(320)]
    table = read(text([[f"{moment:%d/%m/%Y %H:%M}", "1"] for moment in moments], ["time", "x"]))
    assert table.times == [moment.timestamp() for moment in moments]


def test_options_settle_what_the_file_leaves_open(read):
    assert read("time,x\n12/01/2024 22:30,1\n", time_format="day-first").times == TIMES[:1]
    assert read("a,x\n22h30 012 2024,1\n", time_column="A", time_format="%Hh%M %j %Y").times == TIMES[:1]
    assert read('x,y\n"1,234",2\n', decimal=",").values == {"x": [1.234], "y": [2]}
    assert read("°C\n1\n".encode("cp1252"), encoding="cp1252").values == {"°C": [1]}
    assert read(CLEAN.encode("utf-16"), encoding="utf-16").values == VALUES
    assert read(CLEAN, ignore=("t*",)).times == TIMES
    assert read(CLEAN, ignore=("timestamp",)).times is None
    assert list(read(CLEAN, ignore=("u*",)).values) == ["load"]


def test_a_file_needs_neither_times_nor_a_header(read):
    table = read(text([row[1:] for row in ROWS], ["load", "users"]))
    assert (table.times, table.values) == (None, VALUES)
    table = read(text(header=None))
    assert (table.times, list(table.values.values())) == (TIMES, list(VALUES.values()))
    assert read("a,b\n1,5\n2,6\n3,7\na,b\n4,8\nTotal,26\n").values == {"a": [1, 2, 3, 4], "b": [5, 6, 7, 8]}
    assert read("1,5\n2,6\n").values == {"column_1": [1, 2], "column_2": [5, 6]}
    assert read("x\n1,5\n2\n3,5\n").values == {"x": [1.5, 2, 3.5]}
    assert read("0,1,2\n5.5,6.5,7.5\n").values == {"0": [5.5], "1": [6.5], "2": [7.5]}


@pytest.mark.parametrize("names", [["1min", "5min"], ["10.0.0.1", "10.0.0.2"], ["101", "102"]])
def test_names_may_start_with_digits(read, names):
    assert list(read(text(header=["taken", *names])).values) == names


def test_the_header_is_found_below_a_long_preamble(read):
    assert read("key: value\n" * 80 + text(ROWS * 10)).values["users"] == VALUES["users"] * 10


def test_times_of_day_run_on_past_midnight(read):
    assert list(np.diff(read("time,x\n23:59:58,1\n23:59:59,2\n00:00:01,3\n").times)) == [1, 2]


def test_a_measurement_named_like_a_time_is_not_the_clock(read):
    assert read("T,x\n20.5,1\n20.5,2\n20.6,3\n20.9,4\n").times is None
    assert read("time,x\n0.3,1\n0.1,2\n0.4,3\n0.2,4\n").times is None


def test_columns_of_one_name_are_both_read(read):
    assert read("x,x\n1,2\n").values == {"x": [1], "x_2": [2]}


def test_names_are_not_patterns(read):
    assert read('{"*": "1", "^a$": {"^.*$": 2}}').values == {"*_": [1], "^a$.^.*$_": [2]}


def test_what_is_not_a_number_is_missing_and_never_zero(read):
    table = read(column("oops", "1", "", "n/a", "#DIV/0!", "2", "NaN", "ON"))
    np.testing.assert_equal(table.values, {"x": [NAN, 1, NAN, NAN, NAN, 2, NAN, 1]})
    assert "'oops'" in table.notes


def test_a_stray_number_does_not_make_a_text_column_a_feature(read):
    assert read("x,message\n1,ok\n2,ok\n3,404\n").values == {"x": [1, 2, 3]}


@pytest.mark.parametrize(("separator", "half"), [(",", "2.5"), (";", "2,5")])
def test_columns_may_start_empty_or_whole_for_many_rows(read, small_blocks, separator, half):
    table = read(text([["1", "", "n/a"]] * 3000 + [[half] * 3], ["whole", "empty", "absent"], separator))
    assert {name: (len(cells), cells[-1]) for name, cells in table.values.items()} == dict.fromkeys(
        ["whole", "empty", "absent"], (3001, 2.5)
    )


def test_json_fields_may_appear_late_nest_and_change_type(read, small_blocks):
    last = {"a": 2.5, "b": "3", "net": {"rx": 4, "power": [5, 6]}, "up": True, "gone": NAN}
    table = read('{"a": 1, "b": null}\n' * 3000 + json.dumps(last))
    expected = {"a": 2.5, "b": 3, "net.rx": 4, "net.power.0": 5, "net.power.1": 6, "up": 1}
    assert {name: cells[-1] for name, cells in table.values.items()} == expected


def test_a_json_field_may_be_a_number_in_one_row_and_an_object_in_the_next(read):
    table = read('{"a": 1.5, "b": true}\n{"a": {"x": 2}, "b": 3}\n{"a": "unavailable", "b": [4]}\n')
    expected = {"a": [1.5, NAN, NAN], "b": [1, 3, NAN], "a.x": [NAN, 2, NAN], "b.0": [NAN, NAN, 4]}
    np.testing.assert_equal(table.values, expected)


def test_line_ends_in_quotes_may_straddle_blocks(read, small_blocks):
    table = read("x,note\n" + "".join(f'{i},"a\nb\nc"\n' for i in range(1000)))
    assert len(table.batches) > 3
    assert table.values == {"x": list(range(1000))}


@pytest.mark.parametrize("stamp", ["", "1970-01-01 00:00:12"])
def test_a_sample_without_a_time_takes_that_of_the_one_before(read, stamp):
    table = read(CLEAN.replace(ROWS[2][0], stamp))
    assert (table.times, table.values) == ([*TIMES[:2], TIMES[1], *TIMES[3:]], VALUES)


REFUSED = {
    "the file is empty": "\n",
    "no rows of data": HEAD + "\n",
    "no column holds numbers": "a,b\nx,y\n",
    "day-first": "time,x\n01/02/2024 10:00,1\n",
    "--time-format spreadsheet": "time,x\n45303,1\n45304,2\n",
    "'1,234' in column 'x'.*--decimal": 'x,y\n"1,234",2\n',
    "'yesterday' in row 4": CLEAN.replace(ROWS[3][0], "yesterday"),
    "'noon' in row 1": "time,x\nnoon,1\n",
    "'2024-02-31 10:00:00' in row 7": CLEAN + "2024-02-31 10:00:00,1,2\n",
    "line 8: 4 cells for 3 columns": CLEAN + "2024-01-14 10:00:00,1,5,2\n",
    "line 8: .*quotes": CLEAN + '2024-01-14 10:00:00,"1,2\n',
    "line 302: .*quotes": "a,b\n" + "1,2\n" * 300 + '3,"',
    "no column holds numbers to": "time\n2024-01-02\n",
    "in another order": CLEAN + text(header=["timestamp", "users", "load"]),
    "mixes the units kB and W": column("900 kB", "1.2 W"),
    "--encoding cp1252": "°C\n1\n".encode("cp1252"),
    "name its --encoding": CLEAN.encode("utf-16-le"),
    "ended before": gzip.compress(CLEAN.encode(), mtime=0)[:-20],
    "workbook": b"PK\x03\x04",
    "one JSON array": '[\n{"a": 1}]',
    "line 2 is not one JSON object": '{"a": 1}\n{"a": ',
    "more than 1,000 columns": text([["1"] * 1001], [f"c{i}" for i in range(1001)]),
    "more than 5,000 columns": "".join(f'{{"a": {{"k{i}": 1}}}}\n' for i in range(5001)),
    "longer than 4 MiB": "a" * (5 << 20),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_file_that_is_ambiguous_or_broken_is_refused_with_the_cause(read, cause):
    with pytest.raises(UserError, match=cause):
        read(REFUSED[cause])


def test_a_decimal_mark_that_was_guessed_wrong_is_refused(read, small_blocks):
    with pytest.raises(UserError, match="decimal mark changes"):
        read(column(*["1.234"] * 400, *(f"{i},5" for i in range(400))))


def test_a_misspelt_column_gets_a_suggestion(read):
    with pytest.raises(UserError, match="Did you mean 'users'"):
        read(CLEAN, label_column="user")


PIECES = [
    *',;\t"\n\n\n {}[]:#-.',
    "1",
    "2.5",
    "x",
    "time",
    "2024-01-02",
    " 10:00",
    '{"time":',
    "1e999",
    "null",
]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_text_is_read_or_refused(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "fuzz"
    path.write_text(content)
    try:
        batches = list(Table(path, TableOptions()))
    except UserError:
        return
    for batch in batches:
        assert batch.values.shape == (len(batch.stamps), len(batch.names))
        assert batch.times is None or np.isfinite(batch.times).all()


@pytest.mark.parametrize("names", [range(1, 7), "abcdef"])
def test_row_names_without_a_heading_shift_no_column(read, names):
    table = read(text([[f'"{name}"', *row] for name, row in zip(names, ROWS, strict=True)]))
    assert (table.times, table.values) == (TIMES, VALUES)


def test_times_as_row_names_shift_no_column(read):
    table = read(text(header=HEADER[1:]))
    assert (table.times, table.values) == (TIMES, VALUES)


@pytest.mark.parametrize(
    ("cells", "values"),
    [(("900 W", "1.5 kW"), [900, 1500]), (("2 KiB", "1 MiB"), [2, 1024]), (("30 s", "2 min"), [30, 120])],
)
def test_a_column_is_converted_to_its_first_unit(read, cells, values):
    assert read(column(*cells)).values == {"x": values}


@pytest.mark.parametrize(
    ("spelling", "form"),
    [
        ("%b %e %T", None),
        ("%d-%m %T", None),
        ("%m/%d %H:%M", None),
        ("%d.%m. %T", None),
        ("%T %d~%m", "%T %d~%m"),
    ],
)
def test_times_without_a_year_are_in_the_past_and_run_on_over_new_year(read, small_blocks, spelling, form):
    moments = [datetime(2022, 12, 28) + timedelta(hours=i) for i in range(300)]
    table = read(
        text([[moment.strftime(spelling), "1"] for moment in moments], ["time", "x"]), time_format=form
    )
    assert set(np.diff(table.times)) == {3600}
    assert 0 < time.time() - table.times[0] < 372 * 86400


def test_a_leap_day_without_a_year_is_in_a_leap_year(read):
    table = read("time,x\nFeb 28 10:00:00,1\nFeb 29 10:00:00,1\nMar  1 10:00:00,1\n")
    assert list(np.diff(table.times)) == [86400] * 2


@pytest.mark.parametrize("unit", [1, 1000])
def test_unix_times_are_found_under_any_name(read, unit):
    rows = [[*row[1:], f"{t * unit:.0f}"] for t, row in zip(TIMES, ROWS, strict=True)]
    table = read(text(rows, [*HEADER[1:], "Messpunkt"]))
    assert (table.times, table.values) == (TIMES, VALUES)


def test_a_large_counter_is_not_the_time(read):
    assert read("bytes\n1500000000\n1500400000\n1500950000\n1501200000\n").times is None


def test_a_very_long_cell_is_read(read):
    rows = [[*row, "x" * 200_000 * (i == 2)] for i, row in enumerate(ROWS)]
    assert read(text(rows, [*HEADER, "note"])).values == VALUES


def test_a_bare_nan_in_json_is_missing(read):
    table = read('{"a": 1, "b": nan}\n{"a": -inf, "b": 2}\n')
    np.testing.assert_equal(table.values, {"a": [1, NAN], "b": [NAN, 2]})
