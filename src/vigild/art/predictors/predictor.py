"""The interface of the online predictors."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vigild.art.tables import array_of


class Predictor:
    """A bank of small networks, one for each series. Inputs and targets should be of size 1 or so.

    Call `predict` and then, if the truth is worth learning, `learn`. All that a series' network knows is its
    row of `weights`, which starts as `blank`. Those two calls check nothing, for speed; `fit_predict` does.
    """

    def __init__(self, inputs: int, rate: float, blank: ArrayLike, series: int) -> None:
        if inputs < 1 or series < 0 or not 0 <= rate < np.inf:
            raise ValueError("needs inputs >= 1, series >= 0 and a finite rate >= 0")
        self.inputs, self.rate, self.blank = inputs, rate, np.array(blank, np.float64)
        self.weights: Any = np.tile(self.blank, (series, 1))

    def widen(self, series: int) -> None:
        """Add networks, up to this many."""
        if series < len(self.weights):
            raise ValueError(f"there are {len(self.weights)} series already")
        more = np.tile(self.blank, (series - len(self.weights), 1))
        self.weights = np.vstack([array_of(self.weights), more])

    def predict(self, j: int, inputs: NDArray[np.float64]) -> float:
        raise NotImplementedError

    def learn(self, j: int, inputs: NDArray[np.float64], error: float) -> None:
        """`error` is the truth less what `predict` has just made of these inputs."""
        raise NotImplementedError

    def fit_predict(self, inputs: ArrayLike, targets: ArrayLike, j: int = 0) -> NDArray[np.float64]:
        """Predict each target of one series from its row of inputs, and only then learn it."""
        rows, truths = np.ascontiguousarray(inputs, np.float64), np.asarray(targets, np.float64)
        if truths.ndim != 1 or rows.shape != (len(truths), self.inputs):
            raise ValueError(f"give a row of {self.inputs} inputs for each target")
        if not (np.isfinite(rows).all() and np.isfinite(truths).all()):
            raise ValueError("inputs and targets must be finite numbers")
        if not 0 <= j < len(self.weights):
            raise ValueError(f"there is no series {j}")
        outputs = np.empty(len(rows))
        for row in range(len(rows)):
            outputs[row] = self.predict(j, rows[row])
            self.learn(j, rows[row], truths[row] - outputs[row])
        return outputs
