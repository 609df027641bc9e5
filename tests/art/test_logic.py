from itertools import product

import numpy as np
import pytest

from benchmarks import logic
from vigild.art.logic import LogicNetwork

BITS = np.array(list(product([False, True], repeat=6)))
TARGET = (BITS[:, 0] & ~BITS[:, 3]) | BITS[:, 5]


def test_it_finds_the_shortest_rule():
    network = LogicNetwork(conjunctions=4, link_cost=0.01).fit(BITS, TARGET)
    assert network.rule() == [[(0, True), (3, False)], [(5, True)]]
    assert (network.predict(BITS)[:, 0] == TARGET).all()


def test_one_seed_gives_one_network():
    first, second = (LogicNetwork(generations=5, seed=3).fit(BITS, TARGET).links for _ in range(2))
    assert (first == second).all()


def test_it_learns_all_of_the_papers_examples_and_the_weaker_networks_do_not():
    inputs, wanted = logic.examples(0)
    learned = [(learn(inputs, wanted, 0) == wanted).all(axis=1).sum() for learn in logic.NETWORKS.values()]
    assert learned[2] == 64
    assert max(learned[:2]) < 32


def test_input_that_is_not_bits_is_refused():
    with pytest.raises(ValueError, match="0 and 1"):
        LogicNetwork().fit([[0.5]], [1])
