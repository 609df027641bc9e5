"""The streams and their alerts: what a daemon knows, whether it runs or a command has opened its state."""

import time
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from glob import escape
from typing import Literal
from urllib.parse import urlencode

import msgspec

from vigild.config.patterns import is_pattern, matches
from vigild.config.settings import Settings
from vigild.daemon import database
from vigild.daemon.alerts import AlertQueue
from vigild.daemon.bookmarks import Bookmarks
from vigild.daemon.census import Census
from vigild.daemon.dispatch import Dispatch
from vigild.daemon.health import BrokerHealth, CollectorHealth
from vigild.daemon.log import Throttle, log
from vigild.daemon.maintenance import Maintenance, Silence, silenced_summary
from vigild.daemon.message import Message, resolution
from vigild.daemon.nodes import Followed, Nodes
from vigild.daemon.place import Place, device_of
from vigild.daemon.saver import Saver
from vigild.daemon.settings import detector_options
from vigild.daemon.situations.desk import Desk
from vigild.daemon.situations.incident import incident_key
from vigild.daemon.store import Store, Transaction, UnrestorableError, restoring
from vigild.daemon.stream import Extras, Stream, table_of
from vigild.detection.detector import Detector
from vigild.detection.results import Alert
from vigild.errors import UserError

Fate = Literal["retired", "dormant", "withdrawn", "forgotten"]
FATES: dict[Fate, str] = {
    "retired": "The stream was retired.",
    "dormant": "The stream is still silent, and is archived until it sends again.",
    "withdrawn": "Its target is no longer listed.",
    "forgotten": "The stream fell silent during its warm-up.",
}


class Daemon:
    def __init__(self, settings: Settings, store: Store) -> None:
        self.store = store
        self._adopt(settings)
        self.settings_problem: str | None = None
        self.url: str | None = None
        self.collectors: dict[str, CollectorHealth] = {}
        self.broker = BrokerHealth()
        self.throttle = Throttle()
        self.leftovers = store.leftovers()
        limits = settings.limits
        self.streams: dict[str, Stream] = {}
        self.set_aside: dict[str, str] = {}  # Streams that cannot be restored, and why.
        self._dormant = dict.fromkeys(store.dormant(limits.streams))  # Archived until they send again.
        for name in store.names():
            self._restore(name)
        try:
            self.bookmarks = Bookmarks(store.bookmarks())
            self.outbox = AlertQueue(store.alerts("outbox"), limits.outbox)
            self.history = AlertQueue(store.alerts("history"), limits.history, spared=0.1)
        except (ValueError, TypeError) as error:
            raise database.damaged(store.path, error) from None
        self.saver = Saver(store, {"outbox": self.outbox, "history": self.history}, self.bookmarks)
        self.situations = Desk(self.saver, lambda: self.settings, self.link)
        self.dispatch = Dispatch(
            self.saver, self.situations, self.outbox, self.history, lambda: self.settings
        )
        self.census = Census(self.active_streams)
        self.on_alert = self.dispatch.listeners
        self.maintenance = Maintenance(self.saver.records("silences", Silence))
        self.maintenance.configure(settings.silence, time.time())
        if store.outdated:
            self._adopt_silences()
        self.maintenance.review(time.time())
        followed = self.saver.records("followed", Followed)
        self.nodes = Nodes(
            followed, self.dispatch, self.history, self.maintenance, lambda: self.settings.limits.streams
        )

    def _restore(self, name: str) -> None:
        try:
            self.streams[name] = self._load(name)
        except UnrestorableError as error:
            self.set_aside[name] = f"{error}. It is set aside, unchanged, until you relearn or retire it"

    def _adopt_silences(self) -> None:
        """Older formats kept a silence only with its stream."""
        now = datetime.now(UTC)
        for stream in self.streams.values():
            if until := stream.silenced_until:
                self.maintenance.add(
                    Silence(escape(stream.name), now, until - now.timestamp()), planned=False
                )

    def resume(self) -> None:
        """Catch up with what has changed since a daemon last ran: the settings, or streams by a replay."""
        self.situations.adopt_receivers()
        for incident in self.situations.grouping.open_incidents():
            if (stream := self.streams.get(incident.stream)) and stream.incident != incident.incident:
                self.situations.close(incident.stream, incident.incident)
        for stream in self.streams.values():
            if not stream.active:
                self.let_go(stream)
            self._apply_silence(stream)
            if stream.incident and not self.situations.grouping.holds(
                incident_key(stream.name, stream.incident)
            ):
                for alert in self.history.of(stream.name):
                    if alert.incident == stream.incident:
                        self.situations.add(alert, self.place(stream), self.settings.depends)

    def link(self, stream: str, incident: int) -> str:
        """To an incident in the explorer."""
        return f"{self.settings.http.public_url}/#{urlencode({'stream': stream, 'incident': incident})}"

    def _adopt(self, settings: Settings) -> None:
        self.options = detector_options(settings)
        self.settings = settings
        # A command on a stopped daemon's state may lack its settings, and acts as that daemon last would.
        if self.store.running or self.store.node is None:
            self.store.node, self.store.publishing = settings.node, settings.mqtt is not None

    def _extras(self, name: str) -> Extras:
        data = self.store.extras(name)
        return msgspec.msgpack.decode(data, type=Extras) if data else Extras()

    def _load(self, name: str, detector: Detector | None = None) -> Stream:
        options = self.options.get(table_of(name))
        with restoring(name):
            saved = self._extras(name)
            detector = detector or self.store.load(name, **options or {"warmup": saved.warmup})
            stream = Stream(name, detector, saved, active=options is not None)
        if options:
            stream.note_warmup(options["warmup"])
        return stream

    def active_streams(self) -> list[Stream]:
        return [stream for stream in self.streams.values() if stream.active]

    def stream(self, name: str | None) -> Stream:
        """The stream that a user means. With no name, that is the only one."""
        if name in self.streams:
            return self.streams[name]
        if name in self.set_aside:
            raise UserError(self.set_aside[name])
        if name in self.nodes:
            raise UserError(f"{name} belongs to another daemon, which this one only follows: ask that one")
        names = [stream.name for stream in self.active_streams()] or list(self.streams)
        if name is None and len(names) == 1:
            return self.streams[names[0]]
        if not names:
            raise UserError("there are no streams yet")
        from difflib import get_close_matches  # Only a mistake needs it in memory.

        examples = (get_close_matches(name, names) if name else None) or names[:3]
        problem = "name a stream" if name is None else f"there is no stream {name!r}"
        raise UserError(f"{problem}; try {' or '.join(map(repr, examples))}, or see vigild status")

    def matching(self, pattern: str) -> list[str]:
        """The streams that a name or a pattern means. A stream's own name is never taken for a pattern."""
        names = {*self.streams, *self.set_aside, *self.nodes}
        if pattern in names or not is_pattern(pattern):
            return [pattern]
        if found := sorted(name for name in names if matches(name, pattern)):
            return found
        raise UserError(f"no stream matches {pattern!r}: see vigild status")

    def add_stream(self, name: str, detector: Detector | None = None) -> Stream:
        """A dormant stream comes back with what it knew."""
        if name in self._dormant and detector is None:
            try:
                detector = self.store.load_archived(name, **self.options.get(table_of(name), {}))
            except UserError as error:
                log.error("an archived stream starts anew", stream=name, error=str(error))
        self._dormant.pop(name, None)
        self.streams[name] = stream = self._load(name, detector)
        stream.close_incident()
        self._apply_silence(stream)
        self.saver.save_in_turn(stream)
        return stream

    def notes(self, name: str) -> dict[str, str] | None:
        """Those of a collector, or None if there is no such stream."""
        if stream := self.streams.get(name):
            return stream.notes
        return self._extras(name).notes if name in self._dormant else None

    def save(self, stream: Stream) -> None:
        """Commit a change that a user has made, or raise SaveError."""
        self.saver.commit(stream)

    def configure(self, settings: Settings) -> None:
        self._adopt(settings)
        self.situations.adopt_receivers()
        self.maintenance.configure(settings.silence, time.time())
        self.outbox.limit, self.history.limit = settings.limits.outbox, settings.limits.history
        for stream in self.streams.values():
            if options := self.options.get(stream.table):
                stream.detector.configure(**options)
                stream.note_warmup(options["warmup"])
            was_active, stream.active = stream.active, options is not None
            if stream.active != was_active:
                stream.seen = time.monotonic()
                if was_active:
                    self.let_go(stream)

    def let_go(self, stream: Stream) -> None:
        """Nothing would ever end the incident or the retained state of a stream whose table is gone."""
        self._close_incident(stream, "The stream is no longer in the settings.")
        if self.store.publishing:
            self.leftovers.add(stream.name)

    def review_silences(self) -> None:
        if self.maintenance.review(time.time()):
            for stream in self.streams.values():
                self._apply_silence(stream)

    def _apply_silence(self, stream: Stream) -> None:
        """An open incident is resolved, so that no pager rings on, and reopened if it outlasts this."""
        until, reason = self.maintenance.covering(stream.name)
        if until != stream.silenced_until:
            stream.silence(until)
            stream.save_soon()
        if until:
            self._close_incident(stream, silenced_summary(reason))

    def place(self, stream: Stream, *, silent: bool = False) -> Place:
        table = self.settings.streams.get(stream.table)
        device = stream.origin.device or device_of(stream.name)
        network, silenced = table is not None and table.source == "snmp", stream.silenced_until is not None
        place = Place(stream.table, device, stream.spacing, network, silenced=silenced)
        if not silent:
            return place
        now = time.monotonic()
        whole, crowd = self.census.silent_with(stream, now), self.census.in_crowd(stream, now)
        since = max(stream.seen, stream.unsilenced)  # What outlasts a silence begins anew at its end.
        return msgspec.structs.replace(place, silent_for=now - since, silent=whole, crowd=crowd)

    def raise_alerts(self, stream: Stream, alerts: Iterable[Alert], place: Place | None = None) -> None:
        """Take alerts from the stream's detector."""
        self._send(stream, stream.as_told(alerts), place)

    def _send(self, stream: Stream, alerts: Iterable[Alert], place: Place | None = None) -> None:
        tags = stream.origin.tags
        messages = [Message.of(alert, self.store.node, stream.name, tags=tags) for alert in alerts]
        self.dispatch.send(messages, place or self.place(stream), stream)

    def replace(self, stream: Stream, detector: Detector) -> None:
        """Archive what a stream has learned, and go on with another detector."""
        self.saver.commit()  # Fail before anything is announced.
        self._close_incident(stream, "The stream is being relearned.")
        detector.advance_ids(*stream.detector.next_ids)
        successor = Stream(stream.name, detector, stream.extras(), active=stream.active)
        successor.samples, successor.counts = stream.samples, stream.counts
        successor.close_incident()

        def swap(transaction: Transaction) -> None:
            transaction.archive(stream.name, stream.detector)
            transaction.save(stream.name, detector, msgspec.msgpack.encode(successor.extras()))

        self.saver.commit(also=swap)
        successor.reserved_ids = detector.next_ids
        self.streams[stream.name] = successor

    def remove(self, stream: Stream, fate: Fate) -> None:
        self.saver.commit(stream)  # Fail before anything is announced.
        self._close_incident(stream, FATES[fate])
        may_return = fate in ("dormant", "withdrawn")

        def delete(transaction: Transaction) -> None:
            if fate != "forgotten":
                transaction.archive(stream.name, stream.detector)
            transaction.remove(stream.name, keep_ids=fate != "forgotten", keep_extras=may_return)

        self._commit_removal(stream.name, delete, stream)
        del self.streams[stream.name]
        if may_return:
            self._dormant[stream.name] = None
            if len(self._dormant) > self.settings.limits.streams:  # The oldest now counts as retired.
                del self._dormant[next(iter(self._dormant))]

    def give_up(self, name: str) -> None:
        """Archive a stream that was set aside, which frees its name."""

        def delete(transaction: Transaction) -> None:
            transaction.archive_stored(name)
            transaction.remove(name, keep_ids=True)

        self._commit_removal(name, delete)
        del self.set_aside[name]
        # Only the history knows whether an incident is open.
        for last in [alert for alert in self.history.of(name) if alert.incident][-1:]:
            if last.in_open_incident:
                ending = Message.of(resolution(last.incident, FATES["retired"]), self.store.node, name)
                self.dispatch.send([ending], Place(table_of(name), name))

    def _commit_removal(self, name: str, delete: Callable[[Transaction], None], *streams: Stream) -> None:
        def also(transaction: Transaction) -> None:
            delete(transaction)
            transaction.mark_leftover(name, present=self.store.publishing)

        self.saver.commit(*streams, also=also)
        if self.store.publishing:
            self.leftovers.add(name)

    def _close_incident(self, stream: Stream, summary: str) -> None:
        """Nobody should stay paged for a detector that is gone."""
        if incident := stream.incident:
            stream.close_incident()
            self._send(stream, [resolution(incident, summary)])
