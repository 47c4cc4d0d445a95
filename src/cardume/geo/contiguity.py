"""Neighbors among shapes that touch.

Most neighbors have a vertex or an edge in common, which sorting finds. Geometry is asked only
about the other pairs whose boxes meet.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy.sparse import csr_array, triu

from cardume.geo.globe import Floats
from cardume.geo.outlines import Indices, Shapes, outlines, repaired
from cardume.geo.pairs import from_pairs

BATCH = 20_000
"""How many shapes are looked up at once, which bounds the memory for candidate pairs."""


def contiguity(shapes: Shapes, *, is_rook: bool, turn: float) -> csr_array:
    """Join the shapes that touch or overlap, on a map whose x repeats every `turn`."""
    n = len(shapes)
    bounds = shapely.bounds(shapes)
    gap = _rounding_gap(bounds)
    # What reaches the date line gets a copy on the other side of the map.
    again = np.flatnonzero(bounds[:, 2] - turn >= bounds[:, 0].min() - gap)
    shapes = np.r_[shapes, shapely.transform(shapes[again], lambda xy: xy - [turn, 0])]
    graph = _queen(shapes, gap)
    if is_rook:
        graph = _rook(shapes, graph, gap)
    if not len(again):
        return graph
    original = np.r_[np.arange(n), again]
    rows, others = graph.nonzero()
    return from_pairs(original[rows], original[others], n)


def _rounding_gap(bounds: Floats) -> float:
    """A gap too narrow to be meant: tiny beside both the coordinates and the shapes."""
    sizes = (bounds[:, 2:] - bounds[:, :2]).max(axis=1)
    typical = np.median(sizes[sizes > 0]) if sizes.any() else 0
    return float(min(1e-10 * np.abs(bounds).max(), 1e-4 * typical))


def _queen(shapes: Shapes, gap: float) -> csr_array:
    xy, rows = shapely.get_coordinates(shapes, return_index=True)
    owners, _ = _owners(xy, rows, len(shapes))
    del xy, rows
    known = _sharing(owners)
    tree, found = shapely.STRtree(shapes), []
    for start in range(0, len(shapes), BATCH):
        boxes = shapely.bounds(shapes[start : start + BATCH]) + np.array([-gap, -gap, gap, gap])
        # A diagonal has the same bounds as its box, and is quicker to make.
        rows, others = tree.query(shapely.linestrings(boxes.reshape(-1, 2, 2)))
        is_forward = rows + start < others
        rows, others = _unknown(known, rows[is_forward] + start, others[is_forward])
        is_close = _are_close(shapes[rows], shapes[others], gap)
        found.append([rows[is_close], others[is_close]])
    rows, others = np.hstack(found)
    return known + from_pairs(rows, others, len(shapes))


def _are_close(shapes: Shapes, others: Shapes, gap: float) -> NDArray[np.bool_]:
    with _prepared(shapes):
        return shapely.dwithin(shapes, others, gap)


@contextmanager
def _prepared(shapes: Shapes) -> Iterator[None]:
    """Index the shapes' edges for a while, and leave them as they were found."""
    fresh = shapes[~shapely.is_prepared(shapes)]
    shapely.prepare(fresh)
    try:
        yield
    finally:
        shapely.destroy_prepared(fresh)


def _rook(shapes: Shapes, queen: csr_array, gap: float) -> csr_array:
    xy, rows, starts, _ = outlines(shapes)
    starts = starts[np.abs(xy[starts] - xy[starts + 1]).max(axis=1) > gap]
    here, there = xy[starts], xy[starts + 1]
    edges = np.hstack([np.minimum(here, there), np.maximum(here, there)])
    owners, is_shared = _owners(edges, rows[starts], len(shapes))
    known = _sharing(owners)
    is_loose = np.bincount(rows[starts[~is_shared]], minlength=len(shapes)) > 0
    rows, others = _unknown(known, *triu(queen).nonzero())
    is_open = is_loose[rows] | is_loose[others]
    rows, others = rows[is_open], others[is_open]
    asked, which = np.unique(np.r_[rows, others], return_inverse=True)
    sound = repaired(shapes[asked])
    grown = shapely.buffer(sound, gap, join_style="bevel")
    # The overlap with a shape grown by the gap is a speck at a corner, and a strip at a border.
    common = shapely.intersection(grown[which[: len(rows)]], sound[which[len(rows) :]])
    is_long = shapely.length(common) > 100 * gap
    return known + from_pairs(rows[is_long], others[is_long], len(shapes))


def _unknown(known: csr_array, rows: Indices, others: Indices) -> tuple[Indices, Indices]:
    """Keep the pairs that a graph lacks."""
    is_new = ~known[rows, others] if len(rows) else np.zeros(0, dtype=bool)
    return rows[is_new], others[is_new]


def _sharing(owners: csr_array) -> csr_array:
    """Join the rows that own the same item."""
    graph = owners.T.tocsr() @ owners
    graph.setdiag(False)
    graph.eliminate_zeros()
    graph.sort_indices()
    return graph


def _owners(items: Floats, rows: Indices, n: int) -> tuple[csr_array, NDArray[np.bool_]]:
    """List the rows that own each distinct item, and say which items have an equal."""
    keys = np.zeros(len(items), dtype=np.uint64)
    for column in items.view(np.uint64).T:
        keys = (keys ^ column ^ (column >> 32)) * np.uint64(0x9E3779B97F4A7C15)
    order = np.argsort(keys)
    # Items are compared in full, so a clash of keys can only leave a pair to geometry.
    is_repeat = np.ones(len(items), dtype=bool)
    is_repeat[:1] = False
    for column in items.T:
        is_repeat[1:] &= np.diff(column[order]) == 0
    runs = np.r_[np.flatnonzero(~is_repeat), len(items)].astype(np.int32)
    entries = np.ones(len(items), dtype=bool), rows.astype(np.int32)[order], runs
    is_shared = np.empty(len(items), dtype=bool)
    is_shared[order] = is_repeat | np.roll(is_repeat, -1)
    return csr_array(entries, shape=(len(runs) - 1, n)), is_shared
