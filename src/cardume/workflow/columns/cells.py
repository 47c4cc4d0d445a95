"""Make sure that a column holds nothing but numbers, or point to the cell at fault."""

import math

import polars as pl

from cardume.io.table import Table
from cardume.workflow.arithmetic.arrays import Floats


def checked_amounts(table: Table, name: str, option: str) -> Floats:
    """A column of sizes or weights."""
    amounts = checked(table, name, option)
    if len(rows := (amounts < 0).arg_true()):
        raise ValueError(
            f"Column {name!r} has {amounts[rows[0]]:g} in {table.locate(rows[0])}, but a "
            f"{option.lstrip('-').removesuffix('s')} cannot be negative. "
            f"Correct it, or choose another column with {option}."
        )
    return amounts.to_numpy()


def checked(
    table: Table, name: str, option: str | None = "--columns", *, allow_blanks: bool = False
) -> pl.Series:
    """The column's numbers, or an error that gives the first cell at fault."""
    cells, reading = table.cells[name], table.numbers.get(name)
    otherwise = f", or choose other columns with {option}" if option else ""
    if reading is None:
        raise ValueError(
            f"Column {name!r} is of type {cells.dtype.base_type()}, not numbers. "
            f"Convert it{otherwise}."
        )

    def fault(rows: pl.Series, what: str, remedy: str) -> ValueError:
        least = "" if table.positions is None else "at least "
        more = f", and {least}{len(rows) - 1:,} more like it" if len(rows) > 1 else ""
        return ValueError(
            f"Column {name!r} has {what} in {table.locate(rows[0])}{more}. {remedy}{otherwise}."
        )

    if len(rows := reading.words):
        what = f"{cells[rows[0]][:60]!r}, which is not a number"
        if option != "--columns":
            raise fault(rows, what + ",", "Correct it")
        if not reading.is_numeric:
            raise fault(rows, what + ",", "Only numbers can be measured: name it in --categories")
        if rows[0] == 0 and table.is_text and name.startswith("column_"):
            raise fault(rows, what + ",", "Correct it, pass --header if that line holds names")
        raise fault(
            rows,
            what + " like the others,",
            "Correct it, pass --id or --categories if these are codes",
        )
    if reading.doubt is not None:
        raise ValueError(
            f"Column {name!r} has {cells[reading.doubt]!r} in {table.locate(reading.doubt)}, and "
            "nothing in the table says whether that mark is for decimals or for thousands. "
            "Name the decimal mark with --decimal '.' or --decimal ','."
        )
    if reading.values.has_nulls() and not (allow_blanks and reading.n_numbers):
        rows = reading.values.is_null().arg_true()
        cell = cells[rows[0]]
        what = f"a blank ({cell!r})" if isinstance(cell, str) and cell.strip() else "a blank"
        raise fault(rows, what, "Fill in or remove such rows")
    if {reading.values.min(), reading.values.max()} & {-math.inf, math.inf}:
        rows = reading.values.is_infinite().arg_true()
        raise fault(rows, "an infinite value", "Correct or remove such rows")
    return reading.values
