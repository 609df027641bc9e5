"""The paper's equations for ART-2m. `vigild.art.art2` is their public face."""

from collections.abc import Sequence

import numpy as np
from cython.cimports.libc.math import sqrt
from numpy.typing import NDArray

from vigild.art.tree import Tree

E = 1e-12  # the paper's guard against dividing by zero


class Resonance(Tree):
    def __init__(
        self, width: int, vigilances: Sequence[float], a: float, b: float, c: float, d: float, theta: float
    ) -> None:
        super().__init__(width)
        self.vigilances = np.array(vigilances, np.float64)
        self.a, self.b, self.c, self.d, self.theta = a, b, c, d, theta
        self.u = np.zeros(width)
        self.x = np.zeros(width)
        self.uu = 0.0
        self.categories = 0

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

    def choose(self, parent: int, vigilance: float) -> int:
        """The most active child that resonates, which is where trying them in order would stop."""
        winner = 0
        best = -1.0
        node = self.links[parent].child
        while node:
            zu = 0.0
            for i in range(self.width):
                zu += self.weights[node, i] * self.u[i]
            if zu >= best and self.match(node, zu) >= vigilance:
                winner = node
                best = zu
            node = self.links[node].after
        return winner

    def match(self, node: int, zu: float) -> float:
        """The length of r = (u + c p) / (e + |u| + c |p|), where p = u + d z."""
        zz = 0.0
        for i in range(self.width):
            zz += float(self.weights[node, i]) * self.weights[node, i]
        up = self.uu + self.d * zu
        pp = up + self.d * (zu + self.d * zz)
        return float(sqrt(self.uu + self.c * (2 * up + self.c * pp)) / (E + sqrt(self.uu) + self.c * sqrt(pp)))

    def descend(self, learn: bool) -> int:
        node = 0
        for level in range(len(self.vigilances)):
            parent = node
            node = self.choose(parent, self.vigilances[level])
            if not node:
                if not learn:
                    return -1
                node = self.allocate()
                self.attach(node, parent)
                if level == len(self.vigilances) - 1:
                    self.links[node].category = self.categories
                    self.categories += 1
            if learn:
                # From z = 0, this same step gives a new node the paper's z = d u.
                for i in range(self.width):
                    self.weights[node, i] += self.d * (self.u[i] - (1 - self.d) * self.weights[node, i])
        return int(self.links[node].category)
