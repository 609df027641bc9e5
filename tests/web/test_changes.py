"""Naming, correcting and silencing on the page, and the conditions that a stream can be in."""

from playwright.sync_api import expect

from tests.daemons import PIPED, daemon, usual
from tests.web.browser import token_of, unlock
from tests.web.plant import DEVICES


def open_unlocked(page, running):
    page.goto(f"{running.url}/#token={token_of(running)}")


def labels(running):
    return {label["name"]: label["kind"] for label in running.json("label")}


def test_enter_keeps_a_normal_state_normal(page, upset):
    open_unlocked(page, upset)
    page.get_by_label("Name for this category").fill("backup")
    page.locator(".card.state").get_by_text("Name as normal").click()
    expect(page.locator(".card.state .badge")).to_have_text("normal")
    page.get_by_label("Name for this category").fill("nightly backup")
    page.get_by_label("Name for this category").press("Enter")
    expect(page.locator(".card.state")).to_contain_text("Named “nightly backup”, as normal.")
    assert set(labels(upset).values()) == {"normal"}


def test_a_false_alarm_is_one_click_and_the_card_then_follows_new_incidents(page, upset):
    open_unlocked(page, upset)
    page.get_by_role("button", name="False alarm").click()
    expect(page.locator(".detail h3")).to_have_text("false alarm")
    assert labels(upset) == {"false alarm": "normal"}
    upset.warm_up()
    upset.send(*[{"a": 10, "b": 9000}] * 30)
    expect(page.locator(".furthest").first).to_have_text("↑ 9000")


def test_a_label_is_listed_corrected_and_removed(page, upset):
    upset.json("label", "jam", "--incident", 1)
    open_unlocked(page, upset)
    card = page.locator(".labels")
    card.get_by_text("Edit").click()
    card.get_by_label("Name").fill("cleaning")
    card.get_by_label("Kind").select_option("normal")
    card.get_by_label("Note").fill("Every Monday.")
    card.get_by_text("Save").click()
    expect(card.locator("summary")).to_contain_text(["cleaningnormalEvery Monday.1 incident"])
    assert labels(upset) == {"cleaning": "normal"}
    card.get_by_text("Edit").click()
    card.get_by_text("Remove").click()
    expect(card).to_contain_text("None yet")
    assert labels(upset) == {}


def test_a_rename_that_is_refused_for_one_place_changes_none(page, upset):
    commonest = max(upset.json("states"), key=lambda state: state["samples"])["category"]
    upset.json("label", "idle", "--kind", "normal", "--incident", 1)
    upset.json("label", "idle", "--category", commonest)
    before = upset.json("label")
    open_unlocked(page, upset)
    card = page.locator(".labels")
    card.get_by_text("Edit").click()
    card.get_by_label("Name").fill("jam")
    card.get_by_label("Kind").select_option("fault")
    card.get_by_text("Save").click()
    expect(card).to_contain_text("is the commonest state")
    assert upset.json("label") == before


def test_a_stream_is_silenced_with_a_reason_and_heard_again(page, upset):
    open_unlocked(page, upset)
    page.get_by_label("Length of the silence").select_option("for 4 hours")
    page.get_by_label("Reason for the silence").fill("new impeller")
    page.get_by_role("button", name="Silence").click()
    expect(page.locator("main")).to_contain_text("silenced until")
    [silence] = upset.json("status")["silences"]
    assert (silence["reason"], round(silence["end"] - silence["start"])) == ("new impeller", 4 * 3600)
    page.get_by_text("End the silence").click()
    expect(page.locator("main")).not_to_contain_text("silenced until")
    assert upset.json("status")["silences"] == []


def test_a_stream_that_cannot_alert_says_why(page, tmp_path):
    with daemon(tmp_path, PIPED.replace("streams.s", "streams.old")) as running:
        running.warm_up()
        running.stop()
    with daemon(tmp_path, DEVICES) as running:
        running.warm_up(device="hushed")
        running.json("silence", "s/hushed", "1h")
        running.send(*(sample | {"device": "young"} for sample in usual(10)))
        page.goto(running.url)
        expect(page.locator("nav .rows small")).to_have_text(["unwatched", "silenced", "learning"])
        running.process.stdin.close()
        expect(page.locator("nav .rows small").first).to_have_text("stopped in warm-up")
        expect(page.locator("nav .dot.normal")).to_have_count(0)


def test_a_daemon_that_is_down_is_called_offline_wherever_one_is(page, upset):
    open_unlocked(page, upset)
    expect(page.locator(".card.state")).to_be_visible()
    page.get_by_role("button", name="Lock", exact=True).click()
    expect(page.get_by_role("button", name="Unlock").first).to_be_visible()
    token = token_of(upset)
    upset.stop()
    page.locator(".card.state").get_by_text("Name as fault").click()
    expect(page.locator(".card.state .error")).to_contain_text("offline")
    assert page.evaluate("scrollY") > 200
    expect(page.locator(".problem")).to_be_in_viewport()
    page.locator(".banner").get_by_text("Unlock").click()
    unlock(page, token)
    expect(page.locator("dialog .error")).to_contain_text("offline")
