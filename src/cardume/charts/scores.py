"""Methods side by side: their runs, their agreement and their errors."""

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt
import numpy as np
import polars as pl

from cardume.charts.palette import ABOVE, INK
from cardume.charts.parts import ACCENT, inline, listed_axis, stretchy, subheading, tips
from cardume.metrics import Confusion


def spread(runs: pl.DataFrame) -> alt.Chart:
    """Draw each run by how far its sum of squares lies above the lowest."""
    best, methods = min(runs["inertia"]), runs["method"].unique(maintain_order=True).to_list()
    seeds = runs["seed"].unique().sort()[:200]
    records = [
        {
            "method": run["method"],
            "seed": run["seed"],
            "sum": f"{run['inertia']:,.8g}",
            "excess": round(100 * (run["inertia"] / best - 1), 4) if best else 0,
        }
        for run in runs.filter(pl.col("seed").is_in(seeds.to_list())).iter_rows(named=True)
    ]
    # Small excesses matter, and would vanish beside that of regions.
    ticks = [0, 0.1, 1, 10, 100, 1000, 10_000]
    worst = max(each["excess"] for each in records)
    top = next((tick for tick in ticks[2:] if tick >= worst), worst)
    scale = alt.Scale(type="symlog", constant=0.05, domain=[0, top], padding=12)
    axis = alt.Axis(values=ticks, labelExpr="datum.value + '%'")
    names = alt.Axis(labelFontSize=12, labelColor=INK, ticks=False, labelPadding=8, grid=True)
    bands = alt.Scale(paddingInner=0.55, paddingOuter=0.3)
    chart = alt.Chart(inline(records)).mark_circle(size=60, color=ACCENT, opacity=0.75)
    chart = chart.encode(
        x=alt.X("excess:Q", title="Sum of squares above the lowest found", scale=scale, axis=axis),
        y=alt.Y("method:N", sort=methods, title=None, axis=names, scale=bands),
        yOffset=alt.YOffset("seed:O"),
        tooltip=tips(method="Method", seed="Seed", sum="Sum of squares", excess="Percent above"),
    )
    return stretchy(chart, 720, 50 * len(methods))


def agreement_grid(shares: pl.DataFrame) -> alt.LayerChart:
    """Draw the share of rows that each pair of methods places alike."""
    methods = shares["method"].to_list()
    records = [
        {"y": y, "x": x, "depth": share**2, "text": f"{np.floor(1000 * share + 1e-9) / 10:g}%"}
        | {"down": methods[y], "across": methods[x], "paint": ACCENT}
        for (y, x), share in np.ndenumerate(shares.drop("method").to_numpy())
    ]
    tooltip = tips(down="Method", across="Against", text="Rows placed alike")
    return stretchy(_grid(records, methods, methods, tooltip), 480, 36 * len(methods))


def confusion_grids(tables: Mapping[str, Confusion]) -> alt.ConcatChart:
    """Draw each method's clusters against the true classes, with misplaced rows in red."""
    panels = []
    for method, table in tables.items():
        classes, clusters = ([*map(str, each.tolist())] for each in (table.classes, table.clusters))
        records = [
            {"y": y, "x": x, "text": f"{count:,}", "down": classes[y], "across": clusters[x]}
            | {"depth": float(np.sqrt(count / table.counts.max()))}
            | {"paint": ACCENT if table.is_match(y, x) or not count else ABOVE}
            for (y, x), count in np.ndenumerate(table.counts)
        ]
        tooltip = tips(down="True class", across="This method's cluster", text="Rows")
        chart = _grid(records, classes, clusters, tooltip)
        chart.title = subheading(f"{method}: {table.misclassified:,} misclassified")
        across = 34 * len(clusters)
        panels.append(stretchy(chart, max(260, across), 28 * len(classes), least=90 + across))
    return alt.concat(*panels, columns=2, spacing=30)


def _grid(
    records: list[dict[str, Any]], down: Sequence[str], across: Sequence[str], tooltip: Any
) -> alt.LayerChart:
    cells = alt.Chart(inline(records)).encode(
        x=alt.X("x:O", axis=listed_axis(across, orient="top", labelAngle=0, labelPadding=6)),
        y=alt.Y("y:O", axis=listed_axis(down, labelLimit=110, labelPadding=6)),
        tooltip=tooltip,
    )
    paint, depth = alt.ExprRef("datum.paint"), alt.ExprRef("0.04 + 0.96 * datum.depth")
    ink = alt.ExprRef(f"datum.depth > 0.6 ? 'white' : '{INK}'")
    return alt.LayerChart(
        layer=[
            cells.mark_rect(stroke="white", fill=paint, fillOpacity=depth),
            cells.mark_text(color=ink, fontSize=11).encode(text="text:N"),
        ]
    )
