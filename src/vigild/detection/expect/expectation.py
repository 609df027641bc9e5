"""Give each feature two values for this moment: a prediction, and its usual level.

The prediction follows whatever happens, a few samples late, and so shows changes. The usual level is the
rhythm plus a slow average that stands still during a symptom, and so shows what lasts.
"""

from functools import lru_cache
from importlib import import_module
from typing import Any

import cython
import numpy as np

from vigild.art.predictors.predictor import Predictor
from vigild.art.tables import aligned, array_of, start_of
from vigild.detection import tuning
from vigild.detection.clock import Clock
from vigild.detection.columns import Table, scratch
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
        self.slow_rate, self.rhythm_rate = (
            self.lag_rate / 5,
            self.lag_rate / (1 + self.lag_rate * self.horizon),
        )
        self.learning_rate, self.level_rate = tuned.learning_rate, 1 / tuned.level_samples
        self.table = Table(FORECAST)
        self.turn = 0
        self.rhythm = Rhythm(tuned)
        module = import_module(f"vigild.art.predictors.{tuned.predictor}")
        self.predictor: Predictor = getattr(module, NETWORKS[tuned.predictor])(
            len(INPUT.fields) - 1, series=0
        )
        self.ring = np.zeros((self.horizon, 0), np.float32)  # of the latest values

    def widen(self, count: int) -> None:
        self.table.widen(count)
        self.rhythm.widen(count)
        self.predictor.widen(self.table.places)
        self.inputs = scratch(INPUT, count)
        self.input_columns: Any = cython.cast("Input", self.inputs.columns())
        self.input_rows, self.outputs = shared_views(self.inputs)
        more = np.zeros((self.horizon, self.table.places - self.ring.shape[1]), np.float32)
        self.ring = aligned(np.hstack([self.ring, more]))
        self.delayed: Any = cython.cast("Column", start_of(self.ring.reshape(-1, copy=False), np.float32))
        self.columns: Any = cython.cast("Forecast", self.table.columns())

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
        self.ring[:, j] -= shift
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
        its, inputs = self.columns, self.input_columns
        self.turn = self.turn + 1 if self.turn + 1 < self.horizon else 0
        self.follow_rhythm(its, readings, self.rhythm.columns, symptoms)
        self.follow_values(its, inputs, self.delayed, readings, scales, symptoms)
        self.predictor.predict(self.input_rows, self.outputs)
        self.correct(its, inputs)
        if learning and not self.turn:
            self.write_errors(its, inputs, readings, symptoms)
            # A young predictor has more to gain from each sample than it has to lose.
            self.predictor.rate = min(self.learning_rate * (1 + 1500 / (50.0 + clock.samples)), 1.0)
            self.predictor.learn(self.input_rows, self.outputs)
        self.follow_unit(its, readings, scales, symptoms, learning)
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

    def follow_values(
        self, its: Any, inputs: Any, ring: Any, readings: Any, scales: Any, symptoms: Any
    ) -> None:
        """Bring the averages up to date, and make of them a first prediction and the predictor's inputs."""
        rate, horizon, place = self.lag_rate, self.horizon, self.turn * self.table.places
        fast_rate, slow_rate, rhythm_rate = min(5 * rate, ONE), self.slow_rate, self.rhythm_rate
        for j in range(self.table.places):
            x, low, high, delayed = readings.local[j], scales.low[j], scales.high[j], ring[place + j]
            fast, middle, slow, run = its.fast[j], its.middle[j], its.slow[j], its.run[j] + 1
            # Back from a far excursion, which would otherwise echo in the averages for hundreds of samples.
            returned = (low <= x) & (x <= high) & (max(middle - high, low - middle) > high - low + DUST)
            share, run = 1 / run, ONE if returned else run
            its.run[j] = run = run if x == x else 0
            ring[place + j] = x = x if x == x else middle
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

    def correct(self, its: Any, inputs: Any) -> None:
        for j in range(self.table.places):
            correction = its.unit[j] * inputs.output[j]
            its.predicted[j] += correction

    def write_errors(self, its: Any, inputs: Any, readings: Any, symptoms: Any) -> None:
        """Those that the predictor is to learn from, in place of its outputs."""
        for j in range(self.table.places):
            unit, error = its.unit[j], readings.local[j] - its.predicted[j]
            miss = min(max(error / (unit + TINY), -LARGEST), LARGEST)
            miss = miss if (error == error) & (symptoms.state[j] == 0) & (unit > TINY) else 0
            inputs.output[j] = miss

    def follow_unit(self, its: Any, readings: Any, scales: Any, symptoms: Any, learning: float) -> None:
        for j in range(self.table.places):
            unit, middle, width = its.unit[j], its.middle[j], scales.high[j] - scales.low[j]
            error = readings.local[j] - its.predicted[j]
            learns = (error == error) & (symptoms.state[j] < learning)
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
        return [self.ring[:, :size], array_of(self.predictor.weights)[:, :size]]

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


@lru_cache(maxsize=64)
def shared_views(inputs: Table) -> tuple[Any, Any]:
    """Its rows, and the last of them, which has the outputs and then the errors."""
    rows = cython.declare(cython.double[:, ::1], inputs.rows()[0])
    outputs = cython.declare(cython.double[::1], inputs.rows()[0][len(rows) - 1])
    return rows, outputs
