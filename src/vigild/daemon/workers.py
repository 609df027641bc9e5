"""The collectors, the publisher and the couriers. A reload restarts only those whose settings differ."""

import asyncio
from collections.abc import AsyncIterator, Coroutine, Mapping
from typing import Any

from vigild.collectors.protocol import Source
from vigild.collectors.registry import find_source
from vigild.config.broker import BrokerSettings
from vigild.config.paging import NotifySettings
from vigild.daemon.control import replies
from vigild.daemon.core import Daemon
from vigild.daemon.health import BrokerHealth
from vigild.daemon.supervisor import Supervisor
from vigild.daemon.tasks import stop


class Workers:
    def __init__(self, daemon: Daemon, sources: Mapping[str, Source[Any]]) -> None:
        self._daemon = daemon
        self._sources = sources
        self._collectors: dict[Supervisor, asyncio.Task[None]] = {}
        self._publishers: dict[BrokerSettings, asyncio.Task[None]] = {}  # At most one.
        self._couriers: dict[tuple[str, NotifySettings], asyncio.Task[None]] = {}
        self._crashes: asyncio.Queue[BaseException] = asyncio.Queue()

    async def adjust(self) -> None:
        daemon, broker = self._daemon, self._daemon.settings.mqtt
        outdated = [supervisor for supervisor in self._collectors if supervisor.outdated()]
        await stop(
            *map(self._collectors.pop, outdated),
            *map(self._publishers.pop, self._publishers.keys() - {broker}),
            *map(self._couriers.pop, self._couriers.keys() - daemon.settings.notify.items()),
        )
        for supervisor in outdated:
            del daemon.collectors[supervisor.name]
        for name, table in daemon.settings.streams.items():
            if name not in daemon.collectors:
                supervisor = Supervisor(
                    daemon, name, self._sources.get(table.source) or find_source(table.source)
                )
                daemon.collectors[name] = supervisor.health
                self._collectors[supervisor] = self._start(supervisor.run())
        if broker and not self._publishers:
            from vigild.daemon.publisher import publish  # Without a broker, paho need not take up memory.

            daemon.broker = BrokerHealth()
            self._publishers[broker] = self._start(publish(daemon, broker))
        for receiver in daemon.settings.notify.items() - self._couriers.keys():
            from vigild.daemon.notify.courier import notify

            self._couriers[receiver] = self._start(notify(daemon, *receiver))

    def replies(self, request: bytes) -> AsyncIterator[bytes]:
        return replies(self._daemon, request)

    def _start(self, job: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(job)
        task.add_done_callback(self._ended)
        return task

    def _ended(self, task: asyncio.Task[None]) -> None:
        if not task.cancelled() and (error := task.exception()):
            self._crashes.put_nowait(error)

    async def crash(self) -> None:
        """Workers handle what can go wrong outside. Anything else is a bug, and a restart is the cure."""
        raise await self._crashes.get()

    async def stop(self) -> None:
        await stop(*self._collectors.values(), *self._publishers.values(), *self._couriers.values())
