"""One partition of a table: its messages go to its streams, and those to its journal.

A stream is saved with the position that it has reached: with each alert or command, and in a checkpoint
of them all. The next owner reads from the last checkpoint, and passes over what a stream has had already.
"""

import asyncio
import logging
import time
from collections.abc import Iterable
from math import inf

import msgspec

from vigild.collectors.nats.intake import Intake, NatsSettings, positions_hold
from vigild.collectors.nats.reader import Stored
from vigild.collectors.protocol import Sample
from vigild.daemon.cluster.coordinator import Parcel
from vigild.daemon.cluster.duty import Duty
from vigild.daemon.cluster.link import Link
from vigild.daemon.cluster.member import Member
from vigild.daemon.message import Message
from vigild.daemon.store import Rows
from vigild.daemon.supervisor import Supervisor
from vigild.daemon.tasks import first_to_end

CONFIRM_SECONDS = 5
BEHIND_SECONDS = 1
# A checkpoint is due after this long, or once the next owner would have this much to read again.
CHECKPOINT_SECONDS = 300
CHECKPOINT_MESSAGES = 10_000
MESSAGES_PER_STREAM = 40
AT_ONCE = 25  # Streams in an entry of a checkpoint, or alerts in a parcel.


class Entry(msgspec.Struct):
    """Every stream has had the messages up to `checkpoint`.

    `alerts` are those that the coordinator may not have, and `sent` counts all before them.
    """

    streams: dict[str, tuple[int, Rows]]
    checkpoint: int
    sent: int
    alerts: list[Message]


class Partition(Duty):
    def __init__(
        self, name: str, member: Member, link: Link, supervisor: Supervisor, stream: str, subject: str
    ) -> None:
        """`stream` is the JetStream stream that holds the messages of `subject`."""
        super().__init__(name, member, link)
        assert isinstance(supervisor.settings, NatsSettings)
        self.table = supervisor.name
        self.read_until = time.monotonic()
        self.last_sample = -inf
        self.is_behind = False
        self._supervisor, self._stream, self._subject = supervisor, stream, subject
        self._intake = Intake(supervisor.settings, supervisor)
        self._position = self._checkpoint = self._sent = self._since_checkpoint = 0
        self._checkpointed = time.monotonic()
        self._ahead: dict[str, int] = {}  # Streams that were saved after the checkpoint, and where.
        self._unsaved: set[str] = set()
        self._alerts: list[Message] = []
        self._committing = asyncio.Lock()

    def save_soon(self, stream: str) -> None:
        self._unsaved.add(stream)
        self._woken.set()

    def send(self, alert: Message) -> None:
        self._alerts.append(alert)
        self.save_soon(alert.stream)

    async def run(self) -> None:
        try:
            await self._restore()
            self.working = True
            await first_to_end(self._read(), self._keep())
        finally:
            self.working = False
            self._member.release(self)

    async def _restore(self) -> None:
        streams: dict[str, tuple[int, Rows]] = {}
        async for data in self._journal.claim():
            entry = msgspec.msgpack.decode(data, type=Entry)
            streams |= entry.streams
            self._checkpoint, self._sent, self._alerts = entry.checkpoint, entry.sent, entry.alerts
        self._ahead = {name: position for name, (position, _) in streams.items()}
        client, furthest = self._link.client, max([self._checkpoint, *self._ahead.values()])
        if not await positions_hold(client, self._stream, self._checkpoint, furthest, self._supervisor):
            self._checkpoint, self._ahead, self._checkpointed = 0, {}, -inf
        self._position = self._checkpoint
        for names in _groups(list(streams)):
            async with self._member.turn:
                self._member.take_in({name: streams.pop(name)[1] for name in names}, self)
                await asyncio.sleep(0)
        self._woken.set()

    async def _read(self) -> None:
        async for batch in self._batches(self._stream, self._subject, lambda: self._position):
            async with self._member.turn:
                self._take(batch)
                await asyncio.sleep(0)

    def _take(self, batch: list[Stored]) -> None:
        """Nothing is awaited here, so no stream is ever saved halfway through a message."""
        self._supervisor.alive()
        for message in batch:
            self._position = message.position
            for sample in self._intake.samples(message.subject, message.payload, message.time):
                if message.position > self._ahead.get(sample.stream, 0):
                    self._observe(sample)
        for sample in () if batch else self._intake.due(time.time()):
            if self._position >= self._ahead.get(sample.stream, 0):
                self._observe(sample)
        lag = time.time() - batch[-1].time if batch and batch[-1].waiting else 0
        self.read_until, self.is_behind = time.monotonic() - lag, lag > BEHIND_SECONDS
        self._since_checkpoint += len(batch)
        if batch:
            self.last_sample = time.monotonic()

    def _observe(self, sample: Sample) -> None:
        member, name = self._member, sample.stream
        if member.homes.get(name) is self:
            return self._supervisor.observe(sample)
        member.settle_in(name, self)
        self._supervisor.observe(sample)
        return None if name in member.streams else member.settle_in(name, None)

    async def _keep(self) -> None:
        while not self._leaving:
            await self._rest(CONFIRM_SECONDS)
            if self._is_checkpoint_due():
                await self._write_checkpoint()
            elif not await self.commit():
                await self._journal.confirm()
        await self.commit()

    def _is_checkpoint_due(self) -> bool:
        if time.monotonic() - self._checkpointed > CHECKPOINT_SECONDS:
            return True
        return self._since_checkpoint > CHECKPOINT_MESSAGES and (
            self._since_checkpoint > MESSAGES_PER_STREAM * len(self._member.streams_of(self))
        )

    async def _write_checkpoint(self) -> None:
        async with self._committing:
            obsolete, position = self._journal.position, self._position
            names = self._member.streams_of(self)
        self._since_checkpoint, self._checkpointed = 0, time.monotonic()
        for group in _groups(names):
            self._unsaved.update(group)
            await self.commit()
        self._checkpoint = position
        await self.commit(always=True)
        await self._journal.discard_through(obsolete)
        if names:
            self._member.throttle.log(logging.INFO, "checkpoint", partition=self.name, streams=len(names))

    async def commit(self, *, always: bool = False) -> bool:
        """Save what has changed, and only then pass its alerts on. Say whether there was anything."""
        async with self._committing:
            if not (always or self._unsaved or self._alerts):
                return False
            names = [name for name in self._unsaved if self._member.homes.get(name) is self]
            streams = {
                name: (max(self._position, self._ahead.get(name, 0)), rows)
                for name, rows in self._member.export(names).items()
            }
            self._unsaved, alerts = set(), list(self._alerts)
            try:
                await self._journal.append(
                    msgspec.msgpack.encode(Entry(streams, self._checkpoint, self._sent, alerts))
                )
                await self._pass_on(alerts)
            except BaseException:
                self._unsaved.update(names)
                raise
            return True

    async def _pass_on(self, alerts: list[Message]) -> None:
        for group in _groups(alerts):
            parcel = msgspec.msgpack.encode(
                Parcel(self.name, self._sent, group, self._member.settings.http.public_url)
            )
            await self._link.jetstream.publish(self._link.subject("alerts"), parcel)
            self._sent += len(group)
            del self._alerts[: len(group)]


def _groups[T](items: list[T]) -> Iterable[list[T]]:
    return (items[start : start + AT_ONCE] for start in range(0, len(items), AT_ONCE))
