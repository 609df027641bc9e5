"""Read out of the watchers' tables what has stopped."""

from collections.abc import Iterator

import msgspec
import numpy as np

from vigild.detection import tables
from vigild.detection.findings import Manner, Means
from vigild.detection.results import AlertKind
from vigild.detection.stages import Stages
from vigild.detection.tuning import HOUR

CLEARLY = 5.0  # bands, by which a job must stand out to be missed


class Stoppage(msgspec.Struct):
    """`value` and `expected` are those of the first feature, where they are not its present ones."""

    kind: AlertKind
    manner: Manner
    features: list[int]
    seconds: float = 0.0
    value: float | None = None
    expected: float | None = None


def of_watchers(stages: Stages) -> Iterator[Stoppage]:
    sensors, cycles, creeps = stages.sensors.table, stages.cycles.table, stages.creeps.table
    origins = stages.readings.table["origin"]
    failures: list[tuple[int, Manner, str]] = [
        (tables.MISSING, "missing", "absent"),
        (tables.STUCK, "stuck", "repeats"),
    ]
    for failure, manner, run in failures:
        latest_first = np.argsort(sensors[run], kind="stable")
        if failed := latest_first[sensors["failure"][latest_first] == failure].tolist():
            yield Stoppage("sensor_fault", manner, failed, sensors[run][failed[0]] * stages.clock.spacing)
    for j in np.flatnonzero(cycles["overstaying"]).tolist():
        yield Stoppage("overstay", "is", [j], cycles["stay"][j], expected=origins[j] + cycles["centre"][j])
    if crept := np.flatnonzero(creeps["way"] * (creeps["moved"] == stages.clock.elapsed)).tolist():
        start = creeps["bottom" if creeps["way"][crept[0]] > 0 else "top"][crept[0]]
        yield Stoppage("unexpected", "crept", crept, expected=origins[crept[0]] + start)


def of_overdue_jobs(stages: Stages) -> Iterator[Stoppage]:
    symptoms, time = stages.symptoms.table, stages.clock.time
    if late := np.flatnonzero(
        (symptoms["state"] == tables.EXCUSED) & (symptoms["doubted"] == 0) & (symptoms["until"] < time)
    ).tolist():
        yield Stoppage("overstay", "is", late, time - symptoms["began"][late[0]])


def of_hours(
    stages: Stages, absent: Means, jobs: list[tuple[int, float]], shifted: Means
) -> Iterator[Stoppage]:
    """Activity is in the rhythm, unless it is a job that stands out so far that it is kept as a habit."""
    bands, expected = stages.scales.table["tolerance"], stages.explainer.expected
    still = stages.surprises.table["still"] > 3 * HOUR
    clear = [(j, peak) for j, peak in jobs if still[j] and abs(peak) > CLEARLY * bands[j]]
    absent = absent + [(j, expected(j), expected(j) + peak) for j, peak in clear]
    if absent:
        yield Stoppage("unexpected", "absent", [each[0] for each in absent], 0, *absent[0][1:])
    elif shifted:
        yield Stoppage("unexpected", "shifted", [each[0] for each in shifted], 0, *shifted[0][1:])
