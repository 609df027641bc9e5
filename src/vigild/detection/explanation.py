"""Say which features set the latest sample apart from a prototype, in the user's units."""

from operator import attrgetter

from vigild.art.stable import StableTree
from vigild.detection.calibration import Calibration
from vigild.detection.drift import Drift
from vigild.detection.encoder import Encoder
from vigild.detection.results import Deviation

NOTABLE = 0.5  # tolerances, each a weighted gap of 2
_SCORE = attrgetter("score")


class Explainer:
    def __init__(self, encoder: Encoder, calibration: Calibration, drift: Drift, tree: StableTree) -> None:
        self.encoder, self.calibration, self.drift, self.tree = encoder, calibration, drift, tree

    def level(self, j: int, offset: float) -> float:
        """A feature's level in the user's units, without the dust that averaging leaves in place of 0."""
        level = float(self.encoder.filters[j].origin + offset)
        return level if abs(level) * (self.tree.gain(self.tree.lone_width + j) or 1.0) >= 1e-3 else 0.0

    def levels(self, offsets: list[float]) -> list[float]:
        return [self.level(j, offset) for j, offset in enumerate(offsets)]

    def expected(self, node: int, j: int) -> float:
        """The prototype's slow level."""
        return self.level(j, self.tree.weights[node, j])

    def jump(self, node: int, j: int) -> float:
        """The gap of the value itself, which shows sooner than that of its averages. 0 if it is missing."""
        if not self.tree.gap(node, self.tree.lone_width + j):
            return 0.0
        return float(self.encoder.values[j] - self.expected(node, j))

    def score(self, node: int, j: int) -> float:
        count = self.tree.lone_width
        jump = self.jump(node, j)
        if jump * self.calibration.traits[j].side < 0:
            return 0.0
        # A feature that never varied has to stay off to alert, but it explains an alert at once.
        score = abs(jump) * self.tree.gain(j if self.calibration.traits[j].still else count + j)
        for channel in range(4):
            if channel != 1:
                i = channel * count + j
                score = max(score, self.tree.gap(node, i) * self.tree.gain(i))
        return score / 2

    def worst(self, node: int) -> int:
        worst, highest = 0, 0.0
        for j in range(self.tree.lone_width):
            score = self.score(node, j)
            if score > highest:
                worst, highest = j, score
        return worst

    def is_echo(self, node: int) -> bool:
        """Whether the values are back near the prototype, and only their averages are still off."""
        count = self.tree.lone_width
        jumps = echoes = 0.0
        for j in range(count):
            gain = self.tree.gain(count + j)
            jumps = max(jumps, abs(self.jump(node, j)) * gain)
            echoes = max(echoes, self.tree.feature_gap(node, j) * gain)
        return jumps < 0.4 * echoes

    def deviations(self, names: tuple[str, ...], node: int, leak: int) -> tuple[Deviation, ...]:
        """The notable ones, and always the worst, which comes first. `leak` is a feature, or -1."""
        worst = self.worst(node) if leak < 0 else leak
        found = []
        for j in range(self.tree.lone_width):
            expected, score = self.expected(node, j), self.score(node, j)
            if j == leak:
                expected = self.encoder.filters[j].origin + self.drift.start_of(j)
                score = max(self.score(node, self.worst(node)), 1.0) + 1
            if j == worst or score >= NOTABLE:
                found.append(Deviation(names[j], self.encoder.values[j], expected, score))
        found.sort(key=_SCORE, reverse=True)
        return tuple(found)
