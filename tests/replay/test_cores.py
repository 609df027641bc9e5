"""A long file with several streams is played on all cores, and nobody can tell from the results."""

import json
import subprocess

import numpy as np
import psutil
import pytest

from tests.daemons import VIGILD
from tests.servers import wait_for
from vigild.cli.replay import player
from vigild.daemon.store import Store
from vigild.errors import UserError

HOSTS = 5


def fleet(replay, rows=900):
    """Each host has a fault, a counter and a state. One has its fault taught, and one joins late."""
    hosts = []
    for number in range(HOSTS):
        host = replay.upset(rows, seed=number)
        host["host"] = np.full(rows, f"host{number}")
        host["bytes_total"] = np.cumsum(host["b"].round())
        host["mode"] = np.array(["idle", "busy"])[np.arange(rows) // 20 % 2]
        host["label"] = np.where(host["a"] > 100, "jam" if number == 1 else "", "")
        hosts.append({name: cells[300 * (number == 2) :] for name, cells in host.items()})
    columns = {name: np.concatenate([host[name] for host in hosts]) for name in hosts[0]}
    order = np.argsort(columns["time"], kind="stable")
    return replay.write("fleet.csv", **{name: cells[order] for name, cells in columns.items()})


@pytest.fixture
def crews(monkeypatch):
    """Sets the cores that any input counts as long enough for, and gives the crews that were sent apart."""
    hired, hire = [], player.CrewApart
    monkeypatch.setattr("vigild.cli.tables.text.BLOCK", 20_000)
    monkeypatch.setattr(player, "LONG_INPUT", 0)
    monkeypatch.setattr(player, "CrewApart", lambda orders: hired.append(hire(orders)) or hired[-1])

    def with_cores(count):
        monkeypatch.setattr("os.sched_getaffinity", lambda _: range(count))
        return hired

    return with_cores


def test_every_result_is_the_same_as_on_one_core(replay, crews):
    options = fleet(replay), "--warmup", 200, "--label-column", "label", "--state", "state"

    def results(cores):
        crews(cores)
        rows = replay(*options, "--alerts", "alerts.jsonl", "--report", "report.html")
        lines = (replay.folder / "alerts.jsonl").read_text().splitlines()
        found = [rows, replay.summary, [json.loads(line) | {"id": None} for line in lines]]
        with Store(replay.folder / "state") as store:
            found.append({name: (store.load(name).snapshot(), store.extras(name)) for name in store.names()})
        found.append(replay(*options, "--frozen"))
        assert (replay.folder / "report.html").read_text().count('"stream":"host4"')
        (replay.folder / "state").rename(f"state{cores}")
        return found

    alone = results(1)
    assert not crews(1)
    assert results(2) == alone
    assert len(crews(2)) == 4
    rows, _, alerts, saved, frozen = alone
    assert {alert["stream"] for alert in alerts} == set(saved) == {row["stream"] for row in rows}
    assert "jam" in {row["label"] for row in frozen}


def test_a_crews_complaint_ends_the_run_and_leaves_no_output(replay, crews):
    hired = crews(2)
    columns = replay.upset() | {"host": ["a", "b"] * 450, "label": [""] * 899 + ["x" * 5000]}
    with pytest.raises(UserError, match="label"):
        replay(replay.write("a.csv", **columns), "--stream-column", "host", "--label-column", "label")
    assert len(hired) == 2
    assert [path.name for path in replay.folder.iterdir()] == ["a.csv"]


def test_no_process_outlives_a_killed_replay(replay):
    files = [replay.write(name, **replay.upset(50_000)) for name in ("a.csv", "b.csv")]
    with subprocess.Popen([VIGILD, "replay", *files]) as running:
        parent = psutil.Process(running.pid)
        wait_for(lambda: any("numpy" in each.path for c in parent.children() for each in c.memory_maps()))
        children = parent.children()
        running.kill()
    wait_for(lambda: all(ended(child) for child in children))


def ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
