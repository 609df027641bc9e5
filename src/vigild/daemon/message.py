"""An alert as it leaves the daemon. alert.schema.json describes the same thing."""

import sys
from datetime import UTC, datetime
from typing import Any, Self, get_args
from uuid import UUID, uuid4

import msgspec

from vigild.daemon.place import Place
from vigild.detection.results import Alert, AlertKind, Deviation, Diagnosis, Severity

KINDS: tuple[AlertKind, ...] = get_args(AlertKind)
SEVERITIES: tuple[Severity, ...] = get_args(Severity)
MAX_FEATURES = 10


class Message(msgspec.Struct, frozen=True):
    """`merged` counts the later alerts of the incident that a full queue has folded into this one."""

    id: UUID
    kind: AlertKind
    incident: int
    node: str
    stream: str
    time: datetime
    category: int | None
    severity: Severity
    label: str | None
    summary: str
    score: float
    features: tuple[Deviation, ...]
    diagnosis: Diagnosis | None
    merged: int = 0
    situation: int | None = None
    tags: dict[str, str] = {}
    place: Place | None = None

    @property
    def in_open_incident(self) -> bool:
        """A notice belongs to no incident."""
        return bool(self.incident) and self.kind != "resolved"

    ended: datetime | None = None

    @classmethod
    def of(cls, alert: Alert, node: str, stream: str, **further: Any) -> Self:
        features = tuple(
            Deviation(feature.name, _finite(feature.value), _finite(feature.expected), _finite(feature.score))
            for feature in alert.features[:MAX_FEATURES]
        )
        time = datetime.fromtimestamp(alert.time, UTC)
        converted: dict[str, Any] = {"time": time, "score": _finite(alert.score), "features": features}
        converted["ended"] = None if alert.ended is None else datetime.fromtimestamp(alert.ended, UTC)
        return cls(
            id=uuid4(), node=node, stream=stream, **msgspec.structs.asdict(alert) | converted | further
        )

    def absorbing(self, later: Message) -> Self:
        return msgspec.structs.replace(
            self,
            severity=worse(self.severity, later.severity),
            label=later.label or self.label,
            diagnosis=later.diagnosis or self.diagnosis,
            merged=self.merged + later.merged + 1,
        )


def resolution(incident: int, summary: str) -> Alert:
    """The end of an incident that is not the detector's finding."""
    return Alert("resolved", incident, datetime.now(UTC).timestamp(), None, "info", None, summary)


def rank(severity: Severity) -> int:
    return SEVERITIES.index(severity)


def worse(first: Severity, second: Severity) -> Severity:
    return max(first, second, key=rank)


def _finite(number: float) -> float:
    """JSON has no infinity, which readings near the largest float can produce."""
    return max(-sys.float_info.max, min(sys.float_info.max, float(number)))


def encode(message: Message) -> bytes:
    """A copy, since msgspec's result keeps up to half as much again to spare, and alerts are held long."""
    return bytes(memoryview(msgspec.json.encode(message)))


def shortened(payload: bytes, room: float) -> bytes:
    """For a broker that limits its packets: without its place, lesser features, diagnosis, tags or words."""
    if len(payload) <= room:
        return payload
    message = decode(payload)
    while len(payload) > room:
        if message.place:
            message = msgspec.structs.replace(message, place=None)
        elif message.features:
            message = msgspec.structs.replace(message, features=message.features[:-1])
        elif message.diagnosis:
            message = msgspec.structs.replace(message, diagnosis=None)
        elif message.tags:
            message = msgspec.structs.replace(message, tags={})
        elif len(message.summary) > 2:
            message = msgspec.structs.replace(
                message, summary=message.summary[: len(message.summary) // 2] + "…"
            )
        else:
            break
        payload = encode(message)
    return payload


decode = msgspec.json.Decoder(Message).decode
