import itertools

import geopandas
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from libpysal.graph import Graph
from libpysal.weights import Queen
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from shapely import box
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

import cardume
from cardume import Regions

XY = np.indices((4, 4)).reshape(2, -1).T
V = (10 * (XY[:, 0] > 1) + np.random.default_rng(0).normal(0, 0.01, 16))[:, None]
HALVES = pytest.approx(0.000625, abs=1e-6)


def squares(xy):
    x, y = np.asarray(xy).T if np.ndim(xy) == 2 else (np.asarray(xy), 0)
    return box(x, y, x + 1, y + 1)


def lattice(side):
    return cardume.neighbors(squares(np.indices((side, side)).reshape(2, -1).T), "rook")


def fitted(X, graph, k, size=None, sample_weight=None, **options):
    model = Regions(k, **{"effort": "fast", "random_state": 0} | options)
    model.fit(X, graph=graph, size=size, sample_weight=sample_weight)
    assert are_connected(model.labels_, model.graph_)
    assert len(set(model.labels_)) == model.n_clusters_ == (k or model.n_clusters_)
    return model


def are_connected(labels, graph):
    parts = (np.flatnonzero(labels == region) for region in set(labels))
    return all(connected_components(graph[part][:, part])[0] == 1 for part in parts)


def squared_error(X, labels, weights):
    parts = [labels == region for region in set(labels)]
    offsets = [X[part] - np.average(X[part], axis=0, weights=weights[part]) for part in parts]
    return sum(
        weights[part] @ np.square(off).sum(axis=1) for part, off in zip(parts, offsets, strict=True)
    )


def random_graph(length, rng):
    """A tree, with a few more links."""
    ends = [(i, rng.integers(i)) for i in range(1, length)] + list(
        rng.integers(length, size=(3, 2))
    )
    dense = np.zeros((length, length), bool)
    dense[tuple(np.transpose(ends))] = True
    return sparse.csr_array((dense | dense.T) & ~np.eye(length, dtype=bool))


@pytest.mark.parametrize("seed", range(12))
def test_small_maps_get_the_optimum_of_all_partitions(seed):
    rng = np.random.default_rng(seed)
    graph, X = random_graph(8, rng), rng.normal(size=(8, 2))
    weights, sizes = rng.uniform(0.2, 3, 8), rng.integers(1, 4, 8)
    compactness, floor = [0, 0.3][seed % 2], [0, 0, 3][seed % 3]
    charge = compactness * squared_error(X, np.zeros(8), weights) / 8
    ends = np.array(sparse.triu(graph).nonzero())

    def cost(labels):
        return squared_error(X, labels, weights) + charge * np.count_nonzero(
            np.diff(labels[ends], axis=0)
        )

    every = (np.array((0, *rest)) for rest in itertools.product(range(3), repeat=7))
    sized = [each for each in every if np.bincount(each, sizes, 3).min() >= max(floor, 1)]
    best = next(each for each in sorted(sized, key=cost) if are_connected(each, graph))
    model = fitted(X, graph, 3, sizes, weights, compactness=compactness, min_size=floor)
    assert cost(model.labels_) == pytest.approx(cost(best)) == model.history_[-1]
    assert model.inertia_ == pytest.approx(squared_error(X, model.labels_, weights))


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.integers(2, 60), st.floats(0, 1), st.sampled_from([0, "auto", 5]))
def test_any_map_gets_k_connected_regions(seed, length, share, compactness):
    """Also with ties, wild weights and a hub that touches everything."""
    rng = np.random.default_rng(seed)
    graph, X = random_graph(length, rng).toarray(), rng.integers(seed % 4 + 1, size=(length, 3))
    graph[0, 1:] |= seed % 3 == 0
    weights = rng.choice([0, 1e-9, 1, 1e9], length) + (np.arange(length) == 0)
    k = 1 + int(share * (length - 1))
    fitted(X, sparse.csr_array(graph), k, None, weights, compactness=compactness, time_limit=0.02)


def test_threads_and_units_change_nothing():
    X = np.random.default_rng(1).integers(50, size=(400, 3)).astype(float)
    one, two = (fitted(X, lattice(20), 7, n_jobs=jobs) for jobs in (1, 2))
    assert one.labels_.tolist() == two.labels_.tolist() and one.inertia_ == two.inertia_
    assert one.labels_.tolist() == fitted(X * 2**-40 + 1, lattice(20), 7).labels_.tolist()
    assert (np.diff(one.history_) <= 0).all() and clone(one).get_params() == one.get_params()


def test_compactness_trades_error_for_shorter_borders():
    X = np.random.default_rng(2).normal(size=(400, 1)) + np.arange(400)[:, None] / 100
    loose, usual = (fitted(X, lattice(20), 6, compactness=c) for c in (0, "auto"))
    assert loose.inertia_ < usual.inertia_ and loose.cut_share_ > 1.5 * usual.cut_share_
    assert usual.cut_share_ == pytest.approx(
        1 - cardume.metrics.neighbor_agreement(usual.labels_, lattice(20))
    )


@pytest.mark.parametrize(
    ("demand", "low", "high"),
    [({"min_size": 0.9}, 0.9, 9), ({"max_size": 1.1}, 0, 1.1), ({"balance": 0.02}, 0.98, 1.02)],
)
def test_limits_hold_against_the_pull_of_the_data(demand, low, high):
    rng = np.random.default_rng(3)
    X, sizes = rng.lognormal(0, 2, (400, 2)), rng.uniform(1, 5, 400)
    sizes *= 9 / sizes.sum()
    model = fitted(X, lattice(20), 9, sizes, **demand)
    assert model.sizes_ == pytest.approx(np.bincount(model.labels_, sizes))
    assert low <= model.sizes_.min() and model.sizes_.max() <= high


def test_exactly_equal_sizes_are_found():
    X = np.random.default_rng(4).normal(size=(144, 2))
    assert fitted(X, lattice(12), 8, balance=0).sizes_.tolist() == [18] * 8
    assert fitted(X, lattice(12), None, min_size=9).sizes_.tolist() == [9] * 16


def test_limits_that_the_shape_rules_out_are_an_error():
    star = sparse.csr_array(np.arange(36).reshape(6, 6) < 6)
    with pytest.raises(ValueError, match=r"no 2 connected regions of at least 3.*from 1 to 5"):
        fitted(np.arange(6)[:, None], star, 2, min_size=3, time_limit=0.05)
    assert fitted(np.arange(6)[:, None], star, None, min_size=3).n_clusters_ == 1


@pytest.mark.parametrize(
    ("k", "demand", "message"),
    [
        (None, {"min_size": 20}, "total size of 20, but the total is 16"),  # R7
        (3, {"min_size": 6}, "total size of 18, but the total is 16"),  # R7
        (3, {"max_size": 5}, "total size of 15, but the total is 16"),
        (3, {"balance": 0.01}, "total size of 18, but the total is 16"),
        (2, {"max_size": 20, "size": [21] + [1] * 15}, "row 0 alone is 21"),
        (3, {"min_size": 10, "size": [21] + [1] * 15}, "only 1 to 2 regions"),
        (2, {"min_size": 9, "max_size": 8}, "above max_size"),
        (2, {"size": [-1] + [1] * 15}, "-1 in row 0"),
        (None, {}, "Give n_clusters, or a min_size"),
        (None, {"min_size": 2, "balance": 0.1}, "balance needs n_clusters"),
        (17, {}, "n_samples=16"),  # R10
        (2, {"compactness": -1}, "compactness"),
    ],
)
def test_impossible_demands_are_refused_with_the_numbers(k, demand, message):
    with pytest.raises(ValueError, match=message):
        fitted(V, squares(XY), k, **demand)


def test_r8_a_floor_that_allows_one_region():
    assert fitted(V, squares(XY), None, min_size=10).n_clusters_ == 1


WITH_ISLAND = np.r_[V, [[0]]], squares(np.r_[XY, [[9, 9]]])


def test_an_island_is_linked_and_does_not_use_up_a_region():
    model = fitted(np.r_[V, [[10]]], WITH_ISLAND[1], 2)
    assert model.sizes_.tolist() == [8, 9] and model.pieces_.tolist() == [0] * 16 + [1]
    assert model.links_ == [(16, 15, pytest.approx(50**0.5))]
    bare = cardume.neighbors(WITH_ISLAND[1])
    assert (
        Regions(2, effort="fast").fit(WITH_ISLAND[0], graph=bare, coordinates=WITH_ISLAND[1]).links_
    )


def test_r1_a_separate_island_is_a_region():
    X, shapes = WITH_ISLAND
    for model in fitted(X, shapes, 3, islands="separate"), fitted(X, cardume.neighbors(shapes), 3):
        assert model.sizes_.tolist() == [8, 8, 1] and not model.links_


def test_r2_more_pieces_than_regions():
    with pytest.raises(ValueError, match=r"3 separate pieces.*row 0 with 2 more; row 3"):
        fitted(
            np.arange(9)[:, None], squares([0, 1, 2, 5, 6, 7, 10, 11, 12]), 2, islands="separate"
        )


def test_r3_the_spare_region_goes_to_the_piece_that_needs_it():
    X = np.array([0, 0.1, 9, 9.1, 0, 0.1, 0.2, 0.3])[:, None]
    model = fitted(X, squares([0, 1, 2, 3, 6, 7, 8, 9]), 3, islands="separate")
    assert model.inertia_ == pytest.approx(0.06)


def test_r9_an_island_below_the_floor():
    with pytest.raises(ValueError, match="row 16 alone"):
        fitted(*WITH_ISLAND, None, min_size=4, islands="separate")


def test_limits_share_the_regions_among_separate_pieces():
    graph = sparse.block_diag([lattice(side) for side in (3, 5, 4, 10)], format="csr")
    X = np.random.default_rng(5).normal(size=(150, 2))
    assert fitted(X, graph, None, min_size=5).n_clusters_ == 1 + 5 + 3 + 20
    assert fitted(X, graph, 2 + 4 + 2 + 13, max_size=8).sizes_.max() == 8


@pytest.mark.parametrize("ids", [[f"{i:05d}" for i in range(16)], list(range(100, 116))])
def test_r4_r5_rows_are_matched_by_id(ids):
    frame = geopandas.GeoDataFrame({"v": V[:, 0]}, geometry=squares(XY), index=ids)
    shuffled = frame.iloc[np.random.default_rng(0).permutation(16)]
    people = pd.Series(1 + (XY[:, 0] > 1), index=ids)
    for graph in Graph.build_contiguity(frame), Graph.build_contiguity(shuffled), frame.geometry:
        model = fitted(shuffled[["v"]], graph, 2, size=people)
        assert model.inertia_ == HALVES and sorted(model.sizes_) == [8, 16]
        assert cardume.metrics.misclassified(shuffled["v"] > 5, model.labels_) == 0


def test_ids_that_cannot_be_matched_are_never_taken_by_position():
    frame = geopandas.GeoDataFrame({"v": V[:, 0]}, geometry=squares(XY))
    shuffled = frame.sample(frac=1, random_state=0)
    with pytest.raises(ValueError, match="or mere positions"):
        fitted(shuffled[["v"]], Queen.from_dataframe(shuffled, use_index=False), 2)
    with pytest.raises(ValueError, match="has others"):
        fitted(shuffled[["v"]], frame.rename(index="{:05d}".format), 2)


def test_max_p_with_a_ceiling_skips_the_counts_that_are_too_low():
    rng = np.random.default_rng(0)
    X, people = rng.normal(size=(100, 2)), rng.integers(100, 1000, 100)
    floor = people.sum() / 22.4
    model = fitted(X, lattice(10), None, people, min_size=floor, max_size=1.14 * floor)
    assert model.n_clusters_ >= 21


def test_r6_a_blank_is_refused():
    with pytest.raises(ValueError, match="NaN in row 3"):
        fitted(np.where(np.arange(16)[:, None] == 3, np.nan, V), squares(XY), 2)


def test_ctrl_c_keeps_the_best_so_far():
    def interrupt(share, cost):
        raise KeyboardInterrupt

    with pytest.warns(ConvergenceWarning, match="interrupted"):
        model = Regions(2, random_state=0).fit(V, graph=squares(XY), progress=interrupt)
    assert model.interrupted_ and model.inertia_ == HALVES


@pytest.mark.parametrize(
    ("file", "columns", "k", "best_peer"),
    [
        ("regions/guerry.gpkg", "Crm_prs Crm_prp Litercy Donatns Infants Suicids", 5, 283.76),
        ("regions/us_counties.gpkg", "HR90 RD90 PS90 UE90 DV90 MA90", 50, 8097.06),
    ],
)
def test_a_fast_search_beats_the_best_peer(shared_data, file, columns, k, best_peer):
    frame = geopandas.read_file(shared_data / file)
    X = frame[columns.split()]
    assert fitted((X - X.mean()) / X.std(), frame, k, compactness=0).inertia_ < best_peer
