"""Processes that help with a replay, and end with it."""

import os
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context, parent_process
from signal import SIG_IGN, SIGINT, signal
from threading import Thread
from typing import Any

SPAWN = get_context("spawn")  # Polars has threads, which do not survive a fork.


def cores() -> int:
    return len(os.sched_getaffinity(0))


def pool(size: int, prepare: Callable[..., None], *arguments: Any) -> ProcessPoolExecutor:
    """Each process begins with `prepare(*arguments)`."""
    return ProcessPoolExecutor(size, SPAWN, _begin, (prepare, arguments))


def _begin(prepare: Callable[..., None], arguments: tuple[Any, ...]) -> None:
    signal(SIGINT, SIG_IGN)  # The parent hears it too, and winds up.
    Thread(target=_end_with_parent, daemon=True).start()
    prepare(*arguments)


def _end_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)
