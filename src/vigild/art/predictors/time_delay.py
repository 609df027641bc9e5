"""A time-delay network with one linear unit, taught by normalised least mean squares.

Its inputs are delayed values of a series, or averages of them. A step costs one product for each. It is the
quickest predictor to run and to teach, and cannot learn what is not linear.

>>> wave = np.sin(np.arange(600) / 2)
>>> outputs = TimeDelay(2, rate=0.5).fit_predict(np.c_[wave[:-2], wave[1:-1]], wave[2:])
>>> bool(abs(outputs - wave[2:])[-50:].max() < 0.01)
True
"""

from functools import lru_cache
from typing import Any

import cython
import numpy as np
from numpy.typing import NDArray

from vigild.art.predictors.predictor import Predictor
from vigild.art.tables import aligned


class TimeDelay(Predictor):
    def __init__(self, inputs: int, rate: float = 0.05, series: int = 1) -> None:
        super().__init__(inputs, rate, np.zeros(max(inputs, 0)), series)

    def widen(self, series: int) -> None:
        super().widen(series)
        self.steps = _room(series)

    def predict(self, inputs: NDArray[np.float64], outputs: NDArray[np.float64]) -> None:
        self.weigh(inputs, outputs)

    def learn(self, inputs: NDArray[np.float64], errors: NDArray[np.float64]) -> None:
        self.descend(inputs, errors)

    def weigh(self, inputs: NDArray[np.float64], outputs: NDArray[np.float64]) -> None:
        """Several series are taken at a step if the number of inputs is known, as a Detector's is."""
        if self.inputs == 5:
            self.sum_up(inputs, outputs, 5)
        else:
            self.sum_up(inputs, outputs, self.inputs)

    def sum_up(self, inputs: NDArray[np.float64], outputs: NDArray[np.float64], count: int) -> None:
        for j in range(self.series):
            total = 0.0
            for i in range(count):
                total += self.weights[i, j] * inputs[i, j]
            outputs[j] = total

    def descend(self, inputs: NDArray[np.float64], errors: NDArray[np.float64]) -> None:
        if self.inputs == 5:
            self.size_steps(inputs, errors, 5)
        else:
            self.size_steps(inputs, errors, self.inputs)
        for i in range(self.inputs):
            for j in range(self.series):
                self.weights[i, j] += self.steps[j] * inputs[i, j]

    def size_steps(self, inputs: NDArray[np.float64], errors: NDArray[np.float64], count: int) -> None:
        """Counting the error in the norm keeps one wild target from undoing what has been learned."""
        rate = self.rate
        for j in range(self.series):
            norm = 1 + errors[j] * errors[j] / 4
            for i in range(count):
                norm += inputs[i, j] * inputs[i, j]
            self.steps[j] = rate * errors[j] / norm


@lru_cache(maxsize=64)
def _room(series: int) -> Any:
    """Banks of one size take turns at it."""
    room = cython.declare(cython.double[::1], aligned(np.zeros(series)))
    return room  # noqa: RET504
