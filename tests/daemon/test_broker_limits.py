"""Brokers that offer less than Mosquitto does by default, or that are reached in another way."""

import json

import jsonschema
import pytest
import trustme

from tests.collectors.support import publish
from tests.daemon.strict_broker import strict_broker
from tests.daemon.test_alerts import SCHEMA
from tests.daemons import PIPED, alerts_in, daemon, ids_in, publishing, retained, subscriber, usual
from tests.servers import free_port, listening, mosquitto, wait_for

OPEN = "allow_anonymous true\n"
TANK = '[streams.tank]\nsource = "mqtt"\ntopic = "tank"\n'


def test_a_full_outbox_drains_within_the_receive_maximum(tmp_path):
    with daemon(tmp_path, PIPED + 'by = ["unit"]\n' + publishing(port := free_port())) as d:
        d.send(
            *(sample | {"unit": unit} for unit in range(20) for sample in [*usual(300), *[{"a": 900}] * 30])
        )
        waiting = d.metric("vigild_outbox_alerts")
        with strict_broker(port, maximum=3) as (topics, breaches):
            wait_for(lambda: breaches or d.metric("vigild_outbox_alerts") == 0)
    assert not breaches
    assert sum(topic.endswith("/alert") for topic in topics) == waiting >= 20


@pytest.mark.parametrize("version", ["5", "3.1.1"])
@pytest.mark.parametrize(
    "limits", ["retain_available false", "max_qos 0", "retain_available false\nmax_qos 0"]
)
def test_alerts_state_and_the_will_arrive_without_retention_or_qos(tmp_path, version, limits):
    settings = PIPED + TANK + publishing(port := free_port(), f'version = "{version}"')
    with (
        mosquitto(tmp_path, port, OPEN + limits),
        subscriber(port) as messages,
        daemon(tmp_path, settings) as d,
    ):
        d.warm_up()
        d.upset()
        raised = d.raised()
        wait_for(lambda: ids_in(messages) == raised and d.metric("vigild_outbox_alerts") == 0)
        wait_for(lambda: any(message.topic == "vigild/test/s/state" for message in list(messages)))
        assert (d.metric("vigild_mqtt_failures_total"), d.metric("vigild_collector_up")) == (0, 2)
        d.process.kill()
        wait_for(lambda: messages[-1].payload == b"offline")


def test_an_alert_is_shortened_to_the_largest_packet_and_check_refuses_too_small_a_one(tmp_path):
    def wide(samples):
        return [{f"a_long_name_of_feature_{n}": sample["a"] + n for n in range(10)} for sample in samples]

    settings = PIPED + publishing(port := free_port())
    with (
        mosquitto(tmp_path, port, OPEN + "max_packet_size 700"),
        subscriber(port) as messages,
        daemon(tmp_path, settings) as d,
    ):
        d.send(*wide([*usual(300), *[{"a": 900}] * 30]))
        raised = d.raised()
        wait_for(lambda: ids_in(messages) == raised)
        assert d.metric("vigild_mqtt_failures_total") == 0
    first = alerts_in(messages)[0]
    jsonschema.validate(first, SCHEMA)
    assert 0 < len(first["features"]) < 10
    with mosquitto(tmp_path, port, OPEN + "max_packet_size 200"):
        d.configure(TANK + publishing(port))
        checked = d.cli("check", "--wait", 0.5)
    assert (checked.returncode, "at most 200 bytes" in checked.stdout) == (1, True)


@pytest.mark.parametrize("scheme", ["ws", "wss"])
def test_readings_and_alerts_pass_over_websockets(tmp_path, scheme):
    authority, plain, web = trustme.CA(), free_port(), free_port()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(
        pem := tmp_path / "own.pem"
    )
    listener = f"{OPEN}listener {web} 127.0.0.1\nprotocol websockets\nsocket_domain ipv4\n"
    settings = f'{TANK}warmup = 100\n[mqtt]\nurl = "{scheme}://127.0.0.1:{web}/mqtt"\n'
    if scheme == "wss":
        listener, settings = f"{listener}certfile {pem}\nkeyfile {pem}", f'{settings}ca_file = "ca.pem"'
    with mosquitto(tmp_path, plain, listener), subscriber(plain) as messages:
        wait_for(lambda: listening(web))
        with daemon(tmp_path, settings) as d:
            wait_for(lambda: d.metric("vigild_collector_up"))
            samples = [*usual(300), *[{"a": 900}] * 29, {"a": 900, "pad": "x" * 10_000}]
            publish(plain, *(("tank", sample) for sample in samples))
            wait_for(lambda: alerts_in(messages) and d.metric("vigild_samples_total") == 330)


def test_check_and_the_daemon_go_by_client_id_and_check_displaces_nothing(tmp_path):
    settings = TANK + publishing(port := free_port(), 'client_id = "site7-watch"')
    with mosquitto(tmp_path, port, OPEN + "clientid_prefixes site7-"), daemon(tmp_path, settings) as d:
        wait_for(lambda: d.metric("vigild_mqtt_connected") and d.metric("vigild_collector_up"))
        assert d.json("check", "--wait", 0.5)["ok"]
        assert d.metric("vigild_mqtt_failures_total") == d.metric("vigild_collector_failures_total") == 0
        d.configure(TANK + publishing(port))
        assert json.loads(d.cli("check", "--wait", 0.5, "--json").stdout)["broker"]["error"]


@pytest.mark.parametrize("version", ["5", "3.1.1"])
def test_two_daemons_with_one_node_are_told_so(tmp_path, broker, version):
    (other := tmp_path / "other").mkdir()
    settings = PIPED + publishing(broker, f'version = "{version}"')
    with daemon(tmp_path, settings) as first:
        with daemon(other, settings) as second:
            for each in first, second:
                wait_for(lambda each=each: each.metric("vigild_mqtt_problem", cause="duplicate"))
                assert "give each its own node" in each.log("cannot publish")[-1]["error"]
            assert "another daemon is connected as 'vigild-test'" in first.cli("status").stdout
        wait_for(lambda: retained(broker)["vigild/test/status"] == b"online")
