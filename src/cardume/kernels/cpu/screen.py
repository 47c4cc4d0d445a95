"""Distances in float32, as intervals that are sure to hold the true ones.

Rows and centers are first shifted and scaled into a frame around the data. With u = 2**-24, d
columns, and |x| a row's length in the frame, the errors in a distance D are:

- u (2 |x| + D) from rounding the row and the center;
- a share of D under (2 d + 8) u from the sums, and more from the bits given to a center's number;
- where the square is expanded into products, 6 (d + 4) u |x|**2 in the square: the "blur".

A row whose intervals overlap is settled in float64 instead.
"""

from typing import NamedTuple

import numpy as np

from cardume.kernels.cpu.jit import inline, kernel, routine
from cardume.kernels.cpu.rows import Rows, eight
from cardume.kernels.cpu.simd import (
    Lanes,
    cast,
    full,
    load,
    maximum,
    minimum,
    multiply_add,
    prefetch,
    sqrt,
    store,
    total,
    transpose,
    view,
)

TILE = 16  # Rows that are screened together, one to a lane.
UNIT = 2.0**-24
UP, DOWN = np.float32(1 + 4 * UNIT), np.float32(1 - 4 * UNIT)  # Factors that round outwards.
FAR = np.float32(2.0**125)  # Stands in for any square that overflows.
_UNDERFLOW = 2.0**-50  # More than any distance that vanishes in float32.


class Screen(NamedTuple):
    """The frame, the centers within it, and how far they have moved.

    Columns are padded with zeros. The centers are padded with infinite ones to whole groups, and
    every `group_size` of them in a row share one lower bound.
    """

    origin: np.ndarray
    scale: float
    centers: np.ndarray
    starts: np.ndarray  # Minus half of each center's squared length.
    drift: np.ndarray  # Each center's last move, and then the largest.
    travel: np.ndarray  # For each group, the sum of its largest moves.
    group_size: int
    slack: float  # The error's share of a distance.


def slack_for(count: int, width: int) -> float:
    """Bound the part of a distance's error that grows with it, for `count` centers."""
    return (2 * width + 2 ** (count - 1).bit_length() + 32) * UNIT


@inline
def framed(table: np.ndarray, i: int, j: int, origin: Lanes, scale: float) -> Lanes:
    """Read columns j to j + 7 of row i into the frame."""
    return cast((eight(table, i, j) - cast(origin, table.dtype)) * scale, np.float32)


@inline
def rounding_error(squared_lengths: Lanes) -> Lanes:
    """Bound the error that a row's length brings. It is infinite for rows that risk overflow."""
    return sqrt(squared_lengths * 2.0**28) * (3 * UNIT * 2.0**-14) + _UNDERFLOW


@inline
def at_least(squares: Lanes, blur: Lanes, slack: float, error: Lanes) -> Lanes:
    """Turn screened squares into lower bounds on distances."""
    return sqrt(maximum(squares - blur * 2, 0)) * (1 - slack) - error


@routine
def _fill(
    table: np.ndarray,
    origin: np.ndarray,
    scale: float,
    picks: np.ndarray,
    at: int,
    tile: np.ndarray,
) -> None:
    for lane in range(0, TILE, 8):
        p = np.uint32(at + lane)
        a, b, c, d = picks[p], picks[p + 1], picks[p + 2], picks[p + 3]
        e, f, g, h = picks[p + 4], picks[p + 5], picks[p + 6], picks[p + 7]
        even = odd = cast(full(origin, 0.0), np.float32)
        for ahead in range(8 if table.shape[1] > 4 else 0):
            prefetch(table, (picks[p + TILE + ahead], table.shape[1] - 1))
        for j in range(0, table.shape[1], 8):
            for ahead in range(8):
                prefetch(table, (picks[p + TILE + ahead], j))
            shift = load(origin, j)
            columns = transpose(
                (
                    framed(table, a, j, shift, scale),
                    framed(table, b, j, shift, scale),
                    framed(table, c, j, shift, scale),
                    framed(table, d, j, shift, scale),
                    framed(table, e, j, shift, scale),
                    framed(table, f, j, shift, scale),
                    framed(table, g, j, shift, scale),
                    framed(table, h, j, shift, scale),
                )
            )
            for step in range(8):
                store(tile, (j + step, lane), columns[step])
                even, odd = odd, multiply_add(columns[step], columns[step], even)
        store(tile, (tile.shape[0] - 1, lane), even + odd)


@inline
def fill_tile(
    rows: Rows, origin: np.ndarray, scale: float, picks: np.ndarray, at: int, tile: np.ndarray
) -> Lanes:
    """Put rows `picks[at:at + 16]` in the columns of `tile`, and return their squared lengths."""
    if rows.double.shape[0]:
        _fill(rows.double, origin, scale, picks, at, tile)
    else:
        _fill(rows.single, origin, scale, picks, at, tile)
    return load(tile, (tile.shape[0] - 1, 0))


@inline
def four_squares(
    tile: np.ndarray, top: int, width: int, centers: np.ndarray, first: int
) -> tuple[Lanes, ...]:
    """Square the distances from the tile that starts at line `top` to four centers in a row."""
    a = b = c = d = full(tile, 0.0)
    for j in range(width):
        column = load(tile, (top + j, 0))
        offset = column - centers[first, j]
        a = multiply_add(offset, offset, a)
        offset = column - centers[first + 1, j]
        b = multiply_add(offset, offset, b)
        offset = column - centers[first + 2, j]
        c = multiply_add(offset, offset, c)
        offset = column - centers[first + 3, j]
        d = multiply_add(offset, offset, d)
    return a, b, c, d


@inline
def _four_expanded(
    tile: np.ndarray, width: int, centers: np.ndarray, starts: np.ndarray, first: int, base: Lanes
) -> tuple[Lanes, ...]:
    """Do the same with half the arithmetic, as |x|**2 - 2 x.c + |c|**2."""
    a, b = full(tile, starts[first]), full(tile, starts[first + 1])
    c, d = full(tile, starts[first + 2]), full(tile, starts[first + 3])
    for j in range(width):
        column = load(tile, (j, 0))
        a = multiply_add(column, centers[first, j], a)
        b = multiply_add(column, centers[first + 1, j], b)
        c = multiply_add(column, centers[first + 2, j], c)
        d = multiply_add(column, centers[first + 3, j], d)
    a, b = multiply_add(a, -2, base), multiply_add(b, -2, base)
    return a, b, multiply_add(c, -2, base), multiply_add(d, -2, base)


@routine
def square_all(
    tile: np.ndarray,
    width: int,
    centers: np.ndarray,
    starts: np.ndarray,
    count: int,
    base: Lanes,
    expands: bool,
    out: np.ndarray,
) -> None:
    for first in range(0, count, 4):
        if expands:
            squares = _four_expanded(tile, width, centers, starts, np.uint32(first), base)
        else:
            squares = four_squares(tile, 0, width, centers, np.uint32(first))
        for step in range(4):
            store(out, (first + step, 0), squares[step])


@inline
def nearest_two(squares: np.ndarray, count: int) -> tuple[Lanes, Lanes, Lanes]:
    """Find in each lane the number of the least square, that square, and the next."""
    number_bits = 1
    while number_bits < count - 1:
        number_bits = 2 * number_bits + 1
    # Positive floats order as their bits do, so one integer minimum keeps both value and number.
    best = second = view(full(squares, FAR), np.uint32)
    number = best & 0
    for center in range(count):
        key = (view(load(squares, (center, 0)), np.uint32) & ~number_bits) | number
        second = minimum(maximum(key, best), second)
        best = minimum(key, best)
        number += 1
    return view(best & number_bits, np.int32), view(best, np.float32), view(second, np.float32)


@inline
def scan_tile(
    screen: Screen,
    width: int,
    tile: np.ndarray,
    lengths: Lanes,
    expands: bool,
    barred: np.ndarray,
    squares: np.ndarray,
) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """Fill `squares` with the tile's squared distances to every center but the `barred` ones.

    Returns the center that seems nearest to each row, an upper bound on its distance, a lower bound
    for all the others, and the blur.
    """
    count = screen.drift.shape[0] - 1
    blur = (lengths * (6 * (width + 4) * UNIT) + _UNDERFLOW**2) if expands else full(tile, 0)
    # Adding the blur keeps every square positive.
    square_all(tile, width, screen.centers, screen.starts, count, lengths + blur, expands, squares)
    for lane in range(min(barred.shape[0], TILE)):
        squares[barred[lane], lane] = np.inf
    nearest, best, second = nearest_two(squares, count)
    error = rounding_error(lengths)
    upper = sqrt(best) * (1 + screen.slack) + error
    lower = at_least(second, blur, screen.slack, error)
    return nearest, upper, lower, blur


@kernel
def place_centers(screen: Screen, centers: np.ndarray, held: np.ndarray, is_fresh: bool) -> None:
    """Copy `centers` into the screen and into `held`, noting how far each is from `held`."""
    count, width = centers.shape
    drift, size = screen.drift, screen.group_size
    drift[count] = 0
    for group in range((count + size - 1) // size):
        largest = np.float32(0)
        for center in range(group * size, min(group * size + size, count)):
            moves = length = full(centers, 0.0)
            for j in range(0, width, 8):
                step = (eight(centers, center, j) - load(held, (center, j))) * screen.scale
                within = framed(centers, center, j, load(screen.origin, j), screen.scale)
                store(screen.centers, (center, j), within)
                store(held, (center, j), eight(centers, center, j))
                moves = multiply_add(step, step, moves)
                length = multiply_add(cast(within, np.float64), cast(within, np.float64), length)
            screen.starts[center] = -0.5 * total(length)
            drift[center] = np.sqrt(total(moves)) * UP
            largest = max(largest, drift[center])
        screen.travel[group] = 0 if is_fresh else (screen.travel[group] + largest) * UP
        drift[count] = max(drift[count], largest)
