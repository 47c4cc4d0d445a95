import io
import json

import geopandas as gpd
import numpy as np
import pytest
import shapely
from shapely import LineString, MultiPolygon, Point, Polygon, box

from cardume.charts import atlas
from cardume.charts.images import render
from cardume.charts.maps import cluster_map, side_by_side
from cardume.charts.palette import NO_CLUSTER, color
from cardume.geo.islands import Link
from cardume.geo.places import lonlat


def grid(side, offset=0):
    x, y = np.divmod(np.arange(side**2), side)
    return shapely.box(x + y % 2 * offset, y, x + y % 2 * offset + 1, y + 1)


def records(chart):
    """The data of each layer of a map."""
    return [json.loads(layer.data.values) for layer in chart.layer]


def area(feature):
    rings = [shapely.LinearRing(ring) for ring in feature["geometry"]["coordinates"]]
    return sum(Polygon(ring).area * (1 if ring.is_ccw else -1) for ring in rings)


def test_the_picture_has_each_color_in_its_place_with_north_up():
    image = pytest.importorskip("PIL.Image")
    frame, middle = box(0, 0, 3, 3) - box(1, 1, 2, 2), box(1, 1, 2, 2)
    chart = cluster_map([middle, frame, box(0, 3, 3, 6, ccw=False)], [1, 2, 0])
    picture = image.open(io.BytesIO(render(chart, "png"))).convert("RGB")
    seen = [
        picture.getpixel((int(chart.width * 0.9), int(chart.height * y))) for y in (0.5, 1.2, 1.45)
    ]
    assert ["#" + bytes(each).hex() for each in seen] == [NO_CLUSTER, color(2), color(1)]


def test_names_and_titles_stay_text():
    text = "</script><b>a.b x[1] \"'\\"
    chart = cluster_map(grid(2), [1, 1, 2, 0], names=[text, "é", None, 7], title=text)
    assert [each["name"] for each in records(chart)[0]] == [text, "é", "", "7"]
    assert "<" not in chart.to_json()
    svg = render(chart, "svg").decode()
    assert "&lt;/script&gt;&lt;b&gt;a.b x[1]" in svg and "No cluster" in svg


def test_shapes_of_any_kind_are_drawn_and_every_mark_has_a_cluster():
    bow_tie = Polygon([(0, 0), (2, 2), (2, 0), (0, 2)])
    shapes = [bow_tie, box(3, 0, 6, 3), LineString([(0, 3), (5, 5)]), Point(1, 5, 9), None]
    chart = cluster_map(gpd.GeoSeries(shapes, crs=4326), [1, 2, 3, 4, 5], links=[Link(0, 1, 1)])
    assert all("cluster" in each for layer in records(chart) for each in layer)
    svg = render(chart, "svg").decode()
    assert all(svg.count(color(cluster)) > 1 for cluster in (1, 2, 3, 4))
    assert "1 row with no place" in svg and "stroke-dasharray" in svg and " km<" in svg


@pytest.mark.parametrize(
    "places",
    [
        [Point(1, 1)],
        lonlat([5, 5], [1, 1]),
        lonlat([0, 180], [0, 0]),
        lonlat([0, 120, -120], [89, 89, 89]),
        gpd.GeoSeries([box(-180, -90, 0, 90), box(0, -90, 180, 90)], crs=4326),
        [box(0, 0, 1, 1), box(1e6, 0, 1e6 + 1, 1)],
    ],
)
def test_odd_extents_still_show_every_row(places):
    assert len(records(cluster_map(places, [1] * len(places)))[0]) == len(places)


def test_the_date_line_does_not_tear_a_map():
    split = MultiPolygon([box(179, 0, 180, 1), box(-180, 0, -179, 1)])
    shapes = gpd.GeoSeries([box(177, 0, 179, 1), split, box(-179, 0, -177, 1)], crs=4326)
    chart = cluster_map(shapes, [1, 2, 3])
    assert chart.width / chart.height > 4
    assert np.ptp([area(each) for each in records(chart)[0]]) < 0.01 * area(records(chart)[0][0])


def test_the_scale_bar_is_true_on_a_mercator_map():
    shapes = gpd.GeoSeries([box(10, 60, 10.2, 60.1)], crs=4326)
    bars = [records(cluster_map(each, [1]))[3][0] for each in (shapes, shapes.to_crs(3857))]
    assert bars[0]["label"] == bars[1]["label"] == "2 km"
    assert bars[0]["x"] == pytest.approx(bars[1]["x"], rel=0.01)


@pytest.mark.parametrize("angle", [0, 25])
def test_no_border_shows_inside_a_region_of_bricks(angle):
    bricks = gpd.GeoSeries(grid(6, offset=0.37)).rotate(angle, origin=(0, 0))
    fill, (border,), *_ = records(cluster_map(bricks, [1] * 36))
    outline = shapely.MultiLineString(border["geometry"]["coordinates"])
    assert outline.length / np.sqrt(area(fill[0])) == pytest.approx(24 + 10 * 0.37, rel=0.02)


def test_many_areas_are_merged_within_a_budget_and_keep_their_ground(monkeypatch):
    monkeypatch.setattr(atlas, "MAX_VERTICES", 8000)
    labels = np.random.default_rng(0).choice([1, 2, 3], 120**2, p=[0.6, 0.3, 0.1])
    fill = records(cluster_map(grid(120), labels))[0]
    assert sum(len(ring) for each in fill for ring in each["geometry"]["coordinates"]) <= 4000
    areas = np.array([area(each) for each in fill])
    assert areas / areas.sum() == pytest.approx([0.6, 0.3, 0.1], abs=0.04)


def test_many_points_are_sampled_without_losing_a_cluster():
    xy = np.random.default_rng(0).normal(size=(100_000, 2))
    chart = cluster_map(xy, np.r_[2, np.ones(99_999)])
    dots = records(chart)[0]
    assert len(dots) == atlas.MAX_POINTS and {each["cluster"] for each in dots} == {1, 2}
    assert "15,000 of the 100,000 points" in chart.to_json()


def test_a_hundred_regions_get_numbers_instead_of_a_legend():
    chart = cluster_map(grid(10), np.arange(1, 101))
    assert {each["cluster"] for each in records(chart)[-1]} == set(range(1, 101))
    assert b"role-legend" not in render(chart, "svg")


def test_maps_side_by_side_share_colors():
    chart = side_by_side(grid(2), {"a": [1, 1, 2, 2], "b": [2, 2, 1, 0], "c": [3, 3, 1, 2]})
    shown = [[each["cluster"] for each in records(one)[0]] for one in chart.concat]
    assert shown[:2] == [[1, 1, 2, 2], [1, 1, 2, 0]]
    assert shown[2][:2] == [1, 1] and set(shown[2][2:]) == {2, 3}
    assert render(chart, "svg").count(b"role-legend-title") == 1


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: cluster_map(grid(2), [1, 2]), "for 4 places"),
        (lambda: cluster_map(grid(1), [-1]), "whole numbers"),
        (lambda: cluster_map(grid(1), [1], names="ab"), "2 names"),
        (lambda: cluster_map([None], [1]), "No row has a place"),
        (lambda: side_by_side(grid(1), {}), "no partitions"),
        (lambda: render(cluster_map(grid(1), [1]), "gif"), "png or svg"),
    ],
)
def test_bad_input_is_refused(draw, message):
    with pytest.raises(ValueError, match=message):
        draw()


def test_thousands_of_regions_are_not_buried_under_numbers():
    chart = cluster_map(grid(50), np.arange(1, 2501))
    assert [layer.mark.type for layer in chart.layer] == ["geoshape", "geoshape"]
