"""Joining each row's attributes and location in one table, on which any method can then work."""

import numpy as np

from cardume.algorithms.lloyd import mean_variance
from cardume.algorithms.restarts import Solution, solution_for
from cardume.blocks.memory import Blocks

UNSCALED = np.ones(2)


def blend_for(blocks: Blocks, points: np.ndarray, geography: float) -> np.ndarray:
    """Find factors for attributes and location that give location `geography` of the variance.

    The total stays that of the attributes. All axes share a factor, so the map is not stretched.
    """
    ours, theirs = (
        np.sqrt(mean_variance(part) * part.width) for part in (blocks, _beside(blocks, points))
    )
    return np.sqrt([1 - geography, geography]) * [1, ours / theirs if ours and theirs else 1]


def join(table: np.ndarray, points: np.ndarray, blend: np.ndarray = UNSCALED) -> np.ndarray:
    """Put rows or centers beside their locations, in float64."""
    both = np.empty((len(table), table.shape[1] + points.shape[1]))
    np.concatenate([table, points], axis=1, out=both)
    both *= np.repeat(blend, [table.shape[1], points.shape[1]])
    return both


def joined(blocks: Blocks, points: np.ndarray, blend: np.ndarray = UNSCALED) -> Blocks:
    return _beside(blocks, join(blocks.table, points, blend))


def locations(blocks: Blocks, points: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """Place centers that have only attributes amid the rows that are most like them."""
    return solution_for(_beside(blocks, points), blocks.nearest(centers), len(centers)).centers


def separated(
    blocks: Blocks, points: np.ndarray, blend: np.ndarray, solution: Solution
) -> tuple[np.ndarray, np.ndarray]:
    """Give a joined table's centers in the attributes' own units, and in those of the map."""
    centers, places = np.hsplit(solution.centers, [blocks.width])
    if blend[0]:
        return centers / blend[0], places / blend[1]
    return solution_for(blocks, solution.labels, len(centers)).centers, places / blend[1]


def squared_error(blocks: Blocks, centers: np.ndarray, labels: np.ndarray) -> float:
    """Sum the squares about given centers, be they the nearest or not."""
    offsets = centers[labels]
    offsets -= blocks.table
    return float(blocks.weighted(np.einsum("ij,ij->i", offsets, offsets)).sum())


def _beside(blocks: Blocks, table: np.ndarray) -> Blocks:
    return Blocks(table, blocks.weights, blocks.threads)
