"""The clusters of a table's rows, in the forms that users get them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from cardume.geo.islands import Link
from cardume.workflow.arithmetic.arrays import Indices, Labels
from cardume.workflow.model.classification import Classification, Cluster
from cardume.workflow.prepare.source import Source
from cardume.workflow.search.codes import numbers
lazy from cardume.charts.maps import cluster_map


@dataclass(frozen=True, eq=False)
class Labelling:
    source: Source
    model: Classification
    clusters: list[Indices]
    """For each tier, every row's position in the model's clusters, or -1."""
    has_blanks: NDArray[np.bool_]
    blanks_elsewhere: bool = False
    """For part of a file, whether any other part has blanks."""

    @property
    def labels(self) -> Labels:
        """The top tier's numbers, with 0 for no cluster."""
        tops = [numbers(cluster.code)[0] for cluster in self.model.clusters]
        return np.array([*tops, 0], np.int64)[self.clusters[0]]

    @property
    def column(self) -> str:
        return self.source.unused_name("cluster")

    @property
    def notes(self) -> list[str]:
        if self.column == "cluster":
            return []
        return [f"The table has a cluster column already: the new one is {self.column}."]

    def added(self, **others: pl.Series) -> pl.DataFrame:
        """The new columns: each tier's code and any name, these others, and a mark for blanks."""
        columns, unused = {}, self.source.unused_name
        for depth, positions in enumerate(self.clusters):
            tier, name = self.model.tier(depth), unused(f"tier_{depth + 1}" if depth else "cluster")
            own = pl.Series(positions).replace(-1, None) - self.model.positions[tier[0].code]
            codes = pl.Series([cluster.code for cluster in tier])
            columns[name] = (codes if depth else codes.cast(pl.Int64)).gather(own)
            if any(cluster.name for cluster in tier):
                names = pl.Series([cluster.name for cluster in tier], dtype=pl.String)
                columns[unused(f"{name}_name")] = names.gather(own)
        if self.blanks_elsewhere or self.has_blanks.any():
            others["has_blanks"] = pl.Series(self.has_blanks)
        return pl.DataFrame(columns | {unused(name): each for name, each in others.items()})

    def map(self, links: list[Link]) -> Any:
        places = self.source.places_for("A map")
        legend = {int(each.code): (title(each), each.color) for each in self.model.tier(0)}
        return cluster_map(
            places, self.labels, names=_Names(self.source), links=links, legend=legend
        )


class _Names(Sequence[str]):
    """Every row's name, worked out only for the rows that a map shows."""

    def __init__(self, source: Source) -> None:
        self._source = source

    def __len__(self) -> int:
        return self._source.table.cells.height

    def __getitem__(self, row: Any) -> Any:
        return self._source.label_row(range(len(self))[row])


def title(cluster: Cluster) -> str:
    return f"{cluster.code} {cluster.name}" if cluster.name else cluster.code
