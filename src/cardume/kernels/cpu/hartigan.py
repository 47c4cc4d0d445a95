"""Hartigan's method: move single rows while that lowers the cost, updating both means at once.

A row of weight w leaves a cluster of mass m with a saving of w m / (m - w) times its squared
distance, and joins one at a cost of w m / (m + w) times it. Every move is checked in float64. The
float32 screen and the bounds only choose which rows to look at, so the bounds may be hopeful.
"""

import numpy as np

from cardume.kernels.cpu.jit import inline, routine
from cardume.kernels.cpu.partition import NOTHING_LEFT, Partition, add_row, cost_of
from cardume.kernels.cpu.picking import (
    JOIN,
    LEAVE,
    MASS,
    Bench,
    Points,
    pick_rows,
    show,
    split_drift,
)
from cardume.kernels.cpu.rows import Rows, squared_distance, weight_of
from cardume.kernels.cpu.screen import (
    TILE,
    UNIT,
    fill_tile,
    nearest_two,
    square_all,
)
from cardume.kernels.cpu.simd import (
    bits,
    first_bit,
    full,
    load,
    lookup,
    multiply_add,
    sqrt,
    store,
    total,
)

_LEAST_GAIN, _GRAIN = 1e-12, 2.0**-50
_PATIENCE = 8.0  # A child is dropped if this many sweeps like its last would not reach the goal.


@inline
def _best_move(
    rows: Rows, i: int, own: int, means: np.ndarray, masses: np.ndarray, first: int, last: int
) -> int:
    """Find which of a range of clusters gains most from row i, or -1 if none does."""
    weight, target = weight_of(rows, i), -1
    if masses[own] - weight > NOTHING_LEFT * weight:
        least = squared_distance(rows, i, means, own) * masses[own] / (masses[own] - weight)
        # A gain that the rounding of the mean could explain would send the row back and forth.
        lengths = full(means, 0.0)
        for j in range(0, means.shape[1], 8):
            lengths = multiply_add(load(means, (own, j)), load(means, (own, j)), lengths)
        least -= _LEAST_GAIN * least + _GRAIN * np.sqrt(least) * np.sqrt(total(lengths))
        for cluster in range(first, last):
            factor = masses[cluster] / (masses[cluster] + weight)
            cost = squared_distance(rows, i, means, cluster) * factor
            if cost < least and cluster != own:
                target, least = cluster, cost
    return target


@inline
def _screen_tile(points: Points, partition: Partition, bench: Bench, at: int) -> tuple[int, int]:
    """Renew the bounds of 16 picks, and put each one's seeming best cluster in `bench.targets`.

    `bench.lanes` gets the distances for staying, for the best cluster and for the second best.
    Returns two sets of lanes: those that might gain, and those whose best cluster is beyond doubt.
    """
    picks, squares, lanes, factors = bench.picks, bench.squares, bench.lanes, bench.factors
    count, is_weighted = partition.masses.shape[0], points.weights.shape[0] > 0
    lengths = fill_tile(points.rows, points.origin, points.scale, picks, at, bench.tile)
    width = points.rows.single.shape[1]
    square_all(bench.tile, width, bench.centers, points.errors, count, lengths, False, squares)
    for lane in range(TILE):
        i = np.uint32(picks[np.uint32(at + lane)])
        own = np.uint32(partition.labels[i])
        factor = factors[LEAVE, own]
        if is_weighted:
            factor = factors[MASS, own] / (factors[MASS, own] - points.weights[i])
        lanes[0, lane], squares[own, lane] = squares[own, lane] * factor, np.inf
    if is_weighted:
        weights = lookup(points.weights, load(picks, at))
        for cluster in range(count):
            join = factors[MASS, cluster] / (weights + factors[MASS, cluster])
            store(squares, (cluster, 0), load(squares, (cluster, 0)) * join)
    else:
        for cluster in range(count):
            store(squares, (cluster, 0), load(squares, (cluster, 0)) * factors[JOIN, cluster])
    target, best, second = nearest_two(squares, count)
    upper, lower, second = sqrt(load(lanes, (0, 0))), sqrt(best), sqrt(second)
    store(bench.targets, 0, target)
    store(lanes, (0, 0), upper)
    store(lanes, (1, 0), lower)
    store(lanes, (2, 0), second)
    for lane in range(TILE):
        i = np.uint32(picks[np.uint32(at + lane)])
        partition.upper[i], partition.lower[i] = lanes[0, lane], lanes[1, lane]
    errors = multiply_add(upper, (width + 4 * count) * UNIT, lookup(points.errors, load(picks, at)))
    return ~bits(upper + errors < lower), bits(lower + errors < second)


@routine
def sweep(
    points: Points,
    partition: Partition,
    bench: Bench,
    means: np.ndarray,
    masses: np.ndarray,
    is_live: bool,
) -> tuple[int, float]:
    """Give each row that might gain one chance to move. Returns the moves made and the work done.

    Rows are judged against `means` and `masses`: the partition's own if live, or else fixed ones.
    """
    rows, picks, lanes = points.rows, bench.picks, bench.lanes
    count, width = means.shape[0], rows.single.shape[1]
    listed, drift = split_drift(points, partition, bench)
    picked = pick_rows(points, partition, bench, listed, drift)
    store(picks, picked, full(picks, picks[max(picked - 1, 0)]))
    moves = checks = 0
    for at in range(0, picked, TILE):
        if points.stop[0]:
            break
        hopeful, clear = _screen_tile(points, partition, bench, at)
        hopeful &= (1 << min(picked - at, TILE)) - 1
        while hopeful:
            lane = np.uint32(first_bit(hopeful))
            hopeful &= hopeful - 1
            i, first, last = np.uint32(picks[np.uint32(at + lane)]), 0, count
            if clear >> lane & 1:
                first, last = bench.targets[lane], bench.targets[lane] + 1
            own, weight = np.uint32(partition.labels[i]), weight_of(rows, i)
            best = _best_move(rows, i, own, means, masses, first, last)
            checks += last - first + 1
            if best < 0:
                continue
            moves += 1
            partition.labels[i], partition.upper[i] = best, lanes[1, lane]
            partition.lower[i] = min(lanes[0, lane], lanes[2, lane])
            for side in range(2):
                cluster = np.uint32(best if side else own)
                add_row(rows, i, weight if side else -weight, partition, cluster)
                bench.is_dirty[cluster] = bench.is_changed[cluster] = True
                if is_live:
                    show(points, bench, means, masses, cluster)
    passes = points.length * (1.5 + listed * (width + 3) / 13)
    rescans = (picked + 8) * (count * (width + 5) / 13 + width + 20)
    return moves, passes + rescans + (checks + 4 * moves) * (width + 20) + 30 * count + 500


@routine
def descend(
    points: Points,
    partition: Partition,
    bench: Bench,
    goal: float,
    most_work: float,
    trace: np.ndarray,
) -> tuple[int, float]:
    """Sweep until no row moves, `trace` is full, or the cost plainly will not get below `goal`.

    `trace` gets the cost after each sweep that moved a row. Returns their count, and the work done.
    """
    sweeps, work, cost = 0, 0.0, cost_of(partition)
    while sweeps < trace.shape[0] and work < most_work:
        moves, spent = sweep(
            points, partition, bench, partition.means, partition.judged_masses, True
        )
        work += spent
        if not moves:
            break
        before, cost = cost, cost_of(partition)
        trace[sweeps] = cost
        sweeps += 1
        if cost - _PATIENCE * (before - cost) > goal:
            break
    return sweeps, work
