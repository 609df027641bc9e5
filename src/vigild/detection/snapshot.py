"""A Detector's parts as named bytes, of which the large ones rarely change."""

from collections.abc import Mapping
from typing import Any
from zlib import crc32

import msgspec
import numpy as np

from vigild.art.tables import array_of
from vigild.art.tree import NODE
from vigild.detection.engine import Engine
from vigild.detection.packing import pack, unpack

VERSION = 2
HEAD = "detector"
PART_BYTES = 16384
# This table is the stored format. A change to it, or to the arrays that it names, needs a migration.
FIELDS = {
    "clock": "samples time elapsed passed spacing longest silenced_until",
    "engine": "warm category",
    "judge": "score mean evidence guard strange overstaying label incident calm alerted named latest lead",
    "encoder": "filters values pattern changed run",
    "drift": "swings aged",
    "calibration": "traits doubt",
    "scales": "extremes peaks moments block length filled count opened",
    "memory": "noise anchor recent familiar nearest",
    "categories": "records levels count current next_id stayed stay total",
    "tree": "nodes size free anchors fine most_fine youngest radius now",
}


def holders_of(engine: Engine | None) -> dict[str, Any]:
    """The engine's objects under their names in FIELDS."""
    if engine is None:
        return {}
    parts = {
        name: getattr(engine, name)
        for name in ("judge", "encoder", "drift", "calibration", "scales", "memory")
    }
    return parts | {"engine": engine, "categories": engine.memory.categories, "tree": engine.memory.tree}


def _plain(value: Any) -> Any:
    return array_of(value) if hasattr(value, "shape") else value


def save(holders: Mapping[str, Any], held: Any, **facts: Any) -> dict[str, bytes]:
    bulk = {"held": pack(held)}
    if "tree" in holders:
        bulk["weights"] = array_of(holders["tree"].weights).astype("<f4").tobytes()
    pieces = {
        name: [data[start : start + PART_BYTES] for start in range(0, len(data), PART_BYTES)]
        for name, data in bulk.items()
    }
    sums = {name: (len(pieces[name]), crc32(data)) for name, data in bulk.items()}
    fields = {
        name: {field: _plain(getattr(holder, field)) for field in FIELDS[name].split()}
        for name, holder in holders.items()
    }
    head = pack(facts | {"bulk": sums, "fields": fields})
    parts = {f"{name}/{i}": piece for name in pieces for i, piece in enumerate(pieces[name])}
    return {HEAD: pack((VERSION, crc32(head), head)), **parts}


def _checked(data: bytes, crc: int) -> bytes:
    # Compiled loops trust the links in these arrays.
    if crc32(data) != crc:
        raise ValueError("the saved detector is damaged: a checksum is wrong")
    return data


def read(parts: Mapping[str, bytes]) -> dict[str, Any]:
    """The facts that were saved, beside the `fields` and the `bulk`."""
    try:
        version, crc, packed = unpack(parts[HEAD])
        if version > VERSION:
            raise ValueError(
                f"the saved detector has format {version}, and this release reads up to {VERSION}"
            )
        head: dict[str, Any] = unpack(_checked(packed, crc))
        if version == 1 and "engine" in head["fields"]:
            _upgrade_format_1(head["fields"])
        head["bulk"] = {
            name: _checked(b"".join(parts[f"{name}/{i}"] for i in range(count)), crc)
            for name, (count, crc) in head["bulk"].items()
        }
    except (KeyError, TypeError, msgspec.DecodeError) as error:
        raise ValueError(f"the saved detector is damaged: {error!r}") from None
    return head


def _upgrade_format_1(fields: dict[str, Any]) -> None:
    """It had the same numbers in more tables."""
    scales, tree = fields["scales"], fields["tree"]
    tables = [*map(scales.pop, ("highs", "lows", "bounds")), fields["calibration"].pop("ranges")]
    scales["extremes"], scales["peaks"] = np.vstack(tables), scales["peaks"].tolist()
    nodes = np.zeros(len(tree["nodes"]), NODE)
    for table in tree.pop("links"), tree["nodes"]:
        nodes[list(table.dtype.names)] = table
    tree["nodes"] = nodes


def fill(holders: Mapping[str, Any], saved: Mapping[str, Any]) -> None:
    for name, holder in holders.items():
        for field, value in saved["fields"][name].items():
            setattr(holder, field, value)
    if tree := holders.get("tree"):
        tree.weights = np.frombuffer(saved["bulk"]["weights"], "<f4").reshape(-1, tree.width).copy()
