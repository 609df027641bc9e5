"""Something that one worker at a time does: a partition, or the coordinating."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, suppress

from vigild.collectors.nats.connection import FAILURES, cause_of
from vigild.collectors.nats.reader import Stored, read
from vigild.daemon.cluster.journal import Journal
from vigild.daemon.cluster.link import Link
from vigild.daemon.cluster.member import Member
from vigild.daemon.tasks import Backoff

LONGEST_PAUSE = 2


class Duty:
    PATIENCE = 10  # Seconds that the servers may take to agree on a new leader.

    def __init__(self, name: str, member: Member, link: Link) -> None:
        self.name = name
        self.working = False  # It has its state, and has not failed.
        self._member, self._link = member, link
        self._journal = Journal(link, name, self.PATIENCE)
        self._leaving = False
        self._woken = asyncio.Event()

    async def run(self) -> None:
        """Return once it has left, or raise if the duty is lost. Either way the journal has the truth."""
        raise NotImplementedError

    def leave(self) -> None:
        self._leaving = True
        self._woken.set()

    async def _rest(self, seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._woken.wait()
        self._woken.clear()

    async def _batches(
        self, stream: str, subject: str | None, position: Callable[[], int]
    ) -> AsyncIterator[list[Stored]]:
        """Reading outlives the server that it began on."""
        backoff = Backoff(LONGEST_PAUSE)
        while True:
            try:
                async with aclosing(read(self._link.client, stream, subject, position())) as batches:
                    async for batch in batches:
                        backoff.reset()
                        yield batch
            except FAILURES as error:
                self._member.throttle.log(
                    logging.WARNING, "reading starts again", duty=self.name, error=cause_of(error)
                )
                await asyncio.sleep(backoff.pause())
