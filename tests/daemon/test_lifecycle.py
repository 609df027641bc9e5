"""Streams that cannot be restored, that fall silent for good, and that come back."""

import json
import sqlite3
import time
import zlib
from contextlib import closing
from hashlib import sha256

import msgspec
import pytest

from tests.daemon.test_store import alter
from tests.daemons import PIPED, alerts_in, daemon, publishing, retained, subscriber, usual
from tests.servers import wait_for
from vigild.collectors.protocol import Sample
from vigild.config.settings import Limits, Settings
from vigild.config.stream import StreamSettings
from vigild.daemon import upkeep
from vigild.daemon.commands import operate
from vigild.daemon.core import Daemon
from vigild.daemon.store import Store
from vigild.daemon.supervisor import Supervisor

UNITS = PIPED + 'by = ["unit"]\n'
NONSENSE = b"\x80"


def stored(d, name):
    with closing(sqlite3.connect(d.state / "vigild.db")) as db:
        parts = db.execute("SELECT * FROM parts WHERE stream = ?", (name,)).fetchall()
        return parts, db.execute("SELECT extras FROM streams WHERE name = ?", (name,)).fetchall()


@pytest.mark.parametrize(
    ("damage", "cure"),
    [
        ("UPDATE parts SET data = zeroblob(9) WHERE stream = 's/bad'", "relearn"),
        ("UPDATE streams SET extras = x'c1' WHERE name = 's/bad'", "relearn"),
        (
            f"UPDATE parts SET data = x'{zlib.compress(NONSENSE).hex()}', "
            f"digest = x'{sha256(NONSENSE).hexdigest()}' WHERE stream = 's/bad'",
            "retire",
        ),
    ],
    ids=["checksum", "extras", "contents"],
)
def test_a_stream_that_cannot_be_restored_is_set_aside_unchanged(tmp_path, damage, cure):
    with daemon(tmp_path, UNITS) as d:
        for unit in "good", "bad":
            d.warm_up(unit=unit)
        d.upset(unit="bad")
        assert d.stop() == 0
    alter(d.state / "vigild.db", damage)
    before = stored(d, "s/bad")
    assert "'s/bad' cannot be restored" in d.cli("status").stdout
    assert {state["stream"] for state in d.json("states")} == {"s/good"}
    assert "set aside" in d.cli("silence", "s/bad", "1h").stderr
    with daemon(tmp_path, UNITS) as d:
        d.process.stdin.write('{"unit": "bad", "a": 1}\n')
        d.upset(unit="good")
        assert d.raised()
        assert [entry["stream"] for entry in d.log("stream set aside")] == ["s/bad"]
        assert d.metric("vigild_dropped_samples_total", reason="set_aside") == 1
        assert (d.metric("vigild_streams_set_aside"), d.get("/healthz").json()["status"]) == (1, "degraded")
        assert stored(d, "s/bad") == before

        d.json(cure, "s/bad")
        d.warm_up(unit="bad")
        assert d.get("/healthz").json()["status"] == "ok"
        assert [alert["kind"] for alert in d.log("alert") if alert["stream"] == "s/bad"] == ["resolved"]


def test_a_removed_table_resolves_its_incident_and_leaves_home_assistant(tmp_path, broker):
    mqtt, other = publishing(broker, "home_assistant = true"), '[streams.t]\nsource = "pipe"\npath = "none"\n'
    for restart in False, True:
        (folder := tmp_path / str(restart)).mkdir()
        with subscriber(broker, "#") as messages:
            with daemon(folder, PIPED + mqtt) as d:
                d.warm_up()
                d.upset()
                wait_for(lambda: json.loads(retained(broker).get("vigild/test/s/state", "{}")).get("problem"))
                if not restart:
                    d.reload(other + mqtt)
                    wait_for(lambda: set(retained(broker)) == {"vigild/test/status"})
            with daemon(folder, other + mqtt) as d:
                wait_for(lambda: set(retained(broker)) == {"vigild/test/status"})
                wait_for(lambda messages=messages: alerts_in(messages)[-1]["kind"] == "resolved")
        cleared = [message.topic for message in messages if not message.payload and message.topic != "end"]
        assert [topic.rpartition("/")[2] for topic in cleared[:4]] == ["config"] * 3 + ["state"]


class Plant:
    """A daemon's core, fed by hand."""

    def __init__(self, store):
        tables = {"s": StreamSettings(source="test", warmup=100)}
        settings = Settings(state_dir=store.path.parent, streams=tables, limits=Limits(streams=2))
        self.core = Daemon(settings, store)
        self.supervisor = Supervisor(self.core, "s", None)
        self.core.collectors["s"] = self.supervisor.health

    def send(self, name, samples):
        for values in samples:
            self.supervisor.alive()
            self.supervisor.observe(Sample(name, time.time(), values))

    def pause(self, name, seconds):
        stream = self.core.streams[name]
        stream.seen -= seconds
        if stream.missing_since:
            stream.missing_since -= seconds
        upkeep._visit(self.core, stream)

    def told(self, name):
        """The incidents in order, each with whether it has been resolved. That happens once, and last."""
        incidents = {}
        for alert in self.core.history.of(name):
            assert incidents.get(alert.incident) in ([False] if alert.kind == "resolved" else [None, False])
            incidents[alert.incident] = alert.kind == "resolved"
        return list(incidents.values())


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path, create=True, running=True) as store:
        yield store


FAULT = [{"a": 900.0, "b": 20.0}] * 30
DAY = 86_400


@pytest.mark.parametrize("restart", [False, True])
def test_a_long_silent_stream_makes_room_and_comes_back_with_what_it_knew(store, restart):
    plant = Plant(store)
    for name in "s/old", "s/kept":
        plant.send(name, usual(300))
    plant.pause("s/old", DAY)
    assert plant.told("s/old") == [False]
    if restart:
        plant = Plant(store)
        plant.supervisor.alive()
    plant.pause("s/old", DAY + 60)
    assert plant.told("s/old") == [True]
    plant.send("s/new", usual(5))
    assert set(plant.core.streams) == {"s/kept", "s/new"}

    operate.retire(plant.core, "s/new")
    if restart:
        plant = Plant(store)
    assert plant.supervisor.recall("s/old") == {}  # So its retained message does not wake it.
    assert plant.supervisor.recall("s/new") is None
    plant.send("s/old", usual(50))
    assert plant.told("s/old") == [True]
    plant.send("s/old", FAULT)
    assert plant.told("s/old") == [True, False]


def test_no_stream_is_archived_while_its_collector_is_down(store):
    plant = Plant(store)
    plant.send("s/pump", usual(300))
    plant.supervisor.health.up = False
    plant.pause("s/pump", 9 * DAY)
    assert (list(plant.core.streams), plant.told("s/pump")) == (["s/pump"], [False])


@pytest.mark.parametrize("command", ["relearn", "retire"])
@pytest.mark.parametrize("goes_on", [False, True])
def test_an_undo_reopens_only_a_fault_that_goes_on_and_says_so(store, command, goes_on):
    plant = Plant(store)
    plant.send("s", usual(300) + FAULT)
    operate.relearn(plant.core, "s", undo=False) if command == "relearn" else operate.retire(plant.core, "s")
    operate.relearn(plant.core, "s", undo=True)
    assert (plant.told("s"), plant.core.streams["s"].incident) == ([True], None)
    plant = Plant(store)
    if goes_on:
        plant.send("s", FAULT)
        assert plant.told("s") == [True, False]
        stream = plant.core.streams["s"]
        assert stream.incident == plant.core.history.of("s")[-1].incident
        assert stream.detector_incident(stream.incident) == stream.detector.status().incident
    plant.send("s", usual(500, seed=1))
    assert plant.told("s") == [True] * (1 + goes_on)


def test_an_undo_announces_that_a_stream_is_still_silent(store):
    plant = Plant(store)
    plant.send("s", usual(300))
    plant.pause("s", 3600)
    operate.retire(plant.core, "s")
    operate.relearn(plant.core, "s", undo=True)
    plant.pause("s", 3600)
    assert plant.told("s") == [True, False]
    plant.send("s", usual(50))
    assert plant.told("s") == [True, True]


def test_a_source_with_slow_senders_is_empty_only_if_all_its_input_is_dropped(store):
    plant = Plant(store)
    plant.send("s", usual(5))
    health = plant.supervisor.health
    health.yielded -= 3600
    plant.supervisor.dropped("malformed", "a stray message")
    assert not health.empty
    plant.supervisor.dropped("malformed", "a new format", count=100)
    assert health.empty
    plant.send("s", usual(1))
    assert not health.empty


@pytest.mark.parametrize(
    ("stopped", "severity", "cause"),
    [
        (["flat0"], "warning", "s/flat0"),
        (["sw/1"], "warning", "s/sw/1"),
        (["sw/1", "sw/2"], "critical", "s/sw"),
        ([f"flat{n}" for n in range(9)], "warning", "s/flat0"),
        ([f"flat{n}" for n in range(10)], "critical", "s"),
    ],
)
def test_silence_is_critical_for_a_whole_device_or_a_crowd(store, stopped, severity, cause):
    plant = Plant(store)
    plant.core.configure(msgspec.structs.replace(plant.core.settings, limits=Limits()))
    for name in "sw/1", "sw/2", *(f"flat{n}" for n in range(12)):
        plant.send(f"s/{name}", usual(300))
    for name in stopped:
        plant.core.streams[f"s/{name}"].seen -= 3600
    for name in stopped:
        plant.pause(f"s/{name}", 0)
    [report] = plant.core.situations.reports()
    assert (report.count, report.severity, report.cause.name) == (len(stopped), severity, cause)


def test_a_device_that_is_still_dead_after_its_maintenance_pages_again(store):
    plant = Plant(store)
    plant.send("s", usual(300))
    plant.pause("s", 3600)
    for seconds, situations in (60, []), (None, [(2, "critical", "all of it went silent")]):
        operate.silence(plant.core, "s", seconds)
        plant.pause("s", 60)
        reports = plant.core.situations.reports()
        assert [(each.situation, each.severity, each.cause.why) for each in reports] == situations
    assert time.time() - reports[0].began.timestamp() < 60
