"""What `cardume.fit` returns."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from cardume.api.summary import CUT_SHORT, caveat, centers, map_quality, overview, quality, trust
from cardume.io.output import check_target
from cardume.io.table import unique_names
from cardume.io.text import paragraphs
from cardume.workflow.prepare import Source
from cardume.workflow.profiles import Profiles

Format = Literal["csv", "parquet"]


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """The clusters of a table. They count from 1, largest first.

    Attributes
    ----------
    labels : ndarray of shape (n_rows,)
        Each row's cluster.
    label_column : str
        ``"cluster"``, unless the input had a column of that name.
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
    method: str
    scale: str
    fitness: Any
    interrupted: bool
    evidence: Any
    quantization_error: float | None
    topographic_error: float | None
    notes: list[str]
    _profiles: Profiles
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

    @cached_property
    def table(self) -> Any:
        """Every input row and column, plus `cluster`: the input's kind of frame, or Polars."""
        return self._source.labelled({self.label_column: self.labels})

    @cached_property
    def profiles(self) -> Any:
        """One row for each cluster: `cluster`, `size`, and its center in the original units."""
        # The user's columns keep their names, even where one is called size.
        *columns, cluster, size = unique_names([*self.columns, "cluster", "size"])
        data = {cluster: np.arange(1, self.k + 1), size: self._profiles.sizes}
        data.update(zip(columns, self._profiles.centers.T, strict=True))
        return self._source.new_frame(data)

    def save(
        self, folder: str | os.PathLike[str], *, format: Format = "csv", force: bool = False
    ) -> Path:
        """Write clusters.csv or clusters.parquet, whole or not at all, and return its path.

        An earlier result is replaced only with `force`, and the input never.
        """
        target = target_file(folder, format, source=self._source.table.path, force=force)
        self._source.write({self.label_column: self.labels}, target)
        return target

    def summary(self, width: int = 80) -> str:
        """The result in words and a table, no wider than `width` characters."""
        name = self._source.name
        opening = [overview(name, self._profiles, self.method, self.scale), *self.notes]
        closing = [quality(self._profiles), self._trust()]
        if self.quantization_error is not None and self.topographic_error is not None:
            closing.insert(1, map_quality(self.quantization_error, self.topographic_error))
        table = centers(self._profiles, width)
        return "\n\n".join([paragraphs(opening, width), table, paragraphs(closing, width)])

    def __repr__(self) -> str:
        return self.summary()

    def _trust(self) -> str:
        if self.interrupted:
            return CUT_SHORT
        return caveat(self.method, self.fitness) if self.evidence is None else trust(self.evidence)


def target_file(
    folder: str | os.PathLike[str], format: Format, *, source: Path | None, force: bool
) -> Path:
    """The file that a result would be saved to, or an error if it may not be."""
    if format not in get_args(Format):
        raise ValueError(f"--format is {format!r}; choose from {', '.join(get_args(Format))}.")
    target = Path(folder).expanduser() / f"clusters.{format}"
    check_target(target, source=source, force=force)
    return target
