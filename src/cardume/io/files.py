"""Open a file by what it holds, whatever its name says."""

import io
from pathlib import Path

import polars as pl

from cardume.io.delimited import read_delimited
from cardume.io.numbers import Mark, read_numbers
from cardume.io.table import Table, unique_names

PARQUET = b"PAR1"
UNREADABLE = {
    b"PK\x03\x04": "an Excel workbook or a zip archive. Save the table as CSV or Parquet",
    b"\xd0\xcf\x11\xe0": "an Excel workbook. Save the table as CSV or Parquet",
    b"\x1f\x8b": "compressed with gzip. Unpack it first",
    b"\x93NUMPY": "a NumPy array. Load it, and use cardume.GeneticKMeans",
    b"SQLite format 3": "a GeoPackage or a database. Export the table as CSV or Parquet",
}


def read_file(
    path: Path,
    *,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: Mark | None = None,
    header: bool | None = None,
    totals: bool | None = None,
) -> Table:
    """Read a CSV or Parquet file, working out whatever is left as None."""
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder. Give a CSV or Parquet file.")
    if not path.exists():
        raise FileNotFoundError(f"There is no file {path}. Check its name and folder.")
    data = path.read_bytes()
    for signature, advice in UNREADABLE.items():
        if data.startswith(signature):
            raise ValueError(f"{path} is {advice}.")
    if path.suffix.lower() == ".parquet" or (data.startswith(PARQUET) and data.endswith(PARQUET)):
        return _read_parquet(data, path, decimal)
    return read_delimited(
        data,
        path,
        encoding=encoding,
        separator=separator,
        decimal=decimal,
        header=header,
        totals=totals,
    )


def _read_parquet(data: bytes, path: Path, decimal: Mark | None) -> Table:
    try:
        cells = pl.read_parquet(io.BytesIO(data))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise ValueError(f"{path} is damaged or is not Parquet ({error}). Save it again.") from None
    header = cells.columns
    cells.columns = unique_names(header)
    return Table(cells, header, read_numbers(cells, decimal=decimal), path)
