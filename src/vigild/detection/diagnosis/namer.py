"""A Simplified Fuzzy ARTMAP over patterns of symptoms, which knows how far each label reaches."""

import numpy as np
from numpy.typing import NDArray

from vigild.art.sfam import SFAM, TRACKING_STEP
from vigild.detection.diagnosis.patterns import Floats
from vigild.detection.tables import ENDLESS

ROUTINE = 0  # is taught like a label, and is the answer when nothing has a name
BOX = 0.35  # the most that a node may span
CHOICE = 0.3  # of the inputs; so high that the nearest node wins, and of two as near, the smaller
NODES_A_LABEL = 64


class Namer:
    """Arrays are by label. One that has not been taught fits no size."""

    def __init__(self, inputs: int, labels: int) -> None:
        self._network = SFAM(1 - BOX / inputs, CHOICE * inputs, step=TRACKING_STEP / inputs)
        self.weakest, self.strongest = np.full(labels, np.inf), np.zeros(labels)
        self.reach = np.zeros(labels)

    def teach(
        self, label: int, patterns: NDArray[np.float32], weakest: float, strongest: float, reach: float
    ) -> None:
        """What is taught first has the say where two labels have the same pattern."""
        if len(patterns):
            self._network.partial_fit(patterns, np.full(len(patterns), label))
            self._network.limit(label, NODES_A_LABEL)
            self.weakest[label] = min(self.weakest[label], weakest)
            self.strongest[label] = max(self.strongest[label], strongest)
            self.reach[label] = max(self.reach[label], reach)

    def distances(self, pattern: NDArray[np.float32], size: float) -> Floats:
        """To each label's nearest node, or 2, as for nothing in common, if the size does not fit."""
        distances = np.empty(len(self.reach))
        view = distances
        view[:] = 2
        self._network.survey(pattern, distances)
        for label in range(len(self.reach)):
            if not self.weakest[label] <= size <= self.strongest[label]:
                view[label] = 2
        return distances

    def answer(self, distances: Floats, held: int, leeway: float) -> int:
        """The nearest label within its reach. The one that is `held` reaches further by `leeway`."""
        best, nearest = ROUTINE, ENDLESS
        for label in range(len(self.reach)):
            if distances[label] < min(self.reach[label] + (leeway if label == held != 0 else 0), nearest):
                best, nearest = label, distances[label]
        return best
