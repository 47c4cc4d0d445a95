import naive
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tables import table, tables

from cardume.blocks import assignment, layout
from cardume.blocks.assignment import Assignment
from cardume.blocks.memory import Blocks


@settings(max_examples=150)
@given(
    tables(st.integers(60, 1300), st.integers(1, 40)),
    st.integers(2, 45),
    st.sampled_from([1, 2, 3, 8, 20, 99]),
    st.booleans(),
)
def test_bounds_and_running_sums_never_change_a_result(X, count, group_size, is_weighted):
    """Centers follow Lloyd's path, with a jump now and then, under every kind of bound."""
    rng = np.random.default_rng(0)
    weights = rng.choice([0, 1e-3, 1, 50], len(X)) if is_weighted else np.ones(len(X))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(assignment, "_group_size", lambda *_: min(group_size, count))
        cached = Assignment(Blocks(X, weights if is_weighted else None), count, 1)
    centers = X[:count].astype(np.float64)
    for step in range(12):
        tally, squares = cached.tally(centers), naive.squares(X, centers)
        labels, least = cached.labels(), squares.min(axis=1)
        np.testing.assert_allclose(squares[np.arange(len(X)), labels], least, rtol=1e-14)
        np.testing.assert_allclose(tally.cost, least @ weights, rtol=1e-7)
        np.testing.assert_allclose(tally.masses, np.bincount(labels, weights, count), rtol=1e-9)
        np.testing.assert_allclose(tally.scatter, naive.sum_of_squares(X, labels, weights), 1e-7)
        centers = tally.means.copy()
        if step % 4 == 3:
            centers[rng.integers(count)] = X[-1 if step == 3 else rng.integers(len(X))]


def test_an_outlier_passing_through_a_cluster_leaves_no_trace():
    X = np.array([[0.1], [0.2], [5.0], [1e18]])
    cached = Assignment(Blocks(X), 2, 1)
    cached.tally(np.array([[-9.0], [0.0]]))
    tally = cached.tally(np.array([[1e18], [0.0]]))
    np.testing.assert_allclose(tally.means.ravel(), [1e18, 5.3 / 3], rtol=1e-15)


def test_blocks_and_rounds_cover_each_row_once(monkeypatch):
    monkeypatch.setattr(layout, "_CYCLES_PER_BLOCK", 1e4)
    monkeypatch.setattr(layout, "_CYCLES_PER_ROUND", 1e5)
    X = table("blobs", 9001, 5, 0)
    cut = layout.Layout(X, 6)
    assert cut.blocks > 1 and len(cut.rounds) > 1
    cached = Assignment(Blocks(X), 6, 3)
    means = cached.tally(X[:6]).means
    assert cached.tally(means).masses.sum() == len(X)
    assert np.array_equal(cached.labels(), naive.nearest(X, means))
