"""Make a table of a sheet's cells, by the same rules as for a text file."""

import datetime
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

import polars as pl
from python_calamine import CellError

from cardume.io.layout import SAMPLE_ROWS, Row, layout_of
from cardume.io.margins import cut_table
from cardume.io.numbers import Reading, read_numbers
from cardume.io.options import FileOptions, Mark
from cardume.io.table import Table

SheetRow = tuple[int, list[Any]]
"""A row's number on the sheet, and its cells."""

NUMBERS = {int, float}
EXPONENTS = 1e16, 1e21  # Python gives these an exponent, though they may be ids.


def read_sheet(rows: list[SheetRow], sheet: str, path: Path, options: FileOptions) -> Table:
    """Read the rows that hold anything. A column keeps its type if its cells share one."""
    columns = zip(*(cells for _, cells in rows), strict=True)
    filled = [column for column in columns if column.count(None) < len(rows)]
    sample = [
        Row([spell(column[place]) for column in filled], number - 1, number)
        for place, (number, _) in enumerate(rows[:SAMPLE_ROWS])
    ]
    if not (sample := [row for row in sample if row.n_filled]):
        raise ValueError(f"Sheet {sheet!r} of {path} is empty. Choose another with --sheet.")
    layout = layout_of(sample, options.header, " ", unit="row")
    first = sum(number <= layout.skip_lines for number, _ in rows[:SAMPLE_ROWS])
    records = pl.Series([number for number, _ in rows[first:]], dtype=pl.Int64)
    text = pl.DataFrame({str(c): _spelled(column[first:]) for c, column in enumerate(filled)})
    # The sheet's own numbers are spelled with points, whatever --decimal says of its text.
    cut = cut_table(text, records, layout, None, options.totals)

    places = (records.search_sorted(cut.records) + first).to_list()
    values = {
        name: [filled[c][place] for place in places]
        for name, c in zip(cut.cells.columns, cut.columns, strict=True)
    }
    cells, numbers = _typed(cut.cells, values, options.decimal)
    return Table(cells, cut.header, numbers, path, cut.records, cut.notes, sheet=sheet)


def spell(cell: Any) -> str:
    """A cell as text, with every digit of a number and no others."""
    if isinstance(cell, float):
        is_long = EXPONENTS[0] <= abs(cell) < EXPONENTS[1]
        return f"{Decimal(repr(cell)):f}" if is_long else repr(cell).removesuffix(".0")
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, CellError):
        return cell.value
    return "" if cell is None else str(cell)


def _kinds(cells: Sequence[Any]) -> set[type]:
    return set(map(type, cells)) - {type(None)}


def _spelled(cells: Sequence[Any]) -> pl.Series:
    if _kinds(cells) == {float}:
        numbers = pl.Series(cells, dtype=pl.Float64)
        if not (abs(numbers.to_numpy()) >= EXPONENTS[0]).any():
            return numbers.cast(pl.String).str.strip_suffix(".0")
    return pl.Series([spell(cell) or None for cell in cells], dtype=pl.String)


def _typed(
    text: pl.DataFrame, values: dict[str, list[Any]], decimal: Mark | None
) -> tuple[pl.DataFrame, dict[str, Reading]]:
    """The cells in their own types, and what they are as numbers."""
    shared = (_of_one_type(column, values[column.name]) for column in text)
    typed = pl.DataFrame([column for column in shared if column is not None])
    numbers, typed_names = read_numbers(typed), set(typed.columns)
    # Only text has a decimal mark to settle: the sheet's own numbers say nothing about it.
    is_number = {
        name: pl.Series([type(cell) in NUMBERS for cell in values[name]], dtype=pl.Boolean)
        for name in values
        if name not in typed_names
    }
    words = pl.DataFrame([text[name].set(mask, None) for name, mask in is_number.items()])
    for name, read in read_numbers(words, decimal=decimal, points_are_usual=False).items():
        if is_number[name].any():
            respelled = text[name].str.replace(".", read.decimal, literal=True)
            text = text.with_columns(respelled.zip_with(is_number[name], text[name]))
            read = read_numbers(text[[name]], decimal=read.decimal)[name]._replace(doubt=read.doubt)
        numbers[name] = read
    return text.with_columns(*typed), {name: numbers[name] for name in values if name in numbers}


def _of_one_type(text: pl.Series, cells: list[Any]) -> pl.Series | None:
    """The column as numbers, booleans, dates or times, if that is all it holds."""
    kinds = _kinds(cells)
    if kinds and kinds <= NUMBERS:
        whole = text.cast(pl.Int64, strict=False)
        return whole if whole.null_count() == text.null_count() else text.cast(pl.Float64)
    if kinds == {datetime.date, datetime.datetime}:  # Midnight comes as a bare date.
        cells = [cell and datetime.datetime.fromisoformat(cell.isoformat()) for cell in cells]
    elif len(kinds) != 1 or kinds & {str, CellError}:
        return None
    return pl.Series(text.name, cells)
