import datetime
import json
import zipfile

import geopandas as gpd
import pandas as pd
import polars as pl
import pyogrio
import pytest
import shapely
from shapely import box

from cardume.geo.places import Places
from cardume.io.files import read_file
from cardume.io.geopackage import as_geopackage
from cardume.io.options import FileOptions

BIG = 36061000100100013
SHAPES = [box(0, 0, 1, 1), None, shapely.MultiPolygon([box(1, 0, 2, 1), box(5, 5, 6, 6)])]
CELLS = {"big": [BIG, None, BIG + 1], "code": ["0101", "Águeda", None], "x": [1.5, None, 2.0]}


@pytest.fixture
def areas():
    cells = CELLS | {"big": pd.array(CELLS["big"], dtype="Int64")}
    return gpd.GeoDataFrame(cells, geometry=SHAPES, crs=3763)


def zipped(folder, name, left_out=""):
    with zipfile.ZipFile(folder / name, "w") as archive:
        for part in folder.glob("a.*"):
            if part.suffix != left_out:
                archive.write(part, f"inner/{part.name.upper()}")
                archive.writestr(f"__MACOSX/inner/._{part.name}", "")
    return folder / name


def collection(tmp_path, *features, **members):
    path = tmp_path / "a.geojson"
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features, **members}))
    return path


@pytest.mark.parametrize("kind", ["gpkg", "shp", "zip", "geojson", "parquet"])
def test_every_format_gives_the_same_cells_shapes_and_system(tmp_path, areas, kind):
    path = tmp_path / f"a.{kind.replace('zip', 'shp')}"
    areas.to_parquet(path) if kind == "parquet" else areas.to_file(path)
    table = read_file(zipped(tmp_path, "b.zip") if kind == "zip" else path)
    assert table.cells.to_dict(as_series=False) == CELLS
    assert table.places.crs.to_epsg() == 3763
    assert shapely.equals(table.places.shapes, SHAPES).tolist() == [True, False, True]
    assert table.places.is_missing.tolist() == [False, True, False]


@pytest.mark.filterwarnings("ignore:.*non conformant file extension")
def test_a_name_is_never_an_address(tmp_path, areas):
    areas.to_file(tmp_path / "a.gpkg")
    assert read_file((tmp_path / "a.gpkg").rename(tmp_path / "new!.gpkg")).cells.height == 3


def test_a_file_that_points_to_another_is_not_followed(tmp_path, areas):
    areas.to_file(tmp_path / "other.gpkg")
    layer = f"<OGRVRTLayer name='other'><SrcDataSource>{tmp_path}/other.gpkg</SrcDataSource>"
    for suffix in "shp", "shx", "dbf", "gpkg", "geojson":
        (tmp_path / f"a.{suffix}").write_text(
            f"<OGRVRTDataSource>{layer}</OGRVRTLayer></OGRVRTDataSource>"
        )
    for suffix in "shp", "gpkg", "geojson":
        with pytest.raises(ValueError, match="damaged or is not"):
            read_file(tmp_path / f"a.{suffix}")


def test_one_of_several_layers_must_be_chosen(tmp_path, areas):
    path = tmp_path / "a.gpkg"
    areas.to_file(path, layer="towns")
    pyogrio.write_dataframe(pd.DataFrame({"style": ["red"]}), path, layer="layer_styles")
    assert read_file(path).cells.height == 3
    areas[:2].to_file(path, layer="Parishes")
    with pytest.raises(ValueError, match=r"several layers.*--layer.*towns"):
        read_file(path)
    with pytest.raises(ValueError, match="no layer 'roads'"):
        read_file(path, FileOptions(layer="roads"))
    assert read_file(path, FileOptions(layer="parishes")).cells.height == 2
    assert read_file(path, FileOptions(layer="layer_styles")).places is None


@pytest.mark.parametrize("part", [".shx", ".dbf"])
def test_a_missing_side_file_is_named(tmp_path, areas, part):
    areas.to_file(tmp_path / "a.shp")
    archive = zipped(tmp_path, "b.zip", left_out=part)
    (tmp_path / f"a{part}").unlink()
    for path in archive, tmp_path / "a.shp":
        with pytest.raises(FileNotFoundError, match=f"lacks its {part} file"):
            read_file(path)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("kind", ["gpkg", "shp", "dbf", "geojson"])
def test_a_file_cut_short_is_an_error(tmp_path, areas, kind):
    path = tmp_path / f"a.{kind}"
    areas.to_file(tmp_path / f"a.{kind.replace('dbf', 'shp')}")
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    with pytest.raises(ValueError, match="damaged"):
        read_file(path)


def test_feature_numbers_are_kept_when_they_are_ids(tmp_path, areas):
    areas.assign(fid=[7, 20, 90]).to_file(tmp_path / "a.gpkg")
    assert read_file(tmp_path / "a.gpkg").cells["fid"].to_list() == [7, 20, 90]


def test_geojson_keeps_ids_and_uneven_properties(tmp_path):
    point = {"type": "Point", "coordinates": [-9, 38]}
    path = collection(
        tmp_path,
        {"id": "01", "geometry": point, "properties": {"x": 1, "tags": ["a"]}},
        {"id": "02", "geometry": None, "properties": {"day": "2024/01/05", "x": 2.5}},
    )
    table = read_file(path)
    assert table.cells.rows() == [("01", 1.0, '["a"]', None), ("02", 2.5, None, "2024/01/05")]
    assert table.places.crs.to_epsg() == 4326


def test_geojson_in_meters_is_not_taken_for_degrees(tmp_path):
    feature = {"geometry": {"type": "Point", "coordinates": [5e5, 4e6]}, "properties": {"x": 1}}
    assert read_file(collection(tmp_path, feature)).places.crs is None


def test_a_geopackage_holds_every_column_whatever_its_name_or_type(tmp_path):
    moment = datetime.datetime(2024, 1, 5, 3, tzinfo=datetime.UTC)
    columns = {
        "FID": [5, 5, None],
        "geom": ["=1+1", "", None],
        "Age": [BIG, None, 1],
        "AGE": [True, None, False],
        "day": [moment.date(), None, None],
        "when": [moment, None, None],
        "huge": pl.Series([2**63 + 1, None, 1], dtype=pl.UInt64),
        "list": [[1, 2], None, []],
        "none": [None] * 3,
    }
    cells = pl.DataFrame(columns).with_columns(pl.col("when").dt.convert_time_zone("Asia/Tokyo"))
    path = tmp_path / "a.gpkg"
    path.write_bytes(as_geopackage(cells, Places(gpd.GeoSeries(SHAPES).to_numpy()), "clusters"))
    assert pyogrio.list_layers(path).tolist() == [["clusters", "MultiPolygon"]]
    back = pyogrio.read_arrow(path)[1].to_pydict()
    columns["AGE_2"] = columns.pop("AGE")
    columns |= {"huge": [str(2**63 + 1), None, "1"], "list": ["[1, 2]", None, "[]"]}
    assert {name: back[name] for name in columns} == columns
