"""Read new rows, place them, and find what is unlike the fit."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from cardume.io.options import FileOptions
from cardume.io.table import Table
from cardume.workflow.arithmetic.arrays import Floats
from cardume.workflow.arithmetic.figures import listing
from cardume.workflow.columns.features import read_classes
from cardume.workflow.columns.names import find_columns
from cardume.workflow.columns.norms import differences
from cardume.workflow.columns.roles import Role, find_role
from cardume.workflow.model.classification import Classification, Placed
from cardume.workflow.options.groups import PlaceOptions
from cardume.workflow.places.locating import locate
from cardume.workflow.prepare.source import Source, numeric_columns, read_table


class Findings(NamedTuple):
    source: Source
    values: pl.DataFrame
    rows: Floats
    placed: Placed
    has_blanks: NDArray[np.bool_]
    unusual: NDArray[np.bool_]
    drift: dict[str, str]
    """How each column that is unlike the fit's differs."""


def examine(
    model: Classification, source: Any, place: PlaceOptions, reading: FileOptions
) -> Findings:
    model.check_can_place()
    found = placed_in(model, _read(model, source, place, reading))
    return found._replace(drift=_drift(model, found.source.table, found.values))


def placed_in(model: Classification, new: Source) -> Findings:
    """All but the drift."""
    values = model.preparation.values(new.table)
    points = None
    if model.needs_places:
        points = model.points_of(new.places_for("A model fitted with geography"))
    with np.errstate(over="ignore"):
        rows = model.preparation.apply(values)
    _check_range(rows, values, new.table)
    placed = model.place(rows, points)

    last = placed.clusters[-1]
    reach = np.array([cluster.reach for cluster in model.clusters], np.float64)
    unusual = placed.distances > reach[last] + 1e-9
    for rare, _ in _unseen(model, new.table, values).values():
        unusual |= rare
    has_blanks = np.isnan(rows).any(axis=1) & (last >= 0)
    return Findings(new, values, rows, placed, has_blanks, unusual, {})


def _drift(model: Classification, table: Table, values: pl.DataFrame) -> dict[str, str]:
    drift: dict[str, list[str]] = {}
    is_unseen = {}
    for column, (rare, text) in _unseen(model, table, values).items():
        drift[column], is_unseen[column] = [text], rare
    for feature, norm in zip(model.preparation.features, model.norms, strict=True):
        # A category that is new is not a blank.
        own = values[norm.column]
        own = own.filter(~is_unseen[feature.column]) if feature.column in is_unseen else own
        if len(own) and (found := differences(own, norm, model.rows)):
            drift.setdefault(norm.column, []).extend(found)
    return {column: "; ".join(each) for column, each in drift.items()}


def _read(model: Classification, source: Any, place: PlaceOptions, reading: FileOptions) -> Source:
    if place.neighbors is not None:
        raise ValueError("--neighbors has no say in placing new rows. Leave it out.")
    table, frame = read_table(source, reading, place)
    if not table.cells.height:
        raise ValueError("The table has no rows of data. Give one row for each thing to place.")
    found, names = find_columns(table, model.preparation.inputs), table.cells.columns
    pair = model.coordinates
    is_unsaid = all(each is None for each in (table.places, *vars(place).values()))
    if is_unsaid and pair and set(pair) <= set(names):
        place = replace(place, lon=pair[0], lat=pair[1])
    ids = [name for name in model.ids if name in names]
    location = locate(table, place, ids or None, reading.layer)
    # A few rows say little about what a column is, so the fit's word goes first.
    roles = dict.fromkeys(ids, Role.ID) | location.roles
    roles |= dict.fromkeys(found.values(), Role.MEASUREMENT)
    for feature in model.preparation.features:
        if feature.level is not None:
            roles[found[feature.column]] = Role.CATEGORY
    roles = {name: roles.get(name) or find_role(table, name) for name in names}
    return Source(table, frame, location, numeric_columns(table, roles), roles)


def _check_range(rows: Floats, values: pl.DataFrame, table: Table) -> None:
    """Squares must not overflow."""
    if np.fmax.reduce(rows, axis=None) > 1e100 or np.fmin.reduce(rows, axis=None) < -1e100:
        row, column = map(int, np.argwhere(abs(rows) > 1e100)[0])
        raise ValueError(
            f"Column {values.columns[column]!r} has {values[row, column]:g} in "
            f"{table.locate(row)}, too far from the fit to measure. Correct it, or leave it blank."
        )


def _unseen(
    model: Classification, table: Table, values: pl.DataFrame
) -> dict[str, tuple[NDArray[np.bool_], str]]:
    """For each column with categories that the fit never saw, their rows and some words."""
    found, unseen = find_columns(table, model.preparation.inputs), {}
    levels = {f.column: f.name for f in model.preparation.features if f.level is not None}
    for column, feature in levels.items():
        classes = read_classes(table, found[column])
        is_new = classes.is_not_null() & values[feature].is_null()
        if count := is_new.sum():
            shown = [repr(each[:30]) for each in classes.filter(is_new).unique().sort()]
            text = f"categories not in the fit, taken as blanks ({count:,}): {listing(shown, 5)}"
            unseen[column] = is_new.to_numpy(), text
    return unseen
