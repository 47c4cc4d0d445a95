import naive
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tables import KINDS, table, tables

from cardume.blocks.memory import Blocks


@settings(max_examples=200)
@given(tables(st.integers(1, 300), st.integers(1, 70), [*KINDS, "grid"]), st.integers(1, 40))
def test_the_screen_finds_a_center_as_near_as_float64_does(X, count):
    centers = np.resize(X[::-3], (count, X.shape[1])).astype(np.float64)
    squares = naive.squares(X, centers)
    labels = Blocks(X).nearest(centers)
    np.testing.assert_allclose(squares[np.arange(len(X)), labels], squares.min(axis=1), rtol=1e-14)
    np.testing.assert_allclose(Blocks(X).errors(centers)[1], squares.min(axis=1), rtol=1e-14)


@pytest.mark.parametrize("columns", [2, 9])
def test_the_lowest_center_wins_a_tie(columns):
    X = table("grid", 500, columns, 0)
    assert np.array_equal(Blocks(X).nearest(X[:30]), naive.nearest(X, X[:30]))


@pytest.mark.parametrize("columns", [2, 3, 7])
def test_ties_in_the_last_bit_fall_as_in_numpy(columns):
    X = table("grid", 2000, columns, 0) * 0.1
    assert np.array_equal(Blocks(X).nearest(X[:7]), naive.nearest(X, X[:7]))


@pytest.mark.parametrize("columns", [1, 3, 40])
def test_rows_closer_to_a_boundary_than_float32_can_tell_are_settled(columns):
    rng = np.random.default_rng(0)
    centers = rng.normal(size=(2, columns))
    sides = rng.choice([-1e-11, 1e-11], (200, 1))
    X = centers.mean(axis=0) + sides * (centers[1] - centers[0])
    assert np.array_equal(Blocks(X).nearest(centers), sides.ravel() > 0)


@pytest.mark.parametrize("reach", [1e15, 1e19, 1e25, 1e39, 1e80])
@pytest.mark.parametrize("columns", [2, 12])
def test_rows_and_centers_beyond_float32s_range_do_not_disturb_the_rest(reach, columns):
    X = table("blobs", 400, columns, 0)
    X[1::40] *= reach
    centers = X[:45] * 1.01
    least = naive.squares(X, centers).min(axis=1)
    np.testing.assert_allclose(Blocks(X).errors(centers)[1], least, rtol=1e-14)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("place", [0, 17, 104])
@pytest.mark.parametrize("value", [-1e30, np.inf, np.nan])
def test_the_magnitude_misses_no_cell(dtype, place, value):
    X = table("noise", 21, 5, 0, dtype)
    X.flat[place] = value
    np.testing.assert_allclose(Blocks(X).magnitude(), abs(value), rtol=1e-5)
