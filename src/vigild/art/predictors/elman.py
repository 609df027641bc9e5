"""Elman's network: a perceptron that also sees its hidden units' activities of the step before.

It can learn from further back than its inputs reach. A step costs (inputs + units) x units, and errors go
back one step only, so it learns long lags poorly. At rates over 0.1 it can lose what it has learned.

>>> import numpy as np
>>> x = np.random.default_rng(0).normal(size=(20_000, 1))
>>> outputs = Elman(1).fit_predict(x[1:], x[:-1, 0])  # the input before this one
>>> bool(abs(outputs - x[:-1, 0])[-500:].mean() < 0.15)  # without memory, about 0.8
True
"""

from vigild.art.predictors.perceptron import Perceptron


class Elman(Perceptron):
    def __init__(self, inputs: int, rate: float = 0.05, series: int = 1, units: int = 6) -> None:
        super().__init__(inputs, rate, series, units, context=units)

    def remember(self, j: int) -> None:
        # At full strength the loop swings apart while it learns, even at the default rate.
        for unit in range(self.units):
            self.weights[self.context_at + unit, j] = self.weights[self.activities_at + unit, j] / 2
