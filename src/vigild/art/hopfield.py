"""Hopfield's network (1982): a memory that mends a damaged pattern.

Every unit is linked to every other. One at a time they take the sign of their field, which lowers an energy
until the state rests. Each change costs inputs x inputs.

Hebb's rule holds about one unrelated pattern for every seven inputs, and far fewer that are alike. The
`projection` rule holds more. With either, the state may rest in a blend or a negative that was never stored.

>>> network = HopfieldNetwork([[1, 1, 1, 1, -1, -1, -1, -1], [1, -1, 1, -1, 1, -1, 1, -1]])
>>> network.recall([-1, 1, 1, 1, -1, 0, -1, -1]).tolist()  # one flipped, one unknown
[1, 1, 1, 1, -1, -1, -1, -1]
>>> network.predict([1, -1, 1, -1, 1, -1, 1, 1]), network.predict([-1, -1, -1, -1, 1, 1, 1, 1])
([1], [])
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vigild.art.association import fire, places, probe, stored, weights


class HopfieldNetwork:
    """Patterns are rows of +1 and -1. In an input, 0 means unknown."""

    def __init__(self, patterns: ArrayLike, projection: bool = False) -> None:
        self.patterns = stored(patterns)
        self.weights = weights(self.patterns, self.patterns, projection)
        np.fill_diagonal(self.weights, 0)

    def recall(self, signs: ArrayLike) -> NDArray[np.int64]:
        """The state at rest. The unit with the strongest field changes first."""
        state = probe(signs, len(self.weights))
        while True:
            fields = state @ self.weights
            wanted = fire(fields, state)
            if (wanted == state).all():
                return state.astype(np.int64)
            unit = np.argmax(abs(fields) * (wanted != state))
            state[unit] = wanted[unit]

    def predict(self, signs: ArrayLike) -> list[int]:
        """The stored pattern in which the state rests, or none."""
        return places(self.patterns, self.recall(signs))
