import itertools

import numpy as np
import pytest

from cardume.metrics import confusion, disagreement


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
