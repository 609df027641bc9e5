"""Tell which labelled state the stream is in, by a Simplified Fuzzy ARTMAP over the window's patterns."""

import numpy as np
from vigild.art.sfam import SFAM
from vigild.detection.diagnosis.window import Window
from numpy.typing import NDArray

from vigild.detection.diagnosis.predictor import pairs_of
from vigild.detection.diagnosis.window import Scales

# Sizes and distances are sums over shares: two patterns with nothing in common are 2 apart.
BOX = 0.5
REACH = 0.7
HOLD = 1.0
CHOICE = 0.1
# Strength grows as the square root of a deviation.
WEAKER = 2.0
STRONGER = 2.3
STRONGER_NORMAL = 1.6
LONG_LESSON = 128
CALM_LENGTH = 16
SEARCH_EVERY = 8
NODES_A_LABEL = 48
TAUGHT_AT = frozenset((1, 2, 4, 7, 11, 17, 25, 37, *range(51, 1024, 24)))


class Recogniser:
    def __init__(self, scales: Scales) -> None:
        self.scales = scales
        self.window = Window(scales)
        inputs = len(self.window.pattern)
        self.network = SFAM(1 - BOX / inputs, CHOICE * inputs, step=0.001 / inputs)
        self.pair = np.zeros(2 * self.window.size, np.float32)
        # For each label: the least strength, the least on a familiar sample, the greatest, and its patience.
        self.habits = np.zeros((1, 4))
        self.restart()

    def restart(self) -> None:
        self.window.length = self.label = self.jumps = self.wait = 0
        self.window.focused = self.window.bulk = self.distance = 0.0

    def step(self, familiar: bool, urgent: bool) -> int:
        """Take the sample in `pair`, and return its label or 0. Unless `urgent`, an answer is reused a while."""
        window = self.window
        window.read(self.pair)
        surged = window.surged()
        self.jumps = self.jumps + 1 if surged or window.faded() else 0
        if self.jumps > self.habits[self.label, 3]:
            self.restart()
        window.add()
        self.wait -= 1
        if self.wait <= 0 or urgent or (surged and self.jumps == 1):
            if window.encode():
                self._search(familiar)
            else:
                self.label = 0
                window.length = min(window.length, CALM_LENGTH)
            self.wait = min(window.length // 2, SEARCH_EVERY)
        return self.label

    def is_calm(self) -> bool:
        return bool(self.window.clarity < 8)

    def _search(self, familiar: bool) -> None:
        network, strength = self.network, self.window.strength
        network.activate(self.window.pattern)
        best, highest = 0, 0.0
        for node in range(network.count):
            distance = network.norms[node] - network.overlaps[node]
            if distance < HOLD and network.activation(node) > highest:
                label = network.node_labels[node]
                weakest = self.habits[label, 1 if familiar and label != self.label else 0]
                if weakest <= strength <= self.habits[label, 2]:
                    best, highest, self.distance = label, network.activation(node), distance
        self.label = best if best == self.label or self.distance < REACH else 0

    def learn(self, label: int, rows: NDArray[np.float32], is_fault: bool) -> bool:
        """Learn a run of deviations, led by the sample before it. Returns whether it mostly stood out."""
        pairs = np.ascontiguousarray(pairs_of(rows))
        window = Window(self.scales)
        patterns, strengths = _patterns(window, pairs)
        is_plain = 2 * np.count_nonzero(strengths) > len(strengths)
        # A short fault's onset and aftermath would claim routine samples. A long one has weak spells of its own.
        is_long = len(pairs) >= LONG_LESSON
        wanted = strengths > (np.quantile(strengths, 0.75) / 3 if is_fault and not is_long else 0)
        if wanted.any() and (is_fault or is_plain):
            self.network.partial_fit(patterns[wanted], np.full(wanted.sum(), label))
            self._prune(label)
            strengths = strengths[wanted]
            weakest = strengths.min() / WEAKER
            on_familiar = weakest if is_long else np.median(strengths) / 1.5
            strongest = strengths.max() * (STRONGER if is_fault else STRONGER_NORMAL)
            patience = min(2 * _longest_jump(window, pairs), len(pairs) // 8)
            self._extend(label, weakest, on_familiar, strongest, patience)
        return bool(is_plain)

    def _extend(
        self, label: int, weakest: float, on_familiar: float, strongest: float, patience: int
    ) -> None:
        habits = np.vstack([self.habits, *[(np.inf, np.inf, 0, 0)] * (label + 1 - len(self.habits))])
        habits[label, :2] = np.minimum(habits[label, :2], (weakest, on_familiar))
        habits[label, 2:] = np.maximum(habits[label, 2:], (strongest, patience))
        self.habits = habits

    def _prune(self, label: int) -> None:
        nodes = np.flatnonzero(self.network.labels == label)
        if len(nodes) > NODES_A_LABEL:
            wanted = np.ones(self.network.count, bool)
            wanted[
                nodes[np.argsort(-np.asarray(self.network.wins)[nodes], kind="stable")[NODES_A_LABEL:]]
            ] = False
            self.network.keep(wanted)


def _patterns(window: Window, pairs: NDArray[np.float32]) -> tuple[NDArray[np.float32], NDArray[np.float64]]:
    """The patterns of windows of several starts and lengths, as a state may be met at any point."""
    patterns, strengths = [], []
    count = len(pairs)
    for start in range(0, count, max(1, min(count // 8, 48))):
        window.length = 0
        for row in range(start, min(start + 100, count) if start else count):
            window.read(pairs[row])
            window.add()
            if row - start + 1 in TAUGHT_AT:
                window.encode()
                patterns.append(np.array(window.pattern))
                strengths.append(window.strength)
    return np.array(patterns), np.array(strengths)


def _longest_jump(window: Window, pairs: NDArray[np.float32]) -> int:
    """The most samples in a row that departed from the state's pattern, after which it came back."""
    window.length = longest = jumps = 0
    window.focused = 0
    for row in range(len(pairs)):
        window.read(pairs[row])
        if window.focused and (window.surged() or window.faded()):
            jumps += 1
        else:
            longest, jumps = max(longest, jumps), 0
        window.add()
        window.encode()
    return longest
