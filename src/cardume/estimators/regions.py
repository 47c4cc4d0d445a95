"""Connected regions of least squared error."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from cardume.algorithms.regions.territory import Territory
from cardume.algorithms.restarts import Progress, solution_for
from cardume.estimators.base import Clusterer
from cardume.estimators.demands import check_limits, check_met, check_sizes, possible_counts
from cardume.estimators.located import ids_of
from cardume.estimators.resuming import resume
from cardume.estimators.validation import (
    check_amount,
    check_choice,
    check_deadline,
    check_rows,
)
from cardume.evolution.optimum import EFFORTS
from cardume.evolution.regional import RegionSearch
lazy from cardume.geo.graph import as_graph
lazy from cardume.geo.islands import Link, ferries, linked
lazy from cardume.geo.places import as_places

_USUAL_NEIGHBORS, _USUAL_AREAS = 6, 400
_FERRIES = " Ferry links give islands few neighbors; neighbors='delaunay' gives them more."


class Regions(Clusterer):
    """Cut a map into connected regions, each as uniform as can be.

    Parameters
    ----------
    n_clusters : int or None, default=8
        None asks for as many regions as `min_size` allows (max-p).
    compactness : float or "auto", default="auto"
        The charge for each pair of neighbors that a border cuts, as a share of the columns' summed
        variance. 0 seeks the least squared error alone, which gives interlaced tentacles. "auto" is
        usually 0.1 to 0.4, and more where regions are few and large.
    min_size, max_size : float or None, default=None
        Limits on each region's number of areas, or on its sum of the `size` given to `fit`.
    balance : float or None, default=None
        Keep every region's size within this share of the mean: 0.1 is 10% either way.
    neighbors : {"auto", "queen", "rook", "nearest", "delaunay"}, default="auto"
        How to find neighbors among geometries: by default queen for polygons, Delaunay for points.
    islands : {"link", "separate"}, default="link"
        Link each separate piece of the map to the nearest other, if shapes or coordinates are
        known; or let no region span two pieces.
    effort : {"fast", "normal", "thorough"}, default="normal"
        An amount of work, not of time, so that a seed fixes the result.
    time_limit : float or None, default=None
        Seconds. It replaces `effort`: search until then, and return the best found.
    checkpoint : path or None, default=None
        A file in which the search keeps its state. The same call goes on from it after a kill or a
        Ctrl-C, and a finished search deletes it.
    random_state : int, Generator, RandomState or None, default=None
    n_jobs : int or None, default=None
        Threads. Without `time_limit`, the result is the same for any number.

    Attributes
    ----------
    labels_ : int32 array of shape (n_samples,)
    n_clusters_ : int
    cluster_centers_ : float64 array of shape (n_clusters_, n_features)
    sizes_ : float64 array of shape (n_clusters_,)
    inertia_ : float
        The weighted sum of squares about the regions' means.
    cut_share_ : float
        The share of neighbor pairs that lie in different regions.
    compactness_ : float
    history_ : float64 array
        After each generation, the least known sum of the inertia and the charge for cut pairs.
    pieces_ : int32 array of shape (n_samples,)
        Each row's separate piece of the map, before any links.
    links_ : list of named tuples
        Each link's `row`, `other` row and `distance`.
    graph_ : sparse array of shape (n_samples, n_samples)
        The neighbors, with the links.
    evidence_ : named tuple
        How far independent searches agreed, as in `GeneticKMeans`.
    interrupted_ : bool
        Whether Ctrl-C cut the search short.

    References
    ----------
    Openshaw and Rao (1995), for annealed border moves. Duque, Anselin and Rey (2012), for max-p.

    Examples
    --------
    >>> from shapely import box
    >>> strip = [box(x, 0, x + 1, 1) for x in range(6)]
    >>> model = Regions(3, random_state=0).fit([[0], [1], [9], [9], [1], [0]], graph=strip)
    >>> model.labels_.tolist(), model.inertia_
    ([0, 0, 1, 1, 2, 2], 1.0)
    """

    def __init__(
        self,
        n_clusters: int | None = 8,
        *,
        compactness: float | str = "auto",
        min_size: float | None = None,
        max_size: float | None = None,
        balance: float | None = None,
        neighbors: str = "auto",
        islands: str = "link",
        effort: str = "normal",
        time_limit: float | None = None,
        checkpoint: Any = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.compactness = compactness
        self.min_size = min_size
        self.max_size = max_size
        self.balance = balance
        self.neighbors = neighbors
        self.islands = islands
        self.effort = effort
        self.time_limit = time_limit
        self.checkpoint = checkpoint
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(
        self,
        X: ArrayLike,
        y: Any = None,
        sample_weight: ArrayLike | None = None,
        *,
        graph: Any = None,
        size: ArrayLike | None = None,
        coordinates: Any = None,
        progress: Progress | None = None,
    ) -> Self:
        """Find regions for the rows of X, of shape (n_samples, n_features).

        `graph` is a SciPy sparse matrix, a libpysal graph, geometries or points. `coordinates` lets
        the islands of a bare graph be linked. `size` is what the limits count, by default 1 a row.
        Pandas objects are matched to X by their index. A row of weight 0 is placed, but has no say.
        """
        effort = check_choice("effort", self.effort, EFFORTS)
        deadline = check_deadline(self.time_limit)
        if self.n_clusters is not None:
            blocks, count = self._prepare(X, sample_weight)
        elif self.min_size:
            blocks, count = check_rows(self, X, sample_weight, is_fit=True), None
        else:
            raise ValueError("Give n_clusters, or a min_size for as many regions as that allows.")
        sizes = check_sizes(size, X, blocks.length)
        limits = check_limits(
            self.min_size, self.max_size, self.balance, count and sizes.sum() / count
        )
        graph, pieces, links = self._neighbors(graph, coordinates, ids_of(X), blocks.length)
        counts = possible_counts(count, sizes, limits, pieces * (not links), "region")
        compactness = self._compactness(graph, counts[-1])

        weights = blocks.weighted(np.ones(blocks.length))
        territory = Territory(blocks.table, weights, graph, sizes, limits, compactness)
        checkpoint, rng, deadline = resume(
            self, blocks, deadline, sizes, graph.indptr, graph.indices
        )
        search = RegionSearch(territory, effort, deadline, blocks.threads, rng, checkpoint)
        is_interrupted = search.run(counts, progress or (lambda *_: None))
        assert search.best is not None
        if not is_interrupted:
            checkpoint.discard()
        labels, count = (
            _by_first_row(territory.in_row_order(search.best.labels)),
            len(search.best.centers),
        )
        region_sizes = check_met(
            labels, sizes, limits, count, "connected region", _FERRIES * bool(links)
        )
        cut = _links_cut(labels, count, graph)

        self.n_clusters_, self.sizes_, self.compactness_ = count, region_sizes, compactness
        self.graph_, self.pieces_, self.links_ = graph, pieces, links
        self.cut_share_, self.evidence_ = cut / max(graph.nnz, 1), search.evidence
        solution = solution_for(blocks, labels, count)
        self._adopt(
            solution._replace(history=np.array(search.history), is_interrupted=is_interrupted)
        )
        return self

    def _neighbors(
        self, graph: Any, coordinates: Any, ids: Any, length: int
    ) -> tuple[csr_array, np.ndarray, list[Link]]:
        may_link = check_choice("islands", self.islands, ["link", "separate"]) == "link"
        if graph is None and coordinates is None:
            raise ValueError(
                "Regions needs to know which rows are neighbors. Pass graph=: geometries, points, "
                "a libpysal graph or a SciPy sparse matrix."
            )
        graph, places = as_graph(
            coordinates if graph is None else graph, length, ids, self.neighbors
        )
        count, pieces = connected_components(graph, directed=False)
        if count == 1 or not may_link or (places is None and coordinates is None):
            return graph, pieces, []
        links = ferries(graph, as_places(coordinates, ids) if places is None else places)
        return linked(graph, links), pieces, links

    def _compactness(self, graph: csr_array, count: int) -> float:
        if self.compactness == "auto":
            # The fewer and larger the regions, the farther their tentacles would reach.
            charge = min(max(2 / count, 0.1), 0.4)
            charge *= max(graph.shape[0] / count / _USUAL_AREAS, 1) ** (1 / 3)
            return charge / max(graph.nnz / graph.shape[0] / _USUAL_NEIGHBORS, 1)
        return min(check_amount("compactness", self.compactness, may_be_zero=True), 1e100)


def _by_first_row(labels: np.ndarray) -> np.ndarray:
    """Number the regions in order of appearance, whichever seed found them."""
    return np.unique(labels, return_index=True)[1].argsort().argsort().astype(np.int32)[labels]


def _links_cut(labels: np.ndarray, count: int, graph: csr_array) -> int:
    """Count them, and verify without the search's own records that the regions are connected."""
    inside = graph.copy()
    inside.data = np.repeat(labels, np.diff(graph.indptr)) == labels[graph.indices]
    inside.eliminate_zeros()
    if not connected_components(inside, directed=False)[0] == labels.max() + 1 == count:
        raise RuntimeError(f"The result is not {count} connected regions. This is a bug.")
    return graph.nnz - inside.nnz
