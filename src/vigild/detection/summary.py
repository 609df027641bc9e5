"""An alert in one sentence."""

from collections.abc import Sequence
from datetime import UTC, datetime

from vigild.detection.results import AlertKind, Deviation, Diagnosis

OPENINGS = {
    "new_category": "New state {category}",
    "rare_category": "Rare state {category} is back",
    "known_fault": "Known fault {name}",
    "overstay": "State {category} has lasted {duration}, far longer than ever",
    "no_data": "No data for {duration}",
    "capacity": "Unknown state, with no room for another category",
    "resolved": "Resolved after {duration}",
}


def summarise(
    kind: AlertKind,
    category: int | None,
    features: Sequence[Deviation],
    diagnosis: Diagnosis | None,
    seconds: float,
    drifting: bool = False,
) -> str:
    """
    >>> summarise("new_category", 7, [Deviation("tcp_retransmits", 412.3, 0.5, 9)], None, 0)
    'New state 7: tcp_retransmits is 412, expected 0.5.'
    """
    name = diagnosis.name if diagnosis else ""
    text = OPENINGS[kind].format(category=category, name=name, duration=_duration(seconds))
    if kind == "known_fault":
        if diagnosis and diagnosis.last_seen and 1e9 < diagnosis.last_seen < 1e11:
            day = datetime.fromtimestamp(diagnosis.last_seen, UTC).astimezone()
            text += f", as on {day.day} {day:%B}"
    elif diagnosis:
        text += f", looks like {' or '.join((name, *diagnosis.alternatives))}"
    if features:
        worst = features[0]
        verb = "has crept to" if drifting else "is"
        value, expected = _apart(worst.value, worst.expected)
        text += f": {worst.name} {verb} {value}, expected {expected}"
        if len(features) > 1:
            text += f" (also {', '.join(feature.name for feature in features[1:3])})"
    return text + "."


def _apart(first: float, second: float) -> list[str]:
    """Both numbers, with as few digits as tell them apart."""
    for digits in (3, 6, 12):
        whole = 10**digits
        texts = [f"{x:,.0f}" if whole <= abs(x) < 1e15 else f"{x:.{digits}g}" for x in (first, second)]
        if texts[0] != texts[1]:
            break
    return texts


def _duration(seconds: float) -> str:
    for unit, size in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{max(seconds, 0):.{0 if seconds >= 1 else 2}f} s"
