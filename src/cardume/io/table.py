"""A table as it was read: its cells untouched, and what they are as numbers."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from cardume.io.limits import check_width
from cardume.io.numbers import Reading, read_numbers, with_decimal_point
from cardume.io.options import Mark
lazy from cardume.geo.places import Places


@dataclass(frozen=True)
class Table:
    """The rows of a file or data frame."""

    cells: pl.DataFrame
    """Unique column names. Every column of a text file is text, so that nothing is lost."""
    header: list[str]
    """The names as the source spells them, which may be blank or repeat."""
    numbers: dict[str, Reading]
    """Each column that could hold numbers, read as such."""
    path: Path | None = None
    records: pl.Series | None = None
    """Each row's number on its sheet, or its line in a text file were no cell to span lines."""
    notes: list[str] = field(default_factory=list)
    """Whatever the reader decided or left out."""
    places: Places | None = None
    """The shapes that came with the rows. They are not among the cells."""
    sheet: str | None = None
    """For a workbook, the name of the sheet."""
    is_bare: bool = False
    """Whether this is an array without names, in which no column is an id."""
    positions: pl.Series | None = None
    """For part of a large file, where each row is in it. `records` are true lines."""

    @property
    def is_text(self) -> bool:
        """Whether numbers may be held as text, as in a text file or on a sheet."""
        return self.records is not None

    def position(self, row: int) -> int:
        """Among all rows of the source, from 0."""
        return row if self.positions is None else self.positions[row]

    def locate(self, row: int) -> str:
        """Name the row at a position, in words that let a person find it."""
        name = f"row {self.position(row) + 1}"
        if self.records is None:
            return f"{name} (counting from 1)"
        if self.sheet is not None:
            return f"{name} (row {self.records[row]} of sheet {self.sheet!r})"
        line = self.records[row]
        if self.positions is None:
            breaks = pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True)).sum()
            line += self.cells.head(row).select(breaks).item()
        return f"{name} (line {line} of the file)"

    def with_decimal_points(self, columns: Collection[str]) -> pl.DataFrame:
        """The cells, with any decimal commas in these columns of a text file made points."""
        return self.cells.with_columns(
            with_decimal_point(self.cells[name])
            for name in columns
            if self.is_text and self.numbers[name].decimal == ","
        )

    def with_numbers(self, columns: Collection[str]) -> pl.DataFrame:
        """The cells, with these columns of a text file as numbers."""
        return self.cells.with_columns(self._typed(name) for name in columns if self.is_text)

    def _typed(self, name: str) -> pl.Series:
        if self.cells[name].dtype != pl.String:
            return self.cells[name]
        values = self.numbers[name].values
        integers = self.cells[name].cast(pl.Int64, strict=False)
        return integers if integers.null_count() == values.null_count() else values


def typed_table(
    cells: pl.DataFrame, decimal: Mark | None, path: Path | None, places: Places | None
) -> Table:
    """The table of a source whose columns have types of their own."""
    check_width(cells.width)
    header = cells.columns
    cells.columns = unique_names(header)
    return Table(cells, header, read_numbers(cells, decimal=decimal), path, places=places)


def unique_names(header: Iterable[str]) -> list[str]:
    """Trim the names, name the blank ones by position, and number those that repeat."""
    wanted = [name.strip() or f"column_{place}" for place, name in enumerate(header, 1)]
    # Polars would take a name like ^x$ for a pattern.
    wanted = [name.lstrip("^") if name.endswith("$") else name for name in wanted]
    taken, seen, names = set(wanted), set(), []
    for name in wanted:
        names.append(unused_name(name, taken) if name in seen else name)
        seen.add(name)
        taken.add(names[-1])
    return names


def unused_name(name: str, taken: Collection[str]) -> str:
    """The first of name, name_2, name_3... that is not taken."""
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}_{number}"
    return candidate
