"""A weighted sample that stands in for a large table."""

import numpy as np

from cardume.algorithms.seeding import draw
from cardume.blocks.assignment import Tally
from cardume.blocks.memory import Blocks
from cardume.blocks.nearest import nearest


def summary(blocks: Blocks, rough: Tally, size: int, rng: np.random.Generator) -> Blocks:
    """Draw about `size` rows whose weighted cost, for any centers, is near the whole table's.

    Half are drawn by their error under a rough clustering, a quarter evenly among its clusters and
    a quarter evenly among the rows, so that neither outliers nor small groups go missing.
    """
    shares = np.empty(blocks.length)
    labels = nearest(blocks, rough.means, shares)
    shares *= 2 / rough.scatter
    masses = np.where(rough.masses > 0, rough.masses, np.inf)
    shares += (1 / rough.masses.sum() + 1 / len(masses) / masses)[labels]
    indices, weights = draw(blocks.weighted(shares), size, rng)
    if blocks.weights is not None:
        weights *= blocks.weights[indices]
    return Blocks(blocks.table[indices], weights, blocks.threads)
