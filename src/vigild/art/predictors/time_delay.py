"""A time-delay network with one linear unit, taught by normalised least mean squares.

Its inputs are delayed values of a series, or averages of them. A step costs one product for each. It is the
quickest predictor to run and to teach, and cannot learn what is not linear.

>>> wave = np.sin(np.arange(600) / 2)
>>> outputs = TimeDelay(2, rate=0.5).fit_predict(np.c_[wave[:-2], wave[1:-1]], wave[2:])
>>> bool(abs(outputs - wave[2:])[-50:].max() < 0.01)
True
"""

import numpy as np
from numpy.typing import NDArray

from vigild.art.predictors.predictor import Predictor


class TimeDelay(Predictor):
    def __init__(self, inputs: int, rate: float = 0.05, series: int = 1) -> None:
        super().__init__(inputs, rate, np.zeros(max(inputs, 0)), series)

    def predict(self, j: int, inputs: NDArray[np.float64]) -> float:
        output = 0.0
        for i in range(self.inputs):
            output += self.weights[j, i] * inputs[i]
        return output

    def learn(self, j: int, inputs: NDArray[np.float64], error: float) -> None:
        # Counting the error in the norm keeps one wild target from undoing what has been learned.
        norm = 1 + error * error / 4
        for i in range(self.inputs):
            norm += inputs[i] * inputs[i]
        step = self.rate * error / norm
        for i in range(self.inputs):
            self.weights[j, i] += step * inputs[i]
