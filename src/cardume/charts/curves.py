"""Measures against the number of clusters, and a search's course."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import numpy as np
import polars as pl
from numpy.typing import NDArray

from cardume.charts.palette import ABOVE, FAINT_INK
from cardume.charts.parts import ACCENT, heading, inline, stretchy, subheading, tips

MEASURES = {
    "inertia": "Sum of squares (the elbow)",
    "silhouette": "Silhouette",
    "calinski_harabasz": "Calinski-Harabasz index",
    "gap": "Gap over data with no groups",
    "stability": "Stability of the weakest cluster",
}
MOST_STEPS = 400
LEAST_SPAN = 0.01
"""Of an axis, as a share of its lowest value."""
DASHES = [[1, 0], [5, 4]]


def curves_over_k(table: pl.DataFrame, used: int, recommended: int) -> alt.ConcatChart:
    """Draw a curve for each measure in `choose_k`'s table, and mark two values of k."""
    ks = table["k"].to_list()
    # Plain dictionaries, since Altair is slow to copy its own objects into so many layers.
    x = {
        "field": "k",
        "type": "quantitative",
        "title": "Number of clusters",
        "axis": {"values": ks[:: 1 + len(ks) // 15], "format": "d", "grid": False},
        "scale": {"domain": [ks[0], ks[-1]], "nice": False, "padding": 10},
    }
    tooltip = [each.to_dict(validate=False) for each in tips(k="Clusters", text="Value")]

    def layer(records: list[Any], mark: dict[str, Any], **encoding: Any) -> alt.UnitSpec:
        parts: Any = {"data": inline(records), "mark": mark, "encoding": {"x": x, **encoding}}
        return alt.UnitSpec(**parts)

    panels = []
    for measure, title in MEASURES.items():
        rows = table.select("k", value=measure).filter(pl.col("value").is_finite())
        records = [each | {"text": f"{each['value']:,.6g}"} for each in rows.to_dicts()]
        if not records:
            continue
        span = {"domain": [0, 1]} if measure == "stability" else {"zero": False}
        y: dict[str, Any] = {"field": "value", "type": "quantitative", "scale": span}
        y |= {"axis": {"tickCount": 4, "title": None}}
        layers = []
        if measure == "gap":
            gap, error = pl.col("gap"), pl.col("gap_error")
            band = table.select("k", value=gap - error, top=gap + error)
            shade = {"type": "area", "color": ACCENT, "opacity": 0.15}
            ends = band.filter(pl.col("top").is_finite()).to_dicts()
            layers.append(layer(ends, shade, y=y, y2={"field": "top"}))
        if used in ks:
            rule = {"type": "rule", "color": FAINT_INK, "strokeDash": [4, 3]}
            layers.append(layer([{"k": used}], rule))
        if best := [each for each in records if each["k"] == recommended]:
            ring = {"type": "point", "color": ABOVE, "size": 190, "opacity": 1}
            layers.append(layer(best, ring, y=y))
        dot = {"type": "circle", "color": ACCENT, "size": 45, "opacity": 1}
        layers.append(layer(records, {"type": "line", "color": ACCENT}, y=y))
        layers.append(layer(records, dot, y=y, tooltip=tooltip))
        panels.append(stretchy(alt.LayerSpec(layer=layers, title=subheading(title)), 270, 150))
    return alt.ConcatChart(concat=panels, columns=3, spacing=30)


def progress(
    history: NDArray[np.float64], titles: tuple[str, str], plain_ends: Sequence[float] = ()
) -> alt.LayerChart:
    """Draw a search's value at each step, and a level where each plain k-means run ended."""
    steps = np.flatnonzero(np.isfinite(history))
    steps = steps[np.unique(np.linspace(0, len(steps) - 1, MOST_STEPS).round().astype(int))]
    kinds = ["This search", "Ends of plain k-means"]
    key = alt.Legend(
        title=None, orient="top", symbolType="stroke", labelLimit=220, labelFontSize=12
    )
    key.symbolSize, legend = 700, key if plain_ends else None
    low, high = _levels(history[steps], plain_ends)
    levels = alt.Scale(domain=[low, high], zero=False, padding=12, nice=False)
    colors = [ACCENT, FAINT_INK]
    shared: dict[str, Any] = {
        "y": alt.Y("value:Q", title=titles[1], scale=levels).axis(tickCount=5),
        "stroke": alt.Stroke("kind:N", legend=legend).scale(domain=kinds, range=colors),
        "strokeDash": alt.StrokeDash("kind:N", legend=legend).scale(domain=kinds, range=DASHES),
    }

    def record(kind: str, value: float) -> dict[str, Any]:
        return {"kind": kind, "value": value, "text": f"{value:,.8g}"}

    records = [record(kinds[0], history[step]) | {"step": step} for step in steps.tolist()]
    ticks = alt.Axis(grid=False, format=",d", tickCount=int(np.clip(np.ptp(steps), 1, 8)))
    if len(steps) == 1:
        ticks.values = steps.tolist()
    x = alt.X("step:Q", title=titles[0], axis=ticks, scale=alt.Scale(nice=False, padding=8))
    search = alt.Chart(inline(records)).encode(x=x, **shared)
    dots = search.mark_circle(size=30, fill=ACCENT, clip=True, opacity=int(len(steps) <= 60))
    layers = [
        search.mark_line(strokeWidth=2.5, clip=True),
        dots.encode(tooltip=tips(step=titles[0], text=titles[1])),
    ]
    if plain_ends:
        plain = alt.Chart(inline([record(kinds[1], end) for end in plain_ends]))
        plain = plain.mark_rule(opacity=0.7)
        layers.insert(0, plain.encode(tooltip=tips(text="Plain k-means"), **shared))
    chart = alt.LayerChart(layer=layers)
    if (start := history[steps[0]]) > high:
        chart.title = heading(None, [f"It starts above the top of the chart, at {start:,.7g}"])
    return stretchy(chart, 720, 260)


def _levels(values: NDArray[np.float64], plain_ends: Sequence[float]) -> tuple[float, float]:
    """The ends of an axis that shows the differences that matter, and hides rounding error."""
    low, high = min([values.min(), *plain_ends]), max([values.max(), *plain_ends])
    least = LEAST_SPAN * (abs(low) or high or 100)
    if plain_ends:  # The start may be so poor that it would flatten the rest.
        last = max(values[-1], *plain_ends)
        high = min(high, last + max(last - low, least))
    return float(low), float(max(high, low + least))
