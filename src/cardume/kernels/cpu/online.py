"""Moving centers after each row: MacQueen's running means, and Kohonen's rule. All in float64.

Centers are held in tiles of eight, one to a lane, as (tiles * columns, 8); spare lanes are NaN.
"""

from typing import NamedTuple

import numpy as np

from cardume.kernels.cpu.jit import inline, kernel
from cardume.kernels.cpu.rows import Rows, value_at, weight_of
from cardume.kernels.cpu.simd import (
    Lanes,
    bits,
    full,
    load,
    load_lanes,
    lookup,
    lowest,
    multiply_add,
    store,
    where,
)

LANES = 8
_LANE_NUMBERS = np.arange(8.0)
_NO_PULL = 1e-6  # A unit that is pulled less than this, against the winner, stays where it is.


class Neighborhood(NamedTuple):
    """The pull between two units: `down[their rows] * across[their places in a row]`."""

    down: np.ndarray
    across: np.ndarray
    rows: np.ndarray  # Of each unit, padded to whole tiles.
    places: np.ndarray


class Window(NamedTuple):
    """Which units may win a row that lies closest to a given one.

    They are those with `across[their places] <= leeway[their rows]`.
    """

    leeway: np.ndarray
    across: np.ndarray
    rows: np.ndarray  # Of each unit, padded to whole tiles.
    places: np.ndarray
    row_length: int
    axes: int  # How many of the table's last columns are coordinates. With none, any unit may win.


@inline
def _read(rows: Rows, i: int, row: np.ndarray) -> None:
    for j in range(row.shape[0]):
        row[j] = value_at(rows, i, j)


@inline
def _squares(tiles: np.ndarray, top: int, row: np.ndarray, start: int, stop: int) -> Lanes:
    """Measure a row against one tile of centers, in a range of the columns."""
    even = odd = full(tiles, 0.0)
    for j in range(start, stop):
        offset = load(tiles, (top + j, 0)) - row[np.uint32(j)]
        even, odd = odd, multiply_add(offset, offset, even)
    return even + odd


@inline
def _nearest(tiles: np.ndarray, row: np.ndarray, start: int) -> tuple[int, float]:
    """Find the nearest center and its squared distance, in the columns from `start` on."""
    numbers = winners = load(_LANE_NUMBERS, 0)
    least = full(tiles, np.inf)
    for top in range(0, tiles.shape[0], row.shape[0]):
        squares = _squares(tiles, top, row, start, row.shape[0])
        is_nearer = squares < least
        least, winners = where(is_nearer, squares, least), where(is_nearer, numbers, winners)
        numbers += LANES
    square = lowest(least)
    return int(lowest(where(least == square, winners, numbers))), square


@inline
def _nearest_in_window(
    tiles: np.ndarray, row: np.ndarray, window: Window, barred: int
) -> tuple[int, float]:
    """Go by attributes, among the units around the closest on the ground. That one wins a tie."""
    width, attributes = row.shape[0], row.shape[0] - window.axes
    closest, _ = _nearest(tiles, row, attributes)
    leeway, across = window.leeway[window.rows[closest]], window.across[window.places[closest]]
    far = least = full(tiles, np.inf)
    winners, tile = full(tiles, 0.0), 0
    for line in range(leeway.shape[0]):
        if leeway[line] < 0:
            continue
        tile = max(tile, line * window.row_length // LANES)
        while tile * LANES < (line + 1) * window.row_length:
            unit = tile * LANES
            gaps = lookup(across, load_lanes(window.places, unit, LANES))
            is_within = gaps <= lookup(leeway, load_lanes(window.rows, unit, LANES))
            if bits(is_within):
                numbers = load(_LANE_NUMBERS, 0) + unit
                squares = where(is_within, _squares(tiles, tile * width, row, 0, attributes), far)
                squares = where(numbers == barred, far, squares)
                is_nearer = squares < least
                least = where(is_nearer, squares, least)
                winners = where(is_nearer, numbers, winners)
            tile += 1
    square = lowest(least)
    ties = bits(_squares(tiles, closest // LANES * width, row, 0, attributes) == square)
    if closest != barred and ties >> closest % LANES & 1:
        return closest, square
    return int(lowest(where(least == square, winners, far))), square


@kernel
def find_winners(
    rows: Rows,
    start: int,
    stop: int,
    tiles: np.ndarray,
    window: Window,
    row: np.ndarray,
    units: np.ndarray,
    squares: np.ndarray,
) -> None:
    """Replace `units` by the winners of a range of rows. What it held may not win."""
    for i in range(start, stop):
        _read(rows, i, row)
        units[i], squares[i] = _nearest_in_window(tiles, row, window, int(np.int64(units[i])))


@kernel
def follow_rows(
    rows: Rows, start: int, stop: int, tiles: np.ndarray, masses: np.ndarray, row: np.ndarray
) -> None:
    """Add each row of a range in turn to the running mean that is nearest."""
    width = row.shape[0]
    for i in range(start, stop):
        weight = weight_of(rows, i)
        if weight:
            _read(rows, i, row)
            center, _ = _nearest(tiles, row, 0)
            masses[center] += weight
            for j in range(width):
                at = center // LANES * width + j, center % LANES
                tiles[at] += (row[j] - tiles[at]) * (weight / masses[center])


@kernel
def train_map(
    rows: Rows,
    order: np.ndarray,
    tiles: np.ndarray,
    neighborhood: Neighborhood,
    window: Window,
    rate: float,
    row: np.ndarray,
) -> float:
    """Show the map some rows in turn. Returns the sum of their squared distances to the winners."""
    width, error = row.shape[0], 0.0
    for i in order:
        _read(rows, i, row)
        if window.axes:
            winner, square = _nearest_in_window(tiles, row, window, -1)
        else:
            winner, square = _nearest(tiles, row, 0)
        error += square
        down = neighborhood.down[neighborhood.rows[winner]]
        across = neighborhood.across[neighborhood.places[winner]]
        top = 0
        for unit in range(0, neighborhood.rows.shape[0], LANES):
            pulls = lookup(down, load_lanes(neighborhood.rows, unit, LANES))
            pulls *= lookup(across, load_lanes(neighborhood.places, unit, LANES))
            if bits(pulls <= _NO_PULL) != 255:
                pulls *= rate
                for j in range(width):
                    units = load(tiles, (top + j, 0))
                    store(tiles, (top + j, 0), multiply_add(row[j] - units, pulls, units))
            top += width
    return error
