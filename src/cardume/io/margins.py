"""What is not data in a text file or a sheet: empty rows and columns, footnotes and totals."""

import math
import re
from collections.abc import Callable, Iterable
from itertools import chain
from typing import NamedTuple

import polars as pl

from cardume.io.layout import Layout
from cardume.io.numbers import MISSING, Mark, is_number, read_numbers
from cardume.io.table import unique_names

TOTAL = re.compile(
    r"(?i)^\s*(grand |sub-?)?(totals?|totais|totale|totaal|sum|soma|suma|summe|gesamt|insgesamt"
    r"|mean|average|média)( geral| general| général)?\s*:?\s*$"
)
FOOTNOTE = re.compile(
    r"(?i)\s*([#*©]\D|```|(sources?|notes?|fonte|notas?|fuente|quelle)\b|\(?\d+ rows)"
)
MAX_FOOTNOTES = 20
ENOUGH_COLUMNS = 40  # to recognize a row of sums by
SURE_ODDS = 200  # against sums that match by chance


class Cut(NamedTuple):
    """A table without its margins."""

    cells: pl.DataFrame
    header: list[str]
    records: pl.Series
    """The line that each row came from."""
    columns: list[int]
    """The position that each column came from."""
    notes: list[str]


class Middle(NamedTuple):
    """The rows of a long file that are not at hand. They are read only if totals are in doubt."""

    rows: int = 0
    filled: frozenset[int] = frozenset()
    """The columns that are in use."""
    parts: Callable[[], Iterable[pl.DataFrame]] = tuple

    def sums(self, names: list[str], decimal: Mark | None) -> dict[str, tuple[float, int]]:
        """Each column's sum, and how many numbers it has."""
        sums = dict.fromkeys(names, (0.0, 0))
        for part in self.parts():
            for name, read in read_numbers(part.select(names), decimal=decimal).items():
                sums[name] = (
                    sums[name][0] + float(read.values.sum()),
                    sums[name][1] + read.n_numbers,
                )
        return sums


NO_MIDDLE = Middle()


def cut_table(
    cells: pl.DataFrame,
    records: pl.Series,
    layout: Layout,
    decimal: Mark | None,
    totals: bool | None,
    middle: Middle = NO_MIDDLE,
) -> Cut:
    """Cut the table out of the text below the header, and name its columns."""
    cells, records, notes = _trim_rows(cells, records, layout, decimal, totals, middle)
    names = layout.header or [""] * layout.width
    # Spreadsheets save stray separators for cells that were once in use.
    kept = [
        c
        for c, name in enumerate(names)
        if name.strip() or c in middle.filled or _holds_text(cells.to_series(c))
    ]
    cells, names = cells[:, kept], [names[c] for c in kept]
    cells.columns = unique_names(names)
    header = names if layout.header else cells.columns
    return Cut(cells, header, records, kept, _describe(layout) + notes)


def _holds_text(column: pl.Series) -> bool:
    return (column.str.strip_chars() != "").any()


def _describe(layout: Layout) -> list[str]:
    notes = []
    if layout.titles:
        title = layout.separator.join(filter(None, layout.titles[0].cells))
        notes.append(f"Left out the text above the table, from {title[:60]!r} on.")
    if layout.header is None:
        notes.append(
            f"{layout.unit.title()} {layout.skip_lines + 1} was read as data, so the columns are "
            "named column_1, column_2 and so on. If it holds their names, pass --header."
        )
    return notes


def _trim_rows(
    cells: pl.DataFrame,
    records: pl.Series,
    layout: Layout,
    decimal: Mark | None,
    totals: bool | None,
    middle: Middle,
) -> tuple[pl.DataFrame, pl.Series, list[str]]:
    """Return the rows of data, the line of each, and a note on whatever else was there."""
    notes = []
    empty = empty_rows(cells)
    if empty.any():
        cells, records = cells.filter(~empty), records.filter(~empty)
    if has_units := _is_units(cells):
        notes.append(f"Left out {layout.unit} {records[0]}, which holds the columns' units.")
        cells, records = cells.tail(-1), records.tail(-1)
    if n_footnotes := _count_footnotes(cells, records):
        footnote = "".join(filter(None, cells.row(-n_footnotes)))
        notes.append(f"Left out the text under the table, from {footnote[:60]!r} on.")
        cells, records = cells.head(-n_footnotes), records.head(-n_footnotes)
    # In a table of one column an empty row may be a missing value, so it is worth a word.
    count = records.len() + middle.rows
    if inside := count and records[-1] - layout.skip_lines - has_units - count:
        notes.append(f"Left out {inside:,} empty row{'s' * (inside > 1)}.")

    def is_totals(place: int, others: pl.DataFrame) -> bool:
        if totals is False or cells.height <= 2:
            return False
        reason, is_sure = _why_totals(cells[place], others, decimal, middle)
        if reason and not (is_sure or totals):
            raise ValueError(
                f"{layout.unit.title()} {records[place]} may be a row of totals, since {reason}, "
                "or may be data. Pass --totals to leave it out, or --no-totals to keep it."
            )
        if reason:
            notes.append(f"Left out {layout.unit} {records[place]}, a row of totals: {reason}.")
        return bool(reason)

    while is_totals(-1, cells.head(-1)):
        cells, records = cells.head(-1), records.head(-1)
    if is_totals(0, cells.tail(-1)):
        cells, records = cells.tail(-1), records.tail(-1)
    return cells, records, notes


def empty_rows(cells: pl.DataFrame) -> pl.Series:
    empty = pl.repeat(True, cells.height, eager=True)
    for column in cells.iter_columns():
        empty &= column.str.strip_chars().fill_null("") == ""
        if not empty.any():
            break
    return empty


def _is_units(cells: pl.DataFrame) -> bool:
    """Whether the first row has only words such as kg and cm, and only above numbers."""
    if cells.height < 3:
        return False
    above = [(cell, below) for cell, below in zip(*cells.head(2).rows(), strict=True) if cell]
    words = {cell.strip().lower() for cell, _ in above} - MISSING
    # One word alone, or repeated, may be a stray among the data.
    return len(words) > 1 and all(is_number(b or "") and not is_number(a) for a, b in above)


def _count_footnotes(cells: pl.DataFrame, records: pl.Series) -> int:
    """How many last rows are lone text that is set apart, or that opens as a footnote does."""
    count = 0
    for back in range(1, min(cells.height, MAX_FOOTNOTES + 1)):
        first, *rest = (cell or "" for cell in cells.row(-back))
        if is_number(first) or any(map(is_number, rest)) or 2 * sum(map(bool, rest)) > len(rest):
            break
        set_apart = records[-back] - records[-back - 1] > 1 and not _spaced_out(records)
        if FOOTNOTE.match(first) or (set_apart and rest):
            count = back
    return count


def _spaced_out(records: pl.Series) -> bool:
    """Whether empty rows are so common that one means nothing."""
    return 2 * (records.diff() > 1).sum() > len(records)


def _why_totals(
    row: pl.DataFrame, others: pl.DataFrame, decimal: Mark | None, middle: Middle
) -> tuple[str, bool]:
    """Say why a row looks like totals, if it does, and whether that is beyond doubt."""
    cells = row.row(0, named=True)
    texts = ((name, cell) for name, cell in cells.items() if cell and not is_number(cell))
    name, label = next(texts, ("", ""))
    names = [name for name, cell in cells.items() if cell and is_number(cell)]
    figures = pl.concat([row, others]).select(names[:: len(names) // ENOUGH_COLUMNS + 1])

    def anywhere(holds: Callable[[pl.DataFrame], bool]) -> bool:
        return any(map(holds, chain([others], middle.parts())))

    def has_gap(name: str) -> bool:
        return not cells[name] and not anywhere(lambda part: part[name].has_nulls())

    # A label that other rows share is a category, as in men, women, total.
    if TOTAL.match(label) and not anywhere(lambda part: (part[name] == label).any()):
        is_sure = _has_sum_or_mean(figures, decimal, middle) or any(map(has_gap, cells))
        return f"it is labelled {label!r}", is_sure
    if odds := _odds_of_sums(figures, decimal, middle):
        return "it is the sum of the other rows", odds >= SURE_ODDS or any(map(has_gap, cells))
    return "", False


def _has_sum_or_mean(figures: pl.DataFrame, decimal: Mark | None, middle: Middle) -> bool:
    """Whether the first row sums or averages the others in any column, to three digits."""
    more = middle.sums(figures.columns, decimal)
    for name, read in read_numbers(figures, decimal=decimal).items():
        total, parts = read.values[0], read.values[1:].drop_nulls()
        whole, count = float(parts.sum()) + more[name][0], len(parts) + more[name][1]
        matches = (math.isclose(total or 0, whole / by, rel_tol=2e-3) for by in (1, count or 1))
        if total and parts.n_unique() > 1 and any(matches):
            return True
    return False


def _odds_of_sums(figures: pl.DataFrame, decimal: Mark | None, middle: Middle) -> float:
    """Roughly, the odds against the first row summing the others by chance; 0 if it does not.

    Rates never add up, so a third of the columns is enough.
    """
    if figures.width < 2:
        return 0
    sample = read_numbers(figures.head(51), decimal=decimal)
    filled = {name: read.values for name, read in sample.items() if read.values[0]}
    needed = max(2, len(filled) / 3)
    # A sum stands out from the first rows, and few other rows do: that spares reading the rest.
    largest = [name for name, values in filled.items() if values.abs().arg_max() == 0]
    if len(largest) < needed:
        return 0
    odds, more = [], middle.sums(largest, decimal)
    for name, read in read_numbers(figures[largest], decimal=decimal).items():
        total, parts = read.values[0], read.values[1:]
        whole = float(parts.sum()) + more[name][0]
        if total and (parts != 0).sum() > 2 and math.isclose(total, whole, rel_tol=1e-4):
            odds.append(abs(total) if total.is_integer() else SURE_ODDS)
    return math.prod(odds) if len(odds) >= needed else 0
