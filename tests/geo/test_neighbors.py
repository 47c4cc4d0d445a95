import geopandas as gpd
import numpy as np
import pytest
import shapely
from libpysal.graph import Graph
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from scipy.spatial.distance import cdist
from shapely import GeometryCollection, LineString, MultiPolygon, Point, Polygon, box

from cardume.geo import contiguity
from cardume.geo.neighbors import neighbors
from cardume.geo.places import lonlat

both_kinds = pytest.mark.parametrize("kind", ["queen", "rook"])


def pairs(*args, **options):
    graph = neighbors(*args, **options)
    assert graph.dtype == bool and not (graph != graph.T).nnz and not graph.diagonal().any()
    return {(row, other) for row, other in np.transpose(graph.nonzero()).tolist() if row < other}


@both_kinds
@pytest.mark.parametrize(
    "shapes",
    [
        pytest.param([box(0, 0, 3, 1), box(1, 1, 2, 2)], id="no shared corner"),
        pytest.param([box(0, 0, 0.3, 1), box(0.1 + 0.2, 0, 1, 1)], id="rounding gap"),
        pytest.param([box(0, 0, 2, 2), box(1, 1, 3, 3)], id="overlap"),
        pytest.param([box(1, 1, 2, 2), box(0, 0, 3, 3)], id="inside"),
        pytest.param([box(0, 0, 3, 3) - box(1, 1, 2, 2), box(1, 1, 2, 2)], id="enclave"),
        pytest.param([Polygon([(0, 0), (2, 2), (2, 0), (0, 2)]), box(2, 0.5, 3, 1)], id="bow tie"),
        pytest.param([MultiPolygon([box(9, 9, 10, 10), box(0, 0, 1, 1)]), box(1, 0, 2, 1)]),
        pytest.param([GeometryCollection([Point(9, 9), box(0, 0, 1, 1)]), box(1, 0, 2, 2)]),
        pytest.param(shapely.force_3d([box(0, 0, 1, 1), box(1, 0, 2, 1)], [0, 5]), id="heights"),
        pytest.param(gpd.GeoSeries([box(179, 0, 180, 1), box(-180, 0, -179, 1)], crs=4326)),
        pytest.param(gpd.GeoSeries([box(359, 0, 360, 1), box(0, 0, 1, 1)], crs=4326)),
        pytest.param(gpd.GeoSeries([box(179, 0, -179, 1), box(-179, 0, -178, 1)], crs=4326)),
    ],
)
def test_awkward_shapes_with_a_common_border_are_neighbors(shapes, kind):
    assert pairs(shapes, kind) == {(0, 1)}


@both_kinds
@pytest.mark.parametrize(
    "shapes",
    [
        [box(0, 0, 1, 1), box(1.00001, 0, 2, 1)],
        [box(5e6, 0, 5e6 + 0.001, 0.001), box(5e6 + 0.0011, 0, 5e6 + 0.002, 0.001)],
        [box(0, 0, 5, 5) - box(1, 1, 4, 4), box(2, 2, 3, 3)],
        [box(179, 0, 180, 1), box(-180, 0, -179, 1)],
        gpd.GeoSeries([box(179, 0, -179, 1), box(0, 0, 1, 1)], crs=4326),
    ],
)
def test_a_real_gap_separates(shapes, kind):
    assert not pairs(shapes, kind)


@pytest.mark.parametrize("seed", range(5))
def test_contiguity_matches_geometry_pair_by_pair(seed, monkeypatch):
    monkeypatch.setattr(contiguity, "BATCH", 7)
    rng = np.random.default_rng(seed)
    corners = rng.integers(0, 14, (60, 2))
    shapes = shapely.box(*corners.T, *(corners + rng.integers(1, 4, (60, 2))).T)
    common = shapely.intersection(shapes[:, None], shapes)
    angle = rng.uniform(0, 6)  # Turning the map leaves rounding errors at every junction.
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    turned = shapely.transform(shapes, lambda xy: xy @ turn * 100 + 4e6)
    for kind, touch in ("queen", ~shapely.is_empty(common)), ("rook", shapely.length(common) > 0):
        expected = set(map(tuple, np.argwhere(np.triu(touch, 1)).tolist()))
        assert pairs(shapes, kind) == pairs(turned, kind) == expected
    assert not shapely.is_prepared(shapes).any()


def test_lines_touch_and_points_among_areas_are_not_left_alone():
    streets = [LineString([(0, 0), (2, 0)]), LineString([(1, 0), (1, 1)]), box(5, 5, 6, 6).boundary]
    assert pairs(streets) == {(0, 1)}
    assert pairs([box(0, 0, 1, 1), box(2, 0, 3, 1), Point(9, 0.5)]) == {(1, 2)}


@pytest.mark.parametrize("kind", ["auto", "rook", "nearest", "delaunay"])
def test_a_missing_shape_is_named(kind):
    with pytest.raises(ValueError, match="Row 1 has no shape"):
        neighbors([box(0, 0, 1, 1), None, box(1, 0, 2, 1)], kind)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"kind": "king"}, "choose from"), ({"kind": "queen"}, "no borders"), ({"count": 0}, "count")],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        neighbors([[0, 0], [1, 1]], **options)


@pytest.mark.parametrize("kind", ["delaunay", "nearest"])
@pytest.mark.parametrize("on_globe", [False, True])
@pytest.mark.parametrize(
    "xy",
    [
        [[0, 0]] * 3 + [[1, 0], [0, 1], [1, 1.1]],
        np.c_[np.arange(5.0), np.zeros(5)],
        np.c_[np.arange(0.0, 360, 60), np.zeros(6)],
        [[0, 0], [1, 0], [0, 1], [1e-15, 0], [1, 1], [1, 1 + 1e-15]],
        [[0, 90], [90, 90], [0, -90], [0, 0], [180, 0], [-180, 0]],
        [[0, 0], [180, 0]],
        [[3, 3]] * 50,
        [[3, 3]],
    ],
)
def test_repeated_and_collinear_points_make_a_connected_graph(xy, on_globe, kind):
    graph = neighbors(lonlat(*np.transpose(xy)) if on_globe else xy, kind)
    assert graph.shape[0] == len(xy) and connected_components(graph)[0] == 1


def test_points_on_a_line_form_a_chain():
    assert pairs([[0.2, 0.6], [0, 0], [0.3, 0.9], [0.1, 0.3]]) == {(1, 3), (0, 3), (0, 2)}


def test_crowds_at_one_spot_keep_the_graph_sparse():
    xy = np.repeat([[0, 0], [1, 0], [0, 1]], 5000, axis=0)
    for kind in "delaunay", "nearest":
        assert np.diff(neighbors(xy, kind).indptr).max() <= 12


def test_the_date_line_is_no_barrier():
    places = lonlat([179.9, -179.9, 170, -170], [0] * 4)
    assert pairs(places, "nearest", count=1) == pairs(places) == {(0, 1), (0, 2), (1, 3)}


@pytest.mark.parametrize(("west", "east", "south"), [(170, 190, 60), (0, 360, 80), (0, 360, -90)])
def test_neighbors_on_the_globe_match_brute_force(west, east, south):
    rng = np.random.default_rng(0)
    places = lonlat(rng.uniform(west, east, 150), rng.uniform(south, 90, 150))
    distances = cdist(places.points(), places.points())
    closest = distances.argsort(axis=1)[:, 1:4].tolist()
    expected = {(min(i, j), max(i, j)) for i in range(150) for j in closest[i]}
    assert pairs(places, "nearest", count=3) == expected
    # A Delaunay graph is planar, and holds the minimum spanning tree.
    graph = neighbors(places)
    assert graph.nnz <= 6 * 150 - 12 and graph[minimum_spanning_tree(distances).nonzero()].all()


@pytest.mark.parametrize(
    ("name", "count", "pieces"),
    [
        ("portugal/municipalities_2009.gpkg", 739, 1),
        ("regions/guerry.gpkg", 210, 1),
        ("regions/chicago_tracts.gpkg", 2593, 1),
        ("regions/nyc_tracts.gpkg", 6700, 7),
        ("regions/us_counties.gpkg", 9084, 1),
        ("regions/england_lsoa.parquet", 96589, 7),
    ],
)
def test_real_maps_have_their_known_pairs(shared_data, name, count, pieces):
    read = gpd.read_parquet if name.endswith("parquet") else gpd.read_file
    graph = neighbors(read(shared_data / name))
    assert (graph.nnz // 2, connected_components(graph)[0]) == (count, pieces)


@both_kinds
def test_libpysal_agrees_on_a_clean_map(shared_data, kind):
    frame = gpd.read_file(shared_data / "regions/us_counties.gpkg")
    theirs = Graph.build_contiguity(frame, rook=kind == "rook").sparse
    assert not (neighbors(frame, kind) != theirs.astype(bool)).nnz
