"""State files of every format still open, with all that they hold."""

import gzip
import sqlite3
from contextlib import closing

import pytest

from tests.daemons import alerts_in, daemon, publishing, subscriber
from tests.format.keep import FOLDER, SETTINGS
from tests.servers import wait_for
from vigild.daemon.database import VERSION


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_a_daemon_goes_on_from_a_kept_file(tmp_path, broker, version):
    (tmp_path / "state").mkdir()
    (tmp_path / "state/vigild.db").write_bytes(gzip.decompress((FOLDER / f"{version}.db.gz").read_bytes()))
    with subscriber(broker) as messages, daemon(tmp_path, publishing(broker) + SETTINGS) as running:
        waiting = wait_for(lambda: alerts_in(messages))[0]
        assert (waiting["kind"], waiting["incident"]) == ("new_category", 1)
        assert running.metric("vigild_warming_up", stream="s/young") == 1

        running.warm_up(device="pump")
        assert running.metric("vigild_new_categories_total", stream="s/pump") == 0
        running.upset(2, device="pump")
        [fault, *_] = wait_for(lambda: [a for a in alerts_in(messages) if a["kind"] == "known_fault"])
        assert (fault["label"], fault["diagnosis"]["note"]) == ("jam", "Clear it.")

        running.json("relearn", "s/gone", "--undo")
        assert running.metric("vigild_warming_up", stream="s/gone") == 0
    # So that an earlier release refuses the file as newer, and does not take it for damaged.
    with closing(sqlite3.connect(tmp_path / "state/vigild.db")) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (VERSION,)
        assert db.execute("SELECT * FROM bookmarks").fetchall() == []
