import itertools

import naive
import numpy as np
import pytest
from tables import table

from cardume import SOM, KMeans
from cardume.algorithms import som
from cardume.algorithms.grid import Grid
from cardume.blocks.memory import Blocks

GROUPS = np.repeat([0, 1, 2], 100)
BLOBS = (
    np.random.default_rng(0).normal(0, 0.1, (300, 2)) + np.array([[0, 0], [4, 0], [0, 4]])[GROUPS]
)
X = table("blobs", 200, 3, 0)
WEIGHTS = np.random.default_rng(0).integers(4, size=200)

algorithms = pytest.mark.parametrize("algorithm", ["batch", "online"])
grids = pytest.mark.parametrize(
    ("topology", "toroidal"), list(itertools.product(["rectangular", "hexagonal"], [False, True]))
)


def grid_squares(shape, topology, toroidal):
    """Square the distance between each pair of units, from their places on the plane."""
    rows, columns = np.indices(shape).reshape(2, -1)
    height = np.sqrt(0.75) if topology == "hexagonal" else 1
    places = np.c_[rows * height, columns + (rows % 2 / 2 if topology == "hexagonal" else 0)]
    shifts = itertools.product([-1, 0, 1] if toroidal else [0], repeat=2)
    copies = [places + np.multiply(shift, (shape[0] * height, shape[1])) for shift in shifts]
    return np.min([naive.squares(places, copy) for copy in copies], axis=0)


@grids
def test_a_batch_epoch_is_the_neighborhoods_weighted_mean(topology, toroidal):
    start = X[:20].reshape(4, 5, 3)
    options = {"topology": topology, "toroidal": toroidal, "radius": 1.3, "final_radius": 1.3}
    model = SOM((4, 5), init=start, epochs=1, **options).fit(X, sample_weight=WEIGHTS)
    pulls = np.exp(-grid_squares((4, 5), topology, toroidal) / (2 * 1.3**2))
    shares = pulls[:, naive.nearest(X, X[:20])] * WEIGHTS
    expected = shares @ X / shares.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(model.codebook_.reshape(20, 3), expected, rtol=1e-10)


@grids
def test_online_training_follows_kohonens_rule(topology, toroidal, monkeypatch):
    monkeypatch.setattr(som, "rows_by_weight", lambda blocks, count, rng: np.arange(count))
    grid, codebook = Grid((4, 5), topology == "hexagonal", toroidal), X[-20:].copy()
    *_, last = som.online_stages(Blocks(X), grid, codebook, (2, 1.2), 0.4, 100, None)
    squares = grid_squares((4, 5), topology, toroidal)
    for step, radius in enumerate(som.radii(2, 1.2, 100)):
        pulls = np.exp(-squares[naive.nearest(X[[step]], codebook)[0]] / (2 * radius**2))
        codebook += 0.4 * (1 - step / 100) ** 2 * pulls[:, None] * (X[step] - codebook)
    np.testing.assert_allclose(last.codebook, codebook, rtol=1e-9)


@grids
@pytest.mark.parametrize("shape", [(4, 5), (2, 2), (6, 1)])
def test_the_measures_match_their_definitions(topology, toroidal, shape):
    options = {"topology": topology, "toroidal": toroidal, "init": "random", "final_radius": 0.1}
    model = SOM(shape, random_state=0, **options).fit(X, sample_weight=WEIGHTS)
    units = model.codebook_.reshape(-1, 3)
    squares, on_grid = naive.squares(X, units), grid_squares(shape, topology, toroidal)
    first, second = squares.argsort(axis=1, kind="stable").T[:2]
    touch = (on_grid > 0) & (on_grid < 2.01)
    apart = np.sqrt(naive.squares(units, units))
    assert np.array_equal(model.labels_, first) and np.array_equal(model.predict(X), first)
    assert np.array_equal(model.hits_.ravel(), np.bincount(first, WEIGHTS, len(units)))
    assert np.array_equal(model.rows_in(1, 0), np.flatnonzero(first == shape[1]))
    assert np.array_equal(model.component_planes_[2], model.codebook_[:, :, 2])
    np.testing.assert_allclose(model.u_matrix_.ravel(), (apart * touch).sum(1) / touch.sum(1))
    assert model.inertia_ == pytest.approx(squares.min(axis=1) @ WEIGHTS)
    assert model.quantization_error(X) == pytest.approx(np.sqrt(squares.min(axis=1)).mean())
    assert model.topographic_error_ == pytest.approx(
        np.average(~touch[first, second], weights=WEIGHTS)
    )


def test_with_radius_zero_the_batch_map_is_lloyd():
    lloyd = KMeans(6, init=X[:6], max_iter=4).fit(X)
    model = SOM((2, 3), init=X[:6].reshape(2, 3, 3), radius=0, epochs=4).fit(X)
    assert np.array_equal(model.cluster_centers_, lloyd.cluster_centers_)
    assert np.array_equal(model.labels_, lloyd.labels_)


@algorithms
@pytest.mark.parametrize("init", ["pca", "random"])
def test_a_map_unfolds_over_a_plane(algorithm, init):
    plane = np.random.default_rng(0).random((3000, 2)) * [1, 2]
    model = SOM((6, 12), algorithm=algorithm, init=init, random_state=0).fit(plane)
    assert model.topographic_error_ < 0.05 and model.quantization_error_ < 0.08


@algorithms
def test_merged_units_find_the_groups_and_place_new_rows(algorithm):
    model = SOM((6, 6), algorithm=algorithm, n_clusters=3, random_state=0).fit(BLOBS)
    assert naive.same_partition(model.labels_, GROUPS) and (model.hits_ == 0).any()
    assert model.inertia_ == pytest.approx(5.92305, abs=1e-5)
    assert np.array_equal(model.predict(BLOBS + 0.01), model.labels_)


@algorithms
def test_rows_without_weight_do_not_draw_the_map(algorithm):
    model = SOM((3, 3), algorithm=algorithm, random_state=0).fit(BLOBS, sample_weight=GROUPS == 0)
    assert np.abs(model.codebook_).max() < 0.5


@algorithms
@pytest.mark.parametrize("moved", [BLOBS + 1.7e9, (BLOBS + 1e5).astype("f4")])
def test_s1_a_large_offset_changes_nothing(algorithm, moved):
    model = SOM((4, 4), algorithm=algorithm, random_state=0)
    plain, shifted = model.fit(BLOBS).quantization_error_, model.fit(moved).quantization_error_
    direct = np.sqrt(naive.squares(moved, model.cluster_centers_).min(axis=1)).mean()
    assert shifted == pytest.approx(direct) and shifted == pytest.approx(plain, rel=0.05)
    assert plain < 0.12


def test_s2_a_missing_value_is_located():
    holed = BLOBS.copy()
    holed[5, 1] = np.nan
    with pytest.raises(ValueError, match="row 5, column 1"):
        SOM((4, 4)).fit(holed)


def test_s3_a_hundred_steps_see_all_of_a_sorted_table():
    model = SOM((4, 4), algorithm="online", epochs=1 / 3, random_state=0)
    shuffled = np.random.default_rng(0).permutation(BLOBS)
    assert max(model.fit(rows).quantization_error_ for rows in (BLOBS, shuffled)) < 0.3


@algorithms
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("flat", [BLOBS[:, :1], np.full((50, 2), 0.3), BLOBS[:1]])
def test_s4_tables_without_two_principal_axes_train(algorithm, flat):
    model = SOM((4, 4), algorithm=algorithm).fit(flat)
    assert np.isfinite(model.codebook_).all() and model.quantization_error_ < 0.1


def test_threads_change_no_bit():
    big = table("blobs", 30_000, 5, 0)
    maps = {SOM(random_state=0, n_jobs=n).fit(big).codebook_.tobytes() for n in (1, 3)}
    assert len(maps) == 1


def test_the_principal_start_lays_the_longer_side_along_the_widest_spread():
    rows = np.random.default_rng(0).normal(size=(3000, 12)) * [1, 9, 1, 4, *[1] * 8]
    start = som.principal_plane(Blocks(rows), Grid((3, 5), False, False), np.random.default_rng(0))
    start = start.reshape(3, 5, 12)
    np.testing.assert_allclose(start[1].std(axis=0), 9 * np.eye(12)[1], atol=0.5)
    np.testing.assert_allclose(start[:, 2].std(axis=0), 4 * np.eye(12)[3], atol=0.5)
