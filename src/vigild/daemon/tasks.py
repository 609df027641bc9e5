"""Helpers for tasks that share one event loop."""

import asyncio
import random
import threading
import time
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

TURN = 0.001  # Seconds that a task may keep the loop.
HOPS = 12  # Rounds of the loop that take a sample from its socket to an alert on the way out.
LONGEST_WAIT = 0.02  # Even an overloaded daemon must answer and save.


async def paced[T](items: Iterable[T]) -> AsyncIterator[T]:
    """Go through a copy of `items`, giving way to samples and alerts after each turn."""
    deadline = time.monotonic() + TURN
    for item in list(items):
        yield item
        if time.monotonic() > deadline:
            await give_way()
            deadline = time.monotonic() + TURN


async def give_way() -> None:
    """Wait for `HOPS` rounds in which others had little to do, so that no backlog of samples builds up."""
    hops, deadline = 0, time.monotonic() + LONGEST_WAIT
    while hops < HOPS and (start := time.monotonic()) < deadline:
        await asyncio.sleep(0)
        hops += time.monotonic() - start < TURN / 2


async def stop(*tasks: asyncio.Task[Any], seconds: float = 3) -> None:
    """Cancel tasks and wait for them, but not for ever."""
    # Repeated because a library's clean-up can swallow a cancellation.
    for _ in range(3):
        if running := [task for task in tasks if task.cancel()]:
            await asyncio.wait(running, timeout=seconds / 3)


async def first_to_end(*jobs: Coroutine[Any, Any, Any]) -> None:
    """Run jobs until one of them returns or raises, and do as it did."""
    tasks = [asyncio.create_task(job) for job in jobs]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        await stop(*tasks)
    done.pop().result()


class ThreadPerCall(ThreadPoolExecutor):
    """Runs the loop's blocking calls. A name lookup can hang for a minute and cannot be cancelled.

    In a pool, a few of them would hold up every other call, and the end of the process too.
    """

    def submit[T](self, function: Callable[..., T], /, *arguments: Any, **options: Any) -> Future[T]:
        future: Future[T] = Future()

        def call() -> None:
            try:
                future.set_result(function(*arguments, **options))
            except BaseException as error:
                future.set_exception(error)

        future.set_running_or_notify_cancel()
        threading.Thread(target=call, daemon=True).start()
        return future


class Backoff:
    """Pauses that double, with jitter so that a fleet does not come back all at once."""

    FIRST = 0.25
    LONGEST = 15.0

    def __init__(self, longest: float | None = None) -> None:
        self._pause, self._longest = self.FIRST, longest or self.LONGEST

    def reset(self) -> None:
        self._pause = self.FIRST

    def pause(self) -> float:
        pause, self._pause = self._pause, min(2 * self._pause, self._longest)
        return pause * random.uniform(0.7, 1)
