import sqlite3
import time
from contextlib import closing

import numpy as np
import pytest

from tests.daemons import PIPED, daemon
from tests.web.plant import FLOW, calm, samples
from vigild.daemon.evidence import shelf, witness
from vigild.daemon.evidence.curves import curves
from vigild.daemon.evidence.recent import LEAD
from vigild.daemon.evidence.witness import Witness
from vigild.daemon.store import Store
from vigild.detection.results import Deviation

FEATURES = ("flow", "heat")


def outlooks(values):
    return np.stack([values, np.broadcast_to([60, 20], values.shape), np.full(values.shape, 2)], axis=1)


def witnessed(values, alerts, *, batched=False):
    """`alerts` maps rows to the feature that is named there."""
    seen, times, rows, start = Witness(), np.arange(len(values), dtype=float), outlooks(values), 0
    for end in [row + 1 for row in alerts] + [len(values)]:
        if batched:
            seen.see_many(times[start:end], rows[start:end])
        else:
            for row in range(start, end):
                seen.see(float(row), rows[row])
        if name := alerts.get(end - 1):
            seen.hear(1, end - 1.0, [Deviation(name, values[end - 1, FEATURES.index(name)], 0, 5)], FEATURES)
        start = end
    return seen


@pytest.mark.parametrize("batched", [False, True])
def test_a_climb_is_told_by_its_furthest_value_and_a_later_feature_by_its_own_time(batched):
    values = calm(300)
    values[100:220, FLOW] = np.linspace(60, 120, 120)
    flow, heat = curves(witnessed(values, {107: "flow", 180: "heat"}, batched=batched).close())
    assert (flow.since, flow.furthest, flow.expected, flow.thinned) == (107, 120, 60, False)
    assert flow.times == list(range(108 - LEAD, 300))
    assert flow.values == pytest.approx(values[108 - LEAD :, FLOW])
    assert (set(flow.expectations), set(flow.bands)) == ({60}, {2})
    assert (heat.since, heat.times[0]) == (180, 181 - LEAD)


@pytest.mark.parametrize("batched", [False, True])
def test_a_long_incident_is_bounded_but_keeps_its_start_its_end_and_its_extremes(batched):
    values = calm(20_000)
    values[5000, FLOW], values[12_000, FLOW], values[9000:9100, FLOW] = 90, 5, np.nan
    [flow] = curves(witnessed(values, {100: "flow"}, batched=batched).close())
    assert len(flow.times) <= witness.MOST_ROWS
    assert (flow.thinned, flow.furthest) == (True, 5)
    assert {(5000, 90), (12_000, 5)} <= set(zip(flow.times, flow.values, strict=True))
    assert set(flow.times) >= {*range(100, 500), *range(19_500, 20_000)}


def test_the_furthest_value_may_come_just_before_the_alert_but_not_from_an_earlier_upset():
    values = calm(200)
    values[80, FLOW], values[96:101, FLOW] = 900, [70, 120, 80, 75, 70]
    [flow] = curves(witnessed(values, {100: "flow"}).close())
    assert (flow.furthest, max(flow.values)) == (120, 900)


def test_a_small_change_in_a_huge_level_keeps_its_digits_before_the_alert_too():
    seen, values = Witness(), calm(100)
    for second, outlook in enumerate(outlooks(values) + np.array([[1e12], [1e12], [0]])):
        seen.see(float(second), outlook[:, : 1 + (second > 80)])  # And a late feature changes nothing.
    seen.hear(1, 99.0, [Deviation("flow", 1e12, 0, 5)], FEATURES)
    [flow] = curves(seen.close())
    assert flow.expected == 1e12 + 60
    assert np.array(flow.values) - 1e12 == pytest.approx(values[-LEAD:, FLOW], abs=0.5)


def test_in_a_storm_the_open_incidents_share_one_bound(monkeypatch):
    monkeypatch.setattr(witness, "SHARED_ROWS", 2000)
    storm = [witnessed(calm(50), {40: "flow"}) for _ in range(20)]
    for second, outlook in enumerate(outlooks(calm(300))):
        for each in storm:
            each.see(50.0 + second, outlook)
    assert sum(len(each.open.traces[0]) for each in storm) <= 2000


def test_the_state_file_keeps_only_the_latest_evidence(tmp_path, monkeypatch):
    evidence = witnessed(calm(200), {100: "flow"}).close()
    monkeypatch.setattr(shelf, "DISK_BYTES", 5 * len(evidence.pack()) - 50)
    with Store(tmp_path, create=True) as store:
        kept = shelf.Shelf(store)
        for evidence.incident in range(1, 21):
            kept.put("s", evidence)
            with store.transaction() as transaction:
                kept.write(transaction)
            kept.saved()
        assert [number for number in range(1, 21) if kept.get("s", number)] == [16, 17, 18, 19, 20]
    with closing(sqlite3.connect(store.path)) as db:
        assert db.execute("SELECT count(*) FROM evidence").fetchone() == (5,)


def test_evidence_goes_on_through_a_restart_and_outlasts_a_crash(tmp_path):
    values, start = calm(700), int(time.time()) - 700
    values[400:460, FLOW] = 500
    sent = samples(values, start)
    with daemon(tmp_path, PIPED) as running:
        running.send(*sent[:430])
        running.stop()
    with daemon(tmp_path, PIPED) as running:
        running.send(*sent[430:])
    with daemon(tmp_path, PIPED) as running:
        flow, *_ = running.get("/api/evidence?name=s&incident=1").json()
    first = int(flow["times"][0]) - start
    assert (flow["name"], flow["furthest"]) == ("flow", 500)
    assert first < 390 < 470 < first + len(flow["values"])
    assert flow["values"] == pytest.approx(values[first : first + len(flow["values"]), FLOW])
