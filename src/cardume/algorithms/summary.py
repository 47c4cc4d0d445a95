"""A weighted sample that stands in for a large table."""

import math
from operator import methodcaller

import numpy as np

from cardume.algorithms.seeding import PlusPlus, draw
from cardume.blocks.arrays import beside, to_numpy
from cardume.blocks.assignment import Tally
from cardume.blocks.memory import Blocks
from cardume.blocks.parts import Anywhere, assignment_for

_CANDIDATES_PER_CLUSTER, _FEWEST_CANDIDATES = 64, 8000


def summary(blocks: Anywhere, rough: Tally, size: int, rng: np.random.Generator) -> Blocks:
    """Draw about `size` rows whose weighted cost, for any centers, is near the whole table's.

    Half are drawn by their error under a rough clustering, a quarter evenly among its clusters and
    a quarter evenly among the rows, so that neither outliers nor small groups go missing.
    """
    wanted = size if size < blocks.length / 1.5 else None
    tables, weights = zip(*blocks.map(_draw, rough, wanted, rng.integers(2**63)), strict=True)
    return Blocks(np.concatenate(tables), np.concatenate(weights), blocks.threads)


def candidates(blocks: Anywhere, count: int, rng: np.random.Generator, rounds: int = 2) -> Blocks:
    """Give the rows to seed from: all that are in memory, or else those that k-means|| draws.

    As in Bahmani et al. (2012), each round draws many rows by their squared distance from the
    centers so far. Here k-means++ thins a round's rows to `count`, so the next pass stays cheap.
    """
    if isinstance(blocks, Blocks):
        return blocks
    centers, size = first_row(blocks), max(_CANDIDATES_PER_CLUSTER * count, _FEWEST_CANDIDATES)
    while True:
        pool = summary(blocks, assignment_for(blocks, len(centers)).tally(centers), size, rng)
        if not (rounds := rounds - 1):
            return pool
        centers = PlusPlus(pool, count, blocks.card)(rng)


def first_row(blocks: Anywhere) -> np.ndarray:
    return blocks.map(methodcaller("take", np.zeros(1, int)))[0]


def _draw(part: Blocks, rough: Tally, size: int | None, seed: int) -> tuple[np.ndarray, np.ndarray]:
    if size is None:
        part = part.in_memory()
        return part.table, part.weighted(np.ones(part.length))
    labels, shares = part.errors(rough.means)
    shares *= 2 / (rough.scatter or 1)
    masses = np.where(rough.masses > 0, rough.masses, np.inf)
    shares += beside(labels, 1 / rough.masses.sum() + 1 / len(masses) / masses)[labels]
    if not (count := math.ceil(size * float(part.weighted(shares).sum()) / 4)):
        return to_numpy(part.table[:0]), np.empty(0)
    indices, weights = draw(shares, count, np.random.default_rng([seed, part.first_row]))
    if part.weights is not None:
        weights *= to_numpy(part.weights[indices])
    return to_numpy(part.table[indices]), weights
