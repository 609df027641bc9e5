"""Play files that are separate streams, each in a process of its own."""

import os
from collections.abc import Callable, MutableSequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ProcessPoolExecutor, wait
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from signal import SIG_IGN, SIGINT, signal
from typing import Any

from vigild.cli.replay.fleet import Sighting
from vigild.cli.replay.job import Job
from vigild.cli.replay.output import append
from vigild.cli.replay.summary import Summary

# Shared with the workers: the share of each file that is done, and last a flag that tells them to stop.
_board: MutableSequence[float]


def play_apart(job: Job, progress: Callable[[float], None]) -> tuple[Summary, list[Any], list[Sighting]]:
    unique = len({path.name for path in job.files}) == len(job.files)
    parts = [
        replace(
            job,
            files=[path],
            stream=path.name if unique else str(path),
            named=True,
            output=job.output and job.output.with_suffix(f".{number}" if number else ""),
            alerts=job.alerts and job.alerts.with_suffix(f".{number}" if number else ""),
            header=not number,
        )
        for number, path in enumerate(job.files)
    ]
    context = get_context("spawn")  # Polars has threads, which do not survive a fork.
    board = context.RawArray("d", len(parts) + 1)
    workers = min(len(parts), len(os.sched_getaffinity(0)))
    with ProcessPoolExecutor(workers, context, _join, (board,)) as pool:
        futures = [pool.submit(_play, part, number) for number, part in enumerate(parts)]
        try:
            pending = set(futures)
            while pending:
                finished, pending = wait(pending, 0.2, FIRST_EXCEPTION)
                for future in finished:
                    future.result()
                progress(sum(board) / len(parts))
        finally:
            board[-1] = 1
            pool.shutdown(cancel_futures=True)
    if job.output:
        _concatenate(job.output, [part.output for part in parts[1:] if part.output])
    if job.alerts:
        _concatenate(job.alerts, [part.alerts for part in parts[1:] if part.alerts])
    summary, views, sightings = Summary([], []), [], []
    for part_summary, part_views, part_sightings in (future.result() for future in futures):
        summary.streams += part_summary.streams
        summary.notes += part_summary.notes
        views += part_views
        sightings += part_sightings
    return summary, views, sightings


def _join(board: Any) -> None:
    global _board
    _board = board
    signal(SIGINT, SIG_IGN)


def _play(job: Job, number: int) -> tuple[Summary, list[Any], list[Sighting]]:
    def progress(done: float) -> None:
        if _board[-1]:
            raise CancelledError
        _board[number] = done

    player, summary = job.play(progress)
    return summary, player.views(), player.fleet.seen


def _concatenate(first: Path, rest: list[Path]) -> None:
    with first.open("ab") as file:
        for path in rest:
            append(path, file)
            path.unlink()
