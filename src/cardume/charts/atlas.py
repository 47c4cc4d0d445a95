"""Places made ready for drawing once, to be colored by any number of partitions."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import numpy as np
import shapely

from cardume.charts import layers
from cardume.charts.labels import sample
from cardume.charts.numbering import Spot, area_spots, point_spots
from cardume.charts.palette import INK
from cardume.charts.sheet import GRAIN, fitted
from cardume.charts.tracing import Rings, traced
from cardume.geo.globe import Floats
from cardume.geo.islands import Link
from cardume.geo.outlines import Indices, outlines, parts
from cardume.geo.places import Places

# What one chart may hold, so that a page with it stays at a few megabytes and opens at once.
MAX_VERTICES = 240_000
MAX_AREAS = 8_000
MAX_POINTS = 15_000
FEW_CLUSTERS = 8
"""Up to so many, colors alone tell the clusters apart."""
MAX_NUMBERS = 200
"""Any more would hide the map."""


class Atlas:
    """Areas, lines and points on a sheet that shares a chart with `n_maps - 1` others."""

    def __init__(
        self, places: Places, names: Sequence[Any] | None, size: tuple[int, int], n_maps: int
    ) -> None:
        known = np.flatnonzero(~places.is_missing)
        if not len(known):
            raise ValueError("No row has a place, so there is no map to draw.")
        self.names, self.n_maps = names, n_maps
        self.shapes = places.shapes.copy()
        self.shapes[known] = places.take(known).whole_shapes()
        self.sheet = fitted(self.shapes[known], places.crs, *size)
        pieces, rows = parts(self.shapes[known])
        rows, dimensions = known[rows], shapely.get_dimensions(pieces)
        self._trace(pieces[dimensions == 2], rows[dimensions == 2])
        self.area_rows = np.unique(rows[dimensions == 2])
        self.lines, self.line_rows = pieces[dimensions == 1], rows[dimensions == 1]
        is_dot = dimensions == 0
        if self.ground < 4 * GRAIN**2 * min(len(self.area_rows), 2000):
            # Scattered specks, such as a country's buildings, would not show as areas.
            is_dot |= dimensions == 2
            self.area_rows = self.area_rows[:0]
        self.dots, self.dot_rows = pieces[is_dot], rows[is_dot]

    def _trace(self, polygons: Any, rows: Indices) -> None:
        """Put the polygons' outlines on the sheet, and measure the ground that they cover."""
        # Orienting makes copies, hence the batches.
        batches = np.array_split(np.arange(len(rows)), 1 + len(rows) // 50_000)
        xy, owners, starts, done = [], [], [], 0
        for batch in batches:
            each = outlines(shapely.orient_polygons(polygons[batch]))
            xy.append(self.sheet.place(each.xy))
            owners.append(rows[batch][each.rows])
            starts.append(each.starts + done)
            done += len(each.xy)
        self.outlines = each._replace(
            xy=np.vstack(xy), rows=np.hstack(owners), starts=np.hstack(starts)
        )
        (x, y), at = self.outlines.xy.T, self.outlines.starts
        self.ground = (x[at] @ y[at + 1] - x[at + 1] @ y[at]) / 2

    def draw(
        self, labels: Indices, colors: alt.Color, links: Sequence[Link] = ()
    ) -> tuple[alt.LayerChart, list[str]]:
        """Give the map of one partition, and notes on what it leaves out."""
        filled: list[alt.Chart] = []
        over: list[alt.Chart] = []
        notes = []
        spots: dict[int, Spot] = {}
        is_numbered = labels.max() > FEW_CLUSTERS
        has_room = len(np.unique(labels[labels > 0])) <= MAX_NUMBERS
        if len(self.area_rows):
            rings = traced(self.outlines, labels, self._budget)
            filled, over = self._areas(rings, labels)
            if has_room:
                spots, in_one_piece = area_spots(rings)
                spots = self._unseen(labels, spots) | spots
                is_numbered |= in_one_piece > 0.75
            if rings.step > GRAIN:
                notes.append("The finest detail is thinned out")
        for noun, pieces, rows in [
            ("lines", self.lines, self.line_rows),
            ("points", self.dots, self.dot_rows),
        ]:
            if not len(rows):
                continue
            limit = (MAX_AREAS if noun == "lines" else MAX_POINTS) // self.n_maps
            shown = sample(labels[rows], limit)
            if len(shown) < len(rows):
                notes.append(f"A sample of {len(shown):,} of the {len(rows):,} {noun}")
            pieces, rows = shapely.transform(pieces[shown], self.sheet.place), rows[shown]
            xy = shapely.get_coordinates(shapely.centroid(pieces))
            records = self._records(rows, labels)
            filled.append(self._lines(pieces, records) if noun == "lines" else _dots(xy, records))
            among_points, agreement = point_spots(xy, labels[rows])
            spots = among_points | spots
            is_numbered |= agreement > 0.85 and not len(self.area_rows)
        tooltip = [alt.Tooltip("cluster:N", title="Cluster")]
        if self.names is not None and not self._is_merged:
            tooltip.insert(0, alt.Tooltip("name:N", title="Name"))
        marks = [each.encode(color=colors, tooltip=tooltip) for each in filled]
        marks += over + self._ferries(links, labels) + layers.scale_bar(self.sheet)
        marks += layers.numbers(spots, self.sheet) if is_numbered and has_room else []
        width, height = np.ceil(self.sheet.size / GRAIN).astype(int).tolist()
        foot = 14 if self.sheet.metres else 0
        frameless = alt.ViewBackground(stroke=None)
        chart = alt.LayerChart(layer=marks, width=width, height=height + foot, view=frameless)
        return chart.project(
            "identity", reflectY=True, scale=1 / GRAIN, translate=[0, height]
        ), notes

    @property
    def _is_merged(self) -> bool:
        return len(self.area_rows) > MAX_AREAS // self.n_maps

    @property
    def _budget(self) -> int:
        """The vertices for one layer: the fill and the borders have one each."""
        return MAX_VERTICES // self.n_maps // 2

    def _areas(self, rings: Rings, labels: Indices) -> tuple[list[alt.Chart], list[alt.Chart]]:
        """Give the fill, and the clusters' borders unless they would blot it out."""
        merged = rings.polygons()
        clusters = [{"cluster": cluster} for cluster in merged]
        if self._is_merged:
            fill = layers.shapes(list(merged.values()), clusters, strokeWidth=0)
        else:
            each = traced(self.outlines, np.arange(len(labels)), self._budget)
            areas = each.polygons()
            records = self._records(np.array(list(areas), dtype=np.intp), labels)
            width = min(0.5, self._room(each.lines) / 20)
            style = {"stroke": "white", "strokeOpacity": 0.55, "strokeWidth": width}
            fill = layers.shapes(list(areas.values()), records, **style)
        if (width := min(0.8, self._room(rings.lines) / 11)) < 0.14:
            return [fill], []
        # Unfilled shapes are transparent by default, and would take the pointer from the areas.
        style = {"filled": False, "fill": None, "stroke": INK, "strokeWidth": width}
        return [fill], [layers.shapes(list(merged.values()), clusters, **style)]

    def _unseen(self, labels: Indices, spots: dict[int, Spot]) -> dict[int, Spot]:
        """Find the clusters too small to draw, which still get their numbers."""
        clusters, firsts = np.unique(labels[self.outlines.rows], return_index=True)
        return {
            cluster: Spot(xy, is_tiny=True)
            for cluster, xy in zip(clusters.tolist(), self.outlines.xy[firsts], strict=True)
            if cluster and cluster not in spots
        }

    def _room(self, borders: Any) -> float:
        """The pixels of ground for each pixel of border, which tell how bold lines can be."""
        return round(float(self.ground / max(shapely.length(borders).sum(), 1) / GRAIN), 1)

    def _lines(self, paths: Any, records: list[layers.Record]) -> alt.Chart:
        for tolerance in 2 ** np.arange(13):
            paths = shapely.simplify(paths, tolerance, preserve_topology=False)
            if shapely.get_num_coordinates(paths).sum() <= MAX_VERTICES // self.n_maps:
                break
        return layers.lines(paths, records, strokeWidth=1.5)

    def _ferries(self, links: Sequence[Link], labels: Indices) -> list[alt.Chart]:
        if not len(links):
            return []
        rows = np.array([(link.row, link.other) for link in links[-MAX_AREAS:]])
        shores = shapely.transform(self.shapes[rows], self.sheet.place)
        crossings = shapely.shortest_line(*shapely.simplify(shores, 0.5).T)
        records = [{"cluster": cluster} for cluster in labels[rows[:, 0]].tolist()]
        return [layers.lines(crossings, records, stroke=INK, strokeWidth=1, strokeDash=[2, 2])]

    def _records(self, rows: Indices, labels: Indices) -> list[layers.Record]:
        records = [{"cluster": cluster} for cluster in labels[rows].tolist()]
        if self.names is not None:
            for record, row in zip(records, rows.tolist(), strict=True):
                record["name"] = "" if self.names[row] is None else str(self.names[row])[:60]
        return records


def _dots(xy: Floats, records: list[layers.Record]) -> alt.Chart:
    size = round(float(np.clip(40_000 / len(xy), 5, 60)))
    rim: layers.Record = {"stroke": "white", "strokeWidth": 0.5 * (size > 15)}
    return layers.positioned(xy, records).mark_circle(size=size, opacity=1, aria=False, **rim)
