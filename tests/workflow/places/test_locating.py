import geopandas as gpd
import pytest
import shapely

from cardume.io.delimited import read_delimited
from cardume.io.options import FileOptions
from cardume.workflow.options.groups import PlaceOptions
from cardume.workflow.places.locating import locate


def located(text, ids=None, **options):
    table = read_delimited(text.replace(" ", "\n").encode(), None, FileOptions())
    return locate(table, PlaceOptions(**options), ids, None)


def xs(location):
    return [shape and shape.x for shape in location.places.shapes]


def points(**columns):
    count = len(next(iter(columns.values())))
    return gpd.GeoDataFrame(columns, geometry=shapely.points(range(count), 0), crs=3763)


@pytest.mark.parametrize("names", ["lat,lon", "Latitude,LONGITUDE", "homeLat,homeLng", "lat,long"])
def test_coordinates_are_found_by_their_usual_names(names):
    location = located(f"{names},v 38.7,-9.1,1 41.1,-8.6,2")
    assert xs(location) == [-9.1, -8.6]
    assert list(location.roles) == names.split(",")[::-1]
    assert "as longitude and latitude" in location.notes[0]


@pytest.mark.parametrize(
    "text",
    [
        "x,y 1.5,2 3,4",
        "long,wide 1.5,2 3,4",
        "long,lat 1.5,200 3,400",
        "long_jump,lat_pulldown 7.5,60 6,70",
        "long,lat yes,3 no,4",
    ],
)
def test_other_columns_are_not_taken_for_coordinates(text):
    location = located(text)
    assert location.places is None and not location.roles


def test_two_pairs_of_coordinates_need_a_choice():
    text = "from_lon,from_lat,to_lon,to_lat 1.5,2,3,4 5,6,7,8"
    assert located(text).places is None and len(located(text).roles) == 4
    assert xs(located(text, lon="TO_LON", lat="to_lat")) == [3, 7]


def test_a_blank_or_a_code_among_coordinates_leaves_its_row_without_a_place():
    location = located("lon,lat,v 1.5,2,0 -999,-999,0 3,4,0 ,5,0 6,7,0 8,9,0")
    assert xs(location) == [1.5, None, 3, None, 6, 8]
    assert "no place (2): row 2 (line 3" in location.notes[-1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"lon": "a"}, "go together"),
        ({"lon": "a", "lat": "A"}, "both name"),
        ({"lon": "a", "lat": "b"}, r"'b' has 140 in row 2 \(line 3.*swapped"),
        ({"on": "a"}, "--boundaries"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        located("a,b 1.5,2 35,140", **options)


@pytest.mark.parametrize("theirs", [["0103", "0101", "0102", "0999"], [103.0, 101, 102, 999]])
@pytest.mark.parametrize("zero", ["", "0"])
def test_a_join_goes_by_id_despite_lost_zeros_and_reports_both_sides(theirs, zero):
    text = f"code,v {zero}101,1.5 {zero}555,2 {zero}102,3 {zero}103,4"
    location = located(text, boundaries=points(DICO=theirs))
    assert xs(location) == [1, None, 2, 0]
    assert location.notes[1] == f"Rows with no boundary (1): {zero}555."
    assert location.notes[2].startswith("Boundaries with no row (1)") and "999" in location.notes[2]


def test_zeros_that_tell_ids_apart_are_kept():
    assert xs(located("id,v 001,1.5 01,2 1,3", boundaries=points(id=["01", "001"]))) == [1, 0, None]


def test_row_numbers_do_not_outbid_the_real_ids():
    boundaries = points(id=[1, 2, 3], town=["c", "b", "a"])
    assert xs(located("id,name,v 1,a,1.5 2,b,2 3,z,3", boundaries=boundaries)) == [2, 1, None]


def test_a_doubtful_join_must_be_named():
    text, boundaries = "home,work,v a,b,1.5 b,a,2", points(town=["a", "b"])
    with pytest.raises(ValueError, match="--on home=town or --on work=town"):
        located(text, boundaries=boundaries)
    assert xs(located(text, boundaries=boundaries, on="Work=Town")) == [1, 0]
    assert xs(located(text, "home", boundaries=boundaries)) == [0, 1]


@pytest.mark.parametrize(
    ("ours", "theirs", "on", "message"),
    [
        ("aba", "abc", None, r"In the table, 'id' has 'a' in both row 1 \(line 2.* row 3"),
        ("abc", "abcb", "id", "In the boundaries, 'id' has 'b' in both row 2"),
        ("abc", "xyz", None, "no ids .* --on"),
        ("abc", "xyz", "id", r"No id in 'id' \(a, b, c\).*\(x, y, z\)"),
        ("abc", "abc", "v", "In the boundaries, .*v=BOUNDARY_COLUMN"),
    ],
)
def test_a_join_that_cannot_be_right_is_refused(ours, theirs, on, message):
    text = "id,v " + " ".join(f"{each},1.5" for each in ours)
    with pytest.raises(ValueError, match=message):
        located(text, boundaries=points(id=list(theirs)), on=on)
