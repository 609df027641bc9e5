"""The labels and clips of format 1 or 2, in today's records."""

from collections.abc import Mapping
from typing import Any

import msgspec
import numpy as np

from vigild.detection.diagnosis import subtle
from vigild.detection.packing import unpack
from vigild.detection.stored import current
from vigild.detection.stored.parts import clips


def records(parts: Mapping[str, bytes]) -> dict[type, Any]:
    book, _ = unpack(parts["diagnosis/labels"])
    labels = msgspec.convert(book["labels"], dict[int, current.Label])
    words = [current.Word("incident", *given) for given in book["incidents"].items()]
    words += [current.Word("category", *given) for given in book["categories"].items()]
    kept = {number: _clip(old) for number, old in clips(parts).items()}
    found = [
        current.Labels(labels, words, max(labels, default=0) + 1, book["of_warmup"]),
        current.Take(),
        _routine(parts, any(clip.taught and clip.follows for clip in kept.values())),
    ]
    return {type(record): record for record in found} | {current.Clip: kept}


def _clip(old: dict[str, Any]) -> current.Clip:
    """The old rows began with the sample before, and had category 0 if they were familiar."""
    facts = old["time"], old["incident"], old["taught"], old["follows"], old["level"]
    return current.Clip(*facts, old["rows"][1:], np.where(old["categories"], old["categories"], -1), None)


def _routine(parts: Mapping[str, bytes], has_history: bool) -> current.Routine:
    origin, pairs, categories, *_ = unpack(parts["diagnosis/routine"])
    level, values = unpack(parts["diagnosis/level"])[0][0], pairs + origin
    relations = _relations(unpack(parts["diagnosis/relations"]), level, values) if has_history else None
    return current.Routine(
        len(values),
        values[:, 1],
        (values[:, 1] - level).astype(np.float32),
        categories.tolist(),
        None,
        relations,
    )


def _relations(old: dict[str, Any], level: Any, pairs: Any) -> current.Relations:
    """Each feature was predicted from five others."""
    count = len(old["spreads"])
    weights = np.vstack([np.zeros((count, count)), np.eye(count)])
    np.subtract.at(weights, (old["sources"], np.arange(count)[:, None]), old["weights"])
    spread = np.where(old["spreads"] > 0, old["spreads"], 1e-3 * abs(level[:count]) + 1e-9)
    return subtle.measured(
        level[:count],
        spread,
        weights / (old["residuals"] + subtle.RIDGE),
        pairs[:, 0, :count],
        pairs[:, 1, :count],
    )
