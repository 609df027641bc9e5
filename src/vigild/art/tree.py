"""The recognition field F2 of ART-2m: prototypes in one flat array, linked as a tree."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def record(**fields: str) -> np.dtype[Any]:
    """The rows of a table, whose fields are attributes whether or not the code is compiled."""
    return np.dtype((np.record, list(fields.items())))


def array_of(table: Any) -> NDArray[Any]:
    """The array behind an attribute, which is a memory view once compiled. np.asarray is 100 times slower."""
    array: NDArray[Any] = table if isinstance(table, np.ndarray) else table.base
    return array


def extended(table: Any, rows: int) -> NDArray[Any]:
    """A copy of the table with zeroed rows added, up to `rows`."""
    old = array_of(table)
    new = np.zeros((rows, *old.shape[1:]), old.dtype)
    new[: len(old)] = old
    return new


LINK = record(parent="i4", child="i4", before="i4", after="i4", category="i4")


class Tree:
    """Row 0 is the root, so a link of 0 means "none". A node's children are a doubly linked list."""

    def __init__(self, width: int) -> None:
        self.width = width
        self.weights = np.zeros((1, width), np.float32)
        self.links: Any = np.zeros(1, LINK)
        self.size = 1
        self.free = 0

    def allocate(self) -> int:
        """Return an unlinked row."""
        row = self.free
        if row:
            self.free = self.links[row].after
        else:
            row = self.size
            if row == len(self.links):
                self.grow(row + row // 8 + 8)
            self.size += 1
        return row

    def release(self, row: int) -> None:
        self.links[row].category = 0
        self.links[row].after = self.free
        self.free = row

    def attach(self, node: int, parent: int) -> None:
        """Make the node its parent's first child."""
        first = self.links[parent].child
        self.links[node].parent = parent
        self.links[node].before = 0
        self.links[node].after = first
        if first:
            self.links[first].before = node
        self.links[parent].child = node

    def detach(self, node: int) -> None:
        before = self.links[node].before
        after = self.links[node].after
        if before:
            self.links[before].after = after
        else:
            self.links[self.links[node].parent].child = after
        if after:
            self.links[after].before = before

    def grow(self, rows: int) -> None:
        self.weights = extended(self.weights, rows)
        self.links = extended(self.links, rows)

    def children(self, parent: int) -> list[int]:
        nodes = []
        node = self.links[parent].child
        while node:
            nodes.append(node)
            node = self.links[node].after
        return nodes
