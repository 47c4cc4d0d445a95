"""What all charts are made of: data, titles and the colors of clusters."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt

from cardume.charts.palette import FAINT_INK, INK, color

Legend = Mapping[int, tuple[str, str]]
"""A text and a color for each cluster."""
ACCENT = "#24476b"
"""For marks that stand for no cluster."""
RESERVED = re.compile(
    r"if|constructor|to(Locale)?String|valueOf|hasOwnProperty|isPrototypeOf|propertyIsEnumerable"
    r"|__\w+__"
)
"""Vega takes these for code, even in quotes."""


def inline(records: Sequence[dict[str, Any]]) -> alt.InlineData:
    """Embed records as one string, which Altair need not copy, check or count."""
    return alt.InlineData(values=_literal(records), format=alt.DataFormat(type="json"))


def heading(text: str | None, notes: Sequence[str] = ()) -> alt.Title:
    """Make a title that shows any text as it is, with a line for each note under it."""
    if not text:  # Vega draws no subtitle without a title.
        style: dict[str, Any] = {"color": FAINT_INK, "fontSize": 12, "fontWeight": "normal"}
        return alt.Title(list(notes), anchor="start", **style)
    return alt.Title(
        alt.ExprRef(_literal(text)) if "<" in text else as_text(text),
        subtitle=list(notes) or alt.Undefined,
        anchor="start",
        color=INK,
        fontSize=15,
        offset=10,
        subtitleColor=FAINT_INK,
    )


def cluster_colors(clusters: Sequence[int], entries: Legend | None = None) -> alt.Color:
    """Color by the field `cluster`, with a legend as long as no color stands for two.

    `entries` gives clusters a text and a color other than their number's.
    """
    shown = {each: (str(each or "No cluster"), color(each)) for each in clusters}
    shown |= {each: entry for each, entry in (entries or {}).items() if each in shown}
    is_distinct = len({paint for _, paint in shown.values()}) == len(shown)
    clusters = sorted(clusters, key=lambda cluster: (cluster == 0, cluster))
    listed = clusters if is_distinct else [0] * (0 in clusters)
    legend = alt.Legend(
        title="Cluster" if any(listed) else None,
        values=listed,
        labelExpr=f"{_literal({str(each): shown[each][0] for each in listed})}[datum.value]",
        labelLimit=260,
        orient="right",
        columns=1 + (len(listed) > 16),
        labelFontSize=12,
        titleFontSize=12,
        symbolType="square",
        symbolSize=220,
        symbolOpacity=1,
        symbolStrokeWidth=0,
    )
    scale = alt.Scale(domain=clusters, range=[shown[cluster][1] for cluster in clusters])
    return alt.Color("cluster:N", scale=scale, legend=legend if listed else None)


def listed_axis(texts: Sequence[str], **style: Any) -> alt.Axis:
    """Label the positions 0, 1, 2... Fields never bear users' names, which Vega would parse."""
    labels = f"{_literal([as_text(each) for each in texts])}[datum.value]"
    return alt.Axis(labelExpr=labels, title=None, ticks=False, domain=False, **style)


def as_text(text: str) -> str:
    """Keep a name from ending a script or passing for code, by a joiner that does not show."""
    if RESERVED.fullmatch(text):
        return f"{text}\u2060"
    return re.sub("<(?=[/!])", "<\u2060", text)


def tips(**titles: str) -> list[alt.Tooltip]:
    """Show these fields, as they are, under the pointer."""
    return [alt.Tooltip(field=field, type="nominal", title=text) for field, text in titles.items()]


def stretchy(chart: Any, width: int, height: int, least: int = 0) -> Any:
    """Size a chart, and let a page fit it to its room, down to the `least` pixels across."""
    # A chart within a row of others may carry nothing else of ours.
    chart.width, chart.height, chart.description = width, height, f"stretch {least}"
    return chart


def styled(chart: Any) -> Any:
    """Give a finished chart the look that all share."""
    text = {"labelColor": FAINT_INK, "labelFontSize": 11, "titleColor": INK, "titleFontSize": 12}
    text |= {"titleFontWeight": "normal"}
    lines = {"gridColor": "#ececec", "domainColor": "#c4c4c4", "tickColor": "#c4c4c4"}
    chart = chart.copy(deep=False)  # Its own configure() would copy every layer.
    chart.config = alt.Config(
        axis=text | lines, legend=text, view={"stroke": None}, mark={"aria": False}
    )
    return chart


def subheading(text: str, limit: int = 0) -> alt.Title:
    """Title one chart in a row of several, in at most `limit` pixels if given."""
    title = heading(text)
    title.fontSize, title.offset, title.limit = 13, 8, limit
    return title


def _literal(value: Any) -> str:
    """Write JSON with no `<`, so that no name can end the script that a page embeds it in."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")
