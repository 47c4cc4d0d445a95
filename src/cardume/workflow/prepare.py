"""From a file or a data frame to scaled rows, and from labels back to the user's table."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl
from numpy.typing import NDArray

from cardume.io.files import read_file
from cardume.io.frames import as_frame, index_names, read_frame
from cardume.io.output import write_csv, write_parquet
from cardume.io.table import Table, unused_name
from cardume.workflow.columns import Names, Selection, select_columns
from cardume.workflow.scaling import Scale, Scaling, fit_scaling

Labels = Mapping[str, NDArray[np.int64]]
"""New columns, by name."""


@dataclass(frozen=True)
class Source:
    """The user's table, to be handed back with new columns."""

    table: Table
    frame: nw.DataFrame[Any] | None
    """None for a file."""
    numeric: list[str]

    @property
    def name(self) -> str:
        return self.table.path.name if self.table.path else "the table"

    def unused_name(self, name: str) -> str:
        return unused_name(name, {taken.lower() for taken in self.table.cells.columns})

    def new_frame(self, data: Mapping[str, Any]) -> Any:
        """A frame of the input's kind, or Polars for a file."""
        if self.frame is None:
            return pl.DataFrame(data)
        return nw.from_dict(data, backend=self.frame.implementation).to_native()

    def labelled(self, labels: Labels) -> Any:
        if self.frame is None:
            return self._typed(labels)
        backend = self.frame.implementation
        columns = (nw.new_series(name, each, backend=backend) for name, each in labels.items())
        return self.frame.with_columns(columns).to_native()

    def write(self, labels: Labels, target: Path) -> None:
        """Write the table and its new columns, in the format that the target's suffix names."""
        if target.suffix == ".parquet":
            write_parquet(self._typed(labels), target)
        else:
            cells = self.table.with_decimal_points(self.numeric).hstack(pl.DataFrame(labels))
            write_csv(cells, [*self.table.header, *labels], target, numeric=self.numeric)

    def _typed(self, labels: Labels) -> pl.DataFrame:
        return self.table.with_numbers(self.numeric).hstack(pl.DataFrame(labels))


@dataclass(frozen=True)
class Prepared:
    source: Source
    selection: Selection
    scaling: Scaling
    rows: NDArray[np.float64]
    """The chosen columns, scaled."""

    @property
    def notes(self) -> list[str]:
        return self.source.table.notes + self.selection.notes


def prepare(
    source: Any, columns: Names, ids: Names, scale: Scale, truth: str | None = None, **reading: Any
) -> Prepared:
    """Read, choose columns and scale. `reading` holds the options of `read_file`."""
    if isinstance(source, str | os.PathLike):
        frame, table = None, read_file(Path(source).expanduser().absolute(), **reading)
    else:
        frame = as_frame(source)
        table = read_frame(frame, reading.get("decimal"))
        ids = ids or index_names(frame)
    selection = select_columns(table, columns, ids, truth)
    scaling = fit_scaling(selection.values, scale)
    rows = scaling.apply(selection.values)
    return Prepared(Source(table, frame, selection.numeric), selection, scaling, rows)
