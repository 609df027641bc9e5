"""The Hamming network, after Ezhov and Novikov, with don't-care entries and a least match.

The first layer counts how far the input agrees with each stored pattern. In the second, the patterns
inhibit one another until only the best is left. It needs no training, and a match costs patterns x
inputs. Every input weighs the same, however telling it is.

>>> network = HammingNetwork([[1, 1, -1, 0], [1, -1, 1, 0]], least_match=0.6)
>>> network.predict([1, 1, -1, -1]), network.predict([1, 1, 1, 1]), network.predict([-1, -1, -1, 1])
([0], [0, 1], [])
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray


class HammingNetwork:
    """Patterns are rows of +1, -1 and 0 (don't care). `least_match` is one share for all, or one for each."""

    def __init__(self, patterns: ArrayLike, least_match: ArrayLike = 0.0) -> None:
        self.patterns = np.array(patterns, np.float64)
        if self.patterns.ndim != 2 or not np.isin(self.patterns, (-1, 0, 1)).all():
            raise ValueError("patterns must be rows of +1, -1 and 0")
        self._stated = np.count_nonzero(self.patterns, axis=1)
        if not self._stated.all():
            raise ValueError("each pattern needs at least one +1 or -1")
        self.least_match = np.asarray(least_match, np.float64)

    def activations(self, signs: ArrayLike) -> NDArray[np.float64]:
        """The first layer: the inputs that agree with each pattern, a don't-care counting as half."""
        vector, size = np.asarray(signs, np.float64), self.patterns.shape[1]
        if vector.shape != (size,) or (abs(vector) != 1).any():
            raise ValueError(f"the input must be {size} values of +1 or -1")
        return np.asarray(self.patterns @ vector / 2 + size / 2)

    def matches(self, signs: ArrayLike) -> NDArray[np.float64]:
        """The share of each pattern's stated entries that the input agrees with."""
        ignored = self.patterns.shape[1] - self._stated
        return np.asarray((self.activations(signs) - ignored / 2) / self._stated)

    def predict(self, signs: ArrayLike, among: ArrayLike = True) -> list[int]:
        """The surviving patterns: one is an answer, several are ambiguous, none is a poor match."""
        competing = (self.matches(signs) >= self.least_match) & np.asarray(among)
        outputs = self.activations(signs) * competing
        while (alive := outputs[outputs > 0]).size and alive.min() < alive.max():
            outputs = np.maximum(outputs - (outputs.sum() - outputs) / alive.size, 0)
        return [int(pattern) for pattern in np.flatnonzero(outputs)]
