"""Choose the columns to cluster on, and make sure that they hold nothing but numbers."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase
from itertools import groupby
from numbers import Integral
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from cardume.io.table import Table
from cardume.workflow.columns.roles import Role, find_role

Names = str | Sequence[str] | None
"""A list of column names, or one string with commas between them."""
EXCLUSIVE = {Role.TRUTH: "--truth", Role.SIZE: "--size", Role.WEIGHT: "--weights"}
QUANTITIES = (
    Role.MEASUREMENT,
    Role.CONSTANT,
    Role.COORDINATE,
    Role.SIZE,
    Role.SHAPE,
    Role.WEIGHT,
    Role.DENOMINATOR,
)


class Selection(NamedTuple):
    values: pl.DataFrame
    """The chosen measurements: finite float64, or null for blanks."""
    categories: list[str]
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
    categories: Names = None,
    counts: Sequence[str] = (),
) -> Selection:
    """Take the columns asked for, or else every measurement.

    A column named in full is always used. A pattern, like no choice at all, takes only the
    measurements among its matches, and a note says what it left. `given` holds the roles that
    are known already, and `counts` the columns that a rate names in full.
    """
    names = table.cells.columns
    id_names = match_all(table, ids, "--id")
    roles = {name: Role.ID if name in id_names else find_role(table, name) for name in names}
    roles.update(given or {})

    words = _split(columns, names)
    if columns is not None and not words and not categories:
        raise ValueError("--columns is empty. Name some columns, or leave the option out.")
    classes = _categories(table, categories, roles, id_names)
    named = named_in_full(table, columns)
    _check_free(named, "--columns", roles, id_names)
    # A row's size or weight may be among the counts, since its rate is another quantity.
    counts = [name for name in counts if roles[name] is not Role.TRUTH and name not in id_names]
    roles.update(dict.fromkeys(classes, Role.CATEGORY))
    matches = names if columns is None else match_all(table, columns, "--columns")
    candidates = [name for name in dict.fromkeys([*matches, *counts]) if name not in classes]
    wanted = {*named, *counts, *(name for name in names if roles[name] is Role.MEASUREMENT)}
    chosen = [name for name in candidates if name in wanted]
    left_out = [name for name in candidates if name not in wanted]
    notes = _describe(table, {name: roles[name] for name in left_out})
    if not chosen and not classes:
        advice = "Name the columns to use with --columns or --categories, or check --separator."
        if place := ",".join(name for name in left_out if roles[name] is Role.COORDINATE):
            advice = f"To group by location alone, pass --columns {place} --geography 1."
        raise ValueError(" ".join(["There are no measurements to cluster on.", *notes, advice]))
    if constant := [name for name in chosen if roles[name] is Role.CONSTANT and name not in counts]:
        notes.append(f"Constant, so of no effect on the clusters: {listing(constant)}.")

    values = pl.DataFrame({name: checked(table, name, allow_blanks=True) for name in chosen})
    numeric = [
        name
        for name, reading in table.numbers.items()
        if roles[name] in QUANTITIES and reading.words.is_empty() and reading.doubt is None
    ]
    return Selection(values, classes, numeric, notes, roles)


def match_all(table: Table, wanted: Names, option: str) -> list[str]:
    """The exact names of the columns that an option names."""
    names = table.cells.columns
    return [name for word in _split(wanted, names) for name in _match(word, names, option)]


def match_one(table: Table, word: str, option: str) -> str:
    if not isinstance(word, str | Integral):
        raise ValueError(f"{option} needs the name of one column, not a {type(word).__name__}.")
    name, *others = _match(str(word).strip(), table.cells.columns, option)
    if others:
        raise ValueError(f"{option} matches {listing([name, *others])}. Name one column.")
    return name


def named_in_full(table: Table, wanted: Names) -> list[str]:
    """The columns that an option names one by one, and not by a pattern or a run."""
    names = table.cells.columns
    return [name for word in _split(wanted, names) for name in _named(word, names)]


def find_columns(table: Table, wanted: Sequence[str]) -> dict[str, str]:
    """What a table calls each of the columns that a model needs."""
    names, exact = table.cells.columns, set(wanted)
    present = exact.intersection(names)
    others: dict[str, list[str]] = {}
    for name in names:
        if name not in exact:
            others.setdefault(_fold(name), []).append(name)
    found = {name: [name] if name in present else others.get(_fold(name), []) for name in wanted}
    if missing := [name for name, matches in found.items() if not matches]:
        raise ValueError(
            f"The table lacks {listing(missing)}, which the model needs. Add or rename "
            f"{'them' if missing[1:] else 'it'}. Its columns are: {listing(names)}."
        )
    for name, matches in found.items():
        if matches[1:]:
            raise ValueError(f"The model's {name!r} could be {' or '.join(matches)}. Rename one.")
    return {name: matches[0] for name, matches in found.items()}


def runs(table: Table, names: Sequence[str]) -> list[str]:
    """The names in the table's order, with each long run of neighbors as first..last."""
    words, wanted = [], set(names)
    for is_wanted, group in groupby(table.cells.columns, wanted.__contains__):
        if is_wanted:
            run = list(group)
            words += [f"{run[0]}..{run[-1]}"] if len(run) > 6 else run
    return words


def listing(names: Sequence[str], limit: int = 30) -> str:
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more


def _categories(
    table: Table, wanted: Names, roles: Mapping[str, Role], ids: list[str]
) -> list[str]:
    named = named_in_full(table, wanted)
    _check_free(named, "--categories", roles, ids)
    barred = (*EXCLUSIVE, Role.ID, Role.CLUSTER, Role.COORDINATE, Role.DENOMINATOR, Role.EMPTY)
    matches = dict.fromkeys(match_all(table, wanted, "--categories"))
    return [name for name in matches if name in named or roles[name] not in barred]


def _check_free(named: list[str], option: str, roles: Mapping[str, Role], ids: list[str]) -> None:
    for name in named:
        if other := "--id" if name in ids else EXCLUSIVE.get(roles[name]):
            raise ValueError(f"{name!r} is in both {other} and {option}. Take it out of one.")


def _split(wanted: Names, names: list[str]) -> list[str]:
    if wanted is None:
        return []
    if isinstance(wanted, str):
        wanted = [wanted] if _named(wanted, names) else wanted.split(",")
    elif not isinstance(wanted, Iterable):
        wanted = [wanted]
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
    first, dots, last = word.partition("..")
    if dots and first.strip() and last.strip():
        ends = sorted(names.index(_match(end.strip(), names, option)[0]) for end in (first, last))
        return names[ends[0] : ends[1] + 1]
    folded = {_fold(name): name for name in names}
    close = get_close_matches(_fold(word), folded, n=1)
    hint = f" Did you mean {folded[close[0]]!r}?" if close else ""
    raise ValueError(
        f"{option} {word!r} matches no column.{hint} The columns are: {listing(names)}."
    )


def checked_amounts(table: Table, name: str, option: str) -> NDArray[np.float64]:
    """A column of sizes or weights."""
    amounts = checked(table, name, option)
    if len(rows := (amounts < 0).arg_true()):
        raise ValueError(
            f"Column {name!r} has {amounts[rows[0]]:g} in {table.locate(rows[0])}, but a "
            f"{option.lstrip('-').removesuffix('s')} cannot be negative. "
            f"Correct it, or choose another column with {option}."
        )
    return amounts.to_numpy()


def _describe(table: Table, left_out: dict[str, Role]) -> list[str]:
    """One note for each reason to leave columns out."""
    groups: dict[Role, list[str]] = {}
    for name, role in left_out.items():
        reading = table.numbers.get(name)
        if role is Role.TEXT and reading and reading.n_numbers:
            rows = "rows" if table.positions is None else "sampled rows"
            name += f" (numbers in only {reading.n_numbers:,} of {table.cells.height:,} {rows})"
        groups.setdefault(role, []).append(name)
    return [f"Left out as {role}: {listing(names)}." for role, names in groups.items()]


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
    if len(rows := reading.values.is_infinite().arg_true()):
        raise fault(rows, "an infinite value", "Correct or remove such rows")
    return reading.values
