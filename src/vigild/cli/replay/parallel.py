"""Play files that are separate streams, each in a process of its own."""

from collections.abc import Callable, MutableSequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, wait
from dataclasses import replace
from pathlib import Path
from typing import Any

from vigild.cli.replay.job import Job, Results
from vigild.cli.replay.output import append
from vigild.cli.replay.processes import SPAWN, pool

# Shared with the workers: the share of each file that is done, and last a flag that tells them to stop.
_board: MutableSequence[float]


def play_apart(job: Job, progress: Callable[[float], None]) -> Results:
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
            cores=1,
        )
        for number, path in enumerate(job.files)
    ]
    board = SPAWN.RawArray("d", len(parts) + 1)
    with pool(min(len(parts), job.cores), _join, board) as workers:
        futures = [workers.submit(_play, part, number) for number, part in enumerate(parts)]
        try:
            pending = set(futures)
            while pending:
                finished, pending = wait(pending, 0.2, FIRST_EXCEPTION)
                for future in finished:
                    future.result()
                progress(sum(board) / len(parts))
        finally:
            board[-1] = 1
            workers.shutdown(cancel_futures=True)
    if job.output:
        _concatenate(job.output, [part.output for part in parts[1:] if part.output])
    if job.alerts:
        _concatenate(job.alerts, [part.alerts for part in parts[1:] if part.alerts])
    results = Results([], [], [])
    for outcomes, notes, sightings in (future.result() for future in futures):
        results.outcomes.extend(outcomes)
        results.notes.extend(notes)
        results.sightings.extend(sightings)
    return results


def _join(board: Any) -> None:
    global _board
    _board = board


def _play(job: Job, number: int) -> Results:
    def progress(done: float) -> None:
        if _board[-1]:
            raise CancelledError
        _board[number] = done

    return job.play(progress)


def _concatenate(first: Path, rest: list[Path]) -> None:
    with first.open("ab") as file:
        for path in rest:
            append(path, file)
            path.unlink()
