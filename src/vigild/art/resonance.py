"""The paper's equations for ART-2m. `vigild.art.art2` is their public face.

A parent's children are adjacent columns of `weights`, so one vectorised pass in single precision rules out
nearly all of them. The few that remain take the paper's test in double precision.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from cython.cimports.libc.math import sqrt
from numpy.typing import NDArray

from vigild.art.tables import extended

E = 1e-12  # the paper's guard against dividing by zero
ROUNDING = 2e-7  # more than each term can add to the relative error of a single-precision sum
NODE = np.dtype([(name, "i4") for name in ("first", "count", "serial", "category")])


class Resonance:
    """Node 0 is the root. `serial` numbers the others from 1 as they are made, and is 0 in unused places."""

    def __init__(
        self, width: int, vigilances: Sequence[float], a: float, b: float, c: float, d: float, theta: float
    ) -> None:
        self.width = width
        self.vigilances = np.array(vigilances, np.float64)
        self.a, self.b, self.c, self.d, self.theta = a, b, c, d, theta
        self.u = np.zeros(width)
        self.x = np.zeros(width)
        self.uu = 0.0
        self.weights = np.zeros((width, 1), np.float32)
        self.floors = np.zeros(1, np.float32)
        self.activities = np.zeros(1, np.float32)
        self.nodes: Any = np.zeros(1, NODE).view(np.recarray)
        self.end = 1
        self.made = self.categories = 0

    def prototypes(self) -> NDArray[np.float32]:
        """A row of weights for each node, in order of creation."""
        order = np.asarray(self.nodes)["serial"].argsort()
        return np.asarray(self.weights).T[order[len(order) - self.made :]]

    def run(self, patterns: NDArray[np.float64], found: NDArray[np.int64], learn: bool) -> None:
        for row in range(patterns.shape[0]):
            self.settle(patterns, row)
            found[row] = self.descend(learn) if self.uu > 0 else -1

    def normalise(self, vector: NDArray[np.float64]) -> float:
        """Scale to unit length in place, and return the squared length that results."""
        total = 0.0
        for i in range(self.width):
            total += vector[i] * vector[i]
        scale = 1 / (E + sqrt(total))
        for i in range(self.width):
            vector[i] *= scale
        return float(total * scale * scale)

    def settle(self, patterns: NDArray[np.float64], row: int) -> None:
        """The comparison field F1, which is stable after two passes. There q, the unit of p = u, is u."""
        self.u[:] = 0
        for _ in range(2):
            for i in range(self.width):
                self.x[i] = patterns[row, i] + self.a * self.u[i]
            self.normalise(self.x)
            for i in range(self.width):
                x = self.x[i]
                q = self.u[i]
                self.u[i] = (x if x >= self.theta else 0) + (self.b * q if q >= self.theta else 0)
            self.uu = self.normalise(self.u)

    def descend(self, learn: bool) -> int:
        node = 0
        for level in range(len(self.vigilances)):
            parent = node
            node = self.choose(parent, self.vigilances[level])
            if not node:
                if not learn:
                    return -1
                node = self.add(parent)
                if level == len(self.vigilances) - 1:
                    self.nodes[node].category = self.categories
                    self.categories += 1
            if learn:
                self.adapt(node, self.vigilances[level])
        return int(self.nodes[node].category)

    def choose(self, parent: int, vigilance: float) -> int:
        """The most active child that resonates, which is where trying them in order would stop."""
        first = self.nodes[parent].first
        count = self.nodes[parent].count
        for child in range(count):
            self.activities[child] = 0
        for i in range(self.width):
            entry = self.u[i]
            for child in range(count):
                self.activities[child] += self.weights[i, first + child] * entry
        winner = 0
        best = -1.0
        for child in range(count):
            if self.activities[child] >= self.floors[first + child]:
                zu = zz = 0.0
                for i in range(self.width):
                    z = self.weights[i, first + child]
                    zu += z * self.u[i]
                    zz += z * z
                if zu > best and self.match(zu, zz) >= vigilance:
                    winner = first + child
                    best = zu
        return winner

    def match(self, zu: float, zz: float) -> float:
        """The length of r = (u + c p) / (e + |u| + c |p|), where p = u + d z."""
        up = self.uu + self.d * zu
        pp = up + self.d * (zu + self.d * zz)
        return float(
            sqrt(self.uu + self.c * (2 * up + self.c * pp)) / (E + sqrt(self.uu) + self.c * sqrt(pp))
        )

    def floor(self, zz: float, vigilance: float) -> float:
        """A z·u below which `match` fails. With |u| = 1, match = vigilance is a quadratic in |p|."""
        c = self.c
        top_down = self.d * self.d * zz
        square = vigilance * vigilance
        leading = c * (1 + c - square * c)
        discriminant = square * c * square * c - leading * (1 + c - c * top_down - square)
        if discriminant < 0:
            return 0
        p = (square * c + sqrt(discriminant)) / leading
        return float((p * p - 1 - top_down) / (2 * self.d) - ROUNDING * (self.width + 2) * sqrt(zz))

    def adapt(self, node: int, vigilance: float) -> None:
        """From z = 0, this same step gives a new node the paper's z = d u."""
        zz = 0.0
        for i in range(self.width):
            self.weights[i, node] += self.d * (self.u[i] - (1 - self.d) * self.weights[i, node])
            z = self.weights[i, node]
            zz += z * z
        self.floors[node] = self.floor(zz, vigilance)

    def add(self, parent: int) -> int:
        """Return a new child. Blocks hold a power of two, and a full one moves to one twice its size."""
        count = self.nodes[parent].count
        if not count & (count - 1):
            old = self.nodes[parent].first
            new = self.end
            self.end += max(2 * count, 1)
            if self.end > len(self.floors):
                self.grow(2 * self.end + 1)
            for child in range(count):
                for i in range(self.width):
                    self.weights[i, new + child] = self.weights[i, old + child]
                self.floors[new + child] = self.floors[old + child]
                self.nodes[new + child] = self.nodes[old + child]
                self.nodes[old + child].serial = 0
            self.nodes[parent].first = new
        node = self.nodes[parent].first + count
        self.nodes[parent].count += 1
        self.made += 1
        self.nodes[node].serial = self.made
        return int(node)

    def grow(self, places: int) -> None:
        weights = np.zeros((self.width, places), np.float32)
        weights[:, : len(self.floors)] = self.weights
        self.weights = weights
        self.floors = extended(self.floors, places)
        self.nodes = extended(self.nodes, places)
        self.activities = np.zeros(places, np.float32)
