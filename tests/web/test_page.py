import pytest
from playwright.sync_api import expect

from tests.daemons import PIPED, WARMUP, daemon, usual
from tests.web.browser import HOSTILE, overflows, token_of, unlock
from tests.web.plant import DEVICES

SMALL_TARGETS = """[...document.querySelectorAll("a, button, input, select, summary")]
    .filter((node) => node.checkVisibility() && Math.min(node.offsetWidth, node.offsetHeight) < 44)
    .map((node) => node.outerHTML)"""


def test_the_page_follows_a_stream_from_nothing_to_an_incident(page, tmp_path):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    with daemon(tmp_path, DEVICES) as running:
        page.goto(running.url)
        expect(page.get_by_text("No streams yet")).to_be_visible()

        running.send(*(sample | {"device": "pump"} for sample in usual(WARMUP // 2)))
        expect(page.locator(".warmup")).to_contain_text("50%")
        expect(page.get_by_text("No incidents")).to_be_visible()

        running.send(
            *(sample | {"device": "pump"} for sample in usual(3 * WARMUP) + [{"a": 500, "b": 20}] * 30)
        )
        expect(page.get_by_text("incident open")).to_be_visible()
        expect(page.locator(".curve code").first).to_have_text("a")
        expect(page.locator(".furthest").first).to_have_text("↑ 500")
        assert 9 < float(page.locator(".expected").first.inner_text()) < 11

        states = running.get("/api/stream?name=s/pump").json()["states"]
        expect(page.locator(".marker")).to_have_count(len(states))
        expect(page.locator(".tree .row")).to_have_count(len(states))
        page.locator(".band [data-state]").last.click()
        expect(page.locator(".card.state tbody code")).to_have_text(["a"])  # And not b, which is only noisy.
    expect(page.get_by_text("offline", exact=True)).to_be_visible()
    assert all(url.startswith(running.url) for url in requests)


def test_one_click_names_a_state(page, upset):
    page.goto(f"{upset.url}/#token={token_of(upset)}")
    page.locator(".card.state").get_by_text("Name as fault").click()
    expect(page.locator(".tree")).to_contain_text("a low")
    expect(page.locator(".card.state .badge")).to_have_text("fault")
    assert "a low" in upset.cli("states").stdout
    assert token_of(upset) not in page.url


def test_naming_asks_for_the_token_and_keeps_what_was_typed(page, upset):
    page.goto(upset.url)
    page.get_by_label("Name for this incident").fill("backup")
    upset.upset(1)
    expect(page.locator(".tiles")).to_contain_text(f"{3 * WARMUP + 60}")
    page.locator(".detail").get_by_text("Name as normal").click()
    unlock(page, "wrong")
    expect(page.get_by_text("That is not the token")).to_be_visible()
    unlock(page, token_of(upset))
    expect(page.locator(".detail h3")).to_have_text("backup")
    [label] = upset.get("/api/stream?name=s").json()["labels"]
    assert (label["name"], label["kind"]) == ("backup", "normal")


def test_a_click_corrects_a_label_but_cannot_silence_a_fault_named_elsewhere(page, upset):
    page.goto(f"{upset.url}/#token={token_of(upset)}")
    page.locator(".detail").get_by_text("Name as normal").click()
    expect(page.locator(".detail")).to_contain_text("as normal.")
    page.locator(".detail").get_by_text("Name as fault").click()
    expect(page.locator(".detail")).to_contain_text("as fault.")
    page.locator(".tree .row").first.click()
    expect(page.locator(".card.state .badge")).to_have_text("routine")
    page.get_by_label("Name for this category").fill("a low")
    page.locator(".card.state").get_by_text("Name as normal").click()
    expect(page.locator(".card.state .error")).to_contain_text("already named as fault")
    assert [label["kind"] for label in upset.json("label")] == ["fault"]


def test_behind_a_proxy_nothing_shows_without_the_token(page, upset):
    page.set_extra_http_headers({"X-Forwarded-For": "192.0.2.1"})
    page.goto(upset.url)
    expect(page.get_by_text("This page is locked")).to_be_visible()
    unlock(page, token_of(upset))
    expect(page.locator("h1")).to_have_text("s")
    page.get_by_role("button", name="Lock", exact=True).click()
    expect(page.locator("h1")).to_have_count(0)


def test_hostile_names_stay_text_and_fit_a_phone(page, tmp_path):
    page.set_viewport_size({"width": 360, "height": 700})
    with daemon(tmp_path, DEVICES) as running:
        values = [sample["a"] for sample in usual(3 * WARMUP)] + [500] * 30
        running.send({"device": "plain", "a": 1}, *({"device": HOSTILE, HOSTILE: value} for value in values))
        page.goto(f"{running.url}/#token={token_of(running)}")
        page.locator("nav .row", has_text="onerror").click()
        page.get_by_label("Name for this incident").fill(HOSTILE)
        page.locator(".detail").get_by_text("Name as fault").click()
        for part in "h1", ".curve code", ".detail h3", ".tree", ".timeline .legend", ".labels":
            expect(page.locator(part)).to_contain_text(HOSTILE)
        assert page.locator("img").count() == 1  # The logo.
        assert not overflows(page)
        assert page.evaluate(SMALL_TARGETS) == []

        page.get_by_role("link", name="Fleet").click()
        for part in ".situations", ".incidents .rows", ".curve code":
            expect(page.locator(part)).to_contain_text(HOSTILE)
        assert page.locator("img").count() == 1
        assert not overflows(page)
        assert page.evaluate(SMALL_TARGETS) == []


def test_of_many_streams_the_urgent_come_first_and_any_can_be_found(page, tmp_path):
    with daemon(tmp_path, DEVICES) as running:
        running.send(*({"device": f"pump{number:03}", "a": 1} for number in range(300)))
        running.send(
            *(sample | {"device": "zulu"} for sample in usual(3 * WARMUP) + [{"a": 500, "b": 20}] * 30)
        )
        page.goto(running.url)
        expect(page.locator("nav .rows .row").first).to_contain_text("s/zulu")
        expect(page.locator("nav")).to_contain_text("201 more")
        page.get_by_label("Search streams").fill(" PUMP299 ")
        page.get_by_title("s/pump299").click()
        expect(page.locator("h1")).to_have_text("s/pump299")
        page.reload()
        expect(page.locator("h1")).to_have_text("s/pump299")


@pytest.mark.parametrize(("value", "shown"), [(9876.0, "9876"), (-12_345.0, "-12.3K"), (999_999.0, "1M")])
def test_large_numbers_are_shortened(page, tmp_path, value, shown):
    with daemon(tmp_path, PIPED) as running:
        running.send(*usual(1000), *[{"a": value, "b": 20}] * 30)
        page.goto(running.url)
        expect(page.locator(".furthest").first).to_have_text(f"{'↑' if value > 0 else '↓'} {shown}")
        expect(page.locator(".tiles")).to_contain_text("1,030")
