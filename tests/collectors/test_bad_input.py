"""Bad input is counted by reason, and costs no more than it must."""

import json
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.collectors.support import NOW, Home, survey, table
from vigild.collectors.prometheus import parse_page
from vigild.collectors.protocol import MAX_FEATURES, REASONS
from vigild.collectors.shared.messages import shapes
from vigild.collectors.shared.messages.influx import parse_line
from vigild.collectors.shared.messages.payloads import MAX_PAYLOAD
from vigild.collectors.shared.polling.series import Polls
from vigild.collectors.shared.readings import BadInputError
from vigild.collectors.shared.streams import SPARE_STREAMS, Streams

REFUSED = {
    "cut short": (b'{"a": 1', "malformed"),
    "indented and cut short": (b'{\n"a": [\n1,\n2\n', "malformed"),
    "prose": (b"pump is fine", "malformed"),
    "binary": (b"\xff\xfe\x00\x01", "malformed"),
    "bare among objects": (b"17", "malformed"),
    "bad SenML": (b'[{"n": "a", "v": "high", "t": "noon"}]', "malformed"),
    "control in a name": (b'{"a\\u001b[2J": 1}', "malformed"),
    "half a character": (b'{"\\ud800": 1}', "malformed"),
    "large": (b" " * MAX_PAYLOAD + b"{}", "too_large"),
    "long name": (b'{"%s": 1}' % (b"n" * 600), "too_large"),
    "many readings": (b"[%s{}]" % (b"{}," * 20_000), "too_large"),
    "many lines": (b"m v=1\n" * 20_000, "too_large"),
    "deep": (b'{"a":' * 17 + b"1" + b"}" * 17, "too_deep"),
    "bottomless": (b"[" * 500_000, "too_deep"),
    "wide": (b'{"a": [%s0]}' % (b"0," * 20_000), "too_many_features"),
    "endless escapes": (b"m a=" + b'"\\' * 400_000, "malformed"),
    "endless tags": (b"m" + b",a=b" * 200_000, "malformed"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_bad_message_is_counted_and_the_next_is_unharmed(home, case):
    payload, reason = REFUSED[case]
    home.values({"v": 1})
    assert home.send("dev", payload) + home.wait(5) == []
    assert home.context.drops == {reason: 1}
    assert home.values({"v": 2}) == {"v": 2}


@pytest.mark.parametrize("text", ["NaN", "-Infinity", "1e999", '"inf"', "9" * 400])
def test_a_value_that_is_not_finite_costs_only_itself(home, text):
    assert home.values(f'{{"a": {text}, "b": 2}}') == {"b": 2}
    home.values({"a": 1})
    assert home.values(f'{{"a": {text}, "b": 3}}') == {"b": 3}
    assert home.context.drops == {"not_finite": 2}


def test_features_past_the_limit_are_counted_and_the_first_go_on(home):
    values = home.values({f"f{index}": 1 for index in range(MAX_FEATURES + 5)})
    assert len(values) == MAX_FEATURES
    assert home.context.drops == {"too_many_features": 5}
    assert home.values({"f0": 2, "late": 1})["f0"] == 2


def test_state_is_kept_only_for_streams_that_the_daemon_has():
    context = survey()
    context.notes["kept"] = {}
    streams = Streams(context, lambda name: object())
    kept = streams["kept"]
    for index in range(10 * SPARE_STREAMS):
        assert streams[f"refused{index}"]
    assert len(streams) <= SPARE_STREAMS + 1
    assert streams["kept"] is kept


KEYS = [
    *sorted(shapes.SPECIAL_KEYS),
    "name",
    "tags",
    "method",
    "uplink_message",
    "decoded_payload",
    "total",
    "",
]
SENML = ["bn", "bt", "bv", "bs", "bu", "n", "u", "t", "v", "vb", "vs", "s"]
keys = st.sampled_from(KEYS) | st.text(max_size=3)
leaves = (
    st.none() | st.booleans() | st.floats() | st.integers() | keys | st.sampled_from(["NotifyStatus", NOW])
)
values = st.recursive(
    leaves, lambda v: st.lists(v, max_size=3) | st.dictionaries(keys, v, max_size=4), max_leaves=6
)
ENVELOPES = [
    lambda a, b: a,
    lambda a, b: {"name": "m", "fields": {"v": a}, "tags": b, "timestamp": a},
    lambda a, b: {"metrics": [{"name": "m", "fields": {}}, a], "time": b},
    lambda a, b: {"method": "NotifyStatus", "params": {"ts": a, "total": b}},
    lambda a, b: {"end_device_ids": {"device_id": "d"}, "uplink_message": a, "received_at": b},
    lambda a, b: {"model": "m", "time": a, "id": b, "v": 1},
]
documents = st.builds(lambda make, a, b: make(a, b), st.sampled_from(ENVELOPES), values, values) | st.lists(
    st.dictionaries(st.sampled_from(SENML), values, max_size=4), max_size=3
)
PIECES = [*' ,="\\\n#{}[]:', "m", "v=1", "2i", "t", "nan", "é", "\0", "1e999", "_total", 'a="b"', "# TYPE m "]
texts = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
payloads = st.binary(max_size=20) | texts | documents.map(json.dumps)
topics = st.sampled_from(["a", "a/b", "/", "a/sensor/b/state", "a/state"])
options = st.sampled_from([{}, {"join": True}, {"join": False}, {"by": ["time"]}, {"counters": ["*"]}])


def assert_sound(samples, context):
    assert context.drops.keys() <= {*REASONS}
    for sample in samples:
        assert sample.values
        assert 1e9 < sample.time < 2e9
        assert all(type(value) is float and math.isfinite(value) for value in sample.values.values())
        assert all(name.encode() for name in [sample.stream, *sample.values])


def play(keys, messages):
    home = Home(**keys)
    samples = [sample for topic, payload in messages for sample in home.send(topic, payload, after=0.6)]
    assert_sound(samples + home.wait(5), home.context)


fuzzed = given(options, st.lists(st.tuples(topics, payloads), min_size=1, max_size=4))


@settings(max_examples=300)
@fuzzed
def test_no_message_raises_or_gives_an_unsound_sample(keys, messages):
    play(keys, messages)


@pytest.mark.long
@pytest.mark.timeout(900)
@settings(max_examples=20_000)
@fuzzed
def test_no_message_in_a_long_run_raises_or_gives_an_unsound_sample(keys, messages):
    play(keys, messages)


@settings(max_examples=300)
@given(texts)
def test_no_page_of_metrics_raises_or_gives_an_unsound_sample(page):
    context = survey()
    points = [point for point in parse_page(page, "s", ("a",)) if not isinstance(point, BadInputError)]
    assert_sound(Polls(table("prometheus", url="http://a"), context).samples(points, NOW), context)


words = st.text('ab ,="\\é', min_size=1, max_size=5)


@given(
    words,
    st.dictionaries(words, words, max_size=3),
    st.dictionaries(words, st.floats(-1e9, 1e9) | words, min_size=1, max_size=3),
)
def test_line_protocol_reads_back_what_was_written(measurement, tags, fields):
    def escaped(text, special=" ,="):
        return "".join(f"\\{letter}" if letter in special + "\\" else letter for letter in text)

    def written(value):
        return '"' + escaped(value, '"') + '"' if isinstance(value, str) else repr(value)

    series = escaped(measurement, " ,") + "".join(f",{escaped(k)}={escaped(v)}" for k, v in tags.items())
    reading = parse_line(f"{series} {','.join(f'{escaped(k)}={written(v)}' for k, v in fields.items())} 17")
    assert (reading.tags, reading.fields, reading.time) == ({"": measurement} | tags, fields, "17")
