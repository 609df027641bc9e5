"""How messages are sorted into streams, joined and timed."""

import pytest

from tests.collectors.support import NOW, Home, table


@pytest.mark.parametrize(
    ("topic_filter", "topic", "stream"),
    [
        ("a/b", "a/b", "s"),
        ("a/+", "a/b", "s/a/b"),
        ("s/+/data", "s/b/data", "s/b/data"),
        ("#", "s/b", "s/s/b"),
    ],
)
def test_a_stream_is_named_after_its_topic(topic_filter, topic, stream):
    assert [sample.stream for sample in Home(topic=topic_filter).send(topic, {"v": 1})] == [stream]


def test_by_names_the_identifying_field():
    home = Home(by=["meta.unit"])
    (sample,) = home.send("plant", {"meta": {"unit": 4}, "flow": 2})
    assert (sample.stream, sample.values) == ("s/plant/4", {"flow": 2})
    assert home.send("plant", {"flow": 2}) == []
    assert home.context.drops == {"malformed": 1}


def test_by_a_tag_keeps_the_other_tags_in_the_feature_names():
    *_, sample = Home(topic="tg", by=["host"]).send("tg", "cpu,host=a,core=0 idle=9\nmem,host=a free=5")
    assert (sample.stream, sample.values) == ("s/a", {"cpu,core=0.idle": 9, "mem.free": 5})


def test_join_merges_topics_of_any_shape_and_pace():
    home, samples = Home(join=True), []
    samples += home.send("hall/door", "open", after=0.1)
    for watts in range(1, 4):
        samples += home.send("hall/meter", {"watts": watts}, after=0.1)
    samples += home.wait(1)
    assert {sample.stream for sample in samples} == {"s"}
    assert [sample.values for sample in samples] == [
        {"hall/door": 1, "hall/meter.watts": w} for w in (1, 2, 3)
    ]
    assert home.wait(60) == []


def test_a_full_round_is_a_sample_at_once(home):
    rounds = [home.send(f"pond/{name}", str(turn), after=0.01) for turn in range(3) for name in "ab"]
    assert [[sample.values for sample in samples] for samples in rounds] == [
        [],
        [],
        [{"a": 0, "b": 0}],
        [{"a": 1, "b": 1}],
        [],
        [{"a": 2, "b": 2}],
    ]


def test_a_clock_gives_evenly_spaced_samples_of_the_latest_values():
    home = Home(clock="10s")
    samples = [sample for turn in range(1, 11) for sample in home.send("pond/a", str(turn), after=3)]
    assert [(sample.time - NOW, sample.values["a"]) for sample in samples] == [(10, 3), (20, 6), (30, 9)]


def test_a_round_ends_although_the_system_clock_is_set_back(home):
    home.send("pond/a", "1")
    assert len(home.wait(-3600)) == 1


def test_no_more_rounds_wait_than_the_limit(monkeypatch):
    monkeypatch.setattr("vigild.collectors.shared.messages.sampler.MAX_ROUNDS", 3)
    home = Home(clock="1h")
    early = [sample for pond in range(10) for sample in home.send(f"pond{pond}/a", "1", after=0)]
    assert len(early) == 6
    assert len(home.wait(3600)) == 4


def test_names_may_be_in_any_script(home):
    (sample,) = home.send("厨房\u3000冷蔵庫/👨\u200d🔧", {"température\xa0°C": 4})
    assert (sample.stream, [*sample.values]) == ("s/厨房\u3000冷蔵庫/👨\u200d🔧", ["température\xa0°C"])


def test_join_false_keeps_bare_values_apart():
    (sample,) = Home(join=False).send("pond/ph", "7.1")
    assert (sample.stream, sample.values) == ("s/pond/ph", {"ph": 7.1})


def test_a_retained_value_fills_a_known_stream_without_being_a_sample(home):
    home.send("pond/pump", "ON", retained=True)
    assert len(home.wait(1)) == 1

    again = Home(home.context)
    assert again.send("pond/pump", "ON", retained=True) + again.wait(1) == []
    again.send("pond/ph", "7")
    assert [sample.values for sample in again.wait(1)] == [{"pump": 1, "ph": 7}]


def test_a_retained_total_of_unknown_age_gives_no_rate(home):
    home.values({"total": 0, "v": 1}, retained=True)
    assert home.values({"total": 9000, "v": 1}) == {"v": 1}


@pytest.mark.parametrize("sent", [NOW - 5 * 3600, (NOW - 5 * 3600) * 1000, str(NOW - 5 * 3600)])
def test_a_plausible_time_wins_even_when_old(home, sent):
    (sample,) = home.send("dev", {"ts": sent, "v": 1})
    assert sample.time == NOW - 5 * 3600


@pytest.mark.parametrize(
    "sent", ["1970-01-01T00:02:10", "0001-01-01", 0, NOW + 365 * 86400, "soon", True, 1e308]
)
def test_an_implausible_time_is_counted_and_replaced(home, sent):
    (sample,) = home.send("dev", {"time": sent, "v": 1})
    assert (sample.time, sample.values) == (home.now, {"v": 1})
    assert home.context.drops == {"bad_time": 1}


def test_time_field_names_the_time():
    (sample,) = Home(time_field="meta.taken").send("dev", {"meta": {"taken": NOW - 50}, "ts": NOW, "v": 1})
    assert (sample.time, sample.values) == (NOW - 50, {"v": 1})


def test_steady_values_without_a_time_are_not_repeats(home):
    assert [home.values({"v": 1}, after=0) for _ in range(3)] == [{"v": 1}] * 3


def test_topics_can_be_excluded():
    home = Home(exclude_topics=["lab/#"])
    assert home.send("lab/a", {"v": 1}) == []
    assert home.context.unused["s"] == {"lab/a": "excluded"}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"topic": "a/b#"}, "no topic filter"),
        ({"topic": []}, "at least one"),
        ({"topic": "$share/g/a"}, "shared subscription"),
        ({"topic": "a", "broker": {"url": "mqtt://b", "username": "u"}}, "password_file"),
    ],
)
def test_bad_settings_are_refused_before_connecting(keys, message):
    with pytest.raises(ValueError, match=message):
        table("mqtt", **keys)
