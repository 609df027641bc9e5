"""A daemon leaves the clips that have no label in its state file."""

import sqlite3

import numpy as np
import pytest

from vigild import Detector
from vigild.daemon.store import SaveError, Store
from vigild.detection.stored.current import CLIP_PART

FAULTS = 30


def play(detector, faults, seed=0):
    """Each fault is in the next feature. Returns the verdicts."""
    values = np.random.default_rng(seed).normal(100, 1, (600 + 200 * len(faults), FAULTS))
    for turn, feature in enumerate(faults):
        values[600 + 200 * turn :][:40, feature] += 200
    return detector.observe_many(values)


def clips(parts):
    return {name: data for name, data in parts.items() if name.startswith(CLIP_PART)}


def in_memory(detector):
    return [entry.incident for entry in detector._diagnoser.archive.entries.values() if entry.packed]


@pytest.fixture
def original():
    detector = Detector(warmup=300)
    play(detector, range(FAULTS))
    assert len(in_memory(detector)) >= FAULTS
    return detector


@pytest.fixture
def store(tmp_path, original):
    with Store(tmp_path, create=True, running=True) as store:
        store.save("s", original)
        yield store


def test_a_shelved_detector_is_whole(store, original):
    shelved = store.load("s")
    assert in_memory(shelved) == []
    assert shelved.snapshot() == Detector.restore(original.snapshot()).snapshot()


def test_saving_again_keeps_the_old_clips_and_shelves_the_new(store, original):
    shelved = store.load("s")
    for detector in shelved, original:
        play(detector, [3], seed=1)
    store.shelve("s", shelved)
    assert in_memory(shelved), "it has not been saved yet"
    store.save("s", shelved)
    store.shelve("s", shelved)
    assert in_memory(shelved) == []
    assert clips(store.load("s").snapshot()) == clips(original.snapshot())


def test_a_label_learns_from_a_shelved_clip_and_keeps_it_in_memory(store, original):
    shelved = store.load("s")
    for detector in shelved, original:
        detector.diagnoser.label("jam", "fault", incident=2)
    store.save("s", shelved)
    store.shelve("s", shelved)
    assert set(in_memory(shelved)) == {2}
    named = play(shelved, [1], seed=1).label
    assert "jam" in named
    assert named.tolist() == play(original, [1], seed=1).label.tolist()


def test_a_damaged_clip_costs_only_itself(store, original):
    shelved = store.load("s")
    store._db.execute("UPDATE parts SET data = x'00' WHERE name = ?", (f"{CLIP_PART}1",))
    store.save("s", shelved)
    assert clips(original.snapshot()).keys() - clips(store.load("s").snapshot()) == {f"{CLIP_PART}1"}


def test_while_the_file_cannot_be_read_labels_work_and_no_save_drops_a_clip(store, original):
    def refuse_parts(_action, table, column, *_):
        return sqlite3.SQLITE_DENY if (table, column) == ("parts", "data") else sqlite3.SQLITE_OK

    shelved = store.load("s")
    store._db.set_authorizer(refuse_parts)
    shelved.diagnoser.label("jam", "fault", incident=2)
    assert "jam" in play(shelved, [1], seed=1).label
    with pytest.raises(SaveError):
        store.save("s", shelved)
    store.save("s", shelved)  # It has opened the file afresh.
    assert clips(original.snapshot()).items() <= clips(store.load("s").snapshot()).items()


def test_a_command_on_a_stopped_daemons_state_keeps_all_in_memory(tmp_path, original):
    with Store(tmp_path, create=True) as store:
        store.save("s", original)
        loaded = store.load("s")
    assert in_memory(loaded) == in_memory(original)
