import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from vigild.art import ART2, ART2m


def unit(vector):
    return vector / (1e-12 + np.linalg.norm(vector))


def by_the_paper(patterns, levels, vigilance=0.5, a=10, b=10, c=0.1, d=0.9, theta=0):
    """Each pattern's category, and every node's weights."""
    weights, children, leaves, found = [], {None: []}, {}, []
    for s in patterns:
        u = q = np.zeros_like(s)
        for _ in range(2):
            x = unit(s + a * u)
            u = unit(x * (x >= theta) + b * q * (q >= theta))
            q = unit(u)
        parent, rho = None, vigilance
        for _ in range(levels):
            for node in sorted(children[parent], key=lambda node: -weights[node] @ u):
                p = u + d * weights[node]
                r = (u + c * p) / (1e-12 + np.linalg.norm(u) + c * np.linalg.norm(p))
                if np.linalg.norm(r) >= rho:
                    weights[node] += d * (1 - d) * (u / (1 - d) - weights[node])
                    break
            else:
                node = len(weights)
                weights.append(d * u)
                children[parent].append(node)
                children[node] = []
            parent, rho = node, rho + 0.75 * (1 - rho)
        found.append(leaves.setdefault(parent, len(leaves)))
    return found, weights


def uniform(count, width=10, seed=0):
    return np.random.default_rng(seed).uniform(0, 1000, (count, width))


def test_each_level_closes_three_quarters_of_the_gap_in_vigilance():
    assert ART2m().vigilances == [0.5, 0.875, 0.96875, 0.9921875, 0.998046875]


def test_a_first_pattern_makes_a_node_of_d_times_u_at_every_level():
    network = ART2m(levels=3)
    assert network.partial_fit([3, 4]).tolist() == [0]
    assert network.categories == 1
    assert_allclose(network.weights, [[0.54, 0.72]] * 3, rtol=1e-6)


def test_a_winner_takes_one_learning_step():
    network = ART2(vigilance=0.9)
    assert network.partial_fit([[3, 4], [4, 3]]).tolist() == [0, 0]
    # (0.54, 0.72) + 0.09 * ((8, 6) - (0.54, 0.72))
    assert_allclose(network.weights, [[1.2114, 1.1952]], rtol=1e-6)


def test_a_repeated_pattern_converges_to_u_over_one_minus_d():
    network = ART2()
    assert not network.partial_fit([[3, 4]] * 200).any()
    assert_allclose(network.weights, [[6, 8]], rtol=1e-5)


@pytest.mark.parametrize(("offset", "category"), [(-1e-8, 0), (1e-8, 1)])
def test_a_node_wins_only_if_its_match_reaches_the_vigilance(offset, category):
    # z = (0.9, 0) and u = (0.6, 0.8), so p = (1.41, 0.8) and u + c p = (0.741, 0.88).
    match = np.hypot(0.741, 0.88) / (1 + 0.1 * np.hypot(1.41, 0.8))
    assert ART2(match + offset).partial_fit([[1, 0], [3, 4]]).tolist() == [0, category]


def test_the_most_active_node_is_reset_if_it_does_not_match():
    network = ART2(vigilance=0.99)
    network.partial_fit([[1, 0]] * 50 + [[1, 1]])
    assert (network.weights @ [2, 1]).argmax() == 0
    assert network.predict([2, 1]).tolist() == [1]


@pytest.mark.parametrize(("theta", "u"), [(0.27, [0.96, 0.28]), (0.29, [1, 0])])
def test_entries_under_theta_are_dropped(theta, u):
    network = ART2(theta=theta)
    network.partial_fit([24, 7])
    assert_allclose(network.weights, [0.9 * np.array(u)], rtol=1e-6)


def test_a_pattern_with_nothing_above_theta_has_no_category():
    network = ART2m(theta=0.8)
    assert network.partial_fit([[0, 0], [-1, -2], [1, 1]]).tolist() == [-1, -1, -1]
    assert network.categories == len(network.weights) == 0


@pytest.mark.parametrize(
    ("width", "settings"),
    [
        (10, {"levels": 5}),
        (3, {"levels": 8}),
        (70, {"levels": 1, "vigilance": 0.993}),
        (10, {"levels": 4, "theta": 0.25}),
        (6, {"levels": 3, "vigilance": 0.9, "a": 4, "b": 2, "c": 0.3, "d": 0.7, "theta": 0.1}),
    ],
)
def test_results_are_those_of_the_papers_steps(width, settings):
    patterns, network = uniform(400, width) - 50, ART2m(**settings)
    found, weights = by_the_paper(patterns, **settings)
    assert network.partial_fit(patterns).tolist() == found
    assert 10 < network.categories == max(found) + 1 < len(patterns)
    assert_allclose(network.weights, weights, rtol=1e-5)


def test_a_tree_of_one_level_is_the_flat_network():
    tree, flat = ART2m(levels=1, vigilance=0.995), ART2(0.995)
    assert_array_equal(tree.partial_fit(uniform(1000)), flat.partial_fit(uniform(1000)))
    assert_array_equal(tree.weights, flat.weights)


def test_predict_changes_nothing():
    asked, left_alone = ART2m(), ART2m()
    assert asked.predict([1, 2]).tolist() == [-1]
    for part in np.split(uniform(1000), 10):
        asked.predict(uniform(100, seed=1))
        assert_array_equal(asked.partial_fit(part), left_alone.partial_fit(part))
    assert_array_equal(asked.weights, left_alone.weights)


def test_predict_gives_the_category_that_learning_would():
    network = ART2m()
    for pattern in uniform(500, width=4):
        known, predicted = network.categories, network.predict(pattern)[0]
        assert network.partial_fit(pattern)[0] == (known if predicted < 0 else predicted)


def test_a_batch_equals_one_pattern_at_a_time():
    batch, single = ART2m(), ART2m()
    assert batch.partial_fit(uniform(1000)).tolist() == [single.partial_fit(row)[0] for row in uniform(1000)]
    assert_array_equal(batch.weights, single.weights)


def test_the_size_of_a_pattern_does_not_matter():
    sizes = 10 ** np.random.default_rng(1).uniform(-20, 100, (1000, 1))
    assert_array_equal(ART2m().partial_fit(uniform(1000) * sizes), ART2m().partial_fit(uniform(1000)))


@pytest.mark.parametrize(
    ("patterns", "cause"),
    [
        ([[1, 0], [1, np.nan]], "finite"),
        ([-np.inf, 1], "finite"),
        ([1e200, 1], "smaller than"),
        ([], "rows of one or more"),
        ([[[1, 2]]], "rows of one or more"),
        ([1, 2, 3], "has 2 inputs, but the patterns have 3"),
    ],
)
def test_bad_patterns_are_refused_and_nothing_is_learned(patterns, cause):
    network = ART2()
    network.partial_fit([3, 4])
    for method in (network.partial_fit, network.predict):
        with pytest.raises(ValueError, match=cause):
            method(patterns)
    assert_allclose(network.weights, [[0.54, 0.72]], rtol=1e-6)


@pytest.mark.parametrize(
    ("name", "value"),
    [("levels", 0), ("vigilance", 1), ("a", -1), ("b", -1), ("c", 0), ("d", 1), ("theta", np.nan)],
)
def test_bad_settings_are_refused(name, value):
    with pytest.raises(ValueError, match=f"{name} [<>]"):
        ART2m(**{name: value})
