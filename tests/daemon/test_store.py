import random
import shutil
import sqlite3
import time
from contextlib import closing

import pytest

from tests.daemons import usual
from vigild.config.settings import Settings
from vigild.daemon import database
from vigild.daemon.core import Daemon
from vigild.daemon.database import UnusableStateError
from vigild.daemon.folder import InUseError
from vigild.daemon.store import CHECKPOINT_BYTES, RESERVE, Store
from vigild.detection.results import Alert
from vigild.errors import UserError


def learn(store, name="s"):
    detector = store.load(name, warmup=50)
    for second, sample in enumerate([*usual(100), *[{"a": 500.0, "b": 20.0}] * 30]):
        detector.observe(sample, 1e9 + second)
    store.save(name, detector)
    return detector


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def alter(path, statement):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(statement)


def test_a_detector_comes_back_as_it_was_under_any_name(tmp_path):
    name, folder = "a/'; --\0\n\N{SNOWMAN}", tmp_path / "odd ?#% name"
    with Store(folder, create=True) as store:
        saved = learn(store, name)
    with Store(folder) as store:
        assert store.names() == [name]
        assert store.load(name).states() == saved.states()
        assert store.load(name).next_ids == saved.next_ids


def test_the_state_is_one_private_file(tmp_path):
    with Store(tmp_path / "state", create=True) as store:
        learn(store)
    modes = {path.name: path.stat().st_mode & 0o777 for path in tmp_path.rglob("*")}
    assert modes == {"state": 0o700, "vigild.db": 0o600}


def test_after_a_crash_the_last_commit_is_read_without_writing_and_ids_skip_ahead(tmp_path):
    with Store(tmp_path / "live", create=True, running=True) as store:
        saved = learn(store)
        crashed = shutil.copytree(tmp_path / "live", tmp_path / "crashed")
    before, skipped = contents(crashed), tuple(next_id + RESERVE for next_id in saved.next_ids)
    with Store(crashed) as store:
        assert store.load("s").states() == saved.states()
        assert store.load("s").next_ids == skipped
    assert contents(crashed) == before
    with Store(crashed) as store:
        learn(store, "other")
    with Store(crashed) as store:
        assert store.load("s").next_ids == skipped


def test_a_transaction_that_fails_leaves_nothing(tmp_path):
    with Store(tmp_path, create=True) as store:

        def fail_midway():
            with store.transaction() as transaction:
                transaction.save("s", store.load("s"))
                raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            fail_midway()
        assert store.names() == []


def test_a_folder_has_one_user_at_a_time(tmp_path, monkeypatch):
    monkeypatch.setattr("vigild.daemon.folder.LOCK_WAIT", 0)
    with Store(tmp_path, create=True), pytest.raises(InUseError):
        Store(tmp_path)


def test_a_frozen_store_reads_beside_a_live_one(tmp_path):
    with Store(tmp_path, create=True, running=True) as live:
        saved = learn(live)
        with Store(tmp_path, frozen=True) as frozen:
            for name in range(50):
                live.save(str(name), saved)
            assert frozen.load("s", frozen=True).states() == saved.states()


def test_a_missing_state_is_not_made_by_looking(tmp_path):
    with pytest.raises(UserError, match="there is no state"):
        Store(tmp_path)
    assert contents(tmp_path) == {}


@pytest.mark.parametrize(
    ("spoil", "advice"),
    [
        (lambda path: path.write_bytes(b""), "backup"),
        (lambda path: path.write_bytes(b"not a database" * 999), "backup"),
        (lambda path: path.write_bytes(path.read_bytes()[:10_000]), "backup"),
        (lambda path: alter(path, "PRAGMA application_id = 7"), "backup"),
        (lambda path: alter(path, "UPDATE parts SET data = zeroblob(length(data))"), "checksum"),
        (lambda path: alter(path, "PRAGMA user_version = 99"), "Upgrade vigild"),
    ],
)
def test_a_damaged_or_newer_file_is_left_alone_with_advice(tmp_path, spoil, advice):
    with Store(tmp_path, create=True) as store:
        learn(store)
    spoil(tmp_path / "vigild.db")
    before = contents(tmp_path)
    with pytest.raises(UnusableStateError, match=advice), Store(tmp_path, create=True) as store:
        store.load("s")
    assert contents(tmp_path) == before


def test_damage_anywhere_is_refused_set_aside_or_harmless(tmp_path):
    settings, rng = Settings(state_dir=tmp_path), random.Random(3)
    with Store(tmp_path, create=True) as store:
        saved = learn(store)
        core = Daemon(settings, store)
        core.raise_alerts(core.streams["s"], [Alert("no_data", 1, 1e9, None, "warning", None, "Silent.")])
    sound, refused = (tmp_path / "vigild.db").read_bytes(), 0
    for place in rng.sample([place for place, byte in enumerate(sound) if byte], 300):
        (tmp_path / "vigild.db").write_bytes(
            sound[:place] + bytes([sound[place] ^ 0x41]) + sound[place + 1 :]
        )
        try:
            with Store(tmp_path) as store:
                core = Daemon(settings, store)
                refused += len(core.set_aside)
                assert core.set_aside or core.streams["s"].detector.states() == saved.states()
        except UnusableStateError:
            refused += 1
    assert refused > 100


def test_the_write_log_is_emptied_into_the_file_in_the_background(tmp_path):
    with Store(tmp_path, create=True) as store:
        detector = learn(store)
        for number in range(1000):
            store.save(f"s{number}", detector)
            if store.checkpoint:
                store.checkpoint.result()
            assert (tmp_path / "vigild.db-wal").stat().st_size < 3 * CHECKPOINT_BYTES
    with Store(tmp_path) as store:
        assert store.load("s999").states() == detector.states()


def test_nothing_is_committed_during_a_checkpoint(tmp_path, monkeypatch):
    events, checkpoint = [], database.checkpoint

    def slowly(path):
        events.append("(")
        time.sleep(0.02)
        checkpoint(path)
        events.append(")")

    monkeypatch.setattr(database, "checkpoint", slowly)
    with Store(tmp_path, create=True) as store:
        for _ in range(300):
            with store.transaction():
                events.append("commit")
    assert "".join(events).count("()") == events.count("(") > 1
