import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from cardume import GeneticKMeans, KMeans, datasets

both = pytest.mark.parametrize(
    "make", [KMeans, lambda k, **options: GeneticKMeans(k, effort="fast", **options)]
)


@both
@pytest.mark.parametrize("seed", range(3))
def test_equal_sizes_are_the_optimal_transport_to_their_centers(make, seed):
    X = np.random.default_rng(seed).lognormal(size=(240, 3))
    model = make(6, balance=0, random_state=seed).fit(X)
    costs = np.square(X[:, None] - model.cluster_centers_).sum(axis=2).repeat(40, axis=1)
    assert model.sizes_.tolist() == np.bincount(model.labels_).tolist() == [40] * 6
    assert model.inertia_ == pytest.approx(costs[linear_sum_assignment(costs)].sum(), rel=2e-6)


@settings(max_examples=60)
@given(st.integers(0, 10**6), st.integers(1, 12), st.sampled_from([0, 0.1, 0.5]))
def test_limits_that_some_partition_meets_are_met(seed, k, slack):
    """Also with ties, wild values and weights, and rows of unequal size."""
    rng = np.random.default_rng(seed)
    X = [rng.integers(2, size=(k * 25, 2)), rng.standard_cauchy((k * 25, 2)) ** 3][seed % 2]
    sizes = rng.integers(1, 6, len(X)) if seed % 3 else np.ones(len(X))
    weights = rng.choice([0, 1, 1000], len(X)) + (np.arange(len(X)) == 0) if seed % 5 == 0 else None
    totals = np.bincount(np.arange(len(X)) % k, sizes)
    low, high = totals.min() * (1 - slack), totals.max() * (1 + slack)
    model = KMeans(k, min_size=low, max_size=high, n_init=2, random_state=0)
    found = np.bincount(model.fit(X, sample_weight=weights, size=sizes).labels_, sizes, k)
    assert low <= found.min() and found.max() <= high
    errors = np.square(X - model.cluster_centers_[model.labels_]).sum(axis=1)
    assert model.inertia_ == pytest.approx(
        errors @ (np.ones(len(X)) if weights is None else weights), rel=1e-9, abs=1e-9
    )


@both
def test_limits_that_do_not_bind_leave_the_nearest_centers(make):
    X, _ = datasets.blobs()
    model = make(3, min_size=50, random_state=0).fit(X)
    assert model.sizes_.tolist() == [100] * 3 and (model.predict(X) == model.labels_).all()


def test_a_large_table_is_searched_on_a_sample_and_repeats_on_any_threads():
    rng = np.random.default_rng(0)
    X, people = rng.lognormal(size=(6000, 2)), rng.lognormal(size=6000)
    one, two = (
        GeneticKMeans(5, balance=0.001, effort="fast", random_state=0, n_jobs=jobs).fit(
            X, size=people
        )
        for jobs in (1, 2)
    )
    assert one.evidence_.sampled and one.labels_.tolist() == two.labels_.tolist()
    assert one.sizes_ == pytest.approx([people.sum() / 5] * 5, rel=0.001)


@both
def test_limits_hold_with_geography(make):
    X, _ = datasets.uneven()
    model = make(3, balance=0, geography=0.5, random_state=0).fit(X, coordinates=X[::-1])
    assert np.bincount(model.labels_).tolist() == [100] * 3


@both
def test_impossible_limits_are_errors(make):
    X = np.arange(10.0)[:, None]
    with pytest.raises(ValueError, match="3 clusters of at least 4 would need a total size of 12"):
        make(3, min_size=4).fit(X)
    with pytest.raises(ValueError, match=r"found no 2 clusters.*from 10 to 20"):
        make(2, min_size=15).fit(X[:3], size=[10, 10, 10])
