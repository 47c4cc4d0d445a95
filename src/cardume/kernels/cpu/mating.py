"""A generation of the paper's algorithm: selection, crossover and mutation of label genomes."""

from typing import NamedTuple

import numpy as np

from cardume.kernels.cpu.chance import random_bits, uniform
from cardume.kernels.cpu.genes import (
    GENES,
    GenePool,
    copy_genome,
    find_means,
    recount_genome,
    set_gene,
    squared_error,
)
from cardume.kernels.cpu.jit import inline, kernel, routine
from cardume.kernels.cpu.rows import between
from cardume.kernels.cpu.simd import bits, first_bit, load

_UNRELATED = 0.1  # The chance that a patch gets any cluster, instead of a neighbor's.
_SCALING = 0.2  # Linear scaling puts the worst genome this far from the average.


class Rates(NamedTuple):
    crossover: float
    mutation: float
    aligns: bool
    takes_kmeans_step: bool
    charge: float = 0.0  # What a split pair of neighbors costs in that step, as squared error.


@routine
def _kmeans_step(pool: GenePool, slot: int, charge: float) -> None:
    means, around = pool.sums[-1], pool.shared[-1]
    find_means(pool, slot, means)
    for i in range(pool.rows.shape[0]):
        nearest, least = int(np.int64(pool.genes[slot, i])), np.inf
        if charge:
            for cluster in range(means.shape[0]):
                around[cluster] = 0
            for at in range(pool.firsts[i], pool.firsts[i + 1]):
                around[pool.genes[slot, pool.neighbors[at]]] += 1
        for cluster in range(means.shape[0]):
            square = between(pool.rows, i, means, cluster)
            if charge:
                square = pool.weights[i] * square - charge * around[cluster]
            if square < least:
                nearest, least = cluster, square
        if nearest != pool.genes[slot, i]:
            set_gene(pool, slot, i, nearest)


@routine
def _align(pool: GenePool, model: int, slot: int) -> None:
    """Rename a genome's clusters after the model's, taking the pairs that share most rows first."""
    shared, count = pool.shared, pool.shared.shape[1]
    names = shared[count]
    for ours in range(count):
        for theirs in range(count):
            shared[ours, theirs] = 0
    for i in range(pool.rows.shape[0]):
        shared[pool.genes[slot, i], pool.genes[model, i]] += 1
    is_renamed = False
    for _ in range(count):
        best = 0, 0
        for ours in range(count):
            for theirs in range(count):
                if shared[ours, theirs] > shared[best]:
                    best = ours, theirs
        names[best[0]] = best[1]
        is_renamed |= best[0] != best[1]
        for other in range(count):
            shared[best[0], other] = shared[other, best[1]] = -1
    if is_renamed:
        for i in range(pool.rows.shape[0]):
            pool.genes[slot, i] = names[pool.genes[slot, i]]
        recount_genome(pool, slot)


@routine
def _cross(pool: GenePool, sister: int, brother: int) -> None:
    """Swap each gene with a chance of one half."""
    for first in range(0, pool.genes.shape[1], GENES):
        same = bits(load(pool.genes, (sister, first)) == load(pool.genes, (brother, first)))
        swaps = ~same & np.int64(random_bits(pool.random))
        while swaps:
            i = first + first_bit(swaps)
            swaps &= swaps - 1
            hers, his = pool.genes[sister, i], pool.genes[brother, i]
            set_gene(pool, sister, i, his)
            set_gene(pool, brother, i, hers)


@routine
def _repaint(pool: GenePool, slot: int, i: int) -> None:
    """Give a neighbor's cluster to row i, and to a patch of its own cluster around it.

    Where split neighbors cost something, a lone gene can seldom change with gain.
    """
    genes, count, degree = (
        pool.genes[slot],
        pool.masses.shape[1],
        pool.firsts[i + 1] - pool.firsts[i],
    )
    old = genes[i]
    if degree and uniform(pool.random) > _UNRELATED:
        new = int(
            np.int64(genes[pool.neighbors[pool.firsts[i] + int(uniform(pool.random) * degree)]])
        )
    else:
        new = int(uniform(pool.random) * count)
    if new == old:
        return
    size = (pool.rows.shape[0] / count) ** (uniform(pool.random) ** 2) // 1  # Mostly small.
    set_gene(pool, slot, i, new)
    pool.patch[0], done, found = i, 0, 1
    while done < found < size:
        for at in range(pool.firsts[pool.patch[done]], pool.firsts[pool.patch[done] + 1]):
            other = pool.neighbors[at]
            if genes[other] == old and found < size:
                set_gene(pool, slot, other, new)
                pool.patch[found] = other
                found += 1
        done += 1


@routine
def _mutate(pool: GenePool, slot: int, rate: float) -> None:
    """Give each gene a random cluster with a chance of `rate`, skipping straight to the next."""
    stride, place = 1 / np.log1p(-rate), -1.0
    while rate:
        place += 1 + np.floor(np.log(1 - uniform(pool.random)) * stride)
        if not place < pool.rows.shape[0]:
            return
        if pool.firsts.shape[0]:
            _repaint(pool, slot, int(place))
        else:
            set_gene(pool, slot, int(place), int(uniform(pool.random) * pool.masses.shape[1]))


@routine
def _lay_out_wheel(costs: np.ndarray, wheel: np.ndarray) -> None:
    """Add up the chances of genomes ranked best first: scaled linearly, then turned upside down."""
    finite, mean = 0, 0.0
    while finite < wheel.shape[0] and costs[finite] < np.inf:
        mean += costs[finite] - costs[0]
        finite += 1
    mean /= finite
    span = costs[finite - 1] - costs[0]
    slope = min(_SCALING / (span - mean), 1 / mean) if finite and 0 < mean < span else 0.0
    running = 0.0
    for rank in range(wheel.shape[0]):
        if rank < finite:
            running += 1 + slope * (span - (costs[rank] - costs[0]) - mean)
        elif not finite:
            running += 1
        wheel[rank] = running


@inline
def _spin(pool: GenePool) -> int:
    wheel = pool.wheel
    target, low, size = uniform(pool.random) * wheel[wheel.shape[0] - 1], 0, wheel.shape[0]
    while size > 1:
        half = size >> 1
        low += half if wheel[np.uint32(low + half - 1)] <= target else 0
        size -= half
    return low


@kernel
def breed_generation(pool: GenePool, rates: Rates, slots: np.ndarray, costs: np.ndarray) -> None:
    """Breed children into the slots after the ranked population's, with their squared errors."""
    size, spare = pool.wheel.shape[0], pool.genes.shape[0] - 1
    _lay_out_wheel(costs, pool.wheel)
    for at in range(size, slots.shape[0], 2):
        twins = min(2, slots.shape[0] - at)
        sister, brother = slots[at], slots[at + 1] if twins == 2 else spare
        copy_genome(pool, slots[_spin(pool)], sister)
        copy_genome(pool, slots[_spin(pool)], brother)
        if uniform(pool.random) < rates.crossover:
            if rates.aligns:
                _align(pool, sister, brother)
            _cross(pool, sister, brother)
        for child in range(at, at + twins):
            _mutate(pool, slots[child], rates.mutation)
            if rates.takes_kmeans_step:
                _kmeans_step(pool, slots[child], rates.charge)
            costs[child] = squared_error(pool, slots[child])
