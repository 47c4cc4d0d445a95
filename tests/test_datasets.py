"""The generators, and that what the paper and the lesson predict holds on them."""

import numpy as np
import pytest

from cardume import GeneticClustering, GeneticKMeans, KMeans, datasets
from cardume.metrics import confusion, misclassified

GENERATORS = [
    datasets.paper,
    datasets.blobs,
    datasets.stretched,
    datasets.uneven,
    datasets.no_groups,
]


def best(X, k):
    return GeneticKMeans(k, random_state=0).fit(X)


def sum_of_squares(X, labels):
    return sum(X[labels == each].var(axis=0).sum() * (labels == each).sum() for each in set(labels))


@pytest.mark.parametrize("generate", GENERATORS)
def test_a_seed_fixes_the_table(generate):
    (X, truth), (same, _), (other, _) = generate(), generate(), generate(random_state=1)
    assert X.dtype == np.float64 and truth.shape == (len(X),)
    assert (same == X).all() and (other != X).any()


def test_the_papers_table_has_its_shape_scale_and_noise():
    X, truth = datasets.paper(1)
    assert X.shape == (750, 16) and np.unique(X).tolist() == [1, 2, 3, 4, 5, 6, 7]
    assert (truth == np.arange(750) // 150).all()
    assert (X - datasets.PAPER_CENTROIDS[truth]).std() == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize(("error", "fewest", "most"), [(1, 0, 5), (1.5, 8, 30), (2, 35, 80)])
def test_errors_are_of_the_papers_order_and_between_classes_three_and_five(error, fewest, most):
    X, truth = datasets.paper(error)
    table = confusion(truth, best(X, 5).labels_)
    assert fewest <= table.misclassified <= most
    assert table.counts[2, 4] + table.counts[4, 2] >= table.misclassified / 2


@pytest.mark.parametrize("options", [{"error": -1}, {"error": np.nan}, {"class_size": 1.5}])
def test_bad_arguments_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        datasets.paper(**options)


def test_most_random_starts_find_the_blobs_and_some_put_two_centers_in_one():
    X, truth = datasets.blobs()
    runs = [KMeans(3, init="random", n_init=1, random_state=seed).fit(X) for seed in range(40)]
    failed = [run for run in runs if misclassified(truth, run.labels_)]
    assert 0 < len(failed) < 20
    for run in failed:
        assert (confusion(truth, run.labels_).counts > 0).sum(axis=1).max() == 2


def test_the_stripes_are_cut_into_left_and_right_at_a_lower_inertia():
    X, truth = datasets.stretched()
    model = best(X, 2)
    assert misclassified(X[:, 0] > model.cluster_centers_[:, 0].mean(), model.labels_) <= 6
    assert misclassified(truth, model.labels_) > 120
    assert model.inertia_ < sum_of_squares(X, truth)


def test_the_determinant_criterion_separates_the_stripes():
    X, truth = datasets.stretched()
    model = GeneticClustering(2, fitness="determinant", random_state=0).fit(X)
    assert misclassified(truth, model.labels_) == 0


def test_the_wide_group_is_carved_up_and_the_small_ones_merged():
    X, truth = datasets.uneven()
    labels = best(X, 3).labels_
    assert (np.bincount(labels[truth == 0]) > 80).sum() == 2
    assert len(set(labels[truth > 0])) == 1


def test_data_without_groups_still_gets_k_regions():
    X, truth = datasets.no_groups()
    assert not truth.any() and np.bincount(best(X, 4).labels_).min() > 50
