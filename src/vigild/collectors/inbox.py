"""An MQTT subscription that reads ahead of its consumer, so that overload is counted here.

A broker discards messages for a slow reader without telling it.
"""

import asyncio
import time
from collections import deque
from collections.abc import Sequence
from typing import Any

import aiomqtt

from vigild.collectors.frames import Frames, Message
from vigild.collectors.payloads import TOO_LARGE
from vigild.collectors.protocol import Context
from vigild.config.broker import BrokerSettings
from vigild.config.mqtt import Client, make_client

MAX_BYTES = 32 << 20
OVERHEAD = 150  # What a waiting message takes besides its text.
CHUNK = 1 << 16
TURN_BYTES = 1 << 20
BATCH = 100
BATCH_BYTES = 1 << 16
BEHIND = 1.0


class Inbox(Client):
    def __init__(self, *args: Any, context: Context, **options: Any) -> None:
        super().__init__(*args, **options)
        self._context = context
        self._frames = Frames(properties=options["protocol"] == aiomqtt.ProtocolVersion.V5)
        self._messages: deque[Message] = deque()
        self._arrived = asyncio.Event()
        self._bytes = 0
        self._caught_up = time.monotonic()
        self._receive = self._client._sock_recv
        self._client._sock_recv = self._sift  # type: ignore[method-assign]

    async def listen(self, filters: Sequence[str]) -> None:
        # The session is clean, so QoS 1 would keep nothing more. Every message now comes at QoS 0.
        for text in filters:
            (code,) = await self.subscribe(text, qos=0)
            if getattr(code, "is_failure", False):
                raise aiomqtt.MqttError(f"the subscription to {text} was refused: {code}")

    async def batch(self, wait: float) -> list[Message]:
        """The next few messages, or none after `wait` seconds. Raises once the connection has ended."""
        await asyncio.sleep(0)
        if not self._messages:
            if self._disconnected.done():
                raise aiomqtt.MqttError(f"the connection was lost: {self._disconnected.exception()}")
            self._arrived.clear()
            self._caught_up = time.monotonic()
            timer = self._loop.call_later(wait, self._arrived.set)
            await self._arrived.wait()
            timer.cancel()
        batch: list[Message] = []
        least = self._bytes - BATCH_BYTES
        while self._messages and len(batch) < BATCH and self._bytes > least:
            batch.append(self._pop())
        return batch

    def _sift(self, bufsize: int) -> bytes:
        """Stands between the library and its socket, and passes on all but the messages."""
        others = self._frames.others
        if not others:
            still_open = self._read()
            if still_open and not others:
                raise BlockingIOError
        data = bytes(others[:bufsize])
        del others[:bufsize]
        if others:  # The socket no longer shows that there is more.
            self._loop.call_soon(self._client.loop_read)
        return data

    def _read(self) -> bool:
        """Empty the socket, and say whether it is still open."""
        taken = 0
        while taken < TURN_BYTES:
            try:
                chunk = self._receive(CHUNK)
            except BlockingIOError:
                self._caught_up = time.monotonic()
                return True
            if not chunk:
                return False
            taken += len(chunk)
            self._keep(*self._frames.feed(chunk, time.time()))
        if time.monotonic() - self._caught_up > BEHIND:
            self._caught_up = time.monotonic()
            self._context.dropped(
                "unread", "messages have waited unread, so the broker may have dropped some"
            )
        return True

    def _keep(self, messages: list[Message], too_large: int) -> None:
        if too_large:
            self._context.dropped("too_large", f"a message is {TOO_LARGE}", count=too_large)
        self._messages += messages
        self._bytes += sum(len(message[0]) + len(message[1]) + OVERHEAD for message in messages)
        waiting = len(self._messages)
        while self._bytes > MAX_BYTES:
            self._pop()
        if shed := waiting - len(self._messages):
            self._context.dropped("overload", "messages arrive faster than they are processed", count=shed)
        if messages:
            self._arrived.set()

    def _pop(self) -> Message:
        message = self._messages.popleft()
        self._bytes -= len(message[0]) + len(message[1]) + OVERHEAD
        return message


def make_inbox(broker: BrokerSettings, context: Context) -> Inbox:
    inbox = make_client(broker, Inbox, context=context)
    assert isinstance(inbox, Inbox)
    return inbox
