"""What routine looks like: its present level, a small sample of it, and its spread and relations."""

import numpy as np
from numpy.typing import NDArray

from vigild.detection.diagnosis import predictor
from vigild.detection.diagnosis.window import Scales, measure_noise, usual_noise
from vigild.detection.packing import pack, unpack

LARGEST = 1e30  # Values are clipped to this, so that their differences fit in 32 bits.
PAIRS = 32  # A saved Routine keeps as many as it was made with.
STRIDE = 16  # Only one routine sample in this many is looked at.
LONGEST_STRIDE = 1024
LEVEL_RATE = 1 / 32
LEAST_RESIDUAL = 0.03
BLIND_LIMIT = 30.0


def spread_of(deviations: NDArray[np.floating]) -> NDArray[np.float64]:
    """The standard deviation about 0, or more where rare spikes are part of routine."""
    squares = np.square(deviations, dtype=np.float64)
    return np.asarray(np.sqrt(np.maximum(squares.mean(axis=0), squares.max(axis=0) / 16)))


def _lasting_spread(deviations: NDArray[np.floating]) -> NDArray[np.float64]:
    """A low estimate that ignores the few largest, which may be the tail of a fault taken for routine."""
    return np.asarray(np.sort(abs(deviations), axis=0)[int(0.9 * len(deviations))] / 2.5)


def _clipped(value: float) -> float:
    return max(-LARGEST, min(LARGEST, value))


class Routine:
    def __init__(self, relations: bytes, sampled: bytes, moving: bytes) -> None:
        """Takes what `parts` returns."""
        self.relations = relations  # Left packed, because most streams never have a label to need them for.
        self.origin, self.samples, self.categories, self.kept, self.next_kept = unpack(sampled)
        # The level, the latest two samples (which take turns in their rows) and how fast the level follows.
        self.vectors, self.latest, self.seen = unpack(moving)
        self.size = len(self.origin)
        if len(unpack(relations)["spreads"]) > self.size or self.vectors.shape[1] != self.size:
            raise ValueError("its parts differ in their number of features")

    def parts(self) -> tuple[bytes, bytes, bytes]:
        """What never changes, what seldom does, and what always does."""
        sampled = (self.origin, self.samples, self.categories, self.kept, self.next_kept)
        return self.relations, pack(sampled), pack((np.asarray(self.vectors), self.latest, self.seen))

    @property
    def level(self) -> NDArray[np.float64]:
        return np.array(self.vectors[0])

    def values(self) -> list[float]:
        return list(self.vectors[self.latest])

    def rows(self) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        """The kept samples in the user's units, and their categories (0 in the warm-up)."""
        return self.samples.reshape(-1, self.size) + self.origin, np.repeat(self.categories, 2)

    def restart(self) -> None:
        self.vectors[self.latest, :] = self.vectors[0, :]

    def widen(self, values: NDArray[np.float64]) -> None:
        """Take in the features at the end of `values` that are new."""
        new = np.clip(np.asarray(values)[self.size :], -LARGEST, LARGEST)
        self.vectors = np.hstack([self.vectors, [new, new, new, 0 * new]])
        self.origin = np.concatenate([self.origin, new])
        self.samples = np.pad(self.samples, ((0, 0), (0, 0), (0, len(new))))
        self.size += len(new)

    def advance(self, values: NDArray[np.float64]) -> None:
        latest = self.latest = 3 - self.latest
        for index in range(self.size):
            self.vectors[latest, index] = values[index]

    def deviate(self, pair: NDArray[np.float32]) -> None:
        """Write the deviations of the sample before the latest, then of the latest."""
        size, latest = self.size, self.latest
        for index in range(size):
            pair[index] = _clipped(self.vectors[3 - latest, index]) - self.vectors[0, index]
        for index in range(size):
            pair[size + index] = _clipped(self.vectors[latest, index]) - self.vectors[0, index]

    def follow(self, category: int) -> None:
        """The latest sample was routine."""
        self.seen += 1
        if self.seen % STRIDE == 0:
            for index in range(self.size):
                deviation = _clipped(self.vectors[self.latest, index]) - self.vectors[0, index]
                self.vectors[0, index] += self.vectors[3, index] * deviation
            if self.seen >= self.next_kept:
                self._keep(category)

    def _keep(self, category: int) -> None:
        """Samples are kept ever more rarely, so that they span a longer time and are seldom saved."""
        vectors, pairs = np.asarray(self.vectors), len(self.samples)
        self.samples[self.kept % pairs] = (
            vectors[[3 - self.latest, self.latest]].clip(-LARGEST, LARGEST) - self.origin
        )
        self.categories[self.kept % pairs] = category
        self.kept += 1
        if self.kept % 8 == 0 and (still := np.flatnonzero(vectors[3] == 0)).size:
            # An average would leave a feature that is nearly always constant slightly off its level for good.
            vectors[0, still] = self.origin[still] + np.sort(self.samples[:, 1, still], axis=0)[pairs // 2]
        self.next_kept = self.seen + min(STRIDE + self.seen // 16, LONGEST_STRIDE)

    def spreads(self) -> NDArray[np.float64]:
        """Each feature's spread in the warm-up or, if that is clearly wider, since. 0 if it never moved."""
        first = unpack(self.relations)["spreads"]
        rows = self.samples.reshape(-1, self.size)
        lately = _lasting_spread(rows - np.median(rows, axis=0).astype(np.float64))
        return np.asarray(np.maximum(np.pad(first, (0, self.size - len(first))), lately))

    def outliers(self) -> NDArray[np.bool_]:
        """Which features of the latest sample are far from their level."""
        return np.asarray(abs(np.array(self.values()) - self.level) > 5 * self.spreads())

    def pairs(self) -> NDArray[np.float32]:
        """The kept pairs, as deviations from their middle."""
        return np.asarray(
            (self.samples - np.median(self.samples, axis=(0, 1))).reshape(-1, 2 * self.size), np.float32
        )

    def wanders(self) -> bool:
        """Whether routine has outgrown the warm-up, as it does where there is a daily rhythm."""
        first = unpack(self.relations)["spreads"]
        return bool(np.mean(self.spreads()[: len(first)] > first) > 0.1)

    def scales(self, fallback: NDArray[np.float64]) -> Scales:
        """`fallback` has spreads for the features that never moved in routine, or 0 for none."""
        relations = unpack(self.relations)
        known = len(relations["spreads"])
        spreads = self.spreads()
        spreads = np.where(spreads > 0, spreads, fallback)
        units = np.maximum(spreads, 1 / LARGEST)
        late = ((0, self.size - known), (0, 0))
        sources, weights = np.pad(relations["sources"], late), np.pad(relations["weights"], late)
        # The relations were fitted in the warm-up's spreads, and to its number of features.
        sources = np.where(sources < known, sources, sources + self.size - known).astype(np.int32)
        growth = np.ones(self.size)
        np.divide(units[:known], relations["spreads"], out=growth[:known], where=relations["spreads"] > 0)
        weights = weights * np.tile(growth, 2)[sources] / growth[:, None]
        lately = _lasting_spread(predictor.residuals(self.pairs() / np.tile(units, 2), sources, weights))
        first = np.pad(relations["residuals"], late[0], constant_values=1) / growth
        residuals = np.where(weights.any(axis=1), np.maximum(first, lately), 1)
        noise = usual_noise(self.size)
        noise[..., :known] = relations["noise"]
        return _scales(spreads, sources, weights, residuals, noise)


def learn_routine(rows: NDArray[np.float64]) -> Routine:
    rows = np.clip(rows if len(rows) > 1 else np.repeat(rows, 2, axis=0), -LARGEST, LARGEST)
    level = rows[0] + (rows - rows[0]).mean(axis=0)  # Exact for a constant feature.
    deviations = rows - level
    spreads = spread_of(deviations)
    pairs = predictor.pairs_of(deviations / np.maximum(spreads, 1 / LARGEST))
    sources, weights = predictor.fit(pairs)
    residuals = np.where(weights.any(axis=1), spread_of(predictor.residuals(pairs, sources, weights)), 1)
    samples = predictor.pairs_of(deviations).astype(np.float32, order="C")
    noise = measure_noise(_scales(spreads, sources, weights, residuals, usual_noise(len(level))), samples)
    relations = {
        "spreads": spreads,
        "sources": sources,
        "weights": weights,
        "residuals": residuals,
        "noise": noise,
    }
    chosen = samples[np.linspace(0, len(samples) - 1, PAIRS).astype(int)].reshape(PAIRS, 2, -1)
    sampled = (level, chosen, np.zeros(PAIRS, np.int64), 0, 0)
    vectors = np.vstack([level, rows[len(rows) - 2 :], LEVEL_RATE * (spreads > 0)])
    return Routine(pack(relations), pack(sampled), pack((vectors, 2, 0)))


def _scales(
    spreads: NDArray[np.float64],
    sources: NDArray[np.int32],
    weights: NDArray[np.floating],
    residuals: NDArray[np.float64],
    noise: NDArray[np.float32],
) -> Scales:
    """Without a spread there is no telling how far a feature has moved, only that it has."""
    return Scales(
        gains=(1 / np.maximum(spreads, 1 / LARGEST)).astype(np.float32),
        limits=np.where(spreads > 0, 1e9, BLIND_LIMIT).astype(np.float32),
        sources=sources,
        weights=weights.astype(np.float32),
        residual_gains=(1 / np.hypot(residuals, LEAST_RESIDUAL)).astype(np.float32),
        noise=noise,
    )
