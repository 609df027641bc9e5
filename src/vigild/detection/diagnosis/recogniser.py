"""Tell which labelled state the stream is in, by a Simplified Fuzzy ARTMAP over a window's patterns."""

import numpy as np
from numpy.typing import NDArray

from vigild.art.sfam import SFAM, TRACKING_STEP
from vigild.detection.diagnosis.predictor import pairs_of
from vigild.detection.diagnosis.window import Scales, Window

# Sizes and distances are sums over shares: two patterns with nothing in common are 2 apart.
BOX = 0.5
REACH = 0.7
PLAIN_BOX = 0.3
PLAIN_REACH = 0.6
HOLD = 0.25  # Extra reach for the label that was last given.
USUAL_VARIETY = 0.25
CHOICE = 0.1
# Strength grows as the square root of a deviation.
WEAKER = 2.0
WEAKER_IF_FAMILIAR = 1.5
STRONGER = 2.3
STRONGER_NORMAL = 1.6
NODES_A_LABEL = 48
CALM_LENGTH = 16
DISTINCT = 4.0
NEARLY_CALM = 8.0
CALM_EVERY = 3
SEARCH_EVERY = 8
VOTES_LAST = 400.0  # samples
TAUGHT_AT = frozenset((1, 2, 4, 7, 11, 17, 25, 37, *range(51, 1024, 24)))

# `habits` has a row for each label. Its patience is how many samples in a row may depart from its pattern.
WEAKEST, WEAKEST_IF_FAMILIAR, STRONGEST, PATIENCE, FURTHEST = range(5)
ACTIVATION, DISTANCE, VOTES = range(3)  # The columns of `tallies`.


class Recogniser:
    def __init__(self, scales: Scales) -> None:
        self.scales = scales
        self.window = Window(scales)
        inputs = len(self.window.pattern)
        self.network = SFAM(
            1 - (PLAIN_BOX if self.window.is_plain else BOX) / inputs,
            CHOICE * inputs,
            step=TRACKING_STEP / inputs,
        )
        self.habits, self.tallies = np.zeros((1, 5)), np.zeros((1, 3))
        self.restart()

    def restart(self) -> None:
        self.window.restart()
        self.label = self.jumps = self.wait = self.stood = 0
        self.distance, self.lasting, self.since_vote = 0.0, False, 0

    def step(self, pair: NDArray[np.float32], familiar: bool, urgent: bool) -> int:
        """Take a sample's deviations, and return its label or 0. Unless `urgent`, it may be the last one."""
        window = self.window
        window.read(pair)
        surged = window.surged()
        self.jumps = self.jumps + 1 if surged or window.faded() else 0
        if self.jumps > self.habits[self.label, PATIENCE]:
            self.restart()
        window.add()
        self.wait -= 1
        self.since_vote += 1
        if self.wait <= 0 or urgent or (surged and self.jumps == 1):
            before = self.label
            if window.encode() and (self.label or not familiar or self._is_distinct()):
                self._search(familiar)
                # The longer an answer has stood, the longer it is trusted.
                self.stood = self.stood + 1 if self.label == before else 0
                self.wait = min(1 + self.stood // 2, SEARCH_EVERY)
            else:
                self.lasting, self.since_vote = False, 0
                self.label, self.stood, self.wait = 0, 0, min(window.length, CALM_EVERY)
                window.length = min(window.length, CALM_LENGTH)
        return self.label

    def _is_distinct(self) -> bool:
        """Whether there is enough to name a sample that the Detector finds familiar."""
        return self.window.clarity > DISTINCT and self.window.length >= 3

    def is_calm(self) -> bool:
        return self.window.clarity < NEARLY_CALM

    def _search(self, familiar: bool) -> None:
        """Of the labels that fit the pattern, give the one with the most votes."""
        self._vote()
        strength, best, most = self.window.strength, 0, 0.0
        for label in range(1, len(self.habits)):
            is_held = label == self.label
            weakest = self.habits[label, WEAKEST_IF_FAMILIAR if familiar and not is_held else WEAKEST]
            fits = self.tallies[label, DISTANCE] < self.habits[label, FURTHEST] + HOLD * is_held
            if (
                fits
                and weakest <= strength <= self.habits[label, STRONGEST]
                and self.tallies[label, VOTES] > most
            ):
                best, most = label, self.tallies[label, VOTES]
        self.label, self.distance = best, self.tallies[best, DISTANCE]

    def _vote(self) -> None:
        """Each label gains its best node's activation, the more for a longer window.

        A subtle fault passes through spells that look like others, so its votes last. A plain one's do not.
        """
        network = self.network
        network.activate(self.window.pattern)
        for label in range(len(self.tallies)):
            self.tallies[label, ACTIVATION] = 0
        for node in range(network.count):
            label = network.node_labels[node]
            if network.activation(node) > self.tallies[label, ACTIVATION]:
                self.tallies[label, ACTIVATION] = network.activation(node)
                self.tallies[label, DISTANCE] = max(0, network.norms[node] - network.overlaps[node])
        kept = 0 if self.window.is_plain else self.lasting * (1 - self.since_vote / VOTES_LAST)
        weight = self.since_vote * self.window.length * self.window.length
        for label in range(len(self.tallies)):
            self.tallies[label, VOTES] = (
                kept * self.tallies[label, VOTES] + weight * self.tallies[label, ACTIVATION]
            )
        self.lasting, self.since_vote = True, 0

    def learn(self, label: int, rows: NDArray[np.float32], is_fault: bool) -> bool:
        """Learn a run of deviations, led by the sample before it. False if too little of it stood out."""
        pairs = np.ascontiguousarray(pairs_of(rows))
        window = Window(self.scales)
        patterns, strengths = _patterns(window, pairs)
        if np.count_nonzero(strengths) <= len(strengths) / (5 if is_fault else 2):
            return False
        # A plain fault's onset and aftermath would claim routine samples. A subtle one has weak spells.
        faint = np.quantile(strengths, 0.75) / 3 if is_fault and window.is_plain else 0
        patterns, strengths = patterns[strengths > faint], strengths[strengths > faint]
        self.network.partial_fit(patterns, np.full(len(patterns), label))
        self._prune(label)
        weakest, strongest = (
            strengths.min() / WEAKER,
            strengths.max() * (STRONGER if is_fault else STRONGER_NORMAL),
        )
        if window.is_plain:
            lows = max(weakest, faint), np.median(strengths) / WEAKER_IF_FAMILIAR
            reach = PLAIN_REACH
        else:
            lows = weakest, weakest
            reach = REACH + (max(0, _variety(patterns) - USUAL_VARIETY) if is_fault else 0)
        highs = strongest, min(2 * _longest_jump(window, pairs), len(pairs) // 8), reach
        habits = np.vstack([self.habits] + [(np.inf, np.inf, 0, 0, 0)] * (label + 1 - len(self.habits)))
        habits[label] = (
            *np.minimum(habits[label, :STRONGEST], lows),
            *np.maximum(habits[label, STRONGEST:], highs),
        )
        self.habits, self.tallies, self.lasting = habits, np.zeros((len(habits), 3)), False
        return True

    def spare(self, pairs: NDArray[np.float32]) -> None:
        """See that no label would claim these routine samples, but for one, which may be a missed fault."""
        claims: dict[int, list[float]] = {}
        for row in range(len(pairs)):
            self.restart()
            for _ in range(CALM_LENGTH):
                self.step(pairs[row], True, False)
            claims.setdefault(self.label, []).append(self.window.strength)
        for label, strengths in claims.items():
            if label and len(strengths) > 1:
                least = max(self.habits[label, WEAKEST_IF_FAMILIAR], 1.2 * sorted(strengths, reverse=True)[1])
                self.habits[label, WEAKEST_IF_FAMILIAR] = least
        self.restart()

    def _prune(self, label: int) -> None:
        """Keep the label's nodes that won most."""
        nodes = np.flatnonzero(self.network.labels == label)
        if len(nodes) > NODES_A_LABEL:
            ranked = nodes[np.argsort(-np.asarray(self.network.wins)[nodes], kind="stable")]
            self.network.keep(~np.isin(np.arange(self.network.count), ranked[NODES_A_LABEL:]))


def _patterns(window: Window, pairs: NDArray[np.float32]) -> tuple[NDArray[np.float32], NDArray[np.float64]]:
    """The patterns of windows of several starts and lengths, as a state may be met at any point."""
    patterns, strengths = [], []
    count = len(pairs)
    for start in range(0, count, max(1, min(count // 8, 48))):
        window.restart()
        for row in range(start, min(start + 100, count) if start else count):
            window.read(pairs[row])
            window.add()
            if row - start + 1 in TAUGHT_AT:
                window.encode()
                patterns.append(np.array(window.pattern))
                strengths.append(window.strength)
    return np.array(patterns), np.array(strengths)


def _variety(patterns: NDArray[np.float32]) -> float:
    """How far a pattern typically is from the nearest in the other half of its lesson, up to REACH."""
    early, late = np.array_split(patterns, 2)
    distances = np.array([abs(early - pattern).sum(axis=1) for pattern in late])
    return float(min(np.median(distances.min(axis=0)), np.median(distances.min(axis=1)), REACH))


def _longest_jump(window: Window, pairs: NDArray[np.float32]) -> int:
    """The most samples in a row that departed from the state's pattern, after which it came back."""
    window.restart()
    longest = jumps = 0
    for row in range(len(pairs)):
        window.read(pairs[row])
        if window.focused and (window.surged() or window.faded()):
            jumps += 1
        else:
            longest, jumps = max(longest, jumps), 0
        window.add()
        window.encode()
    return longest
