"""Devices whose clocks are wrong."""

import time
from datetime import datetime

import pytest

from tests.daemons import PIPED, alerts_in, daemon, publishing, subscriber, usual
from tests.servers import wait_for
from vigild.daemon.zones import DeviceClock

NOW, HOUR = 1.8e9, 3600
FAULT = [{"a": 900.0, "b": 20.0}] * 30


def followed(clock, skews, pace):
    for count, skew in enumerate(skews):
        clock.follow(NOW + count * pace + skew, NOW + count * pace)
    return clock.offset


@pytest.mark.parametrize("hours", [-12, -5, -1, 0, 1, 5.5, 13])
@pytest.mark.parametrize("known", [None, 0, 2 * HOUR, -7 * HOUR])
@pytest.mark.parametrize("pace", [1, 300, HOUR])
def test_a_clock_in_another_zone_is_noticed_also_when_it_changes(hours, known, pace):
    assert (
        followed(DeviceClock(known), [hours * HOUR - count % 2 for count in range(10)], pace) == hours * HOUR
    )


@pytest.mark.parametrize("spacing", [1, 60, 1800])
@pytest.mark.parametrize("pace", [0.001, 0.5])
def test_a_backlog_is_not_taken_for_a_clock_that_is_behind(spacing, pace):
    clock = DeviceClock(0)
    for count, age in enumerate(range(5 * HOUR, 0, -spacing * 4)):
        clock.follow(NOW - age, NOW + count * pace)
        assert clock.offset == 0


def test_a_history_that_begins_on_the_hour_ends_without_an_offset():
    assert followed(DeviceClock(None), range(-2 * HOUR, -HOUR // 4, 10), 0.001) == 0


def test_alerts_carry_the_true_time_and_a_silence_holds_whatever_the_clock(tmp_path, broker):
    skews = {"right": 0, "ahead": 2 * HOUR, "behind": -5 * HOUR, "fast": 4321}

    def send(samples):
        now = time.time()
        for unit, skew in skews.items():
            d.send(*(each | {"unit": unit, "ts": now + skew + n / 1e4} for n, each in enumerate(samples)))

    with (
        subscriber(broker) as messages,
        daemon(tmp_path, PIPED + 'by = ["unit"]\n' + publishing(broker)) as d,
    ):
        send(usual(300))
        assert "its clock is 2 h ahead" in d.cli("status").stdout
        offsets = {each.labels["stream"]: each.value for each in d.series("vigild_clock_offset_seconds")}
        assert offsets == {"s/ahead": 2 * HOUR, "s/behind": -5 * HOUR}
        for unit in skews:
            d.json("silence", f"s/{unit}", "10m")
        send(FAULT)
        assert (d.metric("vigild_silenced"), d.raised()) == (4, [])
        for unit in skews:
            d.json("silence", f"s/{unit}", "off")
        started = time.time()
        send(FAULT)
        wait_for(lambda: len({alert["stream"] for alert in alerts_in(messages)}) == 4)
    for alert in alerts_in(messages):
        if alert["stream"] != "s/fast":
            assert started - 1 < datetime.fromisoformat(alert["time"]).timestamp() < time.time() + 1
