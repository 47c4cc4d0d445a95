import geopandas as gpd
import numpy as np
import pytest
import shapely
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from shapely import box

from cardume.geo.islands import Link, ferries, linked
from cardume.geo.neighbors import neighbors
from cardume.geo.places import as_places, lonlat


def crossings(shapes):
    return ferries(neighbors(shapes), as_places(shapes))


def test_a_connected_map_needs_no_ferry():
    assert crossings([box(0, 0, 1, 1), box(1, 0, 2, 1)]) == []


def test_a_crossing_runs_from_shore_to_shore():
    long_coast, near_center, island = box(0, 0, 100, 1), box(0, 1, 1, 9), box(5, 3, 6, 4)
    assert crossings([long_coast, near_center, island]) == [Link(2, 0, 2.0)]


@pytest.mark.parametrize("seed", range(6))
def test_links_make_the_minimum_spanning_tree(seed):
    rng = np.random.default_rng(seed)
    centers = shapely.points(rng.normal(size=(90, 2)) * rng.choice([2, 30], (90, 1)))
    shapes = shapely.buffer(centers, rng.uniform(0.1, 1.5, 90), quad_segs=1 + 2 * seed)
    shapes[:10], shapes[10:20] = centers[:10], shapely.boundary(shapes[10:20])
    graph = neighbors(shapes, "queen")
    links = ferries(graph, as_places(shapes))
    distances = shapely.distance(shapes[:, None], shapes)
    assert len(links) == connected_components(graph)[0] - 1
    assert connected_components(linked(graph, links))[0] == 1
    assert [link.distance for link in links] == pytest.approx(
        [distances[a, b] for a, b, _ in links]
    )
    best = minimum_spanning_tree(distances + 1).sum() - 89
    assert sum(link.distance for link in links) == pytest.approx(best)


def test_ties_and_repeats_make_no_cycle():
    xy = np.repeat(np.column_stack(np.divmod(np.arange(900), 30)), 2, axis=0)
    links = ferries(csr_array((1800, 1800), dtype=bool), as_places(xy))
    assert [link.distance for link in links] == [0] * 900 + [1] * 899


def test_many_rows_at_one_spot_are_linked_without_trying_all_pairs():
    places = as_places(np.repeat([[0, 0], [3, 4]], 30_000, axis=0))
    assert [link.distance for link in ferries(neighbors(places, "nearest"), places)] == [5]


def test_crossings_on_the_globe_are_metres_over_the_surface():
    shapes = gpd.GeoSeries([box(170, -5, 179.5, 5), box(-179.5, -0.1, -179, 0.1)], crs=4326)
    assert crossings(shapes)[0].distance == pytest.approx(111_319, rel=1e-4)
    (link,) = ferries(csr_array((2, 2), dtype=bool), lonlat([0, 0], [0, 90]))
    assert link.distance == pytest.approx(10_001_966, abs=1)


def test_new_york_agrees_with_a_projected_map(shared_data):
    frame = gpd.read_file(shared_data / "regions/nyc_tracts.gpkg")
    flat, links = frame.to_crs(32118).geometry, crossings(frame)
    assert len(links) == 6
    for row, other, distance in links:
        assert distance == pytest.approx(flat[row].distance(flat[other]), rel=1e-3)
