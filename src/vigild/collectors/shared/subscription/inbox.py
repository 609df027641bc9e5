# cython: boundscheck=True, wraparound=True, cdivision=False, infer_types=False
"""A table's MQTT messages: each once, and none lost while the daemon is away.

It reads ahead of its consumer, so that overload is counted here: a broker discards messages for a slow
reader without telling it. A message is acknowledged only once it has been judged.
"""

import asyncio
import time
from collections import defaultdict, deque
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from secrets import token_hex
from zlib import crc32

from aiomqtt import MqttError
from paho.mqtt.client import topic_matches_sub

from vigild.collectors.protocol import Context
from vigild.collectors.shared.subscription.backlog import Backlog
from vigild.collectors.shared.subscription.filters import apart
from vigild.collectors.shared.subscription.frames import Delivery, Message
from vigild.collectors.shared.subscription.subscriber import Subscriber, session_options
from vigild.config.broker import BrokerSettings
from vigild.config.mqtt import make_client

MAX_BYTES = 128 << 20  # Enough for what 10,000 sensors send while their streams are being made.
OVERHEAD = 250  # What a waiting message takes besides its text.
BATCH = 100
BATCH_BYTES = 1 << 16
RECEIPTS = 1000  # The latest messages, whose acknowledgement may not have reached the broker.
STALL = 2.0
MOST_TOPICS = 1 << 15


class Inbox:
    """Each group of filters has a connection. A topic belongs to the first group that matches it."""

    def __init__(self, groups: list[list[str]], receipts: list[int], context: Context) -> None:
        self._context = context
        self._receipts = receipts
        self._groups = groups
        self._group_of: dict[bytes, int | None] = {}
        self._subscribers: dict[Subscriber, int] = {}
        self._waiting: deque[tuple[Subscriber, Delivery]] = deque()
        self._taken: defaultdict[Subscriber, list[int]] = defaultdict(list)
        self._arrived = asyncio.Event()
        self._bytes = 0
        self._batched = time.monotonic()
        self._backlog: Backlog | None = None

    @property
    def late(self) -> bool:
        """Whether the present messages may have waited at the broker, for a time that it does not tell."""
        return self._backlog is not None

    def subscriber(self, broker: BrokerSettings, identifier: str, *, lasting: bool) -> Subscriber:
        """For the next group."""
        options = session_options(broker, lasting=lasting)
        subscriber = make_client(
            broker, Subscriber, identifier=identifier, context=self._context, keep=self._keep, **options
        )
        self._subscribers[subscriber] = len(self._subscribers)
        return subscriber

    def expect_backlog(self) -> None:
        """Call this when all that the broker sends unasked has arrived."""
        self._backlog = self._backlog or Backlog(self._context)
        self._backlog.check_length(sum(not delivery[0][3] for _, delivery in self._waiting))

    async def batch(self, wait: float) -> Iterator[Message]:
        """The next few messages, or none after `wait` seconds. Raises once a connection has ended."""
        self.acknowledge()
        await (asyncio.sleep(0) if self._waiting else self._wait(wait))
        now = time.monotonic()
        if now - self._batched > wait + STALL:
            self.expect_backlog()
        self._batched = now
        self._context.behind(time.time() - self._waiting[0][1][0][2] if self._waiting else 0)
        return self._take()

    def acknowledge(self) -> None:
        for subscriber, numbers in self._taken.items():
            subscriber.acknowledge(numbers)
        self._taken.clear()
        del self._receipts[:-RECEIPTS]

    async def _wait(self, seconds: float) -> None:
        for subscriber in self._subscribers:
            if subscriber.ending.done():
                raise subscriber.ending.result()
        self._arrived.clear()
        timer = asyncio.get_running_loop().call_later(seconds, self._arrived.set)
        await self._arrived.wait()
        timer.cancel()
        if self._backlog and (not self._waiting or self._backlog.is_overdue()):
            self._backlog.check_length()
            self._backlog = None

    def _take(self) -> Iterator[Message]:
        least = self._bytes - BATCH_BYTES
        for _ in range(BATCH):
            if not self._waiting or self._bytes <= least:
                return
            subscriber, (message, number, again) = self._pop()
            if number and self._is_repeat(message, number, again):
                continue
            if self._group(message[0]) != self._subscribers[subscriber]:
                continue
            if not self._backlog or self._backlog.admits(message):
                yield message

    def _group(self, topic: bytes) -> int | None:
        try:
            return self._group_of[topic]
        except KeyError:
            if len(self._group_of) == MOST_TOPICS:
                self._group_of.clear()
            return self._group_of.setdefault(topic, _group_of(self._groups, topic))

    def _is_repeat(self, message: Message, number: int, again: bool) -> bool:
        receipt = crc32(message[1], crc32(message[0], number))
        repeat = again and receipt in self._receipts
        self._receipts.append(receipt)
        return repeat

    def _keep(self, subscriber: Subscriber, deliveries: list[Delivery]) -> None:
        for delivery in deliveries:
            self._waiting.append((subscriber, delivery))
            self._bytes += _size(delivery[0])
        waiting = len(self._waiting)
        while self._bytes > MAX_BYTES:
            self._pop()
        if shed := waiting - len(self._waiting):
            self._context.dropped("overload", "messages arrive faster than they are processed", count=shed)
        if deliveries:
            self._arrived.set()

    def _pop(self) -> tuple[Subscriber, Delivery]:
        subscriber, (message, number, _) = entry = self._waiting.popleft()
        self._bytes -= _size(message)
        if number:
            self._taken[subscriber].append(number)
        return entry


def _size(message: Message) -> int:
    topic, payload, _, _ = message
    return len(topic) + len(payload) + OVERHEAD


def _group_of(groups: list[list[str]], topic: bytes) -> int | None:
    """None for what a session still holds of a former filter."""
    name = topic.decode(errors="replace")
    for index, group in enumerate(groups):
        if any(topic_matches_sub(text, name) for text in group):
            return index
    return None


@asynccontextmanager
async def open_inbox(
    broker: BrokerSettings, identifier: str, filters: Sequence[str], context: Context
) -> AsyncIterator[Inbox]:
    lasting = context.bookmark is not None
    bookmark = {} if context.bookmark is None else context.bookmark
    if not lasting:
        identifier += f"-check-{token_hex(2)}"
    groups, sessions = apart(filters), {}
    inbox = Inbox(groups, bookmark.setdefault("receipts", []), context)
    async with AsyncExitStack() as stack:
        for index, group in enumerate(groups):
            name = f"{identifier}-{index + 1}" if index else identifier
            subscriber = await stack.enter_async_context(inbox.subscriber(broker, name, lasting=lasting))
            session = f"{name}@{broker.address}"
            former = bookmark.get("sessions", {}).get(session, [])
            await subscriber.listen(group, former)
            if subscriber.resumed:
                inbox.expect_backlog()
            elif former:
                context.dropped(
                    "unread", "the broker has not kept the session, or any message sent meanwhile"
                )
            sessions[session] = group
        bookmark["sessions"] = sessions
        stack.callback(inbox.acknowledge)
        yield inbox


@asynccontextmanager
async def subscribed(
    own: BrokerSettings | None, filters: Sequence[str], context: Context
) -> AsyncIterator[Inbox]:
    """A table's inbox, at its `own` broker or else at the daemon's."""
    broker = own or context.broker
    if broker is None:
        raise ValueError(f"no broker: add an [mqtt] table, or [streams.{context.name}.broker]")
    identifier = (own and own.client_id) or f"{broker.identifier(context.node)}-{context.name}"
    try:
        async with open_inbox(broker, identifier, filters, context) as inbox:
            yield inbox
    except MqttError as error:
        raise ConnectionError(f"{broker.address}: {error}") from None
