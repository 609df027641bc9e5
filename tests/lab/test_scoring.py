import numpy as np
import pytest

from lab.recording import Recording
from lab.scoring import Score, incident_to_label
from vigild.detection.results import Alert, Diagnosis
from vigild.errors import UserError


def recording(*faults):
    """Ten minutes of warm-up, two quiet ones, then a fault of 30 s every 100 s from second 720 on."""
    truth = [None] * 721 + [name for fault in faults for name in [fault] * 30 + [None] * 70]
    return Recording(["x"], np.arange(len(truth), dtype=float), np.zeros((len(truth), 1)), truth)


def alert(time, incident, kind="new_category", label=None, signature=None, ties=()):
    diagnosis = signature and Diagnosis("signature", signature, "fault", 1, alternatives=ties)
    return Alert(kind, incident, time, 1, "warning", label, "Something is off.", diagnosis=diagnosis)


@pytest.mark.parametrize(
    ("alerts", "caught"),
    [
        ([alert(730, 1), alert(735, 1), alert(790, 1, "resolved")], 1),
        ([], 0),
        ([alert(731, 1)], 0),
        ([alert(722, 1), alert(780, 2)], 0),
        ([alert(700, 1), alert(722, 1)], 0),
    ],
    ids=["in time", "missed", "late", "a second incident", "hidden in an open incident"],
)
def test_a_fault_is_caught_only_in_time_and_as_one_incident_of_its_own(alerts, caught):
    assert Score(recording("link_down"), alerts).caught == caught


def test_a_leak_has_longer():
    assert Score(recording("socket_leak"), [alert(745, 1)]).caught == 1


def test_false_incidents_are_counted_once_each_before_the_first_fault():
    score = Score(recording("link_down"), [alert(610, 1), alert(615, 1), alert(700, 2), alert(721, 3)])
    assert (len(score.false), score.quiet_minutes) == (2, 2)
    assert "False at 10 s after warm-up" in score.markdown()


@pytest.mark.parametrize(
    ("alerts", "signed"),
    [
        ([alert(721, 1, signature="link down")], 1),
        ([alert(721, 1, signature="link down", ties=("packet loss",))], 0),
        ([alert(721, 1), alert(725, 1, signature="link down")], 0),
    ],
    ids=["at once", "ambiguous", "only later"],
)
def test_a_signature_must_be_the_first_alerts_only_answer(alerts, signed):
    assert Score(recording("link_down"), alerts).signed == signed


def test_faults_are_labelled_once_and_a_borrowed_label_counts_against():
    run = recording("link_down", "packet_loss", "link_down", "packet_loss")
    alerts = [
        alert(721, 1),
        alert(821, 2),
        alert(921, 3, label="link_down"),
        alert(1021, 4, label="link_down"),
    ]
    assert [incident_to_label(each, alerts, "packet_loss") for each in run.episodes()] == [
        1,
        None,
        None,
        None,
    ]
    totals = Score(run, alerts, unlabelled="packet_loss").totals()
    assert (totals["Named by label on return"], totals["Unknown while unlabelled"]) == ("1 of 1", "2 of 3")


def test_another_kind_of_file_is_refused_by_name(tmp_path):
    (tmp_path / "other.csv").write_text("a,b\n1,2\n")
    with pytest.raises(UserError, match=r"other\.csv is not a recording"):
        Recording.read(tmp_path / "other.csv")
