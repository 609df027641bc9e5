"""Status, situations, silence, saving, relearning and retiring."""

import time
from collections.abc import AsyncIterator
from datetime import UTC, datetime
from glob import escape
from operator import itemgetter
from typing import Any

import msgspec

from vigild.config.paging import parse_start
from vigild.config.patterns import is_pattern, matches
from vigild.daemon.core import Daemon
from vigild.daemon.maintenance import Silence
from vigild.daemon.nodes import Followed
from vigild.daemon.situations.report import Report
from vigild.daemon.stream import Stream, state_name, table_of
from vigild.daemon.tasks import paced
from vigild.daemon.wire import PART
from vigild.detection.detector import Detector
from vigild.errors import UserError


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
        "situations": [
            _fields(report, "situation", "severity", "summary", "count")
            for report in daemon.situations.reports()
        ],
        "silences": silences(daemon),
        "notify": [
            {"name": name, "waiting": len(mailbox), "problem": mailbox.problem}
            for name in daemon.settings.notify
            for mailbox in [daemon.situations.notifications(name)]
        ],
        "followed": [_describe_followed(daemon, *pair) for pair in sorted(daemon.nodes.items())],
        "collectors": [
            {
                "name": name,
                **_fields(health, "source", "up", "finished", "empty", "problem", "failures", "targets"),
            }
            for name, health in daemon.collectors.items()
        ],
    }


def _fields(source: object, *names: str) -> dict[str, Any]:
    return {name: getattr(source, name) for name in names}


def _describe(stream: Stream) -> dict[str, Any]:
    status = stream.detector.status()
    own = {"name": stream.name, "active": stream.active, "state": state_name(status)}
    told = _fields(stream, "incident", "severity", "silenced_until", "clock_offset") | {
        "tags": stream.origin.tags
    }
    return own | msgspec.structs.asdict(status) | told


def _describe_followed(daemon: Daemon, name: str, followed: Followed) -> dict[str, Any]:
    offline = {"state": "offline"} if daemon.nodes.is_offline(name) else {}
    return {"name": name, "node": followed.node} | msgspec.structs.asdict(followed.state) | offline


def situations(daemon: Daemon, resolved: bool = False) -> list[Report]:
    """The open ones, worst first, and then perhaps the resolved ones, latest first."""
    return daemon.situations.reports(resolved=resolved)


def silence(
    daemon: Daemon,
    stream: str,
    seconds: float | None,
    start: str | None = None,
    weekly: bool = False,
    reason: str = "",
) -> dict[str, Any]:
    """`stream` is a name or a pattern. Without `seconds`, the silences that it matches end."""
    named = stream in daemon.streams or stream in daemon.nodes
    pattern = escape(stream) if named else stream
    if (
        not named
        and not is_pattern(pattern)
        and all(each.pattern != pattern for each in daemon.maintenance.silences(time.time()))
    ):
        daemon.stream(stream)  # A misspelt name is refused. A pattern may be meant for streams to come.
    facts: dict[str, Any] = {"stream": stream}
    if seconds is None:
        daemon.maintenance.end(pattern)
    else:
        now = datetime.now()
        begins = parse_start(start, now) if start else now if weekly else datetime.now(UTC)
        new = Silence(pattern, begins, seconds, weekly, reason)
        if new.window(time.time())[1] <= time.time():
            raise UserError("that silence would be over already: check its start")
        daemon.maintenance.add(new, planned=start is not None)
        facts |= _describe_silence(new)
    daemon.review_silences()
    daemon.saver.commit(
        *(each for each in daemon.streams.values() if each.save_at and matches(each.name, pattern))
    )
    ends = [
        daemon.maintenance.covering(name)[0]
        for name in (*daemon.streams, *daemon.nodes)
        if matches(name, pattern)
    ]
    return facts | {"streams": len(ends), "silenced_until": max(filter(None, ends), default=None)}


def silences(daemon: Daemon) -> list[dict[str, Any]]:
    """Those in force or yet to come, soonest first."""
    return sorted(map(_describe_silence, daemon.maintenance.silences(time.time())), key=itemgetter("start"))


def _describe_silence(silence: Silence) -> dict[str, Any]:
    start, end = silence.window(time.time())
    return _fields(silence, "pattern", "weekly", "reason", "in_settings") | {"start": start, "end": end}


def _matching(daemon: Daemon, pattern: str, archived: bool = False) -> list[str]:
    """The names for `relearn` or `retire`, or those that `relearn --undo` can bring back."""
    if archived and is_pattern(pattern):
        names = daemon.store.archived()
        if found := [pattern] if pattern in names else [name for name in names if matches(name, pattern)]:
            return found
        raise UserError(f"no archive matches {pattern!r}")
    return daemon.matching(pattern)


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
    if stream in daemon.nodes:
        daemon.nodes.retire(stream)
        daemon.saver.commit()
        return {"stream": stream, "followed": True}
    if stream in daemon.set_aside:
        daemon.give_up(stream)
        return {"stream": stream, "archived_categories": 0}
    found = daemon.stream(stream)
    daemon.remove(found, "retired")
    return {"stream": stream, "archived_categories": found.detector.status().categories}


async def relearn_all(daemon: Daemon, pattern: str, undo: bool) -> list[dict[str, Any]]:
    return [relearn(daemon, name, undo) async for name in paced(_matching(daemon, pattern, archived=undo))]


async def retire_all(daemon: Daemon, pattern: str) -> list[dict[str, Any]]:
    """Backwards, since a followed node takes the streams below it along."""
    return [retire(daemon, name) async for name in paced(_matching(daemon, pattern)[::-1])][::-1]
