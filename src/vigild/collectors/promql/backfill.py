"""Give a polled table's new streams their history before they go live.

It is read between polls, so that the other streams are watched meanwhile. Streams that appear together
share one reading, and those that appear during it wait for the next.
"""

import time
from collections.abc import AsyncIterator, Callable
from typing import Protocol

from vigild.collectors.protocol import Context, Sample
from vigild.collectors.shared.polling.series import Point, Polls


class History(Protocol):
    def left(self, end: float) -> int: ...
    async def next(self, end: float) -> list[tuple[float, list[Point]]]: ...


class Backfill:
    def __init__(
        self, since: Callable[[float], History], seconds: float, context: Context, polls: Polls
    ) -> None:
        self._since, self._context, self._polls = since, context, polls
        self._seconds = 0 if context.bookmark is None else seconds  # A trial shows only the present.
        self._history: History | None = None
        self._waiting: set[str] = set()
        self._filling: set[str] = set()
        self._live: set[str] = set()

    def live(self, points: list[Point]) -> list[Point]:
        """The points of a poll that can be learned now."""
        if not self._seconds:
            return points
        present = {stream for stream, *_ in points}
        self._live &= present
        for stream in present - self._live - self._waiting - self._filling:
            (self._waiting if self._context.recall(stream) is None else self._live).add(stream)
        return [point for point in points if point[0] in self._live]

    async def samples(self, until: float) -> AsyncIterator[Sample]:
        """At least one page if any is due, and more until that time."""
        if self._waiting and not self._history:
            self._filling, self._waiting = self._waiting, set()
            self._history = self._since(time.time() - self._seconds)
        while history := self._history:
            now = time.time()
            try:
                page = await history.next(now)
            except ConnectionError as error:
                self._context.dropped(
                    "unread", f"new streams go on without the rest of their history: {error}"
                )
                self._end()
                return
            self._context.alive()
            for moment, points in page:
                for sample in self._polls.samples(
                    [each for each in points if each[0] in self._filling], moment
                ):
                    sample.past = True
                    yield sample
            if not history.left(now):
                self._end()
            if time.time() > until:
                return

    def _end(self) -> None:
        self._live |= self._filling
        self._history, self._filling = None, set()
