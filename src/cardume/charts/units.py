"""The grid of a self-organizing map."""

from collections.abc import Mapping
from typing import Any

import altair as alt
import numpy as np

from cardume.charts.parts import (
    ACCENT,
    Legend,
    cluster_colors,
    inline,
    stretchy,
    subheading,
    tips,
)
from cardume.workflow.arithmetic.arrays import Floats, Indices

MOST_CELLS = 10_000
"""In one chart. A larger grid is shown by every second unit, or third, and so on."""


def stride(shape: tuple[int, ...], panels: int) -> int:
    """Give the step between the units shown."""
    step = 1
    while panels * np.prod(np.ceil(np.divide(shape, step))) > MOST_CELLS:
        step += 1
    return step


def u_matrix(distances: Floats, hits: Floats, labels: Indices, legend: Legend) -> alt.ConcatChart:
    """Draw the distances between units, and beside them each unit's cluster."""
    step = stride(labels.shape, 2)
    ridges = _cells(distances, labels, step, "Distance to neighbors", 320)
    ridges = ridges.encode(color=_shades("#222222"))
    clusters = _cells(hits, labels, step, "Rows", 320).properties(title=subheading("Clusters"))
    clusters = clusters.encode(color=cluster_colors(np.unique(labels).tolist(), legend))
    return alt.concat(ridges, clusters, columns=2, spacing=30).resolve_scale(color="independent")


def component_planes(planes: Mapping[str, Floats], labels: Indices) -> alt.ConcatChart:
    """Draw each column's value at every unit."""
    step = stride(labels.shape, len(planes))
    panels = [
        _cells(plane, labels, step, "Value", 170)
        .encode(color=_shades(ACCENT))
        .properties(title=subheading(name, limit=140))
        for name, plane in planes.items()
    ]
    return alt.concat(*panels, columns=4, spacing=24).resolve_scale(color="independent")


def _cells(values: Floats, labels: Indices, step: int, what: str, side: int) -> Any:
    shown = values[::step, ::step]
    records = [
        {
            "y": y * step + 1,
            "x": x * step + 1,
            "value": float(f"{value:.4g}") if np.isfinite(value) else None,
            "cluster": int(labels[y * step, x * step]),
        }
        for (y, x), value in np.ndenumerate(shown)
    ]
    chart = alt.Chart(inline(records), title=subheading(what))
    chart = chart.mark_rect(stroke="white", strokeWidth=0.5 * (max(shown.shape) <= 25)).encode(
        x=alt.X("x:O", axis=None),
        y=alt.Y("y:O", axis=None),
        tooltip=tips(cluster="Cluster", value=what, y="Grid row", x="Grid column"),
    )
    return stretchy(chart, side, round(side * np.clip(len(shown) / shown.shape[1], 0.2, 1.5)))


def _shades(darkest: str) -> alt.Color:
    key = alt.Legend(title=None, orient="bottom", gradientLength=120, gradientThickness=7, offset=6)
    scale = alt.Scale(range=["#f4f4f2", darkest], interpolate="rgb", zero=False)
    return alt.Color("value:Q", scale=scale, legend=key)
