import gc
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor

import naive
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn import cluster
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import parametrize_with_checks
from tables import table

from cardume import SOM, GeneticClustering, GeneticKMeans, KMeans

X = table("blobs", 300, 3, 0)
# Scikit-learn's own KMeans fails these too: shuffled or repeated rows draw other random starts.
RANDOM_STARTS = {
    "check_sample_weight_equivalence_on_dense_data": "random starts",
    "check_sample_weight_equivalence_on_sparse_data": "random starts",
}


@pytest.fixture(params=[KMeans, GeneticKMeans])
def model(request):
    return request.param(4, random_state=0)


@parametrize_with_checks(
    [
        KMeans(),
        KMeans(algorithm="hartigan"),
        KMeans(algorithm="online", init="refined", n_init=2),
        GeneticKMeans(),
        GeneticClustering(generations=150),
        SOM((3, 2)),
        SOM((3, 2), algorithm="online"),
    ],
    expected_failed_checks=lambda _: RANDOM_STARTS,
)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"n_init": "auto", "algorithm": "elkan", "copy_x": False, "verbose": 1},
        {"init": "random", "random_state": np.random.RandomState(0)},
        {"init": lambda X, k, random_state: X[random_state.choice(len(X), k, replace=False)]},
    ],
)
def test_scikit_learns_arguments_are_accepted(options):
    model = KMeans(**cluster.KMeans(4, **options).get_params()).fit(X)
    assert np.array_equal(model.labels_, naive.nearest(X, model.cluster_centers_))


def test_transform_and_score_measure_against_the_centers(model):
    new, weights = table("noise", 50, 3, 1), np.arange(50.0)
    squares = naive.squares(new, model.fit(X).cluster_centers_)
    np.testing.assert_allclose(model.transform(new), np.sqrt(squares), rtol=1e-14)
    assert model.score(new, sample_weight=weights) == pytest.approx(-squares.min(axis=1) @ weights)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_data_frames_are_matched_by_column_name(model, frame):
    columns = frame(dict(zip("abc", X.T, strict=True)))
    assert model.fit(columns).inertia_ == clone(model).fit(X).inertia_
    assert list(model.feature_names_in_) == ["a", "b", "c"]
    with pytest.raises(ValueError, match="same order"):
        model.predict(columns[["b", "a", "c"]])


def test_a_sparse_matrix_is_used_unless_it_is_too_large(model):
    assert model.fit(sparse.csr_array(X)).inertia_ == clone(model).fit(X).inertia_
    with pytest.raises(ValueError, match="TruncatedSVD"):
        model.fit(sparse.csr_array((10**6, 10**6)))


def test_a_pickled_model_predicts_the_same(model):
    assert np.array_equal(pickle.loads(pickle.dumps(model.fit(X))).predict(X), model.labels_)


def test_centers_may_be_reordered_after_the_fit(model):
    model.cluster_centers_ = model.fit(X).cluster_centers_[::-1].astype(np.float32)
    assert np.array_equal(model.predict(X), 3 - model.labels_)


def test_a_grid_search_runs(model):
    assert GridSearchCV(model, {"n_clusters": [1, 5]}).fit(X).best_params_ == {"n_clusters": 5}


def test_fits_on_several_threads_at_once_do_not_disturb_each_other(model):
    big = table("blobs", 5000, 3, 0)
    with ThreadPoolExecutor(4) as threads:
        inertias = set(threads.map(lambda _: clone(model).fit(big).inertia_, range(4)))
    assert inertias == {model.fit(big).inertia_}


def test_numpys_global_seed_fixes_an_unseeded_fit():
    def centers(seed):
        np.random.seed(seed)  # noqa: NPY002
        return KMeans(30, n_init=1).fit(X).cluster_centers_.tobytes()

    assert centers(1) == centers(1) != centers(2)


@pytest.mark.parametrize("rows", [300, 70_000])
def test_ctrl_c_keeps_the_best_so_far(model, rows):
    big, heard = table("noise", rows, 3, 0), []

    def progress(share, inertia):
        heard.append(inertia)
        if len(heard) == 3:
            raise KeyboardInterrupt

    with pytest.warns(ConvergenceWarning, match="interrupted"):
        model.fit(big, progress=progress)
    assert model.interrupted_ and model.inertia_ <= heard[0]
    assert np.array_equal(model.labels_, naive.nearest(big, model.cluster_centers_))


@pytest.mark.parametrize(
    "model", [GeneticClustering(3), SOM(), SOM(algorithm="online", n_clusters=3)]
)
def test_ctrl_c_ends_the_papers_methods_with_every_row_labelled(model):
    def progress(share, _):
        if share > 0:
            raise KeyboardInterrupt

    with pytest.warns(ConvergenceWarning, match="interrupted"):
        model.fit(X, progress=progress)
    assert model.interrupted_ and len(model.history_) <= 2
    assert model.inertia_ == pytest.approx(
        np.square(X - model.cluster_centers_[model.labels_]).sum()
    )


@pytest.mark.parametrize(
    ("make", "name", "value"),
    [
        *[(KMeans, "n_clusters", value) for value in (0, 2.5, "3", True)],
        (KMeans, "init", "kmeans++"),
        (KMeans, "init", np.zeros((2, 2))),
        (KMeans, "init", np.full((8, 3), np.nan)),
        (KMeans, "n_init", 0),
        (KMeans, "max_iter", -1),
        (KMeans, "tol", np.nan),
        (KMeans, "algorithm", "full"),
        *[(KMeans, "device", value) for value in ("cuda", "gpu", "cuda:", "cuda:01", 0, None)],
        (KMeans, "n_jobs", 0),
        (KMeans, "random_state", -1),
        (GeneticClustering, "fitness", "median"),
        (GeneticClustering, "fitness", lambda X, labels: "good"),
        (GeneticClustering, "fitness", lambda X, labels: np.nan),
        (GeneticClustering, "population_size", 1),
        (GeneticClustering, "population_size", 10**9),
        (GeneticClustering, "mutation", 2),
        (GeneticClustering, "crossover", -1),
        (GeneticClustering, "replacement", "half"),
        (GeneticClustering, "generations", 0),
        (GeneticClustering, "n_clusters", 257),
        *[(SOM, "shape", value) for value in (5, (0, 3), (2, 2, 2), (10**5, 10**5))],
        (SOM, "n_clusters", 101),
        (SOM, "topology", "round"),
        (SOM, "init", np.zeros((100, 3))),
        (SOM, "epochs", 0.5),
        (SOM, "radius", -1),
        (GeneticKMeans, "effort", "high"),
        (GeneticKMeans, "time_limit", 0),
        (GeneticKMeans, "time_limit", np.inf),
    ],
)
def test_a_bad_argument_is_named(make, name, value):
    with pytest.raises(ValueError, match=name):
        make(**{name: value}).fit(X)


@pytest.mark.parametrize("rows", [300, 50_000])
def test_a_fit_lets_go_of_the_table_without_a_garbage_collection(model, rows):
    given = table("blobs", rows, 3, 0)
    watched = weakref.ref(given)
    model.fit(given.copy())  # Compiling leaves garbage of its own.
    gc.disable()
    try:
        model.fit(given)
        del given
        assert watched() is None
    finally:
        gc.enable()
