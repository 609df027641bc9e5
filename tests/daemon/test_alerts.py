import json
import math
from importlib.resources import files

import jsonschema
import msgspec
from hypothesis import given
from hypothesis import strategies as st

from vigild.daemon.alerts import AlertQueue
from vigild.daemon.message import KINDS, SEVERITIES, Message, decode
from vigild.detection.results import Alert, Deviation, Diagnosis

SCHEMA = json.loads(files("vigild.daemon").joinpath("alert.schema.json").read_text())


def add(queue, stream, incident, kind="new_category", severity="warning", label=None):
    message = Message.of(Alert(kind, incident, 1e9, 1, severity, label, "Text."), "node", stream)
    queue.add(message, msgspec.json.encode(message))
    return message


def test_overflow_merges_follow_ups_first_and_keeps_their_severity_and_label():
    queue = AlertQueue([], 4)
    old = add(queue, "a", 1)
    first = add(queue, "b", 1)
    add(queue, "b", 1, "known_fault", "critical", "leak")
    resolved = add(queue, "b", 1, "resolved", "info")
    add(queue, "c", 1)
    assert queue.of("a") == [old]
    assert queue.of("b") == [
        msgspec.structs.replace(first, severity="critical", label="leak", merged=1),
        resolved,
    ]
    assert queue.overflow == {"merged": 1, "dropped": 0}


def test_without_follow_ups_the_oldest_incident_goes_whole():
    queue = AlertQueue([], 4)
    for incident in 1, 2, 3:
        add(queue, "a", incident)
        add(queue, "a", incident, "resolved")
    assert [message.incident for message in queue.of("a")] == [2, 2, 3, 3]
    assert queue.overflow == {"merged": 0, "dropped": 2}


def test_a_full_history_still_shows_the_newest_incident_in_detail():
    queue = AlertQueue([], 10, spared=0.3)
    for incident in [*range(10), 10, 10, 10]:
        add(queue, "a", incident)
    assert [message.incident for message in queue.latest(4)] == [10, 10, 10, 9]


@given(st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 5)), min_size=30, max_size=200))
def test_every_alert_is_sent_held_or_counted_in_order_and_the_file_follows(steps):
    queue, rows, incidents, added, sent = AlertQueue([], 10), {}, dict.fromkeys("abc", 1), [], []
    for stream, action in [*steps, ("a", 0)]:
        if action == 0:
            rows = {number: row for number, row in (rows | queue.changes).items() if row}
            queue.saved()
        elif action == 1 and (head := next(queue.heads(), None)):
            sent.append(decode(head.payload))
            queue.remove(head)
        else:
            added.append(add(queue, stream, incidents[stream], "resolved" if action == 2 else "overstay").id)
            incidents[stream] += action == 2
        assert len(queue) <= 10
        assert len(queue.changes) <= 20
    assert len(sent) + len(queue) + queue.overflow.total() == len(added)
    reopened = AlertQueue([(number, *row) for number, row in sorted(rows.items())], 10)
    assert reopened.latest(99) == queue.latest(99)
    for stream in "abc":
        order = [added.index(m.id) for m in sent + queue.of(stream) if m.stream == stream]
        assert order == sorted(order)


def test_the_schema_describes_every_field_of_an_alert_even_an_extreme_one():
    features = (Deviation("a", 1e308, -math.inf, math.inf),) * 50
    diagnosis = Diagnosis("label", "leak", "fault", 0.9, last_seen=1e9)
    alert = Alert("known_fault", 1, 1e9, 2, "critical", "leak", "Text.", features, math.inf, diagnosis)
    document = json.loads(msgspec.json.encode(Message.of(alert, "node", "s")))
    jsonschema.validate(document, SCHEMA, format_checker=jsonschema.FormatChecker())
    described = SCHEMA["properties"]
    assert set(document) == set(described) == set(SCHEMA["required"])
    assert set(document["features"][0]) == set(described["features"]["items"]["properties"])
    assert set(document["diagnosis"]) == set(described["diagnosis"]["properties"])
    assert (described["kind"]["enum"], described["severity"]["enum"]) == (list(KINDS), list(SEVERITIES))
