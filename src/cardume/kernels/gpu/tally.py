"""Running sums per cluster, which change only when a row changes cluster.

A cluster's line holds the weighted sum of its rows' offsets from an anchor, then its mass, and then
its cost about the anchor. Threads add in no fixed order, so each batch of moves is summed in whole
numbers, whose sum has none. Their unit comes from the batch's largest terms in that cluster.
"""

from typing import Any, NamedTuple

import triton
import triton.language as tl

from cardume.kernels.gpu.assign import MOVED, Lists

NO_PEAK = tl.constexpr(-900)
FIGURES = 4  # What `merge` reports for each cluster: mass, cost, scatter, and whether it is stale.
_PRECISION_LEFT = tl.constexpr(1e-4)


class Sums(NamedTuple):
    anchors: Any
    peaks: Any  # Two exponents for each cluster, above the batch's weights and costs.
    batch: Any  # Several copies of the lines, so that threads queue less.
    lines: Any
    largest: Any  # The most mass and cost that each cluster has held.


@triton.jit
def _power(exponents: tl.tensor) -> tl.tensor:
    return ((exponents + 1023).to(tl.int64) << 52).to(tl.float64, bitcast=True)


@triton.jit
def _raise(peaks: tl.tensor, values: tl.tensor, mask: tl.tensor) -> None:
    exponents = (values.to(tl.int64, bitcast=True) >> 52 & 2047).to(tl.int32) - 1022
    tl.atomic_max(peaks, exponents, mask & (exponents > tl.load(peaks)), sem="relaxed")


@triton.jit
def _units(sums: Sums, clusters: tl.tensor, bits: int) -> tuple[tl.tensor, tl.tensor, tl.tensor]:
    """Give the exponents of the units for offsets, mass and cost. An offset's is by Cauchy."""
    mass, cost = tl.load(sums.peaks + 2 * clusters), tl.load(sums.peaks + 2 * clusters + 1)
    return ((mass + cost + 1) >> 1) - bits, mass - bits, cost - bits


@triton.jit
def _add(cells: tl.tensor, values: tl.tensor, units: tl.tensor, sign: int, mask: tl.tensor) -> None:
    whole = tl.floor(values * _power(-units) + 0.5).to(tl.int64)
    tl.atomic_add(cells, sign * whole, mask, sem="relaxed")


@triton.jit(do_not_specialize=["count", "bits"])
def add_moves(
    table: tl.tensor,
    weights: tl.tensor,
    labels: tl.tensor,
    lists: Lists,
    sums: Sums,
    count: int,
    bits: int,
    FINDS_PEAKS: tl.constexpr,
    WIDTH: tl.constexpr,
    DEPTH: tl.constexpr,
    ROWS: tl.constexpr,
    COPIES: tl.constexpr,
) -> None:
    """Find the batch's peaks, or else sum it to so many bits. The grid is two programs deep.

    One adds the rows to the clusters that they joined, the other takes them from those they left.
    """
    total, has_left = tl.load(lists.counts + MOVED), tl.program_id(1) == 1
    sign, copy = 1 - 2 * tl.program_id(1), tl.program_id(0) % COPIES
    for first in range(tl.program_id(0) * ROWS, total, tl.num_programs(0) * ROWS):
        at = first + tl.arange(0, ROWS)
        rows = tl.load(lists.moved + at, at < total, 0)
        clusters = tl.load(tl.where(has_left, lists.left + at, labels + rows), at < total, -1)
        present, clusters = clusters >= 0, tl.maximum(clusters, 0)
        masses = tl.full((ROWS,), 1, tl.float64) if weights is None else tl.load(weights + rows)
        lines = sums.batch + (copy * count + clusters) * (WIDTH + 2)
        offset_units, mass_units, cost_units = _units(sums, clusters, bits)
        costs = tl.zeros((ROWS,), tl.float64)
        for start in range(0, WIDTH, DEPTH):
            columns = (start + tl.arange(0, DEPTH))[None, :]
            inside = present[:, None] & (columns < WIDTH)
            offsets = tl.load(table + rows[:, None] * WIDTH + columns, inside, 0.0).to(tl.float64)
            offsets -= tl.load(sums.anchors + clusters[:, None] * WIDTH + columns, inside, 0.0)
            weighted = masses[:, None] * offsets
            costs += tl.sum(weighted * offsets, 1)
            if not FINDS_PEAKS:
                _add(lines[:, None] + columns, weighted, offset_units[:, None], sign, inside)
        if FINDS_PEAKS:
            _raise(sums.peaks + 2 * clusters, masses, present)
            _raise(sums.peaks + 2 * clusters + 1, costs, present)
        else:
            _add(lines + WIDTH, masses, mass_units, sign, present)
            _add(lines + WIDTH + 1, costs, cost_units, sign, present)


@triton.jit
def _fold(
    line: tl.tensor, copies: tl.tensor, columns: tl.tensor, units: tl.tensor, inside: tl.tensor
) -> tl.tensor:
    """Empty some columns of the batch into a line, and give their new totals."""
    cells = copies[:, None] + columns[None, :]
    added = tl.sum(tl.load(cells, inside[None, :], 0), 0).to(tl.float64) * _power(units)
    totals = tl.load(line + columns, inside, 0.0) + added
    tl.debug_barrier()
    tl.store(cells, 0, inside[None, :])
    tl.store(line + columns, totals, inside)
    return totals


@triton.jit(do_not_specialize=["bits"])
def merge(
    sums: Sums,
    centers: tl.tensor,
    counts: tl.tensor,
    report: tl.tensor,
    bits: int,
    WIDTH: tl.constexpr,
    DEPTH: tl.constexpr,
    COPIES: tl.constexpr,
) -> None:
    """In a program for each cluster, fold the batch in. An empty cluster keeps its center.

    `report` gets the means, each of the figures in turn, and a running count of moves.
    """
    cluster, count, pair = tl.program_id(0), tl.num_programs(0), tl.arange(0, 2)
    line = sums.lines + cluster * (WIDTH + 2)
    copies = sums.batch + (tl.arange(0, COPIES) * count + cluster) * (WIDTH + 2)
    units, peaks = _units(sums, cluster, bits)[0], tl.load(sums.peaks + 2 * cluster + pair)
    largest = tl.load(sums.largest + 2 * cluster + pair)
    totals = _fold(line, copies, WIDTH + pair, peaks - bits, pair < 2)
    largest = tl.maximum(tl.maximum(largest, totals), tl.where(peaks > NO_PEAK, _power(peaks), 0))
    mass, cost = tl.split(totals)
    from_anchor, from_center = tl.zeros((), tl.float64), tl.zeros((), tl.float64)
    for start in range(0, WIDTH, DEPTH):
        columns = start + tl.arange(0, DEPTH)
        inside, cells = columns < WIDTH, cluster * WIDTH + columns
        shift = _fold(line, copies, columns, units, inside) / tl.where(mass > 0, mass, 1)
        anchor = tl.load(sums.anchors + cells, inside, 0.0)
        center = tl.load(centers + cells, inside, 0.0)
        from_anchor += tl.sum(shift * shift)
        from_center += tl.sum((anchor - center + shift) * (anchor - center + shift))
        tl.store(report + cells, tl.where(mass > 0, anchor + shift, center), inside)
    scatter = tl.maximum(cost - mass * from_anchor, 0)
    is_stale = tl.max((tl.join(mass, scatter) < _PRECISION_LEFT * largest).to(tl.int32))
    tl.debug_barrier()
    tl.store(sums.peaks + 2 * cluster + pair, NO_PEAK)
    tl.store(sums.largest + 2 * cluster + pair, largest)
    figures = report + count * WIDTH
    tl.store(figures + cluster, mass)
    tl.store(figures + count + cluster, scatter + mass * from_center)
    tl.store(figures + 2 * count + cluster, scatter)
    tl.store(figures + 3 * count + cluster, is_stale)
    tl.atomic_add(figures + 4 * count, tl.load(counts + MOVED), cluster == 0, sem="relaxed")
