"""The five channels of each feature that `subtle` averages."""

import numpy as np

from vigild.detection.diagnosis.patterns import Floats, damp
from vigild.detection.stored.current import Relations

CHANNELS = 5
KNEE = 2.0  # spreads


def channels_of(relations: Relations, before: Floats, values: Floats) -> Floats:
    """A row for each row of values. They are damped, so that one spike does not rule an average."""
    mean, spread, count = relations.mean, relations.spread, len(relations.mean)
    pairs, found = np.empty((len(values), 2 * count)), np.empty((len(values), CHANNELS * count))
    old, now, pair, into = before, values, pairs, found
    for row in range(len(now)):
        for j in range(count):
            pair[row, j] = min(max((old[row, j] - mean[j]) / spread[j], -1e4), 1e4)
            pair[row, count + j] = min(max((now[row, j] - mean[j]) / spread[j], -1e4), 1e4)
    errors = pairs.dot(relations.weights)
    for row in range(len(now)):
        for j in range(count):
            error, level = damp(errors[row, j], KNEE), pair[row, count + j]
            into[row, j], into[row, count + j], into[row, 2 * count + j] = (
                damp(level, KNEE),
                error,
                abs(error),
            )
            into[row, 3 * count + j] = damp(abs(level - pair[row, j]), KNEE)
            into[row, 4 * count + j] = old[row, j] == now[row, j]
    return found
