"""Each MQTT message is one sample: over restarts, with overlapping filters, and when it is sent again."""

import asyncio
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from paho.mqtt.client import topic_matches_sub

from tests.collectors.support import collecting, lasting, publish, survey, table, until
from tests.servers import free_port, mosquitto
from vigild.collectors.mqtt import WAIT
from vigild.collectors.shared.subscription.filters import apart
from vigild.collectors.shared.subscription.subscriber import Subscriber

TANK = table("mqtt", topic="tank")
versions = pytest.mark.parametrize("version", ["5", "3.1.1"])


def fill(port, levels, topic="tank", **options):
    publish(port, *((topic, {"level": level}) for level in levels), **options)


async def levels_until(samples, last):
    await until(lambda: samples and samples[-1].values["level"] == last)
    return [sample.values["level"] for sample in samples]


@versions
@pytest.mark.parametrize("retain", [False, True])
async def test_messages_sent_during_a_restart_are_samples_after_it(broker, version, retain):
    async with collecting(TANK, context := lasting(broker, version=version)):
        pass
    fill(broker, [7] * 50, retain=retain)
    async with collecting(TANK, context) as samples:
        fill(broker, [9])
        assert await levels_until(samples, 9) == [7] * 50 + [9]
    assert not context.drops


@versions
async def test_a_message_whose_acknowledgement_was_lost_is_not_a_sample_again(broker, version, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(Subscriber, "acknowledge", lambda *_: None)
        async with collecting(TANK, context := lasting(broker, version=version)) as samples:
            fill(broker, [7, 7, 8])
            assert await levels_until(samples, 8) == [7, 7, 8]
    async with collecting(TANK, context) as samples:
        fill(broker, [7, 9])
        assert await levels_until(samples, 9) == [7, 9]


async def test_a_trial_takes_nothing_from_the_session(broker):
    async with collecting(TANK, context := lasting(broker)):
        pass
    fill(broker, [1])
    async with collecting(TANK, survey(broker)) as samples:
        fill(broker, [2])
        assert await levels_until(samples, 2) == [2]
    async with collecting(TANK, context) as samples:
        assert await levels_until(samples, 2) == [1, 2]


async def test_a_session_that_the_broker_forgot_is_counted(tmp_path):
    context = lasting(port := free_port())
    for drops in {}, {"unread": 1}:
        with mosquitto(tmp_path, port):
            async with collecting(TANK, context):
                assert context.drops == drops


@versions
async def test_a_changed_filter_keeps_what_waits_for_it_and_drops_the_former(broker, version):
    async with collecting(table("mqtt", topic="#"), context := lasting(broker, version=version)):
        pass
    fill(broker, [1], "pond")
    fill(broker, [2])
    async with collecting(TANK, context) as samples:
        fill(broker, [3, 4])
        assert await levels_until(samples, 4) == [2, 3, 4]


@versions
@pytest.mark.parametrize("copies", ["true", "false"])
@pytest.mark.parametrize("filters", [["a/tank", "a/#"], ["a/+", "+/tank"]])
async def test_overlapping_filters_give_one_sample(tmp_path, version, copies, filters):
    with mosquitto(tmp_path, port := free_port(), f"allow_anonymous true\nallow_duplicate_messages {copies}"):
        fill(port, [1], "a/tank", retain=True)
        async with collecting(table("mqtt", topic=filters), lasting(port, version=version)) as samples:
            fill(port, [7, 7, 9], "a/tank")
            await levels_until(samples, 9)
            await asyncio.sleep(0.1)
    assert [sample.values["level"] for sample in samples] == [1, 7, 7, 9]


FILTERS = st.builds(
    lambda levels, last: "/".join([*levels, last]),
    st.lists(st.sampled_from("ab+"), max_size=2),
    st.sampled_from("ab+#"),
)


@given(st.lists(FILTERS, min_size=1, max_size=5))
def test_arranged_filters_match_the_same_topics_and_once_in_a_group(filters):
    for topic in ("/".join(levels) for depth in (1, 2, 3, 4) for levels in product("abc", repeat=depth)):
        matches = [sum(topic_matches_sub(text, topic) for text in group) for group in apart(filters)]
        assert max(matches) == any(topic_matches_sub(text, topic) for text in filters)


@versions
@pytest.mark.parametrize(("limit", "kept", "drops"), [(1000, 1000, {"unread": 1}), (5000, 1500, {})])
async def test_a_backlog_that_filled_the_brokers_queue_is_counted(tmp_path, version, limit, kept, drops):
    with mosquitto(tmp_path, port := free_port(), f"allow_anonymous true\nmax_queued_messages {limit}"):
        async with collecting(TANK, context := lasting(port, version=version)):
            pass
        fill(port, [7] * 1500)
        async with collecting(TANK, context) as samples:
            await until(lambda: len(samples) >= kept)
            await asyncio.sleep(3 * WAIT)
    assert (len(samples), context.drops) == (kept, drops)


async def test_late_messages_without_times_give_a_counter_no_false_rate(broker):
    settings = table("mqtt", topic="tank", counters=["litres"])
    async with collecting(settings, context := lasting(broker)):
        pass
    publish(broker, *(("tank", {"level": 1, "litres": total}) for total in range(500)))
    async with collecting(settings, context) as samples:
        await until(lambda: len(samples) == 500)
        for total in 500, 501:
            await asyncio.sleep(0.6)
            publish(broker, ("tank", {"level": 1, "litres": total}))
        await until(lambda: len(samples) == 502)
    assert 0 < max(sample.values.get("litres_rate", 0) for sample in samples) < 2
