"""Open an Excel or OpenDocument workbook, and find the sheet that holds the table."""

import io
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from cardume.io.layout import SAMPLE_ROWS
from cardume.io.limits import MAX_GRID
from cardume.io.numbers import is_number
from cardume.io.options import FileOptions
from cardume.io.sheets import SheetRow, read_sheet, spell
from cardume.io.table import Table

FAR_CELL = "Delete any stray cell far from the table, or save the table as CSV."
LARGE_GRID = 10_000_000
LEAST_FILLED = 0.01  # of a large grid


def read_workbook(data: bytes, path: Path, options: FileOptions) -> Table:
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            if options.sheet is None:
                sheet = _only_table(book, path)
            else:
                sheet = _load(book, _named(book.sheet_names, str(options.sheet), path))
            others = [name for name in book.sheet_names if name != sheet.name]
    except PasswordError:
        raise ValueError(f"{path} has a password. Save a copy without one.") from None
    except CalamineError as error:
        if "limit exceeded" in str(error):
            raise ValueError(
                f"A sheet of {path} spans more than {MAX_GRID:,} cells, the limit. {FAR_CELL}"
            ) from None
        raise ValueError(
            f"{path} is damaged or is not a workbook ({error}). Save it again."
        ) from None
    _check_density(sheet, path)
    table = read_sheet(list(_rows(sheet)), sheet.name, path, options)
    if others and options.sheet is None:
        note = f"Read sheet {sheet.name!r}, and not {_listed(others)}. --sheet chooses another."
        return replace(table, notes=[note, *table.notes])
    return table


def _named(names: list[str], wanted: str, path: Path) -> str:
    """A name comes before a number, since sheets are often named for years."""
    choices = {str(number): name for number, name in enumerate(names, 1)}
    choices |= {name.strip().casefold(): name for name in names}
    if name := wanted if wanted in names else choices.get(wanted.strip().casefold()):
        return name
    raise ValueError(
        f"{path} has no sheet {wanted!r}. Give --sheet one of {_listed(names)}, "
        "or its number, counting from 1."
    )


def _only_table(book: CalamineWorkbook, path: Path) -> CalamineSheet:
    """The one sheet that is most like a table: filled, with numbers, and not hidden."""
    merits, best = {}, None
    for about in book.sheets_metadata:
        if about.typ != SheetTypeEnum.WorkSheet:
            continue
        sheet = _load(book, about.name)
        if sample := [cells for _, cells in islice(_rows(sheet), SAMPLE_ROWS)]:
            merit = merits[sheet.name] = (
                _has_numbers(sample),
                about.visible == SheetVisibleEnum.Visible,
            )
            best = sheet if merit == max(merits.values()) else best
    if best is None:
        raise ValueError(f"{path} is empty. Give a table with one row for each thing to group.")
    tables = [name for name, merit in merits.items() if merit == merits[best.name]]
    if len(tables) > 1:
        raise ValueError(f"{path} has several sheets: {_listed(tables)}. Choose one with --sheet.")
    return best


def _has_numbers(rows: list[list[object]]) -> bool:
    """Whether some column is mostly numbers, as none is in a sheet of notes."""
    for column in zip(*rows, strict=True):
        cells = [spell(cell) for cell in column if cell is not None]
        if sum(map(is_number, cells)) >= max(2, len(cells) / 2):
            return True
    return False


def _load(book: CalamineWorkbook, name: str) -> CalamineSheet:
    return book.get_sheet_by_name(name, load_merged_cells=False)


def _rows(sheet: CalamineSheet) -> Iterator[SheetRow]:
    """The rows that hold anything, with their numbers."""
    rows = sheet.iter_rows(preserve_errors=True, empty_as_none=True) if sheet.height else []
    empty = [None] * sheet.width
    return ((number, cells) for number, cells in enumerate(rows, 1) if cells != empty)


def _check_density(sheet: CalamineSheet, path: Path) -> None:
    """Refuse the huge and almost empty grid that one far-off cell makes."""
    size = sheet.height * sheet.width
    if size <= LARGE_GRID:
        return
    sample = [cells for _, cells in islice(_rows(sheet), SAMPLE_ROWS)]
    if (
        sum(len(cells) - cells.count(None) for cells in sample)
        < LEAST_FILLED * len(sample) * sheet.width
    ):
        raise ValueError(
            f"Sheet {sheet.name!r} of {path} spans {sheet.height:,} rows and {sheet.width:,} "
            f"columns, nearly all empty. {FAR_CELL}"
        )


def _listed(names: list[str]) -> str:
    return ", ".join(map(repr, names))
