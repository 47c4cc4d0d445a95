"""Unpack gzip files and zip archives, within the limits on their expansion."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from cardume.io.limits import check_expansion

CHUNK = 2**24
DATA_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".parquet", ".npy", ".gpkg", ".geojson")


def gunzip(data: bytes, path: Path) -> bytes:
    packed, unpacked = io.BytesIO(data), io.BytesIO()
    with unpacking(path, "gzip"), gzip.open(packed) as file:
        # Gzip does not state its true size, so the limit is checked along the way.
        while unpacked.write(file.read(CHUNK)):
            check_expansion(packed.tell(), unpacked.tell(), path)
    return unpacked.getvalue()


def list_zip(data: bytes, path: Path) -> list[str]:
    """The files in a zip archive, but for those that operating systems hide there."""
    with _opened(data, path) as archive:
        check_expansion(len(data), sum(each.file_size for each in archive.infolist()), path)
        names = [name for name in archive.namelist() if not name.endswith("/")]
    return [name for name in names if not PurePosixPath(name).name.startswith(".")]


def unzip(data: bytes, path: Path, names: list[str], layer: str | None) -> tuple[bytes, str]:
    """The content and name of the table among an archive's files."""
    tables = [name for name in names if name.lower().endswith(DATA_SUFFIXES)]
    name = choose_layer(path, tables if tables and layer is None else names, layer)
    with _opened(data, path) as archive:
        return archive.read(name), name


def choose_layer(path: Path, names: Sequence[str], layer: str | None) -> str:
    wanted = [
        name
        for name in names
        if layer is None or layer.casefold() in (name.casefold(), name.casefold().split("/")[-1])
    ]
    if len(wanted) == 1:
        return wanted[0]
    if not names:
        raise ValueError(f"{path} has no layer of shapes or rows. Give another file.")
    fault = "several layers" if wanted else f"no layer {layer!r}"
    raise ValueError(f"{path} has {fault}. Choose with --layer from: {', '.join(names)}.")


@contextmanager
def _opened(data: bytes, path: Path) -> Iterator[zipfile.ZipFile]:
    kind = "a zip archive or Excel workbook without a password"
    with unpacking(path, kind), zipfile.ZipFile(io.BytesIO(data)) as archive:
        yield archive


@contextmanager
def unpacking(path: Path, kind: str) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError) as error:
        raise ValueError(f"{path} is damaged or is not {kind} ({error}). Save it again.") from None
