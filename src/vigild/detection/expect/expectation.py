"""Give each feature two values for this moment: a prediction, and its usual level.

The prediction follows whatever happens, a few samples late, and so shows changes. The usual level is the
rhythm plus a slow average that stands still during a symptom, and so shows what lasts.
"""

from importlib import import_module
from typing import Any

import cython
import numpy as np

from vigild.art.predictors.predictor import Predictor
from vigild.art.tables import array_of
from vigild.detection import tuning
from vigild.detection.clock import Clock
from vigild.detection.columns import Table
from vigild.detection.expect.rhythm import Rhythm
from vigild.detection.stored import current
from vigild.detection.tables import DUST, ENDLESS, FORECAST, INPUT, LARGEST, NAN, ONE, STUCK, TINY

NETWORKS = {
    "time_delay": "TimeDelay",
    "perceptron": "Perceptron",
    "elman": "Elman",
    "jordan": "Jordan",
    "radial": "RadialBasis",
}
PULL = 0.2  # of the slow average, in the first prediction
UNIT_RATE = 0.01
SHORTEST_LEVEL = 8 * tuning.HOUR  # or quick samples would let the level follow a leak


class Expectation:
    def __init__(self, tuned: tuning.Tuning) -> None:
        self.horizon, self.lag_rate = tuned.horizon, tuned.lag_rate
        self.learning_rate, self.level_rate = tuned.learning_rate, 1 / tuned.level_samples
        self.table, self.inputs = Table(FORECAST), Table(INPUT)
        self.columns: Any = cython.cast("Forecast", self.table.columns())
        self.turn = 0
        self.rhythm = Rhythm(tuned)
        module = import_module(f"vigild.art.predictors.{tuned.predictor}")
        self.predictor: Predictor = getattr(module, NETWORKS[tuned.predictor])(
            len(INPUT.fields) - 1, series=0
        )
        self.delayed: Any = np.zeros((self.horizon, 0), np.float32)  # a ring of the latest values

    def widen(self, count: int) -> None:
        for part in self.table, self.inputs, self.rhythm:
            part.widen(count)
        self.predictor.widen(self.table.places)
        rows, _ = self.inputs.rows()
        self.input_rows: Any = rows
        self.outputs: Any = rows[self.predictor.inputs]  # and then the errors
        more = np.zeros((self.horizon, self.table.places - self.delayed.shape[1]), np.float32)
        self.delayed = np.hstack([array_of(self.delayed), more])

    def restart(self) -> None:
        """After a gap, the values before it predict nothing."""
        self.table["run"][:] = 0

    def accept(self, j: int, shift: float, far: bool) -> None:
        """The origin has moved with the usual level. A state `far` from the last has another rhythm."""
        its = self.columns
        its.fast[j], its.middle[j], its.slow[j] = (
            its.fast[j] - shift,
            its.middle[j] - shift,
            its.slow[j] - shift,
        )
        array_of(self.delayed)[:, j] -= shift
        if far:
            its.baseline[j] = its.usual[j]
            its.rhythmic[j] = its.run[j] = its.rhythm[j] = its.rhythm_before[j] = 0
            self.rhythm.forget(j)

    def forget(self, j: int) -> None:
        self.table.clear(j)
        self.rhythm.forget(j)

    def assume_still(self, j: int) -> None:
        self.columns.samples[j], self.columns.share[j] = 1000, 0.001

    def forecast(self, readings: Any, scales: Any, symptoms: Any, clock: Clock, learning: bool) -> bool:
        """Returns whether an hour has just ended. The predictor learns here, except from symptoms."""
        hour_ended = self.rhythm.advance(clock.time, clock.spacing)
        its, inputs = self.columns, cython.cast("Input", self.inputs.columns())
        self.turn = self.turn + 1 if self.turn + 1 < self.horizon else 0
        self.follow_rhythm(its, readings, self.rhythm.columns, symptoms)
        self.follow_values(its, inputs, readings, scales, symptoms)
        self.predictor.predict(self.input_rows, self.outputs)
        self.correct(its, inputs, readings, scales, symptoms, learning)
        if learning and not self.turn:
            # A young predictor has more to gain from each sample than it has to lose.
            self.predictor.rate = min(self.learning_rate * (1 + 1500 / (50.0 + clock.samples)), 1.0)
            self.predictor.learn(self.input_rows, self.outputs)
        return hour_ended

    def follow_rhythm(self, its: Any, readings: Any, hourly: Any, symptoms: Any) -> None:
        for j in range(self.table.places):
            x, level, samples, rhythmic = readings.local[j], hourly.level[j], its.samples[j], its.rhythmic[j]
            baseline, middle, before, rhythm = (
                its.baseline[j],
                its.middle[j],
                its.rhythm_before[j],
                its.rhythm[j],
            )
            level_before = baseline if symptoms.state[j] else middle
            first, begins = (samples == 0) & (x == x), (rhythmic == 0) & (level == level)
            baseline, its.samples[j] = x if first else baseline, ONE if first else samples
            baseline = level_before - level if begins else baseline
            its.rhythm_before[j], its.rhythmic[j] = level if begins else before, ONE if begins else rhythmic
            its.rhythm[j] = rhythm = level if level == level else rhythm
            its.baseline[j], its.usual[j] = baseline, baseline + rhythm

    def follow_values(self, its: Any, inputs: Any, readings: Any, scales: Any, symptoms: Any) -> None:
        """Bring the averages up to date, and make of them a first prediction and the predictor's inputs."""
        rate, horizon, place = self.lag_rate, self.horizon, self.turn
        fast_rate, slow_rate, rhythm_rate = min(5 * rate, ONE), rate / 5, rate / (1 + rate * horizon)
        for j in range(self.table.places):
            x, low, high, delayed = readings.local[j], scales.low[j], scales.high[j], self.delayed[place, j]
            fast, middle, slow, run = its.fast[j], its.middle[j], its.slow[j], its.run[j] + 1
            # Back from a far excursion, which would otherwise echo in the averages for hundreds of samples.
            returned = (low <= x) & (x <= high) & (max(middle - high, low - middle) > high - low + DUST)
            share, run = 1 / run, ONE if returned else run
            its.run[j] = run = run if x == x else 0
            self.delayed[place, j] = x = x if x == x else middle
            delayed = delayed if run > horizon else fast
            its.fast[j] = fast = fast + max(share, fast_rate) * (delayed - fast) + TINY if run > 1 else x
            its.middle[j] = middle = middle + max(share, rate) * (delayed - middle) + TINY if run > 1 else x
            its.slow[j] = slow = slow + max(share, slow_rate) * (delayed - slow) + TINY if run > 1 else x
            rhythm, gain = its.rhythm[j], 1 / (its.unit[j] + TINY)
            trend, pull, turn = fast - middle, slow - middle, rhythm - its.rhythm_before[j]
            turn, newest = turn if run > 1 else 0, delayed - fast if run > 1 else 0
            gap = its.usual[j] - middle
            gap = 0 if symptoms.state[j] else gap
            its.rhythm_before[j] = rhythm - turn * (1 - rhythm_rate)
            # The network only corrects a blend that suits most series, so it is of use from the first sample.
            its.predicted[j] = middle + (trend + turn) / 2 + PULL * pull
            inputs.newest[j] = newest * gain
            inputs.trend[j], inputs.pull[j], inputs.turn[j] = trend * gain, pull * gain, turn * gain
            inputs.gap[j] = gap * gain

    def correct(
        self, its: Any, inputs: Any, readings: Any, scales: Any, symptoms: Any, learning: float
    ) -> None:
        """Add the predictor's outputs, and leave in their place the errors that it is to learn from."""
        for j in range(self.table.places):
            unit, middle, width = its.unit[j], its.middle[j], scales.high[j] - scales.low[j]
            correction = unit * inputs.output[j]
            its.predicted[j] = predicted = its.predicted[j] + correction
            error = readings.local[j] - predicted
            learns = (error == error) & (symptoms.state[j] < learning)
            miss = min(max(error / (unit + TINY), -LARGEST), LARGEST)
            miss = miss if learns & (unit > TINY) else 0
            inputs.output[j] = miss
            size = abs(error) + abs(its.fast[j] - middle) + abs(its.usual[j] - middle)
            most = width if width else ENDLESS
            step = max(its.share[j], UNIT_RATE) * (min(size, most) - unit) + TINY
            its.unit[j] = min(unit + (step if learns else 0), most)

    def learn(self, readings: Any, sensors: Any, scales: Any, symptoms: Any, passed: float) -> None:
        """Take the sample into the usual levels."""
        self.follow_level(
            self.columns, readings, sensors, scales, symptoms, min(self.level_rate, passed / SHORTEST_LEVEL)
        )
        self.rhythm.note(self.rhythm.columns, self.columns)

    def follow_level(
        self, its: Any, readings: Any, sensors: Any, scales: Any, symptoms: Any, rate: float
    ) -> None:
        """In place of a fault, what was usual is learned. A stuck value predicts nothing either."""
        for j in range(self.table.places):
            x, usual, fresh, mature = readings.local[j], its.usual[j], readings.fresh[j], scales.mature[j]
            stuck, low, high = ONE if sensors.failure[j] == STUCK else 0, scales.low[j], scales.high[j]
            faulty = max(symptoms.faulty[j], stuck)
            its.run[j] *= 1 - stuck
            reach = high - low if mature > faulty else ENDLESS
            x = min(max(usual if faulty else x, low - reach), high + reach)
            # A wild value may have come before there was a range to show it up.
            tamed = min(max(usual, low - reach), high + reach)
            its.samples[j] = samples = its.samples[j] + fresh
            its.share[j] = share = 1 / max(samples, ONE)
            step = max(rate, share) * (x - tamed) + (tamed - usual)
            its.baseline[j] += step if fresh else 0
            its.learned[j] = x if fresh * mature else NAN

    def save(self) -> current.Expectation:
        return current.Expectation(self.turn, self.table.save(), *self.memories())

    def memories(self) -> list[Any]:
        size = self.table.size
        return [array_of(self.delayed)[:, :size], array_of(self.predictor.weights)[:, :size]]

    def load(self, saved: current.Expectation) -> None:
        self.table.load(saved.table)
        # Under another tuning, these start afresh.
        delayed, weights = self.memories()
        if saved.delayed.shape == delayed.shape:
            self.turn, delayed[:] = saved.turn, saved.delayed
        else:
            self.restart()
        if saved.weights.shape == weights.shape:
            weights[:] = saved.weights
