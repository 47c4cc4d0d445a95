"""NumPy arrays, in memory or in .npy files."""

import io
from dataclasses import replace
from pathlib import Path
from tokenize import TokenError

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from cardume.io.frames import to_series
from cardume.io.limits import check_width
from cardume.io.options import Mark
from cardume.io.table import Table, typed_table, unique_names


def read_npy(data: bytes, path: Path, decimal: Mark | None) -> Table:
    try:
        array = np.load(io.BytesIO(data), allow_pickle=False)
    except (ValueError, EOFError, MemoryError, OverflowError, SyntaxError, TokenError) as error:
        if "allow_pickle" in str(error):
            raise ValueError(
                f"{path} holds Python objects, which could run code and are never loaded. "
                "Save an array of numbers, or save the table as CSV."
            ) from None
        raise ValueError(f"{path} is damaged or is not .npy ({error}). Save it again.") from None
    return read_array(array, decimal, path)


def read_array(source: ArrayLike, decimal: Mark | None, path: Path | None = None) -> Table:
    """Read rows by columns, one column, or records with named fields."""
    try:
        array = source if np.ma.isMaskedArray(source) else np.asarray(source)
    except ValueError:
        raise ValueError("The rows differ in length. Give each one the same columns.") from None
    assert isinstance(array, np.ndarray)
    fields = array.dtype.names
    if array.ndim not in ((1,) if fields else (1, 2)) or not array.size:
        raise ValueError(
            f"{path or 'The array'} has shape {array.shape}; give one of shape "
            f"{'(n_rows,)' if fields else '(n_rows, n_columns)'}, with at least one value."
        )
    check_width(len(fields) if fields else array.size // len(array))
    if fields:
        columns = [array[name] for name in fields]
    else:
        array = array.view(np.uint8) if array.dtype == bool else array
        columns = list(array.reshape(len(array), -1).T)
    names = unique_names(fields or [""] * len(columns))
    cells = pl.DataFrame([_column(name, each) for name, each in zip(names, columns, strict=True)])
    return replace(typed_table(cells, decimal, path, None), is_bare=not fields)


def _column(name: str, values: np.ndarray) -> pl.Series:
    kind = values.dtype.kind
    if kind in "cV" or values.ndim > 1:
        what = "complex numbers" if kind == "c" else "several values in each cell"
        raise ValueError(f"Column {name!r} of the array holds {what}. Give real numbers.")
    if kind not in "biuf":
        return to_series((values.astype(str) if kind == "S" else values).tolist()).alias(name)
    # Polars has neither the other byte order nor every size of float.
    is_odd_float = kind == "f" and values.itemsize != 4
    column = pl.Series(name, np.array(values, float if is_odd_float else values.dtype.name))
    column = column.fill_nan(None) if kind == "f" else column
    return column.scatter(np.flatnonzero(np.ma.getmask(values)), None)
