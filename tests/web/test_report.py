import pickle
from datetime import datetime
from unittest.mock import Mock

import numpy as np
from playwright.sync_api import expect

from tests.daemons import vigild
from tests.web.browser import HOSTILE, overflows
from vigild import Detector
from vigild.daemon.web import report, statemap
from vigild.daemon.web.report import Recorder, write_report
from vigild.detection.results import Alert, State, Verdicts

START = datetime(2026, 3, 2).timestamp()
DAY = 86_400


def verdicts(scores, alerts=()):
    """Rows above the threshold are in category 2, and the others in 1."""
    scores = np.asarray(scores, float)
    ids, nothing = 1 + (scores > 1), np.full(len(scores), None)
    return Verdicts(ids, scores, nothing, nothing, [(0, alert) for alert in alerts], ids, 0 * ids, [None])


def alert(incident, day, severity, kind="new_category"):
    return Alert(kind, incident, START + day * DAY, 2, severity, None, "")


def spiky(rows):
    values = np.random.default_rng(0).uniform(9, 11, rows)
    values[rows - 400 : rows - 370] = 500
    return values


def test_an_incident_pages_once_on_the_day_it_began(page, tmp_path):
    recorder = Recorder("s")
    alerts = [alert(1, 0.9, "warning"), alert(1, 1.1, "critical"), alert(1, 1.2, "critical")]
    alerts += [alert(1, 1.3, "info", "resolved"), alert(2, 3.5, "warning")]
    recorder.add(START + np.array([0, 2 * DAY]), verdicts([0.5, 0.5], alerts[:1]))
    recorder.add(START + np.array([4 * DAY]), verdicts([0.5], alerts[1:]))
    view = recorder.finish(Detector())
    days = {day.date: day.counts for day in view.paging.days}
    assert days == {"2026-03-02": {"critical": 1}, "2026-03-05": {"warning": 1}}

    write_report(tmp_path / "out.html", "title", [view])
    page.goto((tmp_path / "out.html").as_uri())
    expect(page.locator(".tiles")).to_contain_text("Pages per day0.5")
    expect(page.locator(".tiles")).to_contain_text("Critical per day0.25")
    expect(page.locator(".days > div")).to_have_text(["1", "", "", "1", ""])


def test_a_long_replay_is_kept_small_without_losing_a_spike_or_a_count():
    recorder, size = Recorder("s"), 20_000
    for batch in range(30):
        scores = np.full(size, 0.5)
        scores[1234] = 2 + batch
        alerts = [alert(100 * batch + number, batch, "critical") for number in range(100)]
        recorder.add(START + batch * size + np.arange(size)[::-1], verdicts(scores, alerts))
    assert len(pickle.dumps(recorder)) < 400_000
    view = recorder.finish(Detector())
    assert [score for _, category, score in view.tracks[0].slots if category == 2] == list(range(2, 32))
    assert len(view.incidents) == report.MAX_INCIDENTS
    assert sum(day.counts["critical"] for day in view.paging.days) == 3000


def test_replay_writes_one_file_that_needs_nothing_else(page, tmp_path):
    rows = [f"{START + 60 * row:.0f},{value}" for row, value in enumerate(spiky(3000))]
    (tmp_path / "pump.csv").write_text("\n".join(["timestamp,flow", *rows]))
    result = vigild("replay", tmp_path / "pump.csv", "--warmup", 1560, "--report", tmp_path / "out.html")
    assert result.returncode == 0, result.stderr

    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "out.html").as_uri())
    expect(page.locator(".detail tbody")).to_contain_text("↑ 500")
    expect(page.locator(".tiles")).to_contain_text("in 24 h")  # The 1,440 minutes after the warm-up.
    for view in ".paging", ".timeline svg", ".map svg", ".tree":
        expect(page.locator(view)).to_be_visible()
    assert page.locator("form").count() == 0
    assert [url for url in requests if not url.startswith("data:")] == [page.url]


def test_hostile_names_stay_text_in_a_report_without_times(page, tmp_path):
    detector, recorder, values = Detector(warmup=300), Recorder(HOSTILE, timed=False), spiky(1000)
    labels = [HOSTILE if value == 500 else None for value in values]
    recorder.add(np.arange(1.0, 1001), detector.observe_many(values[:, None], names=[HOSTILE], labels=labels))
    write_report(tmp_path / "out.html", HOSTILE, [recorder.finish(detector)])
    page.goto((tmp_path / "out.html").as_uri())
    for part in ".banner", "h1", ".detail code", ".tree":
        expect(page.locator(part)).to_contain_text(HOSTILE)
    expect(page.locator(".detail")).to_contain_text("row 60")
    assert page.locator("img").count() == 1  # The logo.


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
    detector = Mock(wraps=Detector(), features="abc", states=lambda: states, prototypes=lambda: levels)
    recorder = Recorder("s")
    recorder.add(np.array([START]), verdicts([0.5]))
    write_report(tmp_path / "out.html", "many", [recorder.finish(detector)])
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((tmp_path / "out.html").as_uri())
    expect(page.locator(".tree .row")).to_have_count(400)
    assert page.locator(".marker").count() == statemap.MAX_STATES
    page.locator(".tree .row").last.click()
    expect(page.locator(".card.state h2")).to_have_text(page.locator(".tree .row .grow").last.inner_text())
    assert not overflows(page)
