import json
import os
import pty
import subprocess
import tracemalloc
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

import jsonschema
import numpy as np
import pytest

from tests.daemons import PIPED, VIGILD, daemon, vigild
from vigild import Detector
from vigild.daemon.store import Store
from vigild.errors import UserError


def verdicts(rows):
    return [(row["category"], row["score"], row["alert"], row["label"]) for row in rows]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_output_is_what_the_detector_says(replay):
    columns = replay.upset()
    rows = replay(replay.write("a.csv", **columns), "--warmup", 200)
    expected = Detector(warmup=200).observe_many(np.c_[columns["a"], columns["b"]], columns["time"] * 1.0)

    assert ",".join(rows[0]) == "timestamp,category,score,alert,label,severity,incident,situation"
    assert [int(row["timestamp"]) for row in rows] == list(columns["time"])
    assert [int(row["category"]) if row["category"] else None for row in rows] == list(expected.category)
    assert [row["alert"] or None for row in rows] == list(expected.alert)
    assert [float(row["score"]) for row in rows] == pytest.approx(expected.score, rel=1e-6)
    assert "new_category" in expected.alert[600:630]
    shown = {i: (row["severity"], row["incident"]) for i, row in enumerate(rows) if row["incident"]}
    assert shown == {i: (alert.severity, str(alert.incident)) for i, alert in expected.alerts}


def test_the_summary_counts_incidents_per_day_after_the_warmup(replay):
    replay(replay.write("a.csv", **replay.upset()), "--warmup", "3h")
    [stream] = replay.summary["streams"]
    assert (stream["samples"], stream["features"], stream["pages"]) == (900, ["a", "b"], 1)
    assert stream["pages_per_day"] == pytest.approx(2, rel=0.02)


def test_the_summary_says_when_the_warmup_never_ended(replay):
    replay(replay.write("a.csv", **replay.upset(50)))
    assert replay.summary["streams"][0]["warmup_lacks"]


def test_repeated_and_backward_times_keep_their_rows_and_order(replay):
    times = [1_700_000_000 + step for step in (0, 0, 5, 3, 3, -900, 7)]
    rows = replay(replay.write("a.csv", time=times, a=range(7)), "--warmup", 2)
    assert [int(row["timestamp"]) for row in rows] == times
    assert "earlier than the row before: 2" in replay.summary["notes"][0]


def test_a_row_depends_neither_on_later_rows_nor_on_the_size_of_blocks(replay, monkeypatch):
    columns = {"late": [""] * 700 + [3.5, 4.5] * 100, **replay.upset(), "text": ["x"] * 800 + [1] * 100}
    whole = replay(replay.write("a.csv", **columns), "--warmup", 200)
    start = replay.write("b.csv", **{name: cells[:650] for name, cells in columns.items()})
    assert replay(start, "--warmup", 200) == whole[:650]
    monkeypatch.setattr("vigild.cli.tables.text.BLOCK", 3000)
    assert replay("a.csv", "--warmup", 200) == whole


def test_memory_does_not_grow_with_the_rows(replay, monkeypatch):
    monkeypatch.setattr("vigild.cli.tables.text.BLOCK", 10_000)

    def peak(rows):
        name = replay.write("a.csv", **replay.upset(rows))
        tracemalloc.start()
        replay.run(name, "-o", "out.csv")
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    peak(500)
    assert peak(20_000) < 1.5 * peak(2000)


def test_a_state_continues_whatever_the_files_are_called(replay):
    columns = replay.upset()
    whole = replay(replay.write("a.csv", **columns), "--warmup", 200)
    first = replay.write("monday.csv", **{name: cells[:400] for name, cells in columns.items()})
    second = replay.write("tuesday.csv", **{name: cells[400:] for name, cells in columns.items()})
    assert replay(first, "--warmup", 200, "--state", "s") + replay(second, "--state", "s") == whole
    assert replay(first, second, "--warmup", 200, "--stream", "pump") == whole


def test_frozen_classifies_and_changes_nothing(replay):
    learned = replay(
        replay.write("a.csv", **replay.upset()), "--warmup", 200, "--state", "s", "--stream", "x"
    )
    before = contents(Path("s"))
    frozen = replay("a.csv", "--state", "s", "--frozen")
    assert frozen[620]["category"] == learned[620]["category"] != frozen[100]["category"] != ""
    assert replay("a.csv", "--state", "s", "--frozen") == frozen
    assert contents(Path("s")) == before
    with pytest.raises(UserError, match=r"no stream 'y'.*x"):
        replay("a.csv", "--state", "s", "--frozen", "--stream", "y")


def test_a_silence_is_pointed_out_and_does_not_hold_for_a_frozen_run(replay):
    replay(replay.write("a.csv", **replay.upset()), "--warmup", 200, "--state", "s")
    frozen = replay("a.csv", "--state", "s", "--frozen")
    assert vigild("silence", "replay", "1h", "--state", "s").returncode == 0
    assert replay("a.csv", "--state", "s", "--frozen") == frozen
    replay("a.csv", "--state", "s")
    assert "is silenced" in replay.summary["notes"][0]


def test_the_only_stream_of_a_state_is_continued_unless_it_shares_no_feature(replay):
    replay(replay.write("a.csv", **replay.upset()), "--state", "s", "--stream", "pump")
    replay(replay.write("b.csv", a=[10, 10]), "--state", "s")
    assert replay.summary["streams"][0]["stream"] == "pump"
    assert "absent from these samples: 'b'" in " ".join(replay.summary["notes"])
    with pytest.raises(UserError, match="none of these features"):
        replay(replay.write("c.csv", other=[1, 2]), "--state", "s")


def test_labels_are_taught_and_stay_text_in_spreadsheets(replay):
    labels = ["normal"] * 600 + ['=HYPERLINK("x")'] * 30 + [""] * 270
    name = replay.write("a.csv", **replay.upset(), state=labels)
    replay(name, "--warmup", 200, "--state", "s", "--label-column", "state")
    assert replay.summary["streams"][0]["features"] == ["a", "b"]
    again = replay(replay.write("b.csv", **replay.upset(seed=1)), "--state", "s", "--frozen")
    assert again[625]["label"] == '\'=HYPERLINK("x")'


def test_a_column_of_zeros_and_ones_teaches_zero_as_normal(replay):
    name = replay.write("a.csv", **replay.upset(), anomaly=[0] * 600 + [1] * 30 + [0] * 270)
    rows = replay(name, "--warmup", 200, "--label-column", "anomaly")
    assert [i for i, row in enumerate(rows) if row["alert"] == "known_fault" and not 600 <= i < 630] == []
    assert replay.summary["notes"] == ["Labels of kind normal: '0'.", "Labels of kind fault: '1'."]


def test_category_ids_taken_from_the_clock_are_written_whole(replay):
    detector = Detector()
    detector.advance_ids(10**12, 10**12)
    with Store(Path("s"), create=True) as store:
        store.save("pump", detector)
    rows = replay(replay.write("a.csv", **replay.upset()), "--warmup", 200, "--state", "s")
    assert int(rows[620]["category"]) > 10**12


def test_bad_input_leaves_the_output_the_report_and_the_state_as_they_were(replay, monkeypatch):
    results = ("--state", "s", "--report", "out.html")
    replay(replay.write("a.csv", **replay.upset()), "--warmup", 200, *results)
    Path("b.csv").write_text(Path("a.csv").read_text() + "soon,1,2\n")
    before = contents(replay.folder)
    monkeypatch.setattr("vigild.cli.tables.text.BLOCK", 3000)
    with pytest.raises(UserError, match=r"b\.csv: cannot read the time 'soon' in row 901"):
        replay("b.csv", *results)
    assert contents(replay.folder) == before


def test_separate_files_are_separate_streams(replay):
    names = [replay.write(f"{seed}.csv", **replay.upset(seed=seed)) for seed in range(3)]
    alone = [row | {"stream": name} for name in names for row in replay(name, "--warmup", 200)]
    assert replay(*names, "--warmup", 200, "--report", "out.html") == alone
    assert all(name in Path("out.html").read_text() for name in names)


def test_one_bad_file_among_several_fails_the_run(replay):
    with pytest.raises(UserError, match=r"b\.csv: no column holds numbers"):
        replay(replay.write("a.csv", **replay.upset()), replay.write("b.csv", note=["x", "y"]))
    assert sorted(path.name for path in replay.folder.iterdir()) == ["a.csv", "b.csv"]


def test_a_stream_column_splits_the_rows_and_keeps_their_order(replay):
    hosts = {"web1": replay.upset(), "@web2": replay.upset(seed=1)}
    alone = [replay(replay.write("a.csv", **columns), "--warmup", 200) for columns in hosts.values()]
    mixed = {name: np.c_[hosts["web1"][name], hosts["@web2"][name]].ravel() for name in ("time", "a", "b")}
    rows = replay(
        replay.write("a.csv", **mixed, host=[*hosts] * 900), "--warmup", 200, "--stream-column", "host"
    )
    assert [verdicts(rows[0::2]), verdicts(rows[1::2])] == list(map(verdicts, alone))
    assert [row["stream"] for row in rows[:2]] == ["web1", "'@web2"]


def test_counters_become_rates_and_ids_are_left_out_as_in_the_daemon(replay):
    columns = replay.upset()
    name = replay.write("a.csv", time=columns["time"], sensor_id=[7] * 900, bytes_total=columns["a"].cumsum())
    rows = replay(name, "--warmup", 200)
    assert replay.summary["streams"][0]["features"] == ["bytes_total_rate"]
    assert 600 <= next(i for i, row in enumerate(rows) if row["alert"]) < 630


def test_a_file_of_ids_alone_is_refused(replay):
    with pytest.raises(UserError, match=r"no column holds measurements.*'version' is an id"):
        replay(replay.write("a.csv", version=[3, 3, 3]))


def test_options_say_which_columns_are_counters_and_gauges(replay):
    columns = replay.upset()
    name = replay.write("a.csv", time=columns["time"], rev=columns["b"], litres=columns["a"].cumsum())
    replay(name)
    assert replay.summary["streams"][0]["features"] == ["litres_rate"]
    assert "'rev' is an id, so it is left out" in replay.summary["notes"][0]
    replay(name, "--gauge", "lit*", "--counter", "rev")
    assert replay.summary["streams"][0]["features"] == ["litres", "rev_rate"]


def test_settings_come_from_the_config_and_options_win(replay):
    name = replay.write("a.csv", **replay.upset(), c=[1] * 900)
    Path("c.toml").write_text(PIPED + 'ignore = ["b"]\nsensitivity = 2\n')
    configured = replay(name, "--config", "c.toml", "--ignore", "c")
    assert replay.summary["streams"][0]["features"] == ["a"]
    assert configured == replay(name, "--warmup", 100, "--ignore", "[bc]", "--sensitivity", 2)
    assert configured != replay(name, "--config", "c.toml", "--ignore", "c", "--sensitivity", 0.5)


def test_a_daemon_starts_from_replayed_history_and_keeps_replay_out(replay):
    replay(replay.write("a.csv", **replay.upset()), "--warmup", 200, "--state", "state", "--stream", "s")
    with daemon(replay.folder, PIPED) as running:
        running.send({"a": 10, "b": 20})
        assert running.metric("vigild_warming_up", stream="s") == 0
        assert running.metric("vigild_categories", stream="s") == replay.summary["streams"][0]["categories"]
        with pytest.raises(UserError, match="another vigild"):
            replay("a.csv", "--state", "state")
        assert replay("a.csv", "--state", "state", "--frozen")[100]["category"]


def test_a_terminal_gets_a_progress_bar_and_pipes_carry_the_rows(replay):
    content = Path(replay.write("a.csv", **replay.upset())).read_bytes()
    screen, terminal = pty.openpty()
    options = {"stdout": subprocess.PIPE, "stderr": terminal, "env": os.environ | {"TERM": "xterm"}}
    done = subprocess.run([VIGILD, "replay", "-", "-o", "-"], input=content, check=True, **options)
    os.close(terminal)
    shown = b""
    with suppress(OSError), os.fdopen(screen, "rb", 0) as file:
        while part := file.read(4096):
            shown += part
    assert len(done.stdout.splitlines()) == 901
    assert all(text in shown for text in (b"Replaying", b"100%", b"per day"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "name a file"),
        (["b.csv"], "b.csv: no such file"),
        (["."], "directory"),
        (["a.csv", "--frozen"], "needs the --state"),
        (["a.csv", "--frozen", "--state", "s"], "no state in s"),
        (["a.csv", "a.csv", "--state", "s"], "--stream"),
        (["a.csv", "--warmup", "1"], "2 or more samples"),
        (["a.csv", "--report", "a.csv"], "already an input"),
        (["a.csv", "--report", "absent/r.html"], "cannot write absent"),
        (["a.csv", "--encoding", "klingon"], "unknown encoding"),
        (["a.csv", "--time-format", "%Q"], "cannot read the time"),
        (["a.csv", "--since", "1d"], "not with files"),
    ],
)
def test_a_wrong_call_names_its_cause_and_writes_nothing(replay, arguments, cause):
    replay.write("a.csv", **replay.upset(10))
    with pytest.raises(UserError, match=cause):
        replay(*arguments)
    assert [path.name for path in replay.folder.iterdir()] == ["a.csv"]


def test_alerts_are_written_whole_and_in_the_order_of_the_rows(replay):
    names = [replay.write(f"{seed}.csv", **replay.upset(seed=seed)) for seed in range(2)]
    rows = replay(*names, "--alerts", "alerts.jsonl")
    alerts = [json.loads(line) for line in Path("alerts.jsonl").read_text().splitlines()]
    shown = [(row["stream"], row["alert"], int(row["incident"])) for row in rows if row["alert"]]
    assert [(alert["stream"], alert["kind"], alert["incident"]) for alert in alerts] == shown
    assert alerts[0]["features"][0]["name"] == "a"
    jsonschema.validate(alerts[0], json.loads((files("vigild.daemon") / "alert.schema.json").read_text()))


def test_taught_rows_are_marked_and_counted_apart(replay):
    name = replay.write("a.csv", **replay.upset(), state=[""] * 600 + ["leak"] * 30 + [""] * 270)
    rows = replay(name, "--label-column", "state")
    [stream] = replay.summary["streams"]
    assert [i for i, row in enumerate(rows) if row["taught"] == "true"] == list(range(600, 630))
    assert (stream["taught_samples"], stream["taught_pages"]) == (30, 1)
