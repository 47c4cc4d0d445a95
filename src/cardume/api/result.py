"""What `cardume.fit` returns."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from cardume.api.geography import Geography, describe
from cardume.api.saving import Folder, checked_targets, label_column, save_table
from cardume.api.summary import CUT_SHORT, caveat, centers, map_quality, overview, quality, trust
from cardume.geo.islands import Link
from cardume.io.table import unique_names
from cardume.io.text import paragraphs
from cardume.workflow.options import Format, Image, check_choice
from cardume.workflow.profiles import Profiles
from cardume.workflow.running import Baseline
from cardume.workflow.source import Source


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """The clusters of a table. They count from 1, largest first.

    Attributes
    ----------
    labels : ndarray of shape (n_rows,)
        Each row's cluster, or 0 for a row that has none.
    label_column : str
        ``"cluster"``, unless the input had a column of that name.
    has_blanks : ndarray of shape (n_rows,)
        Whether each row was placed although some of its values are blank.
    method, scale, fitness
        As given to `fit`.
    interrupted : bool
        Whether Ctrl-C cut the search short.
    evidence : named tuple or None
        How far independent searches agreed: `GeneticKMeans.evidence_`.
    quantization_error, topographic_error : float or None
        Those of a self-organizing map, after scaling.
    notes : list of str
        Each decision about the input: rows and columns left out, and why.
    """

    labels: NDArray[np.int64]
    label_column: str
    has_blanks: NDArray[np.bool_]
    method: str
    scale: str
    fitness: Any
    interrupted: bool
    evidence: Any
    quantization_error: float | None
    topographic_error: float | None
    notes: list[str]
    _profiles: Profiles
    _geography: Geography
    _source: Source

    @property
    def k(self) -> int:
        """The number of clusters."""
        return len(self._profiles.sizes)

    @property
    def columns(self) -> list[str]:
        """The columns that were clustered on."""
        return self._profiles.columns

    @property
    def inertia(self) -> float:
        """The sum of squared distances from rows to their centers, after scaling."""
        return self._profiles.inertia

    @property
    def variance_explained(self) -> float:
        """The share of the total sum of squares that lies between clusters, from 0 to 1."""
        return self._profiles.variance_explained

    @property
    def neighbor_agreement(self) -> float | None:
        """The share of neighbor pairs that lie within one cluster, where neighbors were found."""
        return self._geography.agreement

    @property
    def without_geography(self) -> Baseline | None:
        """Where geography is in the objective, the `variance_explained` and `neighbor_agreement`
        of a quick search for as many clusters without it."""
        return self._geography.baseline

    @property
    def links(self) -> list[Link]:
        """The ferry links that joined islands: two rows, counted from 0, and their `distance`."""
        return self._geography.links

    @cached_property
    def table(self) -> Any:
        """Every input row and column, plus `cluster`: the input's kind of frame, or Polars."""
        return self._source.labelled(self._added())

    @cached_property
    def profiles(self) -> Any:
        """One row for each cluster: `cluster`, `size`, the total of any size column, and its
        center in the original units."""
        # The user's columns keep their names, even where one is called size.
        theirs = [*self._geography.sizes, *self.columns]
        *columns, cluster, size = unique_names([*theirs, "cluster", "size"])
        data: dict[str, Any] = {cluster: np.arange(1, self.k + 1), size: self._profiles.sizes}
        values = [*self._geography.sizes.values(), *self._profiles.centers.T]
        data.update(zip(columns, values, strict=True))
        return self._source.new_frame(data)

    def map(self) -> Any:
        """The clusters on a map: an Altair chart, which a notebook shows."""
        places = self._source.places_for("A map")
        from cardume.charts.maps import cluster_map

        return cluster_map(places, self.labels, links=self.links)

    def save(
        self,
        folder: Folder,
        *,
        format: Format = "csv",
        map: Image | None = None,
        force: bool = False,
    ) -> Path:
        """Write clusters.csv or clusters.parquet, and return its path.

        Where rows have places, clusters.gpkg goes beside it, and map.png or map.svg on request.
        Each file is written whole or not at all. An earlier result is replaced only with `force`,
        and the input never.
        """
        return self.save_all(folder, format=format, map=map, force=force)[0]

    def save_all(
        self,
        folder: Folder,
        *,
        format: Format = "csv",
        map: Image | None = None,
        force: bool = False,
    ) -> list[Path]:
        """Do as `save` does, and return the path of every file."""
        targets = target_files(folder, format, map, inputs=self._source.inputs, force=force)
        return save_table(self._source, self._added(), self.map, targets)

    def summary(self, width: int = 80) -> str:
        """The result in words and a table, no wider than `width` characters."""
        name = self._source.name
        opening = [overview(name, self._profiles, self.method, self.scale), *self.notes]
        is_regions = self.method == "regions"
        geography = describe(self._geography, self.variance_explained, self._source, is_regions)
        closing = [quality(self._profiles), *geography, self._trust()]
        if self.quantization_error is not None and self.topographic_error is not None:
            closing.insert(1, map_quality(self.quantization_error, self.topographic_error))
        table = centers(self._profiles, self._geography.sizes, width)
        return "\n\n".join([paragraphs(opening, width), table, paragraphs(closing, width)])

    def __repr__(self) -> str:
        return self.summary()

    def _added(self) -> pl.DataFrame:
        columns = {self.label_column: label_column(self.labels)}
        if self.has_blanks.any():
            columns[self._source.unused_name("has_blanks")] = pl.Series(self.has_blanks)
        return pl.DataFrame(columns)

    def _trust(self) -> str:
        if self.interrupted:
            return CUT_SHORT
        if self.evidence is None:
            return caveat(self.method, self.fitness)
        if self.without_geography:
            return trust(self.evidence, "error once geography is counted")
        return trust(self.evidence)


def target_files(
    folder: Folder, format: Format, map: Image | None, *, inputs: Iterable[Path | None], force: bool
) -> dict[str, Path]:
    """The files that a result would be saved to, or an error if any may not be."""
    check_choice("--format", format, Format)
    names = {"table": f"clusters.{format}", "shapes": "clusters.gpkg"}
    return checked_targets(folder, names, map, inputs, force)
