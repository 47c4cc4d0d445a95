import numpy as np
from naive import sum_of_squares
from tables import table

from cardume.blocks.memory import Blocks
from cardume.evolution.budget import Budget
from cardume.evolution.centers import CenterEncoding
from cardume.evolution.loop import Population, evolve


class Countdown:
    """Each generation costs one unit of work, and gains one down to a floor."""

    def __init__(self, work, floor):
        self.budget, self.floor = Budget(work, np.inf), floor

    def breed(self, population, rng):
        self.budget.charge(1)
        return population._replace(costs=np.maximum(population.costs - 1, self.floor))


def best_costs(encoding, patience):
    first = Population(np.zeros(1), np.array([10.0]))
    return [population.costs[0] for population in evolve(encoding, first, None, patience)]


def test_the_loop_ends_after_generations_without_gain():
    assert best_costs(Countdown(work=99, floor=8), patience=3) == [10, 9, 8, 8, 8, 8]


def test_the_loop_ends_with_its_budget():
    assert best_costs(Countdown(work=2, floor=1), patience=3) == [10, 9, 8]


def test_clones_are_dropped_and_the_rest_ranked():
    kept = Population(np.arange(4), np.array([3, 1, 3 + 1e-14, 2])).without_clones()
    assert kept.genomes.tolist() == [1, 3, 0]


def test_a_part_charges_the_whole():
    whole = Budget(100, np.inf)
    with whole.part(0.5) as part:
        part.charge(50)
        assert part.is_spent() and whole.used() == 0.5


def test_every_genome_has_all_its_clusters_and_its_true_cost():
    X, rng = table("blobs", 500, 6, 0), np.random.default_rng(0)
    encoding = CenterEncoding(Blocks(X), 25, Budget(np.inf, np.inf))
    bests = []
    for population in evolve(encoding, encoding.spawn(6, rng), rng, 3):
        bests.append(population.costs[0])
        for genome, cost in zip(*population, strict=True):
            assert len(set(encoding.labels(genome))) == 25
            np.testing.assert_allclose(cost, sum_of_squares(X, encoding.labels(genome)), rtol=1e-12)
    assert bests == sorted(bests, reverse=True) and bests[-1] < 0.99 * bests[0]
