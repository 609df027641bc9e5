"""Turn how far each feature is off into a pattern: which symptoms there are, and in what shares.

Shares stay alike when a fault is stronger or weaker, and two patterns with nothing in common are 2 apart.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Patterns = NDArray[np.float32]
KNEE = 10.0  # units; beyond, a symptom grows ever more slowly, so that none drowns the others
SIZE_WEIGHT = 0.12  # of the logarithm of the size, so that size alone can tell two labels apart
LEAST_SHARE = 0.004


def beyond(scores: Floats, ordinary: float) -> Floats:
    """What is left of each score after the ordinary."""
    return np.asarray(scores - scores.clip(-ordinary, ordinary))


def damped(excess: Floats) -> Floats:
    return np.asarray(np.sign(excess) * KNEE * np.log1p(abs(excess) / KNEE))


def sizes(excess: Floats) -> Floats:
    return np.asarray(np.sqrt(np.square(excess).sum(axis=-1)))


def patterns(weights: Floats, size: Floats) -> Patterns:
    """For each row of signed weights: a share for each one up, for each one down, and the size."""
    shares = np.square(weights) / (np.square(weights).sum(axis=-1, keepdims=True) + 1e-12)
    shares[shares < LEAST_SHARE] = 0
    last = np.minimum(SIZE_WEIGHT * np.log1p(size), 1)[..., None]
    return np.concatenate([shares * (weights > 0), shares * (weights < 0), last], axis=-1, dtype=np.float32)
