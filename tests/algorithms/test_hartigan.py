import naive
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from tables import KINDS, table, tables

from cardume import KMeans


@settings(max_examples=150)
@given(
    tables(st.integers(80, 400), st.integers(3, 40), [*KINDS, "grid"]),
    st.integers(2, 25),
    st.booleans(),
)
def test_no_single_row_can_move_with_gain(X, count, is_weighted):
    weights = np.random.default_rng(0).choice([0, 0.1, 1, 9], len(X)) if is_weighted else None
    model = KMeans(count, algorithm="hartigan", n_init=1, random_state=0)
    labels = model.fit_predict(X, sample_weight=weights)
    assert model.converged_ and len(set(labels)) == count
    assert naive.best_single_move(X, labels, weights) <= 1e-7 * model.inertia_
    np.testing.assert_allclose(model.inertia_, naive.sum_of_squares(X, labels, weights), rtol=1e-7)


def test_it_escapes_the_point_where_lloyd_ends():
    X = table("noise", 300, 30, 0)
    stuck = KMeans(10, n_init=1, random_state=0).fit(X)
    freed = KMeans(10, init=stuck.cluster_centers_, algorithm="hartigan").fit(X)
    assert freed.inertia_ < 0.995 * stuck.inertia_
    assert (np.diff(freed.history_) <= 1e-9).all()


def test_the_rounding_of_far_means_sends_no_row_back_and_forth():
    for seed in range(60):
        X = table("grid", 40, 3, seed) + 1e12
        assert KMeans(8, algorithm="hartigan", n_init=1, random_state=0).fit(X).converged_


def test_max_iter_counts_sweeps():
    X = table("noise", 2000, 5, 0)
    model = KMeans(10, init=X[:10], algorithm="hartigan", max_iter=2).fit(X)
    assert (model.n_iter_, model.converged_) == (2, False)
    assert np.array_equal(model.labels_, naive.nearest(X, model.cluster_centers_))
