"""The only owner of a stream's open incident.

At most one is open. It has one first alert and one `resolved`, says a thing once, and never loses severity.
"""

from collections.abc import Sequence
from enum import IntEnum, auto

import msgspec

from vigild.detection.findings import Finding
from vigild.detection.results import SEVERITIES, Alert, Severity
from vigild.detection.stored import current
from vigild.detection.summary import summarise

LULL = 60  # samples after which an alert on other features is another matter


class Phase(IntEnum):
    CLOSED = auto()
    TROUBLED = auto()
    WAITING = auto()  # all is well, but a flapping state may yet return


class Event(IntEnum):
    NEWS = auto()
    REPEAT = auto()
    UNRELATED = auto()
    TROUBLE = auto()
    CALM = auto()
    WAITED = auto()


# Asked for at each sample, and an enum's attributes are slow.
TROUBLED, WAITING = Phase.TROUBLED, Phase.WAITING
RESOLVE, OPEN, ALERT = "resolve", "open", "alert"
# Any other pair changes nothing.
TRANSITIONS: dict[tuple[Phase, Event], tuple[Phase, tuple[str, ...]]] = {
    (Phase.CLOSED, Event.NEWS): (Phase.TROUBLED, (OPEN, ALERT)),
    (Phase.TROUBLED, Event.NEWS): (Phase.TROUBLED, (ALERT,)),
    (Phase.TROUBLED, Event.UNRELATED): (Phase.TROUBLED, (RESOLVE, OPEN, ALERT)),
    (Phase.TROUBLED, Event.CALM): (Phase.WAITING, ()),
    (Phase.TROUBLED, Event.WAITED): (Phase.CLOSED, (RESOLVE,)),
    (Phase.WAITING, Event.NEWS): (Phase.TROUBLED, (ALERT,)),
    (Phase.WAITING, Event.UNRELATED): (Phase.TROUBLED, (RESOLVE, OPEN, ALERT)),
    (Phase.WAITING, Event.REPEAT): (Phase.TROUBLED, ()),
    (Phase.WAITING, Event.TROUBLE): (Phase.TROUBLED, ()),
    (Phase.WAITING, Event.WAITED): (Phase.CLOSED, (RESOLVE,)),
}


class Incidents:
    """Each sample needs `_ended` and `_critical` of the open one, and a record's fields are slow."""

    def __init__(self, growth: float) -> None:
        self._growth, self._phase, self.next_id = growth, Phase.CLOSED, 1
        self.open: current.Incident | None = None
        self._ended, self._critical = 0.0, False

    def report(self, finding: Finding, sample: int) -> list[Alert]:
        alerts = self._run(self._event_of(finding, sample), finding)
        assert self.open is not None
        self._ended, self.open.hold = finding.time, max(self.open.hold, 2 * finding.pause)
        if alerts:
            self.open.alerted = sample
        return alerts

    def follow(self, time: float, troubled: bool, showing: bool, remark: str) -> Sequence[Alert]:
        """Take a sample. A stream is `troubled` from its last sample `showing` trouble until it is calm."""
        if self.open is None:
            return ()
        if showing:
            self._ended = time
        if troubled and self._phase is TROUBLED:
            return ()
        waited = not 0 <= time - self._ended < self.open.hold
        if self._phase is WAITING and not (troubled or waited):
            return ()
        event = Event.TROUBLE if troubled else Event.WAITED if waited else Event.CALM
        return self._run(event, Finding(kind="resolved", time=time, remark=remark))

    def has_named(self, label: str | None) -> bool:
        """Whether the open incident has told of this known fault or, for None, of any."""
        said = self.open.said if self.open else ()
        return any(kind == "known_fault" and (label is None or label == about) for kind, about in said)

    def is_critical(self) -> bool:
        return self.open is not None and self._critical

    def unsay(self, kind: str) -> None:
        """Let a kind of alert be given again, because what it told of has ended."""
        if self.open:
            self.open.said = [said for said in self.open.said if said[0] != kind]

    def _event_of(self, finding: Finding, sample: int) -> Event:
        incident = self.open
        if incident is None:
            return Event.NEWS
        if topic := _topic(finding):
            told = topic in incident.said
        else:
            sizes = finding.sizes.items()
            told = finding.kind != "new_category" and not _is_worse(finding.severity, incident.severity)
            told = (
                told
                and (incident.hold > 0 or not sizes)
                and all(
                    0 <= size / (incident.sizes.get(name) or -size or 1) <= self._growth
                    for name, size in sizes
                )
            )
        if told:
            return Event.REPEAT
        elsewhere = bool(finding.features) and finding.features[0].name not in incident.sizes
        later = self._phase is Phase.WAITING or sample - finding.waited - incident.alerted > LULL
        return Event.UNRELATED if elsewhere and later else Event.NEWS

    def _run(self, event: Event, finding: Finding) -> list[Alert]:
        troubled = self._phase is Phase.TROUBLED
        self._phase, actions = TRANSITIONS.get((self._phase, event), (self._phase, ()))
        alerts = []
        named = []
        if troubled and OPEN in actions and self.open:  # What is still wrong keeps its severity and its name.
            finding.severity = max(finding.severity, self.open.severity, key=SEVERITIES.index)
            named = [said for said in self.open.said if said[0] == "known_fault"]
        if RESOLVE in actions:
            going_on = f"What is still wrong goes on in incident {self.next_id}." if troubled else ""
            alerts.append(self._resolve(finding.time, going_on if OPEN in actions else finding.remark))
        if OPEN in actions:
            self.open, self.next_id = (
                current.Incident(self.next_id, finding.time, said=named),
                self.next_id + 1,
            )
        if ALERT in actions:
            alerts.append(self._alert(finding))
        return alerts

    def _resolve(self, time: float, remark: str) -> Alert:
        assert self.open is not None
        incident, self.open = self.open, None
        seconds = self._ended - incident.opened
        finding = Finding(kind="resolved", time=time, severity="info", seconds=seconds, remark=remark)
        return msgspec.structs.replace(alert_of(finding, incident.id), ended=self._ended)

    def _alert(self, finding: Finding) -> Alert:
        incident = self.open
        assert incident is not None
        if _is_worse(finding.severity, incident.severity):
            incident.severity = finding.severity
        self._critical = incident.severity == "critical"
        if topic := _topic(finding):
            incident.said.append(topic)
        incident.sizes |= {each.name: incident.sizes.get(each.name, 0) for each in finding.features[:1]}
        incident.sizes |= finding.sizes
        return alert_of(finding, incident.id)

    def save(self) -> current.Incidents:
        incident = self.open and msgspec.structs.replace(self.open, ended=self._ended)
        return current.Incidents(self.next_id, self._phase is Phase.WAITING, incident)

    def load(self, saved: current.Incidents) -> None:
        self.next_id, self.open = saved.next_id, saved.open
        if saved.open:
            self._ended, self._critical = saved.open.ended, saved.open.severity == "critical"
        self._phase = (
            Phase.CLOSED if saved.open is None else Phase.WAITING if saved.waiting else Phase.TROUBLED
        )


def _is_worse(severity: Severity, than: Severity) -> bool:
    return SEVERITIES.index(severity) > SEVERITIES.index(than)


def _topic(finding: Finding) -> tuple[str, str] | None:
    """What an alert of these kinds is about, which is said once whatever its size."""
    if finding.kind in ("known_fault", "capacity", "no_data"):
        return finding.kind, finding.label or ""
    if finding.kind in ("sensor_fault", "overstay") or (
        finding.manner in ("absent", "shifted", "crept") and not finding.sizes and not finding.remark
    ):
        return finding.kind, finding.features[0].name
    return None


def alert_of(found: Finding, incident: int) -> Alert:
    return Alert(
        found.kind,
        incident,
        found.time,
        found.category,
        found.severity,
        found.label,
        summarise(found),
        found.features,
        found.score,
        found.diagnosis,
    )
