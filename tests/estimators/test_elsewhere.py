"""Tables on disk and on a cluster go through one suite, against the result in memory."""

import os
import signal

import dask.array as da
import dask.dataframe as dd
import naive
import numpy as np
import pandas as pd
import pytest
from distributed import Client
from sklearn.exceptions import ConvergenceWarning

from cardume import SOM, GeneticClustering, GeneticKMeans, KMeans, Regions, datasets
from cardume.blocks import disk

X = np.random.default_rng(0).lognormal(size=(3000, 3))
WEIGHTS = np.random.default_rng(1).integers(3, size=3000) * (np.arange(3000) > 1500)


@pytest.fixture
def client(scheduler):
    with Client(scheduler) as client:
        yield client


def uneven(table):
    half = len(table) // 2
    return da.from_array(table, chunks=((0, half, 0, 1, len(table) - half - 1), 2))


@pytest.fixture(params=["disk", "columns on disk", "dask", "dask alone", "unknown chunks", "frame"])
def store(request, tmp_path, monkeypatch):
    monkeypatch.setattr(disk, "LARGE", 0)
    monkeypatch.setattr(disk, "_MOST_PART_ROWS", 700)
    monkeypatch.setattr(disk.DiskParts, "most_bounded_rows", 1500)
    if "disk" not in request.param and "alone" not in request.param:
        request.getfixturevalue("client")

    def put(table):
        if "disk" in request.param:
            path = tmp_path / f"{len(list(tmp_path.iterdir()))}.npy"
            np.save(path, np.asfortranarray(table) if "columns" in request.param else table)
            return np.load(path, mmap_mode="r")
        if request.param == "frame":
            return dd.from_pandas(pd.DataFrame(table), npartitions=3)
        array = uneven(table)
        return array[array[:, 0] != 1e99] if "unknown" in request.param else array

    return put


@pytest.mark.parametrize("weights", [None, WEIGHTS])
def test_lloyd_from_a_given_start_equals_the_local_result(store, weights):
    start = np.r_[X[:6], [[1e3] * 3]]  # The last center is empty, and has to be refilled.
    local, model = (
        KMeans(7, init=start).fit(each, sample_weight=weights) for each in (X, store(X))
    )
    assert np.asarray(model.labels_).tolist() == local.labels_.tolist()
    assert model.cluster_centers_ == pytest.approx(local.cluster_centers_, rel=1e-12)
    assert model.history_ == pytest.approx(local.history_[: len(model.history_)], rel=1e-12)
    # In memory, a last step in which only rows of no weight move counts too.
    assert model.converged_ and 0 <= local.n_iter_ - model.n_iter_ <= (weights is not None)


def test_new_rows_are_placed_measured_and_scored(store):
    model, stored = KMeans(4, random_state=0).fit(X), store(X)
    assert np.asarray(model.predict(stored)).tolist() == model.labels_.tolist()
    assert np.asarray(model.transform(stored)) ** 2 == pytest.approx(
        naive.squares(X, model.cluster_centers_)
    )
    assert model.score(stored) == pytest.approx(-model.inertia_)


@pytest.mark.parametrize("make", [KMeans, GeneticKMeans])
def test_seeding_finds_a_few_far_rows_among_many(store, make):
    rows = np.r_[np.tile(datasets.blobs()[0], (200, 1)), [[900.0, 0], [0, 900]]].astype("f4") + 1e3
    model = make(5, random_state=0).fit(store(rows))
    assert sorted(np.bincount(np.asarray(model.labels_))) == [1, 1, 20000, 20000, 20000]
    assert model.inertia_ == pytest.approx(KMeans(5, random_state=0).fit(rows).inertia_)


def test_the_batch_map_equals_the_local_one(store):
    start = X[:12].reshape(3, 4, 3)
    local, model = (
        SOM((3, 4), init=start, n_clusters=3, random_state=0).fit(each) for each in (X, store(X))
    )
    assert model.codebook_ == pytest.approx(local.codebook_) and (model.hits_ == local.hits_).all()
    for name in "inertia_", "quantization_error_", "topographic_error_":
        assert getattr(model, name) == pytest.approx(getattr(local, name))
    assert (np.asarray(model.units_) == local.units_).all()
    assert (np.asarray(model.labels_) == np.asarray(model.predict(store(X)))).all()
    assert (
        SOM((3, 4), random_state=0).fit(store(X)).quantization_error_
        < 1.1 * local.quantization_error_
    )


def test_bad_values_and_too_few_distinct_rows_are_reported(store):
    with pytest.raises(ValueError, match="NaN in row 2345, column 0"):
        KMeans(3).fit(store(np.where(np.arange(3000)[:, None] == 2345, np.nan, X)))
    with pytest.warns(ConvergenceWarning, match="only 2 distinct rows"):
        assert KMeans(3, n_init=1).fit(store(np.tile([[0.1, 7], [0.3, 2]], (900, 1)))).inertia_ == 0


def test_k18_empty_chunks_and_results_that_stay_on_the_workers(client):
    B, truth = datasets.blobs()
    rows = da.from_array(B, chunks=((0, 150, 0, 150), 2))
    model = GeneticKMeans(3, random_state=0).fit(rows, sample_weight=da.ones(300, chunks=70))
    assert isinstance(model.labels_, da.Array) and isinstance(model.predict(rows), da.Array)
    assert len(set(zip(model.labels_.compute(), truth, strict=True))) == 3
    assert model.evidence_.searches == 4
    with pytest.raises(ValueError, match="-1 in row 0"):
        KMeans(3).fit(rows, sample_weight=-da.ones(300))


def test_a_frame_is_checked_by_its_names_and_types(client):
    frame = pd.DataFrame(X, columns=list("abc"))
    model = KMeans(3).fit(dd.from_pandas(frame, npartitions=2))
    assert model.feature_names_in_.tolist() == list("abc")
    with pytest.raises(ValueError, match="Column 'name'"):
        KMeans(3).fit(dd.from_pandas(frame.assign(name="x"), npartitions=2))


@pytest.mark.parametrize(
    "model",
    [
        KMeans(algorithm="hartigan"),
        KMeans(balance=0.1),
        SOM(algorithm="online"),
        GeneticClustering(),
        Regions(),
    ],
)
def test_sequential_methods_refuse_dask(model):
    with pytest.raises(ValueError, match="cannot take a Dask collection"):
        model.fit(uneven(X))


def test_a_worker_killed_in_mid_fit_costs_time_only(client):
    rows, steps = da.random.default_rng(0).lognormal(size=(20_000, 3), chunks=(2500, 3)), []
    calm = KMeans(8, n_init=1, random_state=0).fit(rows)
    labels, before = calm.labels_.compute(), set(client.run(os.getpid).values())

    def kill_one(share, inertia):
        steps.append(inertia)
        if len(steps) == 4:
            os.kill(min(before), signal.SIGKILL)

    shaken = KMeans(8, n_init=1, random_state=0).fit(rows, progress=kill_one)
    assert len(steps) > 8 and min(before) not in client.run(os.getpid).values()
    assert (shaken.labels_.compute() == labels).all() and shaken.n_iter_ == calm.n_iter_
    assert shaken.cluster_centers_ == pytest.approx(calm.cluster_centers_, rel=1e-12)
