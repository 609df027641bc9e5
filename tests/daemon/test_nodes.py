"""One daemon follows others."""

from contextlib import ExitStack

import pytest

from tests.collectors.support import publish
from tests.daemons import PIPED, alerts_in, daemon, publishing, subscriber
from tests.servers import wait_for, webhook

FOLLOWING = '[streams.fleet]\nsource = "vigild"\n'


@pytest.fixture
def start(tmp_path, broker):
    def start(node, settings=PIPED):
        (folder := tmp_path / node).mkdir(exist_ok=True)
        return stack.enter_context(daemon(folder, publishing(broker) + settings, node=node))

    with ExitStack() as stack:
        yield start


def followed(hub):
    return {each["name"]: each for each in hub.json("status")["followed"]}


def test_the_incidents_of_two_nodes_are_one_situation_and_one_page(start, broker):
    with webhook() as (port, pages), subscriber(broker) as messages:
        hub = start("hub", f'{FOLLOWING}[notify.ops]\nurl = "json://127.0.0.1:{port}"\nseverity = "info"\n')
        wait_for(lambda: hub.metric("vigild_collector_up"))
        nodes = [start("web 1"), start("web2")]
        for step in "warm_up", "upset":
            for node in nodes:
                getattr(node, step)()
        wait_for(lambda: hub.metric("vigild_situation_streams") == 2)
        [situation] = hub.json("situations")
        assert sorted(situation["streams"]) == ["fleet/web 1/s", "fleet/web2/s"]
        assert followed(hub)["fleet/web2/s"]["incident"] == 1
        assert "only follows" in hub.cli("relearn", "fleet/web2/s").stderr
        wait_for(lambda: hub.metric("vigild_notifications_total", outcome="delivered"))
        hub.stop()
        for node in nodes:
            node.warm_up()
        start("hub", hub.settings.removeprefix(publishing(broker)))
        wait_for(lambda: len(pages) > 1)
    assert [page["type"] == "success" for page in pages] == [False, True]
    assert {alert["node"] for alert in alerts_in(messages)} == {"web 1", "web2"}
    assert not any(each.topic.startswith("vigild/hub/fleet") for each in messages)


def test_an_earlier_incident_is_noticed_and_a_silence_stays_with_the_follower(start, broker):
    node = start("web1")
    node.warm_up()
    node.upset()
    hub = start("hub", FOLLOWING)
    wait_for(lambda: hub.metric("vigild_situations_open") == 1)
    hub.json("silence", "fleet/web1/*", "1h")
    wait_for(lambda: hub.metric("vigild_situations_open") == 0)
    assert (node.metric("vigild_silenced"), node.metric("vigild_incident_open")) == (0, 1)
    hub.json("silence", "*", "off")
    wait_for(lambda: hub.metric("vigild_situations_open") == 1)

    junk = [("status", "asleep"), ("s/alert", "{"), ("s/state", '{"incident": -1}'), ("s/alert", b"\xff")]
    publish(broker, *((f"vigild/odd/{leaf}", payload) for leaf, payload in junk))
    wait_for(lambda: hub.metric("vigild_dropped_samples_total", reason="malformed") == len(junk))
    assert list(followed(hub)) == ["fleet/web1", "fleet/web1/s"]


def test_a_node_that_dies_is_critical_until_it_is_back_or_retired(start):
    nodes, hub = [start("web1"), start("web2")], start("hub", FOLLOWING)
    wait_for(lambda: hub.metric("vigild_node_up") == 2)
    for node in nodes:
        node.process.kill()
    wait_for(lambda: hub.metric("vigild_situation_streams") == 2)
    [situation] = hub.json("situations")
    assert situation["severity"] == "critical"
    assert "offline" in situation["summary"]
    start("web1")
    hub.json("retire", "fleet/web2")
    wait_for(lambda: hub.metric("vigild_situations_open") == 0)
    assert [(name, each["state"]) for name, each in followed(hub).items()] == [("fleet/web1", "online")]
