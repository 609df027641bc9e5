"""Build a stream's first tree from the samples that were held back."""

import numpy as np
from numpy.typing import NDArray

from vigild.art.tables import array_of
from vigild.detection.clock import Clock
from vigild.detection.engine import Engine
from vigild.detection.memory import Memory

TRIAL_SAMPLES = 200


def tame(rows: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The rows with wild values drawn in, and their medians. One such would echo through most of so few."""
    present = np.isfinite(rows)
    ordered, seen = np.sort(np.where(present, rows, np.inf), axis=0), present.sum(axis=0)
    places = (seen * np.array([[0.02], [0.5], [0.98]])).astype(int)
    low, middle, high = np.take_along_axis(ordered, places, axis=0).clip(-1e30, 1e30)
    leeway = np.where(high > low, 10 * (high - low), 1e30)
    return np.where(present, rows.clip(low - leeway, high + leeway), np.nan), middle


def prime(engine: Engine, rows: NDArray[np.float64], times: NDArray[np.float64]) -> None:
    patterns, times = _encode(engine, rows, times)
    calibration, tree, features = engine.calibration, engine.memory.tree, rows.shape[1]
    array_of(calibration.traits)["mature"] = np.isfinite(rows).sum(axis=0) >= min(32, len(rows) // 2)
    # Trial trees find the radius, so that the real one commits nothing under a wrong one.
    engine.scales.peaks = [0.3 * features**0.5] * len(engine.scales.peaks)
    for _ in range(2):
        trial = Memory(features, tree.capacity, 1)
        trial.tree.one_sided = tree.one_sided
        _rehearse(engine, trial, patterns[:TRIAL_SAMPLES], times)
    _rehearse(engine, engine.memory, patterns, times)
    calibration.refresh(engine.memory, len(rows))
    engine.scales.forget_distances()
    for pattern in patterns[::4]:
        engine.drift.watch(pattern, False, False)
    engine.warm = engine.clock.has_warmed_up()


def _encode(
    engine: Engine, rows: NDArray[np.float64], times: NDArray[np.float64]
) -> tuple[NDArray[np.float32], NDArray[np.float64]]:
    """The settled patterns and their times, all noted in the scales."""
    encoder, scales, clock = engine.encoder, engine.scales, Clock()
    pattern = array_of(encoder.pattern)
    patterns = []
    kept: list[float] = []
    for row, time in zip(rows, times.tolist(), strict=True):
        if clock.advance(time):
            encoder.restart()
        encoder.encode(row)
        if encoder.is_settled() or (clock.samples == len(rows) and not kept):
            patterns.append(pattern.copy())
            kept.append(time)
            scales.note(pattern, False)
            if scales.is_due(clock.elapsed):
                scales.next_block(clock.elapsed)
    return np.array(patterns), np.array(kept)


def _rehearse(
    engine: Engine, memory: Memory, patterns: NDArray[np.float32], times: NDArray[np.float64]
) -> None:
    """Teach a tree, and take each block's largest distance from the time when it knew most of them."""
    engine.calibration.refresh(memory, len(patterns), 0)
    later, length = memory.rehearse(patterns, times)[len(patterns) // 4 :], engine.scales.length
    blocks = later[: len(later) // length * length].reshape(-1, length)
    peaks = blocks.max(axis=1) if len(blocks) else later.max()
    engine.scales.peaks = np.resize(peaks, len(engine.scales.peaks)).tolist()
