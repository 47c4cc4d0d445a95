"""The marks of a map. Every record has a `cluster`, by which a page can highlight it."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import numpy as np
import shapely

from cardume.charts.numbering import Spot, spread
from cardume.charts.palette import FAINT_INK, INK
from cardume.charts.parts import inline
from cardume.charts.sheet import GRAIN, MARGIN, Sheet
from cardume.charts.tracing import coordinates
from cardume.geo.globe import Floats
from cardume.geo.outlines import Shapes

Record = dict[str, Any]


def shapes(geometries: Sequence[Record], records: Sequence[Record], **style: Any) -> alt.Chart:
    """Draw GeoJSON geometries."""
    features = [
        {"type": "Feature", "geometry": geometry, **record}
        for geometry, record in zip(geometries, records, strict=True)
    ]
    return alt.Chart(inline(features)).mark_geoshape(strokeJoin="round", aria=False, **style)


def lines(paths: Shapes, records: Sequence[Record], **style: Any) -> alt.Chart:
    """Draw Shapely lines."""
    geometries = [{"type": "LineString", "coordinates": each} for each in coordinates(paths)]
    return shapes(geometries, records, filled=False, fill=None, **style)


def positioned(xy: Floats, records: Sequence[Record]) -> alt.Chart:
    """Start a chart with a mark at each point."""
    spots = zip(np.round(xy).astype(int).tolist(), records, strict=True)
    data = inline([{"x": x, "y": y, **record} for (x, y), record in spots])
    return alt.Chart(data).encode(longitude="x:Q", latitude="y:Q")


def numbers(spots: dict[int, Spot], sheet: Sheet) -> list[alt.Chart]:
    """Write each cluster's number on it, or beside it with a pointer where they crowd."""
    font = 13 if len(spots) <= 15 else 11 if len(spots) <= 50 else 9
    placed = spread(spots, font, sheet.size)
    if not placed:
        return []
    records = np.array([{"cluster": cluster} for cluster in placed])
    xy, homes = np.array(list(placed.values())), np.array([spots[each].xy for each in placed])
    is_moved = np.linalg.norm(xy - homes, axis=1) > 0.5 * font * GRAIN
    pointers = shapely.linestrings(np.stack([homes, xy], axis=1))[is_moved]
    moved = records[is_moved].tolist()
    text = positioned(xy, records.tolist()).encode(text="cluster:N")
    style: Record = {"fontSize": font, "fontWeight": "bold", "aria": False}
    return [
        lines(pointers, moved, stroke="white", strokeWidth=2, strokeCap="round"),
        lines(pointers, moved, stroke=INK, strokeWidth=0.8),
        text.mark_text(stroke="white", strokeWidth=3, strokeJoin="round", **style),
        text.mark_text(fill=INK, **style),
    ]


def scale_bar(sheet: Sheet) -> list[alt.Chart]:
    """Show a round distance under the map, if its scale is known."""
    if sheet.metres is None:
        return []
    longest = sheet.metres * sheet.size[0] / 3.5
    lengths = 10 ** np.floor(np.log10(longest)) * np.array([1, 2, 5])
    metres = lengths[lengths <= longest].max()
    left, right, y = MARGIN, MARGIN + metres / sheet.metres, -10 * GRAIN
    bar = shapely.linestrings([[(left, y + 16), (left, y), (right, y), (right, y + 16)]])
    label = f"{metres / 1000:,g} km" if metres >= 1000 else f"{metres:g} m"
    text = positioned(np.array([[right, y]]), [{"cluster": None, "label": label}])
    return [
        lines(bar, [{"cluster": None}], stroke=FAINT_INK, strokeWidth=1),
        text.mark_text(align="left", dx=5, dy=-2, fill=FAINT_INK).encode(text="label:N"),
    ]
