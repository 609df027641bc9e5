"""What a cluster keeps on the server, and under which names."""

from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing

from nats.aio.client import Client
from nats.js.api import Header
from nats.js.errors import APIError, NotFoundError

from vigild.collectors.nats.connection import TIMEOUT, ensure_stream, token
from vigild.collectors.nats.reader import read

AT_ONCE = 2  # Pieces of a key. Beats share the connection, and must not wait behind many.
WRONG_SEQUENCE = 10071
ALERT_SECONDS = 7 * 86_400


class OvertakenError(ConnectionError):
    pass


class Link:
    def __init__(self, client: Client, node: str) -> None:
        self.client = client
        self.jetstream = client.jetstream(timeout=TIMEOUT)
        self._node = token(node)
        self.state, self.alerts = f"vigild-state-{self._node}", f"vigild-alerts-{self._node}"

    def subject(self, *words: str) -> str:
        return ".".join(("vigild", self._node, *words))

    async def prepare(self) -> None:
        await ensure_stream(self.client, self.state, [self.subject("state", "*")])
        await ensure_stream(self.client, self.alerts, [self.subject("alerts")], max_age=ALERT_SECONDS)

    def pieces(self, data: bytes) -> Iterator[bytes]:
        """Each fits in a message, also when the server hands it back in Base64."""
        size = self.client.max_payload // 2
        return (data[start : start + size] for start in range(0, len(data), size))

    async def last(self, key: str) -> tuple[int, bytes]:
        """The position and the data of a key's latest message, or 0 and nothing."""
        try:
            message = await self.jetstream.get_last_msg(self.state, self._subject_of(key))
        except NotFoundError:
            return 0, b""
        return message.seq or 0, message.data or b""

    async def through(self, key: str, position: int) -> AsyncGenerator[bytes]:
        """The data of a key's messages, up to the one at `position`."""
        async with aclosing(read(self.client, self.state, self._subject_of(key), 0, AT_ONCE)) as batches:
            async for batch in batches:
                for message in batch:
                    yield message.payload
                    if message.position >= position:
                        return

    async def append(self, key: str, data: bytes, after: int) -> int:
        """The server refuses it unless the key's latest message is still the one at `after`."""
        headers = {Header.EXPECTED_LAST_SUBJECT_SEQUENCE.value: str(after)}
        try:
            return (await self.jetstream.publish(self._subject_of(key), data, headers=headers)).seq
        except APIError as error:
            if error.err_code == WRONG_SEQUENCE:
                raise OvertakenError("another worker has written first") from None
            raise

    async def discard(self, key: str, before: int) -> None:
        await self.jetstream.purge_stream(self.state, before, self._subject_of(key))

    def _subject_of(self, key: str) -> str:
        return self.subject("state", token(key))
