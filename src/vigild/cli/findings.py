"""What `vigild check` has found, and how that reads."""

from collections import Counter
from collections.abc import Iterable
from textwrap import fill, indent

import msgspec

from vigild.cli.output import printable
from vigild.collectors.shared.fields.kinds import AS_RATE, AS_STATE, GAUGE, UNDECIDED

SHOWN_STREAMS = 20
SHOWN_NAMES = 12
TITLES = {AS_RATE: "counters", AS_STATE: "states", UNDECIDED: "totals that have not moved yet"}


class StreamReport(msgspec.Struct):
    """`fields` says of every field what it was taken for."""

    samples: int = 0
    features: dict[str, float] = msgspec.field(default_factory=dict)
    ignored: dict[str, str] = msgspec.field(default_factory=dict)
    fields: dict[str, str] = msgspec.field(default_factory=dict)


class Dropped(msgspec.Struct):
    count: int
    example: str


class SourceReport(msgspec.Struct):
    source: str
    error: str | None
    streams: dict[str, StreamReport]
    dropped: dict[str, Dropped]
    nodes: list[str]  # Other daemons that were heard.
    warmup: str  # How long it will take.


class BrokerReport(msgspec.Struct):
    address: str
    error: str | None


class Report(msgspec.Struct):
    ok: bool
    broker: BrokerReport | None
    sources: dict[str, SourceReport]


def lines(report: Report, wait: float) -> Iterable[str]:
    if report.broker:
        yield f"broker {report.broker.address}: {_outcome(report.broker.error)}"
    for name, source in report.sources.items():
        empty = not source.error and not any(stream.samples for stream in source.streams.values())
        yield f"{name} ({source.source}): {'reached' if empty else _outcome(source.error)}"
        if source.nodes:
            yield _listing("follows", source.nodes, 100)
        elif empty:
            yield f"  no sample in {wait:g} s: a longer --wait may catch a slow sender"
        ranked = sorted(source.streams.items(), key=lambda item: not item[1].samples)
        for stream, found in ranked[:SHOWN_STREAMS]:
            yield printable(
                f"  stream {stream}, samples: {found.samples}" if found.samples else f"  {stream}"
            )
            if found.features:
                yield _listing("learns", (f"{key}={value:.6g}" for key, value in found.features.items()), 100)
            for why in dict.fromkeys(why for why in found.fields.values() if why != GAUGE):
                fields = Counter(key.partition("{")[0] for key, its in found.fields.items() if its == why)
                names = (key if count == 1 else f"{key} ({count} series)" for key, count in fields.items())
                yield _listing(TITLES.get(why, f"ignores ({why})"), names, SHOWN_NAMES)
        if not (source.nodes or source.error):
            yield f"  warm-up: {source.warmup}"
        if len(ranked) > SHOWN_STREAMS:
            yield f"  and {len(ranked) - SHOWN_STREAMS:,} more streams, which --json lists"
        for reason, dropped in source.dropped.items():
            yield f"  dropped {dropped.count:,} as {reason}, such as: {printable(dropped.example)}"


def _outcome(error: str | None) -> str:
    return f"FAILED: {printable(error)}" if error else "ok"


def _listing(title: str, names: Iterable[str], most: int) -> str:
    listed = list(names)
    more = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    text = printable(f"{title}: {', '.join(listed[:most])}{more}")
    return indent(
        fill(text, 96, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False), "    "
    )
