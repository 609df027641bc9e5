"""An alert's way out: it is graded, placed in a situation, committed, and only then announced."""

import asyncio
import logging
import time
from collections.abc import Callable

import msgspec

from vigild.config.settings import Settings
from vigild.daemon.alerts import AlertQueue
from vigild.daemon.log import log
from vigild.daemon.message import Message, encode
from vigild.daemon.place import Place
from vigild.daemon.saver import Saver
from vigild.daemon.severity import graded
from vigild.daemon.situations.desk import Desk
from vigild.daemon.stream import Stream

LEVELS = {"info": logging.INFO, "warning": logging.WARNING, "critical": logging.ERROR}
# Past this many commits in a period, further alerts share one at the period's end.
BURST = 20
PERIOD = 0.1


class Dispatch:
    def __init__(
        self,
        saver: Saver,
        desk: Desk,
        outbox: AlertQueue,
        history: AlertQueue,
        settings: Callable[[], Settings],
    ) -> None:
        self.listeners: list[Callable[[Message], None]] = []
        self._saver, self._desk, self._settings = saver, desk, settings
        self._outbox, self._history = outbox, history
        self._uncommitted: list[Message] = []
        self._period_end, self._commits = 0.0, 0
        self._timer: asyncio.TimerHandle | None = None

    def send(
        self, alerts: list[Message], place: Place, stream: Stream | None = None, *, publish: bool = True
    ) -> None:
        """The alerts are committed together with `stream`, whose state caused them."""
        for alert in alerts:
            message = self._placed(alert, place)
            payload = self._record(message, stream)
            if publish and self._saver.store.publishing:
                self._outbox.add(message, payload)
            self._uncommitted.append(message)
        if stream:
            self._saver.include(stream)
        if self._timer:
            return
        if (now := time.monotonic()) > self._period_end:
            self._period_end, self._commits = now + PERIOD, 0
        self._commits += 1
        if self._commits > BURST and self._saver.store.running:
            self._timer = asyncio.get_running_loop().call_later(self._period_end - now, self.flush)
        else:
            self.flush()

    def _record(self, message: Message, stream: Stream | None) -> bytes:
        payload = encode(message)
        if stream:
            stream.count(message)
            if evidence := stream.testify(message):
                self._saver.evidence.put(stream.name, evidence)
        self._history.add(message, payload)
        return payload

    def _graded(self, alert: Message, place: Place) -> Message:
        if place.crowd and alert.kind == "no_data":
            alert = msgspec.structs.replace(alert, severity="critical")
        return msgspec.structs.replace(alert, severity=graded(alert, self._settings().severity, place.silent))

    def _placed(self, alert: Message, place: Place) -> Message:
        alert, situation = self._graded(alert, place), None
        if alert.in_open_incident:
            situation = self._desk.add(alert, place, self._settings().depends)
        elif alert.kind == "resolved":
            situation = self._desk.close(alert.stream, alert.incident, silenced=place.silenced)
        return msgspec.structs.replace(alert, situation=situation, place=place)

    def settle(self) -> None:
        """Commit now whatever waits for the period's end, so that a report of it may leave."""
        if self._timer:
            self.flush()

    def flush(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._period_end = time.monotonic() + PERIOD  # A storm lasts until a period has no alert.
        messages, self._uncommitted, self._timer = self._uncommitted, [], None
        self._saver.save()
        self._outbox.release()
        for message in messages:
            if self._saver.store.running:
                _log(message)
            for listener in self.listeners:
                listener(message)


def _log(message: Message) -> None:
    keys = "stream", "kind", "incident", "situation", "category", "summary"
    log.log(
        LEVELS[message.severity], "alert", **{key: getattr(message, key) for key in keys}, id=str(message.id)
    )
