"""Open a file by what it holds, whatever its name says."""

import io
import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl

from cardume.io import signatures as starts
from cardume.io.arrays import read_array, read_npy
from cardume.io.delimited import as_utf8, read_delimited
from cardume.io.frames import as_frame, read_frame
from cardume.io.options import FileOptions
from cardume.io.packed import gunzip, list_zip, unzip
from cardume.io.pieces import parquet_files, reading_parquet
from cardume.io.table import Table, typed_table
lazy from cardume.io import geofiles
lazy from cardume.io.workbooks import read_workbook

FROM_THE_FILE = FileOptions()
SHAPEFILE_PARTS = (".shp", ".shx", ".dbf")
STANDARD_INPUT = Path("/dev/stdin")  # By this name, a redirected file is never overwritten.


def read_source(source: Any, options: FileOptions) -> tuple[Table, nw.DataFrame[Any] | None]:
    """Read a path, "-" for standard input, an array or a data frame, which comes back wrapped."""
    if isinstance(source, Table):
        return source, None
    if isinstance(source, np.ndarray | list | tuple):
        return read_array(source, options.decimal), None
    if not isinstance(source, str | os.PathLike):
        frame = as_frame(source)
        return read_frame(frame, options.decimal), frame
    if os.fspath(source) != "-":
        return read_file(Path(source).expanduser().absolute(), options), None
    if sys.stdin is None or sys.stdin.isatty():
        raise ValueError("Nothing is piped in for '-' to read. Pipe in a table, or name a file.")
    return _unpack_and_read(sys.stdin.buffer.read(), STANDARD_INPUT, options, is_file=False), None


def read_file(path: Path, options: FileOptions = FROM_THE_FILE) -> Table:
    """Read a table or a geographic file, working out whatever the options leave as None."""
    if path.is_dir():
        return _read_folder(path, options)
    if not path.exists():
        raise FileNotFoundError(f"There is no file {path}. Check its name and folder.")
    return _unpack_and_read(path.read_bytes(), path, options, is_file=path.is_file())


def _read_folder(path: Path, options: FileOptions) -> Table:
    files = parquet_files(path)
    cells = pl.concat([file.read() for file in files])
    return _parquet_table(cells, pl.read_parquet_metadata(files[0].file), path, options)


def _unpack_and_read(data: bytes, path: Path, options: FileOptions, *, is_file: bool) -> Table:
    name = path.name
    if data.startswith(starts.GZIP):
        data, name, is_file = gunzip(data, path), path.stem, False
    members = _members(data, path)
    if data.startswith(starts.ZIP) and not (_is_workbook(data, members) or _has_shapefile(members)):
        data, name = unzip(data, path, members, options.layer)
        members, options, is_file = _members(data, path), replace(options, layer=None), False
    suffix = Path(name).suffix.lower()

    if options.layer is not None and not (
        data.startswith(starts.GEOPACKAGE) or _has_shapefile(members)
    ):
        raise ValueError(f"{path} has no layers to choose from. Leave out --layer.")
    if _is_workbook(data, members):
        return read_workbook(data, path, options)
    if options.sheet is not None:
        raise ValueError(f"{path} is not a workbook, and has no sheets. Leave out --sheet.")
    if layer := _read_geographic(data, path, suffix, options, _has_shapefile(members), is_file):
        return typed_table(layer.cells, options.decimal, path, layer.places)
    return _read_plain(data, path, suffix, options)


def _members(data: bytes, path: Path) -> list[str]:
    return list_zip(data, path) if data.startswith(starts.ZIP) else []


def _is_workbook(data: bytes, members: list[str]) -> bool:
    return data.startswith(starts.OLD_WORKBOOK) or not starts.WORKBOOK_PARTS.isdisjoint(members)


def _has_shapefile(members: list[str]) -> bool:
    return any(name.lower().endswith(".shp") for name in members)


def _read_geographic(
    data: bytes, path: Path, suffix: str, options: FileOptions, is_zipped: bool, is_file: bool
) -> geofiles.Layer | None:
    is_geopackage = data.startswith(starts.GEOPACKAGE)
    is_shapefile = data.startswith(starts.SHAPEFILE) or suffix in SHAPEFILE_PARTS
    is_json = starts.JSON.match(data) or suffix in (".geojson", ".json")
    if not (is_geopackage or is_zipped or is_shapefile or is_json):
        return None
    if is_geopackage:
        return geofiles.read_geopackage(path, options.layer, None if is_file else data)
    if is_zipped:
        return geofiles.read_zipped(data, path, options.layer, options.encoding)
    if is_shapefile:
        return geofiles.read_shapefile(path, options.encoding)
    return geofiles.read_geojson(as_utf8(data, options.encoding), path)


def _read_plain(data: bytes, path: Path, suffix: str, options: FileOptions) -> Table:
    if data.startswith(starts.NPY):
        return read_npy(data, path, options.decimal)
    if suffix == ".parquet" or (data.startswith(starts.PARQUET) and data.endswith(starts.PARQUET)):
        return _read_parquet(data, path, options)
    for signature, advice in starts.UNREADABLE.items():
        if signature.match(data):
            raise ValueError(f"{path} is {advice}.")
    if kind := {".gpkg": "a GeoPackage", ".npy": "a NumPy array"}.get(suffix):
        raise ValueError(f"{path} is damaged or is not {kind}. Save it again.")
    return read_delimited(data, path, options)


def _read_parquet(data: bytes, path: Path, options: FileOptions) -> Table:
    with reading_parquet(path):
        cells = pl.read_parquet(io.BytesIO(data))
        metadata = pl.read_parquet_metadata(io.BytesIO(data))
    return _parquet_table(cells, metadata, path, options)


def _parquet_table(
    cells: pl.DataFrame, metadata: dict[str, str], path: Path, options: FileOptions
) -> Table:
    places = None
    if "geo" in metadata:
        cells, places = geofiles.split_geoparquet(cells, metadata["geo"], path)
    return typed_table(cells, options.decimal, path, places)
