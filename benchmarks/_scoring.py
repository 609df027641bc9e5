"""Labelled recordings, and how well alerts and scores find their incidents.

A folder's `manifest.json` maps each set's name to a list of recordings, each with a `file`, the rows of its
`warmup`, and `incidents` as [first row, row after the last]. A file is CSV, plain or gzipped, with a header,
an ISO time in its first column and numbers in the others.
"""

import csv
import gzip
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from vigild.detection.results import Verdicts

ONE_PAGE = 10  # rows; an alert this soon after another does not ring again
LATE = 5  # rows after an incident in which a page still catches it
NOTICES = ("resolved", "now_routine")


class Recording(msgspec.Struct, frozen=True):
    file: str
    warmup: int = 0
    incidents: tuple[tuple[int, int], ...] = ()


class Samples(NamedTuple):
    names: list[str]
    times: NDArray[np.datetime64]
    values: NDArray[np.float64]


class Tally(NamedTuple):
    """Of one recording. Without an incident it has no average precision."""

    caught: int
    incidents: int
    false_pages: int
    average_precision: float | None


class Quality(NamedTuple):
    f1: float
    ap: float


def labelled_sets(folder: Path) -> dict[str, list[Recording]]:
    sets = msgspec.json.decode((folder / "manifest.json").read_bytes(), type=dict[str, list[Recording]])
    return {name: recordings for name, recordings in sets.items() if any(r.incidents for r in recordings)}


def read(path: Path) -> Samples:
    with gzip.open(path, "rt") if path.suffix == ".gz" else path.open() as file:
        header, *rows = csv.reader(file)
    values = [[float(cell or "nan") for cell in row[1:]] for row in rows]
    return Samples(header[1:], np.array([row[0] for row in rows], "datetime64[ms]"), np.array(values))


def pages(alert_rows: Iterable[int]) -> list[int]:
    """The first row of each run of alerts.

    >>> pages([3, 13, 23, 34])
    [3, 34]
    """
    starts, latest = [], -np.inf
    for row in alert_rows:
        if row - latest > ONE_PAGE:
            starts.append(row)
        latest = row
    return starts


def average_precision(scores: NDArray[np.float64], faulty: NDArray[np.bool_]) -> float:
    """The mean, over faulty rows, of the share that is faulty among the rows that score at least as much.

    >>> average_precision(np.array([3.0, 2, 2, 2, 1]), np.array([True, True, False, False, False]))
    0.75
    """
    everything, faults = np.sort(scores), np.sort(scores[faulty])
    true = len(faults) - np.searchsorted(faults, faults)
    flagged = len(everything) - np.searchsorted(everything, faults)
    return float(np.mean(true / flagged))


def tally(recording: Recording, verdicts: Verdicts) -> Tally:
    """Nothing in the warm-up counts."""
    warmup, faulty = recording.warmup, np.zeros(len(verdicts.score), bool)
    alert_rows = (row for row, alert in verdicts.alerts if alert.kind not in NOTICES)
    rung = {row for row in pages(alert_rows) if row >= warmup}
    catches = []
    for first, after in recording.incidents:
        faulty[first:after] = True
        catches.append({row for row in rung if first <= row < after + LATE})
    scores, faulty = np.nan_to_num(verdicts.score[warmup:]), faulty[warmup:]
    precision = average_precision(scores, faulty) if faulty.any() else None
    return Tally(sum(map(bool, catches)), len(catches), len(rung.difference(*catches)), precision)


def quality(tallies: Sequence[Tally]) -> Quality:
    """Of a set: event F1 over all its pages, and the mean of its recordings' average precisions."""
    caught, incidents, false_pages, precisions = zip(*tallies, strict=True)
    known = [precision for precision in precisions if precision is not None]
    f1 = 2 * sum(caught) / (sum(caught) + sum(incidents) + sum(false_pages))
    return Quality(f1, float(np.mean(known)) if known else 0.0)
