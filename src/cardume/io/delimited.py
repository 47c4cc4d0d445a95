"""CSV and its relatives, as people and spreadsheets save them."""

import codecs
from pathlib import Path

import charset_normalizer
import polars as pl

from cardume.io.layout import SAMPLE_ROWS, Layout, find_layout, split_rows
from cardume.io.margins import cut_table
from cardume.io.numbers import read_numbers
from cardume.io.options import FileOptions
from cardume.io.table import Table

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


def read_delimited(data: bytes, path: Path | None, options: FileOptions) -> Table:
    """Read the bytes of a text file, working out whatever the options leave as None."""
    decimal = options.decimal
    data = _with_plain_newlines(as_utf8(data, options.encoding).removeprefix(codecs.BOM_UTF8))
    layout = layout_from(data, options)
    cells = split_cells(data, layout)
    records = pl.int_range(1, cells.height + 1, eager=True) + layout.skip_lines
    cut = cut_table(cells, records, layout, decimal, options.totals)
    numbers = read_numbers(cut.cells, decimal=decimal, points_are_usual=layout.separator in ", ")
    return Table(cut.cells, cut.header, numbers, path, cut.records, cut.notes)


def layout_from(data: bytes, options: FileOptions) -> Layout:
    """Of a file that starts with this UTF-8."""
    if (separator := options.separator) is not None:
        separator = SEPARATOR_NAMES.get(separator.lower(), separator)
        if len(separator) != 1 or not separator.isascii() or separator in '"\r\n':
            raise ValueError(f"--separator is {separator!r}; give one character, 'tab' or 'space'.")
    return find_layout(data[: after_lines(data, SAMPLE_ROWS)].decode(), separator, options.header)


def as_utf8(data: bytes, encoding: str | None) -> bytes:
    if encoding:
        try:
            return data.decode(encoding).encode()
        except LookupError:
            raise ValueError(f"--encoding {encoding!r} is unknown; try one like cp1250.") from None
        except UnicodeError as error:
            raise ValueError(f"The file is not {encoding}: {error}. Change --encoding.") from None
    # A price list has so many symbols that it would count as noise, or read better as cp1252.
    texts = charset_normalizer.from_bytes(data, threshold=1.5, cp_isolation=_ENCODINGS)
    text = next((each for each in texts if each.encoding == "utf_8"), texts.best())
    if text is None:
        raise ValueError(
            "The file does not look like text in UTF-8, UTF-16 or Windows-1252. "
            "Name its encoding with --encoding, or save it as CSV in UTF-8."
        )
    return data if text.encoding == "utf_8" else str(text).encode()


def _with_plain_newlines(data: bytes) -> bytes:
    """Mend the line endings that Polars does not know: old Macs', and doubled returns."""
    end = data.find(b"\n")
    if end == -1 or end == len(data) - 1:
        return data.replace(b"\r", b"\n")
    return data.replace(b"\r\r\n", b"\n") if data.endswith(b"\r\r", 0, end) else data


def after_lines(data: bytes, count: int) -> int:
    """The offset at which that many lines end."""
    offset = 0
    for _ in range(count):
        offset = data.find(b"\n", offset) + 1 or len(data)
    return offset


def split_cells(data: bytes, layout: Layout, above: int = 0) -> pl.DataFrame:
    """Every row below the header, as text. `above` counts the file's lines before this data."""
    schema = {str(column): pl.String for column in range(layout.width)}
    if layout.separator != " ":
        try:
            return pl.read_csv(
                data,
                has_header=False,
                separator=layout.separator,
                skip_lines=layout.skip_lines,
                schema=schema,
            )
        except pl.exceptions.PolarsError:
            pass  # Polars cannot say which line is irregular, nor whether that matters.
    return pl.DataFrame(_split_irregular(data, layout, above), schema, orient="row")


def _split_irregular(data: bytes, layout: Layout, above: int) -> list[list[str | None]]:
    text, above = data[after_lines(data, layout.skip_lines) :].decode(), above + layout.skip_lines
    rows = []
    for cells, start, _ in split_rows(text, layout.separator, strict=True, above=above):
        if any(cell.strip() for cell in cells[layout.width :]):
            raise ValueError(
                f"Line {start + 1} has {len(cells)} cells, but the table has {layout.width} "
                f"columns. Put quotes around any cell that holds {layout.separator!r}, give "
                "every column a name, or name the right separator with --separator."
            )
        cells += [""] * (layout.width - len(cells))
        rows.append([cell or None for cell in cells[: layout.width]])
    return rows
