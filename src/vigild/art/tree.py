"""Where a StableTree keeps its prototypes: rows of one flat array, linked as a tree."""

from typing import Any

import numpy as np

from vigild.art.tables import extended, record

GAIN, PATTERN, SCRATCH = 0, 1, 2  # rows of the weights that are not prototypes
NODE = record(
    gate="f8",  # when a variant can first win a search, and a category last
    used="f8",
    mass="f4",
    reach="f4",  # an inner node's farthest variant; an anchor's radius; on its gains, its vigilance
    ceiling="i4",  # the row that caps the gains, for a state that is allowed to vary more
    own="i4",  # the row of the gains that an anchor was committed under
    younger="i4",  # the next anchor, from the root on
    parent="i4",
    child="i4",
    before="i4",
    after="i4",
    category="i4",
    kind="i4",
)


class Tree:
    """Row 0 is the root, so a link of 0 means "none". A node's children are a doubly linked list."""

    def __init__(self, width: int, usual_rows: int) -> None:
        self.width, self.usual_rows = width, usual_rows
        self.weights = np.zeros((SCRATCH + 1, width), np.float32)
        self.nodes: Any = np.zeros(SCRATCH + 1, NODE)
        self.size = SCRATCH + 1
        self.free = 0

    def allocate(self) -> int:
        """Return an unlinked row."""
        row = self.free
        if row:
            self.free = self.nodes[row].after
        else:
            row = self.size
            if row == len(self.nodes):
                # Spare rows add up over thousands of streams, so only a young tree grows fast.
                rows = max(min(8 * row + 8, self.usual_rows), row + row // 8 + 1)
                self.weights, self.nodes = extended(self.weights, rows), extended(self.nodes, rows)
            self.size += 1
        return row

    def release(self, row: int) -> None:
        self.nodes[row].category = 0
        self.nodes[row].after = self.free
        self.free = row

    def attach(self, node: int, parent: int) -> None:
        """Make the node its parent's first child."""
        first = self.nodes[parent].child
        self.nodes[node].parent = parent
        self.nodes[node].before = 0
        self.nodes[node].after = first
        if first:
            self.nodes[first].before = node
        self.nodes[parent].child = node

    def detach(self, node: int) -> None:
        before = self.nodes[node].before
        after = self.nodes[node].after
        if before:
            self.nodes[before].after = after
        else:
            self.nodes[self.nodes[node].parent].child = after
        if after:
            self.nodes[after].before = before

    def parent(self, node: int) -> int:
        return int(self.nodes[node].parent)

    def children(self, parent: int) -> list[int]:
        nodes = []
        node = self.nodes[parent].child
        while node:
            nodes.append(node)
            node = self.nodes[node].after
        return nodes
