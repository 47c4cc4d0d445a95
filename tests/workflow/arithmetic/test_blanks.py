import numpy as np
import polars as pl
import pytest
from preparing import planted, prepared, searched
from scipy.sparse import csr_array
from sklearn.metrics import adjusted_rand_score

import cardume
from cardume.workflow.arithmetic.blanks import filled_from_neighbors, known_shares, nearest_by_known
from cardume.workflow.arithmetic.profiles import profile
from cardume.workflow.arithmetic.scaling import fit_scaling


def test_blanks_take_their_neighbors_values_and_an_island_the_overall_mean():
    rows = np.array([[1, 2], [np.nan, 4], [np.nan, np.nan], [np.nan, 8], [7, 6], [np.nan, np.nan]])
    chain = np.diag([1, 1, 1, 1, 0], 1)
    filled = filled_from_neighbors(rows, csr_array(chain + chain.T, dtype=bool))
    assert filled.tolist() == [[1, 2], [1, 4], [4, 6], [7, 8], [7, 6], [4, 5]]
    assert known_shares(rows).tolist() == [1, 0.5, 0, 0.5, 1, 0]


@pytest.mark.filterwarnings("ignore:Mean of empty slice")
def test_scaling_and_profiles_use_known_values_only():
    rng = np.random.default_rng(0)
    X, labels = rng.normal(5, 2, (60, 3)), np.arange(60) % 3
    X[rng.random(X.shape) < 0.2] = X[labels == 0, 1] = np.nan
    values = pl.DataFrame(X, orient="row").fill_nan(None)
    scaling = fit_scaling(values, "zscore")
    np.testing.assert_allclose(scaling.apply(values), (X - np.nanmean(X, 0)) / np.nanstd(X, 0))
    found = profile(values, scaling.spread, labels)
    centers = np.array([np.nanmean(X[labels == c], 0) for c in range(3)])
    np.testing.assert_allclose(found.centers, centers)
    np.testing.assert_allclose(found.deviations, np.nanstd(X, 0))
    assert found.inertia == pytest.approx(np.nansum(((X - centers[labels]) / scaling.spread) ** 2))


def slow_nearest(rows, centers):
    squares = np.nansum((rows[:, None] - centers) ** 2, axis=2)
    is_empty = np.isnan(rows).all(axis=1)
    return np.where(is_empty, -1, squares.argmin(1)), np.where(is_empty, np.nan, squares.min(1))


@pytest.mark.parametrize("offset", [0, 1.7e9])
def test_the_nearest_center_goes_by_known_values(offset):
    X, _, centers = planted(40_000, 4, 7, blanks=0.4)
    found, wanted = (f(X + offset, centers + offset) for f in (nearest_by_known, slow_nearest))
    np.testing.assert_array_equal(found[0], wanted[0])
    np.testing.assert_allclose(found[1], wanted[1], atol=1e-12)


def test_a_tie_falls_the_same_way_however_the_centers_are_numbered():
    row, centers = np.array([[1.0, np.nan]]), np.array([[0.3, 5], [0.3, 2], [9, 9]])
    chosen = [each[nearest_by_known(row, each)[0][0]].tolist() for each in (centers, centers[::-1])]
    assert chosen[0] == chosen[1]


@pytest.mark.parametrize(
    ("length", "method", "options"),
    [
        (400, "genetic", {"effort": "fast"}),
        (5000, "kmeans", {}),
        (400, "som", {}),
        (400, "som", {"grid": "5x5"}),
        (150, "paper-ga", {"generations": 2000}),
    ],
)
def test_groups_are_found_when_nearly_every_row_has_blanks(length, method, options):
    X, groups, centers = planted(length, 8, 4, blanks=0.4)
    data = prepared(X)
    assert data.has_blanks.mean() > 0.95
    best = adjusted_rand_score(groups[data.kept], slow_nearest(X[data.kept], centers)[0])
    labels, _ = searched(data, 4, method, **options)
    assert adjusted_rand_score(groups[data.kept], labels) > best - 0.08


@pytest.mark.parametrize("length", [600, 6000])
def test_rows_that_lack_the_same_column_make_no_cluster_of_their_own(length):
    rng, groups = np.random.default_rng(0), np.arange(length) % 2
    X = np.c_[20 * groups, 2 * groups] + rng.normal(size=(length, 2))
    X[: length * 6 // 10, 0] = np.nan
    data = prepared(X)
    labels, _ = searched(data, 3)
    assert (np.bincount(labels, data.has_blanks) / np.bincount(labels)).max() < 0.85


def test_the_centers_reproduce_the_labels_and_are_the_known_means():
    X = planted(500, 5, 4, blanks=0.3)[0]
    data = prepared(np.c_[X, np.arange(500) % 3 + 0.5], weights="x5")
    labels, estimator = searched(data, 4)
    assert (slow_nearest(data.rows, estimator.cluster_centers_)[0] == estimator.labels_).all()
    assert data.profile(labels).inertia == pytest.approx(estimator.inertia_)


def test_a_row_with_no_value_is_set_aside_and_named():
    data = prepared({"a": [1.5, None, 3, None], "b": [2.5, None, 7, 1]})
    assert (data.kept.tolist(), data.has_blanks.tolist()) == ([0, 2, 3], [False, False, True])
    assert "get no cluster, but are in the output: row 2" in data.notes[-1]


def test_a_subset_may_lack_a_whole_column():
    X = planted(60, 3, 2)[0]
    X[:30, 0] = np.nan
    part = prepared(X).subset(np.arange(30))
    labels, _ = searched(part, 2)
    assert adjusted_rand_score(labels, searched(prepared(X[:30]), 2)[0]) == 1
    assert np.isnan(part.profile(labels).centers[:, 0]).all()


def test_a_comparison_keeps_every_row(tmp_path):
    X, groups, _ = planted(60, 6, 2, blanks=0.2)
    X[7] = np.nan
    comparison = cardume.compare(X, 2, groups, seeds=1)
    assert comparison.methods["misclassified"].to_list() == [0] * 4
    comparison.save(tmp_path)
    saved = pl.read_csv(tmp_path / "labels.csv")
    assert saved["som"].is_null().arg_true().to_list() == [7]
    assert saved["has_blanks"].sum() == np.isnan(X).any(axis=1).sum() - 1
