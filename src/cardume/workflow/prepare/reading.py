"""From a file or a data frame to prepared rows."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from cardume.io.frames import index_names
from cardume.io.options import FileOptions
from cardume.io.table import Table
from cardume.workflow.arithmetic.arrays import Floats, Indices
from cardume.workflow.arithmetic.scaling import Exact
from cardume.workflow.columns.cells import checked_amounts
from cardume.workflow.columns.features import Feature, read_features
from cardume.workflow.columns.names import match_one, named_in_full
from cardume.workflow.columns.roles import Role
from cardume.workflow.columns.selection import EXCLUSIVE, select_columns
from cardume.workflow.options.columns import ColumnOptions
from cardume.workflow.options.groups import Neighbors, PlaceOptions, check_choice
from cardume.workflow.places.locating import locate, shapeless
from cardume.workflow.prepare.recipe import fit_preparation, plan_features, read_rates
from cardume.workflow.prepare.rows import Prepared, count_blanks
from cardume.workflow.prepare.source import Source, numeric_columns, read_table


def prepare(
    source: Any,
    reading: FileOptions,
    choice: ColumnOptions,
    place: PlaceOptions,
    named: Mapping[Role, str | None],
    *,
    placed_for: str | None = None,
    keep_empty: bool = False,
    measure: Callable[[list[Feature], str | None], Exact] | None = None,
) -> Prepared:
    """Read, find places, choose columns and prepare them.

    `named` holds the columns that options give a role, and `placed_for` the option, if any, for
    which every row needs a place. `keep_empty` keeps even the rows that have no value at all.
    For a sample, `measure` takes the features and any column of weights, and goes over all rows.
    """
    if isinstance(place.neighbors, str):
        check_choice("--neighbors", place.neighbors, Neighbors)
    table, frame = read_table(source, reading, place)
    if table.places is not None and not table.cells.width:
        raise ValueError("There are only shapes. Give a table too, and these as its --boundaries.")
    if table.cells.height < 2:
        few = "only one row" if table.cells.height else "no rows"
        raise ValueError(f"The table has {few} of data. Give one row for each thing to group.")
    ids: Any = choice.id or (frame is not None and index_names(frame)) or None
    location = locate(table, place, ids, reading.layer)
    exact = {
        role: match_one(table, word, EXCLUSIVE[role])
        for role, word in {Role.WEIGHT: choice.weights, **named}.items()
        if word is not None
    }
    rates = read_rates(table, choice.rate)
    roles = location.roles | {total: Role.DENOMINATOR for _, total in rates}
    roles |= {name: role for role, name in exact.items()}
    counts = [name for each, _ in rates for name in named_in_full(table, each)]
    selection = select_columns(
        table, choice.columns, ids, roles, categories=choice.categories, counts=counts
    )
    numeric = numeric_columns(table, selection.roles)
    whole = Source(table, frame, location, numeric, selection.roles)
    features, planned = plan_features(
        table, selection.values.columns, selection.categories, rates, choice
    )
    notes = table.notes + location.notes + selection.notes + planned

    kept, values = np.arange(table.cells.height), read_features(table, features)
    if isinstance(place.neighbors, str):
        whole.places_for("--neighbors")
    if placed_for:
        kept = _placed_rows(whole, placed_for)
        if left := table.cells.height - len(kept):
            values = values[kept]
            notes.append(f"Rows with no boundary ({left:,}) get no cluster, but are in the output.")
    weights = None
    if name := exact.get(Role.WEIGHT):
        weights = _row_weights(table, name, kept)
        notes.append(f"Rows are weighted by {name}, in scaling, centers and sums of squares.")
    moments = measure(features, name) if measure else None
    preparation, fitted = fit_preparation(features, values, weights, choice, moments)
    values, notes = values[[each.name for each in preparation.features]], notes + fitted
    rows = preparation.apply(values)
    data = Prepared(whole, kept, values, preparation, rows, weights, exact, place.neighbors, notes)
    return data if keep_empty else _without_empty_rows(data)


def _row_weights(table: Table, name: str, kept: Indices) -> Floats:
    weights = checked_amounts(table, name, "--weights")[kept]
    if not weights.any():
        raise ValueError(f"Column {name!r} is 0 in every row. Choose other --weights.")
    return weights


def _without_empty_rows(data: Prepared) -> Prepared:
    is_empty = count_blanks(data.values) == data.values.width
    if not is_empty.any():
        return data
    first, *others = data.kept[is_empty]
    note = on_empty_rows(len(others) + 1, data.source.describe_row(int(first)))
    return replace(data.subset(np.flatnonzero(~is_empty)), notes=[*data.notes, note])


def on_empty_rows(count: int, first: str) -> str:
    return (
        f"Rows with no value to go by ({count:,}) get no cluster, but are in the output: "
        f"{first}{' and others' * (count > 1)}."
    )


def _placed_rows(source: Source, purpose: str) -> Indices:
    is_missing = source.places_for(purpose).is_missing
    if len(rows := shapeless(source.location)):
        what = "are no valid coordinates" if source.location.is_from_cells else "is no shape"
        more = f", nor for {len(rows) - 1:,} more" * (len(rows) > 1)
        raise ValueError(
            f"{purpose} needs a place for every row, but there {what} for "
            f"{source.describe_row(int(rows[0]))}{more}. Fill in or remove such rows."
        )
    return np.flatnonzero(~is_missing)
