"""Hours that are unlike any before, although none of their samples is."""

import numpy as np
import pytest

from tests.detection.streams import START, incidents, noise, raised
from vigild import Detector

DAY = 288  # rows, at one every five minutes
seeds = pytest.mark.parametrize("seed", range(5))


def watch(rows, detector=None, start=0, **settings):
    times = START + 300.0 * (start + np.arange(len(rows)))
    return (detector or Detector(**settings)).observe_many(rows, times)


def working_days(days, seed):
    busy = np.arange(days * DAY) % DAY // (DAY // 3) == 1
    return noise(days * DAY, 1, seed)[:, 0] + 60 * busy


def spiky(days, seed):
    """Its spikes make every band wide."""
    random = np.random.default_rng(seed)
    return noise(days * DAY, 1, seed)[:, 0] + 30 * (random.random(days * DAY) < 0.03)


@seeds
def test_a_day_far_under_its_usual_peak_alerts_in_the_second_week(seed):
    rows = working_days(12, seed)
    rows[10 * DAY : 11 * DAY] -= 35 * (rows[10 * DAY : 11 * DAY] > 80)
    verdicts = watch(rows)
    assert not raised(verdicts, 5 * DAY, 10 * DAY)
    first = raised(verdicts, 10 * DAY, 11 * DAY)[0]
    assert first.features[0].value < first.features[0].expected
    assert verdicts.alerts[-1][1].kind == "resolved"


@seeds
def test_a_small_lasting_rise_among_spikes_is_one_incident(seed):
    rows = spiky(12, seed)
    rows[10 * DAY : 10 * DAY + 120] += 5
    verdicts = watch(rows)
    [alert] = raised(verdicts, 3 * DAY)
    assert (alert.kind, alert.severity) == ("unexpected", "warning")
    assert "x0 has averaged" in alert.summary
    assert alert.features[0].expected == pytest.approx(51, abs=1)
    assert verdicts.alerts[-1][1].kind == "resolved"


@pytest.mark.parametrize("settings", [{"direction": {"x0": "down"}}, {"least_change": {"x0": 10}}])
def test_a_shift_that_the_user_calls_harmless_is_none(settings):
    rows = spiky(12, 0)
    rows[10 * DAY : 10 * DAY + 120] += 5
    assert not raised(watch(rows, **settings), 3 * DAY)


@seeds
def test_steady_growth_is_no_shift(seed):
    rows = spiky(40, seed) + np.linspace(0, 20, 40 * DAY)
    assert not [alert for alert in raised(watch(rows)) if "averaged" in alert.summary]


def test_a_normal_label_on_a_rise_does_not_excuse_a_fall():
    rows, detector = spiky(30, 0), Detector()
    for day, size in (10, 5), (27, -5):
        rows[day * DAY : day * DAY + 120] += size
    rise = max(incidents(watch(rows[: 12 * DAY], detector)))
    detector.diagnoser.label("sale", "normal", incident=rise)
    assert raised(watch(rows[12 * DAY :], detector, 12 * DAY), 15 * DAY)
