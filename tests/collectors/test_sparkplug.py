"""Sparkplug B, from messages that are encoded here by the field numbers of its specification."""

import struct
import subprocess
import sys
import time

import pytest

from tests.collectors.support import NOW, Home, publish
from tests.daemons import daemon
from tests.servers import wait_for

INT8, INT32, INT64, UINT32, FLOAT, DOUBLE, BOOLEAN, STRING, DATE_TIME, TEMPLATE = (
    1,
    3,
    4,
    7,
    9,
    10,
    11,
    12,
    13,
    19,
)


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, value):
    if value is None:
        return b""
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    if isinstance(value, float):
        return varint(number << 3 | 1) + struct.pack("<d", value)
    data = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(data)) + data


def metric(name=None, alias=None, kind=None, value=None, *, at=None, extra=b""):
    place = {bool: 14, int: 10, float: 13, str: 15}.get(type(value), 0)
    return field(
        2, field(1, name) + field(2, alias) + field(3, at) + field(4, kind) + field(place, value) + extra
    )


def payload(*metrics, at=NOW):
    return field(1, int(at * 1000)) + b"".join(metrics) + field(3, 0)


def birth_number(number):
    return metric("bdSeq", None, INT64, extra=field(11, number))


BIRTH = payload(
    metric("Flow", 0, DOUBLE, 2.5),
    metric("Tilt", 1, INT32, 2**32 - 3),
    metric("Running", 2, BOOLEAN, True),
    metric("Mode", 3, STRING, "auto"),
    metric("Device Control/Rebirth", 4, BOOLEAN, False),
)
BORN = {"Flow": 2.5, "Tilt": -3, "Running": 1, "Mode=auto": 1}
PUMP = "spBv1.0/plant/{}/edge/pump".format


def test_a_birth_names_the_aliases_of_its_own_device_even_after_a_restart(home):
    (sample,) = home.send(PUMP("DBIRTH"), BIRTH)
    assert (sample.stream, sample.time, sample.values) == ("s/plant/edge/pump", NOW, BORN)
    home.send("spBv1.0/plant/DBIRTH/other/fan", payload(metric("Speed", 1, UINT32, 9)))

    change = payload(metric(alias=1, value=2**32 - 8), metric(alias=0, extra=field(7, True)), at=NOW + 5)
    assert home.send(PUMP("DDATA"), change)[0].values == {"Tilt": -8, "Running": 1, "Mode=auto": 1}
    assert Home(home.context).send(PUMP("DDATA"), change)[0].values == {"Tilt": -8}
    assert not home.context.drops


def test_types_templates_and_quality(home):
    bad = field(9, field(1, "Quality") + field(2, field(1, INT32) + field(3, 0)))
    birth = payload(
        metric("Small", None, INT8, 255),
        metric("Single", None, FLOAT, extra=varint(12 << 3 | 5) + struct.pack("<f", 1.5)),
        metric("Serviced", None, DATE_TIME, extra=field(11, 1234)),
        metric("Doubtful", None, DOUBLE, 1.0, extra=bad),
        metric("Motor", None, TEMPLATE, extra=field(18, metric("Amps", None, DOUBLE, 4.0))),
        metric("_types_/Motor", None, TEMPLATE, extra=field(18, metric("A", value=0.0) + field(5, True))),
    )
    (sample,) = home.send("spBv1.0/plant/NBIRTH/edge", birth)
    assert (sample.stream, sample.values) == ("s/plant/edge", {"Small": -1, "Single": 1.5, "Motor/Amps": 4})


def test_buffered_values_keep_their_times(home):
    data = payload(*(metric("Flow", value=float(ago), at=int(NOW - ago) * 1000) for ago in (1, 2)))
    assert [(NOW - s.time, s.values["Flow"]) for s in home.send(PUMP("DDATA"), data)] == [(2, 2), (1, 1)]


@pytest.mark.parametrize("message", [payload(metric(alias=7, value=1)), b"\xff\xff"])
def test_what_cannot_be_read_is_counted(home, message):
    assert home.send(PUMP("DDATA"), message) == []
    assert home.context.drops == {"malformed": 1}


@pytest.mark.parametrize("topic", [PUMP("DCMD"), "spBv1.0/STATE/scada"])
def test_commands_and_hosts_are_not_data(home, topic):
    assert home.send(topic, BIRTH) == []
    assert not home.context.drops


def test_the_death_of_an_earlier_session_does_not_count(home):
    home.send("spBv1.0/plant/NBIRTH/edge", payload(birth_number(5)))
    for number, deaths in (4, []), (5, ["s/plant/edge"]):
        home.send("spBv1.0/plant/NDEATH/edge", payload(birth_number(number)))
        assert home.context.deaths == deaths


def test_a_node_s_death_is_no_data_for_its_devices_at_once(tmp_path, broker):
    settings = f"""
        mqtt.url = "mqtt://127.0.0.1:{broker}"
        streams.s = {{ source = "mqtt", topic = "spBv1.0/#", warmup = 20 }}
    """
    start = time.time() - 3600
    data = [payload(metric("Flow", 0, DOUBLE, 2.0 + i % 3), at=start + 60 * i) for i in range(60)]
    with daemon(tmp_path, settings) as running:
        wait_for(lambda: running.metric("vigild_collector_up") == 1)
        for edge in "edge", "edge2":
            publish(broker, *((f"spBv1.0/plant/DDATA/{edge}/pump", message) for message in data))
        publish(broker, ("spBv1.0/plant/NDEATH/edge", payload(birth_number(0))))
        wait_for(lambda: running.metric("vigild_alerts_total", stream="s/plant/edge/pump", kind="no_data"))
        assert not running.metric("vigild_alerts_total", stream="s/plant/edge2/pump", kind="no_data")


def test_protocol_buffers_are_not_loaded_until_needed():
    program = "import sys, vigild.collectors.mqtt; sys.exit('google.protobuf' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
