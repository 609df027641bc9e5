"""A daemon's life: start, reload and stop."""

import asyncio
import gc
import signal
from collections.abc import Callable, Mapping
from typing import Any

import msgspec

from vigild.collectors.protocol import Source
from vigild.config.settings import Settings
from vigild.daemon import systemd
from vigild.daemon.control import serving_commands
from vigild.daemon.core import Daemon
from vigild.daemon.http import serving_http
from vigild.daemon.log import log, start_logging
from vigild.daemon.store import Store
from vigild.daemon.tasks import ThreadPerCall, first_to_end
from vigild.daemon.upkeep import keep_up
from vigild.daemon.workers import Workers
from vigild.errors import UserError

Sources = Mapping[str, Source[Any]]
Reader = Callable[[], Settings]

FIXED = ("node", "state_dir", "http", "cluster")  # These change only with a restart.
YOUNG_OBJECTS = 10_000  # More than a piece of /metrics takes, or scrapes would set off full collections.


def run(settings: Settings, sources: Sources | None = None, reread: Reader | None = None) -> None:
    start_logging()
    if settings.cluster:
        from vigild.daemon.cluster import worker

        worker.run(settings, reread)
        return
    with Store(settings.state_dir, create=True, running=True) as store:
        asyncio.run(serve(Daemon(settings, store), sources, reread))


async def serve(
    daemon: Daemon,
    sources: Sources | None = None,
    reread: Reader | None = None,
    workers: Workers | None = None,
) -> None:
    """Run until SIGTERM or SIGINT. `sources` replace those of the same name, and SIGHUP calls `reread`."""
    asyncio.get_running_loop().set_default_executor(ThreadPerCall())
    signals: asyncio.Queue[int] = asyncio.Queue()
    for number in signal.SIGTERM, signal.SIGINT, signal.SIGHUP:
        asyncio.get_running_loop().add_signal_handler(number, signals.put_nowait, number)
    workers = workers or Workers(daemon, sources or {})

    async def obey_signals() -> None:
        while await signals.get() == signal.SIGHUP:
            if reread:
                await _reload(daemon, workers, reread)

    async with serving_http(daemon), serving_commands(daemon, workers.replies):
        daemon.saver.begin(daemon.streams.values())
        for name, problem in daemon.set_aside.items():
            log.error("stream set aside", stream=name, error=problem)
        daemon.resume()
        try:
            await workers.adjust()
            gc.freeze()  # A garbage collection that walks through all modules would delay alerts.
            gc.set_threshold(YOUNG_OBJECTS)
            log.info("ready", url=daemon.url, state=str(daemon.store.path), tables=list(daemon.collectors))
            systemd.notify("READY=1", f"STATUS=Serving {daemon.url}")
            await first_to_end(obey_signals(), keep_up(daemon), workers.crash())
        finally:
            systemd.notify("STOPPING=1")
            await workers.stop()
    daemon.situations.report_changes()
    daemon.dispatch.flush()
    daemon.saver.end(daemon.streams.values())
    log.info("stopped")


async def _reload(daemon: Daemon, workers: Workers, reread: Reader) -> None:
    systemd.notify("RELOADING=1")
    try:
        settings = reread()
        kept = {key: old for key in FIXED if (old := getattr(daemon.settings, key)) != getattr(settings, key)}
        daemon.configure(msgspec.structs.replace(settings, **kept))
        daemon.review_silences()
    except UserError as error:
        daemon.settings_problem = str(error)
        log.error("settings refused", error=str(error), outcome="the old settings stay")
    else:
        daemon.settings_problem = f"a restart is needed to change {', '.join(kept)}" if kept else None
        if kept:
            log.warning(daemon.settings_problem)
        await workers.adjust()
        log.info("settings reloaded")
    systemd.notify("READY=1")
