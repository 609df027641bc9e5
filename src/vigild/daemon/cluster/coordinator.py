"""The one worker that groups all alerts into situations, publishes them and notifies.

It is a daemon without streams. Grouping depends only on the order of the alerts, which the server keeps,
so a successor that takes the latest ones again gives them the same situations.
"""

import shutil

import msgspec

from vigild.collectors.nats.reader import Stored
from vigild.config.settings import Settings
from vigild.daemon.cluster.duty import Duty
from vigild.daemon.cluster.link import Link
from vigild.daemon.cluster.member import Member
from vigild.daemon.cluster.roster import COORDINATOR
from vigild.daemon.core import Daemon
from vigild.daemon.message import Message
from vigild.daemon.store import Pending, Store
from vigild.daemon.tasks import first_to_end
from vigild.daemon.workers import Workers

ROUND = 1.0
MOST_ROUNDS = 300  # Between snapshots, which clear the journal.


class Parcel(msgspec.Struct):
    """Alerts of a partition that has `sent` so many before, from the worker whose explorer is at `url`."""

    partition: str
    sent: int
    alerts: list[Message]
    url: str


class Snapshot(msgspec.Struct):
    """`taken` counts each partition's alerts up to `position`, by which a repeat is known."""

    position: int = 0
    taken: dict[str, int] = {}
    pending: Pending = msgspec.field(default_factory=Pending)


class Hub(Daemon):
    def __init__(self, settings: Settings, store: Store) -> None:
        super().__init__(msgspec.structs.replace(settings, streams={}), store)
        self._urls: dict[str, str] = {}

    def announce(self, alert: Message, url: str) -> None:
        assert alert.place
        self._urls[alert.stream] = url
        self.dispatch.send([alert], alert.place)
        if alert.kind == "resolved":
            del self._urls[alert.stream]

    def link(self, stream: str, incident: int) -> str:
        """To the explorer of the worker that has the stream."""
        own = self.settings.http.public_url
        return self._urls.get(stream, own) + super().link(stream, incident).removeprefix(own)


class Coordinator(Duty):
    PATIENCE = 3  # If it is cut off, it must have left the broker before its successor arrives there.

    def __init__(self, member: Member, link: Link) -> None:
        super().__init__(COORDINATOR, member, link)
        self._position = 0
        self._taken: dict[str, int] = {}

    async def run(self) -> None:
        snapshot = Snapshot()
        async for data in self._journal.claim():
            snapshot = msgspec.msgpack.decode(data, type=Snapshot)
        self._position, self._taken = snapshot.position, snapshot.taken
        folder = self._member.store.path.with_name(COORDINATOR)
        shutil.rmtree(folder, ignore_errors=True)
        with Store(folder, create=True, running=True) as store:
            with store.transaction() as transaction:
                transaction.take_on(snapshot.pending)
            await self._serve(Hub(self._member.settings, store))

    async def _serve(self, hub: Hub) -> None:
        senders = Workers(hub, {})
        hub.resume()
        self._member.show(hub)
        self.working = True
        try:
            await senders.adjust()
            await first_to_end(self._read(hub), self._keep(hub), senders.crash())
        finally:
            self.working = False
            self._member.show(None)
            await senders.stop()
            hub.dispatch.settle()

    async def _read(self, hub: Hub) -> None:
        async for batch in self._batches(self._link.alerts, None, lambda: self._position):
            if batch:
                await self._journal.confirm()  # A coordinator that was replaced must not say a word.
            for message in batch:
                self._take(hub, message)

    def _take(self, hub: Hub, message: Stored) -> None:
        parcel = msgspec.msgpack.decode(message.payload, type=Parcel)
        taken = self._taken.get(parcel.partition, 0)
        for alert in parcel.alerts[max(0, taken - parcel.sent) :]:
            hub.announce(alert, parcel.url)
        self._taken[parcel.partition] = max(taken, parcel.sent + len(parcel.alerts))
        self._position = message.position

    async def _keep(self, hub: Hub) -> None:
        saved, rounds = self._position, 0
        while not self._leaving:
            await self._rest(ROUND)
            hub.situations.report_changes()
            if hub.saver.behind or saved != self._position or rounds > MOST_ROUNDS:
                saved, rounds = self._position, 0
                await self._write_snapshot(hub)
            else:
                rounds += 1
                await self._journal.confirm()

    async def _write_snapshot(self, hub: Hub) -> None:
        hub.saver.commit()
        snapshot = msgspec.msgpack.encode(Snapshot(self._position, self._taken, hub.store.pending()))
        obsolete = self._journal.position
        await self._journal.append(snapshot)
        await self._journal.discard_through(obsolete)
