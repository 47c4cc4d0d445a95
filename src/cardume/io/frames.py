"""Data frames of any library that Narwhals knows, without the need for PyArrow."""

from typing import Any

import narwhals as nw
import polars as pl

from cardume.io.limits import check_width
from cardume.io.numbers import read_numbers
from cardume.io.options import Mark
from cardume.io.table import Table, unique_names
lazy from cardume.geo.places import as_places


def as_frame(source: Any) -> nw.DataFrame[Any]:
    """Wrap a data frame, collecting it if it is lazy."""
    try:
        frame = nw.from_native(source, pass_through=True)
    except nw.exceptions.DuplicateError as error:
        raise ValueError(f"Give each column of the data frame its own name. {error}") from None
    if isinstance(frame, nw.LazyFrame):
        return frame.collect()
    if not isinstance(frame, nw.DataFrame):
        raise TypeError(f"Expected a path, a data frame or an array, not {type(source).__name__}.")
    return frame


def index_names(frame: nw.DataFrame[Any]) -> list[str]:
    """The named levels of a pandas index, which say which row is which."""
    index = nw.maybe_get_index(frame)
    names = [] if index is None else index.names
    return [name for name in names if isinstance(name, str) and name not in frame.columns]


def read_frame(frame: nw.DataFrame[Any], decimal: Mark | None = None) -> Table:
    """Copy a data frame's columns, after those of any named index, into a table."""
    check_width(len(frame.columns))
    places = None
    if geometry := getattr(frame.to_native(), "active_geometry_name", None):
        places = as_places(frame.to_native())
        frame = nw.from_native(frame.to_native().drop(columns=geometry), eager_only=True)
    if levels := index_names(frame):
        frame = nw.from_native(frame.to_native().reset_index(levels), eager_only=True)
    header = [str(name) for name in frame.columns]
    columns = map(_to_polars, frame.iter_columns())
    cells = pl.DataFrame(dict(zip(unique_names(header), columns, strict=True)))
    return Table(cells, header, read_numbers(cells, decimal=decimal), places=places)


def _to_polars(column: nw.Series[Any]) -> pl.Series:
    if column.implementation.is_polars():
        return column.to_native()
    if column.dtype.is_numeric() and not column.dtype.is_decimal() and not column.null_count():
        return pl.Series(column.to_numpy())
    if column.dtype.is_float():
        return pl.Series(column.to_numpy(), nan_to_null=True)
    missing = column.is_null().to_list()
    values = [None if gone else cell for cell, gone in zip(column.to_list(), missing, strict=True)]
    if column.dtype == nw.Categorical or column.dtype == nw.Enum:
        return _spelled(values).cast(pl.Categorical)
    return _spelled(values) if column.dtype == nw.Unknown else to_series(values)


def to_series(values: list[Any]) -> pl.Series:
    """Python's values as a column: of their own type if they share one, or else as text."""
    if len(set(map(type, values)) - {type(None)}) > 1:
        return _spelled(values)
    try:
        series = pl.Series(values)
    except TypeError, OverflowError, pl.exceptions.PolarsError:
        return _spelled(values)
    return _spelled(values) if series.dtype == pl.Object else series


def _spelled(values: list[Any]) -> pl.Series:
    return pl.Series([None if cell is None else str(cell) for cell in values], dtype=pl.String)
