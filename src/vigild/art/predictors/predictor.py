"""The interface of the online predictors."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vigild.art.tables import aligned, array_of


class Predictor:
    """A bank of small networks, one for each series. Inputs and targets should be of size 1 or so.

    Call `predict` and then, if the truth is worth learning, `learn`. Each series has a column in the inputs,
    and one in `weights` with all that its network knows, which starts as `blank`. Those two calls check
    nothing, for speed; `fit_predict` does.
    """

    def __init__(self, inputs: int, rate: float, blank: ArrayLike, series: int) -> None:
        if inputs < 1 or series < 0 or not 0 <= rate < np.inf:
            raise ValueError("needs inputs >= 1, series >= 0 and a finite rate >= 0")
        self.inputs, self.rate, self.blank = inputs, rate, np.array(blank, np.float64)
        self.weights: Any = np.zeros((len(self.blank), 0))
        self.series = 0
        self.widen(series)

    def widen(self, series: int) -> None:
        """Add networks, up to this many."""
        if series < self.series:
            raise ValueError(f"there are {self.series} series already")
        more = np.repeat(self.blank[:, None], series - self.series, axis=1)
        self.weights, self.series = aligned(np.hstack([array_of(self.weights), more])), series

    def predict(self, inputs: NDArray[np.float64], outputs: NDArray[np.float64]) -> None:
        """Write each series' output."""
        for j in range(self.series):
            outputs[j] = self.output(j, inputs)

    def learn(self, inputs: NDArray[np.float64], errors: NDArray[np.float64]) -> None:
        """An error is the truth less what `predict` has just made of these inputs. 0 teaches nothing."""
        for j in range(self.series):
            if errors[j]:
                self.adjust(j, inputs, errors[j])

    def output(self, j: int, inputs: NDArray[np.float64]) -> float:
        """A network defines this and `adjust` for one series, or else the two above for all at once."""
        raise NotImplementedError

    def adjust(self, j: int, inputs: NDArray[np.float64], error: float) -> None:
        raise NotImplementedError

    def fit_predict(self, inputs: ArrayLike, targets: ArrayLike) -> NDArray[np.float64]:
        """In a bank of one series, predict each target from its row of inputs, and only then learn it."""
        rows, truths = np.ascontiguousarray(inputs, np.float64), np.asarray(targets, np.float64)
        if truths.ndim != 1 or rows.shape != (len(truths), self.inputs):
            raise ValueError(f"give a row of {self.inputs} inputs for each target")
        if not (np.isfinite(rows).all() and np.isfinite(truths).all()):
            raise ValueError("inputs and targets must be finite numbers")
        if self.series != 1:
            raise ValueError(f"this takes one series, not {self.series}")
        outputs = np.empty((len(rows), 1))
        for row, output, truth in zip(rows[:, :, None], outputs, truths, strict=True):
            self.predict(row, output)
            self.learn(row, truth - output)
        return outputs[:, 0]
