"""What a replay found, for people and as JSON."""

import json

import msgspec

from vigild.collectors.shared.fields.kinds import AS_RATE, AS_STATE, GAUGE

SHOWN_NAMES = 12


class StreamSummary(msgspec.Struct):
    """A page is an incident: a pager rings once for each. `pages_per_day` is over `watched_days`.

    Those leave out the warm-up and gaps, while `days` runs from the earliest time to the latest.
    `fields` says what each column was taken for. `taught_pages` are the pages that began on a taught row.
    """

    stream: str
    samples: int
    features: list[str]
    days: float | None
    warmup_lacks: str | None
    categories: int
    alerts: dict[str, int]
    pages: int
    critical_pages: int
    watched_days: float | None
    pages_per_day: float | None
    fields: dict[str, str]
    taught_samples: int
    taught_pages: int


class Summary(msgspec.Struct):
    streams: list[StreamSummary]
    notes: list[str]


def as_json(summary: Summary) -> str:
    """In ASCII, which a terminal of any encoding passes on unchanged."""
    return json.dumps(msgspec.to_builtins(summary), separators=(",", ":"))


def describe(summary: Summary) -> str:
    text = "\n\n".join(filter(None, [*map(_stream, summary.streams), "\n".join(summary.notes)]))
    # Names come from the file, and must not steer the terminal.
    return "".join(char if char.isprintable() or char == "\n" else repr(char)[1:-1] for char in text)


def _stream(stream: StreamSummary) -> str:
    return "\n".join([stream.stream, *(f"  {name:<11} {text}" for name, text in facts(stream).items())])


def facts(stream: StreamSummary) -> dict[str, str]:
    samples = f"{stream.samples:,} of {len(stream.features):,} feature{'s' * (len(stream.features) != 1)}"
    pages = f"{stream.pages:,} ({stream.critical_pages:,} critical)"
    if stream.days:
        samples += f" over {span(stream.days)}"
    if stream.watched_days:
        pages += f", {stream.pages_per_day:,.2f} per day over the {span(stream.watched_days)} watched"
    lines = {
        "samples": samples,
        "categories": f"{stream.categories:,}",
        "alerts": ", ".join(f"{count:,} {kind}" for kind, count in stream.alerts.items()) or "none",
        "pages": pages,
    }
    if stream.taught_samples:
        lines["taught"] = (
            f"{stream.taught_samples:,} samples, whose labels were given and not found; "
            f"{stream.taught_pages:,} of the pages began on one"
        )
    for title, kind in ("gauges", GAUGE), ("counters", AS_RATE), ("states", AS_STATE):
        if names := [name for name, decided in stream.fields.items() if decided == kind]:
            more = f" and {len(names) - SHOWN_NAMES:,} more" if len(names) > SHOWN_NAMES else ""
            lines[title] = ", ".join(names[:SHOWN_NAMES]) + more
    if stream.warmup_lacks is not None:
        lines["warm-up"] = f"not finished, so nothing could alert ({stream.warmup_lacks}). See --warmup"
    return lines


def span(days: float) -> str:
    if days >= 2:
        return f"{days:,.1f} days"
    return f"{days * 24:.1f} hours" if days >= 1 / 12 else f"{days * 1440:.1f} minutes"
