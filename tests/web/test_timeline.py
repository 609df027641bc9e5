import itertools
import random

import pytest

from vigild.daemon.web.timeline import SLOTS, WIDTHS, Timeline

START = 1_680_000_000  # Begins a slot of every width.


def test_one_odd_sample_shows_at_every_width():
    timeline = Timeline()
    for second in range(600):
        timeline.add(START + second, *((7, 4.0) if second == 133 else (1, 0.25)))
    for track in timeline.tracks():
        odd = [slot for slot in track.slots if slot[1] != 1]
        assert odd == [(START + 133 // track.width * track.width, 7, 4.0)]


def test_only_the_latest_slots_are_kept():
    timeline = Timeline()
    for hour in range(1000):
        timeline.add(START + hour * 3600, 1, 0.5)
    assert [len(track.slots) for track in timeline.tracks()] == [SLOTS] * len(WIDTHS)
    assert timeline.tracks()[0].slots[-1][0] == START + 999 * 3600


def test_time_stays_in_order_after_the_clock_steps_back():
    timeline = Timeline()
    for second in (0, 10, 20, 30, 15):
        timeline.add(START + second, 1, 0.5)
    assert [slot[0] - START for slot in timeline.tracks()[0].slots] == [0, 10, 15, 20, 30]


def test_no_category_a_huge_id_and_a_wild_score_are_kept():
    timeline = Timeline()
    timeline.add(START, None, 1e300)
    timeline.add(START + 5, 2**41, 0.5)
    assert timeline.tracks()[0].slots == [(START, 0, 60_000), (START + 5, 2**41, 0.5)]


def test_a_restored_timeline_goes_on_in_the_same_slot():
    timeline = Timeline()
    timeline.add(START, 7, 4.0)
    restored = Timeline(timeline.dump())
    restored.add(START + 1, 1, 0.5)
    assert restored.tracks() == timeline.tracks()


@pytest.mark.parametrize("stray", [-3 * 86400, -400 * 86400, 400 * 86400, 12])
@pytest.mark.parametrize("is_last", [True, False])
def test_a_stray_time_erases_nothing_and_calms_nothing(stray, is_last):
    seconds, steady, upset = range(0, 500, 5), Timeline(), Timeline()
    for second in seconds:
        for timeline in steady, upset:
            timeline.add(START + second, *((7, 4.0) if second == 10 else (1, 0.5)))
        if second == seconds[-1 if is_last else 50]:
            upset.add(START + stray, 1, 0.25)
    for kept, wanted in zip(Timeline(upset.dump()).tracks(START + 500), steady.tracks(), strict=True):
        assert [slot for slot in kept.slots if slot[0] >= START] == wanted.slots


def test_a_clock_that_was_far_ahead_for_long_does_not_keep_the_present_out():
    timeline = Timeline()
    for second in (*range(10**7, 10**7 + 2000, 5), *range(0, 50, 5)):
        timeline.add(START + second, 1, 0.5)
    assert [slot[0] - START for slot in timeline.tracks(START + 50)[0].slots] == list(range(0, 50, 5))


def test_slots_come_back_from_compression_as_they_were():
    rng, timeline = random.Random(1), Timeline()
    times = itertools.accumulate((5 * rng.choice([1, 1, 2, 300]) for _ in range(500)), initial=START)
    slots = [(time, rng.choice([0, 1, 2**40]), rng.randrange(2000) / 8) for time in times]
    for slot in slots:
        timeline.add(*slot)
    assert timeline.tracks()[0].slots == slots[-SLOTS:]
