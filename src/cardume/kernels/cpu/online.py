"""Moving centers after each row: MacQueen's running means, and Kohonen's rule. All in float64.

Centers are held in tiles of eight, one to a lane, as (tiles * columns, 8); spare lanes are NaN.
"""

from typing import NamedTuple

import numpy as np

from cardume.kernels.cpu.jit import inline, kernel
from cardume.kernels.cpu.rows import Rows, value_at, weight_of
from cardume.kernels.cpu.simd import (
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


@inline
def _winner(rows: Rows, i: int, tiles: np.ndarray, row: np.ndarray) -> tuple[int, float]:
    """Copy row i into `row`, and find its nearest center and squared distance."""
    width = row.shape[0]
    for j in range(width):
        row[j] = value_at(rows, i, j)
    numbers = winners = load(_LANE_NUMBERS, 0)
    least = full(tiles, np.inf)
    for top in range(0, tiles.shape[0], width):
        even = odd = full(tiles, 0.0)
        for j in range(width):
            offset = load(tiles, (top + j, 0)) - row[j]
            even, odd = odd, multiply_add(offset, offset, even)
        is_nearer = even + odd < least
        least, winners = where(is_nearer, even + odd, least), where(is_nearer, numbers, winners)
        numbers += LANES
    square = lowest(least)
    return int(lowest(where(least == square, winners, numbers))), square


@kernel
def follow_rows(
    rows: Rows, start: int, stop: int, tiles: np.ndarray, masses: np.ndarray, row: np.ndarray
) -> None:
    """Add each row of a range in turn to the running mean that is nearest."""
    width = row.shape[0]
    for i in range(start, stop):
        weight = weight_of(rows, i)
        if weight:
            center, _ = _winner(rows, i, tiles, row)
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
    rate: float,
    row: np.ndarray,
) -> float:
    """Show the map some rows in turn. Returns the sum of their squared distances to the winners."""
    width, error = row.shape[0], 0.0
    for i in order:
        winner, square = _winner(rows, i, tiles, row)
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
