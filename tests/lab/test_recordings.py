"""The lab's recordings through a Detector with default settings."""

from functools import cache

import pytest

from benchmarks.rhythms import incidents_by_week
from lab.faults import FAULTS
from lab.offline import replay
from lab.recording import RECORDINGS, Recording

faulty = pytest.mark.parametrize("name", ["stronger", "weaker"])


@cache
def score(name, unlabelled=None):
    return replay(Recording.read(RECORDINGS / f"{name}.csv.gz"), unlabelled=unlabelled)


@pytest.mark.parametrize("name", ["stronger", "idle"])
def test_thirty_quiet_minutes_open_one_incident_at_most(name):
    assert score(name).quiet_minutes == pytest.approx(30, abs=0.1)
    assert len(score(name).false) <= 1, score(name).markdown()


@faulty
def test_seven_of_eight_faults_are_caught_in_time_as_one_incident_each(name):
    assert score(name).caught >= 7, score(name).markdown()


@faulty
def test_signatures_name_six_of_eight_faults_at_first_sight(name):
    assert score(name).signed >= 6, score(name).markdown()


@faulty
def test_one_label_each_names_seven_of_eight_at_another_intensity(name):
    assert score(name).named >= 7, score(name).markdown()


@faulty
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_left_unlabelled_stays_unknown(name, fault):
    outcomes = [each for each in score(name, fault).outcomes if each.episode.fault == fault]
    assert [each.labels for each in outcomes] == [[], []], score(name, fault).markdown()


def test_a_simulated_host_opens_one_false_incident_a_week_at_most_after_its_first():
    _, *later = incidents_by_week(interval=10, seed=0)
    assert sum(later) <= len(later)
