"""The rows of a file too large for memory, which get their clusters a batch at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from cardume.api.facts.labelling import Labelling
from cardume.blocks.disk import spool
from cardume.io.batches import Batches
from cardume.workflow.arithmetic.arrays import Floats
from cardume.workflow.judge.belonging import clarity_of, own_distances
from cardume.workflow.large.refusals import TooLarge
from cardume.workflow.model.new_rows import Findings, placed_in

Columns = Callable[[Findings], dict[str, np.ndarray]]


@dataclass(frozen=True, eq=False)
class Stream:
    """Each method is a pass over the file, which goes by the labelling of its sample."""

    size: TooLarge
    batches: Batches
    columns: Columns
    """Those that the output gains, besides the clusters."""

    def found(self, sample: Labelling) -> Iterator[tuple[Labelling, Findings]]:
        for table in self.batches:
            yield self._placed(sample, table)

    def gather(
        self, sample: Labelling, pick: Callable[[Labelling, Findings], Any], kind: Any
    ) -> Any:
        """A value for each row, in a mapped file."""
        return spool((pick(*each) for each in self.found(sample)), kind)

    def write(self, sample: Labelling, path: Path) -> None:
        def added(labelling: Labelling, found: Findings) -> pl.DataFrame:
            return labelling.added(**as_series(self.columns(found)))

        batches = ((each.source, added(each, found)) for each, found in self.found(sample))
        sample.source.write_all(added(*self._placed(sample, sample.source.table)), batches, path)

    def refuse_table(self) -> None:
        raise ValueError(
            f"{self.size.reason}, so there is no table in memory. Use save(), or take labels."
        )

    def _placed(self, sample: Labelling, table: Any) -> tuple[Labelling, Findings]:
        source = replace(sample.source, table=table)
        found = placed_in(sample.model, source)
        clusters, has_blanks = found.placed.clusters, found.has_blanks
        return replace(sample, source=source, clusters=clusters, has_blanks=has_blanks), found


def as_series(columns: dict[str, np.ndarray]) -> dict[str, pl.Series]:
    return {name: pl.Series(each, nan_to_null=True) for name, each in columns.items()}


def clarity_column(centers: Floats, found: Findings) -> dict[str, np.ndarray]:
    labels = np.maximum(found.placed.clusters[0], 0)
    clarity = clarity_of(found.rows, labels, centers, own_distances(found.rows, labels, centers))
    return {"clarity": np.where(found.placed.clusters[0] < 0, np.nan, clarity.round(3))}
