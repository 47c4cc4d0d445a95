"""Rows as points on a plane."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import altair as alt
import numpy as np

from cardume.charts.parts import (
    Legend,
    as_text,
    cluster_colors,
    inline,
    stretchy,
    subheading,
    tips,
)
from cardume.workflow.arithmetic.arrays import Floats, Indices


class Plane(NamedTuple):
    xy: Floats
    titles: tuple[str, str | None]
    """The second is None where height means nothing."""
    names: Sequence[str]


def scatter(plane: Plane, labels: Indices, legend: Legend | None = None) -> Any:
    """Draw each row in its cluster's color."""
    return stretchy(_points(plane, labels, legend), 720, 440)


def scatters(plane: Plane, labels: Mapping[str, Indices], legend: Legend | None = None) -> Any:
    """Draw the same rows under several partitions. The legend is that of the first."""
    columns, width = (2, 380) if len(labels) in (2, 4) else (3, 290)
    panels = [
        stretchy(
            _points(plane, each, None if at else legend), width, round(0.85 * width)
        ).properties(title=subheading(title))
        for at, (title, each) in enumerate(labels.items())
    ]
    return alt.concat(*panels, columns=columns, spacing=30).resolve_scale(color="independent")


def _points(plane: Plane, labels: Indices, legend: Legend | None) -> alt.Chart:
    xs, ys = (_rounded(each) for each in plane.xy.T)
    records = [
        {"x": x, "y": y, "cluster": cluster, "name": name}
        for x, y, cluster, name in zip(xs, ys, labels.tolist(), plane.names, strict=True)
    ]
    across, up = plane.titles
    scale = alt.Scale(zero=False, nice=False, padding=12)
    size = round(float(np.clip(36_000 / len(records), 12, 70)))
    rim: dict[str, Any] = {"stroke": "white", "strokeWidth": 0.6 * (size > 20)}
    return (
        alt.Chart(inline(records))
        .mark_circle(size=size, opacity=0.85, **rim)
        .encode(
            x=alt.X("x:Q", scale=scale, axis=_axis(across)),
            y=alt.Y("y:Q", scale=scale, axis=None if up is None else _axis(up)),
            color=cluster_colors(np.unique(labels).tolist(), legend),
            tooltip=tips(name="Name", cluster="Cluster", x="Across", **({"y": "Up"} if up else {})),
        )
    )


def _axis(title: str) -> alt.Axis:
    return alt.Axis(title=as_text(title), tickCount=6, titleLimit=320, labelFlush=False)


def _rounded(values: Floats) -> list[float]:
    """Keep no more digits than the picture shows."""
    span = float(np.ptp(values))
    decimals = 3 - int(np.floor(np.log10(span))) if 0 < span < np.inf else 6
    return [round(value, decimals) for value in values.tolist()]
