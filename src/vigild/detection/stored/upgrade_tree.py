"""The categories of format 1 or 2, in today's tree."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from vigild.detection.stored import current
from vigild.detection.tables import CATEGORY


def records(
    fields: dict[str, Any], weights: NDArray[np.float32], ranges: NDArray[np.float64]
) -> dict[type, Any]:
    nodes, old, filters = fields["tree"]["nodes"], fields["categories"], fields["encoder"]["filters"]
    anchors, count = [nodes["younger"][0]], old["count"] + 1
    while anchors[-1]:
        anchors.append(nodes["younger"][anchors[-1]])
    rows = np.array(anchors[:-1], int)
    own, slots = nodes["own"][rows], nodes["category"][rows]
    limits = np.column_stack([nodes["reach"][rows], nodes["reach"][own], slots]).astype(float)
    smoothing = np.zeros((len(filters), 7))

    table, typical = np.zeros(count, CATEGORY), old["levels"][:count] + filters["origin"]
    for field in "id", "samples", "visits", "first_seen", "last_seen":
        table[field] = old["records"][field][:count]
    old_nodes = old["records"]["node"][:count]
    table["routine"][1:] = np.isinf(nodes["gate"][old_nodes[1:]])
    levels = weights[rows].reshape(len(rows), 4, len(filters))[:, 1] + filters["origin"]
    tree = _tree(
        table,
        nodes["parent"][old_nodes],
        [np.vstack([typical[slot], levels[slots == slot]]) for slot in range(count)],
        ranges,
    )
    home = int((table["samples"] * table["routine"]).argmax())
    found = [
        tree,
        current.States(old["next_id"], old["current"], home, old["current"], 0, table, typical),
        current.Anchors(filters["origin"].copy(), limits, weights[rows], weights[own]),
        current.Smoothing(smoothing, -1, 0),
    ]
    return {type(record): record for record in found}


def _tree(
    table: NDArray[Any], families: NDArray[Any], points: list[NDArray[Any]], ranges: NDArray[np.float64]
) -> current.Tree:
    """Each category gets one variant, the box around its points. Also writes the categories' nodes."""
    anything = np.array([-np.inf, np.inf])
    known = ~np.isnan(ranges)
    boxes = [np.where(known, ranges, anything)]
    parents: list[int] = []
    family_nodes: dict[int, int] = {}
    for slot in range(1, len(table)):
        box = np.where(known, np.column_stack([points[slot].min(axis=0), points[slot].max(axis=0)]), anything)
        if families[slot] not in family_nodes:
            family_nodes[families[slot]] = len(boxes)
            parents.append(0)
            boxes.append(box)
        family = family_nodes[families[slot]]
        boxes[family] = np.column_stack(
            [np.minimum(boxes[family][:, 0], box[:, 0]), np.maximum(boxes[family][:, 1], box[:, 1])]
        )
        table["node"][slot] = len(boxes)
        parents += [family, len(boxes)]
        boxes += [box, box]
    # The boxes may overlap, so the older keeps what they share.
    sealed = table["node"][1:] + 1
    return current.Tree(np.array(parents, np.int32), sealed, np.array(boxes).swapaxes(1, 2))
