"""Alerts grouped into incidents, for display."""

import msgspec

from vigild.daemon.message import worse
from vigild.detection.results import Alert, Diagnosis, Severity

MAX_ALERTS = 12


class Incident(msgspec.Struct):
    """`alerts` holds the first few and the latest, out of `count`. `end` is None while it is open."""

    id: int
    start: float
    end: float | None = None
    severity: Severity = "info"
    diagnosis: Diagnosis | None = None
    count: int = 0
    alerts: list[Alert] = []

    def add(self, alert: Alert, count: int) -> None:
        if alert.kind == "resolved":
            self.end = alert.time
            return
        self.severity = worse(self.severity, alert.severity)
        self.count += count
        self.alerts[MAX_ALERTS - 1 :] = [alert]
        # A signature is only a guess, so it never replaces a label.
        if alert.diagnosis and (not self.diagnosis or self.diagnosis.source != "label"):
            self.diagnosis = alert.diagnosis


class Incidents:
    """The latest incidents of one stream."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._by_id: dict[int, Incident] = {}

    def add(self, alert: Alert, count: int = 1) -> Incident:
        incident = self._by_id.setdefault(alert.incident, Incident(alert.incident, alert.time))
        incident.add(alert, count)
        if len(self._by_id) > self._limit:
            del self._by_id[next(iter(self._by_id))]
        return incident

    def newest_first(self) -> list[Incident]:
        return list(reversed(self._by_id.values()))
