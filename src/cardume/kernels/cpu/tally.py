"""Running sums per cluster, which change only when a row changes cluster.

A cluster's line holds the weighted sum of its rows' offsets from a fixed anchor, padded to a
multiple of eight columns, and then four totals: mass, cost about the anchor, and the mass and cost
of all that ever came or went. The last two show when subtraction has eaten the precision.
"""

from typing import NamedTuple

import numpy as np

from cardume.kernels.cpu.jit import kernel, routine
from cardume.kernels.cpu.rows import Rows, eight, offsets, weight_of
from cardume.kernels.cpu.simd import full, load, load_lanes, multiply_add, store, total

TOTALS = 8  # Four are used; eight keep every line on a cache line's boundary.
MASS, STALE = range(2)  # The rows of the table that `merge` writes.
_PRECISION_LEFT = 1e-5
# What a unit of mass or of cost adds to the four totals, as a row comes and as it goes.
_MASSES = np.array([[1.0, 0, 1, 0], [-1, 0, 1, 0]])
_COSTS = np.array([[0.0, 1, 0, 1], [0, -1, 0, 1]])


class Sums(NamedTuple):
    """The anchors, which all blocks share, and one block's lines."""

    anchors: np.ndarray
    lines: np.ndarray


@routine
def add_rows(rows: Rows, moves: np.ndarray, count: int, sides: int, sums: Sums) -> None:
    """Add the rows in `moves[0]` to the clusters in `moves[1]`.

    With two sides, also take them from the clusters in `moves[2]`.
    """
    anchors, lines = sums
    end = anchors.shape[1]
    for side in range(sides):
        sign = 1.0 - 2 * side
        masses, costs = load_lanes(_MASSES, (side, 0), 4), load_lanes(_COSTS, (side, 0), 4)
        for at in range(count):
            i, cluster = np.uint32(moves[0, at]), moves[1 + side, at]
            weight = weight_of(rows, i)
            squares = full(anchors, 0.0)
            for j in range(0, end, 8):
                offset = offsets(rows, i, anchors, cluster, j)
                squares = multiply_add(offset, offset, squares)
                added = multiply_add(offset, sign * weight, load(lines, (cluster, j)))
                store(lines, (cluster, j), added)
            amounts = multiply_add(costs, total(squares), masses)
            added = multiply_add(amounts, weight, load_lanes(lines, (cluster, end), 4))
            store(lines, (cluster, end), added)


@kernel
def recount(rows: Rows, moves: np.ndarray, sums: Sums) -> None:
    """Add the rows in `moves[0]` to the clusters in `moves[1]`."""
    add_rows(rows, moves, moves.shape[1], 1, sums)


@kernel
def merge(
    lines: np.ndarray,
    anchors: np.ndarray,
    centers: np.ndarray,
    line: np.ndarray,
    means: np.ndarray,
    out: np.ndarray,
) -> tuple[float, float, int, int]:
    """Add up the blocks' lines in order, by way of `line`, into `means` and the columns of `out`.

    An empty cluster keeps its center. Returns the sums of squares about the centers and about the
    means, and how many clusters are empty and how many stale.
    """
    width, end = means.shape[1], anchors.shape[1]
    total_cost = total_scatter = 0.0
    empty = stale = 0
    for cluster in range(anchors.shape[0]):
        for j in range(0, line.shape[0], 8):
            added = full(line, 0.0)
            for block in range(lines.shape[0]):
                added += load(lines, (block, cluster, j))
            store(line, j, added)
        mass, cost = line[end], line[end + 1]
        from_anchor = from_center = full(line, 0.0)
        for j in range(0, width, 8):
            mean = eight(centers, cluster, j)
            if mass > 0:
                shift, anchor = load(line, j) / mass, load(anchors, (cluster, j))
                from_anchor = multiply_add(shift, shift, from_anchor)
                move = anchor - mean + shift
                from_center = multiply_add(move, move, from_center)
                mean = anchor + shift
            store(line, j, mean)
        for j in range(width):
            means[cluster, j] = line[j]
        scatter = max(cost - mass * total(from_anchor), 0.0)
        is_stale = (
            mass < _PRECISION_LEFT * line[end + 2] or scatter < _PRECISION_LEFT * line[end + 3]
        )
        out[MASS, cluster], out[STALE, cluster] = mass, is_stale
        total_cost += scatter + mass * total(from_center)
        total_scatter += scatter
        empty += mass <= 0
        stale += is_stale
    return total_cost, total_scatter, empty, stale
