"""Each stream, incident and zoom has an address, and the fleet leads to them."""

import re
import time

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.daemons import daemon
from tests.web.browser import drag
from tests.web.plant import DEVICES, FLOW, HEAT, calm, samples


@pytest.fixture(scope="module")
def plant(tmp_path_factory):
    """The pump has had a glitch and a climb. Now its flow is off, together with the fan's."""
    values = {name: calm(880, seed) for seed, name in enumerate(["calm", "fan", "pump"])}
    values["pump"][350, HEAT] = 900
    values["pump"][550:670, FLOW] = np.linspace(60, 120, 120)
    values["pump"][850:, FLOW] = values["fan"][850:, FLOW] = -500
    with daemon(tmp_path_factory.mktemp("plant"), DEVICES) as running:
        start = int(time.time()) - 880
        for name, rows in values.items():
            running.send(*samples(rows, start, device=name))
        running.send({"device": "new", "flow": 1})
        running.start = start
        yield running


def incident_at(plant, row):
    incidents = plant.get("/api/stream?name=s/pump").json()["incidents"]
    return next(each["id"] for each in incidents if each["start"] <= plant.start + row)


def test_the_fleet_comes_first_with_its_counts_and_leads_to_the_evidence(page, plant):
    page.goto(plant.url)
    expect(page.locator(".tiles b")).to_have_text(["1", "2", "4"])
    expect(page.locator(".census")).to_contain_text("1 no incident")
    expect(page.locator(".situation")).to_contain_text("2 streams")
    expect(page.locator(".incidents .row").first).to_contain_text("open")
    expect(page.locator(".situation summary small")).to_have_text(re.compile(r"\d\d:\d\d:\d\d$"))
    page.locator(".situation summary").click()
    page.locator(".situation a", has_text="s/fan").click()
    expect(page.locator("h1")).to_have_text("s/fan")
    expect(page.locator(".furthest").first).to_have_text("↓ -500")
    page.go_back()
    expect(page.locator("h1")).to_have_text("Fleet")


def test_a_climb_shows_its_furthest_value_against_the_level_before(page, plant):
    page.goto(f"{plant.url}/#stream=s/pump&incident={incident_at(plant, 669)}")
    expect(page.locator(".furthest").first).to_have_text("↑ 120")
    assert float(page.locator(".expected").first.inner_text()) == pytest.approx(60, abs=2)


def test_clicking_a_spike_selects_its_incident_which_looks_like_the_glitch_it_was(page, plant):
    page.goto(f"{plant.url}/#stream=s/pump")
    number = incident_at(plant, 355)
    page.locator(f".cursor[data-incident='{number}']").first.click()
    expect(page.locator(".furthest").first).to_have_text("↑ 900")
    heat, *_ = plant.get(f"/api/evidence?name=s/pump&incident={number}").json()
    assert [value for value in heat["values"] if value > 21] == [900]
    assert min(heat["values"].index(900), heat["values"][::-1].index(900)) >= 10


@pytest.mark.parametrize("chart", [".u-over", ".timeline svg"])
def test_a_zoom_survives_a_reload_and_back_undoes_it(page, plant, chart):
    page.goto(address := f"{plant.url}/#stream=s%2Fpump&incident={incident_at(plant, 669)}")
    axis = page.locator(chart).first
    whole = axis.get_attribute("data-start")
    drag(page, chart, 0.4, 0.6)
    expect(axis).not_to_have_attribute("data-start", whole)
    zoomed = axis.get_attribute("data-start")
    assert page.url.startswith(address)
    page.reload()
    expect(axis).to_have_attribute("data-start", zoomed)
    page.go_back()
    expect(axis).to_have_attribute("data-start", whole)


def test_a_link_to_what_is_not_there_says_so(page, plant):
    page.goto(f"{plant.url}/#stream=s/gone")
    expect(page.locator("main")).to_contain_text("There is no stream “s/gone”")
    page.goto(f"{plant.url}/#stream=s/pump&incident=999&zoom=x&span=2_1")
    expect(page.locator(".incidents")).to_contain_text("Incident 999 is not listed")
    expect(page.locator(".detail")).to_have_count(0)


def test_the_list_can_be_skipped_and_keeps_focus_on_its_stream(page, tmp_path):
    with daemon(tmp_path, DEVICES) as running:
        for name in "ab":
            running.warm_up(device=name)
        page.goto(running.url)
        page.get_by_title("s/a").focus()
        running.upset(device="b")
        expect(page.locator("nav .rows .row").first).to_have_text(re.compile("^s/b"))
        expect(page.get_by_title("s/a")).to_be_focused()
        page.get_by_text("Skip the list").press("Enter")
        expect(page.locator("main")).to_be_focused()


def test_zooming_the_newest_incident_pins_it_and_leaves_the_page_where_it_is(page, upset):
    page.set_viewport_size({"width": 1280, "height": 500})
    page.goto(upset.url)
    drag(page, ".u-over", 0.4, 0.6)
    expect(page.get_by_text("Follow the newest")).to_have_count(1)
    assert re.search(r"#stream=s&incident=\d+&zoom=", page.url)
    expect(page.locator(".u-over").first).to_be_in_viewport()
