import numpy as np
import pytest

from lab.simulator import FEATURES, simulate


def by_hour(feature, interval, days=7, seed=0):
    return simulate(days, interval, seed)[1][:, FEATURES.index(feature)].reshape(days, 24, -1).mean(axis=2)


def test_a_seed_repeats_its_history_in_possible_values():
    times, rows = simulate(1, 10, seed=1)
    assert (np.diff(times) == 10).all()
    assert (rows == simulate(1, 10, seed=1)[1]).all()
    assert (rows != simulate(1, 10, seed=2)[1]).any()
    assert rows.min() >= 0
    assert rows[:, [name.endswith("_percent") for name in FEATURES]].max() <= 100


def test_days_are_busier_than_nights_and_weekends():
    opens = by_hour("tcp_passive_opens", 60)
    assert opens[:5, 14].mean() > 3 * opens[:5, 4].mean()
    assert opens[:5, 14].mean() > 1.4 * opens[5:, 14].mean()


def test_a_backup_runs_each_night():
    assert set(by_hour("net_tx_bytes", 60).argmax(axis=1)) <= {2, 3}


def test_the_interval_changes_the_view_but_not_the_history():
    assert by_hour("tcp_passive_opens", 2, days=1) == pytest.approx(
        by_hour("tcp_passive_opens", 60, days=1), rel=0.1
    )
