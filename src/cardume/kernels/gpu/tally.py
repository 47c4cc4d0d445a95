"""Running sums per cluster, which change only when a row changes cluster.

A cluster's line holds its mass, its cost about an anchor, and from column FIRST the weighted sum of
its rows' offsets from that anchor. Threads add in no fixed order, so each batch of moves is summed
in whole numbers, whose sum has none. Their unit comes from the largest terms that the cluster has
held, and a cluster that has since shrunk far below those is *stale*.
"""

from typing import Any, NamedTuple

import triton
import triton.language as tl

from cardume.kernels.gpu.assign import MOVED, Lists

FIRST = tl.constexpr(4)  # Keeps the offsets on the boundaries of the cache's sectors.
NO_PEAK = tl.constexpr(-900)
FIGURES = 4  # What `merge` reports for each cluster: mass, cost, scatter, and whether it is stale.
_PRECISION_LEFT = tl.constexpr(1e-4)


class Sums(NamedTuple):
    anchors: Any
    peaks: Any  # Two exponents for each cluster, above any row's weight and cost.
    batch: Any  # Several copies of the lines, so that threads queue less.
    lines: Any
    largest: Any  # The most mass and cost that each cluster has held.


@triton.jit
def _power(exponents: tl.tensor) -> tl.tensor:
    return ((exponents + 1023).to(tl.int64) << 52).to(tl.float64, bitcast=True)


@triton.jit
def _offset_peak(peaks: tl.tensor) -> tl.tensor:
    """A weighted offset is at most the root of weight times cost."""
    return (tl.load(peaks) + tl.load(peaks + 1) + 1) >> 1


@triton.jit
def _add(cells: tl.tensor, values: tl.tensor, units: tl.tensor, sign: int, mask: tl.tensor) -> None:
    """Adding 1.5 * 2**52 leaves the nearest whole number in a float's last bits."""
    shift = tl.full((), 0x4338000000000000, tl.int64)
    shifted = values * (sign * _power(-units)) + shift.to(tl.float64, bitcast=True)
    tl.atomic_add(cells, shifted.to(tl.int64, bitcast=True) - shift, mask, sem="relaxed")


# An unknown pitch gives each thread one cell, and so fills whole sectors with each addition.
@triton.jit(do_not_specialize=["count", "pitch", "copies", "bits"])
def add_moves(
    table: tl.tensor,
    weights: tl.tensor,
    labels: tl.tensor,
    lists: Lists,
    sums: Sums,
    count: int,
    pitch: int,
    copies: int,
    bits: int,
    FINDS_PEAKS: tl.constexpr,
    WIDTH: tl.constexpr,
    SPAN: tl.constexpr,
    ROWS: tl.constexpr,
) -> None:
    """Raise the peaks, or else sum the batch, with so many bits below each peak.

    The grid's first row adds rows to the clusters that they joined. A second takes them from those
    that they left, whose peaks cover them already.
    """
    total, has_left = tl.load(lists.counts + MOVED), tl.program_id(1) == 1
    sign, copy = 1 - 2 * tl.program_id(1), tl.program_id(0) % copies
    pair = tl.arange(0, 2)[None, :]
    for first in range(tl.program_id(0) * ROWS, total, tl.num_programs(0) * ROWS):
        at = first + tl.arange(0, ROWS)
        rows = tl.load(lists.moved + at, at < total, 0)
        clusters = tl.load(tl.where(has_left, lists.left + at, labels + rows), at < total, -1)
        present, clusters = (clusters >= 0)[:, None], tl.maximum(clusters, 0)[:, None]
        masses = tl.full((ROWS,), 1, tl.float64) if weights is None else tl.load(weights + rows)
        lines, peaks = sums.batch + (copy * count + clusters) * pitch, sums.peaks + 2 * clusters
        costs = tl.zeros((ROWS, SPAN), tl.float64)
        for start in range(0, WIDTH, SPAN):
            columns = (start + tl.arange(0, SPAN))[None, :]
            inside = present & (columns < WIDTH)
            offsets = tl.load(table + rows[:, None] * WIDTH + columns, inside, 0.0).to(tl.float64)
            offsets -= tl.load(sums.anchors + clusters * WIDTH + columns, inside, 0.0)
            weighted = masses[:, None] * offsets
            costs += weighted * offsets
            if not FINDS_PEAKS:
                _add(lines + FIRST + columns, weighted, _offset_peak(peaks) - bits, sign, inside)
        totals = tl.where(pair == 0, masses[:, None], tl.sum(costs, 1)[:, None])
        if FINDS_PEAKS:
            exponents = (totals.to(tl.int64, bitcast=True) >> 52 & 2047).to(tl.int32) - 1022
            is_higher = present & (exponents > tl.load(peaks + pair))
            tl.atomic_max(peaks + pair, exponents, is_higher, sem="relaxed")
        else:
            _add(lines + pair, totals, tl.load(peaks + pair) - bits, sign, present)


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
    pitch: int,
    bits: int,
    WIDTH: tl.constexpr,
    SPAN: tl.constexpr,
    COPIES: tl.constexpr,
) -> None:
    """In a program for each cluster, fold the batch in. An empty cluster keeps its center.

    `report` gets the means, each of the figures in turn, and a running count of moves.
    """
    cluster, count, pair = tl.program_id(0), tl.num_programs(0), tl.arange(0, 2)
    line = sums.lines + cluster * pitch
    copies = sums.batch + (tl.arange(0, COPIES) * count + cluster) * pitch
    peaks, largest = (
        tl.load(sums.peaks + 2 * cluster + pair),
        tl.load(sums.largest + 2 * cluster + pair),
    )
    totals = _fold(line, copies, pair, peaks - bits, pair < 2)
    largest = tl.maximum(tl.maximum(largest, totals), tl.where(peaks > NO_PEAK, _power(peaks), 0))
    mass, cost = tl.split(totals)
    units = _offset_peak(sums.peaks + 2 * cluster) - bits
    from_anchor, from_center = tl.zeros((), tl.float64), tl.zeros((), tl.float64)
    for start in range(0, WIDTH, SPAN):
        columns = start + tl.arange(0, SPAN)
        inside, cells = columns < WIDTH, cluster * WIDTH + columns
        shift = _fold(line, copies, columns + FIRST, units, inside) / tl.where(mass > 0, mass, 1)
        anchor = tl.load(sums.anchors + cells, inside, 0.0)
        center = tl.load(centers + cells, inside, 0.0)
        from_anchor += tl.sum(shift * shift)
        from_center += tl.sum((anchor - center + shift) * (anchor - center + shift))
        tl.store(report + cells, tl.where(mass > 0, anchor + shift, center), inside)
    scatter = tl.maximum(cost - mass * from_anchor, 0)
    is_stale = tl.max((tl.join(mass, scatter) < _PRECISION_LEFT * largest).to(tl.int32))
    tl.store(sums.largest + 2 * cluster + pair, largest)
    figures = report + count * WIDTH
    tl.store(figures + cluster, mass)
    tl.store(figures + count + cluster, scatter + mass * from_center)
    tl.store(figures + 2 * count + cluster, scatter)
    tl.store(figures + 3 * count + cluster, is_stale)
    tl.atomic_add(figures + 4 * count, tl.load(counts + MOVED), cluster == 0, sem="relaxed")
