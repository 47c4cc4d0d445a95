"""A table too large for memory, as a series of `Table`s that are all read alike."""

import os
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from cardume.io import signatures as starts
from cardume.io.chunks import Chunks, unpacked
from cardume.io.margins import Middle, cut_table
from cardume.io.numbers import Marks
from cardume.io.options import FileOptions
from cardume.io.pieces import Piece, has_shapes, parquet_files
from cardume.io.table import Table, unique_names

MOST_VALUES, FEWEST_VALUES = 2**21, 2**13  # In a batch.
BYTES_PER_VALUE, BYTES_PER_TEXT = 40, 56  # What a fit in memory needs for each cell.
END_ROWS = 60  # Enough to recognize units, footnotes and totals by.
_GLANCE = 2**18
_OTHER_SUFFIXES = (".shp", ".shx", ".dbf", ".geojson", ".json", ".gpkg", ".npy", ".parquet")
_OTHER_STARTS = (
    starts.ZIP, starts.GEOPACKAGE, starts.SHAPEFILE, starts.OLD_WORKBOOK, starts.NPY, starts.PARQUET
)  # fmt: skip


class Batches(ABC):
    """Each iteration is a pass over the file."""

    length: int
    form: Table
    """What the batches share. It has no rows."""
    marks: Marks

    @abstractmethod
    def __iter__(self) -> Iterator[Table]: ...

    def table(self, cells: pl.DataFrame, positions: pl.Series, lines: pl.Series | None) -> Table:
        """Of any of the file's rows."""
        numbers = self.marks.read(cells)
        return replace(self.form, cells=cells, numbers=numbers, records=lines, positions=positions)


class TypedBatches(Batches):
    """Of Parquet or .npy."""

    def __init__(self, path: Path, files: list[Piece], options: FileOptions, values: int) -> None:
        first = files[0]._replace(length=min(files[0].length, 1)).read()
        header, is_bare = first.columns, files[0].schema is None and not _fields(path)
        first.columns = unique_names(header)
        self.form = Table(first.clear(), header, {}, path, is_bare=is_bare)
        self.pieces = [each for file in files for each in file.cut(max(values // first.width, 1))]
        self.starts = np.cumsum([0, *(each.length for each in self.pieces)]).tolist()
        self.length, self.marks = self.starts.pop(), Marks(options.decimal)
        if options.decimal is None and pl.String in first.dtypes:
            for piece in self.pieces:
                self.marks.see(self._cells(piece))

    def __iter__(self) -> Iterator[Table]:
        return map(self.read, range(len(self.pieces)))

    def read(self, number: int) -> Table:
        cells, start = self._cells(self.pieces[number]), self.starts[number]
        return self.table(cells, pl.int_range(start, start + cells.height, eager=True), None)

    def _cells(self, piece: Piece) -> pl.DataFrame:
        cells = piece.read()
        cells.columns = self.form.cells.columns
        return cells


class TextBatches(Batches):
    """Opening takes one pass, to find the margins and the decimal marks."""

    def __init__(self, path: Path, options: FileOptions, values: int) -> None:
        self._chunks = Chunks(path, options, 8 * values)
        layout = self._chunks.layout
        self.marks = Marks(options.decimal, layout.separator in ", ")
        cells, records, middle = self._ends()
        cut = cut_table(cells, records, layout, options.decimal, options.totals, middle)
        self.marks.rename(
            {str(at): n for at, n in zip(cut.columns, cut.cells.columns, strict=True)}
        )
        self.form = Table(cut.cells.clear(), cut.header, {}, path, cut.records.clear(), cut.notes)
        self.length, self._columns = cut.cells.height + middle.rows, cut.columns
        self._span = (cut.records[0], cut.records[-1]) if self.length else (0, 0)

    def __iter__(self) -> Iterator[Table]:
        start = 0
        for chunk in self._chunks:
            cells, _, lines = chunk.between(*self._span)
            if cells.height:
                cells = cells[:, self._columns]
                cells.columns = self.form.cells.columns
                yield self.table(cells, pl.int_range(start, start + len(lines), eager=True), lines)
                start += len(lines)

    def _ends(self) -> tuple[pl.DataFrame, pl.Series, Middle]:
        """The first and last rows with their records, and a way to those between."""
        layout, count = self._chunks.layout, 0
        names = layout.header or [""] * layout.width
        idle = {at for at, name in enumerate(names) if not name.strip()}
        schema = {str(at): pl.String for at in range(layout.width)}
        head = tail = pl.DataFrame(schema={**schema, "record": pl.Int64})
        for cells, records, _ in self._chunks:
            self.marks.see(cells)
            idle = {at for at in idle if not (cells.to_series(at).str.strip_chars() != "").any()}
            rows, wanted = cells.with_columns(record=records), END_ROWS - head.height
            if wanted:
                head = pl.concat([head, rows[:wanted]])
            tail = pl.concat([tail, rows[wanted:].tail(END_ROWS)]).tail(END_ROWS)
            count += cells.height
        ends = pl.concat([head, tail])
        span = (head["record"][-1] + 1, tail["record"][0] - 1) if tail.height else (0, 0)
        middle = Middle(
            count - ends.height,
            frozenset(range(layout.width)) - idle,
            lambda: (chunk.between(*span).cells for chunk in self._chunks),
        )
        return ends.drop("record"), ends["record"], middle


def path_of(source: Any) -> Path | None:
    """None for what cannot be read twice, such as a pipe."""
    if not isinstance(source, str | os.PathLike) or os.fspath(source) == "-":
        return None
    path = Path(source).expanduser().absolute()
    return path if path.is_file() or path.is_dir() else None


def memory_needed(path: Path) -> float:
    """Roughly, to cluster the file in memory. It is 0 for a kind that cannot come in batches."""
    if files := _typed_files(path):
        first = files[0]._replace(length=min(files[0].length, 1000))
        if not first.length or has_shapes(first):
            return 0
        cells = first.read()
        each = BYTES_PER_VALUE * cells.width + cells.estimated_size() / cells.height
        return each * sum(file.length for file in files)
    if not (text := _glance(path)):
        return 0
    with path.open("rb") as file:
        is_packed = file.read(2) == starts.GZIP
    size = path.stat().st_size * (len(text) / len(zlib.compress(text)) if is_packed else 1)
    cells_seen = max(map(text.count, b",;\t| ")) + text.count(b"\n")
    return size * (2 + BYTES_PER_TEXT * cells_seen / len(text))


def open_batches(path: Path, options: FileOptions, memory: float = np.inf) -> Batches:
    """Batches are small enough to work on within that much memory."""
    values = int(np.clip(memory / 500, FEWEST_VALUES, MOST_VALUES))
    if options.sheet is not None or options.layer is not None:
        raise ValueError(f"{path} has no sheets or layers. Leave out --sheet and --layer.")
    if files := _typed_files(path):
        return TypedBatches(path, files, options, values)
    if not _glance(path):
        raise ValueError(
            f"{path} is empty, or is not CSV, Parquet or .npy. Save it as one of those."
        )
    return TextBatches(path, options, values)


def _typed_files(path: Path) -> list[Piece]:
    if path.is_dir():
        return parquet_files(path)
    with path.open("rb") as file:
        start = file.read(8)
        file.seek(max(path.stat().st_size - 4, 0))
        if start.startswith(starts.PARQUET) and file.read() == starts.PARQUET:
            return parquet_files(path)
    if not start.startswith(starts.NPY):
        return []
    try:
        return [Piece(path, 0, len(np.load(path, mmap_mode="r")), None)]
    except Exception:  # NumPy raises many kinds, and the reader of whole files explains them.
        return []


def _fields(path: Path) -> Any:
    return np.load(path, mmap_mode="r").dtype.names


def _glance(path: Path) -> bytes:
    """The start of a text file, or nothing for any other kind."""
    text = next(unpacked(path, _GLANCE), b"")
    is_other = text.startswith(_OTHER_STARTS) or path.suffix.lower() in _OTHER_SUFFIXES
    if is_other or any(each.match(text) for each in (starts.JSON, *starts.UNREADABLE)):
        return b""
    return text
