"""What the label encoding may minimize besides squared error."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from cardume.evolution.labels import Fitness
from cardume.kernels.cpu.genes import GenePool, absolute_errors, split_pairs


def absolute_error(pool: GenePool, width: int) -> Fitness:
    """The sum of city-block distances to the clusters' medians, which outliers sway less."""
    columns = np.ascontiguousarray(pool.rows[:, :width].T)
    ranks, values = columns.argsort(axis=1), np.sort(columns, axis=1)

    def fitness(slots: np.ndarray, _: np.ndarray) -> np.ndarray:
        errors = np.empty(len(slots))
        absolute_errors(pool, slots, ranks, values, errors)
        return errors

    return fitness


def determinant(pool: GenePool, width: int) -> Fitness:
    """The determinant of the scatter within clusters over the total's (Friedman and Rubin 1967).

    It is blind to the columns' units and correlations, so it finds groups that share a long shape.
    """
    mean = np.average(pool.rows, axis=0, weights=pool.weights)
    offsets = (pool.rows - mean) * np.sqrt(pool.weights)[:, None]
    lengths = np.linalg.norm(offsets, axis=0)
    units = np.where(lengths > 0, lengths, 1)
    _, spreads, axes = np.linalg.svd(offsets / units, full_matrices=False)
    kept = spreads > 1e-7 * spreads[0]  # Constant and dependent columns add no direction.
    rows, count = np.count_nonzero(pool.weights), pool.masses.shape[1]
    if rows - count < kept.sum():
        raise ValueError(
            f"The determinant is zero for any {count} clusters of {rows} rows in {kept.sum()} "
            "dimensions. Use fewer columns or clusters, or another fitness."
        )
    whitening = (axes[kept] / units).T / spreads[kept]

    def fitness(slots: np.ndarray, _: np.ndarray) -> np.ndarray:
        masses = pool.masses[slots][..., None]
        roots = np.sqrt(np.where(masses > pool.lightest / 2, masses, np.inf))
        between = (pool.sums[slots] - masses * mean) @ whitening / roots
        across = between.transpose(0, 2, 1)
        # Either product gives the same determinant, so take the smaller.
        product = between @ across if between.shape[1] < between.shape[2] else across @ between
        return np.linalg.det(np.eye(product.shape[1]) - product).clip(0)

    return fitness


def spatial(pool: GenePool, graph: sparse.csr_array, geography: float) -> tuple[Fitness, float]:
    """A mix of the share of variance left unexplained and the share of neighbor pairs split.

    Also give the squared error that costs as much as one split pair.
    """
    pairs = np.array(sparse.triu(graph, 1).nonzero(), np.uint32)
    offsets = pool.rows - np.average(pool.rows, axis=0, weights=pool.weights)
    total = float(np.einsum("i,ij,ij->", pool.weights, offsets, offsets))
    per_square, per_pair = (1 - geography) / (total or 1), geography / pairs.shape[1]

    def fitness(slots: np.ndarray, errors: np.ndarray) -> np.ndarray:
        splits = np.empty(len(slots))
        split_pairs(pool, slots, pairs, splits)
        return per_square * errors + per_pair * splits

    return fitness, per_pair * (total or 1) / max(1 - geography, 1e-12)


def from_callable(
    pool: GenePool, table: np.ndarray, function: Callable[..., Any], is_batch: bool
) -> Fitness:
    """Call a user's function on each genome, or on all of them at once."""

    def fitness(slots: np.ndarray, _: np.ndarray) -> np.ndarray:
        labels = pool.genes[slots, : len(table)].astype(np.intp)
        returned = function(table, labels) if is_batch else [function(table, one) for one in labels]
        costs = np.asarray(returned)
        if costs.shape != slots.shape or costs.dtype.kind not in "biuf":
            wanted = "one number for each row of labels" if is_batch else "one number"
            got = returned if is_batch else returned[0]
            raise ValueError(f"fitness must return {wanted}, but returned {got!r:.80}.")
        if not (costs > -np.inf).all():
            raise ValueError(
                "fitness returned NaN or minus infinity. Return infinity for labels that you "
                "cannot score, such as those that leave a cluster empty."
            )
        return costs

    return fitness


NAMED = {"sse": lambda pool, width: None, "absolute": absolute_error, "determinant": determinant}
