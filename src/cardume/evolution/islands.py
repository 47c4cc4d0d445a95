"""Independent campaigns on the workers of a cluster, whose winners are then bred together."""

import time
from typing import Any

import numpy as np

from cardume.blocks.memory import Blocks
from cardume.evolution.budget import Budget
from cardume.evolution.campaign import Campaign, Evidence
from cardume.evolution.centers import CenterEncoding
from cardume.evolution.loop import evolve

_ISLANDS = 4  # Not one for each worker, or losing a worker would change the result.
_ISLANDS_SHARE = 0.8
_AGREEMENT, _PATIENCE = 2, 3
_SAME_OPTIMUM = 1e-9


def archipelago(
    cluster: Any, sample: Blocks, count: int, budget: Budget, rng: np.random.Generator
) -> tuple[np.ndarray, Evidence]:
    """With a time limit, every thread of every worker is an island."""
    work, seconds, islands = _ISLANDS_SHARE * budget.work_left, np.inf, _ISLANDS
    if budget.is_timed:
        seconds = _ISLANDS_SHARE * (budget.deadline - time.perf_counter())
        islands = max(sum(cluster.client.nthreads().values()), 1)
    shared = sample.table, sample.weights, count, work / islands, seconds
    ends = cluster.spread(_island, rng.integers(2**63, size=islands).tolist(), *shared)
    centers, costs, works = zip(*ends, strict=True)
    budget.charge(sum(works))
    encoding = CenterEncoding(sample, count, budget)
    population, *others = (encoding.adopt(centers[i]) for i in np.argsort(costs)[: 2 * _ISLANDS])
    for other in others:
        population = population.joined(other)
    *_, population = evolve(encoding, population.without_clones(), rng, _PATIENCE)
    reached = int((np.array(costs) <= population.costs[0] * (1 + _SAME_OPTIMUM)).sum())
    return encoding.centers(population.genomes[0]), Evidence(False, islands, reached, sampled=True)


def _island(
    seed: int, table: np.ndarray, weights: np.ndarray, count: int, work: float, seconds: float
) -> tuple[np.ndarray, float, float]:
    with Budget(work, time.perf_counter() + seconds).part(1.0) as budget:
        encoding = CenterEncoding(Blocks(table, weights), count, budget)
        campaign = Campaign(
            encoding, np.random.default_rng(seed), np.inf if budget.is_timed else _AGREEMENT
        )
        for _ in campaign:
            pass
    assert campaign.winners is not None
    return encoding.centers(campaign.winners.genomes[0]), campaign.winners.costs[0], budget.spent
