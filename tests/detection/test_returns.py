"""A fault is not taken for routine, and hides no other."""

import numpy as np
import pytest

from lab.simulator import simulate
from tests.detection.streams import DAY, incidents, kinds, minutes, noise, raised, watch
from vigild import Detector

seeds = pytest.mark.parametrize("seed", range(5))


@pytest.mark.parametrize("hours", [10, 39, 100])
def test_one_outage_is_one_visit_however_long(hours):
    rows = noise(20 * DAY)
    rows[5 * DAY : 5 * DAY + 60 * hours, 0] += 40
    rows[18 * DAY : 18 * DAY + 120, 0] += 40
    detector = Detector()
    verdicts = watch(rows, detector)
    assert kinds(verdicts) == ["new_category", "rare_category"]
    assert raised(verdicts, 18 * DAY, 18 * DAY + 2)
    assert not detector.states()[-1].routine


@seeds
@pytest.mark.parametrize("size", [10, 40])
def test_a_fault_at_odd_hours_still_alerts_on_the_sixth_day(seed, size):
    rows = noise(8 * DAY, seed=seed)
    starts = DAY * np.arange(2, 8) + np.random.default_rng(seed).permutation([60, 300, 500, 750, 1000, 1200])
    for start in starts:
        rows[start : start + 30, 0] += size
    assert raised(watch(rows), starts[-1], starts[-1] + 10)


@seeds
def test_a_state_that_takes_a_large_share_of_the_time_becomes_routine(seed):
    rows, random, start = noise(10 * DAY, seed=seed), np.random.default_rng(seed), DAY
    while start < len(rows):
        rows[start : start + (length := random.integers(100, 200)), 0] += 30
        start += length + random.integers(250, 400)
    verdicts = watch(rows)
    assert [alert.kind for _, alert in verdicts.alerts].count("now_routine") == 1
    assert not raised(verdicts, 5 * DAY)


def test_days_of_large_faults_hide_no_small_one():
    rows, random = noise(8 * DAY, 3), np.random.default_rng(0)
    for start in range(DAY, 7 * DAY, 300):
        rows[start : start + 10, random.choice(3, 2, replace=False)] += random.choice(
            [-1, 1], 2
        ) * random.uniform(40, 200, 2)
    rows[-100:, 0] += 10
    assert watch(rows).score[-100:].max() > 1


@seeds
@pytest.mark.parametrize(("delay", "size", "ramp"), [(3000, 60, 300), (800, 20, 60), (20, 20, 1), (3, 40, 1)])
def test_a_second_fault_on_another_feature_alerts(seed, delay, size, ramp):
    rows = noise(3500 + delay, seed=seed)
    rows[2000:, 0] += 40
    rows[2000 + delay :, 1] += size * np.minimum(1, np.arange(1, 1501) / ramp)
    verdicts = Detector().observe_many(rows, 10.0 * np.arange(len(rows)))
    assert "x1" in [alert.features[0].name for alert in raised(verdicts, 2000 + delay)]


def test_a_gap_in_the_data_does_not_resolve_a_fault_that_goes_on():
    rows, detector = noise(1600), Detector(500)
    rows[1000:, 0] += 40
    times = minutes(rows)
    times[1200:] += 3600
    [first] = incidents(detector.observe_many(rows[:1200], times[:1200]))
    assert [(alert.kind, alert.incident) for alert in detector.idle(3000, times[1199] + 3000)] == [
        ("no_data", first)
    ]
    assert not detector.observe_many(rows[1200:], times[1200:]).alerts
    assert detector.status().incident == first


@seeds
def test_live_and_frozen_runs_agree(seed):
    rows, detector = noise(3000, 10, seed), Detector(500)
    for start, size in (1000, 4), (1500, 7), (2000, 30), (2500, -12):
        rows[start : start + 60, start // 500] += size
    live = watch(rows, detector).category_ids
    frozen = watch(rows, Detector.restore(detector.snapshot(), frozen=True)).category_ids
    for category in set(live) - {0}:
        assert np.mean(frozen[live == category] == category) > 0.98


def test_an_alert_quotes_the_value_expected_at_that_hour():
    rows = noise(9 * DAY, 1)[:, 0] + 30 * np.sin(2 * np.pi * np.arange(9 * DAY) / DAY)
    peak = 8 * DAY + DAY // 4
    rows[peak : peak + 30] -= 60
    first = raised(watch(rows), peak)[0]
    assert (first.kind, first.features[0].expected) == ("unexpected", pytest.approx(80, abs=3))


@seeds
def test_a_fault_that_returns_while_much_else_is_off_is_the_same_state(seed):
    rows = np.c_[noise(3000, 40, seed), np.ones(3000)]
    rows[1000:1100, -1] = rows[2500:2600, -1] = 0
    rows[2300:, 0] += 40
    rows[2300:, 1:20] += 3
    rows[2430:, 20:23] += 0.1 * np.minimum(np.arange(570), 70)[:, None]
    verdicts = watch(rows)
    first, again = (raised(verdicts, start, start + 2)[0] for start in (1000, 2500))
    assert (again.kind, again.category, again.features[0].name) == ("rare_category", first.category, "x40")


@seeds
def test_a_fault_soon_after_a_short_warm_up_is_not_learned(seed):
    rows = np.c_[noise(1000, 4, seed), np.ones(1000)]
    rows[120:360, -1] = rows[600:840, -1] = 0
    verdicts = Detector(100).observe_many(rows, 10.0 * np.arange(1000))
    flags = [(row, alert.features[0].value) for row, alert in verdicts.alerts if alert.features]
    assert flags == [(121, 0), (601, 0)]


@pytest.mark.parametrize("first_step", [400, 3 * DAY])
def test_a_coarse_gauge_that_stood_still_learns_how_it_moves(first_step):
    rows, age = noise(20 * DAY), np.maximum(np.arange(20 * DAY) - first_step, 0)
    rows[:, 0] = np.round(60 + 2.6 * np.sin(age / 700))
    rows[-60:, 0] = 95
    verdicts = watch(rows, Detector())
    assert (verdicts.score[12 * DAY : -60] > 1).mean() < 0.01
    assert raised(verdicts, 20 * DAY - 60, 20 * DAY - 50)


def bursty(seed, days):
    """Every ten seconds, with bursts in all features."""
    random, rows = np.random.default_rng(seed), noise(6 * DAY * days, 4, seed)
    rows += random.exponential(4, (len(rows), 1)) * (random.random((len(rows), 1)) < 0.004)
    rows[100] += 20
    return rows


@seeds
def test_in_a_young_stream_of_bursts_a_blip_passes_and_a_fault_that_lasts_does_not(seed):
    rows = bursty(seed, 3)
    for start, length, feature in (5000, 3, 2), (12_000, 3, 3), (20_000, 60, 3):
        rows[start : start + length, feature] += 60
    verdicts = Detector().observe_many(rows, 10.0 * np.arange(len(rows)))
    assert not raised(verdicts, 12_000, 12_100)
    assert raised(verdicts, 20_000, 20_015)


@seeds
def test_in_a_steady_stream_every_blip_alerts(seed):
    rows = noise(25_000, 4, seed)
    for start, feature in (5000, 2), (12_000, 3):
        rows[start : start + 3, feature] += 60
    verdicts = Detector().observe_many(rows, 10.0 * np.arange(len(rows)))
    assert raised(verdicts, 5000, 5002)
    assert raised(verdicts, 12_000, 12_002)


@seeds
@pytest.mark.parametrize("seconds", [10, 300])
def test_a_gradual_second_fault_in_one_of_many_features_alerts(seed, seconds):
    rows = noise(6000, 30, seed) + 1000
    rows[5000:, 0] += 40
    rows[5400:, 1] += np.minimum(0.3 * np.arange(600), 40)
    verdicts = Detector().observe_many(rows, seconds * np.arange(6000.0))
    assert "x1" in [alert.features[0].name for alert in raised(verdicts, 5400, 5560)]


@pytest.mark.parametrize("late", range(8))
def test_the_end_of_an_outage_that_had_become_usual_raises_nothing(late):
    rows, end = noise(8 * DAY, 1), 6 * DAY + 170 + late
    rows[4 * DAY : end] = 0
    assert not raised(watch(rows, Detector()), end)


@seeds
def test_a_fault_that_ends_as_it_is_told_is_not_learned(seed):
    rows = noise(3200, 20, seed)
    rows += 4 * np.sin(2 * np.pi * np.arange(3200) / 288)[:, None]
    starts = [1164, 1548, 1980, 2172, 2364, 2796]
    for start in starts:
        rows[start : start + 6, 0] += 30
    verdicts = Detector().observe_many(rows, 300.0 * np.arange(3200))
    assert raised(verdicts, starts[-1], starts[-1] + 6)


@pytest.mark.parametrize("seed", [0, 1, 29])
@pytest.mark.parametrize("seconds", [10, 60])
def test_a_busy_servers_first_week_has_few_incidents_and_no_critical_one(seed, seconds):
    times, rows = simulate(7, seconds, seed)
    verdicts = Detector().observe_many(rows, times)
    assert len(incidents(verdicts) - {0}) <= 7
    assert "critical" not in [alert.severity for alert in raised(verdicts)]


@seeds
def test_a_gap_is_no_news_in_a_well_predicted_stream_but_a_fault_just_after_one_is(seed):
    rows = np.tile(noise(20, 2, seed), (2100, 1))
    rows[41_002:, 0] += 40
    times = np.arange(len(rows)) + 7200.0 * (np.arange(len(rows)) // 1000)
    verdicts = Detector(500).observe_many(rows, times)
    assert kinds(verdicts, 0, 41_002) == []
    assert kinds(verdicts, 41_002, 41_004) == ["new_category"]
