from playwright.sync_api import expect

from tests.daemons import PIPED, daemon, publishing
from tests.web.browser import token_of


def test_another_daemon_s_incident_is_in_the_fleet_and_can_be_silenced_but_not_named(page, tmp_path, broker):
    for name in "hub", "edge":
        (tmp_path / name).mkdir()
    following = publishing(broker) + '[streams.far]\nsource = "vigild"\n'
    with (
        daemon(tmp_path / "hub", following, node="hub") as hub,
        daemon(tmp_path / "edge", publishing(broker) + PIPED) as edge,
    ):
        page.goto(f"{hub.url}/#token={token_of(hub)}")
        expect(page.get_by_text("Lock", exact=True)).to_be_visible()
        edge.warm_up()
        expect(page.get_by_title("far/test/s")).to_be_visible()
        edge.upset(2)
        page.locator(".incidents .row", has_text="far/test/s").first.click()
        expect(page.locator("main")).to_contain_text("This belongs to the daemon on test")
        expect(page.locator(".detail tbody tr").first).to_contain_text("↑ 910")
        expect(page.locator("form.naming")).to_have_count(0)
        page.get_by_role("button", name="Silence").click()
        expect(page.locator("main")).to_contain_text("silenced until")
