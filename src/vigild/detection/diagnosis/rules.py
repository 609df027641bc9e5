"""Learn a short AND/OR rule that tells a state's samples from others, with a logic network."""

from collections.abc import Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray

from vigild.art.logic import LogicNetwork

LEAST_SAMPLES = 4
FEATURES = 12
CONJUNCTIONS = 3
LINK_COST = 0.01
RESOLUTION = 1e-6  # Samples are kept in 32 bits, so values closer than this are one value.

Test = tuple[int, bool, float]  # A column, whether it must be above, and the threshold.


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
    # Whole stretches are held out, because neighbouring samples are nearly copies of each other.
    held = np.concatenate([np.arange(len(group)) * 6 // len(group) % 3 == 1 for group in [own, *others]])
    # Each kind of counter-example weighs as much as the next, and the state half as much as all of them.
    votes = np.concatenate(
        [np.full(len(own), len(others) / 2 / len(own))] + [[-1 / len(each)] * len(each) for each in others]
    )
    terms = _fit(rows[~held], votes[~held], seed)
    fired, truth = _holds(terms, rows[held]), votes[held] > 0
    hits = int((fired & truth).sum())
    any_of = [
        [Condition(features[column], ">" if above else "<=", cut) for column, above, cut in term]
        for term in terms
    ]
    return Rule(
        any_of,
        hits / max(int(fired.sum()), 1),
        hits / int(truth.sum()),
        int(truth.sum()),
        int((~truth).sum()),
    )


def _fit(rows: NDArray[np.float64], votes: NDArray[np.float64], seed: int) -> list[list[Test]]:
    """The state's samples have positive `votes`, and the others negative."""
    columns, cuts = zip(*_symptoms(rows, votes), strict=True)
    link_cost = LINK_COST + 0.4 / np.count_nonzero(votes > 0)  # A condition must gain more than one sample.
    network = LogicNetwork(CONJUNCTIONS, float(link_cost), caution=1, patience=80, seed=seed)
    network.fit(rows[:, columns] > cuts, votes > 0, abs(votes))
    terms = [[(columns[index], above, cuts[index]) for index, above in term] for term in network.rule()]
    if not terms or not all(terms):
        raise ValueError("no short rule tells this state from the others")
    # The network chose among a few thresholds. Each now moves to suit the samples that it alone decides.
    for term in terms:
        for place, (column, above, _) in enumerate(term):
            rest, elsewhere = term[:place] + term[place + 1 :], [each for each in terms if each is not term]
            decided = _holds([rest], rows) & ~_holds(elsewhere, rows)
            if best := _best_cut(rows[decided, column], votes[decided] * (1 if above else -1)):
                term[place] = (column, above, best[2])
    return terms


def _holds(terms: list[list[Test]], rows: NDArray[np.float64]) -> NDArray[np.bool_]:
    holds = np.zeros(len(rows), bool)
    for term in terms:
        holds |= np.all([(rows[:, column] > cut) == above for column, above, cut in term], axis=0)
    return holds


def _symptoms(rows: NDArray[np.float64], votes: NDArray[np.float64]) -> list[tuple[int, float]]:
    """Thresholds on the most telling features, best first: each way, and sparing either kind of error."""
    balanced = votes / np.where(votes > 0, votes[votes > 0].sum(), -votes[votes < 0].sum())
    weightings = [way * balanced * np.where(votes > 0, bias, 1) for bias in (1, 8, 1 / 8) for way in (1, -1)]
    found = []
    for column, values in enumerate(rows.T):
        if cuts := [cut for each in weightings[:2] if (cut := _best_cut(values, each))]:
            found.append((max(cuts), column))
    if not found:
        raise ValueError("no feature differs between this state and the others")
    best = sorted(found, reverse=True)[:FEATURES]
    symptoms = [(column, cut[2]) for cut, column in best]
    symptoms += [
        (column, cut[2])
        for _, column in best
        for each in weightings
        if (cut := _best_cut(rows[:, column], each))
    ]
    return list(dict.fromkeys(symptoms))


def _best_cut(values: NDArray[np.float64], votes: NDArray[np.float64]) -> tuple[float, float, float] | None:
    """The most votes above any threshold, the width of that threshold's gap, and the threshold."""
    levels, places = np.unique(values, return_inverse=True)
    if len(levels) < 2:
        return None
    gaps = np.diff(levels) / np.ptp(levels)
    above = (votes.sum() - np.cumsum(np.bincount(places, votes))[:-1]).round(9)
    at = np.where(gaps > RESOLUTION, above, -np.inf).argmax()
    return above[at], gaps[at], _round_between(levels[at], levels[at + 1])


def _round_between(low: float, high: float) -> float:
    """A number with few digits near the middle of a gap."""
    middle = (low + high) / 2
    roundings = (float(f"{middle:.{digits}g}") for digits in range(1, 18))
    return next(value for value in roundings if abs(value - middle) <= (high - low) / 4)
