"""What operators expect of a detector, with default settings."""

import numpy as np
import pytest

from tests.detection.streams import DAY, START, incidents, kinds, minutes, noise, raised, watch
from vigild import Detector

seeds = pytest.mark.parametrize("seed", range(3))
widths = pytest.mark.parametrize("features", [1, 4, 30])


@seeds
@widths
def test_steady_noise_is_quiet(seed, features):
    assert not raised(watch(noise(5 * DAY, features, seed)))


@widths
@pytest.mark.parametrize("size", [15, 1e3, 1e12, 1e300])
def test_a_fault_of_any_size_is_one_explained_incident_that_resolves(features, size):
    rows = noise(1500, features)
    rows[1000:1060, 0] += size * noise(60, 1)[:, 0] / 50
    verdicts = watch(rows)
    first = raised(verdicts, 1000, 1008)[0]
    assert (first.kind, first.features[0].name) == ("new_category", "x0")
    assert first.features[0].value > 60
    assert first.features[0].expected == pytest.approx(50, abs=3)
    assert len(incidents(verdicts)) == 1
    assert len(raised(verdicts)) <= 2
    assert verdicts.alerts[-1][1].kind == "resolved"
    assert np.isfinite(verdicts.score).all()


@widths
def test_a_huge_fault_does_not_hide_a_smaller_one_later(features):
    rows = noise(3000, features)
    rows[1000:1100, 0] = 1e9
    rows[2500:2530, 0] += 20
    assert raised(watch(rows), 2500, 2510)


def test_a_wild_value_during_warm_up_does_not_blind_it():
    rows = noise(2000)
    rows[0, 0] = rows[100, 0] = 1e12
    rows[1500:1530, 0] += 40
    assert raised(watch(rows), 1500, 1510)


@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0), (1e12, 0), (1, 1e12), (-1, 0)])
def test_units_do_not_matter(scale, offset):
    rows = noise(1500)
    rows[1000:1030, 1] += 30
    rows[:, 1] = rows[:, 1] * scale + offset
    verdicts = watch(rows)
    assert raised(verdicts, 1000, 1005)[0].features[0].name == "x1"
    assert len(incidents(verdicts)) == 1


def test_everything_doubling_is_seen():
    rows = noise(1100)
    rows[1000:] *= 2
    assert kinds(watch(rows), 1000, 1002) == ["new_category"]


@pytest.mark.parametrize("level", [0, 7])
def test_a_constant_feature_is_quiet_until_it_moves_and_stays(level):
    rows = noise(1500)
    rows[:, 0] = level
    rows[1000:1030, 0] += 5
    verdicts = watch(rows)
    assert raised(verdicts, 1000, 1010)[0].features[0].name == "x0"
    assert len(incidents(verdicts)) == 1


def test_the_first_stray_error_on_a_counter_is_no_alert():
    rows = noise(1500, 10)
    rows[:, 0] = 0
    rows[1000, 0] = 1
    assert not raised(watch(rows))


@seeds
@widths
@pytest.mark.parametrize("level", [0, 50])
def test_a_metric_that_goes_flat_raises_one_alert_at_most(seed, features, level):
    rows = noise(6 * DAY, features, seed)
    rows[1000:, 0] = level
    assert len(raised(watch(rows))) <= 1


@seeds
@widths
def test_a_daily_job_is_silent_after_a_few_days(seed, features):
    rows, random = noise(12 * DAY, features, seed), np.random.default_rng(seed)
    for day in range(12):
        start = day * DAY + 700 + random.integers(-30, 31)
        rows[start : start + 20, :2] += 40 * random.uniform(0.9, 1.1)
    verdicts = watch(rows)
    assert kinds(verdicts, 0, DAY)[0] == "new_category"
    assert not raised(verdicts, 4 * DAY)


@seeds
@pytest.mark.parametrize("jitter", [0, 1])
def test_a_fridge_is_quiet_until_it_sticks_on(seed, jitter):
    random = np.random.default_rng(seed)
    lengths = [(random.integers(12, 20), random.integers(25, 40)) for _ in range(150)]
    cycles = np.concatenate([[150.0] * on + [5.0] * off for on, off in lengths])
    power = np.concatenate([cycles, [150.0] * 360, cycles[:500]])
    verdicts = watch(power * random.normal(1, 0.02 * jitter, len(power)))
    assert not raised(verdicts, 0, len(cycles))
    assert kinds(verdicts, len(cycles)) == ["overstay"]
    assert raised(verdicts)[0].features[0].value == pytest.approx(150, rel=0.1)
    assert verdicts.alerts[-1][1].kind == "resolved"


@seeds
@widths
@pytest.mark.parametrize("length", [10, 300])
def test_a_rare_state_alerts_again_the_next_day_however_long_it_lasted(seed, features, length):
    rows = noise(2 * DAY, features, seed)
    for start in (800, 800 + DAY):
        rows[start : start + length, 0] += 30
    verdicts = watch(rows)
    first, again = raised(verdicts, 0, DAY)[0], raised(verdicts, DAY)[0]
    assert (first.kind, again.kind) == ("new_category", "rare_category")
    assert again.category == first.category
    assert again.incident != first.incident


def test_a_state_that_flaps_falls_silent():
    rows = noise(4000)
    for start in range(1000, 4000, 200):
        rows[start : start + 20, 0] += 30
    assert not raised(watch(rows), 1700)


@seeds
@widths
@pytest.mark.parametrize("rate", [0.005, 0.05, 0.5])
def test_a_slow_leak_is_one_incident(seed, features, rate):
    rows = noise(7 * DAY, features, seed)
    rows[DAY:, 0] += rate * np.arange(6 * DAY)
    verdicts = watch(rows)
    assert raised(verdicts)[0].features[0].name == "x0"
    assert len(incidents(verdicts)) == 1
    assert len(raised(verdicts)) <= 3


def test_another_fault_during_a_long_incident_gets_an_incident_of_its_own():
    rows = noise(2000)
    rows[1000:, 0] += 30
    rows[1500:1530, 1] += 40
    verdicts = watch(rows)
    second = raised(verdicts, 1500, 1510)[0]
    assert second.incident != raised(verdicts)[0].incident
    assert "x1" in [feature.name for feature in second.features]


@seeds
@pytest.mark.parametrize("size", [8, 100])
def test_one_deviant_feature_among_100_is_found_and_named(seed, size):
    rows = noise(1100, 100, seed)
    rows[1000:, 63] += size
    verdicts = watch(rows)
    assert raised(verdicts) == raised(verdicts, 1000, 1020)
    assert raised(verdicts)[0].features[0].name == "x63"


def test_a_silent_stream_raises_no_data_once_and_recovers():
    detector, rows = Detector(500), noise(600)
    watch(rows, detector)
    end = minutes(rows)[-1]
    assert not detector.idle(120, end + 120)
    [alert] = detector.idle(1200, end + 1200)
    assert alert.kind == "no_data"
    assert not detector.idle(2400, end + 2400)
    after = detector.observe_many(rows[:50], minutes(rows[:50], end + 3000))
    assert [(a.kind, a.incident) for _, a in after.alerts] == [("resolved", alert.incident)]


def test_a_sparse_stream_says_what_its_warm_up_lacks_and_then_finishes():
    detector, rows = Detector(), noise(37)
    times = START + 3600.0 * np.arange(37)
    detector.observe_many(rows[:12], times[:12])
    assert detector.status().lacks == "24 more samples (about 1 day, 0:00:00)"
    assert detector.status().progress == pytest.approx(1 / 3)
    detector.observe_many(rows[12:], times[12:])
    assert not detector.status().warming_up
    assert detector.observe([50, 50, 50, 150], times[-1] + 3600).alert == "new_category"


def test_missing_values_raise_nothing_and_hide_nothing():
    rows = noise(3000)
    rows[np.random.default_rng(1).random(rows.shape) < 0.2] = np.nan
    rows[1200, 2] = np.inf
    rows[2500:2530, 0] = 90
    verdicts = watch(rows)
    assert raised(verdicts) == raised(verdicts, 2500, 2510) != []


def test_a_late_feature_raises_nothing_by_arriving_and_is_then_watched():
    rows = noise(3000)
    rows[:1000, 3] = np.nan
    rows[2500:2530, 3] = 90
    verdicts = watch(rows)
    assert raised(verdicts) == raised(verdicts, 2500, 2510)
    assert raised(verdicts)[0].features[0].name == "x3"


@pytest.mark.parametrize(("way", "sign"), [("up", 1), ("down", -1)])
def test_a_direction_makes_the_other_way_harmless(way, sign):
    rows = noise(3000)
    rows[1000:1200, 0] -= sign * 40
    rows[2500:2530, 0] += sign * 20
    verdicts = watch(rows, direction={"x0": way})
    assert raised(verdicts) == raised(verdicts, 2500, 2510) != []


def test_an_ignored_feature_raises_nothing_even_if_it_was_learned():
    rows = noise(1500)
    rows[1000:, 0] = 1000
    assert not raised(watch(rows, ignore=["x0"]))
    detector = Detector(500)
    watch(rows[:900], detector)
    detector.configure(500, ignore=["x0"])
    assert not raised(detector.observe_many(rows[900:], minutes(rows)[900:]))


def test_sensitivity_moves_the_smallest_fault_that_alerts():
    def smallest(sensitivity):
        for size in np.arange(0.5, 20, 0.25):
            rows = noise(1050)
            rows[1000:, 0] += size
            if raised(watch(rows, sensitivity=sensitivity), 1000):
                return size
        return np.inf

    assert smallest(3) < smallest(1) < smallest(0.3)


@pytest.mark.parametrize("day", [1, 9])
def test_severity_follows_the_size_of_a_fault_and_rises_as_it_grows(day):
    rows = noise(day * DAY + 200)
    rows[-200:, 0] += 3
    rows[-100:, 0] += 60
    first, *_, last = raised(watch(rows))
    assert (first.severity, last.severity, first.incident) == ("warning", "critical", last.incident)


def test_a_silence_neither_alerts_nor_learns():
    detector, rows = Detector(500), noise(2000)
    rows[1000:1100, 0] = rows[1500:1530, 0] = 90
    times = minutes(rows)
    detector.observe_many(rows[:900], times[:900])
    detector.silence(times[1200])
    verdicts = detector.observe_many(rows[900:], times[900:])
    assert kinds(verdicts) == kinds(verdicts, 600, 610) == ["new_category"]


@pytest.mark.parametrize("step", [-86400 * 365, -3600, 3600, 86400 * 365])
def test_a_clock_step_raises_nothing(step):
    rows = noise(2000)
    times = minutes(rows)
    times[1000:] += step
    assert not Detector(500).observe_many(rows, times).alerts


@pytest.mark.parametrize("features", [200, 1000])
def test_very_wide_noise_is_quiet(features):
    assert not raised(watch(noise(1200, features)))


def test_a_faults_typical_values_leave_out_its_aftermath():
    detector, rows = Detector(500), noise(1200)
    rows[1000:1030, 0] = 90
    watch(rows, detector)
    assert detector.states()[-1].typical["x0"] == pytest.approx(90, abs=3)


@pytest.mark.parametrize("seed", range(10))
def test_a_counter_that_rises_noisily_is_found_among_many_features(seed):
    rows, random = noise(2100, 30, seed), np.random.default_rng(seed)
    rows[:, 0] = random.poisson(0.1, len(rows)) + 4 * (np.arange(len(rows)) % 150 == 20)
    rows[2000:, 0] = random.poisson(8, 100)
    first = raised(Detector().observe_many(rows, np.arange(2100.0)), 2000, 2030)[0]
    assert first.features[0].name == "x0"
