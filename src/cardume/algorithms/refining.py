"""The refined starts of Bradley and Fayyad (1998)."""

import numpy as np

from cardume.algorithms.lloyd import Step, lloyd
from cardume.algorithms.seeding import random_rows
from cardume.blocks.assignment import Assignment
from cardume.blocks.memory import Blocks

_SAMPLES = 10
_ROWS_PER_CLUSTER = 15  # Or a hundredth of the table, if that is more.
_MOST_MOVES = 100


def refined(blocks: Blocks, count: int, rng: np.random.Generator) -> np.ndarray:
    """Cluster ten small samples, pool their centers, and cluster the pool from each sample's."""
    size = min(max(_ROWS_PER_CLUSTER * count, blocks.length // 100), blocks.length)
    shares = None if blocks.weights is None else blocks.weights / blocks.weights.sum()
    start, solutions = random_rows(blocks, count, rng), []
    for picks in rng.choice(blocks.length, (_SAMPLES, size), p=shares):
        solutions.append(_last_step(blocks.table[picks], start).centers)
    pool = np.concatenate(solutions)
    return min(
        (_last_step(pool, each) for each in solutions), key=lambda step: step.inertia
    ).centers


def _last_step(table: np.ndarray, centers: np.ndarray) -> Step:
    *_, last = lloyd(Assignment(Blocks(table), len(centers), 1), centers, _MOST_MOVES)
    return last
