"""A table and its shapes in the forms that a GIS opens: GeoPackage and GeoParquet."""

import io
import json
import warnings
from typing import Any

import numpy as np
import polars as pl
import shapely
from pyogrio.raw import write

from cardume.geo.places import Places
from cardume.io.output import as_text
from cardume.io.table import unused_name

UTC = 100  # GDAL's code for the time zone.


def as_geopackage(cells: pl.DataFrame, places: Places, layer: str) -> bytes:
    names, taken = _distinct_in_any_case(cells.columns)
    columns = [_storable(column) for column in cells.iter_columns()]
    zoned = [n for n, c in zip(names, columns, strict=True) if getattr(c.dtype, "time_zone", None)]
    kind = _kind(places)
    file = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "'crs' was not provided")
        write(
            file,
            shapely.to_wkb(places.shapes),
            [_values(column) for column in columns],
            names,
            field_mask=[column.is_null().to_numpy() for column in columns],
            layer=layer,
            driver="GPKG",
            geometry_type=kind,
            promote_to_multi=kind.startswith("Multi"),
            crs=places.crs.to_wkt() if places.crs else None,
            gdal_tz_offsets={name: np.full(cells.height, UTC) for name in zoned},
            # Older releases of GDAL and QGIS warn about later versions.
            dataset_options={"VERSION": "1.2"},
            layer_options={
                "FID": unused_name("fid", taken),
                "GEOMETRY_NAME": unused_name("geom", taken),
            },
        )
    return file.getvalue()


def with_shapes(cells: pl.DataFrame, places: Places) -> tuple[pl.DataFrame, dict[str, str]]:
    """The table with a column of shapes in WKB, and the metadata that makes it GeoParquet."""
    name = unused_name("geometry", cells.columns)
    crs = places.crs.to_json_dict() if places.crs else None
    columns: dict[str, Any] = {name: {"encoding": "WKB", "geometry_types": [], "crs": crs}}
    about = {"version": "1.1.0", "primary_column": name, "columns": columns}
    wkb = pl.Series(name, shapely.to_wkb(places.shapes, flavor="iso").tolist(), pl.Binary)
    return cells.with_columns(wkb), {"geo": json.dumps(about)}


def _distinct_in_any_case(wanted: list[str]) -> tuple[list[str], set[str]]:
    """SQLite ignores case, so the later of Age and AGE becomes AGE_2."""
    taken, seen, names = {name.lower() for name in wanted}, set(), []
    for name in wanted:
        if name.lower() in seen:
            name += unused_name(name.lower(), taken).removeprefix(name.lower())
        seen.add(name.lower())
        taken.add(name.lower())
        names.append(name)
    return names, taken


def _storable(column: pl.Series) -> pl.Series:
    """The column in one of a GeoPackage's types: as text, if no other holds it exactly."""
    kind = column.dtype
    if kind.is_integer():
        whole = column.cast(pl.Int64, strict=False)
        return whole if whole.null_count() == column.null_count() else column.cast(pl.String)
    if kind.is_float():
        return column.cast(pl.Float64)
    return column if kind in (pl.Boolean, pl.Date, pl.Datetime) else as_text(column)


def _values(column: pl.Series) -> np.ndarray[Any, Any]:
    is_exact = column.dtype in (pl.Int64, pl.Boolean)  # Nulls would make them floats or objects.
    return (column.fill_null(strategy="zero") if is_exact else column).to_numpy()


def _kind(places: Places) -> str:
    """The one type of geometry that holds every shape."""
    shapes = places.shapes[~shapely.is_missing(places.shapes)]
    _, firsts = np.unique(shapely.get_type_id(shapes), return_index=True)
    kinds = {each.geom_type for each in shapes[firsts]}
    if len({kind.removeprefix("Multi") for kind in kinds}) != 1:
        return "Unknown"
    return max(kinds, key=len) + " Z" * bool(shapely.has_z(shapes).any())
