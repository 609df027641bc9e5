"""Labels, the states that they name, and what signatures and rules are made from."""

from collections.abc import AsyncIterator
from typing import Any

import msgspec

from vigild.config.signatures import Signature
from vigild.daemon.core import Daemon
from vigild.daemon.stream import Stream
from vigild.daemon.tasks import paced
from vigild.daemon.wire import PART
from vigild.detection.diagnosis.labels import LabelUse, kind_of
from vigild.detection.packing import pack
from vigild.detection.results import LabelKind, State


def label(
    daemon: Daemon,
    stream: str | None,
    name: str,
    kind: LabelKind | None = None,
    category: int | None = None,
    incident: int | None = None,
    note: str = "",
    force: bool = False,
    like: str | None = None,
) -> dict[str, Any]:
    """Without a `kind`, a label keeps the one that it has. The streams that match `like` learn it too."""
    found = daemon.stream(stream)
    diagnoser = found.detector.diagnoser
    kinds = {use.name: use.kind for use in diagnoser.labels()}
    name = name.strip()
    if name not in kinds and category is None and incident is None:
        latest = found.detector.next_ids[1] - 1
        hint = f" (the latest incident is {latest})" if latest else ""
        raise ValueError(f"say which --incident or --category is {name!r}{hint}")
    others = _others(daemon, found, like)
    kind = kind or kinds.get(name) or kind_of(name)
    diagnoser.label(
        name, kind, category=category, incident=found.detector_incident(incident), note=note, force=force
    )
    daemon.save(found)
    shared = diagnoser.share(name) if others else None
    _remove_copies(daemon, others, kinds.keys() - _names(found))
    adopters = [other for other in others if shared and other.detector.diagnoser.adopt(shared)]
    for other in adopters:
        daemon.save(other)
    use = next(use for use in diagnoser.labels() if use.name == name)
    return _flat(found.name, use) | ({"also": [other.name for other in adopters]} if like else {})


def unlabel(
    daemon: Daemon,
    stream: str | None,
    name: str | None,
    category: int | None,
    incident: int | None,
    like: str | None = None,
) -> dict[str, Any]:
    found = daemon.stream(stream)
    others, before = _others(daemon, found, like), _names(found)
    found.detector.diagnoser.unlabel(name, category=category, incident=found.detector_incident(incident))
    daemon.save(found)
    _remove_copies(daemon, others, before - _names(found))
    return {"stream": found.name, "name": name, "category": category, "incident": incident, "removed": True}


def _names(stream: Stream) -> set[str]:
    return {use.name for use in stream.detector.diagnoser.labels()}


def _remove_copies(daemon: Daemon, streams: list[Stream], names: set[str]) -> None:
    """A label that was given on a stream itself is no copy."""
    for stream in streams:
        for use in stream.detector.diagnoser.labels():
            if use.name in names and not (use.incidents or use.categories):
                stream.detector.diagnoser.unlabel(use.name)
                daemon.save(stream)


def _others(daemon: Daemon, stream: Stream, pattern: str | None) -> list[Stream]:
    names = daemon.matching(pattern) if pattern else []
    return [daemon.streams[name] for name in names if name != stream.name and name in daemon.streams]


async def labels(daemon: Daemon, stream: str | None) -> list[dict[str, Any]]:
    return [
        _flat(each.name, use)
        async for each in paced(_streams(daemon, stream))
        for use in each.detector.diagnoser.labels()
    ]


async def states(daemon: Daemon, stream: str | None) -> AsyncIterator[list[dict[str, Any]]]:
    part: list[dict[str, Any]] = []
    async for each in paced(_streams(daemon, stream)):
        part += [_flat(each.name, state) for state in each.with_true_times(each.detector.states())]
        if len(part) >= PART:
            yield part
            part = []
    yield part


def signature(daemon: Daemon, stream: str | None, name: str) -> Signature:
    return daemon.stream(stream).detector.diagnoser.signature(name)


def samples(daemon: Daemon, stream: str | None, name: str | None, category: int | None) -> dict[str, Any]:
    """The search for a rule takes a while, so the client does it."""
    found = daemon.stream(stream)
    diagnoser = found.detector.diagnoser
    groups = pack(diagnoser.samples(name, category))
    return {
        "stream": found.name,
        "features": diagnoser.features,
        "groups": groups,
        "exported": diagnoser.labelled,
    }


def _streams(daemon: Daemon, stream: str | None) -> list[Stream]:
    return [daemon.stream(stream)] if stream else [each for _, each in sorted(daemon.streams.items())]


def _flat(stream: str, facts: LabelUse | State) -> dict[str, Any]:
    return {"stream": stream, **msgspec.structs.asdict(facts)}
