import numpy as np
import pytest

from vigild.art import BidirectionalMemory, HopfieldNetwork


def signs(seed, *shape):
    return np.random.default_rng(seed).choice([-1, 1], shape)


def two_way(patterns, projection=False):
    return BidirectionalMemory(patterns, signs(99, len(patterns), 64), projection)


each_memory = pytest.mark.parametrize("memory", [HopfieldNetwork, two_way])
each_rule = pytest.mark.parametrize("projection", [False, True])


@each_memory
@each_rule
@pytest.mark.parametrize("seed", range(5))
def test_a_pattern_is_found_with_signs_flipped_and_unknown(memory, projection, seed):
    patterns = signs(seed, 4, 100)
    network = memory(patterns, projection)
    damage = np.repeat([-1, 0, 1], [10, 20, 70])
    assert [network.predict(pattern * damage) for pattern in patterns] == [[0], [1], [2], [3]]


@each_memory
def test_only_the_projection_rule_holds_patterns_that_are_alike(memory):
    patterns = np.hstack([np.ones((8, 60)), signs(0, 8, 40)])
    each_itself = [[row] for row in range(8)]
    assert list(map(memory(patterns, True).predict, patterns)) == each_itself
    assert list(map(memory(patterns).predict, patterns)) != each_itself


@each_memory
def test_a_negative_and_a_blank_are_no_stored_pattern(memory):
    patterns = signs(0, 3, 100)
    assert memory(patterns).predict(-patterns[0]) == memory(patterns).predict(np.zeros(100)) == []


@each_rule
def test_an_overloaded_hopfield_network_still_comes_to_rest_at_a_lower_energy(projection):
    network = HopfieldNetwork(signs(0, 15, 30), projection)
    for start in signs(1, 20, 30):
        end = network.recall(start)
        assert (network.recall(end) == end).all()
        assert -end @ network.weights @ end <= -start @ network.weights @ start


@each_rule
def test_either_half_of_a_pair_recalls_the_other(projection):
    keys, values = signs(0, 3, 60), signs(1, 3, 40)
    memory = BidirectionalMemory(keys, values, projection)
    assert np.array_equal([memory.recall(key) for key in keys], values)
    assert np.array_equal([memory.recall_key(value) for value in values], keys)


@each_memory
def test_the_input_is_left_as_it_was(memory):
    damaged = np.array([1.0, 1, 1, 0])
    assert memory([[1, 1, 1, 1]]).predict(damaged) == [0]
    assert damaged[3] == 0


@each_memory
def test_bad_input_is_refused(memory):
    for patterns in ([1, -1], [[1, 0]], [[]], [[1, np.nan]]):
        with pytest.raises(ValueError, match="rows of"):
            memory(patterns)
    for given in ([1], [1, 2], [1, np.nan], [[1, 1]]):
        with pytest.raises(ValueError, match="2 values"):
            memory([[1, -1]]).predict(given)


def test_each_key_needs_a_value():
    with pytest.raises(ValueError, match="2 keys"):
        BidirectionalMemory([[1], [-1]], [[1]])
