"""The genomes of Painho and Bação: one gene a row, holding the row's cluster."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from cardume.blocks.layout import aligned, padded
from cardume.blocks.memory import Blocks
from cardume.evolution.budget import Budget
from cardume.evolution.loop import Population
from cardume.kernels.cpu.genes import GENES, GenePool, score_new
from cardume.kernels.cpu.jit import unchecked
from cardume.kernels.cpu.mating import Rates, breed_generation

MOST_CLUSTERS = 256  # A gene is one byte.

# Scores the genomes in some slots, given their squared errors. Lower is better.
Fitness = Callable[[np.ndarray, np.ndarray], np.ndarray]


def gene_pool(
    blocks: Blocks, count: int, size: int, children: int, graph: sparse.csr_array | None = None
) -> GenePool:
    """With a graph, mutation changes patches of neighbors instead of single genes."""
    slots, width = size + children + 1, padded(blocks.width, 8)
    rows, weights = (
        aligned((blocks.length, width), np.float64),
        blocks.weighted(np.ones(blocks.length)),
    )
    rows[:, : blocks.width] = blocks.table - blocks.frame[0][: blocks.width]
    return GenePool(
        rows=rows,
        weights=weights,
        lightest=float(weights[weights > 0].min()),
        total_squares=float(np.einsum("i,ij,ij->", weights, rows, rows)),
        genes=aligned((slots, padded(blocks.length, GENES)), np.uint8),
        sums=aligned((slots, count, width), np.float64),
        masses=np.zeros((slots, count)),
        shared=np.zeros((count + 1, count), np.int64),
        wheel=np.zeros(size),
        random=np.zeros(1, np.uint64),
        firsts=np.array([] if graph is None else graph.indptr, np.int64),
        neighbors=np.array([] if graph is None else graph.indices, np.int64),
        patch=np.zeros(blocks.length, np.int64),
    )


class LabelEncoding:
    """A steady-state algorithm: children join the population, and the worst of all then leave.

    A genome is known by its slot in the pool. One generation is one unit of work. With no
    `fitness`, the cost is the squared error, which breeding yields anyway.
    """

    def __init__(
        self, pool: GenePool, rates: Rates, fitness: Fitness | None, budget: Budget
    ) -> None:
        self.budget, self._pool, self._rates, self._fitness = budget, pool, rates, fitness
        self._slots = np.arange(len(pool.genes) - 1)  # The population, best first; then the rest.
        self._costs = np.full(len(self._slots), np.inf)
        self._breed = breed_generation

    def spawn(self, size: int, rng: np.random.Generator) -> Population:
        pool, slots = self._pool, self._slots[:size]
        length, count = len(pool.rows), pool.masses.shape[1]
        pool.genes[slots, :length] = rng.integers(count, size=(size, length), dtype=np.uint8)
        pool.random[0] = rng.integers(2**63)
        score_new(pool, slots, self._costs)
        return self._survivors(slice(size), size)

    def breed(self, population: Population, rng: np.random.Generator) -> Population:
        size = len(population.costs)
        self._breed(self._pool, self._rates, self._slots, self._costs)
        if self._breed is breed_generation:
            self._breed = unchecked(breed_generation)
        self.budget.charge(1)
        return self._survivors(slice(size, None), size)

    def labels(self, genome: int) -> np.ndarray:
        """Number the clusters without gaps, should the fitness have left any empty."""
        genes = self._pool.genes[genome, : len(self._pool.rows)]
        return np.unique(genes, return_inverse=True)[1].astype(np.int32)

    def _survivors(self, born: slice, size: int) -> Population:
        if self._fitness:
            self._costs[born] = self._fitness(self._slots[born], self._costs[born])
        order = self._costs.argsort(kind="stable")
        self._slots, self._costs = self._slots[order], self._costs[order]
        return Population(self._slots[:size], self._costs[:size])
