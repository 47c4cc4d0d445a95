"""Write a table as an Excel workbook. Text is only ever text.

XlsxWriter makes the workbook with an empty sheet. It would spell the cells one at a time in Python,
so Polars spells them instead, a column at a time.
"""

import datetime
import io
import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

import polars as pl
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name, xl_range

MAX_ROWS = 1_048_575  # under the header
MAX_COLUMNS = 16_384
MAX_CHARACTERS = 32_767
MAX_DIGITS = 15
FIRST_DATE = datetime.date(1900, 3, 1)  # Excel has no earlier dates, or counts them wrongly.
DATE_FORMATS = {pl.Date: "yyyy-mm-dd", pl.Datetime: "yyyy-mm-dd hh:mm:ss", pl.Time: "hh:mm:ss"}
REMEDY = "Use --format csv or --format parquet."

_SHEET = "xl/worksheets/sheet1.xml"
_TEXT = ' t="inlineStr"><is><t xml:space="preserve">{}</t></is>'
_ROWS_AT_ONCE = 5000
_DAY_OF_1970, _SECONDS_A_DAY = 25_569, 86_400
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"} | {
    chr(code): f"_x{code:04X}_" for code in (*range(9), *range(11, 32), 0xFFFE, 0xFFFF)
}

Styles = dict[type, int]
"""The workbook's number for the format of each kind of date."""


def write_xlsx(cells: pl.DataFrame, header: list[str], path: Path) -> None:
    """Write columns of numbers, booleans, dates and text."""
    check_fits(cells, header)
    cells = pl.DataFrame([_storable(column).alias(str(at)) for at, column in enumerate(cells)])
    parts, styles = _empty_workbook(cells, header)
    extent = xl_range(0, 0, cells.height, cells.width - 1)
    sheet = re.sub("<dimension .*?>", f'<dimension ref="{extent}"/>', parts.pop(_SHEET))
    above, below = sheet.split("<sheetData/>")
    # The sheet waits on disk, since the archive must know beforehand whether it passes 2 GB.
    with TemporaryDirectory(prefix=".", dir=path.parent) as scratch:
        with Path(scratch, "sheet").open("w", encoding="utf-8", newline="") as file:
            file.write(f"{above}<sheetData>")
            file.writelines(_rows(pl.DataFrame([header], cells.columns, orient="row"), 1, styles))
            file.writelines(_rows(cells, 2, styles))
            file.write(f"</sheetData>{below}")
        with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            for name, text in parts.items():
                archive.writestr(name, text)
            archive.write(file.name, _SHEET)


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


def _empty_workbook(cells: pl.DataFrame, header: list[str]) -> tuple[dict[str, str], Styles]:
    """Its parts by name, with the columns' widths and formats set."""
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet("clusters")
        sheet.freeze_panes(1, 0)
        formats = {kind: book.add_format({"num_format": x}) for kind, x in DATE_FORMATS.items()}
        for place, (name, column) in enumerate(zip(header, cells, strict=True)):
            lengths = column.head(200).cast(pl.String).str.len_chars().drop_nulls()
            width = min(max(len(name), 8, *lengths), 40) + 2
            sheet.set_column(place, place, width, formats.get(column.dtype.base_type()))
    with ZipFile(file) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    return parts, {kind: each.xf_index for kind, each in formats.items()}


def _rows(cells: pl.DataFrame, first: int, styles: Styles) -> Iterator[str]:
    """As XML, numbered from `first`. A blank has no element."""
    row = pl.col("row")
    elements = [
        pl.format(f'<c r="{xl_col_to_name(at)}{{}}"{{}}</c>', row, _content(name, kind, styles))
        for at, (name, kind) in enumerate(cells.schema.items())
    ]
    whole = pl.concat_str(
        pl.format('<row r="{}">', row), *elements, pl.lit("</row>"), ignore_nulls=True
    )
    for part in cells.with_row_index("row", first).iter_slices(_ROWS_AT_ONCE):
        yield part.with_columns(row.cast(pl.String)).select(whole.str.join()).item()


def _content(name: str, kind: pl.DataType, styles: Styles) -> pl.Expr:
    """What follows a cell's address in its element."""
    cell = pl.col(name)
    if kind == pl.Boolean:
        return pl.format(' t="b"><v>{}</v>', cell.cast(pl.Int8))
    if kind.is_float():
        number = pl.format("><v>{}</v>", cell.cast(pl.Float64))
        return pl.when(cell.is_infinite()).then(pl.format(_TEXT, cell)).otherwise(number)
    if kind.is_numeric():
        return pl.format("><v>{}</v>", cell)
    if kind.base_type() in styles:
        return pl.format(f' s="{styles[kind.base_type()]}"><v>{{}}</v>', _days(cell, kind))
    # Excel reads _x0041_ as a code, unless its underscore is itself written as one.
    text = cell.cast(pl.String).str.replace_all("_x[0-9a-fA-F]{4}_", "_x005F${0}")
    return pl.format(_TEXT, text.str.replace_many(_ESCAPES))


def _days(cell: pl.Expr, kind: pl.DataType) -> pl.Expr:
    if kind == pl.Time:
        return cell.cast(pl.Int64) / 1e9 / _SECONDS_A_DAY
    return cell.dt.epoch("us") / 1e6 / _SECONDS_A_DAY + _DAY_OF_1970
