"""The logic network of Fokin and Dudarov: layers of NOT, AND and OR, linked by a genetic algorithm.

Each output reads as an OR of ANDs. A generation costs population x linked conjunctions x examples x
inputs. The search is random, so it may miss the shortest rule, but one seed always gives one result.

>>> network = LogicNetwork(conjunctions=2, link_cost=0.01).fit([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
>>> network.rule()
[[(0, False), (1, True)], [(0, True), (1, False)]]
"""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vigild.art.genetic import Bits, evolve


class LogicNetwork:
    """`link_cost` is the share of errors that one more input to a conjunction must remove to be worth having.

    An output set wrongly costs `caution` times a missed one. On clean data that is best high, because another
    conjunction can make up for a miss but none can take back an output. On noisy data, use 1.

    `links` has a row for each conjunction: from the inputs, from their inversions, and to the outputs.
    """

    def __init__(
        self,
        conjunctions: int = 8,
        link_cost: float = 0.0,
        caution: float = 64.0,
        generations: int = 5000,
        patience: int = 200,
        seed: int = 0,
    ) -> None:
        self.conjunctions, self.link_cost, self.caution = conjunctions, link_cost, caution
        self.generations, self.patience, self.seed = generations, patience, seed
        self.links: Bits = np.zeros((0, 0), bool)
        self.inputs = 0

    def fit(self, inputs: ArrayLike, outputs: ArrayLike, weights: ArrayLike | None = None) -> Self:
        """Learn rows of bits, each with a weight. Of equally good inputs, the earlier is preferred."""
        literals, wanted = _literals(inputs), np.asarray(outputs, bool)
        if not len(literals) or len(wanted) != len(literals):
            raise ValueError("give one row of outputs for each row of inputs, and at least one")
        shares = np.ones(len(wanted)) if weights is None else np.asarray(weights, np.float64)
        self.inputs = literals.shape[1] // 2
        search = _Search(self, literals, wanted.reshape(len(wanted), -1), shares / shares.sum())
        self.links = evolve(
            search.create,
            search.mutate,
            search.cost,
            search.random,
            generations=self.generations,
            patience=self.patience,
        )
        return self

    def predict(self, inputs: ArrayLike) -> Bits:
        """A row of outputs for each row of inputs."""
        literals = _literals(inputs)
        if literals.shape[1] != 2 * self.inputs:
            raise ValueError(f"the network was fitted to {self.inputs} inputs")
        return np.asarray(_outputs(self.links[None], literals)[0].T)

    def rule(self, output: int = 0) -> list[list[tuple[int, bool]]]:
        """The conjunctions that set an output, each a list of (input, the value that it must have)."""
        size = self.inputs
        terms = {
            tuple(sorted((int(link % size), bool(link < size)) for link in np.flatnonzero(row[: 2 * size])))
            for row in self.links[self.links[:, 2 * size + output]]
        }
        return [list(term) for term in sorted(terms)]


def _literals(inputs: ArrayLike) -> Bits:
    rows = np.asarray(inputs)
    if rows.ndim != 2 or not rows.shape[1] or not np.isin(rows, (0, 1)).all():
        raise ValueError("inputs must be rows of 0 and 1")
    return np.hstack([rows == 1, rows == 0])


def _outputs(networks: Bits, literals: Bits) -> Bits:
    """Evaluate many networks at once, skipping the conjunctions that feed no output."""
    size = literals.shape[1]
    network, conjunction, output = np.nonzero(networks[..., size:])
    unmet = networks[network, conjunction, :size].astype(np.float32) @ (~literals).T.astype(np.float32)
    link, example = np.nonzero(unmet == 0)
    outputs = np.zeros((len(networks), networks.shape[2] - size, len(literals)), bool)
    outputs[network[link], output[link], example] = True
    return outputs


class _Search:
    def __init__(
        self, network: LogicNetwork, literals: Bits, wanted: Bits, shares: NDArray[np.float64]
    ) -> None:
        self.literals, self.wanted = literals, wanted
        self.stakes = (np.where(wanted.T, 1, network.caution) * shares / wanted.shape[1]).ravel()
        self.conjunctions, self.size = network.conjunctions, literals.shape[1]
        self.link_costs = network.link_cost * np.tile(np.linspace(1, 1.05, network.inputs), 2)
        self.random = np.random.default_rng(network.seed)

    def cost(self, networks: Bits) -> NDArray[np.floating]:
        costs = (_outputs(networks, self.literals) != self.wanted.T).reshape(len(networks), -1) @ self.stakes
        if self.link_costs.any():
            costs += (
                networks[..., : self.size] @ self.link_costs * networks[..., self.size :].any(axis=2)
            ).sum(axis=1)
        return np.asarray(costs.round(12))

    def create(self, count: int) -> Bits:
        networks = np.zeros((count, self.conjunctions, self.size + self.wanted.shape[1]), bool)
        networks[np.arange(count), self.random.integers(self.conjunctions, size=count)] = self._conjunctions(
            count
        )
        return networks

    def _conjunctions(self, count: int) -> Bits:
        """Each is true of one random example, as most conjunctions drawn blindly would be true of none."""
        random = self.random
        examples = random.integers(len(self.literals), size=count)
        inputs = self.size // 2
        density = np.exp(random.uniform(-np.log(inputs), 0, (count, 1)))
        sources = self.literals[examples] & (random.random((count, self.size)) < density)
        return np.hstack(
            [sources, self.wanted[examples] & (random.random(self.wanted[examples].shape) < 0.7)]
        )

    def mutate(self, networks: Bits) -> Bits:
        """Change one conjunction of each: replace it, or drop one of its links, add one, or both."""
        random, each = self.random, np.arange(len(networks))
        kind = random.integers(4, size=len(networks))
        in_use = networks[..., self.size :].any(axis=2)
        chosen = (random.random(in_use.shape) + in_use * (kind > 0)[:, None]).argmax(axis=1)
        rows = networks[each, chosen]
        rows[each, (random.random(rows.shape) * rows).argmax(axis=1)] &= kind < 2
        rows[each, random.integers(rows.shape[1], size=len(rows))] |= kind % 2 == 1
        networks[each, chosen] = np.where((kind == 0)[:, None], self._conjunctions(len(rows)), rows)
        return networks
