"""Simplified Fuzzy ARTMAP, after Mikheev and Kiselev (2017).

Each node is a labelled box in the unit cube. Learning only widens a box or adds one, so new labels
take nothing from old ones. A search costs nodes x non-zero inputs. The result depends on the order
of the examples, and noise breeds nodes: voting, slow learning and pruning answer that.

>>> network = SFAM(vigilance=0.8).partial_fit([[0.1, 0.2], [0.2, 0.1], [0.9, 0.9]], [1, 1, 2])
>>> network.predict([[0.15, 0.15], [0.8, 0.9], [0.1, 0.9]]).tolist()
[1, 2, -1]
"""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

UNKNOWN = -1
TRACKING_STEP = 0.001


class SFAM:
    """Inputs lie in [0, 1] and labels are integers from 0. `rate` is 1 for fast learning, less for slow."""

    def __init__(
        self, vigilance: float = 0.75, choice: float = 0.001, rate: float = 1.0, step: float = TRACKING_STEP
    ) -> None:
        if not (0 <= vigilance <= 1 and choice > 0 and 0 < rate <= 1):
            raise ValueError("vigilance must be in [0, 1], choice above 0 and rate in (0, 1]")
        self.vigilance = vigilance
        self.choice = choice
        self.rate = rate
        self.step = step
        self.inputs = 0
        self.count = 0
        # Nodes are columns, so that a search runs along rows. A weight vector is (lower, 1 - upper).
        boxes: Any = np.zeros((0, 0), np.float32)
        sums: Any = np.zeros(0, np.float32)
        self.lower = self.upper = boxes
        self.blank = self.norms = self.overlaps = sums
        self.node_labels = self.wins = np.zeros(0, np.int64)

    @property
    def labels(self) -> NDArray[np.int64]:
        return np.array(self.node_labels[: self.count])

    @property
    def weights(self) -> NDArray[np.float32]:
        """One complement-coded row for each node."""
        return np.vstack([np.asarray(self.lower), 1 - np.asarray(self.upper)]).T[: self.count]

    def partial_fit(self, patterns: ArrayLike, labels: ArrayLike) -> Self:
        rows, targets = self._checked(patterns), np.asarray(labels)
        if targets.shape != (len(rows),) or targets.dtype.kind not in "iub" or (targets < 0).any():
            raise ValueError("give one integer label, 0 or more, for each pattern")
        if not self.inputs:
            self.inputs = rows.shape[1]
            self.lower = self.upper = np.zeros((self.inputs, 0), np.float32)
        for row, target in zip(rows, targets, strict=True):
            self._learn(row, int(target))
        return self

    def predict(self, patterns: ArrayLike, vigilance: float | None = None) -> NDArray[np.int64]:
        """Return each pattern's label, or -1 where no node resonates."""
        least = self.vigilance if vigilance is None else vigilance
        found = []
        for row in self._checked(patterns):
            self.activate(row)
            node = self.winner(least)
            found.append(UNKNOWN if node < 0 else self.node_labels[node])
        return np.array(found, np.int64)

    def prune(self, least_wins: int = 1) -> Self:
        """Drop the nodes that won fewer patterns than this after the one that made them."""
        return self.keep(np.asarray(self.wins[: self.count]) >= least_wins)

    def limit(self, label: int, most: int) -> Self:
        """Keep only so many of a label's nodes: those that won most."""
        nodes = np.flatnonzero(self.labels == label)
        spare = nodes[np.argsort(-np.asarray(self.wins)[nodes], kind="stable")][most:]
        return self.keep(~np.isin(np.arange(self.count), spare)) if len(spare) else self

    def survey(self, pattern: NDArray[np.float32], distances: NDArray[np.float64]) -> None:
        """Lower each label's distance to that of its nearest box. A large box counts as a little further."""
        self.activate(pattern)
        for node in range(self.count):
            outside, size = self.norms[node] - self.overlaps[node], self.inputs - self.norms[node]
            distances[self.node_labels[node]] = min(
                distances[self.node_labels[node]], max(outside, 0) + size / 8
            )

    def keep(self, wanted: NDArray[np.bool_]) -> Self:
        """Drop all nodes but the wanted ones."""
        nodes = np.flatnonzero(wanted)
        self._allocate(nodes, len(nodes))
        return self

    def activate(self, pattern: NDArray[np.float32]) -> None:
        """Leave each node's |I ^ w| in `overlaps`.

        An input of 0 contributes 1 - upper, which `blank` sums in advance, so only the others are visited.
        """
        count = self.count
        for node in range(count):
            self.overlaps[node] = self.blank[node]
        for index in range(self.inputs):
            value = pattern[index]
            if value > 0:
                for node in range(count):
                    low, high = self.lower[index, node], self.upper[index, node]
                    self.overlaps[node] += min(low, value) + min(high, value) - value

    def activation(self, node: int) -> float:
        return float(self.overlaps[node] / (self.choice + self.norms[node]))

    def winner(self, vigilance: float) -> int:
        """The most active node among those that resonate, or -1."""
        best, highest = -1, -1.0
        least = vigilance * self.inputs
        for node in range(self.count):
            if self.overlaps[node] >= least and self.activation(node) > highest:
                best, highest = node, self.activation(node)
        return best

    def _learn(self, pattern: NDArray[np.float32], label: int) -> None:
        self.activate(pattern)
        node = self.winner(self.vigilance)
        while node >= 0 and self.node_labels[node] != label:
            # Match tracking: only a node that fits better than the wrong one may still take the pattern.
            vigilance = self.overlaps[node] / self.inputs + self.step
            if vigilance > 1:
                return
            self.overlaps[node] = -1
            node = self.winner(vigilance)
        if node < 0:
            self._commit(pattern, label)
        else:
            self.wins[node] += 1
            self._widen(node, pattern, self.rate)

    def _commit(self, pattern: NDArray[np.float32], label: int) -> None:
        node = self.count
        if node == len(self.wins):
            self._allocate(np.arange(node), 2 * node + 4)
        self.count += 1
        self.node_labels[node] = label
        for index in range(self.inputs):
            self.lower[index, node] = self.upper[index, node] = pattern[index]
        self._widen(node, pattern, 1.0)

    def _widen(self, node: int, pattern: NDArray[np.float32], rate: float) -> None:
        lower_sum = upper_sum = 0.0
        for index in range(self.inputs):
            self.lower[index, node] += rate * min(pattern[index] - self.lower[index, node], 0)
            self.upper[index, node] += rate * max(pattern[index] - self.upper[index, node], 0)
            lower_sum += self.lower[index, node]
            upper_sum += self.upper[index, node]
        self.blank[node] = self.inputs - upper_sum
        self.norms[node] = self.inputs - upper_sum + lower_sum

    def _allocate(self, nodes: NDArray[np.intp], capacity: int) -> None:
        """Keep these nodes, with room for `capacity`."""
        self.count = len(nodes)
        self.lower = _resized(self.lower, nodes, capacity)
        self.upper = _resized(self.upper, nodes, capacity)
        self.blank = _resized(self.blank, nodes, capacity)
        self.norms = _resized(self.norms, nodes, capacity)
        self.overlaps = _resized(self.overlaps, nodes, capacity)
        self.node_labels = _resized(self.node_labels, nodes, capacity)
        self.wins = _resized(self.wins, nodes, capacity)

    def _checked(self, patterns: ArrayLike) -> NDArray[np.float32]:
        rows = np.array(patterns, np.float32, order="C")
        if rows.ndim != 2 or not rows.shape[1] or self.inputs not in (0, rows.shape[1]):
            raise ValueError(f"patterns must be rows of {self.inputs or 'one or more'} numbers")
        if not ((rows >= 0) & (rows <= 1)).all():
            raise ValueError("patterns must be scaled to [0, 1]")
        return rows


class VotingSFAM:
    """Several networks, each taught in another order. The commonest answer wins, and a tie is unknown."""

    def __init__(self, voters: int = 5, seed: int = 0, **settings: float) -> None:
        self.networks = [SFAM(**settings) for _ in range(voters)]
        self._random = np.random.default_rng(seed)

    def partial_fit(self, patterns: ArrayLike, labels: ArrayLike) -> Self:
        rows, targets = np.asarray(patterns), np.asarray(labels)
        if len(rows) != len(targets):
            raise ValueError("give one label for each pattern")
        for network in self.networks:
            order = self._random.permutation(len(rows))
            network.partial_fit(rows[order], targets[order])
        return self

    def predict(self, patterns: ArrayLike, vigilance: float | None = None) -> NDArray[np.int64]:
        ballots = np.array([network.predict(patterns, vigilance) for network in self.networks])
        return np.array([_majority(votes) for votes in ballots.T], np.int64)


def _resized(columns: ArrayLike, nodes: NDArray[np.intp], capacity: int) -> NDArray[Any]:
    old = np.asarray(columns)
    new = np.zeros((*old.shape[: old.ndim - 1], capacity), old.dtype)
    new[..., : len(nodes)] = old[..., nodes]
    return new


def _majority(votes: NDArray[np.int64]) -> int:
    labels, counts = np.unique(votes, return_counts=True)
    commonest = labels[counts == counts.max()]
    return int(commonest[0]) if len(commonest) == 1 else UNKNOWN
