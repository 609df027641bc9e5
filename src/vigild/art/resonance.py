"""The paper's match rule for ART-2 and ART-2m. `vigild.art.art2` is its public face."""

import numpy as np
from cython.cimports.libc.math import sqrt
from numpy.typing import NDArray

from vigild.art.match import RESET, Match

E = 1e-12  # the paper's guard against dividing by zero
ROUNDING = 1e-6  # more than the error of solving for a floor


class Resonance(Match):
    """A node's row is its weights z, then z·z, then a z·u below which it cannot resonate."""

    def __init__(self, width: int, a: float, b: float, c: float, d: float, theta: float) -> None:
        super().__init__(width + 2)
        self.width = width
        self.a, self.b, self.c, self.d, self.theta = a, b, c, d, theta
        self.u, self.x = np.zeros((2, width))
        self.uu = 0.0

    def present(self, pattern: NDArray[np.float64]) -> bool:
        """The comparison field F1, which is stable after two passes. There q, the unit of p = u, is u."""
        self.u[:] = 0
        for _ in range(2):
            for i in range(self.width):
                self.x[i] = pattern[i] + self.a * self.u[i]
            self.normalise(self.x)
            for i in range(self.width):
                x = self.x[i]
                q = self.u[i]
                self.u[i] = (x if x >= self.theta else 0) + (self.b * q if q >= self.theta else 0)
            self.uu = self.normalise(self.u)
        return self.uu > 0

    def normalise(self, vector: NDArray[np.float64]) -> float:
        """Scale to unit length in place, and return the squared length that results."""
        total = 0.0
        for i in range(self.width):
            total += vector[i] * vector[i]
        scale = 1 / (E + sqrt(total))
        for i in range(self.width):
            vector[i] *= scale
        return float(total * scale * scale)

    def fit(self, node: int, vigilance: float) -> float:
        """The node's activity z·u. Taking the most active that resonates equals trying them in order."""
        zu = 0.0
        for i in range(self.width):
            zu += self.weights[node, i] * self.u[i]
        if zu < self.weights[node, self.width + 1]:
            return RESET
        return zu if self.agreement(zu, self.weights[node, self.width]) >= vigilance else RESET

    def agreement(self, zu: float, zz: float) -> float:
        """The length of r = (u + c p) / (e + |u| + c |p|), where p = u + d z."""
        up = self.uu + self.d * zu
        pp = up + self.d * (zu + self.d * zz)
        return float(
            sqrt(self.uu + self.c * (2 * up + self.c * pp)) / (E + sqrt(self.uu) + self.c * sqrt(pp))
        )

    def floor(self, zz: float, vigilance: float) -> float:
        """With |u| = 1, agreement = vigilance is a quadratic in |p|."""
        c = self.c
        top_down = self.d * self.d * zz
        square = vigilance * vigilance
        leading = c * (1 + c - square * c)
        discriminant = square * c * square * c - leading * (1 + c - c * top_down - square)
        if discriminant < 0:
            return 0
        p = (square * c + sqrt(discriminant)) / leading
        return float((p * p - 1 - top_down) / (2 * self.d) - ROUNDING * sqrt(zz))

    def adapt(self, node: int, vigilance: float) -> None:
        """From z = 0, this same step gives a new node the paper's z = d u."""
        zz = 0.0
        for i in range(self.width):
            self.weights[node, i] += self.d * (self.u[i] - (1 - self.d) * self.weights[node, i])
            zz += self.weights[node, i] * self.weights[node, i]
        self.weights[node, self.width] = zz
        self.weights[node, self.width + 1] = self.floor(zz, vigilance)
