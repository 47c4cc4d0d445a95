"""The genetic algorithm of Painho and Bação, as published."""

import warnings
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from cardume.algorithms.restarts import Progress, solution_at, solution_for
from cardume.blocks.memory import Blocks, read_only
from cardume.estimators.base import NearestCenter, report_spare_clusters
from cardume.estimators.located import ids_of
from cardume.estimators.validation import check_choice, check_count, check_generator, check_share
from cardume.evolution import fitness as fitnesses
from cardume.evolution.budget import Budget
from cardume.evolution.labels import MOST_CLUSTERS, Fitness, LabelEncoding, gene_pool
from cardume.evolution.loop import evolve
from cardume.kernels.cpu.genes import GenePool
from cardume.kernels.cpu.mating import Rates
lazy from cardume.geo.graph import as_graph

_PUBLISHED_GENERATIONS = 15000
_MOST_BYTES = 2**32
_FLAT = 1e-14
_GEOGRAPHY = 0.5


def most_rows(n_clusters: int) -> int:
    """Give the largest table on which the published number of generations converges."""
    # Measured by the benchmark `paper convergence`.
    return int(round(24_000 / max(n_clusters - 1, 1) ** 1.8 + 300, -2))


class GeneticClustering(NearestCenter):
    """Evolve one gene a row, which holds the row's cluster, under any fitness function.

    The defaults are the published ones. For the least sum of squares `GeneticKMeans` is far faster
    and better; use this class to minimize something else.

    Parameters
    ----------
    n_clusters : int, default=8
        At most 256.
    fitness : {"sse", "absolute", "determinant", "spatial"} or callable, default="sse"
        What to minimize: squared error; absolute error about the medians; the determinant of the
        scatter within clusters, as a share of the total's; a mix of squared error and neighbors
        that are split, for which `fit` needs a `graph`; or `fitness(X, labels)`.
    geography : float or None, default=None
        The neighbors' part in the spatial fitness, from 0 to 1. None is 0.5.
    batch : bool, default=False
        Call `fitness` once a generation, with labels of shape (n_genomes, n_samples), for an array
        of shape (n_genomes,).
    population_size : int, default=100
    replacement : float, default=0.5
        The children of a generation, as a share of the population.
    crossover : float, default=0.9
        The chance that two parents are crossed, gene by gene.
    mutation : float or "auto", default="auto"
        The chance that a gene is drawn anew. "auto" is the smaller of 0.01 and 7.5 / n_samples.
        Under the spatial fitness it mostly takes a neighbor's cluster, with a patch around it.
    generations : int, default=15000
        Unless you set it or `kmeans_step`, a table too large to converge in that many is refused.
    align : bool, default=False
        Rename one parent's clusters after the other's before crossover.
    kmeans_step : bool, default=False
        Give each row of each child to its nearest mean. A few hundred generations then suffice.
        Under the spatial fitness, the row's neighbors have their say in that too.
    random_state : int, Generator, RandomState or None, default=None
    n_jobs : int or None, default=None
        Threads for `predict` and the like. A generation is too short to share among threads.

    Attributes
    ----------
    labels_ : int32 array of shape (n_samples,)
        The best genome. Unlike `predict`, it need not give each row to its nearest center.
    cluster_centers_ : float64 array of shape (n_clusters, n_features)
        The clusters' means. Any that are empty come last, and repeat the first.
    inertia_ : float
        The weighted sum of squares about those means, whatever the fitness.
    fitness_ : float
    history_ : float64 array of shape (generations + 1,)
        The best fitness at the start, and after each generation.
    interrupted_ : bool
        Whether Ctrl-C cut the search short.

    References
    ----------
    Painho and Bação, Using genetic algorithms in clustering problems.

    Examples
    --------
    >>> def widest(X, labels):
    ...     return max(np.ptp(X[labels == cluster]) for cluster in set(labels))
    >>> model = GeneticClustering(2, fitness=widest, generations=20, random_state=0)
    >>> model.fit([[0], [1], [3], [10], [11]]).fitness_
    3.0
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        fitness: str | Callable[..., Any] = "sse",
        geography: float | None = None,
        batch: bool = False,
        population_size: int = 100,
        replacement: float = 0.5,
        crossover: float = 0.9,
        mutation: float | str = "auto",
        generations: int = _PUBLISHED_GENERATIONS,
        align: bool = False,
        kmeans_step: bool = False,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.fitness = fitness
        self.geography = geography
        self.batch = batch
        self.population_size = population_size
        self.replacement = replacement
        self.crossover = crossover
        self.mutation = mutation
        self.generations = generations
        self.align = align
        self.kmeans_step = kmeans_step
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(
        self,
        X: ArrayLike,
        y: Any = None,
        sample_weight: ArrayLike | None = None,
        *,
        graph: Any = None,
        progress: Progress | None = None,
    ) -> Self:
        """Cluster the rows of X, of shape (n_samples, n_features).

        `graph` serves the spatial fitness: a GeoDataFrame, a libpysal graph or a SciPy matrix.
        `progress(share_done, best_fitness)` is called at each generation, if given.
        """
        blocks, count = self._prepare(X, sample_weight)
        size = check_count("population_size", self.population_size, least=2)
        children = max(round(check_share("replacement", self.replacement) * size), 1)
        generations = check_count("generations", self.generations)
        self._check_size(blocks, count, size + children)
        rates, rng = self.rates_for(blocks.length), check_generator(self.random_state)
        graph = _checked_graph(graph, X, blocks.length) if self.fitness == "spatial" else None
        pool, budget = gene_pool(blocks, count, size, children, graph), Budget(generations, np.inf)
        fitness: Fitness | None
        if graph is None:
            fitness, charge = self._fitness(blocks, pool), 0.0
        else:
            geography = _GEOGRAPHY if self.geography is None else self.geography
            fitness, charge = fitnesses.spatial(pool, graph, check_share("geography", geography))
        encoding = LabelEncoding(pool, rates._replace(charge=charge), fitness, budget)
        population, history, is_interrupted = encoding.spawn(size, rng), [], False
        try:
            for population in evolve(encoding, population, rng, np.inf):  # noqa: B020
                history.append(population.costs[0])
                if progress:
                    progress(budget.used(), history[-1])
        except KeyboardInterrupt:
            is_interrupted = True
        self.fitness_ = self._checked_end(float(population.costs[0]))
        solution = solution_for(blocks, encoding.labels(population.genomes[0]), count)
        if self.fitness in ("sse", "absolute") and not solution.inertia:
            solution = solution_at(blocks, solution.centers)  # Reunite identical rows.
            report_spare_clusters(blocks, solution)
        elif self.fitness == "spatial" and (used := solution.labels.max() + 1) < count:
            message = (
                f"Only {used} of the {count} clusters have rows: more would cost more in split "
                "neighbors than they explain. Lower geography, or use Regions."
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        self._adopt(solution._replace(history=np.array(history), is_interrupted=is_interrupted))
        return self

    def _checked_end(self, fitness: float) -> float:
        if fitness == np.inf:
            raise ValueError(
                "fitness was infinite for every genome tried. Return a finite penalty that grows "
                "with the violation, so that the search can find its way to allowed labels."
            )
        if self.fitness == "determinant" and fitness < _FLAT:
            message = (
                "The clusters are flat in some direction, as when a column has only a few values. "
                "That alone makes the determinant zero, so the other columns had no say."
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        return fitness

    def _check_size(self, blocks: Blocks, count: int, genomes: int) -> None:
        if count > MOST_CLUSTERS:
            raise ValueError(
                f"n_clusters is {count}, but GeneticClustering holds at most {MOST_CLUSTERS}. "
                "Use GeneticKMeans."
            )
        # `is` tells the default from the same number given on purpose.
        is_default = self.generations is _PUBLISHED_GENERATIONS and not self.kmeans_step
        if is_default and blocks.length > most_rows(count):
            raise ValueError(
                f"With {count} clusters, {_PUBLISHED_GENERATIONS:,} generations converge on at "
                f"most {most_rows(count):,} rows, and the table has {blocks.length:,}. Use "
                "GeneticKMeans (the genetic method), or set the number of generations yourself."
            )
        if genomes * (blocks.length + 8 * count * (blocks.width + 8)) > _MOST_BYTES:
            raise ValueError("The population would take over 4 GB. Lower population_size.")

    def rates_for(self, length: int) -> Rates:
        """Give the operators' settings for a table of so many rows."""
        mutation = min(0.01, 7.5 / length) if self.mutation == "auto" else self.mutation
        chances = check_share("crossover", self.crossover), check_share("mutation", mutation)
        return Rates(*chances, bool(self.align), bool(self.kmeans_step))

    def _fitness(self, blocks: Blocks, pool: GenePool) -> Fitness | None:
        if self.geography:
            raise ValueError('geography is part of the spatial fitness. Set fitness="spatial".')
        if not callable(self.fitness):
            name = check_choice("fitness", self.fitness, [*fitnesses.NAMED, "spatial"])
            return fitnesses.NAMED[name](pool, blocks.width)
        if blocks.weights is not None:
            raise ValueError(
                "Your fitness function would not see sample_weight; weigh the rows inside it."
            )
        return fitnesses.from_callable(pool, read_only(blocks.table), self.fitness, self.batch)


def _checked_graph(graph: Any, X: Any, length: int) -> sparse.csr_array:
    if graph is None:
        raise ValueError(
            "The spatial fitness needs to know which rows are neighbors. Pass graph=: "
            "a GeoDataFrame, coordinates, a libpysal graph or a SciPy matrix."
        )
    neighbors, _ = as_graph(graph, length, ids_of(X))
    if not neighbors.nnz:
        raise ValueError(
            "graph has no pair of neighbors. For shapes that do not touch, pass "
            'cardume.neighbors(shapes, "delaunay").'
        )
    return neighbors
