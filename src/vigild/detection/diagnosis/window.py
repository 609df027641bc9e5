"""Sum up the latest samples as a pattern: which symptoms stand out from routine, and in what shares.

Each feature gives five channels: its level, its prediction's error, the size of that error, the size of
its change, and whether it is stuck. The window averages them since the state began, so a blatant state
is known by its first sample and a subtle one grows clearer. Shares stay alike when a fault is stronger
or weaker.
"""

import msgspec
import numpy as np
from cython.cimports.libc.math import log, sqrt
from numpy.typing import NDArray

LONGEST = 64
SIGNIFICANCE = 2.0  # in standard errors
CALM = 2.0
KNEE = 10.0
LEAST_SHARE = 0.002
STRENGTH_WEIGHT = 0.12
FADED = 0.35
SURGE = 0.3
ONSET = 8.0
# Each channel's mean and variance in white noise, and the least variance that it is ever given.
USUAL_MEAN = (0.0, 0.0, 0.63, 0.84, 0.0)
LEAST_VARIANCE = (0.6, 0.6, 0.15, 0.1, 0.03)
BLOCK = 24


class Scales(msgspec.Struct):
    """How deviations become channels. `noise` is what `measure_noise` returns."""

    gains: NDArray[np.float32]
    limits: NDArray[np.float32]
    sources: NDArray[np.int32]
    weights: NDArray[np.float32]
    residual_gains: NDArray[np.float32]
    noise: NDArray[np.float32]


def usual_noise(size: int) -> NDArray[np.float32]:
    variance = np.repeat(LEAST_VARIANCE, size)
    return np.array([np.repeat(USUAL_MEAN, size), variance, 0.1 * variance], np.float32).reshape(3, 5, size)


def measure_noise(scales: Scales, pairs: NDArray[np.float32]) -> NDArray[np.float32]:
    """Each channel's mean in routine, the variance that averaging removes, and the variance that it leaves."""
    window, noise = Window(scales), scales.noise
    if len(pairs) < 2 * BLOCK:
        return noise
    channels = np.empty((len(pairs), noise[0].size), np.float32)
    for row in range(len(pairs)):
        channels[row] = window.measure(pairs[row])
    variance = channels.var(axis=0)
    blocks = channels[: len(pairs) // BLOCK * BLOCK].reshape(-1, BLOCK, len(variance)).mean(axis=1)
    drift = np.maximum(blocks.var(axis=0) - variance / BLOCK, 0)
    variance = np.maximum(variance + 0.03, noise[1].ravel())
    measured = [channels.mean(axis=0) + noise[0].ravel(), variance, drift + 0.02 * variance]
    return np.array(measured, np.float32).reshape(noise.shape)


def _squash(value: float) -> float:
    """Linear near 0 and a square root beyond, so that one spike does not rule an average."""
    knee = 2.0
    factor = sqrt(knee / (knee + abs(value)))
    return value * factor


class Window:
    def __init__(self, scales: Scales) -> None:
        self.size = len(scales.gains)
        self.gains, self.limits = np.tile(scales.gains, 2), np.tile(scales.limits, 2)
        self.sources, self.weights, self.residual_gains = (
            scales.sources,
            scales.weights,
            scales.residual_gains,
        )
        self.usual, self.variance, self.drift = scales.noise.reshape(3, -1)
        self.scaled = np.zeros(2 * self.size, np.float32)
        self.errors = np.zeros(self.size, np.float32)
        self.latest, self.means, self.focus, self.excess = np.zeros((4, 5 * self.size), np.float32)
        # A share for each channel above routine, for level and error below it, and the strength.
        self.pattern = np.zeros(7 * self.size + 1, np.float32)
        self.length = 0
        self.strength = self.focused = self.bulk = 0.0

    def measure(self, pair: NDArray[np.float32]) -> NDArray[np.float32]:
        self.read(pair)
        return np.asarray(self.latest)

    def read(self, pair: NDArray[np.float32]) -> None:
        """Work out the channels of a sample. `pair` holds the previous sample's deviations, then its own."""
        size = self.size
        for index in range(2 * size):
            limit = self.limits[index]
            self.scaled[index] = max(-limit, min(limit, pair[index] * self.gains[index]))
        for index in range(size):
            error = self.scaled[size + index]
            for source in range(5):
                error -= self.weights[index, source] * self.scaled[self.sources[index, source]]
            self.errors[index] = error
        for index in range(size):
            self.latest[index] = _squash(self.scaled[size + index])
        for index in range(size):
            error = _squash(self.errors[index] * self.residual_gains[index])
            self.latest[size + index] = error
            self.latest[2 * size + index] = abs(error)
        for index in range(size):
            self.latest[3 * size + index] = abs(_squash(self.scaled[size + index] - self.scaled[index]))
        for index in range(size):
            self.latest[4 * size + index] = pair[index] == pair[size + index]
        for index in range(5 * size):
            self.latest[index] -= self.usual[index]

    def faded(self) -> bool:
        """Whether the sample just read lacks what stood out in the last pattern."""
        if self.focused == 0:
            return False
        along = 0.0
        for index in range(5 * self.size):
            along += self.latest[index] * self.focus[index]
        return bool(along < FADED * self.focused)

    def surged(self) -> bool:
        """Whether the sample just read holds much that the average does not."""
        margin, zero, new = 2.5, 0.0, 0.0
        for index in range(2 * self.size):
            beyond = max(
                zero, min(abs(self.latest[index]), abs(self.latest[index] - self.means[index])) - margin
            )
            new += beyond * beyond
        return bool(new > 0.25 + SURGE * self.bulk)

    def add(self) -> None:
        """Take the sample just read into the averages. Setting `length` to 0 beforehand starts them anew."""
        self.length = min(self.length + 1, LONGEST)
        rate = 1.0 / self.length
        kept = 1.0 - rate
        for index in range(5 * self.size):
            self.means[index] = kept * self.means[index] + rate * self.latest[index]

    def encode(self) -> bool:
        """Bring `pattern` and `strength` up to date. Returns False if nothing stands out."""
        size, rate, zero, significance = self.size, 1.0 / self.length, 0.0, SIGNIFICANCE
        for index in range(5 * size):
            self.excess[index] = abs(self.means[index])
        # A steady error is no spread, and the step into a state is no restlessness.
        settled, usual_size = (self.length - 1) / (self.length + ONSET), 0.6
        for index in range(size):
            steady = max(zero, abs(self.means[size + index]) - usual_size)
            self.excess[2 * size + index] = self.means[2 * size + index] - steady
        for index in range(3 * size, 4 * size):
            self.excess[index] = self.means[index] * settled
        for index in range(4 * size, 5 * size):
            self.excess[index] = self.means[index]
        total = 0.0
        for index in range(5 * size):
            error = sqrt(self.variance[index] * rate + self.drift[index])
            excess = max(zero, self.excess[index] / error - significance)
            self.excess[index] = excess
            total += excess * excess
        self.strength = self.focused = self.bulk = 0.0
        self.clarity = sqrt(total)
        if self.clarity < CALM:
            return False
        self._share()
        return True

    def _share(self) -> None:
        size, total, squares = self.size, 0.0, 0.0
        for index in range(5 * size):
            energy = self.excess[index]
            self.focus[index] = 0
            if energy > 0:
                mean = self.means[index]
                # Close to asinh: the loudest symptom must not drown the others.
                energy = (
                    energy / sqrt(KNEE * (KNEE + energy)) if energy < KNEE else log(energy / KNEE) / 2 + 0.7
                )
                energy *= energy
                self.excess[index] = energy
                total += energy
                squares += mean * mean
                if index < 2 * size:
                    self.bulk += mean * mean
                if index < 3 * size or index >= 4 * size or self.length >= 16:
                    self.focus[index] = energy / mean
                    self.focused += energy
        for index in range(7 * size):
            self.pattern[index] = 0
        least = LEAST_SHARE * total
        for index in range(5 * size):
            if self.excess[index] > least:
                place = index if self.means[index] > 0 else 5 * size + index
                self.pattern[place] = self.excess[index] / total
        self.strength = sqrt(squares)
        self.pattern[7 * size] = min(1.0, STRENGTH_WEIGHT * log(1 + self.strength))
