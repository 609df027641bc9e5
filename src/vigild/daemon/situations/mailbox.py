"""Reports that wait for one receiver, in order."""

import asyncio
import time

from vigild.daemon.records import Records
from vigild.daemon.situations.report import Report


class Mailbox:
    """Past its limit, the oldest report is dropped."""

    def __init__(self, records: Records[Report]) -> None:
        self.dropped = 0
        self._records = records
        self._filled = asyncio.Event()

    def __len__(self) -> int:
        return len(self._records)

    def put(self, report: Report, limit: int) -> None:
        """A report replaces one of the same situation and kind that still waits."""
        self._records[_key(report)] = report
        while len(self._records) > limit:
            del self._records[next(iter(self._records))]
            self.dropped += 1
        self._filled.set()

    async def first(self) -> Report:
        while not self._records:
            self._filled.clear()
            await self._filled.wait()
        return next(iter(self._records.values()))

    def remove(self, report: Report) -> None:
        if self._records.get(_key(report)) is report:
            del self._records[_key(report)]

    def oldest_age(self) -> float:
        return next((max(0.0, time.time() - each.time.timestamp()) for each in self._records.values()), 0.0)


def _key(report: Report) -> str:
    return f"{report.situation} {report.kind}"
