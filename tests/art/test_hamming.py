import numpy as np
import pytest

from vigild.art.hamming import HammingNetwork


def test_the_first_layer_counts_agreement_with_a_dont_care_as_half():
    network = HammingNetwork([[1, 1, 1, 1], [1, -1, 0, 0]])
    assert network.activations([1, 1, 1, -1]).tolist() == [3, 2]
    assert network.matches([1, 1, 1, -1]).tolist() == [0.75, 0.5]


def test_the_survivors_are_exactly_the_nearest_patterns():
    random = np.random.default_rng(0)
    patterns = random.choice([-1, 1], (40, 12))
    network = HammingNetwork(patterns)
    for signs in random.choice([-1, 1], (200, 12)):
        distances = (patterns != signs).sum(axis=1)
        assert network.predict(signs) == np.flatnonzero(distances == distances.min()).tolist()


def test_a_poor_match_cannot_inhibit_a_good_one():
    network = HammingNetwork([[1, 1, 1, 1, 1], [1, 0, 0, 0, 0]], least_match=0.9)
    assert network.predict([1, 1, 1, 1, -1]) == [1]


@pytest.mark.parametrize("signs", [[1, 0], [1], [1, 1, 1]])
def test_input_that_is_not_signs_is_refused(signs):
    with pytest.raises(ValueError, match="2 values"):
        HammingNetwork([[1, -1]]).predict(signs)
