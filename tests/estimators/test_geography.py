"""The soft uses of geography: a blended k-means, a spatial fitness and the GeoSOM."""

import itertools

import geopandas
import naive
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.sparse.csgraph import shortest_path
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from cardume import SOM, GeneticClustering, GeneticKMeans, KMeans
from cardume.algorithms import blending, som
from cardume.algorithms.grid import Grid
from cardume.blocks.memory import Blocks
from cardume.geo.neighbors import neighbors
from cardume.geo.places import lonlat
from cardume.metrics import disagreement, neighbor_agreement, variance_explained

_RNG = np.random.default_rng(0)
XY = _RNG.uniform(size=(200, 2)) * [3e5, 1e5] + 4e6
X = np.c_[np.sin(XY / 4e4), XY[:, 0] / 2e5] + _RNG.normal(0, 0.6, (200, 3))
WEIGHTS = _RNG.integers(4, size=200)
GRAPH = neighbors(XY)

blended = pytest.mark.parametrize("make", [KMeans, GeneticKMeans])
algorithms = pytest.mark.parametrize("algorithm", ["batch", "online"])
grids = pytest.mark.parametrize(
    ("topology", "toroidal"), list(itertools.product(["rectangular", "hexagonal"], [False, True]))
)


def mixed_loss(labels, geography, X=X, xy=XY, weights=None):
    explained = [variance_explained(part, labels, weights) for part in (X, xy)]
    return 1 - np.dot([1 - geography, geography], explained)


@pytest.mark.parametrize("geography", [0.2, 0.7, 1])
def test_the_blend_finds_the_best_of_all_partitions(geography):
    rows = X[:9], XY[:9], WEIGHTS[:9] + 0.5
    model = GeneticKMeans(2, geography=geography, random_state=0)
    model.fit(rows[0], sample_weight=rows[2], coordinates=rows[1])
    best = min(mixed_loss(each, geography, *rows) for each in itertools.product([0, 1], repeat=9))
    assert mixed_loss(model.labels_, geography, *rows) == pytest.approx(best)


@blended
def test_the_ends_are_attributes_alone_and_location_alone(make):
    model = make(4, geography=1, random_state=0).fit(X, coordinates=XY)
    assert not disagreement(model.labels_, make(4, random_state=0).fit(XY).labels_)
    model.set_params(geography=0).fit(X, coordinates=XY)
    assert np.array_equal(model.cluster_centers_, make(4, random_state=0).fit(X).cluster_centers_)
    assert model.center_coordinates_ is None and np.array_equal(model.predict(X), model.labels_)


@blended
def test_units_and_the_maps_bearing_do_not_matter(make):
    model, turn = make(4, geography=0.5, random_state=0), np.array([[0.6, 0.8], [-0.8, 0.6]])
    labels = model.fit_predict(X, coordinates=XY)
    assert not disagreement(labels, model.fit_predict(X * 1e4, coordinates=XY @ turn / 1e3))


@blended
@pytest.mark.parametrize("geography", [0.4, 1])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_results_are_in_the_users_own_units(make, geography, dtype):
    table, model = X.astype(dtype), make(4, geography=geography, random_state=0)
    distances = model.fit_transform(table, sample_weight=WEIGHTS, coordinates=XY)
    shares = np.eye(4)[model.labels_].T * WEIGHTS
    shares /= shares.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(model.cluster_centers_, shares @ table)
    np.testing.assert_allclose(model.center_coordinates_, shares @ XY)
    inertia = np.square(table - model.cluster_centers_[model.labels_]).sum(axis=1) @ WEIGHTS
    assert model.inertia_ == pytest.approx(inertia)
    assert model.score(table, sample_weight=WEIGHTS, coordinates=XY) == pytest.approx(-inertia)
    assert distances.dtype == dtype and np.array_equal(distances.argmin(axis=1), model.labels_)
    assert np.array_equal(model.predict(table[:7], coordinates=XY[:7]), model.labels_[:7])


def test_the_date_line_divides_nothing():
    places = lonlat([179.9, -179.9, 170, 170.2], [0, 0, 0, 0])
    labels = KMeans(2, geography=1, random_state=0).fit_predict(X[:4], coordinates=places)
    assert not disagreement(labels, [0, 0, 1, 1])


def test_what_does_not_vary_leaves_the_say_to_the_rest():
    model, flat = GeneticKMeans(3, geography=0.5, random_state=0), np.full((200, 2), 0.1)
    for table, xy, varied in (X, flat, X), (flat, XY, XY):
        alone = GeneticKMeans(3, random_state=0).fit_predict(varied)
        assert not disagreement(model.fit_predict(table, coordinates=xy), alone)


@pytest.mark.parametrize("init", [X[:3], lambda table, count, random_state: table[:count]])
def test_given_centers_start_amid_their_rows(init):
    model = KMeans(3, init=init, geography=0.5).fit(X, coordinates=XY)
    places = np.array([XY[naive.nearest(X, X[:3]) == each].mean(axis=0) for each in range(3)])
    ratio = X.var(axis=0).sum() / XY.var(axis=0).sum()
    squares = naive.squares(X, X[:3]) + ratio * naive.squares(XY, places)
    assert model.history_[0] == pytest.approx(squares.min(axis=1).sum() / 2)


@pytest.mark.parametrize(
    "model", [KMeans(3, geography=0.5), GeneticKMeans(3, geography=1), SOM(geo_tolerance=0)]
)
def test_coordinates_are_checked_and_matched_by_id(model):
    model = clone(model).set_params(random_state=0)
    holed = np.where(np.arange(200)[:, None] == 5, np.nan, XY)
    for bad, cause in (None, "coordinates="), (XY[1:], "199"), (holed, "Row 5"):
        with pytest.raises(ValueError, match=cause):
            model.fit(X, coordinates=bad)
    labels = model.fit_predict(X, coordinates=XY)
    for bad, cause in (None, "coordinates="), (lonlat(*X[:, :2].T), "same coordinate system"):
        with pytest.raises(ValueError, match=cause):
            model.predict(X, coordinates=bad)
    ids = [f"area {row}" for row in range(200)]
    shuffled = geopandas.GeoSeries.from_xy(*XY.T, index=ids)[::-1]
    assert np.array_equal(model.fit_predict(pd.DataFrame(X, ids), coordinates=shuffled), labels)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: KMeans(geography=1.5).fit(X, coordinates=XY), "geography"),
        (lambda: KMeans(geography=0.5).partial_fit(X), "partial_fit"),
        (lambda: SOM(geo_tolerance=-1).fit(X, coordinates=XY), "geo_tolerance"),
        (lambda: GeneticClustering(geography=0.5).fit(X, graph=GRAPH), "spatial"),
        (lambda: GeneticClustering(fitness="spatial").fit(X), "graph="),
        (lambda: GeneticClustering(fitness="spatial").fit(X, graph=GRAPH * 0), "no pair"),
        (lambda: GeneticClustering(fitness="spatial", geography=2).fit(X, graph=XY), "geography"),
    ],
)
def test_what_cannot_work_is_refused(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def spatial_loss(labels, geography, X, graph, weights):
    scores = variance_explained(X, labels, weights), neighbor_agreement(labels, graph)
    return 1 - np.dot([1 - geography, geography], scores)


@pytest.mark.parametrize("kmeans_step", [False, True])
def test_the_spatial_fitness_finds_the_best_of_all_partitions(kmeans_step):
    graph = sparse.block_diag([neighbors(XY[:8]), [[0]]], "csr")  # The last row is an island.
    rows = X[:9], graph, WEIGHTS[:9]
    options = {"geography": 0.3, "generations": 200, "kmeans_step": kmeans_step}
    model = GeneticClustering(2, fitness="spatial", random_state=0, **options)
    model.fit(X[:9], sample_weight=WEIGHTS[:9], graph=graph)
    best = min(spatial_loss(each, 0.3, *rows) for each in itertools.product([0, 1], repeat=9))
    assert model.fitness_ == pytest.approx(best)
    assert model.fitness_ == pytest.approx(spatial_loss(model.labels_, 0.3, *rows))


@pytest.mark.parametrize("options", [{"generations": 3000}, {"generations": 30, "kmeans_step": 1}])
def test_the_spatial_fitness_sees_through_noise(options):
    truth = XY[:, 0] > np.median(XY[:, 0])
    noisy = truth[:, None] + np.random.default_rng(1).normal(0, 0.6, (200, 1))
    model = GeneticClustering(2, fitness="spatial", geography=0.7, random_state=0, **options)
    assert disagreement(GeneticKMeans(2).fit_predict(noisy), truth) > 0.15
    assert disagreement(model.fit_predict(noisy, graph=XY), truth) < 0.06


def test_clusters_lost_to_geography_are_reported():
    model = GeneticClustering(4, fitness="spatial", geography=1, generations=2000, random_state=0)
    with pytest.warns(ConvergenceWarning, match="of the 4 clusters"):
        model.fit(X, graph=GRAPH)


def windows(grid, steps):
    """Say which units are within some steps of which, by walking the grid."""
    units = np.arange(grid.size)
    return shortest_path(grid.are_adjacent(units[:, None], units), unweighted=True) <= steps


def ranked(X, xy, codebook, within):
    """Order the units for each row, with those outside its window last."""
    allowed = within[naive.nearest(xy, codebook[:, 3:])]
    return np.where(allowed, naive.squares(X, codebook[:, :3]), np.inf).argsort(axis=1)


def codebook_of(model):
    return np.dstack([model.codebook_, model.unit_coordinates_]).reshape(-1, 5)


@grids
@pytest.mark.parametrize("shape", [(6, 7), (14, 1), (2, 19)])
@pytest.mark.parametrize("steps", [0, 1, 2, 10**30])
def test_a_geosoms_winner_is_the_best_in_the_window(topology, toroidal, shape, steps):
    options = {"topology": topology, "toroidal": toroidal, "init": "random", "final_radius": 0.4}
    model = SOM(shape, geo_tolerance=steps, random_state=0, **options).fit(X, coordinates=XY)
    grid, codebook = Grid(shape, topology == "hexagonal", toroidal), codebook_of(model)
    order = ranked(X, XY, codebook, windows(grid, steps))
    first, second = (order if steps else naive.squares(XY, codebook[:, 3:]).argsort(axis=1)).T[:2]
    assert np.array_equal(model.labels_, first)
    assert np.array_equal(model.predict(X, coordinates=XY), first)
    distances = np.linalg.norm(X - codebook[first, :3], axis=1)
    assert model.inertia_ == pytest.approx(distances @ distances)
    assert model.quantization_error(X, coordinates=XY) == pytest.approx(distances.mean())
    assert model.topographic_error_ == pytest.approx(1 - grid.are_adjacent(first, second).mean())


@grids
def test_a_geosom_moves_attributes_and_locations_alike(topology, toroidal, monkeypatch):
    monkeypatch.setattr(som, "rows_by_weight", lambda blocks, count, rng: np.arange(count))
    grid, both = Grid((4, 5), topology == "hexagonal", toroidal), np.c_[X, XY]
    codebook, within, window = both[-20:].copy(), windows(grid, 1), grid.window(1, axes=2)
    pulls = grid.smooth(np.eye(20), 1.3)

    blocks = blending.joined(Blocks(X, WEIGHTS.astype(float)), XY)
    (epoch,) = som.batch_epochs(blocks, grid, codebook, (1.3, 1.3), 1, window)
    shares = pulls[:, ranked(X, XY, codebook, within)[:, 0]] * WEIGHTS
    np.testing.assert_allclose(epoch.codebook, shares @ both / shares.sum(axis=1)[:, None])

    *_, last = som.online_stages(Blocks(both), grid, codebook, (1.3, 1.3), 0.4, 100, None, window)
    for step in range(100):
        winner = ranked(X[[step]], XY[[step]], codebook, within)[0, 0]
        codebook += 0.4 * (1 - step / 100) ** 2 * pulls[winner, :, None] * (both[step] - codebook)
    np.testing.assert_allclose(last.codebook, codebook)


@algorithms
def test_tolerance_runs_from_location_alone_to_the_ordinary_map(algorithm):
    def fit(steps, table=X):
        model = SOM((6, 4), algorithm=algorithm, geo_tolerance=steps, random_state=0)
        return model.fit(table, coordinates=XY)

    assert np.array_equal(fit(0).labels_, fit(0, X[::-1]).labels_)
    errors = [fit(steps).quantization_error_ for steps in (0, 1, 5, None)]
    assert errors[0] > errors[1] > errors[2] == pytest.approx(errors[3], rel=0.01)


def test_a_merged_geosom_is_the_same_on_any_number_of_threads():
    rows = np.random.default_rng(0).normal(size=(20_000, 5)).astype(np.float32)
    one, two = (
        SOM(n_clusters=4, geo_tolerance=2, epochs=3, random_state=0, n_jobs=threads).fit(
            rows[:, :3], coordinates=rows[:, 3:]
        )
        for threads in (1, 3)
    )
    assert np.array_equal(codebook_of(one), codebook_of(two))
    assert np.array_equal(one.labels_, two.predict(rows[:, :3], coordinates=rows[:, 3:]))


def test_on_portugal_geography_costs_variance_and_buys_agreement(shared_data):
    areas = geopandas.read_file(shared_data / "portugal" / "municipalities_2009.gpkg")
    table, graph = areas.filter(like="_pct").to_numpy(), neighbors(areas)
    table = (table - table.mean(axis=0)) / table.std(axis=0)
    spatial = GeneticClustering(5, fitness="spatial", generations=3000)
    for model, setting, values, where in [
        (GeneticKMeans(5), "geography", [0, 0.5, 1], {"coordinates": areas}),
        (spatial, "geography", [0, 0.25, 0.5], {"graph": graph}),
        (SOM((10, 5), n_clusters=5), "geo_tolerance", [None, 1, 0], {"coordinates": areas}),
    ]:
        fits = [
            model.set_params(random_state=0, **{setting: value}).fit_predict(table, **where)
            for value in values
        ]
        assert (np.diff([variance_explained(table, labels) for labels in fits]) < 0).all()
        assert (np.diff([neighbor_agreement(labels, graph) for labels in fits]) > 0).all()
