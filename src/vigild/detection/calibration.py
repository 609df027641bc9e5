"""Set the tree's gains and vigilance radius from what a stream has shown so far.

A gain is a channel's weight over its range, so a weighted gap of 1 is about one usual range, in any units.
"""

import numpy as np
from cython.cimports.libc.math import sqrt
from numpy.typing import NDArray

from vigild.art.tables import record
from vigild.detection.drift import Drift
from vigild.detection.encoder import Encoder
from vigild.detection.memory import Memory
from vigild.detection.scales import Scales

TRAIT = record(
    side="i1",  # the only sign of change that counts, or 0
    ignored="i1",
    mature="i1",  # has been seen enough to count
    still="i1",  # has never varied
)
NOTHING = 1e-20
SLOW, FAST, CHANGE, SPREAD = 1.05, 1.4, 1.2, 1.6  # the channels' weights
WANDER = 0.65
OF_LEVEL = 0.07  # the share of its level by which a slowly moving feature may always move
MARGIN = 0.08  # of the radius over the largest distance in a quiet block
NOISE_MARGIN = 0.33  # more for each unit of weighted noise, whose tails keep bringing new extremes
STEP = 0.75  # the least radius, in smallest steps of a feature that mostly stands still
LIMIT = 1.03  # the radii at which the score is 1
DOUBT = 2.5  # the limit is higher by this over the square root of the samples seen


class Calibration:
    def __init__(self, encoder: Encoder, scales: Scales, drift: Drift) -> None:
        self.encoder, self.scales, self.drift = encoder, scales, drift
        self.traits = np.zeros(len(encoder.values), TRAIT)
        self.sensitivity = self.doubt = 1.0
        self.noisiness = self.least = 0.0
        self.counted = 0

    def limit(self) -> float:
        return LIMIT * (0.5 + 0.5 / self.sensitivity) * self.doubt

    def refresh(self, memory: Memory, samples: int, least_share: float = 0.85) -> None:
        """The radius keeps at least a share of its size, so that variants can fill in as it shrinks."""
        self.encoder.changed = False
        self.noisiness = self.least = 0.0
        self.counted = 0
        gain = np.zeros(len(self.encoder.pattern), np.float32)
        for j in range(len(self.traits)):
            if not self.traits[j].mature and self.encoder.is_mature(j):
                self.traits[j].mature = True
                for i in range(j, len(gain), len(self.traits)):
                    memory.tree.fill(i, self.scales.adopt(i))
            self.weigh(j, gain, memory)
        radius = (
            self.scales.quiet_peak() + MARGIN + NOISE_MARGIN * sqrt(self.noisiness / max(self.counted, 1))
        )
        memory.tree.rescale(gain, max(radius, self.least, least_share * memory.tree.radius))
        self.doubt = 1 + DOUBT / sqrt(samples)

    def wander(self, change: float) -> float:
        """A level that moves further over all blocks than within one has not shown its whole range yet."""
        if self.scales.within <= NOTHING:
            return 1.0
        return float(min(max(self.scales.usual / max(self.scales.within, change), 1.0), 10.0) ** WANDER)

    def weigh(self, j: int, gain: NDArray[np.float32], memory: Memory) -> None:
        """Set the gains of one feature's channels."""
        count, side = len(self.traits), self.traits[j].side
        level = abs(self.encoder.filters[j].origin + self.scales.moments[0, j])
        jitter = self.scales.moments[0, 3 * count + j]

        spread = self.scales.survey(3 * count + j, side)
        memory.noise[j], noise = 10 * self.scales.lowest, self.scales.low
        change = self.scales.survey(2 * count + j, side)
        usual_change = self.scales.usual
        fast = self.scales.survey(count + j, side)
        self.traits[j].still = fast < NOTHING
        fast *= self.wander(usual_change)
        # A feature that mostly stands still has no range to speak of, but its smallest step gives it a scale.
        quantum = self.encoder.filters[j].quantum
        if noise > 0.02 * spread + NOTHING:
            quantum = min(quantum, 2 * self.scales.within)
        elif self.encoder.filters[j].origin:
            quantum = min(quantum, level)
        slow = self.scales.survey(j, side)
        floor = min(OF_LEVEL * level, 2.5 * max(slow - 0.8 * change, quantum))
        slow *= self.wander(usual_change)

        counts = self.traits[j].mature and not self.traits[j].ignored
        self.drift.calibrate(j, 0.02 * level + quantum if counts else 1e30, jitter, side)
        if not counts:
            return
        # One such step is within tolerance, unless it stays. With no scale at all, any step is new.
        slow, fast = max(slow, quantum / 4) + floor, max(fast, quantum) + floor
        change, spread = max(change, quantum) + floor, max(spread, quantum) + floor
        gain[j] = SLOW / slow if slow > NOTHING else 1e12
        gain[count + j] = FAST / fast if fast > NOTHING else 1e12
        if not side:
            gain[2 * count + j] = CHANGE / change if change > NOTHING else 0
            gain[3 * count + j] = SPREAD / spread if spread > NOTHING else 0
        if fast > NOTHING:
            self.counted += 1
            self.noisiness += (noise * FAST / fast) ** 2
            if jitter < 0.05 * quantum:
                self.least = max(self.least, STEP * quantum / fast)
