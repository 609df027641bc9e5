"""A radial-basis network: bell-shaped units around centres, and a linear output.

The nearest centre moves toward each input, and the output learns by least mean squares. A step costs
inputs x units. It learns local shapes quickly, but predicts little far from its centres.

>>> x = np.random.default_rng(0).uniform(-2, 2, (5000, 1))
>>> outputs = RadialBasis(1, rate=0.3).fit_predict(x, abs(x[:, 0]))
>>> bool(abs(outputs - abs(x[:, 0]))[-500:].mean() < 0.15)
True
"""

import numpy as np
from cython.cimports.libc.math import exp
from numpy.typing import NDArray

from vigild.art.predictors.predictor import Predictor


class RadialBasis(Predictor):
    """A column holds, for each unit, its centre, its weight in the output and its latest activity."""

    def __init__(self, inputs: int, rate: float = 0.05, series: int = 1, units: int = 12) -> None:
        if units < 1:
            raise ValueError("needs units >= 1")
        self.units, self.span = units, max(inputs, 1) + 2
        blank = np.random.default_rng(0).normal(size=(units, self.span))
        blank[:, -2:] = 0
        super().__init__(inputs, rate, blank.ravel(), series)

    def output(self, j: int, inputs: NDArray[np.float64]) -> float:
        output = 0.0
        for unit in range(self.units):
            start, squares = unit * self.span, 0.0
            for i in range(self.inputs):
                gap = inputs[i, j] - self.weights[start + i, j]
                squares += gap * gap
            activity = self.weights[start + self.inputs + 1, j] = exp(-min(squares / self.inputs, 50.0))
            output += self.weights[start + self.inputs, j] * activity
        return output

    def adjust(self, j: int, inputs: NDArray[np.float64], error: float) -> None:
        step, nearest, highest = self.rate * error / (1 + abs(error)), 0, 0.0
        for unit in range(self.units):
            start = unit * self.span
            activity = self.weights[start + self.inputs + 1, j]
            self.weights[start + self.inputs, j] += step * activity
            if activity > highest:
                nearest, highest = start, activity
        for i in range(self.inputs):
            # Centres move slowly, or the output could not keep up with them.
            self.weights[nearest + i, j] += (
                self.rate / 20 * highest * (inputs[i, j] - self.weights[nearest + i, j])
            )
