import numpy as np
import polars as pl
import pytest

from cardume.workflow.arithmetic.profiles import largest_first, profile


@pytest.mark.parametrize("seed", range(5))
def test_numbers_depend_on_the_partition_alone(seed):
    rng = np.random.default_rng(seed)
    labels = rng.integers(0, 6, 15)
    numbered = largest_first(labels)
    assert (np.diff(np.bincount(numbered)) <= 0).all()
    assert (largest_first(rng.permutation(6)[labels]) == numbered).all()
    assert len(set(zip(labels, numbered, strict=True))) == len(set(labels)) == numbered.max() + 1


def test_profiles_match_the_definitions_far_from_the_origin():
    rng = np.random.default_rng(0)
    X, labels, spread = rng.normal(size=(90, 2)), np.arange(90) % 3, np.array([2.0, 0.5])
    found = profile(pl.DataFrame(X + 1.7e9, orient="row"), spread, labels)
    centers = np.array([X[labels == c].mean(0) for c in range(3)])
    within = (((X - centers[labels]) / spread) ** 2).sum()
    np.testing.assert_allclose(found.centers - 1.7e9, centers, atol=1e-6)
    assert found.inertia == pytest.approx(within)
    total = (((X - X.mean(0)) / spread) ** 2).sum()
    assert found.variance_explained == pytest.approx(1 - within / total, abs=1e-6)
