import naive
import numpy as np
import pytest
from sklearn.cluster import kmeans_plusplus
from tables import table

from cardume import KMeans
from cardume.algorithms.refining import refined
from cardume.algorithms.seeding import PlusPlus, draw, random_partition, random_rows
from cardume.algorithms.summary import summary
from cardume.blocks.assignment import Assignment
from cardume.blocks.memory import Blocks


def generators(count):
    return np.random.default_rng(0).spawn(count)


@pytest.mark.parametrize("rows", [1000, 8000], ids=["all rows", "pools"])
@pytest.mark.parametrize("kind", ["blobs", "heavy"])
def test_plus_plus_is_as_good_as_scikit_learns(kind, rows):
    X = table(kind, rows, 5, 0)
    blocks, seeding = Blocks(X), PlusPlus(Blocks(X), 30)
    ours = [blocks.errors(seeding(rng))[1].sum() for rng in generators(20)]
    theirs = [blocks.errors(kmeans_plusplus(X, 30, random_state=s)[0])[1].sum() for s in range(20)]
    assert np.mean(ours) < 1.02 * np.mean(theirs)


def test_pools_find_each_of_many_rare_rows_at_many_scales():
    X = np.r_[np.zeros((20_000, 1)), 10.0 ** np.arange(-20, 20)[:, None]]
    centers = PlusPlus(Blocks(X), 41)(np.random.default_rng(0))
    assert np.array_equal(np.sort(centers.ravel()), np.unique(X))


@pytest.mark.parametrize("rows", [100, 10_000])
@pytest.mark.parametrize(
    "start",
    [random_rows, random_partition, refined, lambda blocks, k, rng: PlusPlus(blocks, k)(rng)],
)
def test_no_start_uses_a_row_without_weight(start, rows):
    X = np.random.default_rng(0).random((rows, 2))
    X[::2] += 1000
    blocks = Blocks(X, np.arange(rows) % 2 * 3.0)
    for rng in generators(5):
        centers = start(blocks, 7, rng)
        assert centers.max() < 1 and len(np.unique(centers, axis=0)) == 7


def test_refined_starts_end_lower_than_random_ones():
    X = table("blobs", 3000, 6, 0)
    refined_ends, random_ends = (
        [KMeans(7, init=init, n_init=1, random_state=s).fit(X).inertia_ for s in range(30)]
        for init in ("refined", "random")
    )
    assert np.mean(refined_ends) < 0.9 * np.mean(random_ends)


def test_draws_estimate_sums_without_bias():
    shares, values = np.random.default_rng(1).lognormal(size=(2, 300))
    samples = [draw(shares, 40, rng) for rng in generators(3000)]
    estimates = [values[indices] @ factors for indices, factors in samples]
    assert np.mean(estimates) == pytest.approx(values.sum(), rel=0.02)


def test_a_summary_costs_what_the_table_does_under_other_centers():
    X = np.r_[table("blobs", 40_000, 4, 0), np.full((1, 4), 900.0)]
    weights = np.random.default_rng(0).integers(1, 4, len(X)).astype(float)
    blocks = Blocks(X, weights)
    sample = summary(blocks, Assignment(blocks, 9, 1).tally(X[:9]), 4000, generators(1)[0])
    expected = naive.squares(X, X[50:55]).min(axis=1) @ weights
    assert sample.length <= 4000
    assert sample.errors(X[50:55])[1] @ sample.weights == pytest.approx(expected, rel=0.03)
