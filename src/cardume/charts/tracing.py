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
        tails, heads = _uncancelled(outlines, groups, step)
        if len(tails) <= 4 * budget:  # Straightening seldom saves more.
            rings = _chained(tails, heads, step)
            if shapely.get_num_coordinates(rings.lines).sum() <= budget:
                return rings
        step = max(step + 1, int(step * np.sqrt(len(tails) / budget / 2)))


def _uncancelled(outlines: Outlines, groups: Indices, step: int) -> tuple[Indices, Indices]:
    """Give the two ends of each edge left, as numbers that hold a group, an x and a y."""
    x, y = (outlines.xy / step).round().astype(np.int64).T
    cells = x * SIDE + y
    tails, heads = cells[outlines.starts], cells[outlines.starts + 1]
    has_length = tails != heads
    tails, heads = tails[has_length], heads[has_length]
    owners = groups[outlines.rows[outlines.starts[has_length]]].astype(np.int64) * SIDE**2
    # A group and two ends may not fit in one number, so the first end goes by its rank.
    lows, ranks = np.unique(owners + np.minimum(tails, heads), return_inverse=True)
    edges, which = np.unique(ranks * SIDE**2 + np.maximum(tails, heads), return_inverse=True)
    net = np.bincount(which, np.sign(heads - tails)).astype(np.intp)
    kept, _ = counting(np.abs(net))
    low = lows[edges[kept] // SIDE**2]
    high = low - low % SIDE**2 + edges[kept] % SIDE**2
    return np.where(net[kept] > 0, low, high), np.where(net[kept] > 0, high, low)


def _chained(tails: Indices, heads: Indices, step: int) -> Rings:
    # As many edges leave each vertex as reach it, so sorting both ends pairs them up.
    successors = np.empty(len(tails), dtype=np.intp)
    successors[np.argsort(heads, kind="stable")] = np.argsort(tails, kind="stable")
    following, walk, firsts = successors.tolist(), [], []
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
