"""The processor's suite of hard inputs, with estimators that use the GPU."""

from functools import partial

import naive
import numpy as np
import pytest
from estimators import test_hard_inputs as suite

from cardume import SOM, GeneticKMeans, KMeans

globals().update(
    (name, test)
    for name, test in vars(suite).items()
    if name.startswith("test_") and test.__code__.co_varnames[0] == "make"
)
GpuKMeans = partial(KMeans, device="cuda")


@pytest.fixture(params=[partial(KMeans, n_init=2), GeneticKMeans], ids=["lloyd", "genetic"])
def make(request):
    given = request.node.callspec.params
    if max(len(given.get("X", ())), given.get("rows", 0)) > 1000:
        request.getfixturevalue("card")  # The interpreter would take minutes.
    return partial(request.param, random_state=0, device="cuda")


def test_k8_an_empty_cluster_is_refilled():
    model = GpuKMeans(3, init=[[0], [10], [1000]]).fit([[0.0], [1], [10], [11]])
    assert (len(set(model.labels_)), model.inertia_) == (3, 0.5)


def test_k10_weights_act_as_repeated_rows():
    weights = suite.rng().integers(1, 5, 500)
    model = GpuKMeans(8, init=suite.UNIFORM[:8]).fit(suite.UNIFORM, sample_weight=weights)
    assert model.inertia_ == pytest.approx(25.50042, abs=1e-5)


def test_k14_labels_and_inertia_belong_to_the_returned_centers():
    model = GpuKMeans(8, init=suite.UNIFORM[:8], max_iter=2).fit(suite.UNIFORM)
    squares = naive.squares(suite.UNIFORM, model.cluster_centers_)
    assert np.array_equal(model.labels_, squares.argmin(axis=1))
    assert model.inertia_ == pytest.approx(squares.min(axis=1).sum(), rel=1e-12)


def test_k16_rows_times_centers_may_pass_two_billion(card):
    X = np.arange(66000.0)[:, None]
    assert GpuKMeans(33000, init=X[::2] + 0.5, max_iter=1).fit(X).inertia_ == 16500


@pytest.mark.parametrize("X", [suite.BLOBS + 1.7e9, (suite.BLOBS + 1e5).astype("f4")])
def test_s1_an_offset_does_not_change_the_maps_error(X):
    model = SOM((4, 4), epochs=5, random_state=0, device="cuda").fit(X)
    direct = np.sqrt(naive.squares(X, model.codebook_.reshape(16, 2)).min(axis=1)).mean()
    local = SOM((4, 4), epochs=5, random_state=0).fit(suite.BLOBS).quantization_error_
    assert model.quantization_error_ == pytest.approx(direct) == pytest.approx(local, rel=0.1)


@pytest.mark.parametrize("X", [suite.BLOBS[:, :1], np.full((50, 2), 0.3)])
def test_s4_one_column_or_one_distinct_row_trains(X):
    assert np.isfinite(SOM((4, 4), epochs=3, device="cuda").fit(X).codebook_).all()


def test_k13_a_tensor_of_integers_that_float64_would_merge_is_refused(on_card):
    with pytest.raises(ValueError, match="Subtract the column's minimum"):
        GpuKMeans(2).fit(on_card(np.int64([[0], [1], [10], [11]]) + 2**60))
