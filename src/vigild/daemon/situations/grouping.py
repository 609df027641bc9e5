"""Which incidents form a situation. Each is placed as it opens, so none waits for others.

An incident joins the open situation that began nearest to it, measured in reaches. The reach is a few
samples, since a cause takes that long to show, and grows with each kind of thing that the two share.
A situation ends with its last incident.
"""

from collections.abc import MutableMapping
from math import inf

import msgspec

from vigild.daemon.message import worse
from vigild.daemon.situations.incident import Incident
from vigild.detection.results import Severity

SAMPLES = 4  # The reach between streams that share nothing.
LEAST_SPACING = 5.0  # Seconds. However fast the samples come, timeouts and queues spread a fault over more.
LONGEST = 3600.0  # Seconds. What begins later deserves a page of its own.

Trait = tuple[str, str]


class Situation:
    """`began` is the time from which the reach is measured, and `latest` that of its newest incident."""

    def __init__(self, number: int, began: float) -> None:
        self.number = number
        self.began = self.latest = began
        self.incidents: dict[str, Incident] = {}
        self.open_incidents = 0
        self.severity: Severity = "info"  # The highest so far.
        self._spacing = LEAST_SPACING
        self._traits: set[Trait] = set()

    def put(self, incident: Incident) -> None:
        before = self.incidents.get(incident.key)
        self.incidents[incident.key] = incident
        self.open_incidents += incident.open - bool(before and before.open)
        self.severity = worse(self.severity, incident.severity)
        self.latest = max(self.latest, incident.began)
        self._spacing = max(self._spacing, incident.place.spacing)
        self._traits |= _traits(incident) | {("serves", upstream) for upstream in incident.serves}

    def renew(self, time: float) -> None:
        self.began = self.latest = time

    def distance(self, incident: Incident) -> float:
        """In reaches: at most 1 if the incident belongs here."""
        spacing = max(self._spacing, incident.place.spacing)
        apart, longest = abs(incident.began - self.began), max(LONGEST, spacing)
        if apart > longest:
            return inf
        links = {("serves", on) for on in incident.needs} | {("needs", on) for on in incident.serves}
        if links & self._traits:
            return 0
        shared = len({kind for kind, _ in _traits(incident) & self._traits})
        distance = apart / (SAMPLES * spacing * (1 + shared))
        # A wave of like incidents is not cut in two where the reach ends.
        return min(distance, abs(incident.began - self.latest) / spacing) if shared > 1 else distance


def _traits(incident: Incident) -> set[Trait]:
    return {
        ("table", incident.place.table),
        ("device", incident.place.device),
        *(("symptom", symptom) for symptom in incident.symptoms),
        *(("needs", upstream) for upstream in incident.needs),
    }


class Grouping:
    """`kept` holds the incidents of the open situations, and is all that is needed to go on later."""

    def __init__(self, kept: MutableMapping[str, Incident], next_number: int = 1) -> None:
        self.open: dict[int, Situation] = {}
        self.next_number = next_number
        self._kept = kept
        self._incidents: dict[str, Incident] = {}  # The open ones.
        for incident in list(kept.values()):
            self._index(incident)

    def skip_to(self, number: int) -> None:
        self.next_number = max(self.next_number, number)

    def open_incidents(self) -> list[Incident]:
        return list(self._incidents.values())

    def holds(self, key: str) -> bool:
        return key in self._incidents

    def add(self, incident: Incident) -> list[Situation]:
        """Take an incident's first or a further alert. Return the situations that changed, its own last."""
        known = self._incidents.get(incident.key)
        if known is None:
            return [self._join(incident, self._nearest(incident))]
        own = self.open[known.situation]
        # Falling silent is a new event, even in an old incident: one outage must not ring once for each.
        if incident.kind == "no_data" != known.kind and own.distance(incident) > 1:
            if outage := self._nearest(incident):
                self.close(known.key)
                return [own, self._join(incident, outage)]
            own.renew(incident.began)
        return [self._keep(known.continued(incident))]

    def close(self, key: str) -> Situation | None:
        """The incident's situation, which has ended if it has no `open_incidents` left."""
        if key not in self._incidents:
            return None
        situation = self._keep(msgspec.structs.replace(self._incidents.pop(key), open=False))
        if not situation.open_incidents:
            del self.open[situation.number]
            for incident in situation.incidents.values():
                del self._kept[_row(incident)]
        return situation

    def _nearest(self, incident: Incident) -> Situation | None:
        nearest = min(self.open.values(), key=lambda situation: situation.distance(incident), default=None)
        return nearest if nearest and nearest.distance(incident) <= 1 else None

    def _join(self, incident: Incident, situation: Situation | None) -> Situation:
        number = situation.number if situation else self.next_number
        self.skip_to(number + 1)
        return self._keep(msgspec.structs.replace(incident, situation=number))

    def _keep(self, incident: Incident) -> Situation:
        self._kept[_row(incident)] = incident
        return self._index(incident)

    def _index(self, incident: Incident) -> Situation:
        if incident.situation not in self.open:
            self.open[incident.situation] = Situation(incident.situation, incident.began)
        if incident.open:
            self._incidents[incident.key] = incident
        self.open[incident.situation].put(incident)
        return self.open[incident.situation]


def _row(incident: Incident) -> str:
    return f"{incident.situation} {incident.key}"
