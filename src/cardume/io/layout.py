"""Where the table lies in a text file: its separator, its header and its first row of data."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, pairwise
from typing import NamedTuple

from cardume.io.limits import check_width
from cardume.io.numbers import MISSING, is_number

SEPARATORS = "\t;|,"  # On a tie the rarer wins: commas also turn up in text and in numbers.
SAMPLE_ROWS = 200
SAMPLE_COLUMNS = 200


class Row(NamedTuple):
    cells: list[str]
    start: int
    """The number of lines before the row."""
    end: int

    @property
    def n_filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)


class Layout(NamedTuple):
    separator: str
    header: list[str] | None
    width: int
    skip_lines: int
    """The number of lines before the data."""
    titles: list[Row]
    unit: str
    """What messages call a row: a file has lines, and a sheet has rows."""


def find_layout(text: str, separator: str | None = None, header: bool | None = None) -> Layout:
    """Work out the layout from the start of a file, taking as given whatever is not None."""
    separator = separator or _find_separator(text)
    rows = _sample(text, separator)
    if not rows:
        raise ValueError("The file is empty. Give a table with one row for each thing to group.")
    return layout_of(rows, header, separator, unit="line")


def layout_of(rows: list[Row], header: bool | None, separator: str, unit: str) -> Layout:
    """Find the header and the data among the first rows that hold anything."""
    check_width(width := _usual_width(rows))
    first = _first_row_of_numbers(rows, width)
    names = None if header is False else _find_header(rows, first, width, bool(header), unit)
    if names is None:
        first = first if header is None else min(first, _first_full_row(rows, width))
        return Layout(separator, None, width, rows[first].start, rows[:first], unit)
    cells = rows[names].cells
    return Layout(separator, cells, len(cells), rows[names].end, rows[:names], unit)


def split_rows(text: str, separator: str, *, strict: bool = False, above: int = 0) -> Iterator[Row]:
    """Split text into rows: slower than Polars, but it counts lines and allows stray quotes."""
    # Spaces after separators are padding where they align columns or come before quotes.
    padded = separator == " " or f'{separator} "' in text
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=padded, strict=strict)
    start = above
    try:
        for cells in reader:
            yield Row(cells, start, above + reader.line_num)
            start = above + reader.line_num
    except csv.Error as error:
        raise ValueError(
            f"The row that starts on line {start + 1} has a quotation mark that is misplaced or "
            'never closed. Put the whole cell in quotes, and write "" for a quote inside it.'
        ) from error


def _sample(text: str, separator: str) -> list[Row]:
    """The first rows that hold anything."""
    rows = []
    with suppress(ValueError):  # An overlong cell: judge by the rows before it.
        for row in islice(split_rows(text, separator), SAMPLE_ROWS):
            rows.append(row)
    return [row for row in rows if any(map(str.strip, row.cells))]


def _usual_width(rows: list[Row]) -> int:
    counts = Counter(len(row.cells) for row in rows)
    return max(counts, key=lambda width: (counts[width], width))


def _find_separator(text: str) -> str:
    """The separator that cuts the rows evenly and leaves the most numbers whole."""
    lines = [row.cells[0] for row in _sample(text, "\x1f")]
    lone_numbers = all(is_number(line) or line.lower() in MISSING for line in lines[1:])
    if lines[1:] and lone_numbers and set(lines[0]).isdisjoint(SEPARATORS):
        # One column, in which any comma is part of a number.
        return ";" if any("," in line for line in lines) else ","
    merits = {separator: _merit(_sample(text, separator)) for separator in SEPARATORS}
    best = max(merits, key=merits.__getitem__)
    if any(merits[best]):
        return best
    return " " if _merit(_sample(text, " "))[0] else ","


def _merit(rows: list[Row]) -> tuple[int, int]:
    if not rows or (width := _usual_width(rows)) == 1:
        return 0, 0
    even = [row for row in rows if len(row.cells) == width]
    numbers = (
        cell.strip() for row in even for cell in row.cells[:SAMPLE_COLUMNS] if is_number(cell)
    )
    return sum(map(len, numbers)), len(even)


def _first_full_row(rows: list[Row], width: int) -> int:
    full = (place for place, row in enumerate(rows) if 2 * row.n_filled > width)
    return next(full, 0)


def _first_row_of_numbers(rows: list[Row], width: int) -> int:
    """The first row with numbers where the later rows have them."""
    later = [row.cells for row in rows if len(row.cells) == width]
    later = later[len(later) // 2 :]
    numeric = [c for c in range(width) if 2 * sum(is_number(row[c]) for row in later) >= len(later)]
    for place, row in enumerate(rows):
        cells = [row.cells[c].strip().lower() for c in numeric if c < len(row.cells)]
        if 2 * sum(is_number(cell) or cell in MISSING - {""} for cell in cells) > len(numeric):
            return place
    return len(rows)


def _find_header(rows: list[Row], first: int, width: int, required: bool, unit: str) -> int | None:
    """The row of column names, which titles may precede; None if there is none."""
    most = max((row.n_filled for row in rows[:first]), default=0)
    fullest = [place for place in range(first) if rows[place].n_filled == most]
    if first == len(rows):
        return fullest[0]
    if fullest:
        # An empty line parts a title from the table. Otherwise prefer the earliest row: a title
        # taken for the header ends in an error, but a row of data taken for it would be lost.
        gaps = [place for place in fullest[1:] if rows[place].start > rows[place - 1].end]
        place = gaps[-1] if gaps else fullest[0]
        names_a_later_column = any(cell.strip() for cell in rows[place].cells[1:])
        if width == 1 or (names_a_later_column and 2 * most >= rows[first].n_filled):
            return place
    return first if required or _numbers_are_names(rows[first:], unit) else None


def _numbers_are_names(rows: list[Row], unit: str) -> bool:
    """Whether a first row of numbers is a header, such as country,2019,2020."""
    first, *rest = ([cell.strip() for cell in row.cells if is_number(cell)] for row in rows)
    if _are_years(first) and not any(map(_are_years, rest)):
        return True
    counts_from_zero = len(first) > 1 and first == [str(n) for n in range(len(first))]
    if counts_from_zero and not rows[0].cells[0]:
        return True  # pandas, with its index and default names
    alone_in_rising = len(first) > 3 and _rise(first) and not any(map(_rise, rest))
    whole_numbers_follow = all(cell.isdigit() for row in rest for cell in row)
    if alone_in_rising or (counts_from_zero and not whole_numbers_follow):
        raise ValueError(
            f"{unit.title()} {rows[0].start + 1} ({', '.join(first[:4])}...) could be column names "
            "or data. Pass --header if it holds names, or --no-header if it holds data."
        )
    return False


def _are_years(cells: list[str]) -> bool:
    years = all(re.fullmatch(r"(18|19|20)\d\d", cell) for cell in cells)
    return years and len(cells) > 1 and (_rise(cells) or _rise(cells[::-1]))


def _rise(cells: list[str]) -> bool:
    if not all(re.fullmatch(r"[0-9]+(\.[0-9]+)?", cell) for cell in cells):
        return False
    return all(float(a) < float(b) for a, b in pairwise(cells))
