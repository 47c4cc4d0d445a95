"""The rows that the engine works on: a generated table, or the user's own."""

import base64
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from cardume import datasets
from cardume.blocks.memory import Blocks
from cardume.explorer.state import MOST_DRAWN, MOST_K, Points
from cardume.workflow.arithmetic.arrays import sample_of
from cardume.workflow.arithmetic.blanks import filled_from_similar, known_shares
from cardume.workflow.arithmetic.figures import counted
lazy from cardume.workflow.prepare.rows import Prepared

_MOST_ROWS, _MOST_VALUES = 50_000, 1_000_000  # Clustered, that is. More would not feel live.


class Axis(NamedTuple):
    """Its ticks read `offset + unit * coordinate`."""

    title: str
    offset: float = 0.0
    unit: float = 1.0


@dataclass(frozen=True, eq=False)
class Scene:
    rows: np.ndarray
    columns: list[Axis]
    drawn: np.ndarray
    """The positions of the rows that the page shows."""
    weights: np.ndarray | None = None
    table: Prepared | None = None
    notes: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    """What the reader and the preparation had to say."""

    @cached_property
    def blocks(self) -> Blocks:
        return Blocks(self.rows, self.weights)

    @cached_property
    def most_k(self) -> int:
        rows = self.rows if self.weights is None else self.rows[self.weights > 0]
        if len(np.unique(rows[:200], axis=0)) >= MOST_K:
            return MOST_K
        return min(len(np.unique(rows, axis=0)), MOST_K)

    def with_points(self, points: Points) -> Scene:
        if not points:
            return self
        if self.table:
            raise ValueError("Points can be added to the sample data only, not to your table.")
        rows = np.vstack([self.rows, points])
        return replace(self, rows=rows, drawn=np.arange(len(rows)))

    def packed(self, labels: np.ndarray) -> str:
        """The drawn rows' labels, a byte each, in base 64."""
        return base64.b64encode(labels[self.drawn].astype(np.uint8).tobytes()).decode()


@lru_cache(16)
def generated(name: str, count: int) -> Scene:
    """One of `cardume.datasets`, drawn as many times over as it takes to reach `count` points."""
    make = getattr(datasets, name)
    copies = -(-count // len(make()[0]))
    rows = np.vstack([make(random_state=seed)[0] for seed in range(copies)])
    return Scene(rows[sample_of(len(rows), count)], [Axis(""), Axis("")], np.arange(count))


def from_table(data: Prepared) -> Scene:
    """Fill in the blanks as `fit` does for its search, and sample a table that is too large."""
    (total, width), remarks, notes = data.rows.shape, data.notes, []
    if total > (most := int(np.clip(_MOST_VALUES // width, MOST_DRAWN, _MOST_ROWS))):
        weighed = np.arange(total) if data.weights is None else np.flatnonzero(data.weights)
        data = data.subset(weighed[sample_of(len(weighed), most)])
        notes.append(f"Clustering a sample of {len(data.rows):,} of them.")
    rows, weights = data.rows, data.weights
    if len(rows) > MOST_DRAWN:
        notes.append(f"Drawing a sample of {MOST_DRAWN:,}.")
    if (shares := known_shares(rows)) is not None:
        rows, weights = filled_from_similar(rows), shares * (1 if weights is None else weights)
        count = np.count_nonzero(shares < 1)
        notes.append(f"Rows with blanks ({count:,}) borrow values from like rows, and weigh less.")
    preparation = data.preparation
    if (units := preparation.units) is None:
        columns = [Axis(f"{each.name} (as prepared)") for each in preparation.features]
    else:
        pairs = zip(preparation.features, units.tolist(), strict=True)
        columns = [Axis(each.name, float(each.offset), unit) for each, unit in pairs]
    size = f"{total:,} rows, clustered on {counted(width, 'column')} {preparation.describe()}."
    drawn = sample_of(len(rows), MOST_DRAWN)
    return Scene(np.ascontiguousarray(rows), columns, drawn, weights, data, [size, *notes], remarks)
