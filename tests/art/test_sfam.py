import numpy as np
import pytest

from vigild.art.sfam import SFAM, VotingSFAM


def by_the_paper(patterns, labels, vigilance, rate, choice=0.001):
    weights, owners = [], []
    for pattern, label in zip(patterns, labels, strict=True):
        coded, least = np.r_[pattern, 1 - pattern], vigilance
        overlaps = [np.minimum(coded, weight).sum() for weight in weights]
        for node in sorted(
            range(len(weights)), key=lambda node: -overlaps[node] / (choice + weights[node].sum())
        ):
            if overlaps[node] / len(pattern) < least:
                continue
            if owners[node] == label:
                weights[node] = rate * np.minimum(coded, weights[node]) + (1 - rate) * weights[node]
                break
            least = overlaps[node] / len(pattern) + 0.001
        else:
            if least <= 1:
                weights.append(coded)
                owners.append(label)
    return np.array(weights), owners


def circle(count, seed, noise=0.0):
    random = np.random.default_rng(seed)
    points = random.random((count, 2))
    return points, (np.hypot(*(points - 0.5).T) < 0.4) ^ (random.random(count) < noise)


@pytest.mark.parametrize(("vigilance", "rate"), [(0.0, 1.0), (0.8, 1.0), (0.7, 0.5)])
def test_it_learns_the_weights_that_the_papers_steps_give(vigilance, rate):
    random = np.random.default_rng(1)
    patterns, labels = random.random((60, 5)) * (random.random((60, 5)) < 0.7), random.integers(3, size=60)
    network = SFAM(vigilance, rate=rate).partial_fit(patterns, labels)
    weights, owners = by_the_paper(patterns, labels, vigilance, rate)
    assert network.labels.tolist() == owners
    np.testing.assert_allclose(network.weights, weights, atol=1e-5)


def test_match_tracking_carves_an_exception_out_of_a_wide_node():
    network = SFAM(0).partial_fit([[0.1, 0.1], [0.9, 0.9], [0.5, 0.5]], [0, 0, 1])
    assert network.predict([[0.5, 0.5], [0.2, 0.8]]).tolist() == [1, 0]


def test_slow_learning_moves_part_of_the_way():
    network = SFAM(0, rate=0.25).partial_fit([[0.2], [0.6]], [0, 0])
    np.testing.assert_allclose(network.weights, [[0.2, 0.7]], atol=1e-6)


def test_a_new_label_leaves_the_old_nodes_as_they_were():
    network = SFAM(0.8).partial_fit(*circle(200, 0))
    before = network.weights
    network.partial_fit(circle(50, 1)[0], [7] * 50)
    np.testing.assert_array_equal(network.weights[: len(before)], before)


def test_pruning_drops_the_node_of_a_stray_label():
    network = SFAM(0.5).partial_fit([[0.1], [0.3], [0.2], [0.8], [0.9]], [0, 0, 1, 1, 1])
    assert network.predict([[0.2]]) == [1]
    assert network.prune().predict([[0.2], [0.85]]).tolist() == [0, 1]


def test_voting_beats_the_average_voter_on_noisy_labels():
    points, truth = circle(1000, 1)
    voting = VotingSFAM(7, vigilance=0.0).partial_fit(*circle(400, 0, noise=0.1))
    alone = np.mean([(network.predict(points) == truth).mean() for network in voting.networks])
    assert (voting.predict(points) == truth).mean() > alone + 0.02


@pytest.mark.parametrize(
    ("patterns", "labels"),
    [([[1.5]], [0]), ([[np.nan]], [0]), ([[0.5, 0.5]], [0]), ([[0.5]], [-1]), ([[0.5]], [])],
)
def test_bad_examples_are_refused(patterns, labels):
    network = SFAM().partial_fit([[0.1]], [0])
    with pytest.raises(ValueError, match="pattern"):
        network.partial_fit(patterns, labels)
    assert network.count == 1
