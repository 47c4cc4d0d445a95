"""Small inputs on which established k-means libraries go wrong."""

import tracemalloc
from functools import partial

import naive
import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from cardume import GeneticKMeans, KMeans
from cardume.blocks import layout

pytestmark = pytest.mark.filterwarnings("error")


def rng():
    return np.random.default_rng(0)


GROUPS = np.repeat([0, 1, 2], 100)
BLOBS = rng().normal(0, 0.1, (300, 2)) + np.array([[0, 0], [4, 0], [0, 4]])[GROUPS]
UNIFORM = rng().random((500, 2))


@pytest.fixture(
    params=[
        KMeans,
        partial(KMeans, algorithm="hartigan"),
        partial(KMeans, algorithm="online"),
        GeneticKMeans,
    ],
    ids=["lloyd", "hartigan", "online", "genetic"],
)
def make(request):
    return partial(request.param, random_state=0)


@pytest.mark.parametrize(
    ("X", "inertia"),
    [((np.tile(BLOBS, 4) + 1e5).astype("f4"), 23.711), (np.tile(BLOBS, 4) + 1.7e9, 23.692)],
    ids=["K1", "K2"],
)
def test_a_large_offset_changes_nothing(make, X, inertia):
    model = make(3).fit(X)
    assert naive.same_partition(model.labels_, GROUPS)
    assert model.inertia_ == pytest.approx(inertia, abs=1e-3)
    assert np.array_equal(model.predict(X), model.labels_)


@pytest.mark.parametrize("columns", [1, 10])
@pytest.mark.parametrize(("gap", "dtype"), [(1e5, "f4"), (1e12, "f8")])
def test_k3_close_groups_far_from_other_close_groups(make, gap, dtype, columns):
    values = rng().normal(0, 0.1, 400) + np.repeat([0, 4, gap, gap + 4], 100)
    model = make(4).fit(np.tile(values.astype(dtype)[:, None], columns))
    assert naive.same_partition(model.labels_, np.repeat(range(4), 100))
    assert model.inertia_ / columns == pytest.approx(3.942, abs=0.01)


@pytest.mark.parametrize("scale", [1e20, 1e-25, 1e37, 1e-40])
def test_k4_float32_whose_squares_overflow_or_vanish(make, scale):
    assert naive.same_partition(make(3).fit_predict((BLOBS * scale).astype("f4")), GROUPS)


@pytest.mark.parametrize("X", [BLOBS * 1e200, BLOBS * 1e-200, np.c_[BLOBS * 1e-200, np.ones(300)]])
def test_k4_float64_whose_squares_overflow_or_vanish_is_refused(make, X):
    with pytest.raises(ValueError, match="out of range"):
        make(3).fit(X)


@pytest.mark.parametrize(
    ("X", "count", "distinct"),
    [
        (np.repeat([[0.0, 0], [1, 1], [5, 5]], 10, 0), 5, 3),
        (np.full((50, 2), 3.0), 3, 1),
        (np.repeat([[0.1], [0.7]], 9000, 0), 4, 2),
    ],
)
def test_k5_too_few_distinct_rows_are_counted(make, X, count, distinct):
    with pytest.warns(ConvergenceWarning, match=f"only {distinct} distinct row"):
        assert make(count).fit(X).inertia_ == 0


@pytest.mark.parametrize(("rows", "columns"), [(5000, 1), (100_000, 2)])
def test_k6_rare_rows_get_their_clusters(make, rows, columns):
    model = make(3).fit(np.tile(np.r_[np.zeros((rows, 1)), [[1.0], [2.0]]], columns))
    assert (len(set(model.labels_)), model.inertia_) == (3, 0)


def test_k7_as_many_clusters_as_rows_and_more(make):
    model = make(5).fit(BLOBS[::60])
    assert (len(set(model.labels_)), model.inertia_) == (5, 0)
    with pytest.raises(ValueError, match="n_samples=2 should be >= n_clusters=3"):
        make(3).fit(BLOBS[:2])


@pytest.mark.parametrize("algorithm", ["lloyd", "online", "hartigan"])
def test_k8_an_empty_cluster_is_refilled(algorithm):
    model = KMeans(3, init=[[0], [10], [1000]], algorithm=algorithm).fit([[0.0], [1], [10], [11]])
    assert (len(set(model.labels_)), model.inertia_) == (3, 0.5)


@pytest.mark.parametrize("columns", [1, 2])
def test_k9_a_row_without_weight_is_labelled_but_moves_nothing(make, columns):
    X = np.tile([[0.0], [1], [10], [11], [1000]], columns)
    model = make(2).fit(X, sample_weight=[1, 1, 1, 1, 0])
    assert sorted(model.cluster_centers_[:, 0]) == [0.5, 10.5]
    assert model.inertia_ == columns and model.labels_[4] == model.labels_[3]


def test_k10_weights_act_as_repeated_rows():
    weights = rng().integers(1, 5, 500)
    repeated = np.repeat(UNIFORM, weights, axis=0)
    model = KMeans(8, init=UNIFORM[:8], tol=0)
    assert model.fit(UNIFORM, sample_weight=weights).inertia_ == pytest.approx(25.50042, abs=1e-5)
    assert model.fit(repeated).inertia_ == pytest.approx(25.50042, abs=1e-5)
    genetic = GeneticKMeans(8, random_state=0)
    weighted = genetic.fit(UNIFORM, sample_weight=weights).inertia_
    assert weighted <= genetic.fit(repeated).inertia_ * (1 + 1e-12) < 25.50042


@pytest.mark.parametrize(
    "weights", [np.zeros(300), np.r_[-50, np.ones(299)], np.r_[np.nan, np.ones(299)], [1, 2]]
)
def test_k11_bad_weights_are_named(make, weights):
    with pytest.raises(ValueError, match="sample_weight"):
        make(3).fit(BLOBS, sample_weight=weights)


@pytest.mark.parametrize(("value", "word"), [(np.nan, "NaN"), (-np.inf, "infinity")])
def test_k12_a_missing_value_is_located(make, value, word):
    X = BLOBS.copy()
    X[5, 1] = value
    with pytest.raises(ValueError, match=f"{word} in row 5, column 1"):
        make(3).fit(X)
    with pytest.raises(ValueError, match=f"{word} in row 5, column 'b'"):
        make(3).fit(pd.DataFrame(X, columns=["a", "b"]))
    with pytest.raises(ValueError, match=f"{word} in row 5, column 1"):
        make(3).fit(BLOBS).predict(X.astype("f4"))


def test_k12_a_masked_value_is_missing_and_a_column_of_text_is_named(make):
    with pytest.raises(ValueError, match="NaN in row 100, column 0"):
        make(3).fit(np.ma.masked_greater(BLOBS, 1))
    for column in "x", pd.Timestamp(0):
        with pytest.raises(ValueError, match="Column 'c' is of type"):
            make(3).fit(pd.DataFrame(BLOBS, columns=["a", "b"]).assign(c=column))


def test_k13_integers_that_float64_would_merge_are_refused(make):
    steps = np.int64([[0], [1], [10], [11]])
    with pytest.raises(ValueError, match="Subtract the column's minimum"):
        make(2).fit(steps + 2**60)
    assert naive.same_partition(make(2).fit_predict(steps * 10**12 + 2**60), [0, 0, 1, 1])


def test_k13_integers_neither_wrap_nor_round(make):
    model = make(2).fit(np.repeat([[0], [10], [245], [255]], 50, 0).astype("u1"))
    assert (sorted(model.cluster_centers_.ravel()), model.inertia_) == ([5, 250], 5000)
    assert make(2).fit(np.int64([[0], [1], [4e9], [4e9 + 1]])).inertia_ == 1


@pytest.mark.parametrize(
    "model", [KMeans(8, init=UNIFORM[:8], max_iter=2), GeneticKMeans(8, time_limit=1e-6)]
)
def test_k14_labels_and_inertia_belong_to_the_returned_centers(model):
    squares = naive.squares(UNIFORM, model.fit(UNIFORM).cluster_centers_)
    assert np.array_equal(model.labels_, squares.argmin(axis=1))
    assert model.inertia_ == pytest.approx(squares.min(axis=1).sum(), rel=1e-12)


@pytest.mark.parametrize("rows", [20_000, 60_000])
@pytest.mark.parametrize(
    "model",
    [
        KMeans(20, n_init=3, max_iter=30),
        KMeans(20, n_init=1, max_iter=30),
        KMeans(20, n_init=3, max_iter=30, algorithm="hartigan"),
        GeneticKMeans(20, effort="fast"),
    ],
)
def test_k15_threads_change_no_bit(model, rows, monkeypatch):
    monkeypatch.setattr(layout, "_CYCLES_PER_BLOCK", 1e5)
    X = rng().random((rows, 4)).astype("f4")
    results = set()
    for n_jobs in 1, 2, 5:
        model.set_params(random_state=0, n_jobs=n_jobs).fit(X)
        results.add((model.cluster_centers_.tobytes(), model.labels_.tobytes(), model.inertia_))
    assert len(results) == 1


def test_k16_no_table_of_rows_by_centers_is_made():
    X = np.arange(66000.0)[:, None]
    KMeans(1).fit(X[:9])  # Compiling takes memory of its own.
    tracemalloc.start()
    inertia = KMeans(33000, init=X[::2] + 0.5, max_iter=1).fit(X).inertia_
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert inertia == 16500 and peak < 66e6


def test_k17_a_constant_column_is_harmless(make):
    X = np.c_[BLOBS, np.full(300, 7.0)]
    assert naive.same_partition(make(3).fit_predict(X), GROUPS)
    assert naive.same_partition(make_pipeline(StandardScaler(), make(3)).fit_predict(X), GROUPS)


@pytest.mark.parametrize(
    "arrange",
    [np.asfortranarray, np.copy, lambda X: np.repeat(X, 2, 1)[:, ::2], lambda X: X.astype(">f8")],
    ids=["columns", "rows", "strided", "big-endian"],
)
def test_k18_read_only_input_in_any_layout(make, arrange):
    X = arrange(BLOBS)
    X.flags.writeable = False
    assert np.array_equal(make(3).fit(X).cluster_centers_, make(3).fit(BLOBS).cluster_centers_)
    assert np.array_equal(X, BLOBS)
