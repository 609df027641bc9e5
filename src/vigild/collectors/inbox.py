"""An MQTT subscription that reads ahead of its consumer, so that overload is counted here.

A broker discards messages for a slow reader without telling it.
"""

import asyncio
import time
from collections import deque
from collections.abc import Sequence
from typing import Any

import aiomqtt
from paho.mqtt.client import MQTTMessage
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties

from vigild.collectors.payloads import MAX_PAYLOAD
from vigild.collectors.protocol import Context
from vigild.config.broker import BrokerSettings
from vigild.config.mqtt import Client, make_client

MAX_BYTES = 32 << 20
OVERHEAD = 200  # what a waiting message takes besides its text
MAX_PACKET = 16 << 20
# Reading is given ten times the turns of processing.
READS = 1000
BATCH = 100
BATCH_BYTES = 1 << 16
BEHIND = 1.0

# A topic, a payload, the time of arrival, and whether the broker had retained it.
Message = tuple[str, bytes, float, bool]


class Inbox(Client):
    def __init__(self, *args: Any, context: Context, **options: Any) -> None:
        super().__init__(*args, **options)
        self._context = context
        self._messages: deque[Message] = deque()
        self._arrived = asyncio.Event()
        self._bytes = self._received = self._shed = 0
        self._caught_up = time.monotonic()
        self._client.disable_logger()

    async def listen(self, filters: Sequence[str]) -> None:
        # The session is clean, so QoS 1 would keep nothing more, and its window would slow the broker.
        for text in filters:
            (code,) = await self.subscribe(text, qos=0)
            if getattr(code, "is_failure", False):
                raise aiomqtt.MqttError(f"the broker refused the subscription to {text}: {code}")

    async def batch(self, wait: float) -> list[Message]:
        """The next few messages, or none after `wait` seconds. Raises once the connection has ended."""
        await asyncio.sleep(0)
        if not self._messages:
            if self._disconnected.done():
                raise aiomqtt.MqttError(
                    f"lost the connection to the broker: {self._disconnected.exception()}"
                )
            self._arrived.clear()
            timer = self._loop.call_later(wait, self._arrived.set)
            await self._arrived.wait()
            timer.cancel()
            self._caught_up = time.monotonic()
        self._read_ahead()
        if self._shed:
            self._context.dropped(
                "overload", "messages arrive faster than they are processed", None, self._shed
            )
            self._shed = 0
        batch: list[Message] = []
        least = self._bytes - BATCH_BYTES
        while self._messages and len(batch) < BATCH and self._bytes > least:
            batch.append(self._pop())
        return batch

    def _read_ahead(self) -> None:
        """Empty the socket. Left to itself, aiomqtt reads one message in each turn of the event loop."""
        for _ in range(READS):
            before = self._received
            self._client.loop_read()
            if self._received == before:
                self._caught_up = time.monotonic()
                return
        if time.monotonic() - self._caught_up > BEHIND:
            self._caught_up = time.monotonic()
            self._context.dropped(
                "unread", "messages arrive faster than they are read: the broker may drop some"
            )

    def _on_message(self, client: object, userdata: object, message: MQTTMessage) -> None:
        self._received += 1
        # One byte past the limit is enough for the parser to refuse it.
        topic, payload = message.topic, bytes(message.payload[: MAX_PAYLOAD + 1])
        self._messages.append((topic, payload, time.time(), message.retain))
        self._bytes += len(topic) + len(payload) + OVERHEAD
        while self._bytes > MAX_BYTES:
            self._pop()
            self._shed += 1
        self._arrived.set()

    def _pop(self) -> Message:
        message = self._messages.popleft()
        self._bytes -= len(message[0]) + len(message[1]) + OVERHEAD
        return message


def make_inbox(broker: BrokerSettings, context: Context) -> Inbox:
    properties = None
    if broker.version == "5":
        properties = Properties(PacketTypes.CONNECT)  # type: ignore[no-untyped-call]
        properties.MaximumPacketSize = MAX_PACKET
    inbox = make_client(broker, Inbox, context=context, properties=properties)
    assert isinstance(inbox, Inbox)
    return inbox
