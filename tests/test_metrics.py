import itertools

import numpy as np
import pytest
from scipy import sparse

from cardume.metrics import confusion, disagreement, neighbor_agreement, variance_explained


@pytest.mark.parametrize("seed", range(5))
def test_disagreement_is_the_least_over_all_renamings(seed):
    labels, others = np.random.default_rng(seed).integers(4, size=(2, 40))
    shares = [
        (np.array(names)[labels] != others).mean() for names in itertools.permutations(range(4))
    ]
    assert disagreement(labels, others) == pytest.approx(min(shares))


def test_the_matching_is_the_best_overall_not_each_class_s_favorite():
    table = confusion(list("aaaaabbb"), [7, 7, 7, 4, 4, 7, 7, 7])
    assert table.counts.tolist() == [[2, 3], [0, 3]] and table.clusters.tolist() == [4, 7]
    assert table.misclassified == 3


def test_clusters_left_over_come_last_and_their_rows_are_misclassified():
    table = confusion(list("aaabb"), [0, 2, 2, 1, 1])
    assert table.clusters.tolist() == [2, 1, 0] and table.misclassified == 1


def test_a_class_left_over_is_misclassified():
    table = confusion(list("abbcc"), [0, 0, 0, 1, 1])
    assert table.misclassified == 1
    assert table.is_match(1, 0) and table.is_match(2, 1) and not table.is_match(0, 0)


def test_labels_of_different_rows_are_refused():
    with pytest.raises(ValueError, match="same rows"):
        disagreement([0, 1], [0, 1, 1])


@pytest.mark.parametrize("seed", range(3))
def test_variance_explained_is_what_the_clusters_means_remove(seed):
    rng = np.random.default_rng(seed)
    X, labels, weights = rng.normal(size=(40, 3)), rng.choice(list("abc"), 40), rng.choice(3, 40)
    rows, names = X.repeat(weights, axis=0), labels.repeat(weights)
    within = sum(rows[names == name].var(axis=0).sum() * (names == name).mean() for name in "abc")
    expected = 1 - within / rows.var(axis=0).sum()
    assert variance_explained(X + 1e6, labels, weights) == pytest.approx(expected)
    assert variance_explained(np.full((40, 2), 0.1), labels, weights) == 1


def test_each_pair_of_neighbors_counts_once():
    """Two pairs, one listed both ways; a row's own entry and a stored zero are no pairs."""
    graph = sparse.csr_array(([0.5, -0.5, 3, 1, 0], ([0, 1, 2, 3, 0], [1, 0, 1, 3, 3])))
    assert neighbor_agreement(["a", "a", "b", "b"], graph) == 0.5
    assert np.isnan(neighbor_agreement([0, 1], sparse.eye_array(2)))
    with pytest.raises(ValueError, match="each of the 4 rows"):
        neighbor_agreement([0, 1], graph)
