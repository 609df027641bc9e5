"""The five channels of each feature that `subtle` averages, and the window that it averages them in."""

from typing import Any

import numpy as np
from cython.cimports.libc.math import sqrt

from vigild.art.tables import array_of
from vigild.detection.diagnosis.patterns import Floats, damp, past
from vigild.detection.stored.current import Relations, Window

CHANNELS = 5
KNEE = 2.0  # spreads
LONGEST = 48  # samples that the window averages
SIGNIFICANT = 2.0  # standard errors
JUMP = 8.0  # times the usual departure from the window, which starts a new one


class Channels:
    """Every sample comes here, so it has room of its own for the latest `row` and `excess`."""

    def __init__(self, relations: Relations) -> None:
        self.mean, self.spread, self.size = relations.mean, relations.spread, len(relations.mean)
        self.weights, self.noise = np.ascontiguousarray(relations.weights), relations.noise
        self.pair, self.errors = np.empty(2 * self.size), np.empty(self.size)
        self.row: Any = np.empty(CHANNELS * self.size)
        self.excess: Any = np.empty(CHANNELS * self.size)

    def of(self, before: Floats, values: Floats) -> Floats:
        """A row for each row of values."""
        rows = np.empty((len(values), len(self.row)))
        for turn in range(len(values)):
            self.read(before[turn], values[turn])
            rows[turn] = array_of(self.row)
        return rows

    def read(self, before: Floats, values: Floats) -> None:
        """They are damped, so that one spike does not rule an average."""
        size = self.size
        for j in range(size):
            self.pair[j] = min(max((before[j] - self.mean[j]) / self.spread[j], -1e4), 1e4)
            self.pair[size + j] = min(max((values[j] - self.mean[j]) / self.spread[j], -1e4), 1e4)
        self.predict()
        for j in range(size):
            error, level = damp(self.errors[j], KNEE), self.pair[size + j]
            self.row[j], self.row[size + j], self.row[2 * size + j] = damp(level, KNEE), error, abs(error)
            self.row[3 * size + j] = damp(abs(level - self.pair[j]), KNEE)
            self.row[4 * size + j] = before[j] == values[j]

    def predict(self) -> None:
        for j in range(self.size):
            self.errors[j] = 0
        for i in range(2 * self.size):
            value = self.pair[i]
            for j in range(self.size):
                self.errors[j] += value * self.weights[i, j]

    def follow(self, window: Window | None, values: Floats) -> Window:
        """The window after this sample."""
        self.read(values if window is None else window.before, values)
        departure = 0.0
        if window is not None:
            mean, count = window.mean, min(window.length + 1, LONGEST)
            for i in range(len(self.row)):
                move = self.row[i] - mean[i]
                mean[i] += move / count
                departure += move * move if i < self.size else 0
        if window is None or departure > JUMP * window.departure:
            return Window(values, array_of(self.row).copy(), 1, self.size / 2.0, 0, np.zeros(0))
        window.departure += (departure - window.departure) / count
        window.before, window.length = values, window.length + 1
        return window

    def weigh(self, mean: Floats, length: int) -> float:
        """Write how far a window's channels are beyond routine's, in standard errors. Returns their size."""
        squares, length = 0.0, min(length, LONGEST)
        for i in range(len(self.excess)):
            unit = sqrt(self.noise[2, i] + self.noise[1, i] / length)
            self.excess[i] = excess = past(mean[i] - self.noise[0, i], unit, SIGNIFICANT)
            squares += excess * excess
        return float(sqrt(squares))

    def latest_excess(self) -> Floats:
        return array_of(self.excess).copy()
