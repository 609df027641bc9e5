"""The silences that commands have made, which all workers share."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress

import msgspec

from vigild.daemon.cluster.link import Link, OvertakenError
from vigild.daemon.core import Daemon
from vigild.daemon.maintenance import Silence

KEY = "silences"
Silences = Mapping[str, Silence]


class SharedSilences:
    def __init__(self, daemon: Daemon) -> None:
        self._daemon = daemon
        self._agreed: Silences = {}
        self._busy = asyncio.Lock()

    async def exchange(self, link: Link) -> None:
        """Add this worker's changes to the shared ones, and take on those of the others."""
        async with self._busy:
            while True:
                with suppress(OvertakenError):
                    return await self._exchange(link)

    async def _exchange(self, link: Link) -> None:
        maintenance = self._daemon.maintenance
        ours = maintenance.commanded()
        position, data = await link.last(KEY)
        shared = msgspec.msgpack.decode(data, type=dict[str, Silence]) if data else {}
        merged = _changed(shared, self._agreed, ours)
        if merged != shared:
            await link.discard(KEY, await link.append(KEY, msgspec.msgpack.encode(merged), position))
        self._agreed = merged
        maintenance.adopt(_changed(merged, ours, maintenance.commanded()))  # A command may have come since.
        self._daemon.review_silences()


def _changed(silences: Silences, before: Silences, after: Silences) -> Silences:
    """`silences`, with the changes that lead from `before` to `after`."""
    kept = {key: each for key, each in silences.items() if key in after or each != before.get(key)}
    return kept | {key: each for key, each in after.items() if each != before.get(key)}
