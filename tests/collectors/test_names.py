"""Readings and senders whose names are in values, and shapes that claim only their own."""

import pytest

from tests.collectors.support import NOW, Home
from tests.daemons import PIPED, daemon


def play(home, payloads, after=0.01):
    samples = [sample for payload in payloads for sample in home.send("t", payload, after=after)]
    return samples + home.wait(5)


RECORDS = {
    "Home Assistant": lambda name, value: {"entity_id": name, "state": str(value), "last_changed": NOW},
    "Zabbix": lambda name, value: {"itemid": len(name), "name": name, "clock": NOW, "ns": 5, "value": value},
    "historian": lambda name, value: {"TagName": name, "Value": value, "Quality": "Good", "Timestamp": NOW},
    "typed": lambda name, value: {"sensor": name, "type": "float", "value": value, "unit": "m", "ts": NOW},
}


@pytest.mark.parametrize("form", RECORDS)
def test_named_values_of_one_time_make_one_sample(home, form):
    (sample,) = play(home, [RECORDS[form]("flow", 3), RECORDS[form]("level", 70)])
    assert (sample.stream, sample.time, sample.values) == ("s/t", NOW, {"flow": 3, "level": 70})


def test_named_values_of_other_times_are_other_samples(home):
    sent = [{"metric": name, "value": 1, "ts": NOW - ago} for name, ago in [("a", 60), ("b", 30)]]
    assert [(NOW - s.time, [*s.values]) for s in play(home, sent)] == [(60, ["a"]), (30, ["a", "b"])]


def test_a_name_that_comes_late_joins_the_others_samples(home):
    rounds = ["a", "a", "abc", "abc", "abc"]
    sent = [
        {"tag": name, "value": i, "ts": NOW - 50 + 10 * i} for i, names in enumerate(rounds) for name in names
    ]
    assert [sample.values for sample in play(home, sent)[-2:]] == [dict.fromkeys("abc", i) for i in (3, 4)]


def test_by_keeps_its_field_from_naming_the_value():
    (sample,) = play(Home(by=["name"]), [{"name": "flow", "value": 3}])
    assert (sample.stream, sample.values) == ("s/t/flow", {"value": 3})


def test_a_name_beside_several_measurements_names_none_of_them(home):
    assert home.values({"name": "pump", "v": 230, "i": 2}) == {"v": 230, "i": 2}


def test_tags_go_by_their_names_whatever_their_order(home):
    home.values({"values": [{"id": "a", "v": 1, "q": True}, {"id": "b", "v": 2, "q": True}]})
    assert home.values({"values": [{"id": "b", "v": 3, "q": True}]}) == {"values.a": 1, "values.b": 3}
    assert home.values({"values": [{"id": "b", "v": 4}, {"id": "a", "v": 0, "q": False}]}) == {"values.b": 4}


def test_listed_things_go_by_their_names(home):
    ports = [{"name": "wan", "rx": 1, "tx": 2}, {"name": "lan", "rx": 3}]
    assert home.values({"ports": ports}) == {"ports.wan.rx": 1, "ports.wan.tx": 2, "ports.lan.rx": 3}


def test_a_list_of_tags_with_several_times_is_several_samples(home):
    tags = [{"id": name, "v": ago, "t": NOW - ago} for name in "ab" for ago in (20, 10)]
    assert [(NOW - sample.time, sample.values) for sample in home.send("t", tags)] == [
        (20, {"a": 20, "b": 20}),
        (10, {"a": 10, "b": 10}),
    ]


def test_senml_records_of_one_name_differ_by_unit_across_messages_and_restarts(home):
    def pack(**values):
        return [{"n": "air", "u": unit, "v": value} for unit, value in values.items()]

    assert home.values(pack(Cel=20, Pa=99)) == {"air": 20, "air.Pa": 99}
    assert home.values(pack(Pa=98)) == {"air": 20, "air.Pa": 98}
    assert Home(home.context).values(pack(Pa=97)) == {"air.Pa": 97}


def test_senml_records_without_names_go_by_their_units(home):
    assert home.values([{"u": "Cel", "v": 20}, {"u": "%RH", "v": 40}]) == {"Cel": 20, "%RH": 40}


@pytest.mark.parametrize("key", ["device", "hostname", "id", "mac", "name", "room"])
def test_devices_on_one_topic_get_streams_and_keep_them_after_a_restart(home, key):
    sent = [{key: device, "a": number, "b": 1} for _ in range(5) for number, device in enumerate(["x", "y"])]
    expected = [("s/t/x", {"a": 0, "b": 1}), ("s/t/y", {"a": 1, "b": 1})]
    assert [(s.stream, s.values) for s in play(home, sent)[-2:]] == expected
    assert [(s.stream, s.values) for s in play(Home(home.context), sent[:2])] == expected


@pytest.mark.parametrize(
    "fields",
    [
        lambda _: {"host": "a"},
        lambda i: {"id": f"m{i}"},
        lambda i: {"id": i % 256},
        lambda i: {"disk": i % 3},
    ],
)
def test_one_device_or_an_id_of_messages_or_a_measurement_splits_nothing(home, fields):
    assert {sample.stream for sample in play(home, [fields(i) | {"a": 1} for i in range(600)])} == {"s/t"}


@pytest.mark.parametrize("time", ["2026-09-21T14:13:20Z", "2026-09-21 14:13:20"])
def test_a_model_and_a_time_alone_are_not_rtl_433(home, time):
    radio = {"freq": 50, "noise": 41, "rssi": -60}
    (sample,) = home.send("t", {"model": "Inverter", "id": 3, "time": time} | radio)
    assert (sample.stream, sample.values) == ("s/t", radio)


def test_only_shelly_s_own_methods_are_unwrapped(home):
    assert home.values({"method": "NotifyLevel", "params": {"a": 1}, "b": 2}) == {"params.a": 1, "b": 2}


@pytest.mark.parametrize("sender", [{"model": "Mast", "mic": "CRC", "id": 4}, {}])
def test_repeats_that_differ_in_a_sequence_number_count_once(home, sender):
    assert len(play(home, [sender | {"time": NOW, "sequence_num": n, "wind": 3} for n in range(3)])) == 1
    assert home.context.drops == {"repeated": 2}


@pytest.mark.parametrize("text", ["nan", "-nan", "inf", "-Inf"])
def test_a_bare_nan_costs_only_itself(home, text):
    assert home.values(f'{{"a": {text}, "state": "inf low", "b": 2}}') == {"state=inf low": 1, "b": 2}


def test_plain_text_on_an_attribute_topic_is_a_state_or_is_left_out(home):
    sent = {"status": "im-state-up", "ip": "10.0.0.7", "$name": "Boiler, east", "log": "[I] lit", "flow": "3"}
    for attribute, text in sent.items():
        home.send(f"boiler/{attribute}", text, after=0.01)
    assert [sample.values for sample in home.wait(5)] == [{"status=im-state-up": 1, "flow": 3}]
    assert not home.context.drops


@pytest.mark.parametrize("payload", ['{"a": 1', "fan,bay=2 rpm=", "fan rpm=", b"\xff"])
def test_broken_formats_are_not_plain_text(home, payload):
    assert play(home, [payload]) == []
    assert home.context.drops == {"malformed": 1}


def test_a_pipe_gives_its_last_named_value_without_waiting_for_another(tmp_path):
    with daemon(tmp_path, PIPED) as running:
        running.send({"metric": "flow", "value": 3})
        assert running.metric("vigild_samples_total") == 1


@pytest.mark.parametrize(
    ("item", "feature"),
    [
        ({"label": "flow", "val": 3}, "d.flow"),
        ({"k": "flow", "x": 3}, "d.flow.x"),
        ({"id": "9f3c", "resourceName": "flow", "value": "3"}, "d.flow"),
        ({"id": "north", "type": "flow", "value": 3}, "d.north.flow"),
        ({"x": 3}, "d.0.x"),
    ],
)
def test_a_listed_object_is_named_by_whatever_names_it(home, item, feature):
    assert home.values({"d": [item]}) == {feature: 3}


def test_a_named_value_may_be_wrapped(home):
    (sample,) = play(home, [{"ts": NOW, "data": {"name": name, "value": 1}} for name in "ab"])
    assert sample.values == {"a": 1, "b": 1}
