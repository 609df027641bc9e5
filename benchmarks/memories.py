"""The Hamming, Hopfield and two-way networks, at naming the shipped signatures from damaged symptoms.

A symptom is a feature of the host being high, or low. A signature's pattern is +1 for every symptom that it
asks for and -1 for the others, and each network stores the same patterns. The two-way memory pairs them with
orthogonal codes, which suit it best. The daemon's matcher is a Hamming network too, but also knows which
symptoms are alternatives and which speak against a signature, and may refuse to answer.
"""

import fnmatch
import time
from collections.abc import Callable
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from benchmarks._shared import table
from vigild.art import BidirectionalMemory, HammingNetwork, HopfieldNetwork
from vigild.collectors.host import FEATURES
from vigild.config.signatures import Signature, load_signatures
from vigild.detection.diagnosis.matching import Matcher, Symptom
from vigild.detection.results import Deviation

TRIALS = 100  # for each signature and damage
# How many inputs are flipped, and the chance that each of a pattern's symptoms but one is missing.
DAMAGES = {
    "whole": (0, 0.0),
    "1 flipped": (1, 0.0),
    "3 flipped": (3, 0.0),
    "half missing": (0, 0.5),
    "1 flipped, half missing": (1, 0.5),
}

Signs = NDArray[np.int64]
Predict = Callable[[Signs], list[int]]


def symptoms_of(signature: Signature) -> set[Symptom]:
    return {
        (feature, high)
        for entries, high in ((signature.high, True), (signature.low, False))
        for entry in entries
        for glob in entry.split("|")
        for feature in fnmatch.filter(FEATURES, glob)
    }


def orthogonal_codes(count: int) -> Signs:
    """Rows of a Hadamard matrix, without the first, which is constant."""
    return reduce(np.kron, [np.array([[1, 1], [1, -1]])] * count.bit_length())[1 : count + 1]


def as_the_daemon(library: tuple[Signature, ...], symptoms: list[Symptom]) -> Predict:
    matcher, names = Matcher(library), [signature.name for signature in library]
    deviations = [Deviation(name, 1 if high else -1, 0, 2) for name, high in symptoms]

    def predict(signs: Signs) -> list[int]:
        found = matcher.match([deviations[place] for place in np.flatnonzero(signs > 0)])
        return [names.index(name) for name in (found.name, *found.alternatives)] if found else []

    return predict


def damaged(pattern: Signs, flips: int, missing: float, random: np.random.Generator) -> Signs:
    signs, spare = pattern.copy(), random.permutation(np.flatnonzero(pattern > 0))[1:]
    signs[spare[random.random(len(spare)) < missing]] = -1
    signs[random.choice(len(signs), flips, replace=False)] *= -1
    return signs


def results(predict: Predict, trials: list[list[tuple[int, Signs]]]) -> list[str]:
    cells, seconds = [], 0.0
    for cases in trials:
        start = time.process_time()
        answers = [(row, predict(signs)) for row, signs in cases]
        seconds += time.process_time() - start
        right = np.mean([answer == [row] for row, answer in answers])
        wrong = np.mean([bool(answer) and row not in answer for row, answer in answers])
        cells.append(f"{right:.0%} / {wrong:.0%}")
    return [*cells, f"{seconds / sum(map(len, trials)) * 1e6:.0f}"]


def main() -> None:
    library, random = load_signatures(), np.random.default_rng(0)
    asked = [symptoms_of(signature) for signature in library]
    symptoms = sorted(set().union(*asked))
    patterns = np.array([[1 if symptom in its else -1 for symptom in symptoms] for its in asked])
    codes = orthogonal_codes(len(library))
    networks = {
        "Hamming": HammingNetwork(patterns).predict,
        "Hopfield, Hebb": HopfieldNetwork(patterns).predict,
        "Hopfield, projection": HopfieldNetwork(patterns, projection=True).predict,
        "two-way, Hebb": BidirectionalMemory(patterns, codes).predict,
        "two-way, projection": BidirectionalMemory(patterns, codes, projection=True).predict,
        "the daemon's matcher": as_the_daemon(library, symptoms),
    }
    trials = [
        [
            (row, damaged(pattern, *damage, random))
            for row, pattern in enumerate(patterns)
            for _ in range(TRIALS)
        ]
        for damage in DAMAGES.values()
    ]
    table(
        f"{len(library)} signatures of {len(symptoms)} symptoms: named rightly / wrongly. "
        "The rest are ties that hold the right name, or have no answer.",
        ["network", *DAMAGES, "µs"],
        ([name, *results(predict, trials)] for name, predict in networks.items()),
    )


if __name__ == "__main__":
    main()
