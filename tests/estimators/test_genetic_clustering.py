import naive
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from tables import KINDS, table

from cardume import GeneticClustering
from cardume.blocks.memory import Blocks
from cardume.estimators.genetic_clustering import most_rows
from cardume.evolution.budget import Budget
from cardume.evolution.labels import LabelEncoding, gene_pool
from cardume.kernels.cpu.mating import Rates

X = table("blobs", 90, 3, 0)


def squared_error(X, labels, weights=None):
    return naive.sum_of_squares(X, labels, weights)


def absolute_error(X, labels, weights):
    X, labels = np.repeat(X, weights, axis=0), np.repeat(labels, weights)
    return sum(
        np.abs(X[labels == c] - np.median(X[labels == c], axis=0)).sum() for c in set(labels)
    )


def determinant(X, labels, weights):
    def scatter(groups):
        offsets = X - naive.means(X, groups, np.zeros((9, X.shape[1])), weights)[groups]
        return np.linalg.det(offsets.T * weights @ offsets)

    return scatter(labels) / scatter(labels * 0)


@pytest.mark.parametrize("count", [2, 6])
@pytest.mark.parametrize(
    "options", [{}, {"align": True, "replacement": 0.33}, {"kmeans_step": True}]
)
@pytest.mark.parametrize(
    ("name", "definition"),
    [("sse", squared_error), ("absolute", absolute_error), ("determinant", determinant)],
)
def test_each_named_fitness_is_what_its_definition_gives(name, definition, options, count):
    weights = np.random.default_rng(0).integers(4, size=len(X))
    model = GeneticClustering(count, fitness=name, generations=60, random_state=0, **options)
    model.fit(X, sample_weight=weights)
    assert model.fitness_ == pytest.approx(definition(X, model.labels_, weights))
    assert model.inertia_ == pytest.approx(squared_error(X, model.labels_, weights))
    assert len(model.history_) == 61 and (np.diff(model.history_) <= 0).all()
    assert model.history_[-1] < model.history_[0]


@pytest.mark.parametrize("kind", KINDS)
def test_a_small_table_ends_where_no_single_gene_can_do_better(kind):
    rows = table(kind, 40, 3, 0)
    model = GeneticClustering(3, generations=400, random_state=0).fit(rows)
    assert model.fitness_ == pytest.approx(squared_error(rows, model.labels_), rel=1e-6, abs=0)
    assert naive.best_single_move(rows, model.labels_) <= 1e-6 * model.fitness_


def test_a_callable_in_either_form_takes_the_same_path():
    def batch(X, population):
        return [squared_error(X, labels) - 1e4 for labels in population]

    options = {"n_clusters": 3, "generations": 15, "random_state": 0}
    one = GeneticClustering(fitness=squared_error, **options).fit(X)
    many = GeneticClustering(fitness=batch, batch=True, **options).fit(X)
    assert np.array_equal(one.labels_, many.labels_)
    assert one.fitness_ == squared_error(X, one.labels_) == pytest.approx(many.fitness_ + 1e4)


def test_infinity_forbids_a_genome():
    def apart(X, labels):
        return np.inf if labels[0] == labels[1] else labels.sum()

    model = GeneticClustering(4, fitness=apart, generations=300, random_state=0).fit(X[:20])
    assert model.fitness_ == 1 and sorted(set(model.labels_)) == [0, 1]
    assert model.predict(X).max() == 1


def children_of(parents, rates):
    """Breed 4,000 children from the given genomes, which have equal costs."""
    pool = gene_pool(Blocks(np.zeros((parents.shape[1], 1))), 4, len(parents), 4000)
    encoding = LabelEncoding(pool, rates, None, Budget(1, np.inf))
    population = encoding.spawn(len(parents), np.random.default_rng(0))
    pool.genes[population.genomes, : parents.shape[1]] = parents
    encoding.breed(population, None)
    return pool.genes[len(parents) : -1, : parents.shape[1]]


def test_mutation_redraws_each_gene_at_its_rate():
    children = children_of(np.zeros((2, 500)), Rates(0.0, 0.02, False, False))
    assert (children != 0).mean() == pytest.approx(0.02 * 3 / 4, rel=0.05)
    assert (children[:, [0, -1]] != 0).any(axis=0).all()


def test_uniform_crossover_makes_complementary_twins():
    children = children_of(np.repeat([[0], [1]], 500, axis=1), Rates(0.9, 0.0, False, False))
    mixed = children[children.min(axis=1) < children.max(axis=1)]
    assert len(mixed) / 4000 == pytest.approx(0.9 / 2, abs=0.03)
    assert (mixed[::2] + mixed[1::2] == 1).all()
    assert np.abs(mixed.mean(axis=1) - 0.5).max() < 0.1


def test_aligned_parents_of_one_partition_breed_true():
    labels = np.arange(500) % 4
    children = children_of(np.array([labels, 3 - labels]), Rates(1.0, 0.0, True, False))
    assert all(naive.same_partition(child, labels) for child in children)


def test_a_table_too_large_to_converge_is_refused_unless_generations_are_set():
    big = table("noise", most_rows(5) + 1, 2, 0)
    with pytest.raises(ValueError, match="GeneticKMeans"):
        GeneticClustering(5).fit(big)
    with pytest.raises(ValueError, match="GeneticKMeans"):
        clone(GeneticClustering(5)).fit(big)
    assert len(GeneticClustering(5, generations=15000).fit(big).history_) == 15001


def test_an_end_that_means_nothing_is_not_passed_off_as_a_result():
    with pytest.raises(ValueError, match="finite penalty"):
        GeneticClustering(3, fitness=lambda *_: np.inf, generations=2).fit(X)
    model = GeneticClustering(2, fitness="determinant", generations=500, random_state=0)
    with pytest.raises(ValueError, match="zero for any 2 clusters of 10 rows"):
        model.fit(table("blobs", 10, 20, 0))
    with pytest.warns(ConvergenceWarning, match="flat"):
        model.fit(np.c_[table("noise", 12, 1, 0), np.arange(12) % 2])


def test_identical_rows_stay_together_when_there_are_clusters_to_spare():
    with pytest.warns(ConvergenceWarning, match="only 2 distinct rows"):
        model = GeneticClustering(3, generations=300, random_state=0).fit(np.repeat(X[:2], 10, 0))
    assert naive.same_partition(model.labels_, np.repeat([0, 1], 10))
