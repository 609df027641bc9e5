"""Whatever the broker does, alerts wait in order and the cause shows."""

import signal
import subprocess
import time

import pytest

from tests.daemons import PIPED, alerts_in, daemon, ids_in, publishing, subscriber, usual
from tests.servers import free_port, mosquitto, wait_for
from vigild.daemon.message import decode
from vigild.daemon.store import Store

OUTAGES = [0, pytest.param(120, marks=[pytest.mark.long, pytest.mark.timeout(600)])]


def suffer(d, cause, seconds):
    """Raise alerts during a fault, and check that they wait and that its cause shows everywhere."""
    d.upset()
    d.upset()
    time.sleep(seconds)
    wait_for(lambda: d.metric("vigild_mqtt_problem", cause=cause), 60)
    assert d.metric("vigild_outbox_alerts") > 0
    assert d.metric("vigild_outbox_oldest_age_seconds") > seconds
    assert f"{cause}: 127.0.0.1" in d.cli("status").stdout
    assert cause in [entry["cause"] for entry in d.log("cannot publish")]


def recover(d, messages, earlier=()):
    raised = [*earlier, *d.raised()]
    wait_for(lambda: ids_in(messages)[: len(raised)] == raised, 60)
    wait_for(lambda: d.metric("vigild_outbox_alerts") == d.metric("vigild_mqtt_problem") == 0)


@pytest.mark.parametrize("seconds", OUTAGES)
def test_a_broker_that_is_down_while_the_daemon_restarts_too(tmp_path, seconds):
    port = free_port()
    keeping = f"allow_anonymous true\npersistence true\npersistence_location {tmp_path}/"
    with mosquitto(tmp_path, port, keeping) as broker:
        with subscriber(port, session="pager"):
            pass
        with daemon(tmp_path, PIPED + publishing(port)) as first:
            first.warm_up()
            wait_for(lambda: first.metric("vigild_mqtt_connected"))
            broker.terminate()
            broker.wait()
            suffer(first, "unreachable", 0)
            first.process.kill()
    with Store(first.state) as store:
        earlier = [str(decode(message).id) for _, _, message in store.alerts("history")]
    with daemon(tmp_path, PIPED + publishing(port)) as d:
        suffer(d, "unreachable", seconds)
        with mosquitto(tmp_path, port, keeping), subscriber(port, session="pager") as messages:
            recover(d, messages, earlier)


@pytest.mark.parametrize("seconds", OUTAGES)
def test_a_frozen_broker(tmp_path, seconds):
    settings = PIPED + publishing(port := free_port(), "" if seconds else 'timeout = "1s"')
    with (
        mosquitto(tmp_path, port) as broker,
        subscriber(port, session="pager") as messages,
        daemon(tmp_path, settings) as d,
    ):
        d.warm_up()
        wait_for(lambda: d.metric("vigild_mqtt_connected"))
        broker.send_signal(signal.SIGSTOP)
        suffer(d, "timeout", seconds)
        broker.send_signal(signal.SIGCONT)
        recover(d, messages)
        broker.send_signal(signal.SIGSTOP)
        assert d.stop() == 0
        broker.send_signal(signal.SIGCONT)


@pytest.mark.parametrize("seconds", OUTAGES)
def test_a_refused_password(tmp_path, seconds):
    subprocess.run(["mosquitto_passwd", "-b", "-c", tmp_path / "users", "me", "right"], check=True)
    (tmp_path / "password").write_text("wrong")
    settings = PIPED + publishing(port := free_port(), 'username = "me"\npassword_file = "password"')
    with (
        mosquitto(tmp_path, port, f"allow_anonymous true\npassword_file {tmp_path}/users"),
        subscriber(port) as messages,
        daemon(tmp_path, settings) as d,
    ):
        d.warm_up()
        suffer(d, "refused", seconds)
        (tmp_path / "password").write_text("right\r\n")
        recover(d, messages)


@pytest.mark.parametrize("seconds", OUTAGES)
def test_a_denied_topic_holds_back_only_its_stream(tmp_path, seconds):
    (rules := tmp_path / "acl").write_text("topic readwrite #\ntopic deny vigild/test/s/alert\n")
    with (
        mosquitto(tmp_path, port := free_port(), f"allow_anonymous true\nacl_file {rules}") as broker,
        subscriber(port, "vigild/test/s/+") as messages,
        subscriber(port, "vigild/test/s%2Fother/+") as others,
        daemon(tmp_path, PIPED + publishing(port)) as d,
    ):
        d.warm_up()
        suffer(d, "denied", seconds)
        samples = [*usual(300), *[{"a": 999}] * 30]
        d.process.stdin.writelines(f"other a={sample['a']}\n" for sample in samples)
        d.process.stdin.flush()
        wait_for(lambda: alerts_in(others))
        assert not alerts_in(messages)
        rules.write_text("topic readwrite #\n")
        broker.send_signal(signal.SIGHUP)
        held = [alert["id"] for alert in d.log("alert") if alert["stream"] == "s"]
        wait_for(lambda: ids_in(messages)[: len(held)] == held)
        wait_for(lambda: d.metric("vigild_outbox_alerts") == d.metric("vigild_mqtt_problem") == 0)
