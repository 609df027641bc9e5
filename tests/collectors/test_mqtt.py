"""The MQTT collector against Mosquitto."""

import asyncio
import socket
import subprocess
import time
from contextlib import suppress
from unittest.mock import patch

import pytest
import trustme
from hypothesis import given
from hypothesis import strategies as st
from paho.mqtt.client import CallbackAPIVersion, Client, MQTTv5
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties

from tests.collectors.support import collecting, opened, publish, survey, table, until
from tests.daemons import daemon
from tests.servers import free_port, listening, mosquitto, wait_for
from vigild.collectors.shared.subscription import frames, inbox, subscriber

EVERYTHING = table("mqtt", topic="#")


@pytest.mark.parametrize("version", ["5", "3.1.1"])
async def test_a_retained_message_is_a_sample_only_the_first_time(broker, version):
    context = survey(broker, version=version)
    publish(broker, ("tank", {"level": 1}), retain=True)
    async with collecting(EVERYTHING, context) as samples:
        await until(lambda: samples)
    async with collecting(EVERYTHING, context) as later:
        publish(broker, ("tank", {"level": 2}), retain=True)
        await until(lambda: later)
    assert [sample.values["level"] for sample in samples + later] == [1, 2]


async def test_joined_topics_give_a_sample_without_a_further_message(broker):
    publish(broker, ("pond/ph", "7.2"), ("pond/pump", "ON"), ("sky/lux", "40"), retain=True)
    async with collecting(table("mqtt", topic=["pond/+", "sky/+"], join=True), survey(broker)) as samples:
        await until(lambda: samples and len(samples[-1].values) == 3)
    assert samples[-1].values == {"pond/ph": 7.2, "pond/pump": 1, "sky/lux": 40}


async def test_a_streams_own_broker_wins(broker):
    settings = table("mqtt", topic="#", broker={"url": f"mqtt://127.0.0.1:{broker}"})
    async with collecting(settings, survey(free_port())) as samples:
        publish(broker, ("tank", {"level": 1}))
        await until(lambda: samples)
    assert samples[0].stream == "s/tank"


async def test_mqtt_5_properties_are_not_part_of_the_payload(broker):
    properties = Properties(PacketTypes.PUBLISH)
    properties.UserProperty = ("site", "north" * 50)
    client = Client(CallbackAPIVersion.VERSION2, protocol=MQTTv5)
    async with collecting(EVERYTHING, survey(broker)) as samples:
        client.connect("127.0.0.1", broker)
        client.publish("tank", '{"level": 1}', properties=properties)
        await until(lambda: samples)
        client.disconnect()
    assert (samples[0].stream, samples[0].values) == ("s/tank", {"level": 1})


async def test_messages_of_any_size_arrive_over_tls(tmp_path):
    authority, plain, secure = trustme.CA(), free_port(), free_port()
    authority.cert_pem.write_to_path(ca := tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(
        pem := tmp_path / "own.pem"
    )
    listener = f"allow_anonymous true\nlistener {secure} 127.0.0.1\ncertfile {pem}\nkeyfile {pem}"
    settings = table("mqtt", topic="#", broker={"url": f"mqtts://127.0.0.1:{secure}", "ca_file": str(ca)})
    sizes = [0, 200, 20_000, 900_000, 1]
    with mosquitto(tmp_path, plain, listener):
        wait_for(lambda: listening(secure))
        async with collecting(settings, survey()) as samples:
            await asyncio.to_thread(publish, plain, *[("tank", {"v": n, "pad": "x" * n}) for n in sizes])
            await until(lambda: len(samples) == len(sizes))
    assert [sample.values["v"] for sample in samples] == sizes


PING = b"\xd0\x00"


@given(st.lists(st.sampled_from([None, 0, 5, 130, 400])), st.integers(1, 300), st.sampled_from([0, 258]))
def test_frames_are_found_wherever_the_bytes_are_cut(sizes, cut, number):
    def packet(size):
        body = b"\x00\x01t" + (number.to_bytes(2) if number else b"") + b"0" * size
        high, low = divmod(len(body), 128)
        return (b"\x3b" if number else b"\x31") + bytes([low + 128, high] if high else [low]) + body

    data = b"".join(PING if size is None else packet(size) for size in sizes)
    splitter = frames.Frames(properties=False)
    with patch.multiple(frames, MAX_PACKET=200, MAX_HEAD=50):
        fed = [splitter.feed(data[start : start + cut], 7) for start in range(0, len(data), cut)]
    expected = [
        ((b"t", b"0" * size, 7, True), number, bool(number)) for size in sizes if size not in (None, 400)
    ]
    assert [message for messages, _ in fed for message in messages] == expected
    assert [each for _, too_large in fed for each in too_large] == [number] * sizes.count(400)
    assert splitter.others == PING * sizes.count(None)


@given(st.lists(st.sampled_from(b"\x00\x01\x02\x30\x31\x32\x80\xff")).map(bytes))
def test_damaged_frames_end_the_connection_and_raise_nothing_else(data):
    with suppress(ConnectionError):
        messages, _ = frames.Frames(properties=True).feed(data, 7)
        assert all(payload in data for (_, payload, *_), *_ in messages)


async def test_no_broker_at_all_says_what_to_add():
    async with opened(EVERYTHING) as samples:
        with pytest.raises(ValueError, match=r"add an \[mqtt\] table"):
            await anext(samples)


async def test_a_broker_without_mqtt_5_says_what_to_set():
    async def refuse(reader, writer):
        await reader.read(1000)
        writer.write(b"\x20\x02\x00\x01")
        writer.close()

    async with await asyncio.start_server(refuse, "127.0.0.1") as server:
        context = survey(server.sockets[0].getsockname()[1])
        async with opened(EVERYTHING, context) as samples:
            with pytest.raises(ConnectionError, match=r'version = "3\.1\.1"'):
                await anext(samples)


async def test_a_lost_broker_raises(tmp_path):
    with mosquitto(tmp_path, port := free_port()) as process:
        publish(port, ("tank", {"level": 1}), retain=True)
        async with opened(EVERYTHING, survey(port)) as samples:
            await anext(samples)
            process.kill()
            with pytest.raises(ConnectionError, match=str(port)):
                await anext(samples)


async def test_a_large_message_is_counted_and_the_connection_lasts(broker):
    async with collecting(EVERYTHING, context := survey(broker)) as samples:
        await asyncio.to_thread(publish, broker, ("tank", b"1" * 3_000_000), ("tank", {"level": 1}))
        await until(lambda: samples)
    assert context.drops == {"too_large": 1}


async def test_overload_sheds_the_oldest_messages_and_counts_each(broker, monkeypatch):
    monkeypatch.setattr(inbox, "MAX_BYTES", 10_000)
    async with collecting(EVERYTHING, context := survey(broker)) as samples:
        lines = "".join(f'{{"level": {count % 7}.5}}\n' for count in range(900)) + '{"level": 99}\n'
        # This holds up the event loop, as a slow consumer would.
        command = ["mosquitto_pub", "-h", "127.0.0.1", "-p", str(broker), "-t", "tank", "-q", "1", "-l"]
        subprocess.run(command, input=lines, text=True, check=True)  # noqa: ASYNC221
        await until(lambda: samples and samples[-1].values["level"] == 99)
    assert context.drops["overload"] > 0
    assert len(samples) + context.drops["overload"] == 901


def test_the_daemon_counts_bad_input_logs_little_of_it_and_skips_its_own_output(tmp_path, broker):
    settings = f'mqtt.url = "mqtt://127.0.0.1:{broker}"\n[streams.s]\nsource = "mqtt"\ntopic = "#"\n'
    with daemon(tmp_path, settings) as vigild:
        wait_for(lambda: vigild.metric("vigild_collector_up", collector="s"))
        bad = [("tank", "{")] * 200 + [("tank", '{"level": NaN}'), ("tank", {"level": 1, "time": 0})]
        publish(broker, *bad, ("tank", {"level": 2}))
        wait_for(lambda: vigild.metric("vigild_samples_total", stream="s/tank") == 2)
        reasons = ("malformed", "not_finite", "bad_time")
        assert [vigild.metric("vigild_dropped_samples_total", reason=r) for r in reasons] == [200, 1, 1]
        assert len(vigild.log("input dropped")) < 20
        assert vigild.metric("vigild_streams") == 1


def test_an_unmarked_counter_raises_no_alert_even_after_a_restart(tmp_path, broker):
    settings = (
        f'mqtt.url = "mqtt://127.0.0.1:{broker}"\n[streams.s]\nsource = "mqtt"\ntopic = "t"\nwarmup = 150\n'
    )
    for start in (0, 400):
        with daemon(tmp_path, settings) as vigild:
            wait_for(lambda: vigild.metric("vigild_collector_up", collector="s"))
            steps = range(start, start + 400)
            publish(
                broker,
                *[("t", {"ts": 1.7e9 + n, "n": n, "litres": 5 * n, "v": 1}) for n in steps],
            )
            wait_for(lambda: vigild.metric("vigild_samples_total") == 400)
            assert vigild.metric("vigild_warming_up") == vigild.metric("vigild_alerts_total") == 0
            assert vigild.stop() == 0


async def test_the_age_of_waiting_messages_is_reported_until_they_are_read(broker):
    context, lags = survey(broker), []
    context.behind = lags.append
    async with collecting(table("mqtt", topic="tank"), context) as samples:
        publish(broker, *(("tank", {"level": level}) for level in range(3)))
        await until(lambda: len(samples) == 3 and lags[-1] == 0)
    assert 0 < max(lags) < 30


async def test_busy_traffic_is_read_in_few_wakings_and_its_last_message_is_not_left_waiting(broker):
    levels = [number % 7 for number in range(200)]

    def trickle():
        client = Client(CallbackAPIVersion.VERSION2)
        client.connect("127.0.0.1", broker)
        client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for level in levels:
            client.publish("tank", f'{{"level": {level}}}')
            time.sleep(0.002)
        client.disconnect()

    with patch.multiple(subscriber, BUSY=10, HECTIC=10, LONGEST_REST=0.1):
        async with collecting(EVERYTHING, survey(broker)) as samples:
            await asyncio.to_thread(trickle)
            await until(lambda: len(samples) == 200)
    assert [sample.values["level"] for sample in samples] == levels
    assert len({sample.time for sample in samples}) < 100  # One read gives one time.
