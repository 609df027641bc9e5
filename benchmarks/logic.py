"""Fokin and Dudarov's experiment: 64 examples of 8 bits in 16 classes, each class named by 4 output bits.

The paper does not list its examples, so these are distinct random vectors, four to a class.

It gives one sentence to each of its two weaker networks. As read here, an element takes two 4-bit vectors,
picks each bit from one or the other (crossover) and flips some (mutation). With inversion it also cuts the
result and swaps the pieces, which shifts it round. A tree of seven elements joins the input's two halves.
Each output bit is then one input bit or its opposite, whatever the depth, so neither can learn most classes.
All three networks are trained by the same genetic algorithm.
"""

import time
from functools import partial

import numpy as np

from benchmarks._shared import table
from vigild.art.genetic import Bits, evolve
from vigild.art.logic import LogicNetwork

SEEDS = range(5)
ELEMENTS = 7
BITS = 4
PATIENCE = 500


def examples(seed: int) -> tuple[Bits, Bits]:
    vectors = np.random.default_rng(seed).choice(256, 64, replace=False)
    return (vectors[:, None] >> np.arange(8)) % 2 == 1, (
        np.arange(64)[:, None] // 4 >> np.arange(BITS)
    ) % 2 == 1


def full_set(inputs: Bits, wanted: Bits, seed: int) -> Bits:
    return LogicNetwork(conjunctions=512, patience=PATIENCE, seed=seed).fit(inputs, wanted).predict(inputs)


def _tree_outputs(trees: Bits, inputs: Bits, inversion: bool) -> Bits:
    """An element's genes are its crossover mask, its mutation mask and two bits for the place of the cut."""
    signals = [inputs[None, :, :BITS], inputs[None, :, BITS:]] * 4
    for element in range(ELEMENTS):
        genes = trees[:, element, None]
        vector = np.where(genes[..., :BITS], signals.pop(0), signals.pop(0)) ^ genes[..., BITS : 2 * BITS]
        cut = (genes[..., -2:] @ [[2], [1]]) * inversion
        signals.append(np.take_along_axis(vector, (np.arange(BITS) + cut) % BITS, axis=2))
    return signals[0]


def element_tree(inputs: Bits, wanted: Bits, seed: int, inversion: bool) -> Bits:
    random = np.random.default_rng(seed)
    best = evolve(
        lambda count: random.random((count, ELEMENTS, 2 * BITS + 2)) < 0.5,
        lambda trees: trees ^ (random.random(trees.shape) < 0.03),
        lambda trees: (_tree_outputs(trees, inputs, inversion) != wanted).mean(axis=(1, 2)),
        random,
        generations=5000,
        patience=PATIENCE,
    )
    return _tree_outputs(best[None], inputs, inversion)[0]


NETWORKS = {
    "crossover and mutation": partial(element_tree, inversion=False),
    "crossover, inversion and mutation": partial(element_tree, inversion=True),
    "NOT, AND, OR (vigild)": full_set,
}


def main() -> None:
    rows = []
    for name, learn in NETWORKS.items():
        start = time.process_time()
        right = np.array([learn(*examples(seed), seed) == examples(seed)[1] for seed in SEEDS])
        learned = right.all(axis=2)
        classes = learned.reshape(len(SEEDS), 16, 4).all(axis=2).sum(axis=1)
        seconds = (time.process_time() - start) / len(SEEDS)
        rows.append(
            [
                name,
                f"{right.mean():.1%}",
                f"{learned.mean() * 64:.1f}",
                f"{classes.mean():.1f}",
                f"{seconds:.1f}",
            ]
        )
    header = ["network", "output bits right", "examples of 64", "whole classes of 16", "CPU seconds"]
    table(f"Logic networks, mean of {len(SEEDS)} random example sets", header, rows)


if __name__ == "__main__":
    main()
