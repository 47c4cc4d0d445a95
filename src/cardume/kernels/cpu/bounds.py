"""Bounds that prove a row's label without measuring it against every center.

Each row has an upper bound on the distance to its own center and a lower bound for all the others
(Hamerly 2010). In wide tables it also has a lower bound for each center (Elkan 2003) or, where
memory is short, each group of centers (Ding et al. 2015). Those are stored with the group's travel
added, so that moving the centers rewrites none of them.
"""

from typing import NamedTuple

import numpy as np

from cardume.kernels.cpu.jit import inline, routine
from cardume.kernels.cpu.rows import Rows
from cardume.kernels.cpu.screen import (
    DOWN,
    FAR,
    TILE,
    UP,
    Screen,
    at_least,
    framed,
    rounding_error,
)
from cardume.kernels.cpu.simd import (
    SET_BITS,
    Lanes,
    bits,
    count_bits,
    first_bit,
    full,
    load,
    load_lanes,
    lookup,
    lowest,
    minimum,
    multiply_add,
    prefetch,
    sqrt,
    store,
    total,
    transpose,
)

STRIDE = 32  # Columns that one step of a row-by-row distance covers.
_ZEROS = np.zeros(8, np.float32)
_SCAN_SHARE = 0.35  # A row that needs more of the centers than this is cheaper to scan in a tile.


class Bounds(NamedTuple):
    """What is known of each row. Rows are padded to whole tiles, and groups to a multiple of eight.

    `by_group` has no columns where groups are not used.
    """

    labels: np.ndarray
    upper: np.ndarray
    lower: np.ndarray
    by_group: np.ndarray


class Scratch(NamedTuple):
    """One thread's working space."""

    tile: np.ndarray  # (padded columns + 1, 16)
    batch: np.ndarray  # (16, padded columns): rows in the frame.
    squares: np.ndarray  # (padded centers, 16)
    lanes: np.ndarray  # (2, 16)
    picks: np.ndarray  # Rows of the chunk in hand.
    moves: np.ndarray  # (3, rows): rows that changed cluster, where to and where from.
    rivals: (
        np.ndarray
    )  # Groups that could claim a row of the batch: 16 times the group, plus the lane.


@inline
def append(listed: np.ndarray, count: int, first: int, lanes: int) -> int:
    """List `first + b` for each of the lowest eight bits b that is set in `lanes`."""
    store(listed, count, load_lanes(SET_BITS, (lanes & 255, 0), 8) + first)
    return count + count_bits(lanes & 255)


@inline
def loosen(bounds: Bounds, drift: np.ndarray, first: int, last: int, picks: np.ndarray) -> int:
    """Widen the bounds by the centers' last move, and pick the rows whose label is now in doubt."""
    count, largest = 0, drift[drift.shape[0] - 1]
    for i in range(first, last, TILE):
        upper = (load(bounds.upper, i) + lookup(drift, load(bounds.labels, i))) * UP
        lower = (load(bounds.lower, i) - largest) * DOWN
        store(bounds.upper, i, upper)
        store(bounds.lower, i, lower)
        doubts = ~bits(upper < lower) & (1 << min(last - i, TILE)) - 1
        count = append(picks, append(picks, count, i, doubts), i + 8, doubts >> 8)
    return count


@inline
def _group_bounds(bounds: Bounds, screen: Screen, i: int, group: int) -> Lanes:
    return load_lanes(bounds.by_group, (i, group), 8) - load_lanes(screen.travel, group, 8)


@routine
def consult_groups(bounds: Bounds, screen: Screen, picks: np.ndarray, count: int) -> int:
    """Drop the picks that their groups' bounds clear as they stand."""
    left = 0
    for at in range(count):
        i, ahead = np.uint32(picks[at]), picks[min(at + 4, count - 1)]
        least = _group_bounds(bounds, screen, i, 0)
        for group in range(0, bounds.by_group.shape[1], 8):
            prefetch(bounds.by_group, (ahead, group))
            least = minimum(least, _group_bounds(bounds, screen, i, group))
        bounds.lower[i] = lowest(least) * DOWN
        picks[np.uint32(left)] = i
        left += not bounds.upper[i] < bounds.lower[i]
    return left


@routine
def _measure_own(
    table: np.ndarray, labels: np.ndarray, screen: Screen, scratch: Scratch, start: int
) -> None:
    """Put 16 picks in the batch; `lanes` gets their rounding errors and new upper bounds."""
    picks, lanes = scratch.picks, scratch.lanes
    for lane in range(TILE):
        i, ahead = picks[np.uint32(start + lane)], picks[np.uint32(start + lane + TILE)]
        own = labels[np.uint32(i)]
        length = square = load_lanes(_ZEROS, 0, 8)
        prefetch(table, (ahead, table.shape[1] - 1))
        for j in range(0, table.shape[1], 8):
            prefetch(table, (ahead, j))
            row = framed(table, i, j, load(screen.origin, j), screen.scale)
            store(scratch.batch, (lane, j), row)
            offset = row - load_lanes(screen.centers, (own, j), 8)
            length = multiply_add(row, row, length)
            square = multiply_add(offset, offset, square)
        lanes[0, lane], lanes[1, lane] = total(length), total(square)
    errors = rounding_error(load(lanes, (0, 0)))
    store(lanes, (0, 0), errors)
    store(lanes, (1, 0), sqrt(load(lanes, (1, 0))) * (1 + screen.slack) + errors)


@inline
def _square(batch: np.ndarray, lane: int, centers: np.ndarray, center: int) -> float:
    offset = load_lanes(batch, (lane, 0), STRIDE) - load_lanes(centers, (center, 0), STRIDE)
    squares = offset * offset
    for j in range(STRIDE, batch.shape[1], STRIDE):
        offset = load_lanes(batch, (lane, j), STRIDE) - load_lanes(centers, (center, j), STRIDE)
        squares = multiply_add(offset, offset, squares)
    return total(squares)


@routine
def measure_rivals(rows: Rows, bounds: Bounds, screen: Screen, scratch: Scratch, count: int) -> int:
    """Measure each pick against its own center and its rivals, and drop it if none is nearer."""
    picks, lanes, size = scratch.picks, scratch.lanes, screen.group_size
    rivals = scratch.rivals
    shrink = np.float32(1 - screen.slack)
    most = int(_SCAN_SHARE * screen.drift.shape[0] / size + 1)
    store(picks, count, full(picks, picks[max(count - 1, 0)]))
    left = 0
    for start in range(0, count, TILE):
        if rows.double.shape[0]:
            _measure_own(rows.double, bounds.labels, screen, scratch, start)
        else:
            _measure_own(rows.single, bounds.labels, screen, scratch, start)

        listed = contested = 0
        for lane in range(min(TILE, count - start)):
            i, before = np.uint32(picks[np.uint32(start + lane)]), listed
            bounds.upper[i] = upper = lanes[1, lane]
            for group in range(0, bounds.by_group.shape[1], 8):
                doubts = ~bits(upper * UP < _group_bounds(bounds, screen, i, group)) & 255
                store(
                    rivals, listed, load_lanes(SET_BITS, (doubts, 0), 8) * 16 + (group * 16 + lane)
                )
                listed += count_bits(doubts)
            too_many = listed - before > most
            contested |= too_many << lane
            listed = before if too_many else listed

        for at in range(listed):
            lane, group = rivals[at] & 15, int(np.uint32(rivals[at] >> 4))
            i = np.uint32(picks[np.uint32(start + lane)])
            own, least = bounds.labels[i], FAR
            for center in range(group * size, group * size + size):
                square = _square(scratch.batch, lane, screen.centers, center)
                least = min(least, least if center == own else square)
            lower = np.sqrt(least) * shrink - lanes[0, lane]
            bounds.by_group[i, group] = (lower + screen.travel[group]) * DOWN
            contested |= (not lanes[1, lane] < lower) << lane
        while contested:
            picks[left] = picks[start + first_bit(contested)]
            contested &= contested - 1
            left += 1
    return left


@routine
def renew_groups(
    bounds: Bounds, screen: Screen, scratch: Scratch, at: int, blur: Lanes, error: Lanes
) -> None:
    """Turn a scanned tile's squares into the group bounds of rows `picks[at:at + 16]`."""
    squares, picks, size = scratch.squares, scratch.picks, screen.group_size
    for lane in range(TILE):
        squares[np.uint32(bounds.labels[np.uint32(picks[at + lane])]), lane] = FAR
    for first in range(0, bounds.by_group.shape[1], 8):
        for group in range(first, first + 8):
            least = full(squares, FAR)
            for center in range(group * size, min(group * size + size, screen.drift.shape[0] - 1)):
                least = minimum(load(squares, (center, 0)), least)
            lower = at_least(least, blur, screen.slack, error)
            store(scratch.tile, (group - first, 0), (lower + screen.travel[group]) * DOWN)
        for half in range(0, TILE, 8):
            lines = transpose(
                (
                    load_lanes(scratch.tile, (0, half), 8),
                    load_lanes(scratch.tile, (1, half), 8),
                    load_lanes(scratch.tile, (2, half), 8),
                    load_lanes(scratch.tile, (3, half), 8),
                    load_lanes(scratch.tile, (4, half), 8),
                    load_lanes(scratch.tile, (5, half), 8),
                    load_lanes(scratch.tile, (6, half), 8),
                    load_lanes(scratch.tile, (7, half), 8),
                )
            )
            for lane in range(8):
                store(bounds.by_group, (picks[np.uint32(at + half + lane)], first), lines[lane])
