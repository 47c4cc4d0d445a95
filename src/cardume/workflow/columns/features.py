"""The quantities that are clustered, and how each is read from a table's columns."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

import polars as pl

from cardume.io.table import Table
from cardume.workflow.columns.cells import checked
from cardume.workflow.columns.names import find_columns

Transform = Literal["log", "asinh"]


class Feature(NamedTuple):
    """A column as it is, as a percentage of `denominator`, or as 1 where it holds `level`."""

    name: str
    column: str
    denominator: str | None = None
    level: str | None = None
    transform: Transform | None = None
    offset: float = 0.0
    spread: float = 1.0
    """After the transform, scaled = (value - offset) / spread."""
    weight: float = 1.0
    """The factor on its squared differences."""


def inputs_of(features: Sequence[Feature]) -> list[str]:
    names = (name for each in features for name in (each.column, each.denominator))
    return [name for name in dict.fromkeys(names) if name is not None]


def read_features(table: Table, features: Sequence[Feature]) -> pl.DataFrame:
    """Each feature in readable units, with null for blanks."""
    found = find_columns(table, inputs_of(features))
    levels: dict[str, list[str]] = {}
    for each in features:
        if each.level is not None:
            levels.setdefault(each.column, []).append(each.level)
    classes = {
        column: _as_levels(read_classes(table, found[column]), seen)
        for column, seen in levels.items()
    }
    values = {}
    for each in features:
        if each.level is not None:
            values[each.name] = (classes[each.column] == each.level).cast(pl.Float64)
            continue
        numbers = _numbers(table, found[each.column])
        if each.denominator is not None:
            numbers = _percentages(table, numbers, found[each.denominator])
        if each.transform == "log" and len(rows := (numbers <= 0).arg_true()):
            raise ValueError(
                f"Column {each.column!r} has {numbers[rows[0]]:g} in {table.locate(rows[0])}, "
                "but --log needs values above 0. Correct it, or fit with --asinh, which is alike "
                "and takes any value."
            )
        values[each.name] = numbers
    return pl.DataFrame(values)


def read_classes(table: Table, name: str) -> pl.Series:
    """A column as text, spelled alike whatever kind of file it came from. Blanks are null."""
    cells, reading = table.cells[name], table.numbers.get(name)
    if cells.dtype.is_nested() or cells.dtype in (pl.Binary, pl.Object):
        raise ValueError(f"Column {name!r} is of type {cells.dtype}. Give categories as text.")
    text = cells.cast(pl.String).str.strip_chars().replace("", None)
    if reading is not None and reading.n_numbers and reading.words.is_empty():
        text = text.set(reading.values.is_null(), None)  # Only among numbers is NA surely a blank.
    text = text.str.replace(r"^(-?\d+)\.0+$", "${1}")
    return text.replace({word: word.lower() for word in ("True", "TRUE", "False", "FALSE")})


def _as_levels(classes: pl.Series, levels: list[str]) -> pl.Series:
    """Set letter case and leading zeros aside where that leaves just one level that is meant."""

    def loosely(text: str) -> str:
        return (text.lstrip("0") or "0") if text.isdigit() else text.casefold()

    counts = Counter(map(loosely, levels))
    meant = {loosely(level): level for level in levels if counts[loosely(level)] == 1}
    spellings = {each: meant.get(loosely(each), each) for each in classes.drop_nulls().unique()}
    return classes.replace(spellings).cast(pl.Enum(levels), strict=False)


def _numbers(table: Table, name: str) -> pl.Series:
    reading = table.numbers.get(name)
    if reading is not None and not reading.n_numbers and reading.words.is_empty():
        return reading.values  # A few new rows may all lack a column.
    return checked(table, name, None, allow_blanks=True)


def _percentages(table: Table, counts: pl.Series, denominator: str) -> pl.Series:
    totals = _numbers(table, denominator)
    if len(rows := (totals < 0).arg_true()):
        raise ValueError(
            f"Column {denominator!r} has {totals[rows[0]]:g} in {table.locate(rows[0])}, but the "
            "denominator of a rate cannot be negative. Correct it, or leave the cell blank."
        )
    return counts * 100 / totals.replace(0, None)
