"""The default method: a genetic search for the global optimum of k-means."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from cardume.algorithms.restarts import Progress, Solution
from cardume.estimators.base import report_spare_clusters
from cardume.estimators.demands import check_demand, held_to, meets
from cardume.estimators.located import BlendedCenter
from cardume.estimators.resuming import resume
from cardume.estimators.validation import check_choice, check_deadline
from cardume.evolution.allotments import LimitedSearch
from cardume.evolution.optimum import EFFORTS, find_optimum


class GeneticKMeans(BlendedCenter):
    """Search for the partition with the least sum of squares.

    Populations of center sets evolve by crossover, mutation and Hartigan's single-row moves. One
    column is solved exactly. A large table is searched on a sample and finished on all rows.

    Parameters
    ----------
    n_clusters : int, default=8
    effort : {"fast", "normal", "thorough"}, default="normal"
        An amount of work, not of time, so that a seed fixes the result.
    time_limit : float or None, default=None
        Seconds. It replaces `effort`: search until then, and return the best found.
    geography : float, default=0
        Minimize `1 - geography` times the share of the attributes' variance that is left
        unexplained, plus `geography` times that of location. Above 0, `fit` needs `coordinates`.
    min_size, max_size, balance : float or None, default=None
        Limits on each cluster's size, as in `Regions`. `labels_` then need not be the nearest
        centers, and `predict` does not heed the limits.
    checkpoint : path or None, default=None
        A file in which the search keeps its state. The same call goes on from it after a kill or a
        Ctrl-C, and a finished search deletes it.
    device : str or torch.device, default="cpu"
        "cuda" is an NVIDIA GPU, and "cuda:1" the second of several. X may then be a PyTorch or CuPy
        array on it, and labels are too.
    random_state : int, Generator, RandomState or None, default=None
    n_jobs : int or None, default=None
        Threads. None is every core that the process may use, or `OMP_NUM_THREADS` if that is set.
        Without `time_limit`, the result is the same to the last bit for any number.

    Attributes
    ----------
    cluster_centers_ : float64 array of shape (n_clusters, n_features)
    labels_ : int32 array of shape (n_samples,)
        Each row's nearest center.
    inertia_ : float
        The weighted sum of squared distances from the rows to those centers.
    history_ : float64 array of shape (n_iter_ + 1,)
        The best inertia known after each generation, ending with `inertia_`.
    n_iter_ : int
    evidence_ : named tuple
        `proven`: whether the result is certainly optimal. `searches`: how many independent searches
        ran. `reached`: how many of them ended at this inertia. `runner_up_gap`: by what share the
        best of the others is worse. `disagreement`: the median share of rows that the best five of
        the others place differently. `sampled`: whether these figures come from a sample.
    center_coordinates_ : float64 array of shape (n_clusters, n_axes), or None without `geography`
        Where the centers lie. Longitude and latitude become Earth-centered x, y, z in meters.
    blend_ : float64 array of shape (2,), or None without `geography`
        The factors on attributes and on coordinates in the distance by which rows are placed.
        `history_` and `progress` sum its squares; `inertia_` is of the attributes alone.
    sizes_ : float64 array of shape (n_clusters,), or None with neither limits nor `size`
    interrupted_ : bool
        Whether Ctrl-C cut the search short.

    References
    ----------
    Gribel and Vidal (2019), HG-means, for the pairing of a genetic search with k-means.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> round(GeneticKMeans(10, random_state=0).fit(load_iris().data).inertia_, 4)
    25.8341
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        effort: str = "normal",
        time_limit: float | None = None,
        geography: float = 0.0,
        min_size: float | None = None,
        max_size: float | None = None,
        balance: float | None = None,
        checkpoint: Any = None,
        device: str = "cpu",
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.effort = effort
        self.time_limit = time_limit
        self.geography = geography
        self.min_size = min_size
        self.max_size = max_size
        self.balance = balance
        self.checkpoint = checkpoint
        self.device = device
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(
        self,
        X: ArrayLike,
        y: Any = None,
        sample_weight: ArrayLike | None = None,
        *,
        coordinates: Any = None,
        size: ArrayLike | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """Cluster the rows of X, of shape (n_samples, n_features).

        `coordinates` serve `geography`: a GeoDataFrame, planar x and y, or `cardume.lonlat(...)`.
        `size` is what the limits count, by default 1 a row.
        `progress(share_done, best_inertia)` is called at each generation, if given.
        """
        effort = check_choice("effort", self.effort, EFFORTS)
        deadline = check_deadline(self.time_limit)
        blocks, count = self._prepare_anywhere(X, sample_weight, self._needs_memory(size))
        mixture = self._mix(X, blocks, coordinates)
        demand = check_demand(self, X, size, blocks.length, count)
        both, progress = mixture.blocks, progress or (lambda *_: None)
        if demand and self.checkpoint is not None:
            raise ValueError("A search under limits on size keeps no checkpoint. Leave that out.")
        checkpoint, rng, deadline = resume(self, both, deadline)

        def search_within(limited: LimitedSearch) -> Solution:
            solution = limited.evolve(effort, deadline, rng, progress)
            self.evidence_ = limited.evidence
            return solution

        # A quick look shows whether the limits bind at all.
        free = demand and find_optimum(both, count, "fast", np.inf, rng, lambda *_: None)[0]
        if free and free.is_interrupted:
            raise KeyboardInterrupt
        if not free or meets(free, demand):
            free, self.evidence_ = find_optimum(
                both, count, effort, deadline, rng, progress, checkpoint
            )
        solution, self.sizes_ = held_to(demand, both, free, search_within)
        if solution is free:
            report_spare_clusters(both, solution)
        self.n_iter_ = solution.steps
        if not solution.is_interrupted:
            checkpoint.discard()
        self._adopt(self._unmix(mixture, solution, solution is free))
        return self
