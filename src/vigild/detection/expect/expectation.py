"""Give each feature two values for this moment: a prediction, and its usual level.

The prediction follows whatever happens, a few samples late, and so shows changes. The usual level is the
rhythm plus a slow average that stands still during a symptom, and so shows what lasts.
"""

from importlib import import_module
from typing import Any

import numpy as np

from vigild.art.predictors.predictor import Predictor
from vigild.art.tables import array_of
from vigild.detection import tuning
from vigild.detection.clock import Clock
from vigild.detection.expect.rhythm import Rhythm
from vigild.detection.stored import current
from vigild.detection.tables import FORECAST, grown

NETWORKS = {
    "time_delay": "TimeDelay",
    "perceptron": "Perceptron",
    "elman": "Elman",
    "jordan": "Jordan",
    "radial": "RadialBasis",
}
INPUTS = 5
TINY = 1e-30  # keeps decaying averages from becoming denormal, which is slow
SHORTEST_LEVEL = 8 * tuning.HOUR  # or quick samples would let the level follow a leak


class Expectation:
    def __init__(self, tuned: tuning.Tuning) -> None:
        self.horizon, self.lag_rate = tuned.horizon, tuned.lag_rate
        self.learning_rate, self.level_rate = tuned.learning_rate, 1 / tuned.level_samples
        self.table: Any = np.zeros(0, FORECAST)
        self.delayed: Any = np.zeros((0, self.horizon))  # a ring of the latest values
        self.inputs: Any = np.zeros(INPUTS)
        self.turn = 0
        self.rhythm = Rhythm(tuned)
        network = getattr(
            import_module(f"vigild.art.predictors.{tuned.predictor}"), NETWORKS[tuned.predictor]
        )
        self.predictor: Predictor = network(INPUTS, series=0)

    def widen(self, count: int) -> None:
        self.table, self.delayed = grown(self.table, count), grown(self.delayed, count)
        self.rhythm.widen(count)
        self.predictor.widen(count)

    def restart(self) -> None:
        """After a gap, the values before it predict nothing."""
        array_of(self.table)["run"] = 0

    def accept(self, j: int, shift: float, far: bool) -> None:
        """Move a feature's usual level. The rhythm of a state that is `far` from the last is another."""
        self.table[j].baseline += shift
        self.table[j].usual += shift
        if far:
            self.table[j].baseline, self.table[j].rhythmic, self.table[j].run = self.table[j].usual, False, 0
            self.table[j].rhythm = self.table[j].rhythm_before = 0
            self.rhythm.forget(j)

    def assume_still(self, j: int, value: float) -> None:
        self.table[j].baseline, self.table[j].samples = value, 1000

    def forecast(self, readings: Any, scales: Any, symptoms: Any, clock: Clock, learning: bool) -> bool:
        """Returns whether an hour has just ended. The predictor learns here, except from symptoms."""
        hour_ended = self.rhythm.advance(clock.time, clock.spacing)
        self.turn = (self.turn + 1) % self.horizon
        # A young predictor has more to gain from each sample than it has to lose.
        self.predictor.rate = min(self.learning_rate * (1 + 1500 / (50.0 + clock.samples)), 1.0)
        for j in range(len(self.table)):
            x = readings[j].level
            if x == x:
                self.follow_rhythm(j, x, symptoms[j].state != 0)
                self.follow_values(j, x, scales[j].low, scales[j].high)
                self.predict(j, x, learning, symptoms[j].state != 0, scales[j].high - scales[j].low)
        return hour_ended

    def follow_rhythm(self, j: int, x: float, held: bool) -> None:
        rhythm = self.rhythm.at(j)
        if not self.table[j].samples:
            self.table[j].baseline, self.table[j].samples = x, 1
        if rhythm == rhythm:
            if not self.table[j].rhythmic:
                self.table[j].baseline = (self.table[j].baseline if held else self.table[j].middle) - rhythm
                self.table[j].rhythm_before, self.table[j].rhythmic = rhythm, True
            self.table[j].rhythm = rhythm
        self.table[j].usual = self.table[j].baseline + self.table[j].rhythm

    def follow_values(self, j: int, x: float, low: float, high: float) -> None:
        its, delayed, rate = self.table[j], self.delayed[j, self.turn], self.lag_rate
        self.delayed[j, self.turn] = x
        its.run = min(its.run + 1, 1000)
        share = 1.0 / its.run if its.run < 64 else 0.0
        its.fast += max(share, min(5 * rate, 1.0)) * (delayed - its.fast) + TINY
        its.middle += max(share, rate) * (delayed - its.middle) + TINY
        its.slow += max(share, rate / 5) * (delayed - its.slow) + TINY
        # Back from a far excursion, which would otherwise echo in the averages for hundreds of samples.
        returned = low <= x <= high and max(its.middle - high, low - its.middle) > high - low + 1e-25
        if returned or its.run == 1:
            its.fast = its.middle = its.slow = x
            its.rhythm_before, its.run = its.rhythm, 1
            for turn in range(self.horizon):
                self.delayed[j, turn] = x
        self.inputs[0] = 0.0 if its.run == 1 else delayed - its.fast
        self.table[j] = its

    def predict(self, j: int, x: float, learning: bool, held: bool, width: float) -> None:
        its = self.table[j]
        trend, pull, turn = its.fast - its.middle, its.slow - its.middle, its.rhythm - its.rhythm_before
        gain = 1 / (its.unit + TINY)
        self.inputs[0] *= gain
        self.inputs[1], self.inputs[2], self.inputs[3] = trend * gain, pull * gain, turn * gain
        self.inputs[4] = 0.0 if held else (its.usual - its.middle) * gain
        # The network only corrects a blend that suits most series, so it is of use from the first sample.
        its.predicted = its.middle + 0.5 * trend + 0.2 * pull + 0.5 * turn
        its.predicted += its.unit * self.predictor.predict(j, self.inputs)
        its.rhythm_before += turn * self.lag_rate / (1 + self.lag_rate * self.horizon)
        if learning and not held:
            error = x - its.predicted
            size = abs(error) + abs(trend) + abs(its.usual - its.middle)
            if its.unit > TINY and not self.turn:
                self.predictor.learn(j, self.inputs, error * gain)
            size = min(size, width) if width else size
            its.unit += 1.0 / min(its.samples, 100) * (size - its.unit) + TINY
        self.table[j] = its

    def learn(self, readings: Any, scales: Any, symptoms: Any, passed: float) -> None:
        """Take the sample into the usual levels. In place of a fault, what was usual is learned."""
        rate = min(self.level_rate, passed / SHORTEST_LEVEL)
        for j in range(len(self.table)):
            if not readings[j].fresh:
                continue
            x, usual = readings[j].level, self.table[j].usual
            if symptoms[j].faulty:
                x = usual
            elif scales[j].mature:
                width = scales[j].high - scales[j].low
                low, high = scales[j].low - width, scales[j].high + width
                x = min(max(x, low), high)
                # A wild value may have come before there was a range to show it up.
                self.table[j].baseline += min(max(usual, low), high) - usual
                usual = min(max(usual, low), high)
            self.table[j].samples += 1
            self.table[j].baseline += max(rate, 1.0 / self.table[j].samples) * (x - usual)
            if scales[j].mature:
                self.rhythm.note(j, x)

    def save(self) -> current.Expectation:
        tables = array_of(self.table), array_of(self.delayed), array_of(self.predictor.weights)
        return current.Expectation(self.turn, *tables)

    def load(self, saved: current.Expectation) -> None:
        self.table = saved.table
        # Under another tuning, these start afresh.
        if saved.delayed.shape == array_of(self.delayed).shape:
            self.turn, self.delayed = saved.turn, saved.delayed
        else:
            self.restart()
        if saved.weights.shape == array_of(self.predictor.weights).shape:
            self.predictor.weights = saved.weights
