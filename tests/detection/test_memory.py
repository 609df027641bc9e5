"""Nothing learned is lost, and memory is bounded."""

import numpy as np

from tests.detection.streams import DAY, minutes, noise, raised, watch
from vigild import Detector


def server(seed, days=6):
    random = np.random.default_rng(seed)
    phase = 2 * np.pi * np.arange(days * DAY) / DAY
    rows = random.uniform(5, 30, 8) * np.sin(phase[:, None] + random.uniform(0, 1, 8))
    rows += random.uniform(40, 90, 8) + random.normal(0, random.uniform(0.3, 2, 8), rows.shape)
    for start in random.integers(DAY, len(rows), 5):
        rows[start : start + 30, random.integers(8)] += 150
    return rows


def classify(detector, rows):
    return watch(rows, Detector.restore(detector.snapshot(), frozen=True)).category_ids


def many_faults(count):
    rows = noise(600 + 300 * count, count)
    for fault in range(count):
        rows[600 + 300 * fault :, fault][:20] += 100
    return rows


def test_samples_keep_their_categories_after_other_systems_are_learned():
    detector, first = Detector(DAY), server(0)
    watch(first, detector)
    before = classify(detector, first)
    for seed in range(1, 4):
        watch(server(seed), detector)
    after = classify(detector, first)
    assert len(set(before)) >= 5
    assert (before > 0).mean() > 0.99
    assert (after[before > 0] > 0).all()
    assert (after == before).mean() > 0.99
    assert set(classify(detector, server(3))) - set(before)


def test_every_category_made_after_warm_up_is_alerted():
    detector, rows = Detector(500), server(1)
    watch(rows[:500], detector)
    known = {state.category for state in detector.states()}
    verdicts = detector.observe_many(rows[500:], minutes(rows)[500:])
    new = [alert.category for alert in raised(verdicts) if alert.kind == "new_category"]
    assert new
    assert sorted(new) == sorted({state.category for state in detector.states()} - known)


def test_at_the_limit_incidents_open_as_capacity():
    detector, rows = Detector(500, capacity=8), many_faults(12)
    verdicts = watch(rows, detector)
    states = detector.states()
    assert len(states) == 8
    assert sum(state.variants for state in states) <= 16
    assert {alert.category for alert in raised(verdicts)} - {None} <= {state.category for state in states}
    last = len(rows) - 300
    assert [(alert.kind, alert.category) for alert in raised(verdicts, last, last + 1)] == [
        ("capacity", None)
    ]
    assert verdicts.category[last + 10] is None
    assert verdicts.score[last + 10] > 1
    assert classify(detector, rows)[600] == raised(verdicts)[0].category


def test_the_snapshot_stops_growing():
    detector, sizes = Detector(500, capacity=64), []
    walk = np.random.default_rng(0).normal(size=(6, 10_000, 4)).reshape(-1, 4).cumsum(axis=0)
    for part in np.split(walk, 6):
        detector.observe_many(part)
        sizes.append(sum(map(len, detector.snapshot().values())))
    assert sizes[-1] <= 1.3 * sizes[2]


def test_ids_never_go_back():
    detector = Detector(500)
    detector.advance_ids(10**12, 70)
    detector.advance_ids(5, 5)
    [alert] = raised(watch(many_faults(1), detector))
    assert (alert.category > 10**12, alert.incident) == (True, 70)
