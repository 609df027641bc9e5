"""What a tree asks of its match rule."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from vigild.art.tables import aligned, extended

RESET = -float("inf")


class Match:
    """Compares the present pattern with nodes, and owns their weights: a row for each."""

    def __init__(self, columns: int) -> None:
        self.weights: Any = np.zeros((1, columns))
        self.near = -RESET  # the best fit of a node that does not hold the pattern

    def present(self, pattern: NDArray[np.float64]) -> bool:
        """Take up a pattern, and return whether it can have a category at all."""
        raise NotImplementedError

    def fit(self, node: int, vigilance: float) -> float:
        """How well the pattern fits a node, more being better, or RESET if it does not resonate."""
        raise NotImplementedError

    def adapt(self, node: int, vigilance: float) -> None:
        """Teach the pattern to a node."""
        raise NotImplementedError

    def create(self, node: int) -> None:
        """Make a node that has learned nothing."""
        if node == len(self.weights):
            self.weights = aligned(extended(self.weights, node + node // 4 + 3))

    def holds(self, node: int) -> bool:
        """Whether the pattern is the node's for good, so that there is nothing to search for or to learn."""
        return False

    def first_holder(self, nodes: NDArray[np.int32], count: int) -> int:
        """The first of so many nodes that holds the pattern, or 0."""
        return 0

    def overlap(self, node: int, other: int) -> bool:
        """Whether there is a pattern that both hold."""
        return False
