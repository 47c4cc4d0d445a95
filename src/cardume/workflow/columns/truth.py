"""Read the true classes that clusters are to be checked against."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from cardume.io.frames import to_series
from cardume.io.table import Table


def read_truth(table: Table, truth: str | ArrayLike, k: int) -> NDArray[Any]:
    """One class for each row, as numbers or text, from a column's exact name or from an array."""
    if isinstance(truth, str):
        name, classes = f"Column {truth!r}", table.cells[truth]
    else:
        name, values = "truth", np.asarray(truth, dtype=object)
        if values.shape != (table.cells.height,):
            raise ValueError(
                f"truth has shape {values.shape}; give the name of a column, or one class for "
                f"each of the {table.cells.height:,} rows."
            )
        classes = to_series([None if _is_blank(cell) else cell for cell in values.tolist()])
    if classes.dtype.is_nested() or classes.dtype in (pl.Binary, pl.Object):
        raise ValueError(f"{name} is of type {classes.dtype}. Give classes as numbers or text.")
    if classes.dtype.is_float():
        classes = classes.fill_nan(None)
    elif not classes.dtype.is_integer():
        classes = classes.cast(pl.String).str.strip_chars().replace("", None)
    if classes.has_nulls():
        place = table.locate(classes.is_null().arg_true()[0])
        raise ValueError(f"{name} has no class in {place}. Fill in or remove such rows.")
    if classes.n_unique() > max(k, len(classes) // 2, 20):
        raise ValueError(
            f"{name} has {classes.n_unique():,} different values in {len(classes):,} rows, so it "
            "holds ids or measurements. Give --truth a column of classes."
        )
    if table.is_text and isinstance(truth, str):
        # As numbers, 2 sorts before 10. Codes such as 01 would change, so they stay text.
        numbers = classes.cast(pl.Int64, strict=False)
        classes = numbers if numbers.cast(pl.String).equals(classes) else classes
    return classes.to_numpy()


def _is_blank(cell: Any) -> bool:
    """NaN differs from itself, and the NA of pandas does not know whether it does."""
    is_same = cell == cell
    return not (isinstance(is_same, bool | np.bool_) and is_same)
