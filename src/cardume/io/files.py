"""Open a file by what it holds, whatever its name says."""

import io
import os
import zipfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

import narwhals as nw
import polars as pl

from cardume.io.delimited import as_utf8, read_delimited
from cardume.io.frames import as_frame, read_frame
from cardume.io.options import FileOptions
from cardume.io.signatures import GEOPACKAGE, JSON, PARQUET, SHAPEFILE, UNREADABLE, ZIP
from cardume.io.table import Table, typed_table

if TYPE_CHECKING:
    from cardume.io.geofiles import Layer

FROM_THE_FILE = FileOptions()
SHAPEFILE_PARTS = (".shp", ".shx", ".dbf")


def read_source(source: Any, options: FileOptions) -> tuple[Table, nw.DataFrame[Any] | None]:
    """Read a path or a data frame. The frame comes back too, wrapped."""
    if isinstance(source, str | os.PathLike):
        return read_file(Path(source).expanduser().absolute(), options), None
    frame = as_frame(source)
    return read_frame(frame, options.decimal), frame


def read_file(path: Path, options: FileOptions = FROM_THE_FILE) -> Table:
    """Read a table or a geographic file, working out whatever the options leave as None."""
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder. Give a file in it.")
    if not path.exists():
        raise FileNotFoundError(f"There is no file {path}. Check its name and folder.")
    data, suffix = path.read_bytes(), path.suffix.lower()
    is_geopackage = data.startswith(GEOPACKAGE)
    is_zip = data.startswith(ZIP) and zipfile.is_zipfile(io.BytesIO(data))
    if options.layer is not None and not (is_geopackage or is_zip):
        raise ValueError(f"{path} has no layers to choose from. Leave out --layer.")
    if layer := _read_geographic(data, path, options, is_zip):
        return typed_table(layer.cells, options.decimal, path, layer.places)
    for signature, advice in UNREADABLE.items():
        if data.startswith(signature):
            raise ValueError(f"{path} is {advice}.")
    if suffix == ".gpkg":
        raise ValueError(f"{path} is damaged or is not a GeoPackage. Save it again.")
    if suffix == ".parquet" or (data.startswith(PARQUET) and data.endswith(PARQUET)):
        return _read_parquet(data, path, options)
    return read_delimited(data, path, options)


def _read_geographic(data: bytes, path: Path, options: FileOptions, is_zip: bool) -> "Layer | None":
    is_geopackage = data.startswith(GEOPACKAGE)
    is_shapefile = data.startswith(SHAPEFILE) or path.suffix.lower() in SHAPEFILE_PARTS
    is_json = JSON.match(data) or path.suffix.lower() in (".geojson", ".json")
    if not (is_geopackage or is_zip or is_shapefile or is_json):
        return None
    from cardume.io import geofiles

    if is_geopackage:
        return geofiles.read_geopackage(path, options.layer)
    if is_zip:
        return geofiles.read_zipped(path, options.layer, options.encoding)
    if is_shapefile:
        return geofiles.read_shapefile(path, options.encoding)
    return geofiles.read_geojson(as_utf8(data, options.encoding), path)


def _read_parquet(data: bytes, path: Path, options: FileOptions) -> Table:
    try:
        cells, places = pl.read_parquet(io.BytesIO(data)), None
        metadata = pl.read_parquet_metadata(io.BytesIO(data))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise ValueError(f"{path} is damaged or is not Parquet ({error}). Save it again.") from None
    if "geo" in metadata:
        from cardume.io.geofiles import split_geoparquet

        cells, places = split_geoparquet(cells, metadata["geo"], path)
    return typed_table(cells, options.decimal, path, places)
