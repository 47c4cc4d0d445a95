"""How well clusters come back when the rows are drawn again (Hennig 2007)."""

from collections.abc import Sequence

import numpy as np

from cardume.blocks.memory import Blocks
from cardume.blocks.threads import run_all
from cardume.diagnostics.curves import trace

_DRAWS = 10


def stabilities(
    table: np.ndarray, partitions: Sequence[np.ndarray], rng: np.random.Generator, threads: int
) -> list[np.ndarray]:
    """Give each cluster its mean Jaccard overlap with its best match in bootstrap samples.

    The partitions are of 1, 2, 3 and more clusters.
    """

    def draw(own: np.random.Generator, _: int) -> list[np.ndarray]:
        again = trace(table[own.integers(len(table), size=len(table))], len(partitions), own)
        pairs = zip(partitions, again.centers, strict=True)
        return [
            overlaps(labels, Blocks(table).nearest(centers), len(centers))
            for labels, centers in pairs
        ]

    draws = run_all(draw, rng.spawn(_DRAWS), threads)
    return [np.mean(each, axis=0) for each in zip(*draws, strict=True)]


def overlaps(labels: np.ndarray, others: np.ndarray, count: int) -> np.ndarray:
    """Find for each of `count` clusters its largest Jaccard overlap with any of the others."""
    shared = np.bincount(labels * count + others, minlength=count**2).reshape(count, count)
    either = shared.sum(axis=0) + shared.sum(axis=1, keepdims=True) - shared
    return (shared / either.clip(1)).max(axis=1)
