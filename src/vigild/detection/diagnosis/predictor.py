"""Predict each feature from a few others, now and one sample ago. A subtle fault breaks such relations."""

import numpy as np
from numpy.typing import NDArray

SOURCES = 5
BLOCK = 128  # Features are predicted from their own block only, which keeps the fit linear in their number.
EXACT = 1e-4  # Less variance than this is left unexplained by rounding alone.


def pairs_of(rows: NDArray[np.floating]) -> NDArray[np.floating]:
    """Each row but the first, after the one before it."""
    return np.hstack([rows[:-1], rows[1:]])


def fit(pairs: NDArray[np.floating]) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """For each feature, the columns of the standardised `pairs` that predict it, and their weights."""
    size = pairs.shape[1] // 2
    sources, weights = np.zeros((size, SOURCES), np.int32), np.zeros((size, SOURCES), np.float32)
    for start in range(0, size, BLOCK):
        block = np.arange(start, min(start + BLOCK, size))
        columns = np.concatenate([block, block + size])
        chosen, weights[block] = _select(pairs[:, columns])
        sources[block] = columns[chosen]
    return sources, weights


def _select(pairs: NDArray[np.floating]) -> tuple[NDArray[np.intp], NDArray[np.floating]]:
    """Forward selection by Gram-Schmidt, for all features at once."""
    count, size = max(len(pairs), 1), pairs.shape[1] // 2
    gram = np.einsum("ij,ik->jk", pairs, pairs) / count  # A matrix product would set BLAS's threads spinning.
    least_gain = max(0.03, 3 * np.log(2 * size + 2) / count)  # More than chance would give.
    features = np.arange(size)
    targets = features + size
    covariance, variance = gram[targets], np.tile(gram.diagonal(), (size, 1))
    chosen, useful = np.zeros((size, SOURCES), np.intp), np.zeros((size, SOURCES), bool)
    basis: list[NDArray[np.floating]] = []
    for step in range(SOURCES):
        gains = covariance**2 / (variance + EXACT)
        gains[features, targets] = 0
        best = chosen[:, step] = gains.argmax(axis=1)
        left = variance[features, targets]
        useful[:, step] = (gains[features, best] > least_gain * left) & (left > EXACT)
        direction = gram[best] - sum(earlier * earlier[features, best, None] for earlier in basis)
        direction *= (useful[:, step] / np.sqrt(abs(variance[features, best]) + 1e-12))[:, None]
        covariance = covariance - direction * direction[features, targets, None]
        variance = variance - direction**2
        basis.append(direction)
    system = gram[chosen[:, :, None], chosen[:, None, :]] * useful[:, :, None] * useful[:, None, :]
    wanted = gram[chosen, targets[:, None]] * useful
    return chosen, np.linalg.solve(system + 1e-9 * np.eye(SOURCES), wanted[..., None])[..., 0]


def residuals(
    pairs: NDArray[np.floating], sources: NDArray[np.int32], weights: NDArray[np.floating]
) -> NDArray[np.floating]:
    return np.asarray(pairs[:, len(sources) :] - (pairs[:, sources] * weights).sum(axis=2))
