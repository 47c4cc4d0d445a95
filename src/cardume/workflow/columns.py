"""Choose the columns to cluster on, and make sure that they hold nothing but numbers."""

import unicodedata
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase
from typing import NamedTuple

import polars as pl

from cardume.io.table import Table
from cardume.workflow.roles import Role, find_role

Names = str | Sequence[str] | None
"""A list of column names, or one string with commas between them."""
EXCLUSIVE = {Role.TRUTH: "--truth", Role.SIZE: "--size"}
QUANTITIES = (Role.MEASUREMENT, Role.CONSTANT, Role.COORDINATE, Role.SIZE, Role.SHAPE)


class Selection(NamedTuple):
    values: pl.DataFrame
    """The chosen columns: finite float64, or null where blanks are allowed."""
    numeric: list[str]
    """Every column, chosen or not, that holds quantities and no words."""
    notes: list[str]
    roles: dict[str, Role]


def select_columns(
    table: Table,
    columns: Names = None,
    ids: Names = None,
    given: Mapping[str, Role] | None = None,
    *,
    allow_blanks: bool = False,
) -> Selection:
    """Take the columns asked for, or else every measurement.

    A column named in full is always used. A pattern, like no choice at all, takes only the
    measurements among its matches, and a note says what it left. `given` holds the roles that
    are known already.
    """
    names = table.cells.columns
    id_names = match_all(table, ids, "--id")
    roles = {name: Role.ID if name in id_names else find_role(table, name) for name in names}
    roles.update(given or {})

    words = _split(columns, names)
    if columns is not None and not words:
        raise ValueError("--columns is empty. Name some columns, or leave the option out.")
    matches = [name for word in words for name in _match(word, names, "--columns")]
    named = {name for word in words for name in _named(word, names)}
    if both := named.intersection(id_names):
        raise ValueError(f"{both.pop()!r} is in both --id and --columns. Take it out of one.")
    for name in named:
        if option := EXCLUSIVE.get(roles[name]):
            raise ValueError(
                f"{name!r} is in both {option} and --columns. Take it out of --columns."
            )
    candidates = list(dict.fromkeys(matches)) or names
    chosen = [name for name in candidates if name in named or roles[name] is Role.MEASUREMENT]
    left_out = [name for name in candidates if name not in chosen]
    notes = _describe(table, {name: roles[name] for name in left_out})
    if not chosen:
        advice = "Name the columns to use with --columns, or check --separator."
        if place := ",".join(name for name in left_out if roles[name] is Role.COORDINATE):
            advice = f"To group by location alone, pass --columns {place} --geography 1."
        raise ValueError(" ".join(["There are no measurements to cluster on.", *notes, advice]))
    if constant := [name for name in chosen if roles[name] is Role.CONSTANT]:
        notes.append(f"Constant, so of no effect on the clusters: {listing(constant)}.")

    values = pl.DataFrame(
        {name: checked(table, name, allow_blanks=allow_blanks) for name in chosen}
    )
    numeric = [
        name
        for name, reading in table.numbers.items()
        if roles[name] in QUANTITIES and reading.words.is_empty() and reading.doubt is None
    ]
    return Selection(values, numeric, notes, roles)


def match_all(table: Table, wanted: Names, option: str) -> list[str]:
    """The exact names of the columns that an option names."""
    names = table.cells.columns
    return [name for word in _split(wanted, names) for name in _match(word, names, option)]


def match_one(table: Table, word: str, option: str) -> str:
    name, *others = _match(str(word).strip(), table.cells.columns, option)
    if others:
        raise ValueError(f"{option} matches {listing([name, *others])}. Name one column.")
    return name


def listing(names: Sequence[str], limit: int = 30) -> str:
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more


def _split(wanted: Names, names: list[str]) -> list[str]:
    if wanted is None:
        return []
    if isinstance(wanted, str):
        wanted = [wanted] if _named(wanted, names) else wanted.split(",")
    return [word for word in (str(word).strip() for word in wanted) if word]


def _fold(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _named(word: str, names: list[str]) -> list[str]:
    """The columns of that name, in any letter case unless one matches exactly."""
    return [word] if word in names else [name for name in names if _fold(name) == _fold(word)]


def _match(word: str, names: list[str], option: str) -> list[str]:
    named = _named(word, names)
    if len(named) > 1:
        raise ValueError(f"{option} {word!r} could mean {' or '.join(named)}. Match its case.")
    pattern = _fold(word).replace("[", "[[]")  # Brackets hold units far more often than sets.
    if found := named or [name for name in names if fnmatchcase(_fold(name), pattern)]:
        return found
    folded = {_fold(name): name for name in names}
    close = get_close_matches(_fold(word), folded, n=1)
    hint = f" Did you mean {folded[close[0]]!r}?" if close else ""
    raise ValueError(
        f"{option} {word!r} matches no column.{hint} The columns are: {listing(names)}."
    )


def _describe(table: Table, left_out: dict[str, Role]) -> list[str]:
    """One note for each reason to leave columns out."""
    groups: dict[Role, list[str]] = {}
    for name, role in left_out.items():
        reading = table.numbers.get(name)
        if role is Role.TEXT and reading and reading.n_numbers:
            name += f" (numbers in only {reading.n_numbers:,} of {table.cells.height:,} rows)"
        groups.setdefault(role, []).append(name)
    return [f"Left out as {role}: {listing(names)}." for role, names in groups.items()]


def checked(
    table: Table, name: str, option: str = "--columns", *, allow_blanks: bool = False
) -> pl.Series:
    """The column's numbers, or an error that gives the first cell at fault."""
    cells, reading = table.cells[name], table.numbers.get(name)
    if reading is None:
        raise ValueError(
            f"Column {name!r} is of type {cells.dtype.base_type()}, not numbers. "
            f"Convert it, or take it out of {option}."
        )

    def fault(rows: pl.Series, what: str, remedy: str) -> ValueError:
        more = f", and {len(rows) - 1:,} more like it" if len(rows) > 1 else ""
        return ValueError(
            f"Column {name!r} has {what} in {table.locate(rows[0])}{more}. "
            f"{remedy}, or choose other columns with {option}."
        )

    if len(rows := reading.words):
        what = f"{cells[rows[0]][:60]!r}, which is not a number"
        if not reading.is_numeric:
            raise fault(rows, what + ",", "Only numbers can be clustered: convert it")
        if rows[0] == 0 and table.is_text and name.startswith("column_"):
            raise fault(rows, what + ",", "Correct it, pass --header if that line holds names")
        raise fault(rows, what + " like the others,", "Correct it, pass --id if these are codes")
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
    if len(rows := reading.values.is_infinite().arg_true()):
        raise fault(rows, "an infinite value", "Correct or remove such rows")
    return reading.values
