"""What well-known devices publish is understood from a topic filter alone."""

import time
from datetime import UTC, datetime

import pytest

from tests.collectors.support import NOW, Home


def iso(seconds):
    return datetime.fromtimestamp(seconds, UTC).isoformat().replace("+00:00", "Z")


def local(seconds, separator="T"):
    return datetime.fromtimestamp(seconds).isoformat(separator)


def summary(samples):
    return [(sample.stream, sample.values) for sample in samples]


@pytest.fixture
def far_east(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "EAST-9")
        time.tzset()
        yield
    time.tzset()


def test_zigbee2mqtt_switches_are_features_and_names_may_hold_slashes(home):
    payload = {
        "humidity": 61.2,
        "state": "OFF",
        "contact": True,
        "action": "tap",
        "last_seen": iso(NOW - 7.5),
    }
    (sample,) = home.send("zigbee2mqtt/attic/fan", payload)
    assert (sample.stream, sample.time) == ("s/zigbee2mqtt/attic/fan", NOW - 7.5)
    assert sample.values == {"humidity": 61.2, "state": 0, "contact": 1}
    assert home.context.unused[sample.stream] == {"action": "text", "last_seen": "a clock"}


@pytest.mark.parametrize(
    ("topic", "payload"),
    [
        ("zigbee2mqtt/fan/availability", {"state": "online"}),
        ("zigbee2mqtt/fan/set", {"speed": 3}),
        ("zigbee2mqtt/fan/set/speed", "3"),
        ("zigbee2mqtt/bridge/info", {"channel": 11}),
        ("tele/kiln/LWT", "Online"),
        ("cmnd/kiln/POWER", "ON"),
        ("greenhouse/status", "offline"),
        ("shellyplug/online", "true"),
        ("vigild/web1/host/state", {"score": 0.4}),
        ("homeassistant/sensor/vigild_0a1b/score/config", {"suggested_display_precision": 2}),
    ],
)
def test_presence_commands_and_own_output_are_not_data(home, topic, payload):
    assert home.send(topic, payload) + home.wait(5) == []
    assert topic in home.context.unused["s"]
    assert not home.context.drops


def test_a_filter_that_spells_out_a_topic_gets_it_unless_it_is_own_output():
    home = Home(topic=["pump/+/config", "vigild/+/+/state"])
    assert summary(home.send("pump/1/config", {"rpm": 900})) == [("s/pump/1/config", {"rpm": 900})]
    assert home.send("vigild/a/b/state", {"score": 1}) == []


def test_tasmota_is_flattened_and_its_time_is_local(home, far_east):
    payload = {
        "Time": local(NOW - 3),
        "ENERGY": {"Current": [1.5, 0.2], "Yesterday": 3.1},
        "PressureUnit": "hPa",
    }
    (sample,) = home.send("tele/kiln/SENSOR", payload)
    assert sample.time == NOW - 3
    assert sample.values == {"ENERGY.Current.0": 1.5, "ENERGY.Current.1": 0.2}


def test_tasmota_totals_become_rates_across_a_power_cut_and_midnight(home):
    readings = [(500, 8), (510, 18), (504, 0), (524, 20)]
    sent = [{"ENERGY": {"Total": total, "Today": today, "Power": 60}} for total, today in readings]
    rates = [(v.get("ENERGY.Total_rate"), v.get("ENERGY.Today_rate")) for v in map(home.values, sent)]
    assert rates == [(None, None), (1, 1), (None, None), (2, 2)]


def test_esphome_topics_join_by_device():
    home = Home(topic="+/+/+/state")
    for topic, payload in [
        ("greenhouse/sensor/soil/state", "31.5"),
        ("shed/sensor/lux/state", "880"),
        ("greenhouse/switch/mister/state", "ON"),
        ("greenhouse/sensor/co2/state", "None"),
        ("greenhouse/sensor/mode/state", "Vent open"),
    ]:
        assert home.send(topic, payload, after=0.01) == []
    assert summary(home.wait(1)) == [
        ("s/greenhouse", {"soil": 31.5, "switch/mister": 1, "mode=Vent open": 1}),
        ("s/shed", {"lux": 880}),
    ]
    assert not home.context.drops


def test_shelly_partial_updates_merge_and_null_forgets(home):
    def notify(at, **status):
        return {"src": "plus1", "method": "NotifyStatus", "params": {"ts": at, "cover:1": {"id": 1} | status}}

    home.send("plus1/events/rpc", notify(NOW, current_pos=70, voltage=229.0))
    (sample,) = home.send("plus1/events/rpc", notify(NOW + 2.25, current_pos=75))
    assert (sample.time, sample.values) == (NOW + 2.25, {"cover:1.current_pos": 75, "cover:1.voltage": 229})
    (sample,) = home.send("plus1/events/rpc", notify(NOW + 3, current_pos=None, voltage=230))
    assert sample.values == {"cover:1.voltage": 230}
    assert home.send("plus1/events/rpc", {"method": "NotifyEvent", "params": {"events": [{"n": 1}]}}) == []


DISK = {"name": "disk io", "tags": {"rack": "r,2", "host": "db"}, "fields": {"queue": 4, "busy": True}}


@pytest.mark.parametrize(
    "payload",
    [
        rf'disk\ io,rack=r\,2,host=db queue=4i,busy=T,note="a, \"b\" c=1" {NOW:.0f}000000000',
        rf"disk\ io,host=db,rack=r\,2 queue=4u,busy=true {NOW:.0f}000" + "\r\n",
        DISK | {"timestamp": NOW},
        {"metrics": [DISK | {"timestamp": NOW * 1e6}]},
    ],
)
def test_every_telegraf_format_gives_the_same_sample(home, payload):
    (sample,) = home.send("tg", payload)
    assert (sample.stream, sample.time) == ("s/tg/disk io,host=db,rack=r,2", NOW)
    assert sample.values == {"queue": 4, "busy": 1}


def test_each_line_is_a_reading_and_a_bad_one_costs_only_itself(home):
    samples = home.send("tg", "fan,bay=1 rpm=900\n# remark\nfan,bay=2 rpm=\n\nfan,bay=3 rpm=1.2e3")
    assert summary(samples) == [("s/tg/fan,bay=1", {"rpm": 900}), ("s/tg/fan,bay=3", {"rpm": 1200})]
    assert home.context.drops == {"malformed": 1}


def test_rtl_433_devices_are_told_apart_and_repeats_dropped(home):
    def heard(at, device, rssi):
        payload = {"time": local(at, " "), "model": "Nexus-TH", "id": device, "humidity": 48, "rssi": rssi}
        return summary(home.send("rtl_433/events", payload, after=0.3))

    assert heard(NOW, 77, -3.1) == [("s/rtl_433/events/Nexus-TH,id=77", {"humidity": 48})]
    assert heard(NOW, 90, -9.0) == [("s/rtl_433/events/Nexus-TH,id=90", {"humidity": 48})]
    assert heard(NOW, 77, -3.4) == heard(NOW + 1, 77, -2.9) == []
    assert heard(NOW + 60, 77, -3.1)
    assert home.context.drops == {"repeated": 2}


def test_senml_base_fields_carry_forward(home):
    pack = [
        {"bn": "silo:", "bt": NOW, "bv": 100, "n": "grain", "v": 2},
        {"n": "auger", "t": -30, "vb": False},
        {"bn": "bin:", "n": "grain", "v": 7},
    ]
    assert [(s.stream, s.time, s.values) for s in home.send("farm", pack)] == [
        ("s/farm/silo", NOW - 30, {"auger": 0}),
        ("s/farm/bin", NOW, {"grain": 107}),
        ("s/farm/silo", NOW, {"auger": 0, "grain": 102}),
    ]


def test_small_senml_times_are_relative_to_now(home):
    (sample,) = home.send("farm", [{"bn": "urn:dev:7", "u": "Cel", "t": -120, "v": 9}])
    assert (sample.stream, sample.time, sample.values) == ("s/farm/urn:dev:7", home.now - 120, {"Cel": 9})


def test_the_things_stack_gives_only_the_decoded_payload(home):
    ids = {"end_device_ids": {"device_id": "well4"}, "received_at": iso(NOW)[:-1] + ".250000000Z"}
    uplink = {"f_cnt": 902, "rx_metadata": [{"rssi": -101}], "decoded_payload": {"depth": "11.75"}}
    (sample,) = home.send("v3/farm/devices/well4/up", ids | {"uplink_message": uplink})
    assert (sample.stream, sample.time) == ("s/v3/farm/devices/well4/up", NOW + 0.25)
    assert sample.values == {"depth": 11.75}
    assert home.send("v3/farm/devices/well4/join", ids | {"join_accept": {"n": 1}}) == []


def test_a_device_id_splits_a_shared_topic(home):
    samples = home.send("all", [{"device_id": "a", "v": 1}, {"device_id": 7, "v": 2}])
    assert summary(samples) == [("s/all/a", {"v": 1}), ("s/all/7", {"v": 2})]


@pytest.mark.parametrize("word", ["unknown", "Unavailable", "???", "null", "None", "nan", ""])
def test_missing_is_never_zero(home, word):
    home.send("dev", {"a": 5, "b": 1})
    assert home.values({"a": word, "b": 2}) == {"b": 2}
    assert home.send("dev", word) + home.send("room/a", word) + home.wait(5) == []


def test_an_empty_key_gets_a_name(home):
    assert home.values({"": 3, "a": 1}) == {"value": 3, "a": 1}
