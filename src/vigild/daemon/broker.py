"""A connection that keeps to the broker's limits, and says when and why a message was not accepted."""

import asyncio
import math
import socket
import ssl
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from secrets import token_hex
from typing import Any, NoReturn, Self

import aiomqtt
from aiomqtt.exceptions import MqttConnectError
from paho.mqtt.enums import MQTTErrorCode
from paho.mqtt.reasoncodes import ReasonCode

from vigild.config.broker import BrokerSettings
from vigild.config.mqtt import Client, HungUpError, TakenOverError, VersionError, make_client
from vigild.daemon.topics import farewell

# QoS and retention, from the best to the least. A broker refuses a will that asks for more than it has.
WILLS = ((1, True), (1, False), (0, True), (0, False))
UNSUPPORTED = (0x9A, 0x9B)  # Retention, QoS.
PACKET_OVERHEAD = 9  # The most that a PUBLISH takes besides its topic and payload, up to 2 MiB.
LEAST_PACKET = 512  # Enough for the barest alert.


class StrictClient(Client):
    """aiomqtt's own `publish` takes a refusal for success, and waits for a broker that is gone."""

    def __init__(self, *arguments: Any, will: aiomqtt.Will, **options: Any) -> None:
        super().__init__(*arguments, will=will, **options)
        self.qos, self.retains = will.qos, will.retain
        self.largest_packet: float = math.inf
        self._answers: dict[int, asyncio.Future[ReasonCode]] = {}
        self._client.on_publish = self._answered
        self._write = self._client.loop_write
        self._client.loop_write = self._write_together  # type: ignore[method-assign]

    async def __aenter__(self) -> Self:
        await super().__aenter__()
        self.qos = min(self.qos, getattr(self.terms, "MaximumQoS", 1))
        self.retains = self.retains and bool(getattr(self.terms, "RetainAvailable", True))
        self.largest_packet = getattr(self.terms, "MaximumPacketSize", math.inf)
        self._quota = asyncio.Semaphore(getattr(self.terms, "ReceiveMaximum", 0xFFFF))
        return self

    def room(self, topic: str) -> float:
        """For a payload, in bytes."""
        return self.largest_packet - PACKET_OVERHEAD - len(topic.encode())

    def _write_together(self) -> MQTTErrorCode:
        """The library sends each packet apart, which in a storm wakes the broker for every alert."""
        link = self._client.socket()
        if len(self._client._out_packet) < 2 or not isinstance(link, socket.socket):
            return self._write()
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_CORK, 1)
        try:
            return self._write()
        finally:
            with suppress(OSError):  # A write that fails closes the socket.
                link.setsockopt(socket.IPPROTO_TCP, socket.TCP_CORK, 0)

    def _answered(self, _client: Any, _data: Any, number: int, code: ReasonCode, _properties: Any) -> None:
        if answer := self._answers.pop(number, None):
            self._quota.release()
            if not answer.done():
                answer.set_result(code)

    async def deliver(self, topic: str, payload: bytes, *, retain: bool) -> str | None:
        """Publish, and return the reason if the broker refuses, or would."""
        if len(payload) > self.room(topic):
            return f"it takes packets of at most {self.largest_packet} bytes"
        await self._quota.acquire()
        number = self._client.publish(topic, payload, self.qos, retain and self.retains).mid
        self._answers[number] = answer = self._loop.create_future()
        try:
            async with asyncio.timeout(self.timeout):
                code = await answer
        except TimeoutError:
            raise aiomqtt.MqttError("Operation timed out") from None
        if (
            not self.qos
        ):  # Nothing answers the message, but an answer to a later packet shows that it arrived.
            await self.unsubscribe(topic)
        return str(code) if code.is_failure else None

    async def lost(self) -> NoReturn:
        raise await asyncio.shield(self.ending)


@asynccontextmanager
async def connected(
    settings: BrokerSettings, identifier: str, last_words: tuple[str, bytes], **options: Any
) -> AsyncIterator[StrictClient]:
    """Connect with the best last will that the broker takes."""
    async with AsyncExitStack() as stack:
        for qos, retain in WILLS:
            will = aiomqtt.Will(*last_words, qos, retain)
            client = make_client(settings, StrictClient, identifier=identifier, will=will, **options)
            try:
                await stack.enter_async_context(client)
                break
            except aiomqtt.MqttError as error:
                if (qos, retain) == WILLS[-1] or not _asked_too_much(error, settings):
                    raise
        yield client


def _asked_too_much(error: aiomqtt.MqttError, settings: BrokerSettings) -> bool:
    if isinstance(error, MqttConnectError):
        return error.rc in UNSUPPORTED
    return isinstance(error, HungUpError) and settings.version == "3.1.1"  # It has no other way to say so.


async def try_broker(settings: BrokerSettings, node: str, wait: float) -> str | None:
    """Connect as the daemon does, but under an id that does not displace it. Say what is wrong."""
    identifier = f"{settings.identifier(node)}-check-{token_hex(2)}"
    try:
        async with connected(settings, identifier, farewell(node), timeout=wait) as client:
            if client.largest_packet < LEAST_PACKET:
                return f"it takes packets of at most {client.largest_packet} bytes, too few for an alert"
    except (OSError, aiomqtt.MqttError) as error:
        return str(error)
    return None


def cause_of(error: Exception) -> str:
    """One of `health.BROKER_CAUSES`."""
    if isinstance(error, TakenOverError):
        return "duplicate"
    if isinstance(error, MqttConnectError | HungUpError | VersionError):
        return "refused"
    if not isinstance(error, aiomqtt.MqttError):
        return "credentials"
    if isinstance(error.__context__, ssl.SSLError):
        return "tls"
    return "timeout" if isinstance(error.__context__, TimeoutError) else "unreachable"
