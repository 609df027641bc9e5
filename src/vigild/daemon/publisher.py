"""Sends the outbox and each stream's retained state to the broker."""

import asyncio
import logging
import time
from contextlib import suppress

import aiomqtt
import msgspec

from vigild.config.broker import BrokerSettings
from vigild.config.mqtt import LostError, shared_identifier
from vigild.daemon import topics
from vigild.daemon.alerts import Entry
from vigild.daemon.broker import StrictClient, cause_of, connected
from vigild.daemon.core import Daemon
from vigild.daemon.log import log
from vigild.daemon.message import shortened
from vigild.daemon.store import SaveError
from vigild.daemon.stream import Stream
from vigild.daemon.tasks import Backoff, first_to_end, paced

WINDOW = 16  # Streams with an alert in flight. One each keeps a stream's alerts in order.
RETRY_SECONDS = 2  # After a topic was denied.
SCORE_SECONDS = 10  # Between state messages that differ only in score and category.
STATES_PER_SECOND = 100  # Past 1,000 streams, this stretches the two times above.
STABLE_SECONDS = 10
RIVAL_SECONDS = 2 * Backoff.LONGEST  # A daemon with the same id would have been back by then.
RIVAL_CUTS = 3
REPEAT_SECONDS = 60  # For late subscribers, where the broker retains nothing.


async def publish(daemon: Daemon, settings: BrokerSettings, worker: str | None = None) -> None:
    """Stay connected until cancelled. A cluster's `worker` sends only the states of its streams."""
    node, health, backoff = daemon.settings.node, daemon.broker, Backoff()
    # With a fixed id, the broker ends a half-dead connection before its will can say "offline".
    identifier = settings.identifier(node) + (f"-{worker}" if worker else "")
    cut_short = 0  # Connections in a row that the broker accepted, and soon ended.
    while True:
        started = time.monotonic()
        try:
            async with connected(settings, identifier, topics.farewell(node, worker)) as client:
                health.connected = True
                if health.cause != "duplicate":
                    health.cause = health.problem = None
                limits = {"qos": client.qos, "retain": client.retains}
                daemon.throttle.log(
                    logging.INFO, "connected to the broker", broker=settings.address, **limits
                )
                await Session(daemon, settings, client, worker).run()
        except (aiomqtt.MqttError, OSError) as error:
            lasted = time.monotonic() - started
            if health.connected and lasted > STABLE_SECONDS:
                backoff.reset()
            cut_short = cut_short + 1 if isinstance(error, LostError) and lasted < RIVAL_SECONDS else 0
            cause, problem = cause_of(error), str(error)
            if cut_short >= RIVAL_CUTS and cause != "duplicate":  # Many brokers do not say why.
                cause = "duplicate"
                problem = f"the broker keeps ending the connection. Probably {shared_identifier(identifier)}"
            _report(daemon, cause, f"{settings.address}: {problem}")
        finally:
            health.connected = False
        await asyncio.sleep(backoff.pause())


def _report(daemon: Daemon, cause: str, problem: str) -> None:
    daemon.broker.cause, daemon.broker.problem = cause, problem
    daemon.broker.failures[cause] += 1
    waiting = len(daemon.outbox)
    daemon.throttle.log(logging.WARNING, "cannot publish", cause, cause=cause, error=problem, waiting=waiting)


class Shown(msgspec.Struct, gc=False):
    """A stream's last state message. `gist` is a hash of what must be told at once."""

    gist: int
    samples: int
    time: float


class Session:
    """What happens during one connection."""

    def __init__(
        self, daemon: Daemon, settings: BrokerSettings, client: StrictClient, worker: str | None
    ) -> None:
        self._worker = worker
        self._daemon = daemon
        self._settings = settings
        self._client = client
        self._node = daemon.settings.node
        self._status_topic, self._last_words = topics.farewell(self._node, worker)
        self._alerted: asyncio.Queue[None] = asyncio.Queue(1)  # Unlike an Event, it wakes only one sender.
        self._in_flight: set[str] = set()
        self._denied: dict[str, float] = {}  # Topics, and when to try them again.
        self._shown: dict[str, Shown] = {}
        self._started = time.monotonic()

    async def run(self) -> None:
        self._daemon.on_alert.append(self._wake)
        try:
            senders = [] if self._worker else [*[self._send_alerts] * WINDOW, self._send_situations]
            await first_to_end(self._client.lost(), *(send() for send in senders), self._send_states())
        except asyncio.CancelledError:
            with suppress(aiomqtt.MqttError, TimeoutError):  # A clean disconnection sends no will.
                async with asyncio.timeout(0.5):
                    await self._client.deliver(self._status_topic, self._last_words, retain=True)
            raise
        finally:
            self._daemon.on_alert.remove(self._wake)

    def _wake(self, _: object = None) -> None:
        if self._alerted.empty():
            self._alerted.put_nowait(None)

    async def _send(self, topic: str, payload: bytes, *, retain: bool = True) -> bool:
        if self._held(topic):
            return False
        if refusal := await self._client.deliver(topic, payload, retain=retain):
            self._denied[topic] = time.monotonic() + self._stretched(RETRY_SECONDS)
            _report(self._daemon, "denied", f"{self._settings.address} denied {topic}: {refusal}")
            return False
        self._denied.pop(topic, None)
        return True

    def _held(self, topic: str) -> bool:
        return self._denied.get(topic, 0) > time.monotonic()

    def _stretched(self, seconds: float) -> float:
        return seconds * max(1, len(self._daemon.streams) / (STATES_PER_SECOND * SCORE_SECONDS))

    def _alert_topic(self, entry: Entry) -> str:
        return topics.stream_topic(self._node, entry.stream, "alert")

    async def _send_alerts(self) -> None:
        """One of `WINDOW` senders, so that no alert waits for the broker's answer to another stream's."""
        while True:
            if entry := next(filter(self._is_ready, self._daemon.outbox.heads()), None):
                self._wake()
                await self._send_alert(entry)
            else:
                await self._alerted.get()

    def _is_ready(self, entry: Entry) -> bool:
        return entry.stream not in self._in_flight and not self._held(self._alert_topic(entry))

    async def _send_alert(self, entry: Entry) -> None:
        topic, payload = self._alert_topic(entry), entry.payload
        fitting = shortened(payload, self._client.room(topic))
        self._in_flight.add(entry.stream)
        # If a full outbox has merged another alert into this one meanwhile, it goes out again.
        if await self._send(topic, fitting, retain=False) and entry.payload is payload:
            self._daemon.outbox.remove(entry)
        self._in_flight.remove(entry.stream)

    async def _send_situations(self) -> None:
        topic, outbox = topics.situations_topic(self._node), self._daemon.situations.outbox
        while True:
            report = await outbox.first()
            self._daemon.dispatch.settle()
            if await self._send(topic, report.encoded(self._client.room(topic)), retain=False):
                outbox.delivered(report)
            else:
                await asyncio.sleep(RETRY_SECONDS)

    async def _send_states(self) -> None:
        online, repeated = False, time.monotonic()
        while True:
            if not self._client.retains and time.monotonic() - repeated > self._stretched(REPEAT_SECONDS):
                online, repeated, self._shown = False, time.monotonic(), {}
            online = online or await self._send(self._status_topic, b"online")
            async for name in paced(self._daemon.leftovers):
                await self._clear(name)
            async for stream in paced(self._daemon.active_streams()):
                if self._daemon.streams.get(stream.name) is stream:
                    await self._show(stream)
            self._review_denials()
            await asyncio.sleep(1)

    def _review_denials(self) -> None:
        if self._denied:
            self._wake()
            long_ago = time.monotonic() - self._stretched(SCORE_SECONDS)  # Nothing waits for these any more.
            self._denied = {topic: retry for topic, retry in self._denied.items() if retry > long_ago}
        elif self._daemon.broker.cause == "duplicate" and time.monotonic() - self._started < RIVAL_SECONDS:
            return
        elif self._daemon.broker.cause:
            self._daemon.broker.cause = self._daemon.broker.problem = None
            log.info("the broker accepts all topics again")

    def _discovery(self, name: str) -> dict[str, bytes]:
        if not self._settings.home_assistant:
            return {}
        return topics.discovery_messages(self._settings.home_assistant_prefix, self._node, name)

    async def _show(self, stream: Stream) -> None:
        status, now = stream.detector.status(), time.monotonic()
        gist = hash((status.warming_up, status.label, *stream.standing(status), stream.silenced_until))
        messages = {}
        if shown := self._shown.get(stream.name):
            stale = shown.samples != stream.samples and now - shown.time > self._stretched(SCORE_SECONDS)
            if gist == shown.gist and not stale:
                return
        else:
            messages = self._discovery(stream.name)
        samples = stream.samples
        messages[topics.stream_topic(self._node, stream.name, "state")] = topics.state_message(
            self._node, stream
        )
        if all([await self._send(topic, payload) for topic, payload in messages.items()]):
            self._shown[stream.name] = Shown(gist, samples, now)

    async def _clear(self, name: str) -> None:
        self._shown.pop(name, None)
        retained = [*self._discovery(name), topics.stream_topic(self._node, name, "state")]
        if all([await self._send(topic, b"") for topic in retained]):
            self._daemon.leftovers.discard(name)
            with suppress(SaveError):  # Clearing them again after a restart does no harm.
                self._daemon.saver.commit(
                    also=lambda transaction: transaction.mark_leftover(name, present=False)
                )
