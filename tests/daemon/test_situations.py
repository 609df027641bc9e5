"""Situations and silences in a real daemon."""

import json
from datetime import datetime, timedelta
from itertools import cycle

import pytest

from tests.daemons import FLEET, alerts_in, daemon, publishing, subscriber, usual
from tests.servers import free_port, wait_for


def reports_in(messages):
    return [json.loads(each.payload) for each in list(messages) if each.topic == "vigild/test/situations"]


def test_incidents_that_begin_together_are_one_situation_across_a_crash(tmp_path, broker):
    with subscriber(broker) as messages:
        with daemon(tmp_path, publishing(free_port()) + FLEET) as running:
            for device in "abc":
                running.warm_up(device=device)
            for device in "ab":
                running.upset(2, device=device)
            running.raised()
        with daemon(tmp_path, publishing(broker) + FLEET) as running:
            running.upset(2, device="c")
            [listed] = running.json("situations")
            assert sorted(listed["streams"]) == ["s/a", "s/b", "s/c"]
            assert listed["summary"] in running.cli("status").stdout
            assert running.metric("vigild_situation_streams", situation="1") == 3
            for device in "abc":
                running.warm_up(device=device)
            wait_for(lambda: "resolved" in [report["kind"] for report in reports_in(messages)])
            assert running.json("situations") == []
            assert [each["kind"] for each in running.json("situations", "--all")] == ["resolved"]
    first, *between, last = reports_in(messages)
    assert (first["kind"], first["streams"], last["count"]) == ("opened", ["s/a"], 3)
    assert {report["kind"] for report in between} == {"updated"}
    assert {
        each["situation"] for each in (first, last, *alerts_in(messages)) if each.get("incident") != 0
    } == {1}


def test_a_silence_by_pattern_ends_the_page_and_a_fault_that_outlasts_it_is_back(tmp_path):
    with daemon(tmp_path, FLEET) as running:
        for device in "a1", "b1":
            running.warm_up(device=device)
        running.upset(2, device="a1")
        assert running.json("silence", "s/a*", "1h", "--reason", "new line card")["streams"] == 1
        assert running.json("situations") == []
        assert running.metric("vigild_situation_severity") == 0
        wait_for(lambda: "new line card" in running.log("alert")[-1]["summary"])
    with daemon(tmp_path, FLEET) as running:
        running.send(usual(1)[0] | {"device": "a2"})
        silenced = {each.labels["stream"] for each in running.series("vigild_silenced") if each.value}
        assert silenced == {"s/a1", "s/a2"}
        assert "still silenced" in running.cli("silence", "s/a1", "off").stdout
        running.upset(2, device="a1")
        assert running.json("situations") == []
        running.json("silence", "s/a*", "off")
        running.upset(2, device="a1")
        assert [each["streams"] for each in running.json("situations")] == [["s/a1"]]


def test_planned_silences_begin_and_end_by_themselves(tmp_path):
    with daemon(tmp_path, FLEET) as running:
        running.send(*({"a": 1, "device": device} for device in "ab"))
        running.json(
            "silence", "s/a", "1h", "--start", (datetime.now() + timedelta(1)).isoformat(), "--weekly"
        )
        start = datetime.now() + timedelta(weeks=-3, seconds=2)
        table = f'[[silence]]\nstream = "s/b"\nstart = {start.isoformat()}\nduration = "3s"\nweekly = true\n'
        running.reload(FLEET + table)
        wait_for(lambda: running.metric("vigild_silenced", stream="s/b"))
        wait_for(lambda: not running.metric("vigild_silenced"))
        assert [(each["pattern"], each["weekly"]) for each in running.json("silence")] == [
            ("s/a", True),
            ("s/b", True),
        ]
        assert "is no start" in running.cli("silence", "s/a", "1h", "--start", "Sunset").stderr
        assert "over already" in running.cli("silence", "s/a", "1h", "--start", "2020-01-01").stderr


def test_retire_and_relearn_take_patterns(tmp_path):
    with daemon(tmp_path, FLEET) as running:
        for device in "a1", "a2", "b[1]":
            running.warm_up(device=device)
        assert running.json("relearn", "s/b[1]")["stream"] == "s/b[1]"
        assert [each["stream"] for each in running.json("retire", "s/a*")] == ["s/a1", "s/a2"]
        assert "no stream matches" in running.cli("retire", "s/a*").stderr
        running.json("relearn", "s/a?", "--undo")
        assert (running.metric("vigild_streams"), running.metric("vigild_warming_up")) == (3, 1)


@pytest.mark.long
def test_a_whole_silent_device_is_critical_and_the_cause_but_one_port_is_not(tmp_path):
    alive, samples = ["web/1", "sw2/p1"], cycle(usual(300))
    with daemon(tmp_path, FLEET) as running:
        for device in (*alive, "sw2/p2", "sw1/p1", "sw1/p2"):
            running.warm_up(device=device)

        def silent():
            sample = next(samples)
            running.send(*(sample | {"device": device} for device in alive))
            return running.metric("vigild_incident_open") == 3

        wait_for(silent, 60)
        assert running.metric("vigild_incident_severity", stream="s/sw2/p2") == 2
        [situation] = running.json("situations")
        assert (situation["severity"], situation["cause"]["name"]) == ("critical", "s/sw1")
