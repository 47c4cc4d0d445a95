import subprocess
import sys

import geopandas as gpd
import numpy as np
import pandas as pd
import pyproj
import pytest
from shapely import MultiPolygon, Point, Polygon, box

from cardume.geo.places import Places, as_places, as_points, lonlat

WGS84 = pyproj.CRS(4326)


def test_distances_are_those_over_the_surface_anywhere_on_the_globe():
    rng = np.random.default_rng(0)
    x, y = np.r_[rng.uniform(-180, 180, 50), 179.99, 0], np.r_[rng.uniform(-90, 90, 50), 0, 89.99]
    far_x, far_y, _ = WGS84.get_geod().fwd(x, y, rng.uniform(0, 360, 52), np.full(52, 30_000))
    steps = lonlat(x, y).points() - lonlat(far_x, far_y).points()
    assert np.linalg.norm(steps, axis=1) == pytest.approx(30_000, rel=1e-5)


def test_angles_may_be_grads():
    paris = gpd.GeoSeries([Point(2, 48), Point(3, 49)], crs=4326)
    here, there = (np.linalg.norm(np.subtract(*as_points(s))) for s in (paris, paris.to_crs(4807)))
    assert there == pytest.approx(here, rel=1e-4)


@pytest.mark.parametrize(
    "shape",
    [MultiPolygon([box(179, -1, 180, 1), box(-180, -1, -179, 1)]), box(179, -1, -179, 1)],
    ids=["split", "jumping"],
)
def test_a_shape_across_the_date_line_is_centered_on_it(shape):
    center = Places(np.array([shape]), WGS84).points()
    assert center == pytest.approx(lonlat([180], [0]).points(), abs=1)


def test_heights_are_dropped_and_rows_stay_in_order():
    assert as_points([Point(1, 2, 3), box(0, 0, 2, 4), Point(5, 6)]).tolist() == [
        [1, 2],
        [1, 2],
        [5, 6],
    ]


def test_missing_places_are_marked_and_named():
    places = as_places([box(0, 0, 1, 1), None, Polygon()])
    assert places.is_missing.tolist() == [False, True, True]
    assert places.is_polygonal and not lonlat([0], [0]).is_polygonal
    with pytest.raises(ValueError, match="Row 1 has no shape, like 1 more"):
        places.points()
    with pytest.raises(ValueError, match="Row 1 has no coordinates"):
        as_points([[0, 0, 0], [1, np.nan, 1]])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: lonlat([10, 40], [10, -120]), "Row 1 has latitude -120.*swapped"),
        (lambda: lonlat([5e5], [0]), "longitude 500000"),
        (lambda: lonlat([1, 2], [1]), "one number a row"),
        (lambda: lonlat(["9°W"], [1]), "decimal degrees"),
        (lambda: as_places(np.zeros((4, 3))), "two columns"),
        (lambda: as_places("map.gpkg"), "Found no places"),
        (lambda: as_places(gpd.GeoDataFrame({"a": [1]})), "no shapes"),
        (lambda: as_points(gpd.GeoSeries([Point(5e5, 4e6)], crs=4326)), "beyond the pole"),
    ],
)
def test_bad_places_are_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_a_frame_of_coordinates_follows_the_index_of_the_table():
    xy = pd.DataFrame({"x": [0, 1], "y": [2, 3]}, index=["a", "b"])
    assert as_points(xy, pd.Index(["b", "a"])).tolist() == [[1, 3], [0, 2]]


def test_plain_numbers_load_no_geographic_library():
    code = (
        "import sys, scipy.sparse, cardume.geo.graph as g, cardume.geo.islands, cardume.geo.places"
        " as p; p.as_points([[0, 1]]); g.as_graph(scipy.sparse.eye(3), 3);"
        "assert not {'shapely', 'pyproj'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
