"""Reports as `vigild replay` makes them, against what its terminal says."""

import json
import re
from datetime import UTC, datetime

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.daemons import vigild
from tests.replay.test_prometheus import RANGE, url  # noqa: F401
from tests.web.browser import HOSTILE, overflows

START = datetime(2026, 3, 2, tzinfo=UTC).timestamp()
DAY = 86_400
STEP = 300
PER_DAY = DAY // STEP


def flows(rows, *faults, seed=0):
    values = np.random.default_rng(seed).uniform(9, 11, rows)
    for size, row in enumerate(faults, 1):
        values[row : row + 20] = 500 * (-3) ** (size - 1)
    return values


def times(rows):
    return START + STEP * np.arange(rows)


@pytest.fixture
def report(page, tmp_path, monkeypatch):
    """Replay these columns, open the report, and return the terminal's summary."""
    monkeypatch.setenv("TZ", "UTC")

    def replay(columns, *options):
        if columns:
            rows = (
                json.dumps(dict(zip(columns, row, strict=True)))
                for row in zip(*columns.values(), strict=True)
            )
            (tmp_path / "in.jsonl").write_text("\n".join(rows))
            options = (tmp_path / "in.jsonl", *options)
        result = vigild("replay", *options, "--json", "--report", tmp_path / "out.html")
        assert result.returncode == 0, result.stderr
        page.goto((tmp_path / "out.html").as_uri())
        return json.loads(result.stdout)

    return replay


def test_a_report_is_one_file_with_the_evidence_the_warm_up_the_settings_and_the_notes(page, report):
    requests, rows = [], 6 * PER_DAY
    page.on("request", lambda request: requests.append(request.url))
    columns = {
        "time": times(rows),
        "flow": flows(rows, rows - 200),
        "remark": [None] * rows,
        "id": range(rows),
    }
    summary = report(columns, "--warmup", 3 * PER_DAY, "--sensitivity", 0.5)
    expect(page.locator(".furthest").first).to_have_text("↑ 500")
    for view in ".plot canvas", ".timeline .learning", ".map svg", ".tree":
        expect(page.locator(view).first).to_be_visible()
    expect(page.locator(".day.learning")).to_have_count(3)
    expect(page.locator(".settings")).to_contain_text("warm-up864 samplessensitivity0.5")
    assert summary["notes"]
    expect(page.locator(".notes li")).to_have_text(summary["notes"])
    assert page.locator("form").count() == 0
    assert [address for address in requests if not address.startswith("data:")] == [page.url]


@pytest.mark.parametrize("flaw", ["gap", "year ahead", "year behind"])
def test_pages_per_day_count_only_the_days_that_were_watched(page, report, flaw):
    rows = 6 * PER_DAY
    stamps = times(rows)
    if flaw == "gap":
        stamps[4 * PER_DAY :] += 8 * DAY
    else:
        stamps[4 * PER_DAY + 7] += 365 * DAY * (1 if flaw == "year ahead" else -1)
    [stream] = report({"time": stamps, "flow": flows(rows, 700, 1400)}, "--warmup", PER_DAY)["streams"]
    assert stream["pages"] >= 2
    assert stream["pages_per_day"] == pytest.approx(stream["pages"] / 5, rel=0.01)
    expect(page.locator(".tiles")).to_contain_text(f"Pages per day{stream['pages_per_day']:.2f}")
    axis = page.locator(".timeline svg")
    assert float(axis.get_attribute("data-end")) - float(axis.get_attribute("data-start")) < 15 * DAY


@pytest.mark.parametrize(
    ("zone", "name", "day", "clock"),
    [
        ("UTC", "UTC", "Mar 9", "02:"),
        ("EST5EDT,M3.2.0,M11.1.0", "EST (UTC\u22125) and EDT (UTC\u22124)", "Mar 8", "22:"),
    ],
)
def test_a_report_keeps_to_the_zone_it_was_made_in(
    browser, page, report, monkeypatch, zone, name, day, clock
):
    monkeypatch.setenv("TZ", zone)
    rows = 8 * PER_DAY
    report({"time": times(rows), "flow": flows(rows, 7 * PER_DAY + 24)}, "--warmup", 7 * PER_DAY - 30)
    with browser.new_context(timezone_id="Asia/Tokyo") as context:
        abroad = context.new_page()
        abroad.goto(page.url)
        expect(abroad.locator(".zone")).to_have_text(f"Times in {name}")
        expect(abroad.locator(".incidents .row").last).to_contain_text(f"{day}, 2026, {clock}")
        expect(abroad.locator(".day", has_text=day).locator("b")).not_to_have_text("0")


@pytest.mark.parametrize(
    ("stamp", "shown"),
    [(lambda row: row, "00:10:0"), (lambda row: f"14:{row // 60:02}:{row % 60:02}", "14:10:0")],
)
def test_times_without_dates_get_none(page, report, monkeypatch, stamp, shown):
    monkeypatch.setenv("TZ", "EST5")
    report({"time": list(map(stamp, range(1000))), "flow": flows(1000, 600)}, "--warmup", 300)
    expect(page.locator(".incidents .row").last).to_contain_text(shown)
    expect(page.locator("main")).not_to_contain_text(re.compile("1969|1970|Jan|Dec"))


def test_hostile_names_stay_text_in_a_report_without_times(page, report):
    values = flows(1000, 600)
    labels = [HOSTILE if value == 500 else None for value in values]
    report(
        {HOSTILE: values, "label": labels}, "--warmup", 300, "--label-column", "label", "--stream", HOSTILE
    )
    for part in "h1", ".curve code", ".tree", ".notes", ".summary":
        expect(page.locator(part)).to_contain_text("onerror=alert(1)>")
    expect(page.locator(".incidents .row").last).to_contain_text(re.compile("row 60.*taught"))
    assert page.locator("img").count() == 1  # The logo.


def test_a_second_run_has_the_terminal_s_count_and_a_frozen_one_says_what_it_looks_for(
    page, report, tmp_path
):
    state = "--state", tmp_path / "state"
    report({"time": times(600), "flow": flows(600, 585)}, "--warmup", 300, *state)
    [stream] = report({"time": times(900)[600:], "flow": flows(300, seed=1)}, *state)["streams"]
    assert stream["alerts"]["resolved"] > stream["pages"]
    expect(page.locator(".tiles")).to_contain_text(f"{stream['pages']} incident")
    expect(page.locator(".incidents .row")).to_have_count(stream["pages"])

    report({"time": times(600), "flow": flows(600, 100, 300)}, "--frozen", *state)
    expect(page.locator(".incidents")).to_contain_text("looks for no new faults")
    expect(page.locator(".notes")).to_contain_text("no new faults are looked for")


def test_a_fleet_s_report_opens_on_its_troubles_as_the_settings_grade_them(page, report, tmp_path):
    hosts, rows = [f"web{number:02}" for number in range(40)], 500
    values = [flows(rows, *[400] * (host in ("web17", "web33"))) for host in hosts]
    rules = '[[severity]]\nstream = "*/web33"\nseverity = "critical"\n[[severity]]\nat_most = "warning"\n'
    (tmp_path / "c.toml").write_text(f'[streams.s]\nsource = "pipe"\nwarmup = 380\n{rules}')
    columns = {"time": times(rows).repeat(40), "host": hosts * rows, "flow": np.ravel(values, "F")}
    streams = report(columns, "--config", tmp_path / "c.toml")["streams"]
    assert [stream["stream"] for stream in streams if stream["critical_pages"]] == ["s/web33"]
    expect(page.locator(".tiles")).to_contain_text(f"Incidents{sum(stream['pages'] for stream in streams)}")
    expect(page.locator(".census")).to_contain_text("1 critical")
    expect(page.locator(".situation").first).to_contain_text("2 streams")
    expect(page.locator("nav .rows .row").first).to_contain_text("s/web33")
    expect(page.locator(".incidents .row").first).to_contain_text("s/web33")
    page.set_viewport_size({"width": 360, "height": 700})
    page.locator(".incidents .row").first.click()
    expect(page.locator("h1")).to_have_text("s/web33")
    assert not overflows(page)


def test_a_report_of_a_prometheus_range(page, report, url):  # noqa: F811
    summary = report(None, url, "--query", "load", "--step", "5s", *RANGE)
    expect(page.locator(".tiles")).to_contain_text(f"Incidents{sum(s['pages'] for s in summary['streams'])}")
    expect(page.locator(".detail h3")).to_contain_text("replay/web2")
    assert 51 <= float(page.locator(".furthest").first.inner_text().removeprefix("↑ ")) <= 52
    expect(page.locator(".plot canvas").first).to_be_visible()
