"""An alert in one sentence."""

from datetime import UTC, datetime

from vigild.detection.findings import Finding

OPENINGS = {
    "new_category": "New state {category}",
    "rare_category": "Rare state {category} is back",
    "unexpected": "Unexpected in {state}",
    "known_fault": "Known fault {name}",
    "overstay": "No change for {duration}, far longer than usual",
    "sensor_fault": "Sensor fault",
    "no_data": "No data for {duration}",
    "capacity": "Unknown state, with no room for another category",
    "now_routine": "Now routine",
    "resolved": "Resolved after {duration}",
}
MANNERS = {
    "is": "{name} is {value}, expected {expected}",
    "crept": "{name} has crept to {value}, expected {expected}",
    "restless": "{name} varies far more than usual, around {expected}",
    "steady": "{name} varies far less than usual, around {expected}",
    "missing": "{name} has been missing for {duration}",
    "stuck": "{name} has been stuck at {value} for {duration}",
    "absent": "{name} has stayed near {value}, expected {expected} at these hours",
    "shifted": "{name} has averaged {value} over the last hours, expected {expected}",
    "word": "{field} is {word}, expected {remark}",
}


def summarise(found: Finding) -> str:
    """
    >>> from vigild.detection.results import Deviation
    >>> features = (Deviation("tcp_retransmits", 412.3, 0.5, 9),)
    >>> summarise(Finding(kind="new_category", time=0, category=7, features=features))
    'New state 7: tcp_retransmits is 412, expected 0.5.'
    """
    diagnosis, duration = found.diagnosis, _duration(found.seconds)
    name, state = (
        diagnosis.name if diagnosis else "",
        f"state {found.category}" if found.category else "its state",
    )
    text = OPENINGS[found.kind].format(category=found.category, state=state, name=name, duration=duration)
    if found.kind == "known_fault":
        if diagnosis and diagnosis.last_seen and 1e9 < diagnosis.last_seen < 1e11:
            day = datetime.fromtimestamp(diagnosis.last_seen, UTC).astimezone()
            text += f", as on {day.day} {day:%B}"
    elif diagnosis:
        text += f", looks like {' or '.join((name, *diagnosis.alternatives))}"
    if found.features:
        worst, *others = found.features
        value, expected = _apart(worst.value, worst.expected)
        field, _, word = worst.name.partition("=")
        text += ": " + MANNERS[found.manner].format(
            name=worst.name,
            value=value,
            expected=expected,
            duration=duration,
            field=field,
            word=word,
            remark=found.remark,
        )
        if others:
            text += f" (also {', '.join(feature.name for feature in others[:2])})"
    return f"{text}. {found.remark}" if found.remark and found.manner != "word" else f"{text}."


def _apart(first: float, second: float) -> list[str]:
    """Both numbers, with as few digits as tell them apart."""
    for digits in (3, 6, 12):
        whole = 10**digits
        texts = [f"{x:,.0f}" if whole <= abs(x) < 1e15 else f"{x:.{digits}g}" for x in (first, second)]
        if texts[0] != texts[1] or first == second:
            break
    return texts


def _duration(seconds: float) -> str:
    for unit, size in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{max(seconds, 0):.{0 if seconds >= 1 else 2}f} s"
