"""Status, silence, saving, relearning and retiring."""

import time
from collections.abc import AsyncIterator
from typing import Any

import msgspec

from vigild.daemon.core import Daemon
from vigild.daemon.stream import Stream, state_name, table_of
from vigild.daemon.tasks import paced
from vigild.daemon.wire import PART
from vigild.detection.detector import Detector


async def status(daemon: Daemon) -> AsyncIterator[dict[str, Any]]:
    """The parts after the first hold only further streams."""
    part: dict[str, Any] = _health(daemon) | {"streams": []}
    async for _, stream in paced(sorted(daemon.streams.items())):
        if len(part["streams"]) == PART:
            yield part
            part = {"streams": []}
        part["streams"].append(_describe(stream))
    yield part


def _health(daemon: Daemon) -> dict[str, Any]:
    broker = daemon.settings.mqtt
    return {
        "node": daemon.store.node,
        "running": daemon.store.running,
        "url": daemon.url,
        "state_file": str(daemon.store.path),
        "state_problem": daemon.saver.problem,
        "settings_problem": daemon.settings_problem,
        "set_aside": daemon.set_aside,
        "broker": broker
        and {"address": broker.address, **_fields(daemon.broker, "connected", "cause", "problem")},
        "outbox": {"alerts": len(daemon.outbox), "oldest_age": round(daemon.outbox.oldest_age(), 1)},
        "collectors": [
            {"name": name, **_fields(health, "source", "up", "finished", "empty", "problem", "failures")}
            for name, health in daemon.collectors.items()
        ],
    }


def _fields(source: object, *names: str) -> dict[str, Any]:
    return {name: getattr(source, name) for name in names}


def _describe(stream: Stream) -> dict[str, Any]:
    status = stream.detector.status()
    own = {"name": stream.name, "active": stream.active, "state": state_name(status)}
    told = _fields(stream, "incident", "severity", "silenced_until", "clock_offset")
    return own | msgspec.structs.asdict(status) | told


def silence(daemon: Daemon, stream: str, seconds: float | None) -> dict[str, Any]:
    found = daemon.stream(stream)
    until = None if seconds is None else time.time() + seconds
    found.silence(until)
    daemon.save(found)
    return {"stream": found.name, "silenced_until": until}


async def save(daemon: Daemon) -> int:
    """Bring the file up to date, and return the number of streams."""
    async for stream in paced(daemon.streams.values()):
        await daemon.saver.rest()
        if stream.save_at is not None and daemon.streams.get(stream.name) is stream:
            daemon.save(stream)
    if daemon.saver.behind:
        daemon.saver.commit()
    return len(daemon.streams)


def relearn(daemon: Daemon, stream: str, undo: bool) -> dict[str, Any]:
    options = daemon.options.get(table_of(stream), {})
    detector = daemon.store.load_archived(stream, **options) if undo else Detector(**options)
    if stream in daemon.set_aside:
        archived = 0
        daemon.give_up(stream)
        daemon.save(daemon.add_stream(stream, detector if undo else None))
    elif undo and stream not in daemon.streams:
        archived = 0
        daemon.save(daemon.add_stream(stream, detector))
    else:
        found = daemon.stream(stream)
        archived = found.detector.status().categories
        daemon.replace(found, detector)
    return {"stream": stream, "archived_categories": archived, "categories": detector.status().categories}


def retire(daemon: Daemon, stream: str) -> dict[str, Any]:
    if stream in daemon.set_aside:
        daemon.give_up(stream)
        return {"stream": stream, "archived_categories": 0}
    found = daemon.stream(stream)
    daemon.remove(found, "retired")
    return {"stream": stream, "archived_categories": found.detector.status().categories}
