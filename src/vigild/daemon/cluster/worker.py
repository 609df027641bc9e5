"""A worker's life: it stays connected, and stands in for a single daemon's collectors."""

import asyncio
import shutil
from collections.abc import AsyncIterator
from contextlib import suppress

import msgspec

from vigild.collectors.nats import source
from vigild.collectors.nats.connection import connected
from vigild.config.settings import Settings
from vigild.daemon.cluster.link import Link
from vigild.daemon.cluster.member import Member
from vigild.daemon.cluster.relay import STATUS
from vigild.daemon.cluster.session import LEAVING_SECONDS, Session
from vigild.daemon.cluster.silences import SharedSilences
from vigild.daemon.control import reply_line
from vigild.daemon.folder import locked
from vigild.daemon.service import Reader, serve
from vigild.daemon.store import Store
from vigild.daemon.supervisor import Supervisor
from vigild.daemon.tasks import Backoff, stop
from vigild.daemon.wire import Request
from vigild.daemon.workers import Workers
from vigild.errors import UserError

COPY = "worker"  # A folder of its own, so that a single daemon's state file is left alone.
JOINING_SECONDS = 10
LONGEST_PAUSE = 2


def run(settings: Settings, reread: Reader | None) -> None:
    folder = settings.state_dir
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(f"cannot open the state in {folder}: {error.strerror}") from None
    with locked(folder):
        shutil.rmtree(folder / COPY, ignore_errors=True)
        with Store(folder / COPY, create=True, running=True) as store:
            member = Member(settings, store)
            asyncio.run(serve(member, reread=reread, workers=Worker(member)))


class Worker(Workers):
    def __init__(self, member: Member) -> None:
        super().__init__(member, {})
        self._member = member
        self._silences = SharedSilences(member)
        self._settings: Settings | None = None
        self._session: Session | None = None
        self._tasks: list[asyncio.Task[None]] = []
        self._joined = asyncio.Event()
        self._stopping = False

    async def adjust(self) -> None:
        """New settings take effect by leaving and joining again."""
        member = self._member
        if member.settings == self._settings:
            return
        await self.stop()
        self._settings, self._stopping = member.settings, False
        supervisors = [Supervisor(member, name, source) for name in member.settings.streams]
        member.collectors.clear()
        member.collectors.update({each.name: each.health for each in supervisors})
        self._tasks = [self._start(self._stay_connected(supervisors))]
        if broker := member.settings.mqtt:
            from vigild.daemon.publisher import publish

            self._tasks.append(self._start(publish(member, broker, member.name)))
        await self._wait_for_session()  # So that the server keeps what is sent once we are ready.

    async def stop(self) -> None:
        self._stopping = True
        if self._session:
            self._session.leave()
            await asyncio.wait(self._tasks[:1], timeout=LEAVING_SECONDS + 2)
        await stop(*self._tasks)

    async def _wait_for_session(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(JOINING_SECONDS):
                await self._joined.wait()

    async def _stay_connected(self, supervisors: list[Supervisor]) -> None:
        settings, backoff = self._member.settings, Backoff(LONGEST_PAUSE)
        assert settings.cluster
        others: list[str] = []  # The servers that ours has told us of.
        while not self._stopping:
            try:
                async with connected(settings.cluster, others) as client:
                    session = Session(self._member, Link(client, settings.node), self._silences)
                    await session.prepare(supervisors, settings.cluster.partitions)
                    scheme = "tls" if settings.cluster.tls else "nats"
                    others = [f"{scheme}://{url.netloc}" for url in client.discovered_servers]
                    backoff.reset()
                    for supervisor in supervisors:
                        supervisor.alive()
                    await self._take_part(session)
            except ConnectionError as error:
                for supervisor in supervisors:
                    supervisor.failed(str(error))
                await asyncio.sleep(backoff.pause())

    async def _take_part(self, session: Session) -> None:
        self._session = session
        self._joined.set()
        try:
            await session.run()
        finally:
            self._session = None
            self._joined.clear()

    async def replies(self, request: bytes) -> AsyncIterator[bytes]:
        try:
            if not self._session and msgspec.json.decode(request, type=Request).command == STATUS:
                async for line in super().replies(request):
                    yield line
                return
            await self._wait_for_session()
            if not self._session:
                raise UserError("this worker cannot reach the cluster: see vigild status")
            yield reply_line(await self._session.relay.result(request))
        except (UserError, ValueError) as error:
            yield reply_line(None, error=str(error))
