"""What grouping needs to know of an incident."""

from collections.abc import Sequence
from typing import Self

import msgspec

from vigild.config.paging import Dependency
from vigild.config.patterns import each, lineage, matches
from vigild.daemon.message import Message, rank
from vigild.daemon.place import Place
from vigild.detection.results import AlertKind, Severity

SYMPTOMS = 3  # The worst features of an alert.


class Incident(msgspec.Struct, gc=False):
    """`needs` and `serves` are the declared upstreams that it depends on, and that it is part of."""

    stream: str
    incident: int
    place: Place
    began: float
    kind: AlertKind
    severity: Severity
    summary: str
    note: str
    tags: dict[str, str]
    score: float
    symptoms: tuple[str, ...]
    link_down: bool
    needs: tuple[str, ...]
    serves: tuple[str, ...]
    situation: int = 0
    open: bool = True

    @classmethod
    def of(cls, alert: Message, place: Place, dependencies: Sequence[Dependency] = ()) -> Self:
        names = list(lineage(alert.stream))
        upstreams = [(on, rule.stream) for rule in dependencies for on in each(rule.on)]
        serves = {on for on, _ in upstreams if any(matches(name, on) for name in names)}
        needs = {on for on, below in upstreams if any(matches(name, below) for name in names)} - serves
        return cls(
            alert.stream,
            alert.incident,
            place,
            alert.time.timestamp() - place.silent_for,
            alert.kind,
            alert.severity,
            alert.summary,
            alert.diagnosis.note if alert.diagnosis else "",
            alert.tags,
            alert.score,
            tuple(feature.name for feature in alert.features[:SYMPTOMS]) or (alert.kind,),
            any(f.name.rpartition(".")[2] == "up" and f.value == 0 < f.expected for f in alert.features),
            tuple(needs),
            tuple(serves),
        )

    @property
    def key(self) -> str:
        return incident_key(self.stream, self.incident)

    def continued(self, later: Self) -> Self:
        """The latest of its most severe alerts speaks for an incident."""
        return msgspec.structs.replace(
            later if rank(later.severity) >= rank(self.severity) else self,
            began=self.began,
            situation=self.situation,
            note=later.note or self.note,
            link_down=later.link_down or self.link_down,
        )


def incident_key(stream: str, incident: int) -> str:
    return f"{incident} {stream}"
