import naive
import numpy as np
import pytest
from sklearn import cluster
from tables import table

from cardume import KMeans


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    ("kind", "rows", "columns", "count"),
    [
        ("noise", 3000, 1, 5),
        ("noise", 6000, 2, 1000),
        ("blobs", 3000, 16, 8),
        ("noise", 2000, 70, 110),
        ("noise", 900, 300, 30),
        ("units", 2000, 9, 12),
        ("heavy", 2000, 4, 20),
    ],
)
def test_every_half_step_is_that_of_plain_lloyd(kind, rows, columns, count, dtype):
    X = table(kind, rows, columns, 1, dtype)
    start = X[:count].astype(np.float64)
    labels, centers, history = naive.lloyd(X, start, 25)
    model = KMeans(count, init=start, max_iter=25).fit(X)
    assert np.array_equal(model.labels_, labels)
    np.testing.assert_allclose(model.cluster_centers_, centers, rtol=1e-9, atol=1e-12)
    np.testing.assert_allclose(model.history_, history, rtol=1e-10)


@pytest.mark.parametrize("tol", [0, 1e-4, 1e-2])
def test_tol_and_the_count_of_iterations_mean_what_they_do_in_scikit_learn(tol):
    X = table("noise", 2000, 3, 0)
    ours = KMeans(6, init=X[:6], tol=tol).fit(X)
    theirs = cluster.KMeans(6, init=X[:6], tol=tol).fit(X)
    assert ours.n_iter_ == theirs.n_iter_
    assert np.array_equal(ours.labels_, theirs.labels_)


def test_empty_clusters_are_refilled_as_in_scikit_learn():
    X = table("blobs", 600, 5, 1)
    start = np.r_[X[:8], np.full((2, 5), 99)]
    ours, theirs = (make(10, init=start, tol=0).fit(X) for make in (KMeans, cluster.KMeans))
    assert naive.same_partition(ours.labels_, theirs.labels_)


def test_neither_an_outlier_nor_small_units_end_a_run_early():
    X = table("noise", 1000, 2, 0)
    plain = KMeans(5, init=X[:5]).fit(X)
    outlier = [[1e12, 1e12]]
    with_outlier = KMeans(6, init=np.r_[X[:5], outlier]).fit(np.r_[X, outlier])
    shrunk = KMeans(5, init=X[:5] * 2.0**-40).fit(X * 2.0**-40)
    assert plain.converged_ and plain.n_iter_ > 10
    assert np.array_equal(with_outlier.labels_[:-1], plain.labels_)
    assert np.array_equal(shrunk.labels_, plain.labels_)


@pytest.mark.parametrize("algorithm", ["lloyd", "online", "hartigan"])
@pytest.mark.parametrize("max_iter", [1, 300])
def test_identical_starting_centers_all_end_with_rows(algorithm, max_iter):
    X = np.repeat(table("grid", 60, 3, 0), 3, axis=0)
    model = KMeans(20, init=np.zeros((20, 3)), max_iter=max_iter, algorithm=algorithm).fit(X)
    assert len(set(model.labels_)) == 20
    assert (np.diff(model.history_) <= 1e-9).all()
