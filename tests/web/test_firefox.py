from tests.daemons import daemon
from tests.servers import wait_for
from tests.web.browser import token_of
from tests.web.firefox import ENTER, firefox
from tests.web.plant import DEVICES


def test_in_firefox_the_fleet_leads_to_an_incident_s_curve_its_zoom_and_its_name(tmp_path):
    with daemon(tmp_path, DEVICES) as running, firefox(tmp_path / "profile") as browser:
        for name in "fan", "pump":
            running.warm_up(device=name)
        running.upset(2, device="pump")
        browser.call("Navigate", url=running.url)
        browser.on(".incidents .row", "ElementClick")
        browser.wait_for_text("h1", "s/pump")
        browser.wait_for_text(".furthest", "↑ 910")
        browser.drag(".u-over", 100)
        wait_for(lambda: "zoom=" in browser.call("GetCurrentURL"))
        browser.on(".detail .button.fault", "ElementClick")
        browser.on("dialog[open] input", "ElementSendKeys", text=token_of(running) + ENTER)
        browser.wait_for_text(".labels summary", "a high")
        assert [(label["name"], label["kind"]) for label in running.json("label")] == [("a high", "fault")]
