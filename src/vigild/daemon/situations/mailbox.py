"""Reports that wait for one receiver, in order."""

import asyncio
import time
from collections import Counter

from vigild.daemon.records import Records
from vigild.daemon.situations.report import Report


class Mailbox:
    """Past its limit, the oldest report is dropped."""

    def __init__(self, records: Records[Report]) -> None:
        self.counts = Counter({"delivered": 0, "failed": 0, "dropped": 0})
        self.problem: str | None = None
        self._records = records
        self._filled = asyncio.Event()

    def __len__(self) -> int:
        return len(self._records)

    def put(self, report: Report, limit: int) -> None:
        """A report replaces one of the same situation and kind that still waits."""
        self._records[_key(report)] = report
        while len(self._records) > limit:
            del self._records[next(iter(self._records))]
            self.counts["dropped"] += 1
        self._filled.set()

    async def first(self) -> Report:
        while not self._records:
            self._filled.clear()
            await self._filled.wait()
        return next(iter(self._records.values()))

    def delivered(self, report: Report) -> None:
        self.counts["delivered"] += 1
        self.problem = None
        if self._records.get(_key(report)) is report:
            del self._records[_key(report)]

    def failed(self, report: Report, problem: str) -> None:
        """Its situation goes to the back, in case the receiver refuses only that one."""
        self.counts["failed"] += 1
        self.problem = problem
        for key in [key for key, each in self._records.items() if each.situation == report.situation]:
            self._records[key] = self._records.pop(key)

    def oldest_age(self) -> float:
        now = time.time()
        return now - min([now, *(report.time.timestamp() for report in self._records.values())])


def _key(report: Report) -> str:
    return f"{report.situation} {report.kind}"
