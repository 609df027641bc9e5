"""However samples are handed over, the verdicts are the same."""

import pickle
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import vigild
from tests.detection.streams import minutes, noise, watch
from vigild import Detector

NAMES = ["a", "b", "c", "d"]


def eventful(seed):
    rows = noise(1200, seed=seed)
    rows[: 100 + seed % 600, 3] = np.nan
    rows[np.random.default_rng(seed).random(rows.shape) < 0.02] = np.nan
    rows[700:720, 0] = rows[1000:1020, 0] = 95
    return rows


def as_rows(verdicts):
    return list(zip(verdicts.category, verdicts.score, verdicts.label, verdicts.alert, strict=True))


def fields(verdict):
    return verdict.category, verdict.score, verdict.label, verdict.alert


@given(st.integers(0, 10_000))
def test_a_batch_equals_one_sample_at_a_time(seed):
    rows, single = eventful(seed), Detector(300)
    expected = [
        fields(single.observe(dict(zip(NAMES, row, strict=True)), time))
        for row, time in zip(rows.tolist(), minutes(rows).tolist(), strict=True)
    ]
    assert as_rows(Detector(300).observe_many(rows, minutes(rows), names=NAMES)) == expected
    assert "new_category" in [alert for *_, alert in expected]


@given(st.integers(0, 10_000), st.lists(st.integers(0, 1200), max_size=4))
def test_stopping_and_restoring_changes_nothing(seed, cuts):
    rows, detector, got = eventful(seed), Detector(300), []
    for start, stop in pairwise([0, *sorted(cuts), 1200]):
        got += as_rows(detector.observe_many(rows[start:stop], minutes(rows)[start:stop]))
        detector = Detector.restore(detector.snapshot(), warmup=300)
    assert got == as_rows(watch(rows, Detector(300)))


@given(arrays(float, st.tuples(st.integers(0, 80), st.integers(1, 3))), st.integers(2, 20))
def test_any_numbers_give_finite_scores(rows, warmup):
    detector = Detector(warmup)
    assert np.isfinite(detector.observe_many(rows).score).all()
    assert len(detector.states()) == len(detector.prototypes()) == detector.status().categories


def test_sequences_and_every_kind_of_timestamp_agree():
    rows = eventful(0)
    times = minutes(rows)
    expected = as_rows(watch(rows))
    single, dates = Detector(500), [datetime.fromtimestamp(time, UTC) for time in times]
    assert [fields(single.observe(row, date)) for row, date in zip(rows, dates, strict=True)] == expected
    assert as_rows(Detector(500).observe_many(rows, dates)) == expected
    assert as_rows(Detector(500).observe_many(rows, times.astype("datetime64[s]"))) == expected


def test_a_frozen_detector_learns_nothing():
    detector, rows = Detector(500), eventful(0)
    watch(rows[:600], detector)
    frozen = Detector.restore(detector.snapshot(), frozen=True)
    verdicts = watch(rows, frozen)
    assert (verdicts.category[710], verdicts.score[710] > 1) == (None, True)
    assert frozen.states() == detector.states()


@pytest.mark.parametrize(
    ("values", "timestamp", "message"),
    [
        ({"x0": "high"}, None, "'x0' is 'high', which is not a number"),
        ([1, 2], None, "got 2 values without names, but this stream has 4"),
        ([1, 2, 3, 4], 1.7e15, "timestamps are Unix seconds"),
    ],
)
def test_a_bad_sample_is_refused_and_changes_nothing(values, timestamp, message):
    detector = Detector(500)
    watch(noise(600), detector)
    before = detector.snapshot()
    with pytest.raises(ValueError, match=message):
        detector.observe(values, timestamp)
    assert detector.snapshot() == before


def test_a_first_sample_with_too_many_features_is_refused():
    with pytest.raises(ValueError, match="at most 1,000 features"):
        Detector().observe({f"f{i}": 1 for i in range(1001)})


def test_a_full_stream_judges_the_features_that_it_has():
    detector = Detector(500)
    watch(noise(600), detector)
    verdict = detector.observe({"x0": 500, "x1": 500, "x2": 500} | {f"f{i}": 1 for i in range(1000)})
    assert (len(detector.features), verdict.alert) == (1000, "new_category")


def test_a_damaged_snapshot_is_refused():
    detector = Detector(500)
    watch(noise(600), detector)
    parts = detector.snapshot()
    for name in ("detector", "blocks/0"):
        for damaged in (parts[name][:-9], parts[name][:99] + b"???" + parts[name][102:]):
            with pytest.raises(ValueError, match="damaged"):
                Detector.restore(parts | {name: damaged})


def verdicts_uncompiled(folder, rows):
    source = Path(vigild.__file__).parent
    shutil.copytree(source, folder / "vigild", ignore=shutil.ignore_patterns("__pycache__", "*.so"))
    np.save(folder / "rows.npy", rows)
    script = (
        "import numpy, pickle, sys, vigild\n"
        "pickle.dump(vigild.Detector(200).observe_many(numpy.load('rows.npy')), sys.stdout.buffer)"
    )
    return pickle.loads(subprocess.check_output([sys.executable, "-c", script], cwd=folder))


def test_the_source_also_runs_uncompiled(tmp_path):
    rows = eventful(0)[400:760]
    theirs, ours = verdicts_uncompiled(tmp_path, rows), Detector(200).observe_many(rows)
    assert list(theirs.alert).index("new_category") == list(ours.alert).index("new_category")


@pytest.mark.parametrize("warmup", [50, 700])
def test_a_batch_says_how_many_of_its_rows_were_warm_up(warmup):
    detector = Detector(warmup)
    counts = [detector.observe_many(rows).warmup_rows for rows in np.split(noise(1200), [30, 900])]
    assert counts == [30, warmup - 30, 0]


def test_progress_is_that_of_the_status_until_the_warmup_is_over():
    detector = Detector(warmup=40)
    detector.observe_many(np.arange(10.0) % 3)
    assert detector.progress() == detector.status().progress == 0.25
    detector.observe_many(np.arange(30.0) % 3)
    assert detector.progress() is None


def test_a_detector_without_features_takes_empty_samples_and_can_be_saved():
    detector = Detector()
    assert detector.observe({}).category is None
    assert detector.observe_many(np.full((3, 2), np.nan)).category.tolist() == [None] * 3
    restored = Detector.restore(detector.snapshot(), frozen=True)
    assert restored.observe({"a": None}).score == 0
    assert restored.outlook().shape == (3, 0)
