"""ART-2 (Carpenter and Grossberg 1987) and its tree, ART-2m (Bukhanov and Polyakov 2018).

ART-2 compares a pattern with every category. ART-2m searches only the children of each level's winner,
so its cost follows the tree's depth and branching rather than the number of categories.

Both see a pattern's direction and not its size. Prototypes move as they learn, and the descent is greedy,
so a pattern near a border can change category. The Detector's tree is the same, with
the match of `vigild.art.boxes` and a thorough search, and there it cannot.

>>> network = ART2m(levels=5)
>>> network.partial_fit([[1, 0.1], [0.1, 1], [20, 2]]).tolist()
[0, 1, 0]
>>> network.predict([[0.2, 2], [1, 1]]).tolist()
[1, -1]
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vigild.art.resonance import Resonance
from vigild.art.tree import Tree

LARGEST = 1e150  # Squares of more would overflow.


class ART2m:
    """Vigilance starts at `vigilance`, and each further level closes three quarters of its gap to 1.

    `a`, `b`, `c` and `d` are the paper's constants. Normalised entries under `theta` count as 0,
    and so do all negative ones.
    """

    def __init__(
        self,
        levels: int = 5,
        vigilance: float = 0.5,
        *,
        a: float = 10,
        b: float = 10,
        c: float = 0.1,
        d: float = 0.9,
        theta: float = 0,
    ) -> None:
        if not (levels >= 1 and 0 <= vigilance < 1):
            raise ValueError("needs levels >= 1 and 0 <= vigilance < 1")
        if not (a >= 0 and b >= 0 and c > 0 and 0 < d < 1 and 0 <= theta < 1):
            raise ValueError("needs a >= 0, b >= 0, c > 0, 0 < d < 1 and 0 <= theta < 1")
        self.vigilances: Sequence[float] = [1 - (1 - vigilance) * 0.25**level for level in range(levels)]
        self._constants = (a, b, c, d, theta)
        self._tree: Tree | None = None
        self._width = 0

    @property
    def categories(self) -> int:
        """The number of leaves."""
        return self._tree.count(self._tree.depth) if self._tree else 0

    @property
    def weights(self) -> NDArray[np.float64]:
        """The weights z of every node, in order of creation."""
        if self._tree is None:
            return np.zeros((0, 0))
        return np.array(self._tree.match.weights)[1 : self._tree.size, : self._width]

    def partial_fit(self, patterns: ArrayLike) -> NDArray[np.int64]:
        """Learn a pattern or rows of them, and return their categories. One with only zeros gets -1."""
        return self._run(patterns, learn=True)

    def predict(self, patterns: ArrayLike) -> NDArray[np.int64]:
        """Return each pattern's category, or -1 if none resonates. Nothing is learned."""
        return self._run(patterns, learn=False)

    def _run(self, patterns: ArrayLike, learn: bool) -> NDArray[np.int64]:
        rows = np.ascontiguousarray(np.atleast_2d(patterns), np.float64)
        if rows.ndim != 2 or not rows.shape[1]:
            raise ValueError("patterns must be rows of one or more numbers")
        if not (abs(rows) < LARGEST).all():
            raise ValueError(f"patterns must be finite numbers, smaller than {LARGEST:g}")
        if self._width not in (0, rows.shape[1]):
            raise ValueError(f"this network has {self._width} inputs, but the patterns have {rows.shape[1]}")
        tree = self._tree or Tree(Resonance(rows.shape[1], *self._constants), self.vigilances)
        if learn:
            self._tree, self._width = tree, rows.shape[1]
        serials = np.empty(len(rows), np.int64)
        tree.run(rows, serials, learn)
        return serials - 1


class ART2(ART2m):
    """The flat network, which is a tree of one level."""

    def __init__(self, vigilance: float = 0.99, **constants: float) -> None:
        super().__init__(1, vigilance, **constants)
