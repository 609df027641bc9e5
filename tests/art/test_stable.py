import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vigild.art.stable import StableTree

WIDTH = 8


def grown(random, count=60):
    """A tree of scattered categories, some with lowered gains, and their anchors."""
    tree, anchors = StableTree(WIDTH, 2, 1000), []
    tree.rescale(np.ones(WIDTH, np.float32), 0.5)
    for number in range(1, count + 1):
        tree.present(random.normal(0, 2, WIDTH).astype(np.float32))
        ceiling = random.uniform(0.2, 1, WIDTH).astype(np.float32) if number % 3 == 0 else None
        anchors.append(tree.add_category(number, ceiling))
    return tree, anchors


def rescale(tree, random):
    tree.rescale(random.uniform(0.1, 3, WIDTH).astype(np.float32), random.uniform(0.2, 2))


@given(st.integers(0, 10_000))
def test_the_search_finds_what_trying_every_variant_finds(seed):
    random = np.random.default_rng(seed)
    tree, anchors = grown(random)
    tree.nodes.base["gate"][anchors] = 0
    rescale(tree, random)
    for pattern in random.normal(0, 2, (10, WIDTH)).astype(np.float32):
        tree.present(pattern)
        tree.find_nearest(0, 0, 0)
        assert tree.winner_distance == pytest.approx(min(map(tree.distance, anchors)))


@given(st.integers(0, 10_000))
def test_new_gains_and_categories_take_no_pattern_from_its_anchor(seed):
    random = np.random.default_rng(seed)
    tree, anchors = grown(random, 10)
    patterns = (np.asarray(tree.weights)[anchors] + random.normal(0, 0.1, (10, WIDTH))).astype(np.float32)

    def recognised():
        return [tree.present(pattern) or tree.recognise(0, True, True) for pattern in patterns]

    before = recognised()
    for pattern in patterns:
        rescale(tree, random)
        tree.present(pattern)
        tree.add_category(99, None)
    assert recognised() == before == anchors


def test_anchors_share_their_gains_until_the_last_of_them_is_given_up():
    tree = StableTree(WIDTH, 2, 4)
    tree.rescale(np.ones(WIDTH, np.float32), 0.5)
    patterns = np.repeat(np.arange(5, dtype=np.float32)[:, None] * 10, WIDTH, axis=1)
    tree.present(patterns[0])
    first = tree.add_category(1, None)
    size = tree.size
    tree.present(patterns[1])
    second = tree.add_anchor(tree.parent(first), None)
    assert tree.size == size + 1
    tree.rescale(np.full(WIDTH, 100, np.float32), 0.5)
    for number, pattern in enumerate(patterns[2:], 2):
        tree.present(pattern)
        tree.add_category(number, None)
    assert second not in tree.children(tree.parent(first))
    tree.present(patterns[0] + 0.1)
    assert tree.recognise(0, True, True) == first
