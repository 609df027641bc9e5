"""Tables as databases and tools export them: long, backwards, with states and with counters."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pytest

from tests.collectors.support import Home
from tests.daemons import PIPED, daemon
from tests.servers import wait_for
from vigild.collectors.shared.fields.features import Features
from vigild.errors import UserError

ROWS = 900


@pytest.fixture
def wide(replay):
    """Two features' columns, and the output that they give as an ordinary table."""
    columns = {name: cells.tolist() for name, cells in replay.upset().items()}
    return columns, replay(replay.write("wide.csv", **columns))


def lines(documents, name="a.jsonl"):
    Path(name).write_text("".join(json.dumps(document) + "\n" for document in documents))
    return name


def records(columns):
    return [(time, name, columns[name][i]) for i, time in enumerate(columns["time"]) for name in "ab"]


def stream(replay):
    [summary] = replay.summary["streams"]
    return summary


def first_alert(rows):
    return next(i for i, row in enumerate(rows) if row["alert"])


ORDERS = {
    "by time": lambda row: row[0],
    "by name": lambda row: row[1],
    "newest first": lambda row: (-row[0], -ord(row[1])),
}


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("header", [("last_changed", "entity_id", "state"), ("_time", "_field", "_value")])
def test_a_long_table_plays_like_the_wide_one(replay, wide, monkeypatch, order, header):
    monkeypatch.setattr("vigild.cli.tables.text.BLOCK", 9000)
    monkeypatch.setattr("vigild.cli.tables.order.PART_CELLS", 2000)
    cells = zip(*sorted(records(wide[0]), key=ORDERS[order]), strict=True)
    assert replay(replay.write("a.csv", **dict(zip(header, cells, strict=True)))) == wide[1]
    assert stream(replay)["features"] == ["a", "b"]


def test_a_long_table_has_a_stream_for_each_host(replay, wide):
    documents = [
        {"host": {"host": host}, "itemid": ord(name), "name": name, "clock": time, "ns": 7, "value": value}
        for time, name, value in records(wide[0])
        for host in ("db", "web")
    ]
    rows = replay(lines(documents))
    assert rows[1::2] == [row | {"stream": "web"} for row in wide[1]]


def test_each_name_of_a_long_table_has_its_own_kind_and_unit(replay):
    table = [
        (1_700_000_000 + 60 * i + lag, *record)
        for i in range(400)
        for lag, record in enumerate(
            [
                ("power", *((1, "kW") if i % 2 else (1000, "W")), "Good"),
                ("power", 0, "W", "Bad") if i == 390 else ("energy", 120 * i, "Wh", "Good"),
                ("mode", "eco", "", "Good"),
            ]
        )
    ]
    header = ("time", "tag", "value", "unit", "quality")
    replay(replay.write("a.csv", **dict(zip(header, zip(*table, strict=True), strict=True))), "--report", "r")
    assert (stream(replay)["features"], stream(replay)["pages"]) == (["power", "mode=eco", "energy_rate"], 0)


def test_recorded_messages_give_the_features_of_the_live_source(replay, wide):
    columns, expected = wide
    forms = [
        lambda t, a, b: {"ts": t, "tags": [{"id": "a", "v": a}, {"id": "b", "v": b}][:: 1 - t // 60 % 2 * 2]},
        lambda t, a, b: [{"bt": t, "n": "air", "u": "Cel", "v": a}, {"n": "air", "u": "Pa", "v": b}],
        lambda t, a, b: {"name": "air", "tags": {"host": "h"}, "fields": {"a": a, "b": b}, "timestamp": t},
    ]
    for form in forms:
        documents = [form(*row) for row in zip(*columns.values(), strict=True)]
        assert first_alert(replay(lines(documents))) == first_alert(expected)
        assert set(stream(replay)["features"]) == set(Home().values(documents[0]))


@pytest.mark.parametrize(
    ("key", "things"), [("port", (1, 2)), ("Messstelle", ("Nord", "Süd")), ("host", ("a", "b"))]
)
@pytest.mark.parametrize("arrange", [np.tile, lambda cells, count: np.repeat(cells, count)])
def test_a_table_with_a_row_for_each_thing_has_a_stream_for_each(replay, wide, key, things, arrange):
    order = arrange(np.arange(ROWS), 2)
    owners = np.repeat(things, ROWS) if arrange is np.tile else np.tile(things, ROWS)
    columns = {name: np.array(cells)[order] for name, cells in wide[0].items()}
    rows = replay(replay.write("a.csv", **columns, **{key: owners}))
    name = str(things[1])
    assert [row for row in rows if row["stream"] == name] == [row | {"stream": name} for row in wide[1]]


def test_a_word_that_alternates_with_the_level_of_the_only_value_names_it(replay):
    name = replay.write(
        "a.csv", time=1_700_000_000 + 30 * np.arange(20), was=[*"xy"] * 10, amount=[1, 90] * 10
    )
    replay(name)
    assert [summary["stream"] for summary in replay.summary["streams"]] == ["x", "y"]


@pytest.mark.parametrize(
    ("columns", "option"),
    [
        ({"slot": [1, 2] * 10}, ("--gauge", "slot")),
        ({"left": [*"abab"] * 5, "right": [*"xyyx"] * 5}, ("--stream-column", "left")),
    ],
)
def test_where_it_is_unclear_whose_rows_they_are_the_option_is_named(replay, columns, option):
    name = replay.write("a.csv", time=1_700_000_000 + np.arange(20) // 2, **columns, x=[0.5] * 20)
    with pytest.raises(UserError, match="--stream-column"):
        replay(name)
    assert len(replay(name, *option)) == 20


def test_a_second_host_far_down_the_file_is_not_mixed_in(replay, monkeypatch):
    monkeypatch.setattr("vigild.cli.tables.text.BLOCK", 3000)
    with pytest.raises(UserError, match="--stream-column host"):
        replay(replay.write("a.csv", **replay.upset(), host=["a"] * 600 + ["b"] * 300))


def test_repeated_times_and_a_state_make_no_streams(replay):
    columns = replay.upset() | {"time": 1_700_000_000 + np.arange(ROWS) // 3}
    assert len(replay(replay.write("a.csv", **columns, phase=np.repeat([*"abc"] * 10, 30)))) == ROWS
    assert stream(replay)["fields"]["phase"].startswith("a state")


def test_newest_first_plays_like_oldest_first(replay, wide, monkeypatch):
    monkeypatch.setattr("vigild.cli.tables.text.BLOCK", 3000)
    assert replay(replay.write("a.csv", **{name: cells[::-1] for name, cells in wide[0].items()})) == wide[1]


def test_states_are_features_whatever_the_size_of_blocks_and_free_text_is_not(replay, monkeypatch):
    burner = ["off" if i // 20 % 2 == 0 else "heat" for i in range(800)] + ["lockout"] * 100
    remarks = ["ok", "ok", *(f"x{i}" for i in range(ROWS - 2))]
    name = replay.write("a.csv", **replay.upset(), burner=burner, remark=remarks)
    whole = replay(name)
    assert stream(replay)["features"] == ["a", "b", "burner=off", "burner=heat", "burner=lockout"]
    assert replay.summary["notes"] == ["Not used: 'remark' (text like 'ok')."]
    monkeypatch.setattr("vigild.cli.tables.text.BLOCK", 20_000)
    assert replay(name) == whole


def test_a_file_of_states_alone_is_played(replay):
    replay(replay.write("a.csv", door=["shut", "ajar"] * 5))
    assert stream(replay)["features"] == ["door=shut", "door=ajar"]


def test_a_gauge_called_a_total_alerts_when_it_falls(replay):
    peers = [12] * 500 + [0] * 20 + [12] * 80
    rows = replay(replay.write("a.csv", time=replay.upset(600)["time"], peers_total=peers))
    assert stream(replay)["fields"] == {"peers_total": "gauge"}
    assert rows == replay(replay.write("b.csv", time=replay.upset(600)["time"], peers=peers))
    assert 500 <= first_alert(rows) < 505


def test_resets_and_misreadings_of_an_unnamed_counter_raise_nothing(replay):
    columns = replay.upset(2000)
    sent = np.concatenate([part.cumsum() for part in np.split(columns["b"], 4)])
    sent[[700, 1200]] = 0, 1e9
    replay(replay.write("a.csv", time=columns["time"], sent=sent))
    assert (stream(replay)["features"], stream(replay)["pages"]) == (["sent_rate"], 0)


def test_a_counter_that_starts_late_is_found_as_in_the_daemon(replay):
    columns = replay.upset(2000)
    replay(
        replay.write("a.csv", time=columns["time"], sent=(columns["b"] * (np.arange(2000) > 400)).cumsum())
    )
    assert stream(replay)["features"] == ["sent", "sent_rate"]


def test_a_gauge_that_climbs_at_first_stays_a_gauge(replay):
    columns = replay.upset()
    columns["b"][:60] = np.linspace(1, 19, 60)
    replay(replay.write("a.csv", **columns))
    assert stream(replay)["features"] == ["a", "b"]


def test_a_long_history_starts_a_live_stream_with_the_same_features(replay):
    start = datetime.now(UTC) - timedelta(hours=7)
    noise = np.random.default_rng(0).uniform(9, 11, 402)
    documents = [
        {"entity_id": name, "state": str(state), "last_changed": (start + timedelta(minutes=i)).isoformat()}
        for i in range(402)
        for name, state in {"sent": noise[: i + 1].sum(), "burner": ("low", "high")[i // 9 % 2]}.items()
    ]
    replay(lines(documents[:-4]), "--state", "state", "--stream", "s")
    features = stream(replay)["features"]
    with daemon(replay.folder, PIPED) as running:
        running.process.stdin.write(Path(lines(documents[-4:])).read_text())
        running.process.stdin.flush()
        wait_for(lambda: running.metric("vigild_samples_total") == 2)
        assert running.metric("vigild_warming_up", stream="s") == 0
    replay(lines(documents[-4:]), "--state", "state", "--frozen")
    assert stream(replay)["features"] == features == ["burner=low", "sent_rate", "burner=high"]


def test_gauges_that_drift_or_are_mostly_zero_do_not_go_a_row_at_a_time(replay, monkeypatch):
    class Unfed(Features):
        update = None

    monkeypatch.setattr("vigild.cli.replay.features.Features", Unfed)
    random = np.random.default_rng(0)
    drift = np.arange(20_000) / 100 + random.normal(size=20_000)
    replay.run(replay.write("a.csv", drift=drift, errors=random.poisson(0.05, 20_000)))
    assert stream(replay)["features"] == ["drift", "errors"]


def test_a_type_that_changes_now_and_then_is_a_state_and_no_name(replay):
    columns = replay.upset()
    replay(replay.write("a.csv", time=columns["time"], value=columns["a"], type=np.repeat([*"xyx"], 300)))
    assert stream(replay)["features"] == ["value", "type=x", "type=y"]


@pytest.mark.parametrize(
    ("usual", "features"),
    [("open", ["fault"]), ("none", ["fault=none"]), ("good", ["fault=good"]), ("NA", [])],
)
def test_a_word_that_first_comes_far_down_the_file_is_a_feature(replay, usual, features):
    replay(replay.write("a.csv", **replay.upset(), fault=[usual] * 800 + ["-", "jammed"] * 50))
    assert set(stream(replay)["features"]) == {"a", "b", *features, "fault=jammed"}
