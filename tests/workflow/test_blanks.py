import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_array

from cardume.workflow.blanks import filled_from_neighbors, known_shares
from cardume.workflow.profiles import profile
from cardume.workflow.scaling import fit_scaling


def test_blanks_take_their_neighbors_values_and_an_island_the_overall_mean():
    rows = np.array([[1, 2], [np.nan, 4], [np.nan, np.nan], [np.nan, 8], [7, 6], [np.nan, np.nan]])
    chain = np.diag([1, 1, 1, 1, 0], 1)
    filled = filled_from_neighbors(rows, csr_array(chain + chain.T, dtype=bool))
    assert filled.tolist() == [[1, 2], [1, 4], [4, 6], [7, 8], [7, 6], [4, 5]]
    assert known_shares(rows).tolist() == [1, 0.5, 0, 0.5, 1, 0]


@pytest.mark.filterwarnings("ignore:Mean of empty slice")
def test_scaling_and_profiles_use_known_values_only():
    rng = np.random.default_rng(0)
    X, labels = rng.normal(5, 2, (60, 3)), np.arange(60) % 3
    X[rng.random(X.shape) < 0.2] = X[labels == 0, 1] = np.nan
    values = pl.DataFrame(X, orient="row").fill_nan(None)
    scaling = fit_scaling(values, "zscore")
    np.testing.assert_allclose(scaling.apply(values), (X - np.nanmean(X, 0)) / np.nanstd(X, 0))
    found = profile(values, scaling.spread, labels)
    centers = np.array([np.nanmean(X[labels == c], 0) for c in range(3)])
    np.testing.assert_allclose(found.centers, centers)
    np.testing.assert_allclose(found.deviations, np.nanstd(X, 0))
    assert found.inertia == pytest.approx(np.nansum(((X - centers[labels]) / scaling.spread) ** 2))
