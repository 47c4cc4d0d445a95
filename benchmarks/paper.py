"""The paper's two methods beside their peers, on one thread."""

from functools import partial

import numpy as np
import polars as pl
import pygad
from cases import SHARED, gaussians
from minisom import MiniSom
from timing import header, main, race, row, timed
from xpysom import XPySom

from cardume import SOM, GeneticClustering, KMeans
from cardume.estimators.genetic_clustering import most_rows

PYGAD_GENERATIONS = 300
ONLINE_STEPS = 200_000


def genetic():
    """the published settings on 750 x 16; PyGAD's time is scaled up from 300 generations"""
    X, k = gaussians(750, 16, 5, 1), 5
    total = np.square(X).sum()

    def fitness(_, genomes, __):  # In batch form, as is fastest; higher is better.
        members = (genomes[:, None, :] == np.arange(k)[:, None]).astype(np.float64)
        between = np.square(members @ X).sum(axis=2) / members.sum(axis=2).clip(1)
        return 1 / (total - between.sum(axis=1))

    def run_pygad():
        genes = {"num_genes": len(X), "gene_type": int, "init_range_low": 0, "init_range_high": k}
        mutation = {"random_mutation_min_val": 0, "random_mutation_max_val": k}
        pygad.GA(
            num_generations=PYGAD_GENERATIONS,
            sol_per_pop=100,
            num_parents_mating=50,
            keep_elitism=50,
            parent_selection_type="rws",
            crossover_type="uniform",
            crossover_probability=0.9,
            mutation_probability=0.01,
            mutation_by_replacement=True,
            fitness_func=fitness,
            fitness_batch_size=100,
            suppress_warnings=True,
            **genes,
            **mutation,
        ).run()

    ours, theirs = race([partial(GeneticClustering(k).fit, X), run_pygad], 1)
    theirs *= 15000 / PYGAD_GENERATIONS
    header("Ours, s", "PyGAD, s", "Ratio")
    row(f"{ours:.2f}", f"{theirs:.0f}", f"{theirs / ours:.0f}")


def convergence():
    """what k-means can still take off the result of 15,000 generations, median of three tables"""

    def excess(rows, k, seed):
        X = gaussians(rows, 16, k, 0.8, seed)
        found = GeneticClustering(k, generations=15001, random_state=seed).fit(X)
        return found.inertia_ / KMeans(k, init=found.cluster_centers_).fit(X).inertia_ - 1

    header("k", "Limit, rows", "At half of it", "At the limit", "At twice it")
    for k in 2, 3, 5, 8, 12, 30:
        sizes = (int(most_rows(k) * share) for share in (0.5, 1, 2))
        cells = (np.median([excess(rows, k, seed) for seed in range(3)]) for rows in sizes)
        row(k, f"{most_rows(k):,}", *(f"{cell:z.1%}" for cell in cells))


def som():
    """a 20 x 20 map of 20,000 English areas by 16 indicators"""
    areas = pl.read_parquet(SHARED / "regions" / "england_indicators.parquet").head(20_000)
    X = areas.select(pl.selectors.numeric()).to_numpy(order="c")
    X = (X - X.mean(axis=0)) / X.std(axis=0, ddof=1)

    def ours(**options):
        return SOM((20, 20), random_state=0, n_jobs=1, **options).fit(X).codebook_

    def xpysom():
        model = XPySom(20, 20, 16, random_seed=0, xp=np)
        model.train(X, 10)
        return model.get_weights()

    def minisom():
        decay = {
            "decay_function": "linear_decay_to_zero",
            "sigma_decay_function": "linear_decay_to_one",
        }
        model = MiniSom(20, 20, 16, sigma=5, random_seed=0, **decay)
        model.train(X, ONLINE_STEPS, random_order=True)
        return model.get_weights()

    header("Map", "Quantization error", "Topographic error", "Seconds", "Ratio")
    online = partial(ours, algorithm="online", epochs=ONLINE_STEPS / len(X))
    judge = SOM((20, 20), epochs=1).fit(X)
    for calls, repeats in (
        ({"Ours, batch": ours, "xpysom": xpysom}, 5),
        ({"Ours, online": online, "MiniSom": minisom}, 1),
    ):
        seconds = race(calls.values(), 1, repeats)
        for (name, call), taken in zip(calls.items(), seconds, strict=True):
            judge.codebook_ = timed(call, 1)[1]
            errors = f"{judge.quantization_error(X):.3f}", f"{judge.topographic_error(X):.3f}"
            row(name, *errors, f"{taken:.3f}", f"{taken / seconds[0]:.1f}")


if __name__ == "__main__":
    warm = gaussians(99, 3, 3, 1)
    for model in GeneticClustering(generations=2), SOM(algorithm="online"), KMeans():
        model.fit(warm)
    main(genetic, convergence, som)
