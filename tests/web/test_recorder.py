import pickle
from datetime import date, datetime
from unittest.mock import Mock

import msgspec
import numpy as np
from playwright.sync_api import expect

from tests.web.browser import overflows
from vigild import Detector
from vigild.daemon.web import statemap
from vigild.daemon.web.recorder import MAX_INCIDENTS, Recorder
from vigild.daemon.web.report import Backtest, Run, Totals, write_report
from vigild.detection.results import Alert, Deviation, State, Verdicts

START = datetime(2026, 3, 2).timestamp()
DAY = 86_400


def verdicts(scores, alerts=()):
    """Rows above the threshold are in category 2, and the others in 1."""
    scores = np.asarray(scores, float)
    ids = 1 + (scores > 1)
    return Verdicts(scores, [(0, alert) for alert in alerts], ids, 0 * ids, [None])


def alert(incident, day, severity, kind="new_category"):
    return Alert(kind, incident, START + day * DAY, 2, severity, None, "")


def write(path, recording):
    totals = Totals(recording.severities.total(), recording.severities["critical"], None, None, None)
    write_report(path, Run("title", totals, {}, [], False), [Backtest(recording, totals, {})])


def recorded(*alerts):
    recorder = Recorder("s")
    recorder.add(START + DAY * np.arange(5.0), verdicts([0.5] * 5, alerts))
    return recorder.finish(Detector())


def test_an_incident_pages_once_on_the_day_it_began(page, tmp_path):
    alerts = [alert(1, 0.9, "warning"), alert(1, 1.1, "critical"), alert(1, 1.2, "critical")]
    recording = recorded(*alerts, alert(1, 1.3, "info", "resolved"), alert(2, 3.5, "warning"))
    days = {day: found.counts for day, found in recording.days.items() if found.counts}
    assert days == {date(2026, 3, 2): {"critical": 1}, date(2026, 3, 5): {"warning": 1}}

    write(tmp_path / "out.html", recording)
    page.goto((tmp_path / "out.html").as_uri())
    expect(page.locator(".day b")).to_have_text(["1", "0", "0", "1", "0"])
    expect(page.locator(".day small")).to_have_text([f"Mar {day}" for day in range(2, 7)])
    expect(page.locator(".scale small")).to_have_text(["2", "1", "0"])


def test_a_notice_and_the_end_of_an_earlier_run_s_incident_are_no_incidents():
    recording = recorded(alert(7, 0.1, "info", "resolved"), alert(0, 0.2, "info", "now_routine"))
    assert (recording.view.incidents, recording.severities.total()) == ([], 0)


def test_each_turn_of_an_incident_has_its_own_title_and_time_and_its_length_no_recovery(page, tmp_path):
    def off(day, *names):
        features = tuple(Deviation(name, 9, 1, 5) for name in names)
        return msgspec.structs.replace(alert(1, day, "warning"), features=features)

    resolved = msgspec.structs.replace(alert(1, 2, "info", "resolved"), ended=START + DAY)
    turns = (
        alert(1, 0.25, "warning", "no_data"),
        off(0.5, "flow"),
        off(0.6, "flow"),
        off(0.75, "flow", "heat"),
    )
    write(tmp_path / "out.html", recorded(*turns, resolved))
    page.goto((tmp_path / "out.html").as_uri())
    expect(page.locator(".detail h3")).to_have_text("New state")
    steps = ["06:00:00 · No data", "12:00:00 · flow", "18:00:00 · heat", "18 h"]
    expect(page.locator(".incidents .row small")).to_contain_text(steps)


def test_of_more_incidents_than_are_listed_all_are_counted(page, tmp_path):
    write(tmp_path / "out.html", recorded(*(alert(n + 1, n / 400, "warning") for n in range(1200))))
    page.goto((tmp_path / "out.html").as_uri())
    expect(page.locator(".tiles")).to_contain_text("Incidents1,200")
    expect(page.locator(".incidents header")).to_contain_text("The latest 1,000 of 1,200")


def test_a_long_replay_is_kept_small_without_losing_a_spike_or_a_count():
    recorder, size = Recorder("s"), 20_000
    for batch in range(30):
        scores = np.full(size, 0.5)
        scores[1234] = 2 + batch
        alerts = [alert(100 * batch + number + 1, batch, "critical") for number in range(100)]
        recorder.add(START + batch * size + np.arange(size)[::-1], verdicts(scores, alerts))
    recording = recorder.finish(Detector())
    assert len(pickle.dumps(recording)) < 400_000
    view = recording.view
    assert [score for _, category, score in view.tracks[0].slots if category == 2] == list(range(2, 32))
    assert len(view.incidents) == MAX_INCIDENTS
    assert sum(day.counts["critical"] for day in recording.days.values()) == 3000


def test_of_hundreds_of_states_all_are_in_the_tree_and_some_on_the_map(page, tmp_path):
    levels = np.random.default_rng(0).normal(size=(400, 3))
    states = [
        State(
            number,
            number % 7,
            1,
            None,
            False,
            START,
            START + number,
            1,
            10,
            dict(zip("abc", row, strict=True)),
        )
        for number, row in enumerate(levels.tolist(), 1)
    ]
    detector = Mock(
        wraps=Detector(),
        features="abc",
        states=lambda: states,
        prototypes=lambda: levels,
        outlook=lambda: np.zeros((3, 3)),
    )
    recorder = Recorder("s")
    recorder.add(np.array([START]), verdicts([0.5]))
    write(tmp_path / "out.html", recorder.finish(detector))
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((tmp_path / "out.html").as_uri())
    expect(page.locator(".tree .row")).to_have_count(400)
    assert page.locator(".marker").count() == statemap.MAX_STATES
    page.locator(".tree .row").last.click()
    expect(page.locator(".card.state h2")).to_have_text(page.locator(".tree .row .grow").last.inner_text())
    assert not overflows(page)
