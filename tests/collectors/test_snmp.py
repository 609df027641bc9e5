"""The SNMP collector against snmpd."""

import asyncio
import socket
from contextlib import asynccontextmanager

import pytest

from tests.collectors.support import opened, snmpd, survey, table
from tests.servers import free_port
from vigild.collectors import snmp
from vigild.collectors.snmp import ports
from vigild.collectors.snmp.agent import NOWHERE, UPTIME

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
        *({"username": cipher, "privacy": cipher} for cipher in ("aes256", "aes192c", "aes256c")),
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
                override .{UPTIME} uinteger {uptime}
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
    state.features(*polled(0, names | {WIDE: {"1": 1}, NARROW: {"1": 1, "2": 1}}))
    features = state.features(*polled(1, names | {WIDE: {"1": 2**33 + 6}, NARROW: {"1": 6, "2": 8}}))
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


def test_zeros_in_place_of_counters_give_no_spike_but_a_first_error_counts():
    state, errors = ports.Ports(), ports.COUNTERS["rx_errors"][0]
    readings = [(0, 0), (0, 0), (3 << 30, 0), ((3 << 30) + 5, 2), (0, 0), ((3 << 30) + 9, 2)]
    found = [
        state.features(*polled(time, {ports.NAME: {"1": b"ge1"}, NARROW: {"1": sent}, errors: {"1": bad}}))[
            "ge1"
        ]
        for time, (sent, bad) in enumerate(readings)
    ]
    assert [list(rates.values()) for rates in found] == [[], [0, 0], [], [5, 2], [], []]


async def test_a_further_counters_first_zero_gives_no_spike(tmp_path):
    port = free_port(socket.SOCK_DGRAM)
    oids = {"jobs": f"{PRIVATE}.1.0", "processes": "1.3.6.1.2.1.25.1.6.0"}
    async with opened(device(port, interfaces=[], oids=oids, counters=["jobs"])) as samples:
        for total, rate in (0, None), (9000, None), (9000, 0):
            uptime = f"override .{UPTIME} uinteger 5"
            with snmpd(
                tmp_path,
                f"rocommunity public 127.0.0.1\n{uptime}\noverride .{PRIVATE}.1.0 counter {total}",
                port,
            ):
                assert (await anext(samples)).values.get("jobs_rate") == rate


async def test_an_opaque_float_is_a_number(agent):
    oids = {"text": "1.3.6.1.4.1.2021.10.1.3.3", "opaque": "1.3.6.1.4.1.2021.10.1.6.3"}
    values = (await second(device(agent, interfaces=[], oids=oids))).values
    assert values["opaque"] == pytest.approx(values["text"], abs=0.2)


async def test_a_view_without_interfaces_is_named(tmp_path):
    with snmpd(tmp_path, "rocommunity public 127.0.0.1 .1.3.6.1.2.1.1") as port:
        with pytest.raises(ConnectionError, match="IF-MIB"):
            await second(device(port), context := survey())
        assert not context.reached
        sample = await second(device(port, oids={"services": "1.3.6.1.2.1.1.8.0"}), context)
    assert list(sample.values) == ["services"]
    assert "IF-MIB" in context.examples["malformed"]


GET_BULK, RESPONSE, TOO_BIG, NO_SUCH_NAME, GENERAL_ERROR = 0xA5, 0xA2, 1, 2, 5


@asynccontextmanager
async def failing(agent, status_for):
    """The port of a v2c agent that answers some requests with an error status, and passes on the others."""

    class Proxy(asyncio.DatagramProtocol):
        def connection_made(self, transport):
            self.transport = transport

        def datagram_received(self, request, sender):
            kind = request.index(b"public") + 6
            if sender[1] == agent:
                self.transport.sendto(request, self.client)
            elif status := status_for(request[kind], request):
                answer, after_id = bytearray(request), kind + 4 + request[kind + 3]
                answer[kind], answer[after_id + 2], answer[after_id + 5] = RESPONSE, status, 1
                self.transport.sendto(answer, sender)
            else:
                self.client = sender
                self.transport.sendto(request, ("127.0.0.1", agent))

    transport, _ = await asyncio.get_running_loop().create_datagram_endpoint(Proxy, ("127.0.0.1", 0))
    yield transport.get_extra_info("sockname")[1]
    transport.close()


def asking_for(column):
    encoded = bytes([0x2B, *map(int, column.split(".")[2:])])
    return lambda _, request: GENERAL_ERROR * (encoded in request)


@pytest.mark.parametrize("column", ["1.3.6", ports.NAME])
async def test_an_error_status_is_not_an_empty_table(agent, column):
    async with failing(agent, asking_for(column)) as port:
        with pytest.raises(ConnectionError, match="error status"):
            await second(device(port))


async def test_an_error_status_for_one_counter_is_counted_and_costs_only_that(agent):
    async with failing(agent, asking_for(column := ports.COUNTERS["rx_errors"][0])) as port:
        sample = await second(device(port), context := survey())
    assert sample.values.keys() == {"up", "speed_mbps", *ports.COUNTERS} - {"rx_errors"}
    assert f"error status for {column}" in context.examples["malformed"]


async def test_an_agent_that_finds_bulk_answers_too_big_is_read_row_by_row(agent):
    async with failing(agent, lambda kind, _: TOO_BIG * (kind == GET_BULK)) as port:
        sample = await second(device(port))
    assert sample.values.keys() == {"up", "speed_mbps", *ports.COUNTERS}


async def test_an_agent_that_reports_what_it_lacks_as_an_error_is_read(agent):
    lacks = asking_for(ports.IFX), asking_for(NOWHERE)
    async with failing(agent, lambda *request: NO_SUCH_NAME * any(each(*request) for each in lacks)) as port:
        sample = await second(device(port), context := survey())
    assert (sample.stream, "rx_bytes" in sample.values, context.drops) == ("s/lo", True, {})
