"""The rows to cluster, with their places and their neighbors."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl
from numpy.typing import NDArray
lazy from scipy.sparse import csr_array

from cardume.workflow.arithmetic.arrays import Floats, Indices, Labels
from cardume.workflow.arithmetic.blanks import filled_from_similar
from cardume.workflow.arithmetic.profiles import Profiles, Sums, profile_from, sums_of
from cardume.workflow.columns.roles import Role
from cardume.workflow.options.spelling import with_flags
from cardume.workflow.prepare.source import Source
from cardume.workflow.prepare.transform import Preparation
lazy from cardume.geo.graph import as_graph
lazy from cardume.geo.places import Places


@dataclass(frozen=True)
class Prepared:
    """The rows to cluster: all of the table's, but for any with no values or no place."""

    source: Source
    kept: Indices
    """Their positions in the table."""
    values: pl.DataFrame
    """The features in readable units. Blanks are null."""
    preparation: Preparation
    rows: Floats
    """The features, prepared. Blanks are NaN."""
    weights: Floats | None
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
    def places(self) -> Places | None:
        places = self.source.location.places
        return None if places is None else places.take(self.kept)

    @cached_property
    def graph(self) -> csr_array:
        if not self._is_own_graph:
            with self.in_users_words():
                return as_graph(self.places, len(self.kept), kind=self.neighbors or "auto")[0]
        frame = self.source.frame
        index = None if frame is None else nw.maybe_get_index(frame)
        whole, _ = as_graph(self.neighbors, self.source.table.cells.height, index)
        return whole[self.kept][:, self.kept]

    def filled_rows(self) -> Floats:
        """With estimates in place of blanks."""
        return filled_from_similar(self.rows) if self.has_blanks.any() else self.rows

    def profile(self, labels: Labels) -> Profiles:
        """Centers in readable units, and sums of squares of the rows as they were clustered."""
        return profile_from(self.sums(labels))

    def sums(self, labels: Labels, k: int = 0) -> list[Sums]:
        """Of the values; and of the rows too, unless those are just the values in other units."""
        if (units := self.preparation.units) is not None:
            return [sums_of(self.values, units, labels, self.weights, k)]
        ones = np.ones(self.values.width)
        rows = pl.DataFrame(self.rows, orient="row", nan_to_null=True)
        return [sums_of(each, ones, labels, self.weights, k) for each in (self.values, rows)]

    def subset(self, positions: Indices) -> Prepared:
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
            return found[1] + self.source.describe_row(int(self.kept[int(found[2])]))[1:]

        try:
            yield
        except ValueError as error:
            raise ValueError(
                re.sub(r"\b([Rr])ow (\d+)\b", rename, with_flags(str(error)))
            ) from None

    @property
    def _is_own_graph(self) -> bool:
        return not isinstance(self.neighbors, str | None)


def count_blanks(values: pl.DataFrame) -> NDArray[np.int32]:
    counts = np.zeros(values.height, np.int32)
    for column in values:
        if column.has_nulls():
            counts += column.is_null().to_numpy()
    return counts
