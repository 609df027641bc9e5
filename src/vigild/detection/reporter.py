"""Turn findings into alerts, each in its incident."""

import msgspec

from vigild.detection.clock import Clock
from vigild.detection.incidents import Incidents
from vigild.detection.results import Alert, AlertKind, Deviation, Diagnosis, Severity
from vigild.detection.summary import summarise

WEEK = 7 * 86400
NOVELTY = ("new_category", "rare_category", "capacity")
MOST_FEATURES = 10


class Finding(msgspec.Struct):
    kind: AlertKind
    time: float
    category: int | None = None
    label: str | None = None
    score: float = 0.0
    deviations: tuple[Deviation, ...] = ()
    diagnosis: Diagnosis | None = None
    seconds: float = 0.0  # how long it has lasted
    creeping: bool = False


def severity(kind: AlertKind, age: float) -> Severity:
    """Every host meets its first backup and deploy in its first week, so novelty does not page until then."""
    if kind == "resolved":
        return "info"
    return "critical" if kind == "known_fault" or (kind in NOVELTY and age >= WEEK) else "warning"


class Reporter:
    __slots__ = ("incidents", "names")

    def __init__(self) -> None:
        self.names: tuple[str, ...] = ()
        self.incidents = Incidents()

    def report(self, finding: Finding, clock: Clock) -> list[Alert]:
        if finding.kind == "resolved":
            return [self._resolve(finding)]
        if self.incidents.has_said(finding.kind, finding.label):
            return []
        deviations = finding.deviations
        main = [each.name for each in deviations if each.score >= min(1.5, deviations[0].score)]
        unrelated = self.incidents.is_unrelated(main, clock.samples)
        earlier = [self._resolve(Finding("resolved", finding.time))] if unrelated else []
        names = [each.name for each in deviations]
        incident = self.incidents.add(finding.kind, finding.label, names, clock.samples, finding.time)
        return [*earlier, _alert(finding, incident, clock.elapsed)]

    def _resolve(self, finding: Finding) -> Alert:
        finding.seconds = finding.time - self.incidents.opened
        return _alert(finding, self.incidents.close(), 0)


def _alert(found: Finding, incident: int, age: float) -> Alert:
    features = found.deviations[:MOST_FEATURES]
    return Alert(
        found.kind,
        incident,
        found.time,
        found.category,
        severity(found.kind, age),
        found.label,
        summarise(found.kind, found.category, features, found.diagnosis, found.seconds, found.creeping),
        features,
        found.score,
        found.diagnosis,
    )
