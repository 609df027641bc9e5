"""Set the tree's gains and vigilance from what a stream has shown so far."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from vigild.art.tree import array_of
from vigild.art.stable import StableTree
from vigild.detection.clock import Clock
from vigild.detection.encoder import Encoder
from vigild.detection.memory import Memory
from vigild.detection.scales import Scales

if TYPE_CHECKING:
    from vigild.detection.engine import Engine
    from vigild.detection.warmup import Held


def encode_all(rows, times, clock, encoder, scales, patterns, kept):
    """Fill in the patterns and their times, without those just after a restart, and return how many."""
    pattern = np.asarray(encoder.pattern).ravel()
    count = run = 0
    for row in range(len(rows)):
        if clock.advance(times[row]):
            encoder.restart()
            run = 0
        encoder.encode(rows[row])
        run += 1
        if run >= 8 or (row == len(rows) - 1 and not count):
            patterns[count, :] = pattern
            kept[count] = clock.time
            count += 1
            scales.note(pattern, False)
            if scales.is_due(clock.elapsed):
                scales.next_block(clock.elapsed)
    return count


def learn_all(memory, patterns, times, distances):
    for row in range(len(patterns)):
        memory.compare(patterns[row], 0)
        distances[row] = memory.novelty
        memory.explore(times[row], 0)
        memory.categories.visit(memory.slot(), times[row], max(times[row] - times[max(row - 1, 0)], 0), False)


class Calibration:
    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.sensitivity = self.doubt = 1.0
        self.sides = np.zeros(0, np.int8)
        self.ignored = np.zeros(0, bool)
        self.mature = np.zeros(0, bool)
        self.ranges = np.zeros((4, 0), np.float32)

    def prime(self, engine: "Engine", held: "Held", next_id: int) -> None:
        """Build the first tree from the samples that were held back."""
        times, rows = held.table()[:, 0].copy(), held.table()[:, 1:].copy()
        features = rows.shape[1]
        present = np.isfinite(rows)
        ordered, seen = np.sort(np.where(present, rows, np.inf), axis=0), present.sum(axis=0)
        low, middle, high = (ordered[(seen * share).astype(int), range(features)].clip(-1e30, 1e30) for share in (0.02, 0.5, 0.98))
        # One wild value would echo through most of so few samples, and set the scale.
        leeway = np.where(high > low, 10 * (high - low), np.inf)
        rows = np.where(present, rows.clip(low - leeway, high + leeway), np.nan)
        engine.encoder.widen(middle)
        engine.pattern = array_of(engine.encoder.pattern).ravel()
        engine.scales = scales = Scales(4 * features)
        patterns, kept = np.zeros((len(rows), 4 * features), np.float32), np.zeros(len(rows))
        count = encode_all(rows, times, Clock(), engine.encoder, scales, patterns, kept)
        patterns, distances = patterns[:count], np.zeros(count)
        engine.encoder.changed = False
        engine.run = 16
        self.mature = present.sum(axis=0) >= min(32, len(rows) // 2)
        gain = self.gains(engine)
        # A trial tree finds the vigilance, so that the real one commits nothing under a wrong one.
        radius = 0.3 * features**0.5
        for _ in range(3):
            engine.memory = Memory(StableTree(4 * features, features, self.capacity), next_id)
            engine.memory.tree.one_sided = self.one_sided()
            engine.memory.tree.rescale(gain, radius)
            engine.memory.noise = self.noise
            learn_all(engine.memory, patterns, kept, distances)
            later = np.nan_to_num(distances[count // 4 :], posinf=0) * radius
            blocks = later[: len(later) // scales.length * scales.length].reshape(-1, scales.length)
            scales.peaks = np.resize(blocks.max(axis=1) if len(blocks) else later.max(), len(scales.peaks))
            radius = max(scales.radius() + self.margin, self.least)
        scales.peaks[scales.block] = 0
        self.refresh(engine)
        for pattern in patterns[::4]:
            engine.drift.watch(pattern, False, False)
        labels = [held.labels.get(row) for row in range(len(rows))] if held.labels else None
        engine.diagnoser.calibrate(np.where(present, rows, middle).clip(-1e30, 1e30), labels)
        engine.diagnoser.highest_category = engine.memory.categories.next_id - 1
        engine.warm = engine.is_due()

    def one_sided(self) -> NDArray[np.int32]:
        sides = np.tile(self.sides, 2)
        return np.array([(i, sides[i]) for i in np.flatnonzero(sides)], np.int32).reshape(-1, 2)

    def gains(self, engine):
        from vigild.detection.gains import gains
        return gains(self, engine)

    def refresh(self, engine: "Engine") -> None:
        tree = engine.memory.tree
        engine.encoder.changed = False
        grown = ~self.mature & (array_of(engine.encoder.filters)["seen"] >= 256)
        if grown.any():
            self.mature |= grown
            inputs = np.flatnonzero(np.tile(grown, 4))
            prototypes = array_of(tree.nodes)["kind"] > 0
            prototypes[array_of(tree.links)["parent"][prototypes]] = True
            prototypes[tree.children(0)] = True
            array_of(tree.weights)[np.ix_(prototypes, inputs)] = engine.scales.adopt(inputs)
        tree.rescale(self.gains(engine), max(engine.scales.radius() + self.margin, self.least, T.z4 * tree.radius))
        engine.memory.noise = self.noise
        self.doubt = 1 + T.young / engine.clock.samples**0.5
        engine.limit = self.limit()

    def limit(self) -> float:
        return T.k * (0.5 + 0.5 / self.sensitivity) * self.doubt

    def configure(
        self, engine: "Engine", sides: list[int], ignored: list[bool], sample: NDArray[np.float64]
    ) -> None:
        # A restored stream goes on exactly as it would have, unless it must take up other settings.
        stale = len(self.sides) and (sides, ignored) != (self.sides.tolist(), self.ignored.tolist())
        self.sides, self.ignored = np.array(sides, np.int8), np.array(ignored, bool)
        if engine.memory is None:
            return
        if len(sides) > len(self.mature):
            self.widen(engine, sample[len(self.mature) :])
        engine.memory.tree.one_sided = self.one_sided()
        engine.limit = self.limit()
        if stale:
            self.refresh(engine)

    def next_block(self, engine: "Engine") -> None:
        engine.scales.next_block(engine.clock.elapsed)
        self.refresh(engine)

    def widen(self, engine: "Engine", origins: NDArray[np.float64]) -> None:
        """Make room for late features, which count once they have been seen for a while."""

        def widened(table):
            old = array_of(table)
            return np.pad(old.reshape(len(old), 4, -1), ((0, 0), (0, 0), (0, len(origins)))).reshape(
                len(old), -1
            )

        engine.encoder.widen(origins)
        engine.pattern = array_of(engine.encoder.pattern).ravel()
        scales, tree = engine.scales, engine.memory.tree
        for name in ("highs", "lows", "bounds", "moments"):
            setattr(scales, name, widened(getattr(scales, name)))
        tree.weights = widened(tree.weights)
        tree.width, tree.lone_width = len(engine.pattern), len(self.sides)
        self.still = np.append(self.still, np.zeros(len(origins), bool))
        self.mature = np.append(self.mature, np.zeros(len(origins), bool))
