import itertools

import numpy as np
import pytest

from cardume.metrics import disagreement


@pytest.mark.parametrize("seed", range(5))
def test_disagreement_is_the_least_over_all_renamings(seed):
    labels, others = np.random.default_rng(seed).integers(4, size=(2, 40))
    shares = [
        (np.array(names)[labels] != others).mean() for names in itertools.permutations(range(4))
    ]
    assert disagreement(labels, others) == pytest.approx(min(shares))


def test_labels_of_different_rows_are_refused():
    with pytest.raises(ValueError, match="same rows"):
        disagreement([0, 1], [0, 1, 1])
