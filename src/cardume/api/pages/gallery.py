"""The charts of a result or a comparison, and those that both have."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import Any

import numpy as np
from altair import Undefined
from altair.utils.schemapi import debug_mode

from cardume.charts.curves import curves_over_k
from cardume.charts.labels import sample
from cardume.charts.parts import heading, styled
from cardume.charts.scatter import Plane
from cardume.diagnostics.choice import VERDICTS, Choice
from cardume.report.contents import Figure
from cardume.workflow.arithmetic.arrays import Indices
from cardume.workflow.arithmetic.components import principal_components
from cardume.workflow.arithmetic.figures import percent
from cardume.workflow.prepare.rows import Prepared

Makers = dict[str, Callable[[], Figure]]
MOST_POINTS = 5000
MOST_VALUES = 2_000_000  # Behind the points of a very wide table.


class Charts(Mapping[str, Any]):
    """Altair charts by name, made when first asked for. Each shows in a notebook, and has
    ``save("name.png")`` and ``save("name.svg")``."""

    def __init__(self, makers: Makers, is_arbitrary: bool) -> None:
        # An image travels without the report's verdict.
        self._notes = [VERDICTS["none"]] * is_arbitrary
        self._makers = {name: cache(make) for name, make in makers.items()}

    def __getitem__(self, name: str) -> Any:
        if name not in self:
            raise KeyError(f"There is no chart {name!r} here; choose from {', '.join(self)}.")
        (figure,) = self.figures(name)
        chart = styled(figure.chart)
        own = [] if chart.title is Undefined else chart.title.text  # A map's notes.
        chart.title = heading(figure.title, self._notes + own)
        return chart

    def __contains__(self, name: object) -> bool:
        return name in self._makers

    def __iter__(self) -> Iterator[str]:
        return iter(self._makers)

    def __len__(self) -> int:
        return len(self._makers)

    def __repr__(self) -> str:
        return f"Charts: {', '.join(self)}"

    def figures(self, *names: str) -> list[Figure]:
        """Those of these that there are, with their captions."""
        with debug_mode(False):  # Or Altair would check every part against its schema.
            return [self._makers[name]() for name in names if name in self]


def flattened(data: Prepared, labels: Indices, panels: int = 1) -> tuple[Plane, Indices, str]:
    """Lay rows out in two dimensions. Give their positions among the kept rows, and a caption."""
    columns, limit = data.values.columns, MOST_POINTS // min(panels, 3)
    shown = sample(labels, min(limit, max(MOST_VALUES // len(columns), 200)))
    titles: tuple[str, str | None]
    if len(columns) > 2:
        rows = data.rows[shown]
        is_known = ~np.isnan(rows)
        means = np.nansum(rows, axis=0) / is_known.sum(axis=0).clip(min=1)
        xy, shares = principal_components(np.where(is_known, rows, means))
        across, up = (f"Principal component {n + 1} ({percent(shares[n])})" for n in range(2))
        titles = across, up
        caption = (
            f"Each point is a row. This flat view of the {len(columns):,} columns keeps "
            f"{percent(min(shares.sum(), 1))} of their variance, so rows that look close here "
            "may differ in other ways."
        ) + " Blanks are drawn at their column's mean." * (not is_known.all())
    else:
        xy = data.values[shown].to_numpy().astype(np.float64)
        is_whole = ~np.isnan(xy).any(axis=1)
        if not is_whole.all() and is_whole.any():
            xy, shown = xy[is_whole], shown[is_whole]
        titles, caption = (columns[0], columns[-1]), "Each point is a row, in the original units."
        if len(columns) == 1:
            xy = np.column_stack([xy, np.random.default_rng(0).random(len(xy))])
            titles, caption = (columns[0], None), f"{caption} Height only spreads the points out."
    if len(shown) < len(labels):
        caption += f" A sample of {len(shown):,} of the {len(labels):,} rows is shown."
    names = [data.source.label_row(row)[:60] for row in data.kept[shown].tolist()]
    return Plane(xy, titles, names), shown, caption


def over_k(choice: Choice, k: int, n_rows: int) -> Figure:
    caption = "Each measure is of a k-means solution for that number of clusters."
    caption += " Look for a bend in the first; in the others, higher is better."
    if choice.verdict == "none":
        caption += " Some k always scores best, even where there are no groups, as here."
    if k <= choice.table.height:
        caption += f" The dashed line marks k = {k}, which this report uses."
    caption += f" The ring marks the recommended k, {choice.k}."
    if choice.rows_tested < n_rows:
        caption += f" The tests used a sample of at most {choice.rows_tested:,} rows."
    return Figure("How many groups", caption, curves_over_k(choice.table, k, choice.k))
