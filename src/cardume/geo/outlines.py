"""Shapes taken apart into plain arrays."""

from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import GeometryType

from cardume.geo.globe import Floats

Shapes = NDArray[Any]
Indices = NDArray[np.intp]


class Outlines(NamedTuple):
    """Every vertex of some shapes, in the order of their rings and lines."""

    xy: Floats
    rows: Indices
    """The shape of each vertex."""
    starts: Indices
    """The vertices from which an edge runs to the next one."""
    dots: Indices
    """The vertices that are points by themselves."""


def outlines(shapes: Shapes) -> Outlines:
    """List the vertices and edges of shapes of any type. Heights are dropped."""
    paths, rows = parts(shapes)
    has_holes = shapely.get_num_interior_rings(paths) > 0
    rings, owners = shapely.get_rings(paths[has_holes], return_index=True)
    paths, rows = np.r_[paths[~has_holes], rings], np.r_[rows[~has_holes], rows[has_holes][owners]]
    counts = shapely.get_num_coordinates(paths)
    lasts = np.cumsum(counts) - 1
    xy = shapely.get_coordinates(paths)
    starts = np.delete(np.arange(len(xy)), lasts)
    return Outlines(xy, np.repeat(rows, counts), starts, lasts[counts == 1])


def parts(shapes: Shapes) -> tuple[Shapes, Indices]:
    """Split shapes into single polygons, lines and points, and give each one's row."""
    rows = np.arange(len(shapes))
    # Shapely copies what it splits, so the shapes that are single already stay out of it.
    while (many := shapely.get_type_id(shapes) >= GeometryType.MULTIPOINT).any():
        split, owners = shapely.get_parts(shapes[many], return_index=True)
        shapes, rows = np.r_[shapes[~many], split], np.r_[rows[~many], rows[many][owners]]
    is_kept = shapely.get_num_coordinates(shapes) > 0
    return shapes[is_kept], rows[is_kept]


def repaired(shapes: Shapes) -> Shapes:
    """Mend the shapes that cross themselves, on which unions and intersections fail."""
    is_invalid = ~shapely.is_valid(shapes)
    shapes = shapes.copy()
    shapes[is_invalid] = shapely.make_valid(shapes[is_invalid], method="structure")
    return shapes


def unwrapped(shapes: Shapes, turn: float) -> Shapes:
    """Let the shapes with an edge from, say, 179° to -179° run on to 181° instead."""
    west, _, east, _ = shapely.bounds(shapes).T
    shapes = shapes.copy()
    for row in np.flatnonzero(east - west > 0.75 * turn):
        xy, _, starts, _ = outlines(shapes[[row]])
        steps = np.abs(np.diff(xy[:, 0])[starts])
        # A step of a whole turn is the side of a band or a cap that circles the globe.
        if (steps > 0.75 * turn).any() and steps.max() < turn * (1 - 1e-6):
            middle = (west[row] + east[row]) / 2
            shapes[row] = shapely.transform(
                shapes[row], lambda xy, middle=middle: xy + (xy[:, :1] < middle) * [turn, 0]
            )
    return shapes


def counting(counts: Indices) -> tuple[Indices, Indices]:
    """Repeat each position `counts` times, and number the repeats from 0.

    Examples
    --------
    >>> [each.tolist() for each in counting(np.array([2, 0, 3]))]
    [[0, 0, 2, 2, 2], [0, 1, 0, 1, 2]]
    """
    positions = np.repeat(np.arange(len(counts)), counts)
    return positions, np.arange(len(positions)) - (np.cumsum(counts) - counts)[positions]
