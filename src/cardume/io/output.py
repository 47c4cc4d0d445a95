"""Write tables whole or not at all, and never over something that should be kept."""

import json
import os
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

import polars as pl
lazy from polars.io.plugins import register_io_source

from cardume.io.numbers import NUMBER
from cardume.io.staging import together as together
lazy from cardume.io.xlsx import write_xlsx

# A sign alone, or a run of dashes, is no formula.
FORMULA = r"^\s*[=+@-]+\s*[^=+@\s-]"
ZSTD_LEVEL = 1  # Higher levels take far longer, and make measurements no smaller.


def check_target(target: Path, *, inputs: Iterable[Path | None], force: bool) -> None:
    """Refuse a file that may not or cannot be written."""
    sources = [path.expanduser() for path in inputs if path]
    folders = {source.resolve() for source in sources} & set(target.resolve().parents)
    if folders and target.suffix.lower() == ".parquet":
        raise FileExistsError(f"{target} would become part of the input. Choose another folder.")
    if target.exists():
        if any(source.exists() and target.samefile(source) for source in sources):
            raise FileExistsError(
                f"{target} is the input, which is never overwritten. Write elsewhere."
            )
        if target.is_dir():
            raise IsADirectoryError(f"{target} is a folder. Move it, or choose another folder.")
        if not force:
            raise FileExistsError(
                f"{target} already exists. Pass --force to replace it, or choose another folder."
            )
    folder = next(parent for parent in target.absolute().parents if parent.exists())
    if not folder.is_dir():
        raise NotADirectoryError(f"{folder} is a file, not a folder. Choose another folder.")
    if not os.access(folder, os.W_OK | os.X_OK):
        raise PermissionError(f"You may not write in {folder}. Choose another folder.")


def write_table(
    cells: pl.DataFrame,
    header: list[str],
    path: Path,
    *,
    numeric: Collection[str] = (),
    metadata: dict[str, str] | None = None,
) -> None:
    """Write CSV, or the format that the suffix names, to a path that `together` gave.

    Columns named in `numeric` are known to hold no formulas. Only Parquet keeps `metadata`, and
    it takes the cells' own names, since those of the header may be blank or repeat.
    """
    suffix = path.suffix.lower()
    if suffix == ".xlsx":
        write_xlsx(cells.with_columns(map(_writable, cells)), header, path)
        return
    with path.open("wb") as file:
        if suffix == ".parquet":
            cells.write_parquet(file, compression_level=ZSTD_LEVEL, metadata=metadata)
        else:
            _write_csv(cells, header, file, numeric)


def write_batches(
    batches: Iterable[pl.DataFrame],
    schema: pl.Schema,
    header: list[str],
    path: Path,
    *,
    numeric: Collection[str] = (),
) -> None:
    """Do as `write_table` does for CSV or Parquet, with only a few batches in memory."""
    failures: list[BaseException] = []

    def source(*_: Any) -> Iterator[pl.DataFrame]:
        try:
            for batch in batches:
                yield pl.DataFrame({n: batch[n].cast(kind) for n, kind in schema.items()})
        except Exception as error:  # Polars would pass it on as its own.
            failures.append(error)

    with path.open("wb") as file:
        if path.suffix.lower() == ".parquet":
            table = register_io_source(source, schema=schema)
            table.sink_parquet(file, compression_level=ZSTD_LEVEL)
        else:
            for number, batch in enumerate(batches):
                _write_csv(batch, [] if number else header, file, numeric)
    if failures:
        raise failures[0]


def as_text(column: pl.Series) -> pl.Series:
    if column.dtype in (pl.String, pl.Categorical, pl.Enum):
        return column.cast(pl.String)
    return pl.Series(column.name, map(_spell, column.to_list()), dtype=pl.String)


def _write_csv(
    cells: pl.DataFrame, header: list[str], file: BinaryIO, numeric: Collection[str]
) -> None:
    """Write UTF-8 with commas."""
    names = _defused(pl.Series([name or None for name in header], dtype=pl.String))
    cells = cells.with_columns(
        _defused(_writable(column)) for column in cells if column.name not in numeric
    )
    # The header goes as a row of its own, since its names may be blank or repeat.
    if header:
        file.write(names.to_frame().transpose().write_csv(include_header=False).encode())
    file.flush()
    cells.write_csv(file, include_header=False)


def _writable(column: pl.Series) -> pl.Series:
    """The column in a form that CSV and Excel can hold."""
    kind = column.dtype
    if kind.is_numeric() or kind in (pl.Boolean, pl.Date, pl.Datetime, pl.Time, pl.Null):
        return column
    return as_text(column)


def _spell(cell: Any) -> str | None:
    if isinstance(cell, bytes):
        return cell.hex()
    if isinstance(cell, list | dict):
        return json.dumps(cell, default=_spell, ensure_ascii=False)
    return None if cell is None else str(cell)


def _defused(text: pl.Series) -> pl.Series:
    """Put an apostrophe before any text that a spreadsheet would run as a formula."""
    if text.dtype != pl.String or not (risky := text.str.contains(FORMULA)).any():
        return text
    risky &= text.cast(pl.Float64, strict=False).is_null() & ~text.str.contains(NUMBER)
    return ("'" + text).zip_with(risky, text).alias(text.name)
