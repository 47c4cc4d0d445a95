"""A file in which every column is numbers, for the estimators."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from cardume.io.batches import open_batches, path_of
from cardume.io.options import FileOptions
from cardume.io.table import Table


def open_matrix(source: Any) -> tuple[Any, Iterator[np.ndarray]]:
    """An example row, which has the columns' names if there are any, and all rows in batches."""
    if (path := path_of(source)) is None:
        raise FileNotFoundError(f"There is no file {source}. Check its name and folder.")
    batches = open_batches(path, FileOptions())
    if not batches.length:
        raise ValueError(f"{path} has no rows.")
    form = batches.form
    kind = np.float32 if set(form.cells.dtypes) == {pl.Float32} else np.float64
    example: Any = np.ones((1, form.cells.width), kind)
    if not form.is_bare:
        example = pl.DataFrame(example, form.cells.columns, orient="row")
    return example, map(_numbers, batches)


def _numbers(table: Table) -> np.ndarray:
    for name in table.cells.columns:
        reading = table.numbers.get(name)
        if reading is None or len(reading.words) or reading.doubt is not None:
            row = 0 if reading is None else (*reading.words[:1], reading.doubt or 0)[0]
            raise ValueError(
                f"Column {name!r} has {str(table.cells[name][row])[:60]!r} in {table.locate(row)}, "
                "but an estimator needs plain numbers in every column. Use cardume.fit, which "
                "chooses and prepares columns."
            )
    return pl.DataFrame({name: each.values for name, each in table.numbers.items()}).to_numpy()
