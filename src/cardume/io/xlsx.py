"""Write a table as an Excel workbook, a row at a time. Text is only ever text."""

import datetime
import io
import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

MAX_ROWS = 1_048_575  # under the header
MAX_COLUMNS = 16_384
MAX_CHARACTERS = 32_767
MAX_DIGITS = 15
FIRST_DATE = datetime.date(1900, 3, 1)  # Excel has no earlier dates, or counts them wrongly.
DATE_FORMATS = {pl.Date: "yyyy-mm-dd", pl.Datetime: "yyyy-mm-dd hh:mm:ss", pl.Time: "hh:mm:ss"}
REMEDY = "Use --format csv or --format parquet."

Writer = Callable[[int, int, Any], object]


class _Exact(float):
    """XlsxWriter spells numbers with 16 digits, and some need 17."""

    def __format__(self, _: str) -> str:
        return float.__repr__(self)


class _Buffer(io.BytesIO):
    def close(self) -> None:
        """Stay open: after a failure, XlsxWriter's archive writes here as it is collected."""


def write_xlsx(cells: pl.DataFrame, header: list[str], path: Path) -> None:
    """Write columns of numbers, booleans, dates and text."""
    check_fits(cells, header)
    cells = pl.DataFrame([_storable(column) for column in cells])
    file = _Buffer()  # Rows wait on disk; only the compressed file is held in memory.
    with TemporaryDirectory(prefix=".", dir=path.parent) as scratch:
        book = Workbook(file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        sheet = book.add_worksheet("clusters")
        try:
            _fill(book, sheet, cells, header)
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None
        finally:
            sheet.row_data_fh.close()
    path.write_bytes(file.getbuffer())


def check_fits(cells: pl.DataFrame, header: list[str]) -> None:
    """Refuse a table that Excel would cut short."""
    for size, limit, kind in (
        (cells.height, MAX_ROWS, "rows"),
        (cells.width, MAX_COLUMNS, "columns"),
    ):
        if size > limit:
            raise ValueError(f"The table has {size:,} {kind}, and Excel holds {limit:,}. {REMEDY}")
    for name, column in zip(header, cells, strict=True):
        is_text = column.dtype == pl.String
        rows = (column.str.len_chars() > MAX_CHARACTERS).arg_true().to_list() if is_text else []
        if len(rows) or len(name) > MAX_CHARACTERS:
            place = f"Row {rows[0] + 1}" if len(rows) else "The name"
            raise ValueError(
                f"{place} of column {name[:60]!r} is longer than the {MAX_CHARACTERS:,} "
                f"characters that Excel holds in a cell. {REMEDY}"
            )


def _storable(column: pl.Series) -> pl.Series:
    """The column, as text if Excel would change its values."""
    kind = column.dtype
    if kind.is_float():
        return column.fill_nan(None)
    if kind.is_integer() or kind.is_decimal():
        digits = column.cast(pl.String).str.count_matches("[0-9]")
        is_lossy = (digits > MAX_DIGITS).any()
    elif kind in (pl.Date, pl.Datetime):
        is_lossy = getattr(kind, "time_zone", None) or (column.cast(pl.Date) < FIRST_DATE).any()
    else:
        return column
    return column.cast(pl.String) if is_lossy else column


def _fill(book: Workbook, sheet: Any, cells: pl.DataFrame, header: list[str]) -> None:
    sheet.freeze_panes(1, 0)
    for place, (name, column) in enumerate(zip(header, cells, strict=True)):
        lengths = column.head(200).cast(pl.String).str.len_chars().drop_nulls()
        sheet.set_column(place, place, min(max(len(name), 8, *lengths), 40) + 2)
        _write_text(sheet, 0, place, name)
    writers = [_writer(book, sheet, kind) for kind in cells.dtypes]
    for row, values in enumerate(cells.iter_rows(), 1):
        for place, value in enumerate(values):
            if value is not None:
                writers[place](row, place, value)


def _writer(book: Workbook, sheet: Any, kind: pl.DataType) -> Writer:
    if kind.is_integer():
        return sheet.write_number
    if kind.is_numeric():
        return partial(_write_float, sheet)
    if kind == pl.Boolean:
        return sheet.write_boolean
    if pattern := DATE_FORMATS.get(kind.base_type()):
        style = book.add_format({"num_format": pattern})
        return lambda row, place, value: sheet.write_datetime(row, place, value, style)
    return partial(_write_text, sheet)


def _write_float(sheet: Any, row: int, place: int, value: float) -> None:
    if math.isinf(value):
        sheet.write_string(row, place, str(value))
    else:
        sheet.write_number(row, place, _Exact(value))


def _write_text(sheet: Any, row: int, place: int, text: str) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own markup, and copy it unescaped.
        sheet.write_rich_string(row, place, *text[:2], text[2:])
    else:
        sheet.write_string(row, place, text)
