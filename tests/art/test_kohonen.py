import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from vigild.art.kohonen import KohonenMap


def apart(points):
    return np.linalg.norm(points[:, None] - points, axis=2)


@pytest.mark.parametrize("seed", range(5))
def test_a_plane_hidden_in_many_inputs_is_unfolded(seed):
    random = np.random.default_rng(seed)
    plane = random.uniform(size=(300, 2)) * [3, 2]
    patterns = plane @ np.linalg.qr(random.normal(size=(20, 2)))[0].T
    sheet = KohonenMap(12, 9, seed=seed).fit(patterns)
    placed = sheet.positions[sheet.predict(patterns)]
    assert np.corrcoef(apart(plane).ravel(), apart(placed).ravel())[0, 1] > 0.95


def test_the_seed_alone_decides_the_map():
    patterns = np.random.default_rng(0).normal(size=(50, 4))
    first, again, other = (KohonenMap(5, 4, seed=seed).fit(patterns).weights for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_a_large_offset_changes_nothing():
    patterns = np.random.default_rng(0).normal(size=(30, 3))
    near, far = (KohonenMap(5, 4).fit(moved).predict(moved) for moved in (patterns, patterns + 1e9))
    assert np.array_equal(near, far)


def test_borders_are_highest_between_clusters():
    patterns = np.random.default_rng(0).normal(size=(60, 3)) + np.repeat([0, 50], 30)[:, None]
    sheet = KohonenMap(10, 6).fit(patterns)
    assert 10 < sheet.weights[sheet.borders().argmax()].mean() < 40


@given(arrays(float, array_shapes(min_dims=2, max_dims=2, max_side=12), elements=st.floats(-1e6, 1e6)))
def test_every_pattern_is_placed_in_a_cell_of_its_own(patterns):
    sheet = KohonenMap(4, 3).fit(patterns)
    cells = sheet.place(patterns)
    assert len(set(cells)) == len(patterns)
    assert cells[0] == sheet.predict(patterns)[0]


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: KohonenMap(0, 2), "at least 1"),
        (lambda: KohonenMap(2, 2).predict([[1]]), "fit the map first"),
        (lambda: KohonenMap(2, 2).fit([[np.nan]]), "finite"),
        (lambda: KohonenMap(2, 2).fit([1, 2]), "2-D"),
        (lambda: KohonenMap(2, 2).fit([[1]]).predict([[1, 2]]), "1 inputs, not 2"),
        (lambda: KohonenMap(1, 1).fit([[1]]).place([[1], [2]]), "do not fit"),
    ],
)
def test_misuse_is_named(misuse, message):
    with pytest.raises(ValueError, match=message):
        misuse()
