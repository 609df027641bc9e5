"""A duty's state on the server, as a series of entries that only its owner can add to.

Each write names the write before it. A claim is a write too, so from then on the server refuses all that
the former owner sends, however long it has been frozen or cut off.
"""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import aclosing

import msgspec
from nats.errors import Error

from vigild.daemon import database
from vigild.daemon.cluster.link import Link


class Piece(msgspec.Struct, array_like=True):
    """An entry counts only once its last piece is written."""

    first: bool
    last: bool
    data: bytes
    format: int = database.VERSION


class Journal:
    def __init__(self, link: Link, duty: str, patience: float) -> None:
        """A write that gets no answer is tried again for `patience` seconds."""
        self.position = 0
        self._link, self._duty, self._patience = link, duty, patience
        self._writing = asyncio.Lock()

    async def claim(self) -> AsyncIterator[bytes]:
        """Shut the former owner out, and then read what it has left."""
        self.position, latest = await self._link.last(self._duty)
        if latest and msgspec.msgpack.decode(latest, type=Piece).format > database.VERSION:
            raise ConnectionError("a newer vigild has written this state: upgrade this worker")
        await self.confirm()
        entry: list[bytes] | None = None
        async with aclosing(self._link.through(self._duty, self.position)) as messages:
            async for data in messages:
                piece = msgspec.msgpack.decode(data, type=Piece)
                if piece.first:
                    entry = []
                if entry is not None:
                    entry.append(piece.data)
                    if piece.last and any(entry):
                        yield b"".join(entry)

    async def confirm(self) -> None:
        """Raise unless the duty is still ours."""
        await self.append(b"")

    async def append(self, entry: bytes) -> None:
        pieces = list(self._link.pieces(entry)) or [b""]
        async with self._writing:
            for index, data in enumerate(pieces):
                await self._write(msgspec.msgpack.encode(Piece(index == 0, index == len(pieces) - 1, data)))

    async def _write(self, data: bytes) -> None:
        deadline = time.monotonic() + self._patience
        while True:
            try:
                self.position = await self._link.append(self._duty, data, self.position)
                return
            except Error:  # If it was written after all, the next try is refused, which is safe.
                if time.monotonic() > deadline:
                    raise
                await asyncio.sleep(0.5)

    async def discard_through(self, position: int) -> None:
        await self._link.discard(self._duty, position + 1)
