"""Good partitions for one cluster, two, three and so on, each grown from the one before."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cardume.algorithms.hartigan import Hartigan
from cardume.algorithms.seeding import PlusPlus, strata
from cardume.blocks.memory import Blocks


class Curve(NamedTuple):
    """Entry i is for i + 1 clusters."""

    centers: list[np.ndarray]
    labels: list[np.ndarray]
    inertias: np.ndarray


def trace(table: np.ndarray, most: int, rng: np.random.Generator, children: int = 8) -> Curve:
    """Add a center, descend, and try some mutants. So the inertia never rises."""
    centers, labels, inertias = zip(*_grow(Blocks(table), most, rng, children), strict=True)
    return Curve(list(centers), list(labels), np.array(inertias))


def fine_inertia(table: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Go straight to many clusters, and give that one inertia as a curve's."""
    blocks = Blocks(table)
    return np.array([_improved(blocks, PlusPlus(blocks, count)(rng), count, rng)[2]])


def with_another(blocks: Blocks, centers: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Add a row as a center, drawn by its squared error."""
    squares = blocks.errors(centers)[1]
    row = strata(squares, 1, rng) if blocks.weighted(squares).any() else np.zeros(1, int)
    return np.vstack([centers, blocks.take(row)])


def _grow(
    blocks: Blocks, most: int, rng: np.random.Generator, children: int
) -> Iterator[tuple[np.ndarray, np.ndarray, float]]:
    table = blocks.table
    centers, labels = table.mean(axis=0, keepdims=True), np.zeros(len(table), np.int32)
    cost = float(np.square(table - centers).sum())
    yield centers, labels, cost
    for _ in range(most - 1):
        centers = with_another(blocks, centers, rng)
        if cost:
            centers, labels, cost = _improved(blocks, centers, children, rng)
        yield centers, labels, cost


def _improved(
    blocks: Blocks, centers: np.ndarray, children: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, float]:
    hartigan = Hartigan(blocks, len(centers), np.zeros(1, bool))
    partition = hartigan.start(blocks.nearest(centers), centers)
    hartigan.settle(partition)
    hartigan.breed(partition, None, children, int(rng.integers(2**63)), np.inf)
    return hartigan.centers(partition), partition.labels[: blocks.length], hartigan.cost(partition)
