"""Counters, clocks and ids, marked or not."""

import asyncio
import itertools
import random

import pytest

from tests.collectors.support import NOW, Home
from vigild.collectors import ticker
from vigild.collectors.rates import Rates


def growing(count, start=1000.0):
    rng = random.Random(1)
    return list(itertools.accumulate((rng.uniform(20, 40) for _ in range(count)), initial=start))


def learned(home, values, name="x"):
    """The features of the last sample, besides a steady one."""
    return [home.values({name: value, "steady": 1}) for value in values][-1].keys() - {"steady"}


def test_patterns_include_exclude_and_mark():
    home = Home(include=["m.*"], exclude=["*.raw"], counters=["m.litres"], gauges=["m.id"])
    for litres in (10, 15):
        values = home.values({"m": {"litres": litres, "raw": 3, "id": 4}, "other": 1})
    assert values == {"m.litres_rate": 0.5, "m.id": 4}
    assert home.context.unused["s/dev"].items() >= {"m.raw": "excluded", "other": "not included"}.items()


@pytest.mark.parametrize("name", ["id", "msgId", "f_cnt", "seq", "UptimeSec", "minute_ts", "fw_version"])
def test_ids_and_clocks_are_known_by_name(home, name):
    assert learned(home, [5], name) == set()


@pytest.mark.parametrize("name", ["humidity", "grid", "AT", "idle_time", "error_count", "total_power"])
def test_gauges_with_similar_names_are_learned(home, name):
    assert learned(home, [5], name) == {name}


@pytest.mark.parametrize("unit", [1, 1000])
def test_a_clock_is_known_by_its_value(home, unit):
    assert learned(home, [NOW * unit]) == set()


def test_an_unmarked_counter_becomes_a_rate_and_stays_one_after_a_restart(home):
    totals = growing(40)
    assert learned(home, totals[:35]) == {"x_rate"}

    restarted = Home(home.context)
    assert learned(restarted, totals[35:36]) == set()
    assert restarted.values({"x": totals[36]})["x_rate"] == pytest.approx((totals[36] - totals[35]) / 10)


@pytest.mark.parametrize(("step", "why"), [(1, "a sequence number"), (10, "a clock"), (10_000, "a clock")])
def test_what_only_counts_messages_or_seconds_is_left_out(home, step, why):
    assert learned(home, range(0, 40 * step, step)) == set()
    assert home.context.unused["s/dev"]["x"] == why
    assert learned(Home(home.context), [0]) == set()


def test_a_counter_survives_resets(home):
    assert learned(home, growing(40) + growing(40, 0) * 5) == {"x_rate"}


def test_a_counter_that_was_idle_or_reset_at_first_is_found_in_the_end(home):
    assert learned(home, [5000] * 50 + growing(510)) == {"x_rate"}


@pytest.mark.parametrize("before", [[1000] * 50, [1000, 1001, 999]])
def test_a_leak_stays_visible(home, before):
    assert learned(home, before + growing(400)) == {"x"}


def test_a_gauge_mistaken_for_a_counter_is_put_right(home):
    noise = [3000, 2990, 2995, 2980, 2985, 2970, 2975, 2960, 2965, 2950]
    assert learned(home, growing(40) + noise) == {"x"}
    assert learned(home, noise, "total") - {"x"} == {"total"}
    assert learned(Home(home.context), [7], "total") == {"total"}


def test_messages_in_a_clump_give_no_spike(home):
    home.values({"total": 0, "v": 1})
    home.values({"total": 10})
    assert home.values({"total": 20}, after=0.001)["total_rate"] == 1


@pytest.mark.parametrize(
    ("before", "after", "wrap", "rate"),
    [
        (2**32 - 30, 10, 2**32, 20),
        (2**32 - 30, 10, None, None),
        (5000, 10, 2**32, None),
        (2**40, 10, 2**32, None),
        (2**63, 2**63 + 2, None, 1),
    ],
)
def test_a_wrap_is_told_from_a_reset(before, after, wrap, rate):
    rates = Rates()
    assert [rates.rate("n", before, 0, wrap), rates.rate("n", after, 2, wrap)] == [None, rate]


def test_a_counter_that_left_a_reading_starts_again():
    rates = Rates()
    readings = [{"a": 0, "b": 0}, {"a": 1}, {"a": 2, "b": 900}]
    assert [rates.update(totals, time) for time, totals in enumerate(readings)] == [{}, {"a": 1}, {"a": 1}]


async def test_ticks_keep_their_phase_and_skip_what_was_missed(monkeypatch):
    clock, seen = [100.0], []

    async def sleep(seconds):
        clock[0] += seconds

    monkeypatch.setattr(ticker, "monotonic", lambda: clock[0])
    monkeypatch.setattr(asyncio, "sleep", sleep)
    ticks = ticker.ticks(10)
    for work in (1, 3, 25, 0):
        await anext(ticks)
        seen.append(clock[0])
        clock[0] += work
    await ticks.aclose()
    assert seen == [100, 110, 120, 150]


def rates(home, totals, name="energy"):
    return [home.values({name: total, "steady": 1}).get(f"{name}_rate") for total in totals]


def test_a_total_that_stands_still_is_a_gauge_and_shows_its_fall(home):
    values = [home.values({"peers_total": peers, "steady": 1}) for peers in [8] * 50 + [0, 0, 8]]
    assert [v["peers_total"] for v in values[-5:]] == [8, 8, 0, 0, 8]
    assert not any("peers_total_rate" in v for v in values)


def test_a_total_that_stood_still_becomes_a_rate_once_it_counts_even_after_a_restart(home):
    assert learned(home, [8] * 50, "jobs_total") == {"jobs_total"}
    assert learned(Home(home.context), range(8, 16), "jobs_total") == {"jobs_total_rate"}


@pytest.mark.parametrize(("name", "total"), [("errors_total", 0), ("ENERGY.Total", 5), ("Today", 5)])
def test_an_idle_meter_or_a_total_of_zero_is_a_rate_of_zero(home, name, total):
    assert rates(home, [total] * 200, name)[1:] == [0] * 199


@pytest.mark.parametrize("wrong", [[0], [0, 0], [1200], [65535]])
def test_a_misread_total_gives_no_spike(home, wrong):
    totals = list(range(5000, 5400, 20))
    totals[10 : 10 + len(wrong)] = wrong
    found = rates(home, totals)
    assert max(filter(None, found)) == found[-1] == 2


def test_a_true_leap_shows_one_reading_later(home):
    assert rates(home, [0, 10, 20, 1020, 2020, 3020]) == [None, 1, 1, None, 100, 100]


def test_an_unnamed_counter_is_found_although_it_resets_every_day(home):
    day = [0] * 40 + growing(100, 0)
    assert learned(home, day * 7) == {"x_rate"}


@pytest.mark.parametrize("timed", [True, False])
def test_swapped_messages_leave_a_counter_a_counter(home, timed):
    messages = [{"energy": 10 * i, "steady": 1} | ({"ts": NOW + 10 * i} if timed else {}) for i in range(400)]
    for i in range(5, 399, 3):
        messages[i], messages[i + 1] = messages[i + 1], messages[i]
    values = [home.values(message) for message in messages]
    assert not any("energy" in v for v in values)
    assert not timed or {v["energy_rate"] for v in values[1:]} == {1}
