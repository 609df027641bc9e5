"""Alerts grouped into incidents, for display."""

from collections.abc import Iterable

import msgspec

from vigild.daemon.evidence.witness import notable
from vigild.daemon.message import Message, worse
from vigild.detection.results import Alert, Diagnosis, Severity

MAX_ALERTS = 12
MAX_STEPS = 8
NO_DATA = "No data"
TITLES = {
    "new_category": "New state",
    "rare_category": "Rare state",
    "unexpected": "Unexpected",
    "known_fault": "Known fault",
    "sensor_fault": "Sensor fault",
    "overstay": "Overstay",
    "no_data": NO_DATA,
    "capacity": "Out of capacity",
}


class Step(msgspec.Struct):
    """A turn in an incident: its start, a pause in the data, or further features that went off."""

    time: float
    title: str
    features: list[str]


class Incident(msgspec.Struct):
    """`alerts` holds the first few and the latest, out of `count`.

    `end` is when the trouble ended, without the recovery, or None while the incident is open.
    `taught` says that it began on a row whose label a replay was given.
    """

    id: int
    start: float
    end: float | None = None
    severity: Severity = "info"
    title: str = NO_DATA
    label: str | None = None
    diagnosis: Diagnosis | None = None
    taught: bool = False
    count: int = 0
    steps: list[Step] = []
    alerts: list[Alert] = []

    def add(self, alert: Alert, count: int) -> None:
        if alert.kind == "resolved":
            self.end = max(alert.time if alert.ended is None else alert.ended, self.start)
            if self.steps[-1].title == NO_DATA:  # The trouble lasted until the data came back.
                self.end = max(alert.time, self.start)
            return
        self.severity = worse(self.severity, alert.severity)
        self.count += count
        self.alerts[MAX_ALERTS - 1 :] = [alert]
        self.label = self.label or alert.label
        # A signature is only a guess, so it never replaces a label.
        if alert.diagnosis and (not self.diagnosis or self.diagnosis.source != "label"):
            self.diagnosis = alert.diagnosis
        self._step(alert)
        faults = (step.title for step in self.steps if step.title != NO_DATA)
        self.title = _name(self.label, self.diagnosis) or next(faults, NO_DATA)

    def _step(self, alert: Alert) -> None:
        title = _name(alert.label, alert.diagnosis) or TITLES.get(alert.kind, alert.kind)
        named = {name for step in self.steps for name in step.features}
        features = [feature.name for feature in notable(alert.features)]
        joined = [name for name in features if name not in named]
        turned = not self.steps or (title == NO_DATA) != (self.steps[-1].title == NO_DATA)
        if turned or joined:
            self.steps[MAX_STEPS - 1 :] = [Step(alert.time, title, joined or features)]


def _name(label: str | None, diagnosis: Diagnosis | None) -> str | None:
    return label or (f"{diagnosis.name}?" if diagnosis else None)


class Incidents:
    """The latest incidents of one stream."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self.by_id: dict[int, Incident] = {}

    def add(self, alert: Alert, count: int = 1, *, taught: bool = False) -> Incident | None:
        """A notice makes no incident, and nor does the end of one whose start is not known."""
        if alert.incident not in self.by_id:
            if not alert.incident or alert.kind == "resolved":
                return None
            self.by_id[alert.incident] = Incident(alert.incident, alert.time, taught=taught)
        incident = self.by_id[alert.incident]
        incident.add(alert, count)
        if len(self.by_id) > self._limit:
            del self.by_id[next(iter(self.by_id))]
        return incident

    def add_messages(self, messages: Iterable[Message]) -> None:
        for message in messages:
            fields = {name: getattr(message, name) for name in Alert.__struct_fields__}
            fields |= {"time": message.time.timestamp(), "ended": message.ended and message.ended.timestamp()}
            self.add(Alert(**fields), 1 + message.merged)

    def newest_first(self) -> list[Incident]:
        return list(reversed(self.by_id.values()))
