"""From a file or a data frame to scaled rows, their places and their neighbors."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import narwhals as nw
import numpy as np
import polars as pl
from numpy.typing import NDArray

from cardume.io.files import read_source
from cardume.io.frames import index_names
from cardume.io.options import FileOptions
from cardume.io.table import Table
from cardume.workflow.arithmetic.profiles import Profiles, Sums, profile_from, sums_of
from cardume.workflow.arithmetic.scaling import Exact
from cardume.workflow.columns.features import Feature, read_features
from cardume.workflow.columns.roles import Role
from cardume.workflow.columns.selection import (
    EXCLUSIVE,
    checked_amounts,
    match_one,
    named_in_full,
    select_columns,
)
from cardume.workflow.options.columns import ColumnOptions
from cardume.workflow.options.groups import Neighbors, PlaceOptions, check_choice
from cardume.workflow.places.locating import locate, shapeless
from cardume.workflow.prepare.recipe import fit_preparation, plan_features, read_rates
from cardume.workflow.prepare.source import Source
from cardume.workflow.prepare.transform import Preparation

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from cardume.geo.places import Places

# How the estimators speak, and how a user of `fit` should hear it.
OPTION_WORDS = {
    r"(islands|neighbors)='(\w+)'": r"--\1 \2",
    r"\bn_clusters\b": "-k",
    r"\b(min|max)_size\b": r"--\1-size",
    r"\b(balance|effort)\b": r"--\1",
}


@dataclass(frozen=True)
class Prepared:
    """The rows to cluster: all of the table's, but for any with no values or no place."""

    source: Source
    kept: NDArray[np.intp]
    """Their positions in the table."""
    values: pl.DataFrame
    """The features in readable units. Blanks are null."""
    preparation: Preparation
    rows: NDArray[np.float64]
    """The features, prepared. Blanks are NaN."""
    weights: NDArray[np.float64] | None
    named: Mapping[Role, str]
    """The exact names of the columns that options gave a role."""
    neighbors: Any
    """A kind of neighbors, the user's own graph, or None."""
    notes: list[str]

    @property
    def has_graph(self) -> bool:
        """Whether the neighbors of every row are known or can be found."""
        places = self.places
        return self._is_own_graph or (places is not None and not places.is_missing.any())

    @cached_property
    def has_blanks(self) -> NDArray[np.bool_]:
        """For each kept row."""
        return count_blanks(self.values) > 0

    @cached_property
    def places(self) -> "Places | None":
        places = self.source.location.places
        return None if places is None else places.take(self.kept)

    @cached_property
    def graph(self) -> "csr_array":
        from cardume.geo.graph import as_graph

        if not self._is_own_graph:
            with self.in_users_words():
                return as_graph(self.places, len(self.kept), kind=self.neighbors or "auto")[0]
        frame = self.source.frame
        index = None if frame is None else nw.maybe_get_index(frame)
        whole, _ = as_graph(self.neighbors, self.source.table.cells.height, index)
        return whole[self.kept][:, self.kept]

    def profile(self, labels: NDArray[np.int64]) -> Profiles:
        """Centers in readable units, and sums of squares of the rows as they were clustered."""
        return profile_from(self.sums(labels))

    def sums(self, labels: NDArray[np.int64], k: int = 0) -> list[Sums]:
        """Of the values; and of the rows too, unless those are just the values in other units."""
        if (units := self.preparation.units) is not None:
            return [sums_of(self.values, units, labels, self.weights, k)]
        ones = np.ones(self.values.width)
        rows = pl.DataFrame(self.rows, orient="row", nan_to_null=True)
        return [sums_of(each, ones, labels, self.weights, k) for each in (self.values, rows)]

    def subset(self, positions: NDArray[np.intp]) -> "Prepared":
        """Some of the kept rows, prepared as before."""
        return replace(
            self,
            kept=self.kept[positions],
            values=self.values[positions],
            rows=self.rows[positions],
            weights=None if self.weights is None else self.weights[positions],
            notes=[],
        )

    def for_every_row(self, values: NDArray[Any]) -> NDArray[Any]:
        """Spread a value for each kept row over the whole table, with 0 for the others."""
        spread = np.zeros(self.source.table.cells.height, values.dtype)
        spread[self.kept] = values
        return spread

    @contextmanager
    def in_users_words(self) -> Iterator[None]:
        """Reword errors that speak of an estimator's parameters, and of rows counted from 0."""

        def rename(found: re.Match[str]) -> str:
            return self.source.describe_row(int(self.kept[int(found[1])]))

        try:
            yield
        except ValueError as error:
            message = str(error)
            for pattern, words in OPTION_WORDS.items():
                message = re.sub(pattern, words, message)
            message = re.sub(r"\b[Rr]ow (\d+)\b", rename, message)
            raise ValueError(message[:1].upper() + message[1:]) from None

    @property
    def _is_own_graph(self) -> bool:
        return not isinstance(self.neighbors, str | None)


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
    own_layer = reading.layer if place.boundaries is None else None
    table, frame = read_source(source, replace(reading, layer=own_layer))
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
    whole = Source(table, frame, location, selection.numeric, selection.roles)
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


def _row_weights(table: Table, name: str, kept: NDArray[np.intp]) -> NDArray[np.float64]:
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


def count_blanks(values: pl.DataFrame) -> NDArray[np.int32]:
    counts = np.zeros(values.height, np.int32)
    for column in values:
        if column.has_nulls():
            counts += column.is_null().to_numpy()
    return counts


def _placed_rows(source: Source, purpose: str) -> NDArray[np.intp]:
    is_missing = source.places_for(purpose).is_missing
    if len(rows := shapeless(source.location)):
        what = "are no valid coordinates" if source.location.is_from_cells else "is no shape"
        more = f", nor for {len(rows) - 1:,} more" * (len(rows) > 1)
        raise ValueError(
            f"{purpose} needs a place for every row, but there {what} for "
            f"{source.describe_row(int(rows[0]))}{more}. Fill in or remove such rows."
        )
    return np.flatnonzero(~is_missing)
