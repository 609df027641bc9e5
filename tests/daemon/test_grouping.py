"""Situations, severity rules and silences, without a daemon."""

import time
from datetime import datetime

import msgspec
import pytest

from vigild.config.paging import Dependency, SeverityRule
from vigild.daemon.maintenance import Silence
from vigild.daemon.message import Message
from vigild.daemon.place import Place, device_of
from vigild.daemon.severity import graded
from vigild.daemon.situations.cause import likely_cause
from vigild.daemon.situations.grouping import Grouping
from vigild.daemon.situations.incident import Incident
from vigild.daemon.situations.report import Report
from vigild.detection.results import Alert, Deviation

START = 1.8e9


def alert(
    stream, at=0, *, features=("load",), kind="new_category", severity="warning", label=None, **further
):
    deviations = tuple(Deviation(name, 0, 1, 5) for name in features)
    found = Alert(kind, 1, START + at, 1, severity, label, "Odd.", deviations, 5)
    return Message.of(found, "node", stream, **further)


def incident(stream, at=0, *, depends=(), spacing=10, silent=None, network=False, **options):
    if silent:
        options |= {"kind": "no_data", "features": ()}
    place = Place(stream.partition("/")[0], device_of(stream), spacing, network, 0, silent)
    return Incident.of(alert(stream, at, **options), place, depends)


def numbers(*incidents):
    grouping = Grouping({})
    return [grouping.add(each)[-1].number for each in incidents]


@pytest.mark.parametrize(
    ("stream", "feature", "together", "apart"),
    [
        ("b/x", "heat", 40, 41),
        ("a/y", "heat", 80, 81),
        ("a/y", "load", 120, 121),
        ("a/d/2", "load", 160, 161),
    ],
)
def test_the_more_two_incidents_share_the_further_apart_they_may_begin(stream, feature, together, apart):
    assert numbers(incident("a/d/1"), incident(stream, together, features=[feature])) == [1, 1]
    assert numbers(incident("a/d/1"), incident(stream, apart, features=[feature])) == [1, 2]


def test_a_wave_stays_one_situation_but_not_for_over_an_hour():
    assert numbers(*(incident(f"a/{n}", 10 * n) for n in range(400))) == [1] * 361 + [2] * 39


def test_a_trickle_of_strangers_is_no_wave():
    found = numbers(*(incident(f"t{n}", 10 * n, features=[f"f{n}"]) for n in range(10)))
    assert found == [1] * 5 + [2] * 5


def test_a_dependency_joins_late_victims_and_names_the_root():
    depends = [Dependency(stream="hosts/*", on="access"), Dependency(stream="access", on="core")]
    arrivals = ("hosts/a", 0), ("access/p1", 900), ("core/p9", 1500), ("hosts/b", 2000)
    incidents = [incident(name, at, depends=depends, features=[name]) for name, at in arrivals]
    assert numbers(*incidents) == [1] * 4
    assert (likely_cause(incidents).name, likely_cause(incidents).why) == (
        "core/p9",
        "the others depend on it",
    )


def test_of_a_silent_table_the_declared_upstream_is_named():
    depends = [Dependency(stream="sw/*", on="sw/core")]
    ports = [incident(f"sw/{name}/1", depends=depends, silent="sw") for name in ("access", "core")]
    assert likely_cause(ports).name == "sw/core"


def test_a_silent_switch_outranks_a_link_which_outranks_silent_hosts_and_the_first():
    suspects = [incident("web/b", 30), incident("web/a")]
    for name, added in (
        ("web/a", []),
        ("hosts", [incident(f"hosts/{n}", 20, silent="hosts") for n in range(9)]),
        ("sw2/p1", [incident("sw2/p1", 30, features=["rx_bytes", "up"])]),
        ("sw1", [incident(f"sw1/p{n}", 30, silent="sw1", network=True) for n in range(2)]),
    ):
        suspects += added
        assert likely_cause(suspects).name == name


def test_a_situation_ends_with_its_last_incident_also_after_a_restart():
    kept = {}
    grouping, incidents = Grouping(kept), [incident("a/1"), incident("a/2")]
    for each in incidents:
        grouping.add(each)
    assert grouping.close(incidents[0].key).open_incidents == 1
    grouping = Grouping(kept, grouping.next_number)
    ended = grouping.close(incidents[1].key)
    assert (ended.number, ended.open_incidents, len(ended.incidents), kept) == (1, 0, 2, {})
    assert grouping.add(incident("a/3"))[-1].number == 2


def test_old_incidents_that_fall_silent_together_are_one_outage():
    old = [incident("sw/1"), incident("sw/2", 5000)]
    outage = [incident(f"sw/{n}", 20_000, silent="sw") for n in (1, 2, 3)]
    assert numbers(*old, *outage) == [1, 2, 1, 1, 1]


@pytest.mark.parametrize("room", [480, 2000])
def test_a_report_shrinks_to_a_brokers_limit(room):
    grouping = Grouping({})
    *_, [situation] = (grouping.add(incident(f"a/{n}")) for n in range(1000))
    payload = Report.of(situation, "updated", "node", START).encoded(room)
    assert len(payload) <= room
    assert msgspec.json.decode(payload)["count"] == 1000


RULES = [
    SeverityRule(tags={"description": "uplink*"}, severity="critical"),
    SeverityRule(stream="sw/Gi*", at_most="warning"),
    SeverityRule(stream="lab/*", at_most="info"),
    SeverityRule(feature="*_errors", kind="new_*", severity="critical"),
    SeverityRule(feature="noise", severity="info"),
    SeverityRule(label="backup", severity="info"),
]


@pytest.mark.parametrize(
    ("message", "silent", "expected"),
    [
        (alert("sw/Gi1", tags={"description": "uplink to core"}), None, "critical"),
        (alert("sw/Gi1", severity="critical"), None, "warning"),
        (alert("sw/Gi1", severity="info"), None, "info"),
        (alert("sw/Gi1", kind="no_data"), "sw", "critical"),
        (alert("lab/x", kind="no_data"), "lab", "info"),
        (alert("x", features=["load", "rx_errors"]), None, "critical"),
        (alert("x", features=["rx_errors"], kind="overstay"), None, "warning"),
        (alert("x", features=["noise", "load"]), None, "info"),
        (alert("x", features=["load", "noise"]), None, "warning"),
        (alert("x", label="backup"), None, "info"),
        (alert("x", kind="resolved", severity="info", tags={"description": "uplink"}), None, "info"),
    ],
)
def test_the_first_matching_rule_decides(message, silent, expected):
    assert graded(message, RULES, silent) == expected


def test_a_weekly_silence_keeps_its_hour_in_summer(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        silence = Silence("*", datetime(2027, 1, 3, 4), 3600, weekly=True)
        starts = [silence.window(datetime(2027, 7, 4, hour, 30).timestamp())[0] for hour in (3, 4, 5)]
        shown = [str(datetime.fromtimestamp(start)) for start in starts]
    time.tzset()
    assert shown == ["2027-07-04 04:00:00", "2027-07-04 04:00:00", "2027-07-11 04:00:00"]
