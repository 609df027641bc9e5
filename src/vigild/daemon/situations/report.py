"""A situation as users are told of it."""

from datetime import UTC, datetime
from heapq import nlargest
from typing import Literal, Self
from uuid import UUID, uuid4

import msgspec

from vigild.daemon.message import rank
from vigild.daemon.situations.cause import Cause, likely_cause
from vigild.daemon.situations.grouping import Situation
from vigild.daemon.situations.incident import Incident
from vigild.detection.results import Severity

Kind = Literal["opened", "updated", "resolved"]
SHOWN = 5


class Excerpt(msgspec.Struct, frozen=True):
    """One incident. `note` is the runbook of its label or signature."""

    stream: str
    incident: int
    severity: Severity
    summary: str
    note: str
    tags: dict[str, str]

    @property
    def sentence(self) -> str:
        description = self.tags.get("description")
        return f"{self.stream}{f' ({description})' if description else ''}: {self.summary}"


class Report(msgspec.Struct, frozen=True):
    """`severity` is the highest so far. `worst` starts with the cause, as does `streams`."""

    id: UUID
    situation: int
    kind: Kind
    node: str
    time: datetime
    began: datetime
    severity: Severity
    summary: str
    count: int
    open_incidents: int
    cause: Cause
    worst: tuple[Excerpt, ...]
    streams: tuple[str, ...]
    link: str | None = None
    silenced: bool = False  # It was a silence that resolved it.

    @classmethod
    def of(cls, situation: Situation, kind: Kind, node: str, time: float) -> Self:
        incidents = situation.incidents.values()
        cause = likely_cause(incidents)

        def telling(incident: Incident) -> tuple[bool, bool, int, float]:
            """One more stream without data says less than one with values."""
            is_cause = (incident.stream, incident.incident) == (cause.stream, cause.incident)
            return is_cause, incident.kind != "no_data", rank(incident.severity), incident.score

        worst = nlargest(SHOWN, incidents, telling)
        excerpts = tuple(Excerpt(i.stream, i.incident, i.severity, i.summary, i.note, i.tags) for i in worst)
        streams = tuple(dict.fromkeys([cause.stream, *(incident.stream for incident in incidents)]))
        summary = excerpts[0].sentence
        if len(streams) > 1:
            summary = f"{len(streams):,} streams. The likely cause is {cause.name}: {cause.why}. {summary}"
        elif cause.name != cause.stream:
            summary = f"The likely cause is {cause.name}: {cause.why}. {summary}"
        return cls(
            uuid4(),
            situation.number,
            kind,
            node,
            datetime.fromtimestamp(time, UTC),
            datetime.fromtimestamp(min(incident.began for incident in incidents), UTC),
            situation.severity,
            summary,
            len(streams),
            situation.open_incidents,
            cause,
            excerpts,
            streams,
        )

    @property
    def runbook(self) -> str:
        return next((each.note for each in self.worst if each.note), "")

    def encoded(self, room: float) -> bytes:
        """For a broker that limits its packets: with fewer streams, then fewer excerpts, then fewer words."""
        report = self
        while len(payload := msgspec.json.encode(report)) > room:
            field = next((name for name in ("streams", "worst", "summary") if getattr(report, name)), None)
            if field is None:
                return msgspec.json.encode({name: getattr(report, name) for name in BARE})
            value = getattr(report, field)
            report = msgspec.structs.replace(report, **{field: value[: len(value) // 2]})
        return payload


BARE = ("id", "situation", "kind", "severity", "summary", "count", "streams")
