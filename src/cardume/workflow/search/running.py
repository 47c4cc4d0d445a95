"""Give an estimator the rows, places, neighbors and sizes that it needs."""

import warnings
from typing import Any, NamedTuple

import numpy as np

from cardume.algorithms.restarts import Progress
from cardume.estimators.genetic_kmeans import GeneticKMeans
from cardume.metrics import neighbor_agreement
from cardume.workflow.arithmetic.arrays import Floats, Labels
from cardume.workflow.arithmetic.blanks import (
    filled_from_neighbors,
    known_shares,
    nearest_by_known,
    settle,
)
from cardume.workflow.arithmetic.profiles import largest_first
from cardume.workflow.columns.cells import checked_amounts
from cardume.workflow.columns.roles import Role
from cardume.workflow.options.groups import RunOptions, SearchOptions
from cardume.workflow.options.spelling import for_caller
from cardume.workflow.prepare.rows import Prepared
from cardume.workflow.search import remote
from cardume.workflow.search.methods import geographic_option

MOST_ROWS_UNASKED = 50_000  # Beyond these, finding neighbors would delay a fit that needs none.


class Baseline(NamedTuple):
    """A quick search for as many clusters, with no regard for geography."""

    variance_explained: float
    neighbor_agreement: float | None


def fit_arguments(data: Prepared, search: SearchOptions) -> dict[str, Any]:
    """What the method's `fit` takes, with estimates in place of blanks."""
    if search.method == "regions":
        place = {"graph": data.graph, "coordinates": data.places, "size": row_sizes(data)}
        return _complete_rows(data) | place
    arguments = {"X": data.filled_rows(), "sample_weight": data.weights}
    if search.fitness == "spatial":
        if not data.graph.nnz:
            raise ValueError("No two shapes touch, so none are neighbors. Use --neighbors nearest.")
        return arguments | {"graph": data.graph}
    return arguments | ({"coordinates": data.places} if geographic_option(search) else {})


def run_search(
    estimator: Any,
    data: Prepared,
    search: SearchOptions,
    progress: Progress | None,
    client: Any = None,
) -> Labels:
    """Fit, here or on a Dask client's workers, and number the clusters from 0, largest first."""
    arguments = fit_arguments(data, search)
    if _has_limits(estimator):
        arguments["size"] = row_sizes(data)
    if client:
        arguments["X"] = remote.sent(client, remote.cut(client, arguments["X"]))
    with data.in_users_words():
        estimator.fit(**arguments, progress=progress)
    for name in {"labels_", "units_"} & vars(estimator).keys() if client else ():
        setattr(estimator, name, np.asarray(getattr(estimator, name)))
    del arguments  # It may hold a second copy of the rows.
    place_blanks(estimator, data, search)
    return largest_first(estimator.labels_)


def fit_aside(estimator: Any, X: Floats, sample_weight: Floats | None) -> Any:
    """Fit for the sake of a check. Half a search is of no use to that, so Ctrl-C is passed on."""
    with warnings.catch_warnings(action="ignore"):  # They would pass for the main search's.
        estimator.fit(X, sample_weight=sample_weight)
    if estimator.interrupted_:
        raise KeyboardInterrupt
    return estimator


def place_blanks(estimator: Any, data: Prepared, search: SearchOptions) -> None:
    """Where clusters are nearest-center, take the estimates of blanks back out of the result."""
    is_free = not (geographic_option(search) or _has_limits(estimator))
    if not (data.has_blanks.any() and is_free) or search.method == "paper-ga":
        return
    if search.method == "som":
        codebook = estimator.codebook_.reshape(-1, data.rows.shape[1])
        estimator.units_ = nearest_by_known(data.rows, codebook)[0]
        estimator.labels_ = estimator.unit_labels_.ravel()[estimator.units_]
        return
    centers, estimator.labels_, squares = settle(
        data.rows, estimator.cluster_centers_, data.weights
    )
    estimator.cluster_centers_ = centers
    estimator.inertia_ = float(squares.sum() if data.weights is None else squares @ data.weights)


def row_sizes(data: Prepared) -> Floats | None:
    name = data.named.get(Role.SIZE)
    return None if name is None else checked_amounts(data.source.table, name, "--size")[data.kept]


def shows_neighbors(data: Prepared) -> bool:
    """Whether to judge by neighbors a result that had no need of them."""
    if not data.has_graph or (len(data.rows) > MOST_ROWS_UNASKED and data.neighbors is None):
        return False
    try:
        return data.graph.nnz > 0
    except ValueError as error:
        if data.neighbors is not None:
            raise
        warnings.warn(for_caller(f"Neighbors were not found. {error}"), stacklevel=2)
        return False


def agreement(labels: Labels, data: Prepared) -> float | None:
    """The share of neighbor pairs within one cluster, or None if there are no pairs."""
    return neighbor_agreement(labels, data.graph) if data.graph.nnz else None


def find_baseline(data: Prepared, k: int, run: RunOptions) -> Baseline | None:
    """None after Ctrl-C, which should not cost the result already found."""
    search = GeneticKMeans(k, effort="fast", random_state=run.seed, n_jobs=run.jobs)
    try:
        labels = largest_first(fit_aside(search, **_complete_rows(data)).labels_)
    except KeyboardInterrupt:
        return None
    return Baseline(data.profile(labels).variance_explained, agreement(labels, data))


def _has_limits(estimator: Any) -> bool:
    names = "min_size", "max_size", "balance"
    return any(getattr(estimator, name, None) is not None for name in names)


def _complete_rows(data: Prepared) -> dict[str, Any]:
    if (shares := known_shares(data.rows)) is None:
        return {"X": data.rows, "sample_weight": data.weights}
    weights = shares if data.weights is None else shares * data.weights
    return {"X": filled_from_neighbors(data.rows, data.graph), "sample_weight": weights}
