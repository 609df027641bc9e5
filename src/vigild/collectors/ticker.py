"""The pace of collectors that poll."""

import asyncio
from collections.abc import AsyncIterator
from time import monotonic


async def ticks(interval: float) -> AsyncIterator[None]:
    """Tick at once and then every `interval` seconds, without drift.

    Missed ticks are skipped. So is one that would follow too soon on a late one, as rates would be noisy.
    """
    due = monotonic()
    while True:
        ticked = monotonic()
        yield
        earliest = max(monotonic(), ticked + interval / 2)
        due += ((earliest - due) // interval + 1) * interval
        await asyncio.sleep(due - monotonic())
