"""Learn a short AND/OR rule that tells a state's samples from others, with a logic network."""

from collections.abc import Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray

from vigild.art.logic import LogicNetwork

LEAST_SAMPLES = 4
FEATURES = 12
CONJUNCTIONS = 3
LINK_COST = 0.008


class Condition(msgspec.Struct, frozen=True):
    feature: str
    operator: str
    threshold: float


class Rule(msgspec.Struct):
    """It holds if all the conditions of any one list do. The figures are of held-out samples."""

    any_of: list[list[Condition]]
    precision: float
    recall: float
    held_out: int
    held_out_others: int


def learn_rule(features: Sequence[str], groups: Sequence[NDArray[np.float64]], seed: int = 0) -> Rule:
    """`groups` holds the state's samples, then each kind of counter-example."""
    own, *others = groups
    others = [rows for rows in others if len(rows)]
    if len(own) < LEAST_SAMPLES:
        raise ValueError(f"a rule takes {LEAST_SAMPLES} samples of the state, and only {len(own)} are kept")
    if sum(map(len, others)) < LEAST_SAMPLES:
        raise ValueError("no samples of any other state are kept, so there is nothing to tell this one from")
    rows = np.vstack([own, *others])
    wanted = np.arange(len(rows)) < len(own)
    # Whole stretches are held out, because neighbouring samples are nearly copies of each other.
    held = np.concatenate([np.arange(len(group)) * 6 // len(group) % 3 == 1 for group in [own, *others]])
    weights = np.concatenate(
        [np.full(len(own), len(others) / 3 / len(own)), *([1 / len(each)] * len(each) for each in others)]
    )
    columns, thresholds = _thresholds(rows[~held], np.where(wanted, weights, -weights)[~held])
    symptoms = rows[:, columns] > thresholds
    network = LogicNetwork(CONJUNCTIONS, LINK_COST, caution=1, patience=80, seed=seed)
    network.fit(symptoms[~held], wanted[~held], weights[~held])
    any_of = [
        [
            Condition(features[columns[index]], ">" if above else "<=", thresholds[index])
            for index, above in term
        ]
        for term in network.rule()
    ]
    if not any_of or not all(any_of):
        raise ValueError("no short rule tells this state from the others")
    fired, truth = network.predict(symptoms[held])[:, 0], wanted[held]
    hits = int((fired & truth).sum())
    return Rule(
        any_of,
        hits / max(int(fired.sum()), 1),
        hits / int(truth.sum()),
        int(truth.sum()),
        int((~truth).sum()),
    )


def _thresholds(rows: NDArray[np.float64], votes: NDArray[np.float64]) -> tuple[list[int], list[float]]:
    """Cuts through the most telling features, best first. The state's samples have positive `votes`."""
    ranked = []
    for column, values in enumerate(rows.T):
        levels, places = np.unique(values, return_inverse=True)
        # Kept samples have 32 bits, so values that close are one value.
        gaps = np.flatnonzero(np.diff(levels) > 1e-6 * np.ptp(levels))
        if gaps.size:
            below = np.cumsum(np.bincount(places, votes))[gaps]
            # The best cuts each way, and those at the edges of the state and of the others.
            edges = [
                edge
                for side in (places[votes > 0], places[votes < 0])
                for edge in (side.min() - 1, side.max())
            ]
            cuts = [
                gaps[index]
                for index in sorted([below.argmin(), below.argmax()], key=lambda at: -abs(below[at]))
            ]
            cuts += [edge for edge in edges if edge in gaps]
            margin = (levels[cuts[0] + 1] - levels[cuts[0]]) / np.ptp(levels)
            thresholds = [_round_between(levels[cut], levels[cut + 1]) for cut in dict.fromkeys(cuts)]
            ranked.append((round(abs(below).max(), 9), margin, column, thresholds))
    if not ranked:
        raise ValueError("no feature differs between this state and the others")
    best = sorted(ranked, reverse=True)[:FEATURES]
    pairs = sorted(
        (order, rank, each[2], cut) for rank, each in enumerate(best) for order, cut in enumerate(each[3])
    )
    return [pair[2] for pair in pairs], [pair[3] for pair in pairs]


def _round_between(low: float, high: float) -> float:
    """A number with few digits near the middle of a gap."""
    middle = (low + high) / 2
    roundings = (float(f"{middle:.{digits}g}") for digits in range(1, 18))
    return next(value for value in roundings if abs(value - middle) <= (high - low) / 4)
