"""Open a detector of format 1 or 2, which is read as plain data."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vigild.detection.encode.rules import Rules
from vigild.detection.packing import unpack
from vigild.detection.pipeline import Pipeline
from vigild.detection.stored import current, upgrade_labels, upgrade_tree
from vigild.detection.stored.parts import pieces
from vigild.detection.tuning import Tuning
from vigild.detection.warmup import Warmup

# In steady noise, how much wider each of today's measures is than the old channel that stands for it.
SUDDEN_TO_CHANGE, SUSTAINED_TO_CHANGE, VALUE_TO_CHANGE, STEP_TO_SPREAD = 1.25, 0.5, 0.45, 3.0
ROUGH_PEAK = 0.25  # of the range's square root; the old formats had nothing like it, so this is generous


def upgrade(version: int, head: dict[str, Any], parts: Mapping[str, bytes]) -> dict[type, Any]:
    fields, names = head["fields"], tuple(head["names"])
    bulk = {name: pieces(parts, name, *size) for name, size in head["bulk"].items()}
    pipeline = Pipeline(Tuning(), 1 << 20)
    pipeline.stages.configure(names, Rules({}, {}, {}, ()).table(names), 1.0)
    pipeline.stages.states.next_id = head["first_id"]
    if "engine" not in fields:
        _replay(pipeline, unpack(bulk["held"]), len(names))
    else:
        if version == 1:
            _from_format_1(fields)
        _scales(pipeline, fields)
    saved = pipeline.stages.save() + pipeline.judge.save() + pipeline.diagnoser.save()
    records: dict[type, Any] = {type(record): record for record in saved}
    records[current.Head] = current.Head(head["names"], head["columns"], fields["clock"]["silenced_until"])
    records[current.Incidents] = _incidents(head["incidents"], fields["clock"])
    records[current.Clip] = dict(enumerate(pipeline.diagnoser.archive.clips(lambda _: True), 1))
    if "engine" in fields:
        clock = fields["clock"]
        records[current.Clock] = current.Clock(
            clock["samples"], 0, clock["time"], clock["elapsed"], 0, clock["spacing"], clock["longest"]
        )
        records[current.Judge].warm = fields["engine"]["warm"]
        weights = np.frombuffer(bulk["weights"], "<f4").reshape(-1, 4 * len(names))
        records |= upgrade_tree.records(fields, weights, _ranges(pipeline))
        records |= upgrade_labels.records(parts)
    return records


def _from_format_1(fields: dict[str, Any]) -> None:
    """It had the same numbers in more tables."""
    scales, tree = fields["scales"], fields["tree"]
    scales["extremes"] = np.vstack([scales["highs"], scales["lows"]])
    tree["nodes"] = {
        name: table[name] for table in (tree["links"], tree["nodes"]) for name in table.dtype.names
    }


def _ranges(pipeline: Pipeline) -> NDArray[np.float64]:
    """A row for each feature, which is NaN if it has none yet."""
    scales, origins = pipeline.stages.scales.table, pipeline.stages.readings.table["origin"]
    origins = np.where(scales["mature"], origins, np.nan)
    return np.column_stack([origins + scales["low"], origins + scales["high"]])


def _replay(pipeline: Pipeline, held: dict[str, Any], count: int) -> None:
    """A stream that was still holding its first samples simply sees them now."""
    rows = np.frombuffer(held["numbers"]).reshape(-1, held["width"] + 1)
    pipeline.warmup = Warmup(len(rows) + 2)
    for row, (time, *values) in enumerate(rows.tolist()):
        pipeline.stages.readings.table["given"][:] = values + [np.nan] * (count - len(values))
        pipeline.step(time, held["labels"].get(row))


def _incidents(old: dict[str, Any], clock: dict[str, Any]) -> current.Incidents:
    """An open one waits a while, for its symptoms to be found again."""
    incident = current.Incident(
        old["open"], old["opened"], clock["time"], old["latest"], 30 * clock["spacing"], "warning"
    )
    incident.sizes, incident.said = (
        dict.fromkeys(old["features"], 0.0),
        [(kind, label) for kind, label in old["said"]],
    )
    return current.Incidents(old["next_id"], False, incident if old["open"] else None)


def _scales(pipeline: Pipeline, fields: dict[str, Any]) -> None:
    """Fill in today's tables from the old blocks' extremes, so that no new warm-up is needed."""
    old, clock, filters = fields["scales"], fields["clock"], fields["encoder"]["filters"]
    blocks, count = min(max(old["block"], 1), 15), len(filters)
    highs, lows = (
        old["extremes"][start : start + blocks].reshape(blocks, 4, count).astype(float) for start in (0, 16)
    )
    level, _, _, spread = old["moments"][0].reshape(4, count)
    change = np.maximum(highs[:, 2], -lows[:, 2])
    top = filters["origin"] + highs[:, 1] + VALUE_TO_CHANGE * highs[:, 2].clip(0)
    bottom = filters["origin"] + lows[:, 1] + VALUE_TO_CHANGE * lows[:, 2].clip(None, 0)
    values, middle = fields["encoder"]["values"], (top.max(axis=0) + bottom.min(axis=0)) / 2
    mature = fields["calibration"]["traits"]["mature"]
    origins = np.where(mature & np.isfinite(middle), middle, values)
    top, bottom = top - origins, bottom - origins
    rough = np.tile(ROUGH_PEAK * np.sqrt(top.max(axis=0) - bottom.min(axis=0)), (blocks, 1))
    sudden, sustained = SUDDEN_TO_CHANGE * change, SUSTAINED_TO_CHANGE * change
    drift = np.maximum(highs[:, 0] - level, level - lows[:, 0]).clip(0)
    peaks = np.array([sudden, sudden, sustained, sustained, drift, drift, rough, rough, top, -bottom]).T

    stages = pipeline.stages
    table, forecasts, readings = stages.scales.table, stages.expectation.table, stages.readings.table
    known = np.flatnonzero(mature & np.isfinite(peaks).all(axis=(1, 2)))
    stages.scales.save_blocks().peaks[known, :blocks] = peaks[known]
    stages.scales.bands.save().records[known, :-2] = peaks[known, :, :-2].max(axis=1)[..., None]
    table["low"][known], table["high"][known] = bottom.min(axis=0)[known], top.max(axis=0)[known]
    table["blocks"][known], table["length"][known] = blocks, old["length"]
    table["mature"][known] = table["tainted"][known] = True  # so that closing the empty block adds nothing
    table["age"][known], table["opened"][known] = filters["seen"][known], clock["elapsed"]
    for j in known.tolist():
        stages.scales.close(j, clock["elapsed"])
    forecasts["baseline"][known] = (filters["origin"] + level - origins)[known]
    forecasts["samples"][known], forecasts["share"][known] = 100, 0.01
    stages.surprises.table["roughness"][known] = np.sqrt(STEP_TO_SPREAD * spread.clip(0))[known]
    readings["value"][:] = readings["level"][:] = values
    readings["origin"][:], readings["local"][:] = origins, values - origins
    readings["counted"][:] = ~np.isin(readings["value"], (0, 1)) | (origins + table["high"] > 1.5)
