"""Notifications, through the real Apprise to servers on loopback."""

import threading
from contextlib import ExitStack

import apprise
import psutil
from apprise.plugins.pagerduty import NotifyPagerDuty

from tests.daemons import FLEET, daemon, usual, vigild
from tests.servers import free_port, wait_for, webhook
from vigild.daemon.notify import sender
from vigild.daemon.notify.letter import Letter

SECRET = "hunter2token"


def grading(severity):
    return f'[[severity]]\nseverity = "{severity}"\n'


def notifying(name, port, extra=""):
    return f'[notify.{name}]\nurl = "json://127.0.0.1:{port}/"\n{extra}\n'


def test_a_situation_notifies_as_it_opens_becomes_critical_and_resolves(tmp_path):
    rules = '[[severity]]\nstream = "s/c"\nseverity = "critical"\n' + grading("warning")
    with ExitStack() as stack:
        (pager, pages), (chat, chats) = stack.enter_context(webhook()), stack.enter_context(webhook())
        tables = notifying("pager", pager) + notifying("chat", chat, 'severity = "warning"')
        running = stack.enter_context(daemon(tmp_path, FLEET + rules + tables))
        for device in "abc":
            running.warm_up(device=device)
        for device in "abc":
            running.upset(2, device=device)
        for device in "abc":
            running.warm_up(device=device)
        wait_for(lambda: running.metric("vigild_notifications_total", outcome="delivered") == 5)
        wait_for(lambda: not psutil.Process(running.process.pid).children())
    assert [each["type"] for each in pages] == ["failure", "success"]
    assert [each["type"] for each in chats] == ["warning", "failure", "success"]
    assert "3 streams" in pages[0]["title"]
    assert "a is 910, expected" in pages[0]["message"]
    assert f"{running.url}/#stream=s%2F" in pages[0]["message"]


def test_a_page_waits_through_an_outage_and_a_crash_with_its_runbook_and_no_secret_shows(tmp_path):
    port = free_port()
    (tmp_path / "ops.url").write_text(f"json://user:{SECRET}@127.0.0.1:{port}/{SECRET}\n")
    rules = '[[severity]]\nkind = "known_fault"\nseverity = "critical"\n' + grading("info")
    settings = FLEET + rules + '[notify.ops]\nurl_file = "ops.url"\n'
    with daemon(tmp_path, settings) as running:
        running.warm_up(device="a")
        running.upset(2, device="a")
        running.json("label", "jam", "--incident", 1, "--note", "Clear <it> & go\\n.")
        running.send(*(sample | {"device": "a"} for sample in usual(1000)))
        running.upset(2, device="a")
        wait_for(lambda: running.log("cannot notify"))
        assert running.get("/healthz").json()["notify"] is False
        shown = running.cli("status").stdout + running.get("/metrics").text + "".join(running.lines)
        assert "1 waiting" in shown
        assert SECRET not in shown
        assert not any(SECRET.encode() in path.read_bytes() for path in running.state.glob("vigild.db*"))
    with webhook(port) as (_, pages), daemon(tmp_path, settings):
        assert "Runbook: Clear <it> & go\\n." in wait_for(lambda: pages)[0]["message"]


def test_a_hanging_service_holds_up_no_other_and_no_stop(tmp_path):
    released = threading.Event()
    with webhook(answer=lambda _: released.wait(60) and 200) as (slow, _), webhook() as (quick, pages):
        settings = FLEET + grading("critical") + notifying("a", slow) + notifying("b", quick)
        with daemon(tmp_path, settings) as running:
            running.warm_up(device="a")
            running.upset(2, device="a")
            wait_for(lambda: pages)
            senders = psutil.Process(running.process.pid).children()
            assert running.stop() == 0
            assert not any(each.is_running() for each in senders)
        released.set()


def test_the_test_command_says_which_service_failed_and_why(tmp_path):
    with webhook() as (good, pages), webhook(answer=lambda _: 403) as (bad, _):
        odd = f'[notify.odd]\nurl = "nosuch://{SECRET}"\n[notify.lost]\nurl_file = "absent"\n'
        (path := tmp_path / "vigild.toml").write_text(notifying("good", good) + notifying("bad", bad) + odd)
        assert vigild("notify", "good", "--config", path).returncode == 0
        assert not pages
        result = vigild("notify", "--test", "--config", path)
    assert len(pages) == 1
    assert result.stderr == "vigild: cannot notify bad, odd, lost\n"
    for line, cause in zip(result.stdout.splitlines(), ["sent", "403", "scheme", "absent"], strict=True):
        assert cause in line
    assert SECRET not in result.stdout


def test_pagerduty_gets_one_incident_for_a_situation_and_resolves_it(monkeypatch):
    with webhook() as (port, events):
        monkeypatch.setattr(
            "apprise.plugins.pagerduty.PAGERDUTY_API_LOOKUP", {"us": f"http://127.0.0.1:{port}"}
        )
        monkeypatch.setattr(NotifyPagerDuty, "request_rate_per_sec", 0)
        service = apprise.Apprise.instantiate("pagerduty://routing@key")
        assert service.send.__globals__["PAGERDUTY_API_LOOKUP"] == {"us": f"http://127.0.0.1:{port}"}
        for kind in "failure", "success":
            assert sender._send(service, Letter("vigild/hub/7", kind, kind, "Text.")) is None
    assert [(each["event_action"], each["dedup_key"]) for each in events] == [
        ("trigger", "vigild/hub/7"),
        ("resolve", "vigild/hub/7"),
    ]
