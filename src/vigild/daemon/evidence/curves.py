"""Evidence in the form that a chart takes."""

import msgspec
import numpy as np
from numpy.typing import NDArray

from vigild.daemon.evidence.recent import STEADY
from vigild.daemon.evidence.trace import BAND, EXPECTED, NUMBER, TIME, VALUE, Trace
from vigild.daemon.evidence.witness import Evidence


class Curve(msgspec.Struct):
    """A `Trace` by column. `thinned` says that the middle has only its highs and lows."""

    name: str
    since: float
    furthest: float
    expected: float
    thinned: bool
    times: list[float]
    values: list[float]
    expectations: list[float]
    bands: list[float]


def curves(evidence: Evidence | None) -> list[Curve]:
    return [_curve(trace) for trace in evidence.traces] if evidence else []


def _curve(trace: Trace) -> Curve:
    rows = trace.rows()
    thinned = bool((np.diff(rows[:, NUMBER]) > 1).any())
    times = ascending(rows[:, TIME]).round(6).tolist()
    digits = 13 if (np.abs(rows[:, EXPECTED]) / STEADY > rows[:, BAND]).any() else 7
    columns = (
        _rounded(rows[:, VALUE], digits),
        _rounded(rows[:, EXPECTED], digits),
        _rounded(rows[:, BAND], 3),
    )
    return Curve(trace.name, trace.since, trace.furthest, trace.expected, thinned, times, *columns)


def _rounded(values: NDArray[np.float64], digits: int) -> list[float]:
    """More digits would only make a report larger."""
    return [float(f"{value:.{digits}g}") for value in values.tolist()]


def ascending(times: NDArray[np.float64]) -> NDArray[np.float64]:
    """Give each sample a time of its own, in order of arrival, whatever its clock did.

    >>> ascending(np.array([10.0, 11, 12, -5000, 14, 14, 16])).tolist()
    [10.0, 11.0, 11.5, 12.0, 14.0, 15.0, 16.0]
    """
    if len(times) < 3:
        return np.sort(times)
    steady = times.copy()
    steady[1:-1] = np.median([times[:-2], times[1:-1], times[2:]], axis=0)
    distinct, firsts = np.unique(np.maximum.accumulate(steady), return_index=True)
    step = np.median(np.diff(distinct) / np.diff(firsts)) if len(distinct) > 1 else 1e-3
    beyond = distinct[-1] + step * (len(times) - firsts[-1])
    return np.asarray(np.interp(np.arange(len(times)), [*firsts, len(times)], [*distinct, beyond]))
