import naive
import numpy as np
import pytest
from tables import KINDS, table

from cardume import KMeans


@pytest.mark.parametrize("kind", KINDS)
def test_online_kmeans_ends_with_every_row_at_its_nearest_mean(kind):
    X = table(kind, 500, 5, 0)
    model = KMeans(9, algorithm="online", n_init=1, random_state=0).fit(X)
    means = naive.means(X, model.labels_, model.cluster_centers_)
    assert model.converged_ and np.array_equal(model.labels_, naive.nearest(X, means))
    assert (np.diff(model.history_) <= 1e-9 * model.history_[:-1]).all()


def test_moving_centers_after_each_row_takes_fewer_passes_but_is_not_hartigan():
    X = table("noise", 2000, 20, 0)
    runs = {
        name: [KMeans(8, init=X[s : s + 8], algorithm=name).fit(X) for s in range(0, 80, 8)]
        for name in ("lloyd", "online")
    }
    assert sum(m.n_iter_ for m in runs["online"]) < sum(m.n_iter_ for m in runs["lloyd"])
    assert max(naive.best_single_move(X, m.labels_) for m in runs["online"]) > 1e-3


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_partial_fit_keeps_macqueens_running_means(dtype):
    X = table("blobs", 400, 3, 0, dtype)
    weights = np.random.default_rng(0).integers(3, size=400).astype(float)
    model = KMeans(11, random_state=0).partial_fit(X[:100], sample_weight=weights[:100])
    centers, masses = model.cluster_centers_.copy(), np.bincount(model.labels_, weights[:100])
    for row, weight in zip(X[100:], weights[100:], strict=True):
        (center,) = naive.nearest([row], centers)
        masses[center] += weight
        centers[center] += (row - centers[center]) * weight / masses[center]
    for batch in slice(100, 103), slice(103, 400):
        model.partial_fit(X[batch], sample_weight=weights[batch])
    np.testing.assert_allclose(model.cluster_centers_, centers, rtol=1e-12)
    assert np.array_equal(model.masses_, masses)
    assert np.array_equal(model.labels_, naive.nearest(X[103:], centers))
