"""A worker's part in the cluster during one connection: it beats, and takes and leaves duties."""

import asyncio
import time
from collections.abc import Collection
from contextlib import suppress

import msgspec
from nats.aio.msg import Msg
from nats.js.errors import NotFoundError

from vigild.collectors.nats.connection import FAILURES, cause_of
from vigild.collectors.nats.intake import NatsSettings, find_stream
from vigild.daemon.cluster.coordinator import Coordinator
from vigild.daemon.cluster.duty import Duty
from vigild.daemon.cluster.link import Link
from vigild.daemon.cluster.member import Member
from vigild.daemon.cluster.partition import Partition
from vigild.daemon.cluster.relay import Relay
from vigild.daemon.cluster.roster import BEAT, COORDINATOR, Beat, Roster
from vigild.daemon.cluster.silences import SharedSilences
from vigild.daemon.log import log
from vigild.daemon.supervisor import Supervisor
from vigild.daemon.tasks import first_to_end, stop
from vigild.errors import UserError

LEAVING_SECONDS = 5
MAPPING_SECONDS = 30
LOOK_AHEAD = 16  # Partitions.


class Table:
    """`subjects` has each partition's by its name. What the server does not map is a partition too."""

    def __init__(self, supervisor: Supervisor, stream: str, partitions: int) -> None:
        settings = supervisor.settings
        assert isinstance(settings, NatsSettings)
        self.supervisor, self.stream = supervisor, stream
        self.subjects = {f"{supervisor.name}/{n}": settings.partition(n) for n in range(partitions)}
        self.subjects[f"{supervisor.name}/unmapped"] = settings.subject
        self._beyond = [settings.partition(n) for n in range(partitions, partitions + LOOK_AHEAD)]

    async def check_mapping(self, link: Link) -> None:
        """Nobody reads what the server puts in a partition that we do not know of."""
        for subject in self._beyond:
            with suppress(NotFoundError):
                await link.jetstream.get_last_msg(self.stream, subject)
                self.supervisor.dropped("malformed", f"nobody reads {subject}: raise cluster.partitions")
                return


class Session:
    def __init__(self, member: Member, link: Link, silences: SharedSilences) -> None:
        self.roster = Roster(member.name, time.monotonic())
        self.relay = Relay(member, link, self)
        self._member, self._link, self._silences = member, link, silences
        self._tables: dict[str, Table] = {}
        self._duties: dict[Duty, asyncio.Task[None]] = {}
        self._leaving = asyncio.Event()

    async def prepare(self, supervisors: Collection[Supervisor], partitions: int) -> None:
        link = self._link
        for supervisor in supervisors:
            assert isinstance(supervisor.settings, NatsSettings)
            stream = await find_stream(link.client, supervisor.settings)
            self._tables[supervisor.name] = Table(supervisor, stream, partitions)
        await link.prepare()
        await self._silences.exchange(link)
        await self.relay.listen()
        await link.client.subscribe(link.subject("beats"), cb=self._hear)
        self.roster = Roster(self._member.name, time.monotonic())

    async def run(self) -> None:
        """Until it has left, or is cut off."""
        try:
            await first_to_end(
                self._take_part(), self._share_silences(), self._check_mappings(), self._hand_over()
            )
        finally:
            await stop(*self._duties.values())
        self._duties.clear()
        await self._beat()
        await self._link.client.flush(1)

    def leave(self) -> None:
        self._leaving.set()

    def all_duties(self) -> set[str]:
        return {COORDINATOR, *(name for table in self._tables.values() for name in table.subjects)}

    def working(self) -> list[str]:
        return [duty.name for duty in self._duties if duty.working]

    def is_catching_up(self) -> bool:
        partitions = (duty for duty in self._duties if isinstance(duty, Partition))
        return any(not each.working or each.is_behind for each in partitions)

    async def commit(self, duties: Collection[str]) -> None:
        """Make what a command has changed in these duties last."""
        partitions = self._partitions()
        if not {*duties} <= {COORDINATOR, *(partition.name for partition in partitions)}:
            raise ConnectionError("a partition has moved")
        await asyncio.gather(self._silences.exchange(self._link), *(each.commit() for each in partitions))

    def _partitions(self, table: str | None = None) -> list[Partition]:
        partitions = (duty for duty in self._duties if isinstance(duty, Partition) and duty.working)
        return [partition for partition in partitions if table in (None, partition.table)]

    async def _hear(self, message: Msg) -> None:
        self.roster.hear(msgspec.msgpack.decode(message.data, type=Beat), time.monotonic())

    async def _take_part(self) -> None:
        while True:
            now = time.monotonic()
            if self.roster.is_cut_off(now):
                raise ConnectionError("this worker was cut off or frozen, and joins anew")
            self.roster.expire(now)
            self._reap()
            if self.roster.settled and not self._leaving.is_set():
                self._take_our_share()
            self._report_progress(now)
            await self._beat()
            await asyncio.sleep(BEAT if self.roster.settled else BEAT / 5)

    async def _beat(self) -> None:
        member, now = self._member, time.monotonic()
        offers = () if self._leaving.is_set() or member.saver.problem else self._tables
        by_recency = sorted(self._partitions(), key=lambda partition: partition.last_sample)
        quiet = {partition.table: now - partition.last_sample for partition in by_recency}
        holds = frozenset(duty.name for duty in self._duties)
        beat = Beat(member.name, now, frozenset(offers), holds, quiet)
        await self._link.client.publish(self._link.subject("beats"), msgspec.msgpack.encode(beat))

    def _reap(self) -> None:
        for duty, task in [pair for pair in self._duties.items() if pair[1].done()]:
            del self._duties[duty]
            try:
                task.result()
            except (*FAILURES, UserError) as error:
                for table in self._tables.values():
                    table.supervisor.failed(f"{duty.name} was given up: {cause_of(error)}")

    def _take_our_share(self) -> None:
        taken = self.roster.held_by_others() | {duty.name for duty in self._duties}
        ours = {COORDINATOR} if self.roster.we_coordinate() else set()
        if ours - taken:
            self._start(Coordinator(self._member, self._link))
        for name, table in self._tables.items():
            ours |= (share := self.roster.our_share(name, table.subjects))
            for duty in share - taken:
                source = table.supervisor, table.stream, table.subjects[duty]
                self._start(Partition(duty, self._member, self._link, *source))
        for held in self._duties:
            if held.name not in ours:
                held.leave()

    def _start(self, duty: Duty) -> None:
        log.info("taking over", duty=duty.name, worker=self._member.name)
        self._duties[duty] = asyncio.create_task(duty.run())

    def _report_progress(self, now: float) -> None:
        last_samples = {name: self.roster.last_sample(name) for name in self._tables}
        self._member.note_samples(last_samples)
        for name, table in self._tables.items():
            read_until = min((each.read_until for each in self._partitions(name)), default=now)
            table.supervisor.shares(read_until, last_samples[name])

    async def _share_silences(self) -> None:
        while True:
            await asyncio.sleep(BEAT)
            with suppress(*FAILURES):  # The duties report a failing server.
                await self._silences.exchange(self._link)

    async def _check_mappings(self) -> None:
        while True:
            for table in self._tables.values():
                with suppress(*FAILURES):
                    await table.check_mapping(self._link)
            await asyncio.sleep(MAPPING_SECONDS)

    async def _hand_over(self) -> None:
        await self._leaving.wait()
        for duty in self._duties:
            duty.leave()
        if self._duties:
            await asyncio.wait(self._duties.values(), timeout=LEAVING_SECONDS)
