"""How each cluster departs from the whole, column by column."""

from collections.abc import Sequence
from typing import NamedTuple

import altair as alt
import numpy as np
from numpy.typing import NDArray

from cardume.charts.palette import ABOVE, BELOW, INK
from cardume.charts.parts import Legend, cluster_colors, inline, listed_axis, stretchy, tips

DEEPEST = 2
"""The departure that gets the fullest color."""
ROOM_FOR_NAMES = 150


class Column(NamedTuple):
    """One column's values in each cluster."""

    name: str
    means: Sequence[str]
    overall: str
    departures: NDArray[np.float64]
    """In standard deviations."""
    index_scores: NDArray[np.float64]


def profile_grid(columns: Sequence[Column], legend: Legend) -> alt.LayerChart:
    """Draw a cell for each column and cluster, with its mean written in where there is room."""
    records = [
        {
            "row": row,
            "cluster": cluster,
            "mean": mean,
            "z": round(float(z), 2) if np.isfinite(z) else 0,
            "score": f"{score:,.0f}" if np.isfinite(score) else "-",
        }
        for row, column in enumerate(columns)
        for cluster, mean, z, score in zip(
            legend, column.means, column.departures, column.index_scores, strict=False
        )
    ]
    names = [{"row": row, "name": c.name, "overall": c.overall} for row, c in enumerate(columns)]
    axis = listed_axis([each.name for each in columns], labelLimit=ROOM_FOR_NAMES, labelPadding=8)
    axis.labelColor, axis.labelFontSize = INK, 12
    numbers = alt.Axis(orient="top", title=None, labelAngle=0, ticks=False, domain=False)
    numbers.labelPadding, numbers.labelColor, numbers.labelFontWeight = 14, INK, "bold"
    x = alt.X("cluster:O", axis=numbers)
    cells = alt.Chart(inline(records)).encode(x=x, y=alt.Y("row:O", axis=axis))
    cells = cells.transform_lookup("row", alt.LookupData(inline(names), "row", ["name", "overall"]))
    cells = cells.encode(
        tooltip=tips(
            cluster="Cluster",
            name="Column",
            mean="Mean",
            overall="All rows",
            score="Index (all = 100)",
            z="Standard deviations",
        )
    )
    shades = alt.Scale(
        domain=[-DEEPEST, 0, DEEPEST],
        range=[BELOW, "#f6f6f4", ABOVE],
        clamp=True,
        interpolate="rgb",
    )
    key = alt.Legend(title="Standard deviations from all rows", orient="bottom", tickCount=5)
    key.gradientLength, key.gradientThickness, key.titleLimit = 180, 8, 240
    colors = cluster_colors(list(legend), legend)
    is_named = any(text != str(cluster) for cluster, (text, _) in legend.items())
    chips = alt.Chart(inline([{"cluster": cluster} for cluster in legend])).encode(
        x=x,
        color=colors if is_named else colors.legend(None),
        tooltip=tips(cluster="Cluster"),
    )
    layers = [
        cells.mark_rect(stroke="white").encode(fill=alt.Fill("z:Q", scale=shades, legend=key)),
        chips.mark_rect(y=-10, y2=-2, stroke="white"),
    ]
    k, needed = len(legend), 8 + 6 * max(len(str(each["mean"])) for each in records)
    if k * needed <= 900:
        ink = alt.ExprRef(f"abs(datum.z) > {0.7 * DEEPEST} ? 'white' : '{INK}'")
        text = alt.ExprRef(f"width >= {k * needed} ? datum.mean : ''")
        layers.append(cells.mark_text(text=text, color=ink, fontSize=11))
    width = max(18 * k, min(120 * k, 900))
    height = len(columns) * (30 if len(columns) <= 12 else 20)
    chart = alt.LayerChart(layer=layers).resolve_scale(color="independent")
    return stretchy(chart, width, height, least=ROOM_FOR_NAMES + 17 * k)
