"""Rows of a text file that are not data: empty rows, footnotes and totals."""

import math
import re

import polars as pl

from cardume.io.numbers import Mark, is_number, read_numbers

TOTAL = re.compile(
    r"(?i)^\s*(grand |sub-?)?(totals?|totais|totale|totaal|sum|soma|suma|summe|gesamt|insgesamt"
    r"|mean|average|média)( geral| general| général)?\s*:?\s*$"
)
FOOTNOTE = re.compile(
    r"(?i)\s*([#*©]\D|(sources?|notes?|fonte|notas?|fuente|quelle)\b|\(?\d+ rows)"
)
MAX_FOOTNOTES = 20
ENOUGH_COLUMNS = 40  # to recognize a row of sums by


def trim_margins(
    cells: pl.DataFrame, first_line: int, decimal: Mark | None
) -> tuple[pl.DataFrame, pl.Series, list[str]]:
    """Return the rows of data, the line of each, and a note on whatever else was there."""
    records = pl.int_range(first_line, first_line + cells.height, eager=True)
    notes = []
    empty = _empty_rows(cells)
    if empty.any():
        cells, records = cells.filter(~empty), records.filter(~empty)
        # In a table of one column an empty row may be a missing value, so it is worth a word.
        if inside := records.len() and records[-1] - first_line + 1 - records.len():
            notes.append(f"Left out {inside} empty row{'s' * (inside > 1)}.")
    if n_footnotes := _count_footnotes(cells, records):
        footnote = "".join(filter(None, cells.row(-n_footnotes)))
        notes.append(f"Left out the text under the table, from {footnote[:60]!r} on.")
        cells, records = cells.head(-n_footnotes), records.head(-n_footnotes)
    while cells.height > 2 and (reason := _why_totals(cells.tail(1), cells.head(-1), decimal)):
        notes.append(f"Left out line {records[-1]}, a row of totals: {reason}.")
        cells, records = cells.head(-1), records.head(-1)
    if cells.height > 2 and (reason := _why_totals(cells.head(1), cells.tail(-1), decimal)):
        notes.append(f"Left out line {records[0]}, a row of totals: {reason}.")
        cells, records = cells.tail(-1), records.tail(-1)
    return cells, records, notes


def _empty_rows(cells: pl.DataFrame) -> pl.Series:
    empty = pl.repeat(True, cells.height, eager=True)
    for column in cells.iter_columns():
        empty &= column.str.strip_chars().fill_null("") == ""
        if not empty.any():
            break
    return empty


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


def _why_totals(row: pl.DataFrame, others: pl.DataFrame, decimal: Mark | None) -> str | None:
    texts = ((name, cell) for name, cell in row.row(0, named=True).items() if cell)
    name, label = next(((name, cell) for name, cell in texts if not is_number(cell)), ("", ""))
    # A label that other rows share is a category, as in men, women, total.
    if TOTAL.match(label) and not (others[name] == label).any():
        return f"it is labelled {label!r}"
    return "it is the sum of the other rows" if _is_sum(row, others, decimal) else None


def _is_sum(row: pl.DataFrame, others: pl.DataFrame, decimal: Mark | None) -> bool:
    """Whether the row sums the others in too many columns for chance. Rates never add up."""
    names = [name for name, cell in row.row(0, named=True).items() if cell and is_number(cell)]
    if len(names) < 2:
        return False
    names = names[:: len(names) // ENOUGH_COLUMNS + 1]
    sample = read_numbers(pl.concat([row, others.head(50)])[names], decimal=decimal)
    filled = {name: read.values for name, read in sample.items() if read.values[0]}
    needed = max(2, len(filled) / 3)
    # A sum stands out from the first rows, and few other rows do: that spares reading the rest.
    largest = [name for name, values in filled.items() if values.abs().arg_max() == 0]
    if len(largest) < needed:
        return False
    n_sums = 0
    for read in read_numbers(pl.concat([row, others])[largest], decimal=decimal).values():
        total, parts = read.values[0], read.values[1:]
        if total and (parts != 0).sum() > 2:
            n_sums += math.isclose(total, parts.sum(), rel_tol=1e-4)
    return n_sums >= needed
