"""The two-way (bidirectional) associative memory (Kosko 1988): either half of a pair recalls the other.

Two layers drive each other in turn until both rest. A round costs the product of their sizes.

Hebb's rule holds a few pairs, far fewer than the smaller layer has units, and confuses those that are alike.
The `projection` rule holds more, but may never rest, so the rounds are bounded. With either, the result may
be a pair that was never stored.

>>> memory = BidirectionalMemory([[1, 1, 1, -1, -1, -1], [1, -1, 1, -1, 1, -1]], [[1, 1, -1], [1, -1, 1]])
>>> memory.recall([1, 1, 0, -1, -1, -1]).tolist()
[1, 1, -1]
>>> memory.recall_key([1, -1, 1]).tolist()
[1, -1, 1, -1, 1, -1]
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vigild.art.association import fire, places, probe, stored, weights

ROUNDS = 100


class BidirectionalMemory:
    """Keys and values are rows of +1 and -1, paired in order. In an input, 0 means unknown."""

    def __init__(self, keys: ArrayLike, values: ArrayLike, projection: bool = False) -> None:
        self.keys, self.values = stored(keys), stored(values)
        if len(self.keys) != len(self.values):
            raise ValueError(f"{len(self.keys)} keys need as many values, not {len(self.values)}")
        self._forth = weights(self.keys, self.values, projection)
        self._back = weights(self.values, self.keys, projection)

    def recall(self, key: ArrayLike) -> NDArray[np.int64]:
        """The value that a key leads to."""
        return _settle(key, self._forth, self._back)

    def recall_key(self, value: ArrayLike) -> NDArray[np.int64]:
        """The key that a value leads to."""
        return _settle(value, self._back, self._forth)

    def predict(self, key: ArrayLike) -> list[int]:
        """The stored pairs whose value a key leads to, or none."""
        return places(self.values, self.recall(key))


def _settle(signs: ArrayLike, forth: NDArray[np.float64], back: NDArray[np.float64]) -> NDArray[np.int64]:
    near, far = probe(signs, len(forth)), np.zeros(len(back))
    for _ in range(ROUNDS):
        far = fire(near @ forth, far)
        before, near = near, fire(far @ back, near)
        if (near == before).all():
            break
    return far.astype(np.int64)
