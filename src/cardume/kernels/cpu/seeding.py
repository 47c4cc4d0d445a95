"""Greedy k-means++ over a pool of weighted rows, in float64."""

from typing import NamedTuple

import numpy as np

from cardume.kernels.cpu.jit import inline, kernel
from cardume.kernels.cpu.rows import Rows, value_at
from cardume.kernels.cpu.screen import four_squares
from cardume.kernels.cpu.simd import full, load, minimum, multiply_add, store, total

LANES = 8


class Pool(NamedTuple):
    """Rows in tiles of eight, padded with weightless ones, and room to try candidates on them."""

    tiles: np.ndarray  # (tiles * columns, 8)
    weights: np.ndarray
    errors: np.ndarray  # Each row's squared distance to the nearest center so far.
    running: np.ndarray  # The weighted errors, added up tile by tile.
    candidates: np.ndarray  # (trials, columns)
    outcomes: (
        np.ndarray
    )  # (trials, rows + 16): the errors that each leaves, their sums, and itself.


@kernel
def fill_pool(rows: Rows, indices: np.ndarray, tiles: np.ndarray) -> None:
    """Copy rows into the lanes of `tiles`."""
    width = rows.single.shape[1]
    for at in range(indices.shape[0]):
        i, top = np.uint32(indices[at]), np.uint32(at // LANES * width)
        for j in range(width):
            tiles[top + j, at % LANES] = value_at(rows, i, j)


@inline
def _draw(pool: Pool, target: float) -> int:
    """Find the row at which the running sum of weighted errors passes `target`."""
    low, high = 0, pool.running.shape[0] - 1
    while low < high:
        middle = (low + high) // 2
        if pool.running[middle] > target:
            high = middle
        else:
            low = middle + 1
    target -= pool.running[low - 1] if low else 0.0
    drawn = low * LANES
    for i in range(low * LANES, low * LANES + LANES):
        share = pool.weights[i] * pool.errors[i]
        if share > 0 and target >= 0:
            drawn = i
        target -= share
    return drawn


@kernel
def add_centers(pool: Pool, chances: np.ndarray, floor: float, chosen: np.ndarray) -> int:
    """Choose a row for each line of `chances`: the best of those that the line's numbers draw.

    Stops early once the pool's cost is no more than `floor`. Returns how many it chose.
    """
    trials, width = pool.candidates.shape
    length = pool.errors.shape[0]
    for step in range(chances.shape[0]):
        cost = 0.0
        for i in range(0, length, LANES):
            cost += total(load(pool.weights, i) * load(pool.errors, i))
            pool.running[i // LANES] = cost
        if cost <= floor:
            return step
        for trial in range(trials):
            i = _draw(pool, chances[step, trial] * cost)
            for j in range(width):
                pool.candidates[trial, j] = pool.tiles[i // LANES * width + j, i % LANES]
            store(pool.outcomes, (trial, length), full(pool.errors, 0.0))
            pool.outcomes[trial, length + LANES] = i
        for i in range(0, length, LANES):
            errors, weights = load(pool.errors, i), load(pool.weights, i)
            for first in range(0, trials, 4):
                top = i // LANES * width
                squares = four_squares(pool.tiles, top, width, pool.candidates, np.uint32(first))
                for offset in range(4):
                    left, sums = minimum(squares[offset], errors), (first + offset, length)
                    store(pool.outcomes, (first + offset, i), left)
                    store(
                        pool.outcomes, sums, multiply_add(left, weights, load(pool.outcomes, sums))
                    )
        best, least = 0, np.inf
        for trial in range(trials):
            cost = total(load(pool.outcomes, (trial, length)))
            if cost < least:
                best, least = trial, cost
        chosen[step] = pool.outcomes[best, length + LANES]
        for i in range(0, length, LANES):
            store(pool.errors, i, load(pool.outcomes, (best, i)))
    return chances.shape[0]
