"""Numbers as people spell them: decimal commas, thousands marks, percent and currency signs."""

import math
import re
from functools import cached_property
from typing import NamedTuple

import polars as pl

from cardume.io.options import Mark

MISSING = frozenset(
    [
        "",
        "na",
        "n/a",
        "n.a.",
        "<na>",
        "nan",
        "null",
        "none",
        "\\n",
        "?",
        ".",
        "..",
        "...",
        "\u2026",
        "-",
        "--",
        "\u2013",
        "\u2014",
        "#n/a",
        "#n/d",
        "#nv",
        "#div/0!",
    ]
)
MINUS = "\u2212"
UNIT = "R\\$|EUR|USD|GBP|CHF|BRL|[%$€£¥₹]"
GAP = " \u00a0\u202f\u2009"


def _spelling(decimal: str, thousands: str) -> str:
    """A pattern for one number, which Python and Polars read alike."""
    group = f"[{thousands}{GAP}'\u2019]"
    whole = f"(?:[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+|[0-9]+)"
    digits = f"(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]+)?"
    sign, before, after = f"[-+{MINUS}]", f"(?:{UNIT})[{GAP}]?", f"(?:[{GAP}]?(?:{UNIT}))?"
    signed = f"(?:{sign}?(?:{before})?|{before}{sign}){digits}{after}"
    return rf"^\s*(?:{signed}|\((?:{before})?{digits}{after}\))\s*$"


SPELLING: dict[Mark, str] = {".": _spelling(".", ","), ",": _spelling(",", ".")}
NUMBER = f"{SPELLING['.']}|{SPELLING[',']}"
_NUMBER = re.compile(NUMBER)
_MISSING = f"(?i)^(?:{'|'.join(map(pl.escape_regex, sorted(MISSING)))})$"


class Reading(NamedTuple):
    """One column, read as numbers."""

    values: pl.Series
    """Float64; null where the cell is missing or is not a number."""
    words: pl.Series
    """Positions of the cells that are neither numbers nor missing."""
    decimal: Mark = "."
    doubt: int | None = None
    """Position of a cell, such as 1.234, whose decimal mark nothing settles."""

    @property
    def n_numbers(self) -> int:
        """How many cells are numbers."""
        return len(self.values) - self.values.null_count()

    @property
    def is_numeric(self) -> bool:
        """Whether the column was meant to hold numbers, whatever strayed into it."""
        return self.n_numbers >= max(1, len(self.words))


def is_number(cell: str) -> bool:
    """Whether the cell is a number under either decimal mark."""
    return _NUMBER.match(cell) is not None


def read_numbers(
    cells: pl.DataFrame, *, decimal: Mark | None = None, points_are_usual: bool = True
) -> dict[str, Reading]:
    """Read every text or numeric column as numbers.

    Unless `decimal` is given, a column's own cells settle its decimal mark, or else the other
    columns do. `points_are_usual` says that a bare 1.234 needs no settling, as in a file
    separated by commas.
    """
    readable = [
        name
        for name, kind in cells.schema.items()
        if kind.is_numeric() or kind in (pl.String, pl.Boolean, pl.Null)
    ]
    positions = [cells.get_column_index(name) for name in readable]
    plain = cells.select(pl.nth(positions).cast(pl.Float64, strict=False))
    text = {name: cells[name] for name in readable if cells[name].dtype == pl.String}
    irregular = (text[name] for name in text if plain[name].null_count() > text[name].null_count())
    if not decimal and points_are_usual and not any(_marked(each).any() for each in irregular):
        decimal = "."  # No cell speaks for a comma, which spares a pass over every column.
    marks = dict.fromkeys(text, decimal) if decimal else _settle_marks(text, points_are_usual)
    readings = {}
    for name in readable:
        if name not in text:
            readings[name] = Reading(_without_nan(plain[name]), _nowhere())
        elif mark := marks[name]:
            readings[name] = _read_text(text[name], plain[name], mark)
        else:
            doubt = _marked(text[name]).arg_true()[0]
            readings[name] = _read_text(text[name], plain[name], ".")._replace(doubt=doubt)
    return readings


class Marks:
    """The decimal marks of a file that comes in batches: `see` them all, and then `read` any."""

    def __init__(self, decimal: Mark | None, points_are_usual: bool = True) -> None:
        self._decimal, self._points_are_usual = decimal, points_are_usual
        self._evidence: dict[str, list[str]] = {}
        self._settled: set[str] = set()

    def see(self, cells: pl.DataFrame) -> None:
        """Keep each column's first cells that settle its mark, or else one that leaves a doubt."""
        for column in [] if self._decimal else cells:
            if column.dtype != pl.String or column.name in self._settled:
                continue
            text = column.head(200)
            if not _own_mark(text):
                text = column.filter(_marked(column))
            telling = text.filter(
                text.str.contains(SPELLING["."]) ^ text.str.contains(SPELLING[","])
            )
            if len(telling):
                self._settled.add(column.name)
            if len(telling) or not self._evidence.get(column.name):
                self._evidence[column.name] = (
                    telling.head(200) if len(telling) else text.head(1)
                ).to_list()

    def rename(self, names: dict[str, str]) -> None:
        self._evidence = {names[old]: each for old, each in self._evidence.items() if old in names}

    def read(self, cells: pl.DataFrame) -> dict[str, Reading]:
        groups: dict[Mark | None, list[int]] = {}
        for at, name in enumerate(cells.columns):
            groups.setdefault(self._marks.get(name, self._decimal or "."), []).append(at)
        found: dict[str, Reading] = {}
        usual = self._points_are_usual
        for mark, columns in groups.items():
            found |= read_numbers(cells[:, columns], decimal=mark, points_are_usual=usual)
        return {name: found[name] for name in cells.columns if name in found}

    @cached_property
    def _marks(self) -> dict[str, Mark | None]:
        text = {name: pl.Series(each, dtype=pl.String) for name, each in self._evidence.items()}
        return _settle_marks(text, self._points_are_usual)


def with_decimal_point(text: pl.Series) -> pl.Series:
    """Respell 1.234,5 as 1234.5, keeping every digit and leaving other cells alone."""
    respelled = text.str.replace_all(".", "", literal=True).str.replace(",", ".", literal=True)
    return respelled.zip_with(text.str.contains(SPELLING[","]), text)


def _settle_marks(text: dict[str, pl.Series], points_are_usual: bool) -> dict[str, Mark | None]:
    """Each column's decimal mark, or None where it matters and nothing settles it."""
    # The first rows nearly always settle it, which spares a pass over a long file.
    marks = {name: _own_mark(cells.head(200)) for name, cells in text.items()}
    unsettled = [name for name, mark in marks.items() if mark is None]
    marked = {name: text[name].filter(_marked(text[name])) for name in unsettled}
    marks |= {name: _own_mark(cells) for name, cells in marked.items() if len(cells)}
    seen = set(marks.values()) - {None}
    for name in unsettled:
        if marks[name]:
            continue
        only_points = not marked[name].str.contains(",", literal=True).any()
        if len(seen) == 1:
            marks[name] = next(iter(seen))
        elif marked[name].is_empty() or (points_are_usual and only_points):
            marks[name] = "."
    return marks


def _own_mark(text: pl.Series) -> Mark | None:
    """The decimal mark under which more of the cells are numbers."""
    point, comma = text.str.contains(SPELLING["."]), text.str.contains(SPELLING[","])
    if not (point ^ comma).any():
        return None
    return "." if point.sum() >= comma.sum() else ","


def _marked(text: pl.Series) -> pl.Series:
    """Which cells are numbers that hold a point or a comma."""
    marked = text.str.contains_any([".", ","])
    return marked & text.str.contains(NUMBER) if marked.any() else marked


def _read_text(text: pl.Series, plain: pl.Series, decimal: Mark) -> Reading:
    """Read a text column, given what a plain cast made of it."""
    if decimal == ",":
        plain = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        plain = plain.set(text.str.contains(".", literal=True).fill_null(False), None)
    if plain.null_count() == text.null_count():
        return Reading(_without_nan(plain), _nowhere(), decimal)

    # Accounting formats show zero as a dash beside the currency.
    text = text.str.strip_chars().str.replace(f"^(?:({UNIT})\\s*-|-\\s*({UNIT}))$", "${1}${2}0")
    spelled = text.str.contains(SPELLING[decimal]).fill_null(False)
    values = plain.fill_nan(None)
    if spelled.any():
        values = _parse(text, decimal).zip_with(spelled, values)
        values = values.set(_in_another_unit(text, spelled), None)
    missing = text.str.contains(_MISSING).fill_null(True)
    return Reading(values, (values.is_null() & ~missing).arg_true(), decimal)


def _parse(text: pl.Series, decimal: Mark) -> pl.Series:
    signed = text.str.replace_all("EUR", "", literal=True).str.replace_many(
        ["(", MINUS], ["-", "-"]
    )
    bare = signed.str.replace_all(f"[^-+0-9eE{decimal}]", "")
    return bare.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)


def _in_another_unit(text: pl.Series, spelled: pl.Series) -> pl.Series:
    """Which numbers depart from the column's usual unit: 5% among fractions, $ among euros."""
    units = text.str.extract(f"({UNIT})").fill_null("")
    return spelled & (units != units.filter(spelled).mode().sort()[-1])


def _without_nan(values: pl.Series) -> pl.Series:
    # A sum is far quicker than the query that fills them.
    return values.fill_nan(None) if math.isnan(values.sum()) else values


def _nowhere() -> pl.Series:
    return pl.Series(dtype=pl.UInt32)
