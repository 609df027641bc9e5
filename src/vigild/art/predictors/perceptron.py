"""A perceptron with one hidden layer, taught by back-propagation. The recurrent networks build on it.

A step costs inputs x units. It can learn any smooth relation, but needs thousands of examples to.

>>> x = np.random.default_rng(0).uniform(-2, 2, (20_000, 1))
>>> outputs = Perceptron(1, rate=0.3).fit_predict(x, abs(x[:, 0]))
>>> bool(abs(outputs - abs(x[:, 0]))[-500:].mean() < 0.15)
True
"""

import numpy as np
from numpy.typing import NDArray

from vigild.art.predictors.predictor import Predictor


class Perceptron(Predictor):
    """A column holds, for each unit, the weights of the inputs, the context and the bias, and the output's.

    After them come the output's bias, the context, and the units' latest activities and the latest output.
    """

    def __init__(
        self, inputs: int, rate: float = 0.05, series: int = 1, units: int = 6, context: int = 0
    ) -> None:
        if units < 1 or context < 0:
            raise ValueError("needs units >= 1 and context >= 0")
        self.units, self.context, self.span = units, context, max(inputs, 1) + context + 2
        hidden = np.random.default_rng(0).normal(0, (self.span - 1) ** -0.5, (units, self.span))
        hidden[:, -1] = 0
        super().__init__(inputs, rate, [*hidden.flat, *np.zeros(context + units + 2)], series)
        self.context_at = units * self.span + 1
        self.activities_at = self.context_at + context

    def remember(self, j: int) -> None:
        """Bring the context up to date with the last step."""

    def source(self, j: int, inputs: NDArray[np.float64], i: int) -> float:
        """What a unit's i-th weight applies to."""
        if i < self.inputs:
            return float(inputs[i, j])
        return float(self.weights[self.context_at + i - self.inputs, j]) if i < self.span - 2 else 1.0

    def output(self, j: int, inputs: NDArray[np.float64]) -> float:
        self.remember(j)
        output: float = self.weights[self.context_at - 1, j]
        for unit in range(self.units):
            total = 0.0
            for i in range(self.span - 1):
                total += self.weights[unit * self.span + i, j] * self.source(j, inputs, i)
            activity = self.weights[self.activities_at + unit, j] = total / (1 + abs(total))
            output += self.weights[(unit + 1) * self.span - 1, j] * activity
        self.weights[self.activities_at + self.units, j] = output
        return output

    def adjust(self, j: int, inputs: NDArray[np.float64], error: float) -> None:
        step = self.rate * error / (1 + abs(error))
        self.weights[self.context_at - 1, j] += step / self.units
        for unit in range(self.units):
            activity, last = self.weights[self.activities_at + unit, j], (unit + 1) * self.span - 1
            share = step * self.weights[last, j] * (1 - abs(activity)) * (1 - abs(activity))
            self.weights[last, j] += step * activity
            for i in range(self.span - 1):
                self.weights[unit * self.span + i, j] += share * self.source(j, inputs, i)
