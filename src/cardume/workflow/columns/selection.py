"""Choose the columns to cluster on."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import polars as pl

from cardume.io.table import Table
from cardume.workflow.arithmetic.figures import listing
from cardume.workflow.columns.cells import checked
from cardume.workflow.columns.names import Names, match_all, named_in_full, words_of
from cardume.workflow.columns.roles import Role, find_role
from cardume.workflow.options.spelling import quoted

EXCLUSIVE = {Role.TRUTH: "--truth", Role.SIZE: "--size", Role.WEIGHT: "--weights"}


class Selection(NamedTuple):
    values: pl.DataFrame
    """The chosen measurements: finite float64, or null for blanks."""
    categories: list[str]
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

    words = words_of(columns, names)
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
            advice = f"To group by location alone, pass --columns {quoted(place)} --geography 1."
        raise ValueError(" ".join(["There are no measurements to cluster on.", *notes, advice]))
    if constant := [name for name in chosen if roles[name] is Role.CONSTANT and name not in counts]:
        notes.append(f"Constant, so of no effect on the clusters: {listing(constant)}.")

    values = pl.DataFrame({name: checked(table, name, allow_blanks=True) for name in chosen})
    return Selection(values, classes, notes, roles)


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
