"""Choosing which rows Hartigan's method looks at.

After a sweep, centers that moved far are measured against every row, and the rest are allowed for
by widening the rows' bounds. A center's move is nearly at right angles to most rows of a wide
table, so the bounds widen by less than the move. A row missed that way costs only a little gain.
"""

from typing import NamedTuple

import numpy as np

from cardume.kernels.cpu.bounds import append
from cardume.kernels.cpu.jit import inline, routine
from cardume.kernels.cpu.partition import Partition
from cardume.kernels.cpu.rows import Rows
from cardume.kernels.cpu.screen import (
    FAR,
    TILE,
    four_squares,
    framed,
)
from cardume.kernels.cpu.simd import (
    bits,
    full,
    load,
    load_lanes,
    lookup,
    minimum,
    multiply_add,
    sqrt,
    store,
    total,
    where,
)

MASS, JOIN, LEAVE, DRIFT, SEEN_JOIN = range(5)
_HOPE = 2.5  # Bounds widen by this many times a move's usual effect on a distance.
_DOUBTS_PER_DRIFT = 2.0  # The share of a cluster's rows put in doubt by a drift of its radius.


class Points(NamedTuple):
    """The rows, and a float32 copy in the frame. Weights average one."""

    rows: Rows
    length: int
    origin: np.ndarray
    scale: float
    tiles: np.ndarray  # (tiles * columns, 16)
    weights: np.ndarray
    errors: np.ndarray  # How much of a row's screened distance may be rounding.
    stop: np.ndarray  # One flag, which another thread may set to end the work at once.


class Bench(NamedTuple):
    """One thread's working space. Centers are padded with infinite ones to a multiple of four."""

    centers: np.ndarray  # The means in the frame,
    seen: np.ndarray  # where the bounds last saw them,
    direct_centers: np.ndarray  # and those listed in `direct`.
    factors: np.ndarray  # (5, centers): MASS, JOIN, LEAVE, DRIFT, SEEN_JOIN
    is_dirty: np.ndarray  # Changed since the bounds last saw it,
    is_changed: np.ndarray  # and at any time since the last recount.
    direct: np.ndarray  # Centers that are measured against every row.
    picks: np.ndarray
    tile: np.ndarray
    squares: np.ndarray
    lanes: np.ndarray
    targets: np.ndarray


@inline
def show(points: Points, bench: Bench, means: np.ndarray, masses: np.ndarray, cluster: int) -> None:
    """Bring the screen's copy of a center up to date."""
    for j in range(0, means.shape[1], 8):
        within = framed(means, cluster, j, load(points.origin, j), points.scale)
        store(bench.centers, (cluster, j), within)
    bench.factors[MASS, cluster] = mass = np.float32(masses[cluster])
    bench.factors[JOIN, cluster] = mass / (mass + np.float32(1))
    bench.factors[LEAVE, cluster] = mass / (mass - np.float32(1)) if mass > 1 else np.float32(0)


@inline
def mark_seen(bench: Bench, cluster: int) -> None:
    for j in range(0, bench.seen.shape[1], 8):
        store(bench.seen, (cluster, j), load_lanes(bench.centers, (cluster, j), 8))
    bench.factors[SEEN_JOIN, cluster] = bench.factors[JOIN, cluster]
    bench.is_dirty[cluster] = False


@routine
def split_drift(points: Points, partition: Partition, bench: Bench) -> tuple[int, float]:
    """List the centers that moved too far to be allowed for by widening every row's bounds.

    Returns how many there are, and the largest drift among the others.
    """
    count, width = partition.means.shape[0], points.rows.single.shape[1]
    factors = bench.factors
    largest = crowding = np.float32(0)
    hope = min(1.0, _HOPE / np.sqrt(width))
    for cluster in range(count):
        spread = partition.costs[cluster] / partition.masses[cluster] * points.scale * points.scale
        radius = np.sqrt(np.float32(spread))
        if radius > 0:
            crowding += np.float32(partition.masses[cluster]) / radius
        drift = np.float32(0)
        if bench.is_dirty[cluster]:
            squares = load_lanes(points.errors, 0, 8) * 0
            for j in range(0, bench.seen.shape[1], 8):
                at = cluster, j
                step = load_lanes(bench.centers, at, 8) - load_lanes(bench.seen, at, 8)
                squares = multiply_add(step, step, squares)
            change = abs(factors[JOIN, cluster] - factors[SEEN_JOIN, cluster])
            drift = np.float32(np.sqrt(total(squares)) * hope + change * radius)
            if not (drift < FAR and change < 0.01):
                drift = FAR
            else:
                largest = max(largest, drift)
            mark_seen(bench, cluster)
        factors[DRIFT, cluster] = drift

    # Each direct center costs a pass over the rows; each unit of drift, a share of them rescanned.
    rescans = (
        _DOUBTS_PER_DRIFT
        * crowding
        / points.length
        * (count * (width + 3) + 16 * width + 400)
        / (width + 3)
    )
    allowed, least, trial = np.float32(0), np.inf, largest
    for level in range(6):
        cost = rescans * trial
        for cluster in range(count):
            cost += factors[DRIFT, cluster] > trial
        if cost < least:
            allowed, least = trial, cost
        trial *= np.float32(0.5 if level < 4 else 0)
    listed = 0
    for cluster in range(count):
        if factors[DRIFT, cluster] > allowed:
            bench.direct[listed] = cluster
            listed += 1
    return listed, float(allowed)


@routine
def pick_rows(points: Points, partition: Partition, bench: Bench, listed: int, drift: float) -> int:
    """Bring the bounds up to date, and pick the rows that might gain by a move."""
    width, factors, direct = points.rows.single.shape[1], bench.factors, bench.direct
    for at in range((listed + 3) // 4 * 4):
        direct[at] = direct[min(at, listed - 1)]
        for j in range(0, width, 8):
            store(bench.direct_centers, (at, j), load_lanes(bench.centers, (direct[at], j), 8))
    count = 0
    for i in range(0, points.length, TILE):
        labels, upper, lower = (
            load(partition.labels, i),
            load(partition.upper, i),
            load(partition.lower, i),
        )
        if drift > 0:
            upper += lookup(factors[DRIFT], labels)
            lower -= drift
        if listed:
            own = rival = full(factors, np.inf)
            for first in range(0, listed, 4):
                top = (i >> 4) * width
                squares = four_squares(
                    points.tiles, top, width, bench.direct_centers, np.uint32(first)
                )
                for step in range(4):
                    cluster = np.uint32(direct[first + step])
                    is_own = labels == cluster
                    if points.weights.shape[0]:
                        weights, mass = load(points.weights, i), factors[MASS, cluster]
                        factor = mass / (where(is_own, 0 - weights, weights) + mass)
                    else:
                        factor = where(
                            is_own, factors[LEAVE, cluster], full(factors, factors[JOIN, cluster])
                        )
                    square = squares[step] * factor
                    own = where(is_own, minimum(square, FAR), own)
                    rival = minimum(where(is_own, FAR, square), rival)
            upper = where(own < np.inf, sqrt(own), upper)
            lower = minimum(sqrt(rival), lower)
        store(partition.upper, i, upper)
        store(partition.lower, i, lower)
        doubts = (
            ~bits(upper + load(points.errors, i) < lower) & (1 << min(points.length - i, TILE)) - 1
        )
        if doubts:
            count = append(bench.picks, append(bench.picks, count, i, doubts), i + 8, doubts >> 8)
    return count
