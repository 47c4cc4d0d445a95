"""Merging a self-organizing map's units into clusters."""

import numpy as np

from cardume.algorithms.restarts import Solution, solution_for
from cardume.algorithms.som import Quality
from cardume.blocks.assignment import Assignment
from cardume.blocks.memory import Blocks
from cardume.blocks.parts import Anywhere, assignment_for
from cardume.evolution.optimum import find_optimum


def merge_units(
    blocks: Anywhere,
    codebook: np.ndarray,
    quality: Quality,
    count: int,
    rng: np.random.Generator,
) -> Solution:
    """Group whole units for the least sum of squares of their rows. Empty ones join the nearest."""
    if (used := np.count_nonzero(quality.hits)) < count:
        raise ValueError(
            f"Only {used} of the map's units have rows, too few for {count} clusters. "
            "Ask for fewer, or for a larger grid if the table has that many distinct rows."
        )
    rows = assignment_for(blocks, len(codebook))
    tally = (
        rows.tally_of(quality.units, codebook)
        if isinstance(rows, Assignment)
        else rows.tally(codebook)
    )
    units = Blocks(tally.means, quality.hits.astype(np.float64), blocks.threads)
    labels = find_optimum(units, count, "normal", np.inf, rng, lambda *_: None)[0].labels
    between = solution_for(units, labels, count)
    return between._replace(inertia=tally.scatter + between.inertia)
