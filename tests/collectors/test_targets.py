"""Many targets in one table, and the history of new streams."""

import json
import socket

import pytest

from tests.collectors.support import collecting, lasting, snmpd, survey, table, until
from tests.daemons import daemon, vigild
from tests.servers import free_port, wait_for
from vigild.collectors.shared.polling.discovery import Target


async def test_a_dead_switch_holds_up_no_other_and_ports_have_their_description(tmp_path):
    alias = 'rocommunity public 127.0.0.1\noverride 1.3.6.1.2.1.31.1.1.1.18.1 octet_str "uplink to core"'
    with snmpd(tmp_path, alias) as port:
        alive, dead = f"127.0.0.1:{port}", f"127.0.0.1:{free_port(socket.SOCK_DGRAM)}"
        settings = table("snmp", hosts=[dead, alive], interval="50ms", interfaces=["lo"])
        async with collecting(settings, context := survey()) as samples:
            await until(lambda: len(samples) > 3 and context.problems[f"s/{dead}"])
    assert {sample.stream for sample in samples} == {f"s/{alive}/lo"}
    assert (samples[0].origin.device, samples[0].origin.tags) == (
        f"s/{alive}",
        {"description": "uplink to core"},
    )
    assert context.problems[f"s/{alive}"] is None


def test_file_sd_is_followed_with_its_labels(tmp_path, exporter):
    first = exporter.split("/")[2]
    second, dead = first.replace("127.0.0.1", "localhost"), f"127.0.0.1:{free_port()}"
    (listed := tmp_path / "a.json").write_text(json.dumps([{"targets": [first], "labels": {"rack": "r1"}}]))
    settings = '[streams.hosts]\nsource = "prometheus"\nfile_sd = ["*.json", "*.yml"]\ninterval = "100ms"\n'

    def streams():
        return {each["name"]: each["tags"] for each in running.json("status")["streams"]}

    with daemon(tmp_path, settings) as running:
        wait_for(lambda: streams() == {f"hosts/{first}": {"rack": "r1"}})
        (tmp_path / "b.yml").write_text(f"- targets: ['{second}', '{dead}']\n  labels: {{rack: 2}}\n")
        listed.write_text('[{"targ')
        wait_for(lambda: running.metric("vigild_target_up", target=f"hosts/{dead}") == 0)
        wait_for(lambda: streams() == {f"hosts/{first}": {"rack": "r1"}, f"hosts/{second}": {"rack": "2"}})
        assert "a.json" in running.log("input dropped")[0]["detail"]
        assert f"target hosts/{dead}" in running.cli("status").stdout
        listed.write_text("[]")
        wait_for(lambda: list(streams()) == [f"hosts/{second}"])
        assert running.metric("vigild_situations_open") == 0
    assert f"1 of 2 targets failed. hosts/{dead}" in vigild("check", "--config", running.config).stdout


def test_a_targets_own_labels_say_how_to_reach_it():
    labels = {"__scheme__": "https", "__metrics_path__": "/probe", "__param_x": "a b", "instance": "shop"}
    name, alone = table("prometheus", urls=["a:1"]).single(target := Target("b:2", labels))
    assert (name, alone.url, target.tags) == ("shop", "https://b:2/probe?x=a+b", {"instance": "shop"})


@pytest.mark.parametrize(
    ("source", "keys", "cause"),
    [
        ("snmp", {}, "set either host"),
        ("snmp", {"host": "a", "hosts": ["b"]}, "set either host"),
        ("snmp", {"hosts": ["a/b"]}, "write each host"),
        ("prometheus", {"urls": ["http://me:secret@a"]}, "must not hold a user"),
        ("promql", {"url": "http://a", "queries": {"a": "a"}, "backfill": "soon"}, "backfill 'soon'"),
    ],
)
def test_bad_targets_are_refused(source, keys, cause):
    with pytest.raises(ValueError, match=cause):
        table(source, **keys)


async def test_only_a_new_stream_gets_its_history_and_then_goes_live(server):
    context = lasting()
    context.notes["s/b:1"] = {}
    query = {"depth": "last_over_time(depth[1h])"}
    async with collecting(
        table("promql", url=server, queries=query, interval="1s", backfill="1h"), context
    ) as got:
        await until(lambda: any(sample.stream == "s/a:1" and not sample.past for sample in got))
    assert not any(sample.past for sample in got if sample.stream == "s/b:1")
    times = [sample.time for sample in got if sample.stream == "s/a:1"]
    assert len(times) > 3600
    assert times == sorted(set(times))
