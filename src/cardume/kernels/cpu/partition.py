"""A partition of the rows with each cluster's mean, mass and cost, all in float64."""

from typing import NamedTuple

import numpy as np

from cardume.kernels.cpu.jit import inline, routine
from cardume.kernels.cpu.rows import Rows, offsets, weight_of
from cardume.kernels.cpu.simd import full, load, multiply_add, store, total

IMMOVABLE = 1e30  # The mass of a center that no row can pull.
NOTHING_LEFT = 1e-9  # A share of a row's weight that counts as no mass at all.


class Partition(NamedTuple):
    """Rows are padded to whole tiles, and columns to a multiple of eight.

    `upper` estimates what taking a row out of its cluster saves, and `lower` the least that putting
    it in another costs, both as distances in the screen's frame.
    """

    labels: np.ndarray
    upper: np.ndarray
    lower: np.ndarray
    means: np.ndarray
    masses: np.ndarray
    costs: np.ndarray
    judged_masses: np.ndarray  # `masses` itself; or all immovable, to move rows by distance alone.


@inline
def cost_of(partition: Partition) -> float:
    cost = 0.0
    for cluster in range(partition.costs.shape[0]):
        cost += partition.costs[cluster]
    return cost


@routine
def copy_partition(source: Partition, target: Partition) -> None:
    for i in range(0, source.labels.shape[0], 16):
        store(target.labels, i, load(source.labels, i))
        store(target.upper, i, load(source.upper, i))
        store(target.lower, i, load(source.lower, i))
    for cluster in range(source.means.shape[0]):
        target.masses[cluster], target.costs[cluster] = (
            source.masses[cluster],
            source.costs[cluster],
        )
        for j in range(0, source.means.shape[1], 8):
            store(target.means, (cluster, j), load(source.means, (cluster, j)))


@inline
def add_row(rows: Rows, i: int, weight: float, partition: Partition, cluster: int) -> None:
    """Add row i to a cluster by Welford's update; a negative weight takes it away."""
    means, before = partition.means, partition.masses[cluster]
    after = before + weight
    if after <= -NOTHING_LEFT * weight:
        partition.masses[cluster] = partition.costs[cluster] = 0.0
        return
    share, squares = weight / after, full(means, 0.0)
    for j in range(0, means.shape[1], 8):
        offset = offsets(rows, i, means, cluster, j)
        squares = multiply_add(offset, offset, squares)
        store(means, (cluster, j), multiply_add(offset, share, load(means, (cluster, j))))
    partition.masses[cluster] = after
    partition.costs[cluster] += share * before * total(squares)


@routine
def recount(
    rows: Rows, length: int, partition: Partition, wanted: np.ndarray, sums: np.ndarray
) -> None:
    """Sum the wanted clusters again from their rows, which clears the rounding that moves leave."""
    means, masses, costs = partition.means, partition.masses, partition.costs
    for _ in range(3):
        for cluster in range(means.shape[0]):
            if wanted[cluster]:
                masses[cluster] = costs[cluster] = 0.0
                for j in range(0, means.shape[1], 8):
                    store(sums, (cluster, j), full(sums, 0.0))
        for i in range(length):
            cluster = int(np.uint32(partition.labels[i]))
            if wanted[cluster]:
                weight, squares = weight_of(rows, i), full(means, 0.0)
                for j in range(0, means.shape[1], 8):
                    offset = offsets(rows, i, means, cluster, j)
                    squares = multiply_add(offset, offset, squares)
                    store(
                        sums, (cluster, j), multiply_add(offset, weight, load(sums, (cluster, j)))
                    )
                masses[cluster] += weight
                costs[cluster] += weight * total(squares)
        is_precise = True
        for cluster in range(means.shape[0]):
            if wanted[cluster] and masses[cluster] > 0:
                squares = full(means, 0.0)
                for j in range(0, means.shape[1], 8):
                    shift = load(sums, (cluster, j)) / masses[cluster]
                    squares = multiply_add(shift, shift, squares)
                    store(means, (cluster, j), load(means, (cluster, j)) + shift)
                excess = masses[cluster] * total(squares)
                costs[cluster] = max(costs[cluster] - excess, 0.0)
                # A mean that was far off leaves a cost made of rounding, so count once more.
                wanted[cluster] = excess > 1e3 * costs[cluster]
                is_precise &= not wanted[cluster]
        if is_precise:
            return
