"""Jordan's network: a perceptron that also sees a fading average of its own outputs.

It costs little more than a perceptron, and remembers only what its output has shown.

>>> import numpy as np
>>> x = np.random.default_rng(0).normal(size=20_000)
>>> echo = np.convolve(x, 0.4 * 0.8 ** np.arange(50))[: len(x)]  # mostly made of earlier inputs
>>> outputs = Jordan(1, rate=0.1).fit_predict(x[:, None], echo)
>>> bool(abs(outputs - echo)[-500:].mean() < 0.25)  # without memory, about 0.4
True
"""

from vigild.art.predictors.perceptron import Perceptron


class Jordan(Perceptron):
    def __init__(self, inputs: int, rate: float = 0.05, series: int = 1, units: int = 6) -> None:
        super().__init__(inputs, rate, series, units, context=1)

    def remember(self, j: int) -> None:
        output = self.weights[self.activities_at + self.units, j]
        self.weights[self.context_at, j] = (self.weights[self.context_at, j] + output) / 2
