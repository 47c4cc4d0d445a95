"""Short ways to prepare and search a table."""

import numpy as np
import polars as pl

from cardume.io.options import FileOptions
from cardume.workflow.options.columns import ColumnOptions
from cardume.workflow.options.groups import PlaceOptions, RunOptions, SearchOptions
from cardume.workflow.prepare.reading import prepare
from cardume.workflow.search.methods import make_estimator
from cardume.workflow.search.running import run_search


def prepared(source, **options):
    if isinstance(source, np.ndarray):
        source = {f"x{c}": column for c, column in enumerate(source.T)}
    if isinstance(source, dict):
        source = pl.DataFrame(source)
    return prepare(source, FileOptions(), ColumnOptions(**options), PlaceOptions(), {})


def searched(data, k, method="kmeans", **options):
    """The labels and the fitted estimator."""
    search = SearchOptions(method=method, **options)
    estimator = make_estimator(k, search, RunOptions())
    return run_search(estimator, data, search, None), estimator


def planted(length, width, k, blanks=0.0, seed=0):
    """Rows with a share of their values deleted, their groups, and the groups' centers."""
    rng = np.random.default_rng(seed)
    centers, groups = rng.normal(0, 4, (k, width)), rng.integers(0, k, length)
    X = centers[groups] + rng.normal(size=(length, width))
    X[rng.random(X.shape) < blanks] = np.nan
    return X, groups, centers
