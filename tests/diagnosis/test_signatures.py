import pytest

from tests.diagnosis.plant import BACKUP, LEAK, LOSS, Plant, alerts
from vigild.config.signatures import Signature, format_signature, load_signatures, parse_signatures
from vigild.detection.diagnosis.matching import matcher
from vigild.detection.results import Deviation
from vigild.errors import UserError

LIBRARY = (
    Signature("loss", high=("retransmits",), not_high=("overflows",)),
    Signature("congestion", high=("retransmits", "eth*.drops|eth*.errors"), not_high=("overflows",)),
    Signature("idle", low=("traffic", "packets")),
    Signature("leak", high=("memory",)),
    Signature("cache", high=("memory",)),
)


def match(high=(), low=(), library=LIBRARY):
    deviations = [Deviation(name, 9, 5, 3) for name in high] + [Deviation(name, 1, 5, 3) for name in low]
    return matcher(tuple(library)).match(deviations)


def test_the_most_specific_signature_wins():
    assert match(["retransmits", "cpu"]).name == "loss"
    assert match(["retransmits", "eth0.errors"]).name == "congestion"


def test_a_tie_is_ambiguous():
    found = match(["memory"])
    assert (found.source, found.name, found.alternatives, found.confidence) == (
        "signature",
        "leak",
        ("cache",),
        0.5,
    )


@pytest.mark.parametrize(
    "symptoms",
    [
        {"high": ["cpu"]},
        {"low": ["retransmits"]},
        {"low": ["traffic"]},
        {"high": ["retransmits", "overflows"]},
        {},
    ],
)
def test_a_poor_match_is_nothing(symptoms):
    assert match(**symptoms) is None


def test_a_users_signature_goes_before_the_shipped_ones():
    assert match(["tcp_retransmits"], library=load_signatures()).name == "packet loss"
    library = (*load_signatures(), Signature("bad cable", high=("tcp_retransmits",)))
    assert match(["tcp_retransmits"], library=library).name == "bad cable"


def shared(name, state, kind):
    """Another host, in other units, that has the label as a signature."""
    plant = Plant()
    plant.teach(name, state, kind, note='see "runbook"')
    text = format_signature(plant.diagnoser.signature(name))
    return Plant(seed=1, scale=7, signatures=load_signatures() + parse_signatures(text))


def test_an_exported_fault_is_named_in_another_hosts_first_alert():
    other = shared("loss", LOSS, "fault")
    found = alerts(other.incident(LOSS, 2))[0].diagnosis
    assert (found.source, found.name, found.note) == ("signature", "loss", 'see "runbook"')
    assert alerts(other.incident(LEAK))[0].diagnosis is None


def test_an_exported_normal_state_is_quiet_on_another_host_unless_more_is_wrong():
    other = shared("backup", BACKUP, "normal")
    assert not alerts(other.incident(BACKUP)) + alerts(other.after)
    assert alerts(other.incident(BACKUP | LEAK))


def test_a_folder_adds_and_replaces_signatures(tmp_path):
    text = '[[signature]]\r\nname = "packet loss"\r\nhigh = ["a"]\r\n'
    text += '[[signature]]\r\nname = "é"\r\nlow = ["b"]\r\n'
    (tmp_path / "own.toml").write_text(text, encoding="utf-8-sig")
    loaded = {signature.name: signature for signature in load_signatures([tmp_path, tmp_path / "absent"])}
    assert len(loaded) == len(load_signatures()) + 1
    assert (loaded["packet loss"].high, loaded["é"].low) == (("a",), ("b",))


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ('[[signature]]\nname = "x"\nhihg = ["a"]', "hihg"),
        ('[[signature]]\nname = "x"', "`high` or `low`"),
        ('[[signature]]\nname = "x"\nhigh = "a"', "high"),
        ("[[signature]", "line 1"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, text, problem):
    (tmp_path / "own.toml").write_text(text)
    with pytest.raises(UserError, match=f"own.toml: .*{problem}"):
        load_signatures([tmp_path])
