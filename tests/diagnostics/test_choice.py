import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import datasets as shipped
from sklearn.metrics import adjusted_rand_score, calinski_harabasz_score, silhouette_score
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import scale

from cardume import GeneticKMeans, choose_k, datasets, fit
from cardume.diagnostics.mixtures import Family
from cardume.diagnostics.stability import overlaps


def rng(seed=0):
    return np.random.default_rng(seed)


@pytest.mark.parametrize(
    ("X", "k"),
    [
        (datasets.blobs()[0], 3),
        (datasets.paper(2)[0], 5),
        (rng().normal(size=(400, 1)) + 6 * rng(1).integers(4, size=(400, 1)), 4),
        (np.repeat([[0.0, 0], [1, 1], [5, 5]], 30, axis=0), 3),
        (shipped.make_blobs(90, 300, centers=3, random_state=0)[0].astype("f4"), 3),
        (datasets.blobs()[0] * 1e-3 + 1.7e9, 3),
        (scale(shipped.load_wine().data), 3),
        (rng().normal(size=(12, 2)) + 1000 * (np.arange(12) % 2)[:, None], 2),
    ],
)
def test_round_groups_are_counted(X, k):
    choice = choose_k(X)
    assert (choice.k, choice.warnings, choice.labels) == (k, [], None) and choice.verdict != "none"


@pytest.mark.parametrize(
    "X",
    [
        datasets.no_groups()[0],
        rng().normal(size=(400, 5)) @ rng(1).normal(size=(5, 5)),
        rng().lognormal(size=(600, 3)),
        rng().integers(1, 6, (500, 4)),
        rng(1).poisson(1, (400, 4)),
        np.r_[rng().normal(size=(300, 3)), [[80, 80, 80]]],
        rng().normal(size=(80, 3)).repeat(8, axis=0),
        np.c_[rng().normal(size=(40, 200)), np.ones(40)],
    ],
)
def test_no_groups_are_claimed_where_there_are_none(X):
    choice = choose_k(X, k_max=8)
    assert (choice.verdict, choice.k, choice.warnings) == ("none", 1, [])
    assert str(choice).startswith("No groups")


def test_groups_with_no_valley_between_them_overlap():
    X = rng().normal(size=(1000, 5)) + np.outer(rng(1).integers(2, size=1000), [1.9, 1.9, 0, 0, 0])
    choice = choose_k(X)
    assert (choice.verdict, choice.k) == ("overlapping", 2)


@pytest.mark.parametrize(("name", "k"), [("stretched", 2), ("uneven", 3)])
def test_shapes_that_mislead_k_means_get_a_warning_and_better_labels(name, k):
    X, truth = getattr(datasets, name)()
    choice = choose_k(X)
    assert (choice.verdict, choice.k, choice.warnings) == ("separated", k, [name])
    assert adjusted_rand_score(truth, choice.labels) > 0.95


def test_curved_groups_count_as_stretched():
    X, truth = shipped.make_moons(400, noise=0.05, random_state=0)
    choice = choose_k(scale(X))
    assert choice.warnings == ["stretched"] and adjusted_rand_score(truth, choice.labels) == 1


def test_fit_looks_past_twelve_groups_where_the_gap_still_rises():
    X = rng().normal(size=(450, 2)) + 15 * np.indices((5, 3)).reshape(2, -1).T.repeat(30, axis=0)
    assert choose_k(X).may_be_more and fit(X, scale="none", method="kmeans").k == 15


def test_a_field_of_a_hundred_groups_is_not_called_empty():
    X = rng().normal(size=(4000, 2)) + 5 * np.indices((10, 10)).reshape(2, -1).T.repeat(40, axis=0)
    choice = choose_k(X)
    assert choice.verdict != "none" and choice.may_be_more


@pytest.mark.parametrize("seed", [0, 2, 4])
def test_a_column_of_noise_does_not_multiply_the_groups(seed):
    draw = rng(seed)
    X = np.c_[draw.normal(np.repeat([0, 9], 150)), draw.normal(size=300)]
    choice = choose_k(X / X.std(axis=0))
    assert (choice.k, choice.warnings) == (2, ["stretched"])


def test_a_category_is_no_evidence_of_groups():
    table = pl.DataFrame({"a": rng().normal(size=300), "c": rng(1).choice(list("xyz"), 300)})
    result = fit(table, categories="c", method="kmeans")
    assert result.verdict == "none" and "left out the categories" in " ".join(result.headline)


def test_the_table_agrees_with_the_standard_scores():
    X, _ = datasets.paper(1)
    best, row = GeneticKMeans(5, random_state=0).fit(X), choose_k(X).table.row(4, named=True)
    assert row["inertia"] == pytest.approx(best.inertia_) and row["stability"] > 0.9
    assert row["calinski_harabasz"] == pytest.approx(calinski_harabasz_score(X, best.labels_))
    assert row["silhouette"] == pytest.approx(silhouette_score(X, best.labels_))


def test_a_row_alone_in_its_cluster_has_scikit_learns_silhouette():
    X = np.r_[rng().normal(size=(40, 2)), [[50, 50]]]
    expected = silhouette_score(X, np.arange(41) // 40)
    assert choose_k(X).table["silhouette"][1] == pytest.approx(expected)


def test_a_large_table_is_sampled_but_every_row_counts_and_is_labelled():
    X, truth = (
        np.concatenate(each)
        for each in zip(*(datasets.stretched(random_state=s) for s in range(40)), strict=True)
    )
    one, two = (choose_k(X, k_max=4, n_jobs=jobs) for jobs in (1, 2))
    assert one.rows_tested == 4000 and one.table.equals(two.table)
    assert one.table["inertia"][0] == pytest.approx(X.var(axis=0).sum() * len(X))
    assert adjusted_rand_score(truth, one.labels) > 0.99


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.integers(12, 70), st.integers(1, 60))
def test_any_table_gets_an_answer_and_a_curve_that_never_rises(seed, length, width):
    draw = rng(seed)
    X = [draw.integers(2, size=(length, width)), draw.standard_cauchy((length, width)) ** 3][
        seed % 2
    ]
    X[:2, 0] = 0, 1
    choice = choose_k(X, k_max=5, sample_weight=draw.uniform(0.1, 9, length) if seed % 3 else None)
    inertias = choice.table["inertia"].to_numpy()
    assert (np.diff(inertias) <= 1e-12 * inertias[0]).all() and 1 <= choice.k <= len(inertias)


@pytest.mark.parametrize(
    ("X", "k_max", "message"),
    [
        (np.eye(5), 12, "at least 10 rows"),
        (np.ones((50, 2)), 12, "not all alike"),
        (np.eye(20), 1, "k_max"),
        (np.eye(20), 5000, "at most 100"),
        (np.full((20, 2), np.nan), 3, "NaN in row 0"),
    ],
)
def test_bad_input_is_refused(X, k_max, message):
    with pytest.raises(ValueError, match=message):
        choose_k(X, k_max)


@pytest.mark.parametrize("kind", ["full", "spherical"])
def test_mixtures_agree_with_scikit_learns(kind):
    X, truth = datasets.uneven()
    fit = Family(X, is_round=kind == "spherical").best([truth])
    theirs = GaussianMixture(3, covariance_type=kind, random_state=0, means_init=fit.mixture.means)
    left_out = X.size * np.log(2 * np.pi) - np.log(len(X))
    assert fit.criterion + left_out == pytest.approx(theirs.fit(X).bic(X), abs=0.5)


def test_overlaps_are_jaccards_with_the_best_match():
    assert overlaps(np.array([0, 0, 0, 1]), np.array([1, 1, 0, 0]), 2).tolist() == [2 / 3, 1 / 2]
