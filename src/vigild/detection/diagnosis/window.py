"""Sum up the latest samples as a pattern: which symptoms stand out from routine, and in what shares.

Each feature gives up to five channels: its level, the size of its error, that error itself, the size of its
change, and whether it is stuck. The error is against a prediction from other features. A plain window has
the first two channels and predicts nothing. The window averages them since the state began, so a blatant
state is known by its first sample and a subtle one grows clearer. Shares stay alike when a fault is
stronger or weaker.
"""

import msgspec
import numpy as np
from cython.cimports.libc.math import log, sqrt
from numpy.typing import NDArray

LONGEST = 64
SIGNIFICANCE = 2.5  # in standard errors
CALM = 1.5
KNEE = 30.0
PLAIN_KNEE = 10.0
LEAST_SHARE = 0.002
STRENGTH_WEIGHT = 0.12
FADED = 0.35
SURGE = 0.2
MARGIN = 2.0
# Each channel's mean and variance in white noise. One sample is never taken to vary less.
USUAL_MEANS = (0.0, 0.63, 0.0, 0.84, 0.0)
USUAL_VARIANCES = (0.6, 0.15, 0.6, 0.03, 0.03)
BLOCK = 24


class Scales(msgspec.Struct):
    """How deviations become channels. `noise` is as from `measure_noise`, and has a row for each channel."""

    gains: NDArray[np.float32]
    limits: NDArray[np.float32]
    sources: NDArray[np.int32]
    weights: NDArray[np.float32]
    residual_gains: NDArray[np.float32]
    noise: NDArray[np.float32]

    def plain(self) -> "Scales":
        noise = self.noise[:, [0, 0]]
        noise[0, 1] = USUAL_MEANS[1]
        return msgspec.structs.replace(self, noise=noise)


def usual_noise(size: int) -> NDArray[np.float32]:
    variances = np.repeat(USUAL_VARIANCES, size)
    return np.array([np.repeat(USUAL_MEANS, size), variances, 0.1 * variances], np.float32).reshape(
        3, 5, size
    )


def measure_noise(scales: Scales, pairs: NDArray[np.float32]) -> NDArray[np.float32]:
    """Each channel's mean in routine, the variance that averaging removes, and that which it leaves."""
    window, noise = Window(scales), scales.noise
    if len(pairs) < 2 * BLOCK:
        return noise
    channels = np.empty((len(pairs), noise[0].size), np.float32)
    for row in range(len(pairs)):
        window.read(pairs[row])
        channels[row] = window.latest
    variance = channels.var(axis=0) + 0.03
    blocks = channels[: len(pairs) // BLOCK * BLOCK].reshape(-1, BLOCK, len(variance)).mean(axis=1)
    drift = np.maximum(blocks.var(axis=0) - variance / BLOCK, 0) + 0.02 * variance
    return np.array([channels.mean(axis=0) + noise[0].ravel(), variance, drift], np.float32).reshape(
        noise.shape
    )


def _squash(value: float) -> float:
    """Linear near 0 and a square root beyond, so that one spike does not rule an average."""
    knee = 2.0
    factor: float = sqrt(knee / (knee + abs(value)))
    return value * factor


class Window:
    def __init__(self, scales: Scales) -> None:
        kinds, size = scales.noise.shape[1:]
        self.size, self.channels, self.is_plain = size, kinds * size, kinds == 2
        self.gains, self.limits = np.tile(scales.gains, 2), np.tile(scales.limits, 2)
        self.sources, self.weights, self.residual_gains = (
            scales.sources,
            scales.weights,
            scales.residual_gains,
        )
        self.usual, self.variance, self.drift = np.ascontiguousarray(scales.noise).reshape(3, -1)
        usual = np.repeat(USUAL_VARIANCES[:1] * 2 if self.is_plain else USUAL_VARIANCES, size)
        self.spikes = np.maximum(usual - np.asarray(self.variance), 0).astype(np.float32)
        self.scaled, self.envelopes = np.zeros((2, 2 * size), np.float32)
        self.latest, self.means, self.focus, self.excess = np.zeros((4, self.channels), np.float32)
        # A share for each channel above routine, then for each level and error below it, then the strength.
        self.pattern = np.zeros(self.channels + (size if self.is_plain else 2 * size) + 1, np.float32)
        self.restart()

    def restart(self) -> None:
        self.length = 0
        self.strength = self.clarity = self.focused = self.bulk = 0.0

    def read(self, pair: NDArray[np.float32]) -> None:
        """Work out the channels of a sample. `pair` holds the previous sample's deviations, then its own."""
        size = self.size
        for index in range(size if self.is_plain else 0, 2 * size):
            limit = self.limits[index]
            self.scaled[index] = max(-limit, min(limit, pair[index] * self.gains[index]))
        for index in range(size):
            level = _squash(self.scaled[size + index])
            self.latest[index] = level
            self.latest[size + index] = abs(level)
        if not self.is_plain:
            self._read_relations(pair)
        for index in range(self.channels):
            self.latest[index] -= self.usual[index]

    def _read_relations(self, pair: NDArray[np.float32]) -> None:
        size = self.size
        for index in range(size):
            error = self.scaled[size + index]
            for source in range(5):
                error -= self.weights[index, source] * self.scaled[self.sources[index, source]]
            self.latest[2 * size + index] = error
        for index in range(size):
            error = _squash(self.latest[2 * size + index] * self.residual_gains[index])
            self.latest[size + index] = abs(error)
            self.latest[2 * size + index] = error
        for index in range(size):
            self.latest[3 * size + index] = abs(_squash(self.scaled[size + index] - self.scaled[index]))
        for index in range(size):
            self.latest[4 * size + index] = pair[index] == pair[size + index]

    def faded(self) -> bool:
        """Whether the sample just read lacks what stood out in the last pattern."""
        if self.focused == 0:
            return False
        along = 0.0
        for index in range(self.channels):
            along += self.latest[index] * self.focus[index]
        return bool(along < FADED * self.focused)

    def surged(self) -> bool:
        """Whether the sample just read is far larger, in some levels or errors, than those before it."""
        margin, zero, new = MARGIN, 0.0, 0.0
        for index in range(2 * self.size):
            envelope = self.envelopes[index]
            beyond = max(zero, abs(self.latest[index]) - envelope - max(margin, envelope))
            new += beyond * beyond
        return bool(new > 0.25 + SURGE * self.bulk)

    def add(self) -> None:
        """Take the sample just read into the averages."""
        self.length = min(self.length + 1, LONGEST)
        rate = 1.0 / self.length
        kept = 1.0 - rate
        for index in range(self.channels):
            self.means[index] = kept * self.means[index] + rate * self.latest[index]
        for index in range(2 * self.size):
            self.envelopes[index] = kept * self.envelopes[index] + rate * abs(self.latest[index])

    def encode(self) -> bool:
        """Bring `pattern` and `strength` up to date. Returns False if nothing stands out."""
        size, rate, zero, significance = self.size, 1.0 / self.length, 0.0, SIGNIFICANCE
        for index in range(self.channels):
            self.excess[index] = self.means[index]
        for index in range(size):
            self.excess[index] = abs(self.means[index])
        if not self.is_plain:
            settled = (self.length - 1.0) / (self.length + 2)  # The step into a state is no restlessness.
            for index in range(2 * size, 3 * size):
                self.excess[index] = abs(self.means[index])
                self.excess[size + index] *= settled
        total = 0.0
        for index in range(self.channels):
            error = sqrt((self.variance[index] + self.spikes[index] * rate) * rate + self.drift[index])
            excess = max(zero, self.excess[index] / error - significance)
            self.excess[index] = excess
            total += excess * excess
        self.strength = self.focused = self.bulk = 0.0
        self.clarity = sqrt(total)
        if self.clarity < CALM:
            return False
        self._weigh()
        self._share()
        return True

    def _weigh(self) -> None:
        """Turn each excess into an energy, which grows ever more slowly so that none drowns the others."""
        size, squares = self.size, 0.0
        knee = PLAIN_KNEE if self.is_plain else KNEE
        for index in range(self.channels):
            self.focus[index] = 0
        for index in range(self.channels):
            if self.excess[index] > 0:
                energy, mean = log(1 + self.excess[index] / knee) ** 2, self.means[index]
                self.excess[index] = energy
                squares += mean * mean
                if index < 2 * size:
                    self.bulk += self.envelopes[index] ** 2
                if not 3 * size <= index < 4 * size or self.length >= 16:
                    self.focus[index] = energy / mean
                    self.focused += energy
        self.strength = sqrt(squares)

    def _share(self) -> None:
        size, last, total = self.size, len(self.pattern) - 1, 0.0
        for index in range(self.channels):
            total += self.excess[index]
        for index in range(last):
            self.pattern[index] = 0
        for index in range(self.channels):
            if self.excess[index] > LEAST_SHARE * total:
                below = self.channels + (index if index < size else index - size)
                self.pattern[index if self.means[index] > 0 else below] = min(1, self.excess[index] / total)
        self.pattern[last] = min(1.0, STRENGTH_WEIGHT * log(1 + self.strength))
