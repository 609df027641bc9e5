"""An engine as named parts, of which the large ones rarely change."""

from collections.abc import Mapping
from typing import Any
from zlib import crc32

import msgspec
import numpy as np

from vigild.art.tree import array_of
from vigild.art.stable import StableTree
from vigild.detection.engine import Engine
from vigild.detection.features import Features
from vigild.detection.incidents import Incidents
from vigild.detection.memory import Memory
from vigild.detection.packing import pack, unpack
from vigild.detection.scales import Scales
from vigild.detection.warmup import Held

VERSION = 1
HEAD = "detector"
PART_BYTES = 16384
# This table is the stored format. A change to it, or to the arrays that it names, needs a migration.
FIELDS = {
    "engine": "warm overstaying silenced_until score evidence guard alerted lead category incident calm"
    " run label latest named",
    "clock": "samples time elapsed passed spacing longest",
    "encoder": "filters values pattern changed",
    "drift": "swings aged",
    "calibration": "ranges mature still doubt sides ignored",
    "scales": "highs lows peaks bounds moments block length filled count opened",
    "memory": "noise anchor recent familiar nearest",
    "categories": "records count current next_id stayed stay total",
    "tree": "links nodes size free anchors fine oldest youngest radius now",
}


def _holders(engine: Engine) -> dict[str, Any]:
    holders = {"engine": engine, "clock": engine.clock}
    if memory := engine.memory:
        holders |= {name: getattr(engine, name) for name in ("encoder", "drift", "calibration", "scales")}
        holders |= {"memory": memory, "categories": memory.categories, "tree": memory.tree}
    return holders


def _plain(value: Any) -> Any:
    return array_of(value) if hasattr(value, "shape") else value


def save(engine: Engine, features: Features, held: Held | None, first_id: int) -> dict[str, bytes]:
    bulk = {"held": pack(held)}
    if engine.memory:
        bulk["weights"] = array_of(engine.memory.tree.weights).astype("<f4").tobytes()
    pieces = {
        name: [data[start : start + PART_BYTES] for start in range(0, len(data), PART_BYTES)]
        for name, data in bulk.items()
    }
    head = pack(
        {
            "names": features.names,
            "columns": features.columns,
            "first_id": first_id,
            "incidents": engine.reporter.incidents,
            "bulk": {name: (len(pieces[name]), crc32(data)) for name, data in bulk.items()},
            "fields": {
                name: {field: _plain(getattr(holder, field)) for field in FIELDS[name].split()}
                for name, holder in _holders(engine).items()
            },
        }
    )
    parts = {f"{name}/{i}": piece for name in pieces for i, piece in enumerate(pieces[name])}
    return {HEAD: pack((VERSION, crc32(head), head)), **parts}


def _checked(data: bytes, crc: int) -> bytes:
    # Compiled loops trust the links in these arrays.
    if crc32(data) != crc:
        raise ValueError("the saved detector is damaged: a checksum is wrong")
    return data


def load(engine: Engine, parts: Mapping[str, bytes]) -> tuple[Features, Held | None, int]:
    """Fill a new engine, and return the rest of what `save` was given."""
    try:
        version, crc, packed = unpack(parts[HEAD])
        if version != VERSION:
            raise ValueError(f"the saved detector has format {version}, and this release reads {VERSION}")
        head = unpack(_checked(packed, crc))
        bulk = {
            name: _checked(b"".join(parts[f"{name}/{i}"] for i in range(count)), crc)
            for name, (count, crc) in head["bulk"].items()
        }
    except (KeyError, TypeError, msgspec.DecodeError) as error:
        raise ValueError(f"the saved detector is damaged: {error!r}") from None
    if "weights" in bulk:
        count = len(head["names"])
        engine.scales = Scales(4 * count)
        engine.memory = Memory(StableTree(4 * count, count, engine.calibration.capacity), 1)
        engine.memory.tree.weights = np.frombuffer(bulk["weights"], "<f4").reshape(-1, 4 * count).copy()
    for name, holder in _holders(engine).items():
        for field, value in head["fields"][name].items():
            setattr(holder, field, value)
    engine.pattern = array_of(engine.encoder.pattern).ravel()
    engine.reporter.incidents = msgspec.convert(head["incidents"], Incidents)
    held = msgspec.msgpack.decode(bulk["held"], type=Held | None)
    return Features(head["names"], head["columns"]), held, head["first_id"]
