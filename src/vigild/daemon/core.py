"""The streams and their alerts: what a daemon knows, whether it runs or a command has opened its state."""

import logging
import time
from collections.abc import Callable, Iterable
from difflib import get_close_matches

import msgspec

from vigild.config.settings import Settings
from vigild.daemon import database
from vigild.daemon.alerts import AlertQueue
from vigild.daemon.health import BrokerHealth, CollectorHealth
from vigild.daemon.log import Throttle, log
from vigild.daemon.message import Message, encode
from vigild.daemon.saver import Saver
from vigild.daemon.settings import detector_options
from vigild.daemon.store import Store, Transaction
from vigild.daemon.stream import Extras, Stream, table_of
from vigild.detection.detector import Detector
from vigild.detection.results import Alert
from vigild.errors import UserError

LEVELS = {"info": logging.INFO, "warning": logging.WARNING, "critical": logging.ERROR}


class Daemon:
    def __init__(self, settings: Settings, store: Store) -> None:
        self.store = store
        self._adopt(settings)
        self.settings_problem: str | None = None
        self.url: str | None = None
        self.collectors: dict[str, CollectorHealth] = {}
        self.broker = BrokerHealth()
        self.on_alert: list[Callable[[Message], None]] = []
        self.throttle = Throttle()
        self.leftovers = store.leftovers()
        limits = settings.limits
        try:
            self.streams = {name: self._load(name) for name in store.names()}
            self.outbox = AlertQueue(store.alerts("outbox"), limits.outbox)
            self.history = AlertQueue(store.alerts("history"), limits.history, spared=0.1)
        except (ValueError, TypeError) as error:
            raise database.damaged(store.path, error) from None
        self.saver = Saver(store, {"outbox": self.outbox, "history": self.history})

    def _adopt(self, settings: Settings) -> None:
        self.options = detector_options(settings)
        self.settings = settings
        # A command on a stopped daemon's state may lack its settings, and acts as that daemon last would.
        if self.store.running or self.store.node is None:
            self.store.node, self.store.publishing = settings.node, settings.mqtt is not None

    def _load(self, name: str, detector: Detector | None = None) -> Stream:
        options = self.options.get(table_of(name))
        saved = msgspec.msgpack.decode(data, type=Extras) if (data := self.store.extras(name)) else Extras()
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
        names = [stream.name for stream in self.active_streams()] or list(self.streams)
        if name is None and len(names) == 1:
            return self.streams[names[0]]
        if not names:
            raise UserError("there are no streams yet")
        examples = (get_close_matches(name, names) if name else None) or names[:3]
        problem = "name a stream" if name is None else f"there is no stream {name!r}"
        raise UserError(f"{problem}; try {' or '.join(map(repr, examples))}, or see vigild status")

    def add_stream(self, name: str, detector: Detector | None = None) -> Stream:
        self.streams[name] = stream = self._load(name, detector)
        self.saver.save(stream)
        return stream

    def save(self, stream: Stream) -> None:
        """Commit a change that a user has made, or raise SaveError."""
        self.saver.commit(stream)

    def configure(self, settings: Settings) -> None:
        self._adopt(settings)
        self.outbox.limit, self.history.limit = settings.limits.outbox, settings.limits.history
        for stream in self.streams.values():
            if options := self.options.get(stream.table):
                stream.detector.configure(**options)
                stream.note_warmup(options["warmup"])
            if not stream.active:
                stream.seen = time.monotonic()
            stream.active = options is not None

    def raise_alerts(self, stream: Stream, alerts: Iterable[Alert]) -> None:
        """Commit the alerts with the state that caused them. Only then can the publisher get its turn."""
        messages = [Message.of(alert, self.store.node, stream.name) for alert in alerts]
        for message in messages:
            payload = encode(message)
            stream.count(message)
            self.history.add(message, payload)
            if self.store.publishing:
                self.outbox.add(message, payload)
        self.saver.save(stream)
        for message in messages:
            if self.store.running:
                _log(message)
            for listener in self.on_alert:
                listener(message)

    def replace(self, stream: Stream, detector: Detector) -> None:
        """Archive what a stream has learned, and go on with another detector."""
        self._close_incident(stream, "The stream is being relearned.")
        detector.advance_ids(*stream.detector.next_ids)
        successor = Stream(stream.name, detector, stream.extras(), active=stream.active)
        successor.samples, successor.counts = stream.samples, stream.counts

        def swap(transaction: Transaction) -> None:
            transaction.archive(stream.name, stream.detector)
            transaction.save(stream.name, detector, msgspec.msgpack.encode(successor.extras()))

        self.saver.commit(also=swap)
        successor.reserved_ids = detector.next_ids
        self.streams[stream.name] = successor

    def remove(self, stream: Stream, *, archive: bool) -> None:
        self._close_incident(stream, "The stream was retired.")

        def delete(transaction: Transaction) -> None:
            if archive:
                transaction.archive(stream.name, stream.detector)
            transaction.remove(stream.name, keep_ids=archive)
            transaction.mark_leftover(stream.name, present=self.store.publishing)

        self.saver.commit(stream, also=delete)
        del self.streams[stream.name]
        if self.store.publishing:
            self.leftovers.add(stream.name)

    def _close_incident(self, stream: Stream, summary: str) -> None:
        """Nobody should stay paged for a detector that is gone."""
        self.saver.commit()  # Fail before anything is announced.
        if incident := stream.detector.status().incident:
            self.raise_alerts(stream, [Alert("resolved", incident, time.time(), None, "info", None, summary)])


def _log(message: Message) -> None:
    fields = {key: getattr(message, key) for key in ("stream", "kind", "incident", "category", "summary")}
    log.log(LEVELS[message.severity], "alert", **fields, id=str(message.id))
