"""Reading rows of either precision, and exact distances to them."""

from typing import NamedTuple

import numpy as np

from cardume.kernels.cpu.jit import inline, kernel
from cardume.kernels.cpu.simd import (
    Lanes,
    cast,
    full,
    highest,
    load,
    load_up_to,
    maximum,
    multiply_add,
    total,
)


class Rows(NamedTuple):
    """A table and its weights, all read-only.

    The table is in one of the first two fields, and the other has no rows. Kernels branch on that
    as they run, so one compilation serves both precisions. `weights` is empty if all are one.
    """

    single: np.ndarray
    double: np.ndarray
    weights: np.ndarray


@inline
def weight_of(rows: Rows, i: int) -> float:
    return rows.weights[i] if rows.weights.shape[0] else 1.0


@inline
def value_at(rows: Rows, i: int, j: int) -> float:
    i = int(np.uint32(i))
    return rows.double[i, j] if rows.double.shape[0] else rows.single[i, j]


@inline
def between(these: np.ndarray, this: int, those: np.ndarray, that: int) -> float:
    """Square the distance between two rows of zero-padded float64 arrays."""
    squares = full(these, 0.0)
    for j in range(0, these.shape[1], 8):
        offset = load(these, (this, j)) - load(those, (that, j))
        squares = multiply_add(offset, offset, squares)
    return total(squares)


@inline
def eight(table: np.ndarray, i: int, j: int) -> Lanes:
    """Read columns j to j + 7 of row i, with zeros past the row's end."""
    return load_up_to(table, (i, j), table.shape[1] - j)


@inline
def offsets(rows: Rows, i: int, centers: np.ndarray, center: int, j: int) -> Lanes:
    """Subtract a zero-padded center from row i in float64, in columns j to j + 7."""
    if rows.double.shape[0]:
        return eight(rows.double, i, j) - load(centers, (center, j))
    return cast(eight(rows.single, i, j), np.float64) - load(centers, (center, j))


@inline
def squared_distance(rows: Rows, i: int, centers: np.ndarray, center: int) -> float:
    """Measure by direct differences in float64."""
    squares = full(centers, 0.0)
    for j in range(0, centers.shape[1], 8):
        offset = offsets(rows, i, centers, center, j)
        squares = multiply_add(offset, offset, squares)
    return total(squares)


@kernel
def all_distances(rows: Rows, centers: np.ndarray, start: int, stop: int, out: np.ndarray) -> None:
    """Write the distance from each row of a range to each center."""
    for i in range(start, stop):
        for center in range(centers.shape[0]):
            out[i, center] = np.sqrt(squared_distance(rows, i, centers, center))


@kernel
def largest_bits(words: np.ndarray, mask: np.ndarray) -> int:
    """Find the largest 32-bit word under a repeating mask of 16.

    With a mask that keeps each float's leading word less its sign, this is the largest magnitude,
    and NaN and infinity rank above every number.
    """
    whole = words.shape[0] // 16 * 16
    pattern, largest = load(mask, 0), full(words, 0)
    for i in range(0, whole, 16):
        largest = maximum(load(words, i) & pattern, largest)
    result = highest(largest)
    for i in range(whole, words.shape[0]):
        result = max(result, words[i] & mask[i - whole])
    return result
