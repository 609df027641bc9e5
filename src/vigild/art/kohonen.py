"""Kohonen's self-organising map."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

# In cells. Each then still follows its six neighbours a little, which keeps the sheet from folding.
FINAL_RADIUS = 0.7


class KohonenMap:
    """A sheet of hexagonal cells on which similar patterns come to lie close together.

    This is the batch rule: in each epoch a cell becomes the mean of the patterns, weighted by how near
    on the sheet their winners are, while "near" shrinks from the whole sheet to one cell. An epoch costs
    patterns x cells x inputs. The map keeps neighbourhoods, not distances: crowded regions get more
    cells. Inputs should share a scale.

    >>> patterns = [[0, 0], [0, 1], [9, 9]]
    >>> sheet = KohonenMap(columns=6, rows=4, seed=1).fit(patterns)
    >>> a, b, far = sheet.positions[sheet.place(patterns)]
    >>> bool(np.linalg.norm(a - b) < np.linalg.norm(a - far))
    True
    """

    def __init__(self, columns: int, rows: int, *, epochs: int = 30, seed: int = 0) -> None:
        if min(columns, rows, epochs) < 1:
            raise ValueError("columns, rows and epochs must each be at least 1")
        self.epochs = epochs
        self.seed = seed
        row, column = np.divmod(np.arange(rows * columns), columns)
        self.positions: NDArray[np.float64] = np.column_stack([column + row % 2 / 2, row * 3**0.5 / 2])
        self.weights: NDArray[np.float64] = np.empty((0, 0))

    def fit(self, patterns: ArrayLike) -> Self:
        """Learn the rows of `patterns` afresh."""
        inputs = _checked(patterns)
        self.weights = np.random.default_rng(self.seed).choice(inputs, len(self.positions))
        apart = _squared_distances(self.positions, self.positions)
        for radius in np.geomspace(max(apart.max() ** 0.5, 1), FINAL_RADIUS, self.epochs):
            to_winners = apart[:, self.predict(inputs)]
            # Relative to the nearest winner, or the weights of a remote cell would all round to zero.
            pull = np.exp((to_winners.min(axis=1, keepdims=True) - to_winners) / (2 * radius**2))
            self.weights = pull @ inputs / pull.sum(axis=1, keepdims=True)
        return self

    def predict(self, patterns: ArrayLike) -> NDArray[np.intp]:
        """Each pattern's winning cell, as an index into `positions` and `weights`."""
        winners: NDArray[np.intp] = self._distances(patterns).argmin(axis=1)
        return winners

    def place(self, patterns: ArrayLike) -> NDArray[np.intp]:
        """A cell for each pattern alone: its winner, or the nearest that earlier patterns left free."""
        cells = self.predict(patterns)
        if len(cells) > len(self.positions):
            raise ValueError(f"{len(cells)} patterns do not fit in {len(self.positions)} cells")
        taken = np.zeros(len(self.positions))
        for index, apart in enumerate(_squared_distances(self.positions[cells], self.positions)):
            cells[index] = (apart + taken).argmin()
            taken[cells[index]] = np.inf
        return cells

    def borders(self) -> NDArray[np.float64]:
        """Each cell's mean distance from its neighbours (the U-matrix): high between clusters."""
        adjacent = np.isclose(_squared_distances(self.positions, self.positions), 1)
        total = np.sqrt(self._distances(self.weights)).sum(axis=1, where=adjacent)
        mean: NDArray[np.float64] = total / np.maximum(adjacent.sum(axis=1), 1)
        return mean

    def _distances(self, patterns: ArrayLike) -> NDArray[np.float64]:
        if not self.weights.size:
            raise ValueError("fit the map first")
        inputs = _checked(patterns)
        if inputs.shape[1] != self.weights.shape[1]:
            raise ValueError(f"the map has {self.weights.shape[1]} inputs, not {inputs.shape[1]}")
        return _squared_distances(inputs, self.weights)


def _checked(patterns: ArrayLike) -> NDArray[np.float64]:
    inputs = np.asarray(patterns, dtype=np.float64)
    if inputs.ndim != 2 or not inputs.size or not np.isfinite(inputs).all():
        raise ValueError("patterns must be a 2-D array of finite numbers, with at least one row")
    return inputs


def _squared_distances(a: NDArray[np.float64], b: NDArray[np.float64]) -> NDArray[np.float64]:
    # Centred, since the expansion below loses small differences between large numbers.
    a, b = a - b[0], b - b[0]
    squares: NDArray[np.float64] = (a * a).sum(axis=1)[:, None] - 2 * a @ b.T + (b * b).sum(axis=1)
    return squares.clip(min=0)
