"""The round that visits every stream each second: silence, expiry, saving, and then the watchdog."""

import asyncio
import logging
import time
from contextlib import suppress

from vigild.daemon import systemd
from vigild.daemon.core import Daemon, Fate
from vigild.daemon.reopening import reopen_if_silent
from vigild.daemon.store import SaveError
from vigild.daemon.stream import Stream
from vigild.daemon.tasks import paced

ROUND = 1.0
STALL = 2.0


async def keep_up(daemon: Daemon) -> None:
    pause = min(ROUND, systemd.watchdog_seconds() / 3)
    while True:
        asleep = time.monotonic()
        await asyncio.sleep(pause)
        # Streams were not silent just because this process was stopped.
        if (stall := time.monotonic() - asleep - pause) > STALL:
            for stream in daemon.streams.values():
                stream.seen = min(stream.seen + stall, time.monotonic())
        daemon.review_silences()
        daemon.situations.report_changes()
        if daemon.saver.behind:
            daemon.saver.retry()
        async for stream in paced(daemon.streams.values()):
            if stream.save_at is not None and stream.save_at <= time.monotonic():
                await daemon.saver.rest()
            if daemon.streams.get(stream.name) is stream:
                _visit(daemon, stream)
        following = [name for name, table in daemon.settings.streams.items() if table.source == "vigild"]
        async for name in paced(daemon.nodes):
            daemon.nodes.review(name, following)
        if daemon.saver.unsynced:
            daemon.saver.unsynced = False
            await asyncio.wrap_future(daemon.store.sync())
        systemd.notify("WATCHDOG=1")


def _visit(daemon: Daemon, stream: Stream) -> None:
    now = time.monotonic()
    if stream.save_at is not None and stream.save_at <= now and not daemon.saver.problem:
        daemon.saver.save(stream)
    idle = now - stream.seen
    if idle < ROUND:
        return
    if stream.active:
        collector = daemon.collectors.get(stream.table)
        silence = collector.silence(stream.seen, now) if collector else idle
        if alerts := stream.idle(silence):
            daemon.raise_alerts(stream, alerts, daemon.place(stream, silent=True))
        if stream.withholding:
            reopen_if_silent(daemon, stream, silence)
    if stream.name != stream.table and not daemon.saver.problem and (fate := _fate(daemon, stream, idle)):
        with suppress(SaveError):
            daemon.remove(stream, fate)
            daemon.throttle.log(logging.INFO, "silent stream expired", stream=stream.name, fate=fate)


def _fate(daemon: Daemon, stream: Stream, idle: float) -> Fate | None:
    """What becomes of a discovered stream that is long silent, so that it keeps no new device out."""
    limit = daemon.settings.limits.expire_after
    if not stream.active:
        return "dormant" if idle > limit else None
    if stream.warmup_step is not None:
        return "forgotten" if idle > limit else None
    # Its `no_data` comes first. And while the collector is down, nobody knows whether the device is.
    collector = daemon.collectors.get(stream.table)
    if stream.missing_since is None or not (collector and collector.up):
        return None
    return "dormant" if time.time() - stream.missing_since > limit else None
