"""Give an estimator the rows, places, neighbors and sizes that it needs."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cardume.algorithms.restarts import Progress
from cardume.estimators.genetic_kmeans import GeneticKMeans
from cardume.metrics import neighbor_agreement
from cardume.workflow.blanks import filled_from_neighbors, known_shares
from cardume.workflow.columns import checked
from cardume.workflow.options import RunOptions, SearchOptions
from cardume.workflow.prepare import Prepared
from cardume.workflow.profiles import largest_first
from cardume.workflow.roles import Role
from cardume.workflow.search import geographic_option

MOST_ROWS_UNASKED = 50_000  # Beyond these, finding neighbors would delay a fit that needs none.


class Baseline(NamedTuple):
    """A quick search for as many clusters, with no regard for geography."""

    variance_explained: float
    neighbor_agreement: float | None


def fit_arguments(data: Prepared, search: SearchOptions) -> dict[str, Any]:
    """What the method's `fit` takes."""
    if search.method == "regions":
        place = {"graph": data.graph, "coordinates": data.places, "size": row_sizes(data)}
        return _complete_rows(data) | place
    if search.fitness == "spatial":
        if not data.graph.nnz:
            raise ValueError("No two shapes touch, so none are neighbors. Use --neighbors nearest.")
        return {"X": data.rows, "graph": data.graph}
    return {"X": data.rows} | ({"coordinates": data.places} if geographic_option(search) else {})


def run_search(
    estimator: Any, data: Prepared, search: SearchOptions, progress: Progress | None
) -> NDArray[np.int64]:
    """Fit, and number the clusters from 0, largest first."""
    arguments = fit_arguments(data, search)
    with data.in_users_words():
        estimator.fit(**arguments, progress=progress)
    return largest_first(estimator.labels_)


def row_sizes(data: Prepared) -> NDArray[np.float64] | None:
    if (name := data.named.get(Role.SIZE)) is None:
        return None
    table = data.source.table
    sizes = checked(table, name, "--size")
    if len(rows := (sizes < 0).arg_true()):
        raise ValueError(
            f"Column {name!r} has {sizes[rows[0]]:g} in {table.locate(rows[0])}, but a size "
            "cannot be negative. Correct it, or choose another column with --size."
        )
    return sizes.to_numpy()[data.kept]


def shows_neighbors(data: Prepared) -> bool:
    """Whether to judge by neighbors a result that had no need of them."""
    if not data.has_graph or (len(data.rows) > MOST_ROWS_UNASKED and data.neighbors is None):
        return False
    try:
        return data.graph.nnz > 0
    except ValueError as error:
        if data.neighbors is not None:
            raise
        warnings.warn(f"Neighbors were not found. {error}", stacklevel=2)
        return False


def agreement(labels: NDArray[np.int64], data: Prepared) -> float | None:
    """The share of neighbor pairs within one cluster, or None if there are no pairs."""
    return neighbor_agreement(labels, data.graph) if data.graph.nnz else None


def find_baseline(data: Prepared, k: int, run: RunOptions) -> Baseline | None:
    """None after Ctrl-C, which should not cost the result already found."""
    search = GeneticKMeans(k, effort="fast", random_state=run.seed, n_jobs=run.jobs)
    try:
        with warnings.catch_warnings(action="ignore"):  # They would pass for the main search's.
            labels = largest_first(search.fit(**_complete_rows(data)).labels_)
    except KeyboardInterrupt:
        return None
    if search.interrupted_:
        return None
    return Baseline(data.profile(labels).variance_explained, agreement(labels, data))


def _complete_rows(data: Prepared) -> dict[str, Any]:
    shares = known_shares(data.rows)
    rows = data.rows if shares is None else filled_from_neighbors(data.rows, data.graph)
    return {"X": rows, "sample_weight": shares}
