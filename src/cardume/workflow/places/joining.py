"""Match a table's rows to the shapes of a boundary file, by id."""

from itertools import combinations
from typing import NamedTuple

import polars as pl

from cardume.io.output import as_text
from cardume.io.table import Table
from cardume.workflow.arithmetic.figures import listing
from cardume.workflow.columns.names import Names, match_all, match_one
from cardume.workflow.columns.roles import Role, find_role

SHOWN = 5  # Ids in a note.


class Join(NamedTuple):
    key: str
    """The table's column."""
    boundary_key: str
    shapes: pl.Series
    """For each row, the position of its shape, or null."""
    is_loose: bool
    """Whether ids match only once leading zeros and letter case are set aside."""


def find_join(table: Table, boundaries: Table, on: str | None, ids: Names) -> Join:
    """Join on the columns named, or else on those that can only mean one thing."""
    if on is None:
        join = _likeliest(table, boundaries, match_all(table, ids, "--id"))
    else:
        ours, _, theirs = (on, "", "") if on in table.cells.columns else on.partition("=")
        key = match_one(table, ours, "--on")
        try:
            boundary_key = match_one(boundaries, theirs or ours, "--on")
        except ValueError as error:
            advice = f"Pass --on {key}=BOUNDARY_COLUMN."
            raise ValueError(f"In the boundaries, {error} {advice}") from None
        join = _join(_Ids.of(table, key), _Ids.of(boundaries, boundary_key))
    ours_ids, their_ids = _spelled(table, join.key), _spelled(boundaries, join.boundary_key)
    if not join.shapes.count():
        raise ValueError(
            f"No id in {join.key!r} ({_examples(ours_ids)}) is among the boundaries' "
            f"{join.boundary_key!r} ({_examples(their_ids)}). Name other columns with --on."
        )
    _refuse_repeats(table, ours_ids, ours_ids.is_not_null(), "the table")
    is_used = their_ids.is_in(their_ids.gather(join.shapes.drop_nulls()).implode())
    _refuse_repeats(boundaries, their_ids, is_used, "the boundaries")
    return join


def describe_join(join: Join, table: Table, boundaries: Table) -> list[str]:
    """Say what was joined, and which ids on either side found no match."""
    name = boundaries.path.name if boundaries.path else "the boundaries"
    how = ", setting aside leading zeros and letter case" * join.is_loose
    notes = [f"Joined {join.key} to {join.boundary_key} of {name}{how}."]
    is_used = pl.int_range(boundaries.cells.height, eager=True).is_in(join.shapes.implode())
    for words, ids in [
        ("Rows with no boundary", _spelled(table, join.key).filter(join.shapes.is_null())),
        ("Boundaries with no row", _spelled(boundaries, join.boundary_key).filter(~is_used)),
    ]:
        if len(ids):
            notes.append(f"{words} ({len(ids):,}): {_examples(ids)}.")
    return notes


class _Ids(NamedTuple):
    exact: pl.Series
    loose: pl.Series

    @classmethod
    def of(cls, table: Table, name: str) -> _Ids:
        exact = _spelled(table, name)
        loose = exact.str.to_lowercase().str.replace(r"^0*(\d+?)(\.0+)?$", "$1")
        # Where 01 and 001 are both ids, the zeros mean something.
        return cls(exact, loose if loose.n_unique() == exact.n_unique() else exact)


def _join(ours: _Ids, theirs: _Ids) -> Join:
    exact, loose = _positions(ours.exact, theirs.exact), _positions(ours.loose, theirs.loose)
    is_loose = loose.count() > exact.count()
    return Join(ours.exact.name, theirs.exact.name, loose if is_loose else exact, is_loose)


def _positions(ours: pl.Series, theirs: pl.Series) -> pl.Series:
    known = theirs.to_frame("id").with_row_index("position").unique("id", keep="first")
    return ours.to_frame("id").join(known, "id", how="left", maintain_order="left")["position"]


def _likeliest(table: Table, boundaries: Table, named: list[str]) -> Join:
    half = min(table.cells.height, boundaries.cells.height) / 2
    ours, theirs = _candidates(table, named, half), _candidates(boundaries, [], half)
    same = [(a, b) for a in ours for b in theirs if a.casefold() == b.casefold()]
    # Row numbers, ranks and small counts match one another by chance.
    keys = named or [name for name in ours if _is_key(table, name)]
    others = [(a, b) for a in ours for b in theirs if a in keys]
    for pairs in ([pair for pair in same if pair[0] in keys], others, same):
        joins = (_join(ours[a], theirs[b]) for a, b in pairs)
        if found := [join for join in joins if _matched(join) > half]:
            break
    else:
        raise ValueError(
            f"Found no ids that the table ({listing(named or table.cells.columns, 10)}) shares "
            f"with the boundaries ({listing(boundaries.cells.columns, 10)}). "
            "Name the columns with --on TABLE_COLUMN=BOUNDARY_COLUMN."
        )
    for one, other in combinations(found, 2):
        is_sure = one.shapes.is_unique() & other.shapes.is_unique()
        if (one.shapes != other.shapes).filter(is_sure).any():
            raise ValueError(
                "The table and the boundaries can be joined in ways that disagree. Choose with "
                f"--on {one.key}={one.boundary_key} or --on {other.key}={other.boundary_key}."
            )
    return max(found, key=_matched)


def _candidates(table: Table, named: list[str], half: float) -> dict[str, _Ids]:
    """The columns that tell most rows apart, and hold no fractions."""
    return {
        name: _Ids.of(table, name)
        for name in named or table.cells.columns
        if named or (table.cells[name].n_unique() > half and not _has_fractions(table, name))
    }


def _has_fractions(table: Table, name: str) -> bool:
    reading = table.numbers.get(name)
    return reading is not None and (reading.values % 1 > 0).any()


def _is_key(table: Table, name: str) -> bool:
    reading = table.numbers.get(name)
    is_count = reading is not None and reading.is_numeric and (reading.values.diff() == 1).all()
    return find_role(table, name) in (Role.ID, Role.TEXT) and not is_count


def _matched(join: Join) -> int:
    return join.shapes.drop_nulls().n_unique()


def _spelled(table: Table, name: str) -> pl.Series:
    """A column's ids as text, with 101.0 as 101."""
    column = table.cells[name]
    if column.dtype.is_float():
        text = column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    else:
        text = column.cast(pl.String) if column.dtype.is_numeric() else as_text(column)
    return text.str.strip_chars().replace("", None)


def _refuse_repeats(table: Table, ids: pl.Series, counts: pl.Series, side: str) -> None:
    if len(repeated := ids.filter(ids.is_duplicated() & counts)):
        first, second = (ids == repeated[0]).arg_true()[:2]
        raise ValueError(
            f"In {side}, {ids.name!r} has {repeated[0]!r} in both {table.locate(first)} and "
            f"{table.locate(second)}. Keep one row for each area, or name other ids with --on."
        )


def _examples(ids: pl.Series) -> str:
    return listing(ids.fill_null("a blank").to_list(), SHOWN)
