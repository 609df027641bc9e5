"""Which of a situation's incidents is its likely cause, and why."""

from collections import Counter
from collections.abc import Callable, Collection

import msgspec

from vigild.config.patterns import lineage, matches
from vigild.daemon.message import rank
from vigild.daemon.situations.incident import Incident


class Cause(msgspec.Struct, frozen=True):
    """`name` is that of the stream, or of its device or table if all of that is silent."""

    name: str
    why: str
    stream: str
    incident: int


def likely_cause(incidents: Collection[Incident]) -> Cause:
    """Each sign narrows the suspects, if any of them shows it. The first that does is the reason."""
    needed = {upstream for incident in incidents for upstream in incident.needs}
    failed = {upstream for incident in incidents for upstream in incident.serves}
    signs: dict[str, Callable[[Incident], object]] = {
        "the others depend on it": lambda i: needed.intersection(i.serves) and failed.isdisjoint(i.needs),
        "it is network gear, and all of it went silent": lambda i: i.place.silent and i.place.network,
        "its link went down": lambda i: i.link_down,
        "all of it went silent": lambda i: i.place.silent,
        "many of its streams went silent together": lambda i: i.place.crowd,
        "it is a known fault": lambda i: i.kind == "known_fault",
    }
    suspects, reasons = list(incidents), []
    for reason, shows in signs.items():
        if showing := list(filter(shows, suspects)):
            suspects = showing
            reasons.append(reason)

    # Streams are sampled at different moments, so all that began within a sample of the first are level.
    first = min(incident.began for incident in suspects)
    early = [each for each in suspects if each.began - first < max(each.place.spacing, 1)]
    if len(incidents) == 1:
        reasons.append("it is the only incident")
    reasons.append("it began first" if len(early) == 1 else "it is the worst of those that began first")
    sizes = Counter(incident.place.silent or incident.stream for incident in incidents)
    chosen = max(
        suspects if suspects[0].place.silent else early,
        key=lambda i: (_is_device(i), sizes[i.place.silent or i.stream], rank(i.severity), i.score, -i.began),
    )
    return Cause(_name(chosen), reasons[0], chosen.stream, chosen.incident)


def _name(incident: Incident) -> str:
    """A declared upstream says more than the silent table that it is part of."""
    if not incident.place.silent:
        return incident.stream.rpartition("/")[0] if incident.place.crowd else incident.stream
    upstream = next((name for name in lineage(incident.stream) if matches(name, incident.serves)), "")
    return max(incident.place.silent, upstream, key=len)


def _is_device(incident: Incident) -> bool:
    """A silent device says more than a silent table, whose streams may only lie behind it."""
    return incident.place.silent not in (None, incident.place.table)
