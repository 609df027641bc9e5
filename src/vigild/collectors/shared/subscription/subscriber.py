"""One connection to an MQTT broker, which hands over messages in bulk and acknowledges them when told."""

import socket
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from operator import itemgetter
from typing import Any

import aiomqtt
from paho.mqtt.client import PUBACK
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties

from vigild.collectors.protocol import Context
from vigild.collectors.shared.messages.payloads import TOO_LARGE
from vigild.collectors.shared.subscription.frames import Delivery, Frames
from vigild.config.broker import BrokerSettings
from vigild.config.mqtt import Client

CHUNK = 1 << 16
TURN_BYTES = 1 << 20
BEHIND = 1.0
BUSY, HECTIC = 1500, 8000  # Messages a second at which rests begin, and are longest.
LONGEST_REST = 0.01  # Seconds.
SESSION_SECONDS = 7 * 86_400
NUMBER = itemgetter(1)  # Of a delivery that must be acknowledged.


def session_options(broker: BrokerSettings, *, lasting: bool) -> dict[str, Any]:
    if broker.version == "3.1.1":
        return {"clean_session": not lasting}
    properties = Properties(PacketTypes.CONNECT)  # type: ignore[no-untyped-call]
    properties.SessionExpiryInterval = SESSION_SECONDS if lasting else 0
    # Otherwise Mosquitto sends 20 ahead of our acknowledgements, and drops what its queue cannot hold.
    properties.ReceiveMaximum = 0xFFFF
    return {"clean_start": not lasting, "properties": properties}


class Subscriber(Client):
    def __init__(
        self,
        *args: Any,
        context: Context,
        keep: Callable[[Subscriber, list[Delivery]], None],
        **options: Any,
    ) -> None:
        super().__init__(*args, **options)
        self._context = context
        self._keep = keep
        self._frames = Frames(properties=options["protocol"] == aiomqtt.ProtocolVersion.V5)
        self._caught_up = time.monotonic()
        self._resting = False
        self._receive = self._client._sock_recv
        self._client._sock_recv = self._sift  # type: ignore[method-assign]

    async def listen(self, filters: Sequence[str], former: Sequence[str]) -> None:
        """A session that was resumed still has its `former` filters."""
        if self.resumed and (gone := [text for text in former if text not in filters]):
            await self.unsubscribe(gone)
        for text in filters:
            (code,) = await self.subscribe(text, qos=1)
            if getattr(code, "is_failure", False):
                raise aiomqtt.MqttError(f"the subscription to {text} was refused: {code}")

    def acknowledge(self, numbers: Iterable[int]) -> None:
        """In one write, where the library would make one for each."""
        packets = b"".join([b"\x40\x02" + number.to_bytes(2) for number in numbers if number])
        if packets and not self._disconnected.done():
            self._client._packet_queue(PUBACK, packets, 0, 1)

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
        taken, count, awaited = 0, 0, False
        while taken < TURN_BYTES:
            try:
                chunk = self._receive(CHUNK)
            except BlockingIOError:
                before, self._caught_up = self._caught_up, time.monotonic()
                if not awaited:  # Two messages that happen to come together make no high rate.
                    self._rest(count / max(self._caught_up - before, LONGEST_REST / 10))
                return True
            if not chunk:
                return False
            taken += len(chunk)
            deliveries, too_large = self._frames.feed(chunk, time.time())
            self._keep(self, deliveries)
            count, awaited = count + len(deliveries), awaited or any(map(NUMBER, deliveries))
            if too_large:
                self._context.dropped("too_large", f"a message is {TOO_LARGE}", count=len(too_large))
                self.acknowledge(too_large)
        if time.monotonic() - self._caught_up > BEHIND:
            self._caught_up = time.monotonic()
            self._context.dropped(
                "unread", "messages have waited unread, so the broker may have dropped some"
            )
        return True

    def _rest(self, rate: float) -> None:
        """Let busy traffic gather, since waking up costs as much as ten messages.

        This is not for messages that await an acknowledgement, of which a broker may send only a few ahead.
        """
        if rate > BUSY and not self._resting:
            self._wake_for(CHUNK)
            self._loop.call_later(LONGEST_REST * min(rate / HECTIC, 1), self._wake_for, 1)

    def _wake_for(self, size: int) -> None:
        self._resting = size > 1
        link: Any = self._client.socket()  # A WebSocket wraps the real one.
        with suppress(OSError, AttributeError):  # It may have been closed meanwhile.
            getattr(link, "_socket", link).setsockopt(socket.SOL_SOCKET, socket.SO_RCVLOWAT, size)
