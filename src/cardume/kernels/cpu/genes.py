"""Genomes with one gene a row, which holds the row's cluster, and their costs.

Each genome carries its clusters' sums, so a child costs only the genes in which it differs from
its parent.
"""

from typing import NamedTuple

import numpy as np

from cardume.kernels.cpu.jit import inline, kernel, routine
from cardume.kernels.cpu.rows import between
from cardume.kernels.cpu.simd import full, load, multiply_add, store, total

GENES = 64  # Compared at once.
_MASSLESS = 1e-9  # Of the lightest row's weight: what is left of an emptied cluster is rounding.
_PRECISION_LEFT = 1e-7


class GenePool(NamedTuple):
    """Room for a population and its children, one to a slot. The last slot is working space."""

    rows: np.ndarray  # Centered, in float64, and padded to a multiple of eight columns.
    weights: np.ndarray
    lightest: float
    total_squares: float
    genes: np.ndarray  # (slots, rows padded to 64)
    sums: np.ndarray  # (slots, clusters, columns)
    masses: np.ndarray  # (slots, clusters)
    shared: np.ndarray  # (clusters + 1, clusters): working space.
    wheel: np.ndarray  # (population,): working space.
    random: np.ndarray
    firsts: np.ndarray  # Where each row's neighbors start; empty if there is no graph.
    neighbors: np.ndarray
    patch: np.ndarray  # (rows,): working space.


@inline
def _add(pool: GenePool, slot: int, i: int, cluster: int, weight: float) -> None:
    pool.masses[np.uint32(slot), np.uint32(cluster)] += weight
    for j in range(0, pool.rows.shape[1], 8):
        at = slot, cluster, j
        store(pool.sums, at, multiply_add(load(pool.rows, (i, j)), weight, load(pool.sums, at)))


@inline
def set_gene(pool: GenePool, slot: int, i: int, cluster: int) -> None:
    at, weight = (np.uint32(slot), np.uint32(i)), pool.weights[np.uint32(i)]
    _add(pool, slot, i, pool.genes[at], -weight)
    _add(pool, slot, i, cluster, weight)
    pool.genes[at] = cluster


@routine
def recount_genome(pool: GenePool, slot: int) -> None:
    for cluster in range(pool.masses.shape[1]):
        pool.masses[slot, cluster] = 0.0
        for j in range(0, pool.rows.shape[1], 8):
            store(pool.sums, (slot, cluster, j), full(pool.sums, 0.0))
    for i in range(pool.rows.shape[0]):
        _add(pool, slot, i, pool.genes[slot, i], pool.weights[i])


@routine
def copy_genome(pool: GenePool, source: int, target: int) -> None:
    for i in range(0, pool.genes.shape[1], GENES):
        store(pool.genes, (target, i), load(pool.genes, (source, i)))
    for cluster in range(pool.masses.shape[1]):
        pool.masses[target, cluster] = pool.masses[source, cluster]
        for j in range(0, pool.rows.shape[1], 8):
            store(pool.sums, (target, cluster, j), load(pool.sums, (source, cluster, j)))


@routine
def find_means(pool: GenePool, slot: int, means: np.ndarray) -> None:
    """Write a genome's means. An empty cluster's is NaN, and so never nearest."""
    for cluster in range(pool.masses.shape[1]):
        mass = pool.masses[slot, cluster]
        mass = mass if mass > _MASSLESS * pool.lightest else np.nan
        for j in range(0, pool.rows.shape[1], 8):
            store(means, (cluster, j), load(pool.sums, (slot, cluster, j)) / mass)


@routine
def squared_error(pool: GenePool, slot: int) -> float:
    error = pool.total_squares
    for cluster in range(pool.masses.shape[1]):
        mass, squares = pool.masses[slot, cluster], full(pool.sums, 0.0)
        for j in range(0, pool.rows.shape[1], 8):
            sums = load(pool.sums, (slot, cluster, j))
            squares = multiply_add(sums, sums, squares)
        if mass > _MASSLESS * pool.lightest:
            error -= total(squares) / mass
    if error > _PRECISION_LEFT * pool.total_squares:
        return error
    recount_genome(pool, slot)  # The subtraction left little but rounding, so measure each row.
    means, error = pool.sums[-1], 0.0
    find_means(pool, slot, means)
    for i in range(pool.rows.shape[0]):
        if pool.weights[i]:
            error += pool.weights[i] * between(pool.rows, i, means, pool.genes[slot, i])
    return error


@kernel
def score_new(pool: GenePool, slots: np.ndarray, errors: np.ndarray) -> None:
    """Sum up genomes whose genes were just written, and give their squared errors."""
    for at in range(slots.shape[0]):
        recount_genome(pool, slots[at])
        errors[at] = squared_error(pool, slots[at])


@kernel
def absolute_errors(
    pool: GenePool, slots: np.ndarray, ranks: np.ndarray, values: np.ndarray, out: np.ndarray
) -> None:
    """Sum the distances to the clusters' medians, from each column's rows and values in order.

    That sum is the upper half of a cluster's values less the lower half.
    """
    past = pool.masses[-1]  # The weight seen beyond each median.
    for at in range(slots.shape[0]):
        genes, error = pool.genes[slots[at]], 0.0
        for j in range(ranks.shape[0]):
            for cluster in range(past.shape[0]):
                past[cluster] = -pool.masses[slots[at], cluster] / 2
            for place in range(ranks.shape[1]):
                i = np.uint32(ranks[j, place])
                weight = pool.weights[i]
                past[genes[i]] = beyond = past[genes[i]] + weight
                error += values[j, place] * (2 * min(max(beyond, 0.0), weight) - weight)
        out[at] = error


@kernel
def split_pairs(pool: GenePool, slots: np.ndarray, pairs: np.ndarray, out: np.ndarray) -> None:
    """Count the pairs of rows, of shape (2, pairs), that each genome puts in different clusters."""
    for at in range(slots.shape[0]):
        genes, split = pool.genes[slots[at]], 0
        for pair in range(pairs.shape[1]):
            split += genes[pairs[0, pair]] != genes[pairs[1, pair]]
        out[at] = split
