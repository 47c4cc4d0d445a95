"""Read the attributes and shapes of geographic files.

GDAL follows references to other files and to servers, as in a virtual layer or a GeoJSON file's
linked coordinate system. So it is given only what has the signature of a GeoPackage or Shapefile.
"""

import io
import json
import os
import shutil
import struct
import warnings
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import polars as pl
import pyproj
import shapely
from shapely.errors import ShapelyError
from shapely.geometry import shape
lazy from pyogrio import list_layers
lazy from pyogrio.raw import open_arrow
lazy from pyogrio.util import vsi_path

from cardume.geo.places import Places
from cardume.io.frames import to_series
from cardume.io.packed import choose_layer
from cardume.io.signatures import SHAPEFILE
from cardume.io.table import unused_name

PARTS = (".shp", ".shx", ".dbf", ".prj", ".cpg")
NEEDED = {".shp": "its shapes", ".shx": "its index", ".dbf": "its columns"}


class Layer(NamedTuple):
    cells: pl.DataFrame
    places: Places | None


def read_geopackage(path: Path, layer: str | None, unpacked: bytes | None) -> Layer:
    # Pyogrio would take a name such as a!b.gpkg for an address within an archive.
    source = unpacked or (str(path) if vsi_path(path) == str(path) else path.read_bytes())
    try:
        kinds = dict(list_layers(source).tolist())
    except RuntimeError as error:
        raise _damaged(path, "a GeoPackage", error) from None
    # Tables without shapes, such as the styles that QGIS saves, are read only if named.
    drawn = [name for name, kind in kinds.items() if kind]
    chosen = choose_layer(path, drawn if drawn and layer is None else list(kinds), layer)
    return _read_layer(path, source, layer=chosen)


def read_shapefile(path: Path, encoding: str | None) -> Layer:
    """Read a Shapefile, given any of its parts."""
    beside = (each for each in path.parent.iterdir() if each.stem == path.stem)
    return _read_parts(path, {each.suffix.lower(): each for each in beside}, encoding)


def read_zipped(data: bytes, path: Path, layer: str | None, encoding: str | None) -> Layer:
    """Read a Shapefile in a zip archive."""
    found: dict[str, dict[str, zipfile.Path]] = {}
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for name in archive.namelist():
                member = PurePosixPath(name)
                if member.suffix.lower() in PARTS and not member.name.startswith("._"):
                    parts = found.setdefault(str(member.with_suffix("")), {})
                    parts[member.suffix.lower()] = zipfile.Path(archive, name)
            layers = [name for name, parts in found.items() if ".shp" in parts]
            return _read_parts(path, found[choose_layer(path, layers, layer)], encoding)
    except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise _damaged(path, "a zip archive without a password", error) from None


def read_geojson(data: bytes, path: Path) -> Layer:
    try:
        document = json.loads(data)
        features = document["features"]
        rows = [feature.get("properties") or {} for feature in features]
        names = dict.fromkeys(name for row in rows for name in row)
        columns = {name: [row.get(name) for row in rows] for name in names}
        ids = [feature.get("id") for feature in features]
        if any(each is not None for each in ids) and ids != columns.get("id"):
            columns = {unused_name("id", names): ids} | columns
        cells = pl.DataFrame({name: _json_column(each) for name, each in columns.items()})
        shapes = np.empty(len(features), object)
        shapes[:] = [shape(f["geometry"]) if f.get("geometry") else None for f in features]
        named = (document.get("crs") or {}).get("properties", {}).get("name")
    except (ValueError, LookupError, TypeError, AttributeError, ShapelyError) as error:
        raise _damaged(path, "a GeoJSON FeatureCollection", error) from None
    # The standard says degrees, but files in meters that name no system are common.
    is_degrees = not (abs(shapely.bounds(shapes)) > 361).any()
    try:
        crs = pyproj.CRS(named or 4326) if named or is_degrees else None
    except pyproj.exceptions.CRSError:
        raise ValueError(
            f"{path} names an unknown coordinate system, {named!r}. Use a code such as EPSG:4326."
        ) from None
    return Layer(cells, Places(shapes, crs))


def split_geoparquet(cells: pl.DataFrame, metadata: str, path: Path) -> Layer:
    """Take the shapes out of a Parquet file's columns, as its `geo` metadata describes them."""
    try:
        described = json.loads(metadata)
        name = described["primary_column"]
        column = described["columns"][name]
        if name not in cells.columns:  # Tools that drop the shapes often keep the metadata.
            return Layer(cells, None)
        if column["encoding"] != "WKB":
            warnings.warn(f"The shapes of {path} were not read: save them as WKB.", stacklevel=2)
            return Layer(cells, None)
        crs = column.get("crs", 4326)
        return Layer(cells.drop(name), _places(cells[name], crs))
    except (ValueError, LookupError, TypeError, RuntimeError) as error:
        raise _damaged(path, "GeoParquet", error) from None


def _read_parts(path: Path, parts: Mapping[str, Any], encoding: str | None) -> Layer:
    if lacking := [f"{part} file ({role})" for part, role in NEEDED.items() if part not in parts]:
        raise FileNotFoundError(
            f"The Shapefile {path} lacks its {' and '.join(lacking)}. A Shapefile is several "
            "files of one name: keep them all in one folder or zip archive."
        )
    with TemporaryDirectory() as folder:
        copy = Path(folder, "layer.shp")
        for part in parts.keys() & PARTS:
            with parts[part].open("rb") as source, copy.with_suffix(part).open("wb") as target:
                shutil.copyfileobj(source, target)
        if fault := _find_fault(copy):
            raise _damaged(path, "a Shapefile", fault)
        return _read_layer(path, str(copy), encoding=encoding)


def _find_fault(shapefile: Path) -> str | None:
    """GDAL reads what it can of parts that are cut short or do not match, and drops the rest."""
    lengths = {}
    for part in NEEDED:
        with shapefile.with_suffix(part).open("rb") as file:
            head, lengths[part] = file.read(28).ljust(28, b"\xff"), file.seek(0, os.SEEK_END)
        if part == ".dbf":
            rows, start, width = struct.unpack_from("<IHH", head, 4)
            promised = start + rows * width
        elif head.startswith(SHAPEFILE):
            promised = 2 * int.from_bytes(head[24:])
        else:
            return f"its {part} file starts wrongly"
        if lengths[part] < promised:
            return f"its {part} file is cut short"
    shapes = (lengths[".shx"] - 100) // 8
    return None if rows == shapes else f"it has {shapes:,} shapes but {rows:,} rows"


def _read_layer(path: Path, source: str | bytes, **options: Any) -> Layer:
    # Arrow keeps whole numbers whole beside nulls, where NumPy would round them into floats.
    try:
        with open_arrow(source, return_fids=True, **options) as (about, stream):
            cells = pl.DataFrame(stream)
    except (RuntimeError, pl.exceptions.PolarsError) as error:
        raise _damaged(path, "a readable layer", error) from None
    # The feature number is the user's own id only if it was named, or does more than count.
    numbers = cells.to_series(0)
    if numbers.name in ("fid", "OGC_FID") and (numbers.diff() == 1).all() and numbers.lt(2).any():
        cells = cells.drop(numbers.name)
    if about["geometry_type"] is None:
        return Layer(cells, None)
    name = about["geometry_name"] or "wkb_geometry"
    try:
        return Layer(cells.drop(name), _places(cells[name], about["crs"]))
    except (ValueError, RuntimeError) as error:
        raise _damaged(path, "a layer of points, lines or polygons", error) from None


def _places(wkb: pl.Series, crs: Any) -> Places:
    try:
        shapes = shapely.from_wkb(wkb.ext.storage().to_numpy(), on_invalid="fix")
    except ShapelyError as error:
        raise ValueError(str(error)) from None
    return Places(shapes, pyproj.CRS.from_user_input(crs) if crs else None)


def _json_column(values: list[Any]) -> pl.Series:
    kinds = set(map(type, values)) - {type(None)}
    if kinds == {int, float}:
        return pl.Series(values, dtype=pl.Float64)
    if kinds & {list, dict}:
        values = [v if v is None else json.dumps(v, ensure_ascii=False) for v in values]
    return to_series(values)


def _damaged(path: Path, kind: str, cause: object) -> ValueError:
    cause = f"it has no {cause}" if isinstance(cause, KeyError) else cause
    return ValueError(f"{path} is damaged or is not {kind} ({cause}). Save it again.")
