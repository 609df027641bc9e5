import json
import os
import socket
import subprocess

import jsonschema
import pytest
import trustme

from tests.daemon.test_alerts import SCHEMA
from tests.daemons import PIPED, alerts_in, daemon, ids_in, publishing, retained, subscriber
from tests.servers import free_port, mosquitto, prometheus, promql, wait_for

STATUS = "vigild/test/status"


def test_a_burst_of_connections_is_explained_at_a_subscriber_and_in_prometheus(tmp_path, broker):
    host = '[streams.host]\nsource = "host"\ninterval = "50ms"\nwarmup = 60\nignore = {}\n'
    # Other programs on this machine must not open the incident first.
    others = json.dumps(["cpu*", "disk*", "pressure*", "memory*", "swap*", "net_*", "udp*"])
    with (
        subscriber(broker) as messages,
        daemon(tmp_path, host.format(others) + publishing(broker)) as d,
        prometheus(tmp_path, port := free_port(), scraping(d.port)),
        socket.create_server(("127.0.0.1", 0)) as server,
    ):
        wait_for(lambda: d.log("warm-up finished"))
        for _ in range(3000):
            with socket.create_connection(server.getsockname()), server.accept()[0]:
                pass

        alert = wait_for(lambda: next(filter(names_the_burst, alerts_in(messages)), None))
        jsonschema.validate(alert, SCHEMA)
        assert (alert["node"], alert["stream"]) == ("test", "host")
        assert alert["features"][0]["name"] in alert["summary"]
        query = (
            'vigild_last_alert_timestamp_seconds{feature=~"tcp_.*|sockets"} and on() vigild_alerts_total > 0'
        )
        wait_for(lambda: promql(port, "query", query=query)["result"], 60)


def names_the_burst(alert):
    opens = (feature for feature in alert["features"] if feature["name"].endswith("_opens"))
    return alert["kind"] == "new_category" and any(f["value"] > f["expected"] + 500 for f in opens)


def scraping(port):
    job = {
        "job_name": "vigild",
        "scrape_interval": "200ms",
        "static_configs": [{"targets": [f"127.0.0.1:{port}"]}],
    }
    return json.dumps({"scrape_configs": [job]})


@pytest.mark.parametrize(("version", "ending"), [("5", "terminate"), ("3.1.1", "kill")])
def test_alerts_state_and_status_are_published(tmp_path, broker, version, ending):
    settings = PIPED + publishing(broker, f'version = "{version}"')
    with subscriber(broker) as messages, daemon(tmp_path, settings) as d:
        d.warm_up()
        d.upset()
        raised = d.raised()
        wait_for(lambda: ids_in(messages)[: len(raised)] == raised)
        assert {(m.topic, m.qos) for m in messages if "alert" in m.topic} == {("vigild/test/s/alert", 1)}
        wait_for(lambda: json.loads(retained(broker).get("vigild/test/s/state", "{}")).get("problem"))
        assert retained(broker).keys() == {STATUS, "vigild/test/s/state"}
        assert retained(broker)[STATUS] == b"online"
        getattr(d.process, ending)()
        wait_for(lambda: retained(broker)[STATUS] == b"offline")


def test_home_assistant_is_told_of_state_score_and_problem(tmp_path, broker):
    with daemon(tmp_path, PIPED + publishing(broker, "home_assistant = true")) as d:
        d.warm_up()
        held = wait_for(lambda: len(topics := retained(broker)) == 5 and topics)
    entities = {topic: json.loads(payload) for topic, payload in held.items() if topic.endswith("/config")}
    assert {(topic.split("/")[1], topic.split("/")[3]) for topic in entities} == {
        ("sensor", "state"),
        ("sensor", "score"),
        ("binary_sensor", "problem"),
    }
    assert len({entity["unique_id"] for entity in entities.values()}) == 3
    for topic, entity in entities.items():
        field = topic.split("/")[3]
        assert f"value_json.{field}" in entity["value_template"]
        assert field in json.loads(held[entity["state_topic"]])
        assert held[entity["availability_topic"]] == b"online"


def test_tls_verifies_the_broker_and_presents_a_certificate_and_a_credential(tmp_path):
    authority, port = trustme.CA(), free_port()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "broker.pem")
    authority.issue_cert("client").private_key_and_cert_chain_pem.write_to_path(tmp_path / "client.pem")
    subprocess.run(["mosquitto_passwd", "-b", "-c", tmp_path / "users", "me", "hunter2"], check=True)
    (tmp_path / "mqtt-password").write_text("hunter2\n")
    strict = (
        f"cafile {tmp_path}/ca.pem\ncertfile {tmp_path}/broker.pem\nkeyfile {tmp_path}/broker.pem\n"
        f"require_certificate true\npassword_file {tmp_path}/users"
    )
    client = PIPED + f'[mqtt]\nurl = "mqtts://127.0.0.1:{port}"\nusername = "me"\n'
    trusting = client + 'ca_file = "ca.pem"\ncert_file = "client.pem"'
    env = os.environ | {"CREDENTIALS_DIRECTORY": str(tmp_path)}
    with mosquitto(tmp_path, port, strict), daemon(tmp_path, client, env=env) as d:
        for settings, cause, text in [
            (client, "tls", "certificate verify failed"),
            (trusting.replace("127.0.0.1", "localhost"), "tls", "mismatch"),
            (client + 'ca_file = "ca.pem"', "refused", "client certificate"),
            (client.replace("mqtts", "mqtt"), "refused", "may want TLS"),
            (trusting.replace("client.pem", "absent.pem"), "credentials", "absent.pem"),
        ]:
            d.reload(settings)
            wait_for(lambda cause=cause: d.metric("vigild_mqtt_problem", cause=cause))
            assert text in d.json("status")["broker"]["problem"]
        d.reload(trusting)
        wait_for(lambda: d.metric("vigild_mqtt_connected"))
        assert "hunter2" not in "".join(d.lines) + d.cli("status", "--json").stdout + d.get("/metrics").text
