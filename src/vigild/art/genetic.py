"""A genetic algorithm over rows of bits, with fresh random individuals in every generation."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Bits = NDArray[np.bool_]

POPULATION = 48
FRESH = 4


def evolve(
    create: Callable[[int], Bits],
    mutate: Callable[[Bits], Bits],
    cost: Callable[[Bits], NDArray[np.floating]],
    random: np.random.Generator,
    *,
    generations: int,
    patience: int,
) -> Bits:
    """Return the individual of least cost. Each function works on an array of (individuals, genes, bits).

    The search ends early at a cost of 0, or after `patience` generations without a gain.
    """
    population = create(POPULATION)
    costs = cost(population)
    stalled = 0
    for _ in range(generations):
        best = costs.min()
        if best == 0 or stalled >= patience:
            break
        entrants = random.integers(POPULATION, size=(2, 2, POPULATION))
        mothers, fathers = population[np.where(costs[entrants[0]] < costs[entrants[1]], *entrants)]
        children = mutate(np.where(random.random((*mothers.shape[:2], 1)) < 0.5, mothers, fathers))
        # Children come first and so win ties, which lets the search cross level ground.
        pool, pool_costs = np.concatenate([children, population]), np.concatenate([cost(children), costs])
        survivors = np.argsort(pool_costs, kind="stable")[: POPULATION - FRESH]
        fresh = create(FRESH)
        population = np.concatenate([pool[survivors], fresh])
        costs = np.concatenate([pool_costs[survivors], cost(fresh)])
        stalled = 0 if costs.min() < best else stalled + 1
    return np.asarray(population[costs.argmin()])
