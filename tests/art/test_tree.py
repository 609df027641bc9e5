"""The tree with the match rule for measurements, on seeded random patterns."""

import numpy as np
import pytest

from vigild.art.boxes import Boxes
from vigild.art.tree import Tree

VIGILANCES = (0.5, 0.72, 0.9)
WIDTH = 3

each_seed = pytest.mark.parametrize("seed", range(20))


def new_tree(thorough=True, inside=0.2):
    boxes = Boxes(inside)
    boxes.widen(WIDTH)
    for i in range(WIDTH):
        boxes.calibrate(i, -1, 1)
    return Tree(boxes, VIGILANCES, thorough)


def leaves(tree, patterns, learn=False):
    found = np.empty(len(patterns), np.int64)
    tree.run(np.array(patterns, np.float64), found, learn)
    return found


def categories(tree, patterns, learn=False):
    """A category is a leaf's parent. Its leaves are variants, which may take patterns from one another."""
    found = []
    for pattern in patterns:
        tree.match.present(pattern)
        node = tree.learn(tree.search(), True) if learn else tree.search()
        found.append(tree.serial(node, tree.depth - 1))
    return found


def scattered(random, count=200):
    """Most are near the ordinary range, and a few far outside it."""
    return random.standard_t(3, (count, WIDTH))


def widen_a_range(tree, random):
    tree.match.calibrate(random.integers(WIDTH), *np.sort(random.normal(0, 3, 2)))


@each_seed
@pytest.mark.parametrize("inside", [0.2, 1])
@pytest.mark.parametrize("grain", [1e-9, 0.5], ids=["measured", "counted"])
def test_a_learned_pattern_keeps_its_category_whatever_is_learned_or_calibrated_later(seed, inside, grain):
    random, tree = np.random.default_rng(seed), new_tree(inside=inside)
    patterns, given = np.zeros((0, WIDTH)), np.zeros(0, int)
    for _ in range(5):
        more = (scattered(random) / grain).round() * grain
        patterns, given = np.vstack([patterns, more]), np.r_[given, categories(tree, more, learn=True)]
        widen_a_range(tree, random)
        order = random.permutation(len(patterns))
        assert np.array_equal(categories(tree, patterns[order]), given[order])
    assert given.min() == 1 < given.max()


@each_seed
def test_a_learned_pattern_keeps_its_category_when_an_input_is_added(seed):
    random, tree = np.random.default_rng(seed), new_tree()
    patterns = scattered(random)
    given = categories(tree, patterns, learn=True)
    tree.match.widen(WIDTH + 1)
    tree.match.calibrate(WIDTH, 0, 1)
    leaves(tree, np.c_[scattered(random), random.normal(0, 2, 200)], learn=True)
    assert categories(tree, np.c_[patterns, random.random(200)]) == given


@each_seed
def test_a_pattern_that_resonates_always_will(seed):
    random, tree = np.random.default_rng(seed), new_tree()
    probes, known = scattered(random, 500), np.zeros(500, bool)
    for turn in range(10):
        if turn % 2:
            widen_a_range(tree, random)
        else:
            leaves(tree, scattered(random, 30), learn=True)
        resonating = leaves(tree, probes) > 0
        assert resonating[known].all()
        known = resonating
    assert known.any()


@each_seed
def test_a_thorough_search_finds_all_that_a_scan_would_and_a_greedy_one_misses_some(seed):
    random, greedy = np.random.default_rng(seed), new_tree(thorough=False, inside=1)
    leaves(greedy, scattered(random, 300), learn=True)
    boxes = Boxes(1)
    thorough = Tree(boxes, VIGILANCES, True)
    for parent in greedy.parents():
        thorough.add(parent)
    boxes.widen(WIDTH)
    boxes.weights = np.array(greedy.match.weights)
    ends = [node for node in range(thorough.size) if thorough.above(node, thorough.depth)]
    probes, by_scan = scattered(random, 300), []
    for probe in probes:
        boxes.present(probe)
        by_scan.append(any(boxes.fit(leaf, VIGILANCES[-1]) > -np.inf for leaf in ends))
    by_thorough, by_greedy = leaves(thorough, probes) > 0, leaves(greedy, probes) > 0
    assert by_thorough.tolist() == by_scan
    assert by_thorough[by_greedy].all()
    assert by_thorough.sum() > by_greedy.sum()


@each_seed
def test_a_parent_holds_all_that_its_children_do(seed):
    tree = new_tree()
    leaves(tree, scattered(np.random.default_rng(seed)), learn=True)
    boxes = np.array(tree.match.weights)
    for node, parent in enumerate(tree.parents(), 1):
        if parent:
            assert (boxes[parent, :WIDTH] <= boxes[node, :WIDTH]).all()
            assert (boxes[parent, WIDTH:] >= boxes[node, WIDTH:]).all()


def test_size_counts_and_a_missing_input_matches_anything():
    tree = new_tree()
    assert leaves(tree, [[1, 1, 1], [20, 20, 20]], learn=True).tolist() == [1, 2]
    assert leaves(tree, [[20, np.nan, 20], [np.nan, 1, 1], [-20, np.nan, 1]]).tolist() == [2, 1, 0]


def test_a_tree_that_may_not_grow_learns_nothing_new():
    tree = new_tree()
    leaves(tree, [[0, 0, 0]], learn=True)
    size, weights = tree.size, np.array(tree.match.weights)
    tree.match.present(np.array([2.0, 0, 0]))
    assert tree.learn(tree.search(), False) == 0
    assert tree.size == size
    assert np.array_equal(tree.match.weights, weights)
