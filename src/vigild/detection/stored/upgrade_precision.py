"""The records of format 3, whose tables were all doubles in the features' own units, in single precision."""

from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from vigild.detection import tables
from vigild.detection.stored import current
from vigild.detection.tables import HEADROOM, MOST_STEPS, NONE

Columns = dict[str, NDArray[np.float64]]
TABLES = {
    ("readings", "table"): tables.READING,
    ("expectation", "table"): tables.FORECAST,
    ("rhythm", "table"): tables.HOURLY,
    ("scales", "table"): tables.SCALE,
    ("scales", "tops"): tables.TOP,
    ("scales", "bottoms"): tables.TOP,
    ("bands", "ups"): tables.ERROR,
    ("bands", "downs"): tables.ERROR,
    ("surprises", "table"): tables.SURPRISE,
    ("surprises", "errors"): tables.ERROR,
    ("symptoms", "table"): tables.SYMPTOM,
    ("sensors", "table"): tables.SENSOR,
    ("cycles", "table"): tables.CYCLE,
    ("creeps", "table"): tables.CREEP,
}
LEVELS = {
    ("expectation", "table"): ("predicted", "usual", "fast", "middle", "slow", "learned"),
    ("rhythm", "table"): ("level", "last", "present", "coming", "origin"),
    ("scales", "table"): ("low", "high"),
    ("scales", "tops"): ("value",),
    ("surprises", "errors"): ("value",),
    ("cycles", "table"): ("centre",),
    ("creeps", "table"): ("top", "bottom"),
}


def narrow(records: dict[str, Any]) -> None:
    """They are plain data by their names, and are changed in place."""
    old = {(record, field): _columns(records[record][field]) for record, field in TABLES}
    readings, scales, surprises = (old[name, "table"] for name in ("readings", "scales", "surprises"))
    origins = np.where(scales["blocks"] > 0, (scales["low"] + scales["high"]) / 2, readings["level"])
    readings["origin"], readings["local"] = origins, readings["level"] - origins
    _count_from(np.nan_to_num(origins), old, records)
    surprises["still"] = records["clock"]["time"] - surprises["stirred"]
    records["rhythm"]["history"] = _in_steps(records["rhythm"]["history"], old["rhythm", "table"])
    records["scales"]["burstiness"] = 0.0
    for record, field in ("expectation", "delayed"), ("blocks", "peaks"), ("bands", "records"):
        records[record][field] = _single(records[record][field])
    for (record, field), blank in TABLES.items():
        exact, others = np.split([old[record, field][name] for name in blank.fields], [len(blank.exact)])
        table = current.Table(blank.names, exact.tobytes(), _single(others).tobytes())
        records[record][field] = msgspec.structs.asdict(table)


def _columns(table: dict[str, Any]) -> Columns:
    names = table["fields"].split()
    return dict(zip(names, np.frombuffer(table["values"], "<f8").reshape(len(names), -1).copy(), strict=True))


def _count_from(
    origins: NDArray[np.float64], old: dict[tuple[str, str], Columns], records: dict[str, Any]
) -> None:
    """What has not been set yet stays 0."""
    forecasts, hourly, scales = (old[name, "table"] for name in ("expectation", "rhythm", "scales"))
    unscaled = scales["blocks"] == 0
    for table, names in LEVELS.items():
        for name in names:
            old[table][name] -= origins
    scales["low"][unscaled] = scales["high"][unscaled] = 0
    old["scales", "bottoms"]["value"] += origins
    hourly["total"] -= hourly["samples"] * origins
    for name in "rhythm", "rhythm_before":
        forecasts[name] -= forecasts["rhythmic"] * origins
    forecasts["baseline"] -= (1 - forecasts["rhythmic"]) * origins
    records["expectation"]["delayed"] -= origins
    records["blocks"]["peaks"][:, :, 2 * tables.VALUE :] -= origins[:, None, None] * [1, -1]


def _in_steps(history: NDArray[np.float32], hourly: Columns) -> NDArray[np.int16]:
    largest = np.nan_to_num(abs(history)).max(axis=0, initial=0).astype(float)
    hourly["zero"], hourly["step"] = hourly["origin"], HEADROOM * largest / MOST_STEPS + tables.TINY
    return np.nan_to_num(np.rint(history / hourly["step"]), nan=NONE).astype(np.int16)


def _single(values: NDArray[np.float64]) -> NDArray[np.float32]:
    bounded = values.clip(-tables.LARGEST, tables.LARGEST)
    return np.where(np.isinf(values), values, bounded).astype(np.float32)
