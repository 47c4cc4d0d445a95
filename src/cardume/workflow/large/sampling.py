"""A sample that stands for a large file: random rows, and any that would change a column's role."""

from collections.abc import Callable, Iterator

import numpy as np
import polars as pl

from cardume.io.batches import Batches
from cardume.io.table import Table
from cardume.workflow.arithmetic.arrays import Indices
from cardume.workflow.columns.roles import is_padded
from cardume.workflow.prepare.recipe import MOST_LEVELS

MOST_ROWS, FEWEST_ROWS, MOST_VALUES = 200_000, 1000, 2_000_000
BYTES_PER_VALUE = 400


def draw_sample(batches: Batches, memory: float, categories: list[str]) -> Table:
    """It is always the same one. Every level of these `categories` is in it."""
    values = min(MOST_VALUES, memory / BYTES_PER_VALUE)
    size = int(np.clip(values / max(batches.form.cells.width, 1), FEWEST_ROWS, MOST_ROWS))
    rng = np.random.default_rng(0)
    drawn = np.sort(rng.choice(batches.length, min(size, batches.length), replace=False))
    return take(batches, drawn, _Witnesses(categories))


def take(
    batches: Batches, positions: Indices, more: Callable[[Table], Iterator[int]] | None = None
) -> Table:
    """The rows at these sorted positions, and those that `more` picks from each batch."""
    cells, places, lines = [batches.form.cells], [pl.Series(dtype=pl.Int64)], []
    for table in batches if batches.length else ():
        start = table.position(0)
        first, last = np.searchsorted(positions, [start, start + table.cells.height])
        rows = np.union1d(
            positions[first:last] - start, np.fromiter(more(table) if more else (), int)
        )
        cells.append(pl.DataFrame(list(map(_copied, table.cells[rows]))))
        places.append(pl.Series(rows + start))
        lines += [] if table.records is None else [table.records.gather(rows)]
    records = pl.concat(lines) if lines else None
    return batches.table(pl.concat(cells, rechunk=True), pl.concat(places), records)


def _copied(column: pl.Series) -> pl.Series:
    """Gathered text would keep its whole batch in memory."""
    is_shared = column.dtype in (pl.String, pl.Binary)
    return pl.Series(column.name, column.to_list(), column.dtype) if is_shared else column


class _Witnesses:
    """Picks the first row to show each thing about a column that a sample could miss."""

    def __init__(self, categories: list[str]) -> None:
        self._levels: dict[str, set[str]] = {name: set() for name in categories}
        self._firsts: dict[str, float] = {}
        self._shown: set[tuple[str, str]] = set()

    def __call__(self, table: Table) -> Iterator[int]:
        for name in table.numbers:
            for sign, find in self._signs(table, name).items():
                if (name, sign) not in self._shown and len(rows := find()):
                    self._shown.add((name, sign))
                    yield rows[0]
                    yield from [rows[0] - 1] * (sign == "fall")
        for name, seen in self._levels.items():
            if len(seen) <= 10 * MOST_LEVELS and not table.cells[name].dtype.is_nested():
                cells = table.cells[name]
                rows = cells.arg_unique().head(10 * MOST_LEVELS + 1)
                found = dict(zip(cells.gather(rows), rows, strict=True))
                yield from (row for level, row in found.items() if level not in seen)
                seen.update(found)

    def _signs(self, table: Table, name: str) -> dict[str, Callable[[], pl.Series]]:
        cells, (values, words, _, doubt) = table.cells[name], table.numbers[name]
        signs = {"word": lambda: words, "doubt": lambda: pl.Series([doubt]).drop_nulls()}
        if values.null_count() == len(values):
            return signs
        if name not in self._firsts:
            self._firsts[name] = values.drop_nulls()[0]
        signs["number"] = lambda: values.is_not_null().arg_true()
        signs["change"] = lambda: (values != self._firsts[name]).arg_true()
        signs["fraction"] = lambda: (values != values.floor()).arg_true()
        if (name, "fraction") in self._shown:
            return signs  # Only whole numbers pass for ids.
        signs["padding"] = lambda: is_padded(cells).arg_true()
        signs["fall"] = lambda: (values.diff() <= 0).arg_true()
        if cells.dtype == pl.String:
            is_number = values.is_not_null()
            signs["spelling"] = lambda: (
                is_number & cells.cast(pl.Int64, strict=False).is_null()
            ).arg_true()
        return signs
