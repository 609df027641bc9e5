"""The SNMP collector against snmpd."""

import socket

import pytest

from tests.collectors.support import opened, snmpd, survey, table
from tests.servers import free_port
from vigild.collectors import ports, snmp

PRIVATE = "1.3.6.1.4.1.8072.9999"


def device(port, **keys):
    return table(
        "snmp", **{"host": "localhost", "port": port, "interval": "10ms", "interfaces": ["lo"]} | keys
    )


async def second(settings, context=None):
    async with opened(settings, context) as samples:
        await anext(samples)
        return await anext(samples)


@pytest.fixture
def secret(tmp_path):
    def write(text):
        (tmp_path / text).write_text(text + "\n")
        return str(tmp_path / text)

    return write


async def test_each_port_is_a_stream_by_name(agent):
    sample = await second(device(agent))
    assert sample.stream == "s/lo"
    assert sample.values.keys() == {"up", "speed_mbps", *ports.COUNTERS}
    assert sample.values["up"] == 1


async def test_a_device_can_be_one_stream_with_further_oids(agent):
    oids = {"processes": ".1.3.6.1.2.1.25.1.6.0", "load": "1.3.6.1.4.1.2021.10.1.3", "none": f"{PRIVATE}.5"}
    sample = await second(device(agent, per="device", oids=oids), context := survey())
    assert sample.stream == "s"
    assert sample.values.keys() >= {"lo.rx_bytes", "processes", "load.1", "load.2", "load.3"}
    assert context.unused["s"]["none"] == "the device has no such OID"


async def test_v3_with_and_without_privacy(agent, secret):
    password = {"password_file": secret("correct-horse")}
    private = {"username": "watcher", "auth": "sha256", "privacy_password_file": secret("battery-staple")}
    for keys in (
        private,
        {"username": "plain", "privacy": "none"},
        {"username": "old", "auth": "md5", "privacy": "des"},
        {"username": "strong", "auth": "sha512", "privacy": "aes256"},
    ):
        assert "rx_bytes" in (await second(device(agent, **keys, **password))).values


@pytest.mark.parametrize("version", ["2c", "3"])
async def test_wrong_credentials_are_named_as_a_cause_but_never_shown(agent, secret, monkeypatch, version):
    monkeypatch.setattr(snmp, "TIMEOUT", 0.1)
    wrong = secret("wrong-guess")
    keys = {"community_file": wrong} if version == "2c" else {"username": "watcher", "password_file": wrong}
    with pytest.raises(OSError, match="community" if version == "2c" else "password") as raised:
        await second(device(agent, **keys))
    assert "wrong-guess" not in str(raised.value)


async def test_a_wrap_gives_a_rate_but_a_reboot_gives_none(tmp_path):
    port, rates = free_port(socket.SOCK_DGRAM), []
    keys = {
        "interfaces": ["uplink"],
        "per": "device",
        "oids": {"jobs": f"{PRIVATE}.1.0"},
        "counters": ["jobs"],
    }
    async with opened(device(port, **keys)) as samples:
        for uptime, total in [(500, 2**32 - 100), (600, 50), (700, 2**32 - 100), (5, 50)]:
            settings = f"""
                rocommunity public 127.0.0.1
                override .{snmp.UPTIME} uinteger {uptime}
                override .{ports.DESCRIPTION}.9000 octet_str uplink
                override .{ports.STATUS}.9000 integer 2
                override .{ports.IF}.10.9000 counter {total}
                override .{PRIVATE}.1.0 counter {total}
            """
            with snmpd(tmp_path, settings, port):
                values = (await anext(samples)).values
            assert values["uplink.up"] == 0
            rates.append([values.get("uplink.rx_bytes"), values.get("jobs_rate")])
    assert rates[0] == rates[3] == [None, None]
    assert all(0 < rate < 150 / 0.005 for rate in rates[1])


def polled(time, columns):
    empty = dict.fromkeys([ports.NAME, ports.DESCRIPTION, ports.STATUS, ports.SPEED, ports.CLEARED], {})  # noqa: RUF024
    found = {oid: ports.Column(rows, time) for oid, rows in (empty | columns).items()}
    return found, ports.port_names(found)


WIDE, NARROW = ports.COUNTERS["rx_bytes"]


def test_64_bit_counters_are_preferred_port_by_port():
    state, names = ports.Ports(), {ports.NAME: {"1": b"new", "2": b"old"}}
    state.features(*polled(0, names | {WIDE: {"1": 0}, NARROW: {"1": 0, "2": 0}}))
    features = state.features(*polled(1, names | {WIDE: {"1": 2**33 + 5}, NARROW: {"1": 5, "2": 7}}))
    assert features == {"new": {"rx_bytes": 2**33 + 5}, "old": {"rx_bytes": 7}}


@pytest.mark.parametrize(("row", "cleared"), [("2", 0), ("1", 4400)])
def test_a_renumbered_or_cleared_port_keeps_its_name_and_skips_a_rate(row, cleared):
    state = ports.Ports()
    state.features(*polled(0, {ports.NAME: {"1": b"ge1"}, ports.CLEARED: {"1": 0}, NARROW: {"1": 2**32 - 9}}))
    after = {ports.NAME: {row: b"ge1"}, ports.CLEARED: {row: cleared}, NARROW: {row: 3}}
    assert state.features(*polled(1, after)) == {"ge1": {}}


def test_ports_that_share_a_name_stay_apart():
    _, names = polled(
        0, {ports.NAME: {"3": b""}, ports.DESCRIPTION: {"1": b"eth\0", "2": b"eth", "3": b"wan"}}
    )
    assert names == {"1": "eth#1", "2": "eth#2", "3": "wan"}
