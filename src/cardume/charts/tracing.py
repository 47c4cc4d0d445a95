"""Merge and thin out polygons for drawing, however many and however faulty they are.

Vertices snap to a grid, and an edge cancels one that runs the other way. The edges left over
wind around the same ground as all the rings did, and that is what a renderer fills. Unlike a
geometric union, this cannot fail, and the grid bounds the size of the result.
"""

from typing import NamedTuple

import numpy as np
import shapely

from cardume.geo.outlines import Indices, Outlines, Shapes, counting

SIDE = 1 << 13
"""More than any coordinate on a sheet."""


class Rings(NamedTuple):
    """Closed lines: counterclockwise around ground, clockwise around holes."""

    lines: Shapes
    groups: Indices
    """The group that each ring belongs to, in rising order."""
    step: int
    """The grid's spacing."""

    def polygons(self) -> dict[int, dict]:
        """Give each group's rings as one GeoJSON polygon."""
        found: dict[int, list] = {}
        for group, ring in zip(self.groups.tolist(), coordinates(self.lines), strict=True):
            found.setdefault(group, []).append(ring)
        return {group: {"type": "Polygon", "coordinates": each} for group, each in found.items()}


def coordinates(lines: Shapes) -> list[list[list[int]]]:
    """List each line's vertices, as whole numbers."""
    xy = shapely.get_coordinates(lines).round().astype(int).tolist()
    ends = np.cumsum(shapely.get_num_coordinates(lines)).tolist()
    return [xy[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def traced(outlines: Outlines, groups: Indices, budget: int) -> Rings:
    """Outline each group of rows, on the finest grid that keeps to a budget of vertices."""
    step = 1
    while True:
        x, y = (outlines.xy / step).round().astype(np.int64).T
        # One number holds a vertex's group, x and y.
        vertices = (groups[outlines.rows].astype(np.int64) * SIDE + x) * SIDE + y
        tails, heads = _uncancelled(vertices[outlines.starts], vertices[outlines.starts + 1])
        if len(tails) <= 4 * budget:  # Straightening seldom saves more.
            rings = _chained(*_uncancelled(*_split_at_junctions(tails, heads)), step)
            if shapely.get_num_coordinates(rings.lines).sum() <= budget:
                return rings
        step = max(step + 1, int(step * np.sqrt(len(tails) / budget / 2)))


def _uncancelled(tails: Indices, heads: Indices) -> tuple[Indices, Indices]:
    has_length = tails != heads
    tails, heads = tails[has_length], heads[has_length]
    # Two ends may not fit in one number, so the first goes by its rank.
    lows, ranks = np.unique(np.minimum(tails, heads), return_inverse=True)
    keys = ranks * SIDE**2 + np.maximum(tails, heads) % SIDE**2
    edges, which = np.unique(keys, return_inverse=True)
    net = np.bincount(which, np.sign(heads - tails)).astype(np.intp)
    kept, _ = counting(np.abs(net))
    low = lows[edges[kept] // SIDE**2]
    high = low - low % SIDE**2 + edges[kept] % SIDE**2
    return np.where(net[kept] > 0, low, high), np.where(net[kept] > 0, high, low)


def _split_at_junctions(tails: Indices, heads: Indices) -> tuple[Indices, Indices]:
    """Cut edges at the group's corners that lie on them, or a border would show inside it."""
    # With the group left in x, each lies in a place of its own and finds only its own corners.
    starts, ends = (np.column_stack(np.divmod(each, SIDE)) for each in (tails, heads))
    spans = ends - starts
    long = np.flatnonzero(np.abs(spans).max(axis=1, initial=0) > 1)
    lines = shapely.linestrings(np.stack([starts[long], ends[long]], axis=1))
    edge, corner = shapely.STRtree(shapely.points(starts)).query(lines)
    edge = long[edge]
    (x, y), (across, up) = (starts[corner] - starts[edge]).T, spans[edge].T
    along, square = x * across + y * up, across**2 + up**2
    is_on = ((x * up - y * across) ** 2 <= 2 * square) & (along > 0) & (along < square)
    edges = np.r_[np.arange(len(tails)), edge[is_on], np.arange(len(tails))]
    order = np.lexsort([np.r_[0 * tails, along[is_on], (spans**2).sum(axis=1)], edges])
    path = np.r_[tails, tails[corner[is_on]], heads][order]
    is_step = np.diff(edges[order]) == 0
    return path[:-1][is_step], path[1:][is_step]


def _chained(tails: Indices, heads: Indices, step: int) -> Rings:
    # As many edges leave each vertex as reach it, so sorting both ends pairs them up.
    successors = np.empty(len(tails), dtype=np.intp)
    successors[np.argsort(heads, kind="stable")] = np.argsort(tails, kind="stable")
    following, firsts = successors.tolist(), []
    walk: list[int] = []
    for edge in range(len(following)):
        if following[edge] >= 0:
            firsts.append(len(walk))
            while edge >= 0:  # The first edge comes up twice, which closes the ring.
                walk.append(edge)
                following[edge], edge = -1, following[edge]
    vertices = tails[walk]
    xy = np.column_stack([vertices // SIDE % SIDE, vertices % SIDE]) * step
    ring, _ = counting(np.diff(np.array([*firsts, len(walk)])))
    lines = shapely.linestrings(xy, indices=ring) if walk else np.empty(0, dtype=object)
    lines = shapely.simplify(lines, 0.9, preserve_topology=False)
    is_seen = shapely.get_num_coordinates(lines) > 3
    return Rings(lines[is_seen], vertices[firsts][is_seen] // SIDE**2, step)
