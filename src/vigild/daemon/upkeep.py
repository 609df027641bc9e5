"""The round that visits every stream each second: silence, expiry, saving, and then the watchdog."""

import asyncio
import time
from contextlib import suppress

from vigild.daemon import systemd
from vigild.daemon.core import Daemon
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
        if daemon.saver.behind:
            daemon.saver.retry()
        async for stream in paced(daemon.streams.values()):
            if stream.save_at is not None and stream.save_at <= time.monotonic():
                await daemon.saver.rest()
            if daemon.streams.get(stream.name) is stream:
                _visit(daemon, stream)
        if daemon.saver.unsynced:
            daemon.saver.unsynced = False
            await asyncio.to_thread(daemon.store.sync)
        systemd.notify("WATCHDOG=1")


def _visit(daemon: Daemon, stream: Stream) -> None:
    now, wall = time.monotonic(), time.time()
    until = stream.detector.status().silenced_until
    if until is not None and until < wall:  # The stream's own clock may lag.
        stream.detector.silence(None)
        stream.save_at = now
    if stream.save_at is not None and stream.save_at <= now and not daemon.saver.problem:
        daemon.saver.save(stream)
    idle = now - stream.seen
    if idle < ROUND or not stream.active:
        return
    collector = daemon.collectors.get(stream.table)
    if alerts := stream.detector.idle(collector.silence(stream.seen, now) if collector else idle, wall):
        daemon.raise_alerts(stream, alerts)
    stillborn = stream.warmup_step is not None and stream.name != stream.table
    if stillborn and idle > daemon.settings.limits.expire_after and not daemon.saver.problem:
        with suppress(SaveError):
            daemon.remove(stream, archive=False)
