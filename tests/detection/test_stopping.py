"""Nothing that stops goes unsaid."""

import numpy as np
import pytest

from tests.detection.streams import DAY, START, incidents, kinds, minutes, noise, raised, watch
from vigild import Detector

seeds = pytest.mark.parametrize("seed", range(5))


def tank(days, seed):
    """Two rounded probes with a daily swing and a signal strength, every five minutes."""
    random, turn = np.random.default_rng(seed), 2 * np.pi * np.arange(288 * days) / 288
    swing = np.column_stack([55 + 4 * np.sin(turn), 20 + np.sin(turn + 1), np.full(len(turn), -60)])
    return (swing + random.normal(0, [0.15, 0.1, 2], swing.shape)).round(1)


def every(seconds, rows, detector=None, names=None, **settings):
    times = START + seconds * np.arange(len(rows), dtype=float)
    return (detector or Detector(**settings)).observe_many(rows, times, names=names)


@seeds
@pytest.mark.parametrize("failure", ["missing", "stuck"])
def test_a_probe_that_fails_is_named_and_resolves_when_it_is_back(seed, failure):
    rows = tank(8, seed)
    rows[1500:1800, 0] = np.nan if failure == "missing" else rows[1500, 0]
    verdicts = every(300, rows, names=["tank", "room", "signal"])
    [fault] = [alert for alert in raised(verdicts, 1500, 1560) if alert.kind == "sensor_fault"]
    assert f"tank has been {failure}" in fault.summary
    assert ("resolved", fault.incident) in [
        (a.kind, a.incident) for row, a in verdicts.alerts if 1800 <= row < 1900
    ]


def test_a_device_that_repeats_its_cached_values_is_not_alive():
    rows = noise(1200)
    rows[1000:] = rows[1000]
    assert kinds(watch(rows)) == ["sensor_fault"]


@seeds
@pytest.mark.parametrize("renamed", [False, True])
def test_a_healthy_feature_that_is_added_or_renamed_raises_nothing(seed, renamed):
    rows = noise(4000, 6, seed)
    rows[:2000, 3:] = np.nan
    rows[2000:, : 3 * renamed] = np.nan
    assert not watch(rows).alerts


def machine(seed, seconds, days):
    """On for about 18 minutes and off for 35, with an inrush now and then and a defrost."""
    random, parts = np.random.default_rng(seed), []
    for _ in range(28 * days):
        on = random.normal(85, 2, max(int(random.normal(1080, 150) / seconds), 1))
        on[0] += 400 * (random.random() < 0.25)
        defrost = random.normal(210, 3, 1200 // seconds * (random.random() < 0.06))
        parts += [on, defrost, np.ones(int(random.normal(2100, 300) / seconds))]
    return np.concatenate(parts).round()


@seeds
@pytest.mark.parametrize("seconds", [10, 60, 300])
@pytest.mark.parametrize("level", [1, 85])
def test_a_machine_that_stops_cycling_alerts_within_hours(seed, seconds, level):
    healthy, hours = machine(seed, seconds, 10), 3600 // seconds
    stopped = np.random.default_rng(seed).normal(level, 2 * (level > 1), 8 * hours).round()
    verdicts = every(seconds, np.concatenate([healthy, stopped]))
    assert raised(verdicts, len(healthy), len(healthy) + 6 * hours)


def nightly(seed, features, days, size=40):
    rows, random = noise(days * DAY, features, seed), np.random.default_rng(seed)
    starts = [day * DAY + 700 + random.integers(-30, 31) for day in range(days)]
    for start in starts:
        rows[start : start + 25, :2] += size * random.uniform(0.9, 1.1)
    return rows, starts


@seeds
@pytest.mark.parametrize("features", [1, 4, 30])
@pytest.mark.parametrize("warmup", [300, 7 * DAY])
def test_a_nightly_job_that_does_not_run_is_missed(seed, features, warmup):
    rows, starts = nightly(seed, features, 16)
    rows[starts[-1] : starts[-1] + 25] = noise(25, features, seed + 1)
    verdicts = watch(rows, Detector(warmup))
    [missed] = raised(verdicts, 8 * DAY)
    assert missed in raised(verdicts, 15 * DAY + 670, 15 * DAY + 700 + 3 * 60)
    assert (missed.kind, missed.features[0].value < missed.features[0].expected) == ("unexpected", True)


@seeds
@pytest.mark.parametrize("features", [1, 4, 30])
def test_a_routine_job_at_the_wrong_hour_is_unexpected(seed, features):
    rows, _ = nightly(seed, features, 10)
    rows[9 * DAY + 100 : 9 * DAY + 125, :2] += 40
    verdicts = watch(rows)
    [notice] = [alert for _, alert in verdicts.alerts if alert.kind == "now_routine"]
    assert "vigild label NAME --kind fault --incident" in notice.summary
    first = raised(verdicts, 5 * DAY)[0]
    assert (first.kind, first.category) == ("unexpected", notice.category)
    assert first in raised(verdicts, 9 * DAY + 100, 9 * DAY + 110)


def test_a_routine_job_that_never_ends_overstays():
    rows, starts = nightly(0, 4, 8)
    rows[starts[-1] + 25 :, :2] += 40
    assert kinds(watch(rows), 5 * DAY, starts[-1] + 4 * 60)[0] == "overstay"


@seeds
@pytest.mark.parametrize("weekend", [1, 0])
def test_a_morning_without_traffic_alerts_within_three_hours(seed, weekend):
    minute = np.arange(17 * DAY)
    busy = np.interp(minute % DAY / 60, [7, 9, 17, 20], [0, 1, 1, 0]) * np.where(
        minute // DAY % 7 > 4, weekend, 1
    )
    busy[16 * DAY :] = 0
    traffic = (50 + 900 * busy) * np.random.default_rng(seed).normal(1, 0.05, len(busy))
    verdicts = Detector().observe_many(traffic, 60.0 * minute + 20_000 * 86400)
    assert raised(verdicts, 14 * DAY) == raised(verdicts, 16 * DAY + 7 * 60) != []
    assert raised(verdicts, 16 * DAY + 7 * 60, 16 * DAY + 10 * 60 + 1)


@pytest.mark.parametrize("features", [3, 200])
@pytest.mark.parametrize(("seconds", "delay"), [(1, 1), (300, 0)])
@pytest.mark.parametrize("beside_a_fault", [False, True])
@pytest.mark.parametrize("rest", [0, 1])
def test_a_flag_that_has_stood_still_alerts_at_once_and_is_named_first(
    features, seconds, delay, beside_a_fault, rest
):
    rows = noise(1050, features)
    rows[:, -1] = rest
    rows[1000:, -1] = 1 - rest
    rows[970:, 0] += 500 * beside_a_fault
    assert raised(every(seconds, rows), 1000, 1001 + delay)[0].features[0].name == f"x{features - 1}"


def test_a_word_never_seen_is_a_new_state_but_a_new_field_is_not():
    detector = Detector(300)
    for time, (flow,) in enumerate(noise(800, 1)):
        heating = time // 25 % 2
        late = {"mode=eco": 1} if time > 500 else {}
        assert not detector.observe(
            {"flow": flow, "status=standby": 1 - heating, "status=heating": heating} | late, 60.0 * time
        ).alerts
    lockout = {"flow": 50, "status=standby": 0, "status=heating": 0, "status=lockout": 1, "mode=eco": 1}
    [alert] = detector.observe(lockout, 60.0 * 800).alerts + detector.observe(lockout, 60.0 * 801).alerts
    assert alert.kind == "new_category"
    assert "status is lockout, expected standby or heating" in alert.summary


@seeds
def test_error_codes_page_once_at_most_and_hide_nothing(seed):
    rows = tank(21, seed)
    rows[np.random.default_rng(seed).choice(5400, 40, replace=False), 0] = -127
    rows[5760:5796, 0] -= 15
    verdicts = every(300, rows)
    assert (
        len({alert.incident for alert in raised(verdicts, 0, 5760) if alert.features[0].value == -127}) <= 1
    )
    assert raised(verdicts, 5760, 5763)


def test_a_value_out_of_its_valid_range_is_no_reading():
    rows = noise(1500)
    rows[[700, 701, 900], 0] = 850
    rows[1200:, 0] = -127
    assert kinds(watch(rows, range={"x0": [0, 100]})) == ["sensor_fault"]


@pytest.mark.parametrize("least", [25, "50%"])
def test_a_change_that_is_too_small_to_matter_raises_nothing(least):
    rows = noise(2000)
    rows[1000:1100, 0] += 15
    rows[1600:1700, 0] += 60
    verdicts = watch(rows, least_change={"x*": least})
    assert raised(verdicts) == raised(verdicts, 1600, 1610) != []


@pytest.mark.parametrize(
    ("setting", "cause"),
    [({"least_change": {"a": "much"}}, "least change"), ({"range": {"a": [2, 1]}}, "lowest")],
)
def test_a_bad_limit_is_refused(setting, cause):
    with pytest.raises(ValueError, match=cause):
        Detector(**setting)


@seeds
def test_a_direction_gives_no_more_pages_than_none(seed):
    errors = np.random.default_rng(seed).poisson(40, 7 * DAY)
    assert len(incidents(every(60, errors, direction={"*": "up"}))) <= len(incidents(every(60, errors)))


def days_with_a_silent_night(detector, first, last):
    """The alerts of each day. Samples come for 16 hours."""
    days = []
    for day in range(first, last):
        rows = noise(960, seed=day)
        times = minutes(rows, START + 86400 * day)
        alerts = [alert for _, alert in detector.observe_many(rows, times).alerts]
        alerts += [
            alert for idle in range(60, 8 * 3600, 600) for alert in detector.idle(idle, times[-1] + idle)
        ]
        days.append([alert for alert in alerts if alert.kind != "resolved"])
    return days


def test_a_silence_that_comes_every_night_becomes_routine_but_one_by_day_alerts():
    detector = Detector()
    days = [[alert.kind for alert in alerts] for alerts in days_with_a_silent_night(detector, 0, 10)]
    assert days == [["no_data"]] * 3 + [["now_routine"]] + [[]] * 6
    detector.observe_many(noise(300), minutes(noise(300), START + 86400 * 10))
    assert detector.idle(900, START + 86400 * 10 + 18900)


def test_a_nightly_silence_can_be_labelled_normal():
    detector = Detector()
    [[first]] = days_with_a_silent_night(detector, 0, 1)
    detector.diagnoser.label("closed", "normal", incident=first.incident)
    assert "no_data" not in [
        alert.kind for alerts in days_with_a_silent_night(detector, 1, 3) for alert in alerts
    ]


@pytest.mark.parametrize("error", [-3600, 86400])
def test_samples_with_a_wrong_time_do_not_age_a_stream(error):
    rows, detector = noise(6000), Detector()
    times = START + 10.0 * np.arange(6000)
    times[np.arange(50, 5900, 100)] += error
    detector.observe_many(rows, times)
    assert detector.idle(70, times[-1] + 70)


@seeds
def test_a_rate_that_alternates_with_its_sampling_is_no_machine(seed):
    rows = noise(3000, 2, seed)
    rows[:2000, 0] += 20 * (np.arange(2000) % 3 == 0)
    assert "overstay" not in kinds(every(10, rows))


def test_hours_that_a_gap_has_skipped_do_not_stand_for_a_later_day():
    rows, detector = noise(32 * DAY, 1), Detector()
    hour = np.arange(len(rows)) // 60 % 24
    rows[: 16 * DAY][(hour[: 16 * DAY] >= 8) & (hour[: 16 * DAY] < 16)] += 8
    watch(rows[: 16 * DAY], detector)
    later = detector.observe_many(rows[31 * DAY :], minutes(rows)[31 * DAY :], outlook=True)
    assert np.ptp(later.outlook[60:, 1]) < 5
    assert not raised(later)


@seeds
def test_a_probe_that_was_stuck_low_comes_back_without_a_page(seed):
    rows = noise(5 * DAY, 1, seed)
    rows[3 * DAY : 4 * DAY] = 46.5
    verdicts = watch(rows, Detector())
    assert "sensor_fault" in kinds(verdicts, 3 * DAY, 3 * DAY + 120)
    assert not raised(verdicts, 3 * DAY + 120)


@seeds
def test_a_morning_is_missed_although_the_warm_up_saw_no_night(seed):
    rows, minute = noise(18 * DAY, 2, seed), np.arange(18 * DAY)
    rows += 40 * ((minute % DAY < 720) & (minute < 17 * DAY))[:, None]
    verdicts = watch(rows, Detector())
    assert not raised(verdicts, 5 * DAY, 17 * DAY)
    assert raised(verdicts, 17 * DAY, 17 * DAY + 180)


def test_a_count_that_has_stood_still_and_falls_to_0_alerts_like_a_flag():
    rows = np.c_[noise(1000), np.full(1000, 8.0)]
    rows[800:, -1] = 0
    assert [alert.features[0].name for alert in raised(watch(rows), 800, 802)] == ["x4"]


@seeds
def test_a_morning_is_missed_on_top_of_a_daily_swing(seed):
    minute = np.arange(17 * DAY)
    busy = np.interp(minute % DAY / 60, [7, 8, 18, 19], [0, 1, 1, 0]) * (minute < 16 * DAY)
    rows = noise(len(minute), 1, seed)[:, 0] + 25 * busy + 3 * np.sin(2 * np.pi * minute / DAY)
    verdicts = Detector().observe_many(rows, 60.0 * minute)
    assert raised(verdicts, 16 * DAY + 7 * 60, 16 * DAY + 10 * 60 + 1)
