"""K-means from several starts."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from cardume.algorithms.hartigan import Hartigan
from cardume.algorithms.lloyd import Step, lloyd, mean_variance
from cardume.algorithms.online import follow
from cardume.algorithms.refining import refined
from cardume.algorithms.restarts import Progress, best_of
from cardume.algorithms.seeding import PlusPlus, random_partition, random_rows
from cardume.algorithms.summary import candidates
from cardume.blocks.memory import Blocks
from cardume.estimators.base import report_spare_clusters
from cardume.estimators.demands import check_demand, held_to
from cardume.estimators.located import BlendedCenter, Mixture
from cardume.estimators.validation import (
    check_amount,
    check_centers,
    check_choice,
    check_count,
    check_generator,
    check_on_cpu,
)

_RANDOM_STARTS = {"random": random_rows, "random-partition": random_partition, "refined": refined}


class KMeans(BlendedCenter):
    """K-means clustering: the best local optimum from several starts.

    It takes the arguments of scikit-learn's `KMeans`. To search for the global optimum, use
    `GeneticKMeans`.

    Parameters
    ----------
    n_clusters : int, default=8
    init : str, array or callable, default="k-means++"
        "k-means++" in its greedy form; "random" rows; the means of a "random-partition"; the
        "refined" starts of Bradley and Fayyad; centers of shape (n_clusters, n_features); or
        `init(X, n_clusters, random_state=...)`, which returns them. With `geography`, given
        centers start amid the rows that are most like them.
    n_init : int or "auto", default=10
        The number of starts. Given centers run once. "auto" is 1 for k-means++, otherwise 10.
    max_iter : int, default=300
        The most moves of the centers in one run, or sweeps of the rows for "online" and "hartigan".
    tol : float, default=0
        With 0, Lloyd's algorithm runs until no label changes. Otherwise it also stops once the
        centers' squared shifts add up to no more than `tol` times the columns' mean variance.
    algorithm : {"lloyd", "online", "hartigan", "elkan"}, default="lloyd"
        "online" moves the centers after each row that changes cluster. "hartigan" also allows for
        that move when it judges the row, which escapes many of Lloyd's end points. "elkan" is the
        same as "lloyd", which already skips distances by whatever bounds suit the data.
    geography : float, default=0
        Minimize `1 - geography` times the share of the attributes' variance that is left
        unexplained, plus `geography` times that of location. Above 0, `fit` needs `coordinates`.
    min_size, max_size, balance : float or None, default=None
        Limits on each cluster's size, as in `Regions`. `labels_` then need not be the nearest
        centers, and `predict` does not heed the limits.
    device : str or torch.device, default="cpu"
        "cuda" is an NVIDIA GPU, and "cuda:1" the second of several. X may then be a PyTorch or CuPy
        array on it, and labels are too.
    random_state : int, Generator, RandomState or None, default=None
    n_jobs : int or None, default=None
        Threads. None is every core that the process may use, or `OMP_NUM_THREADS` if that is set.
        The result is the same to the last bit for any number.
    verbose : int, default=0
        If not 0, print the inertia at each step of the winning run.
    copy_x : bool, default=True
        Ignored, since X is never changed.

    Attributes
    ----------
    cluster_centers_ : float64 array of shape (n_clusters, n_features)
    labels_ : int32 array of shape (n_samples,)
        Each row's nearest center.
    inertia_ : float
        The weighted sum of squared distances from the rows to those centers.
    history_ : float64 array of shape (n_half_steps,)
        The winning run's inertia after assigning the rows, after moving the centers, and so on.
    masses_ : float64 array of shape (n_clusters,)
        The number, or weight, of the rows that each center stands for.
    n_iter_ : int
    converged_ : bool
        Whether the winning run's labels settled before `max_iter` or `tol` ended it.
    center_coordinates_ : float64 array of shape (n_clusters, n_axes), or None without `geography`
        Where the centers lie. Longitude and latitude become Earth-centered x, y, z in meters.
    blend_ : float64 array of shape (2,), or None without `geography`
        The factors on attributes and on coordinates in the distance by which rows are placed.
        `history_` and `progress` sum its squares; `inertia_` is of the attributes alone.
    sizes_ : float64 array of shape (n_clusters,), or None with neither limits nor `size`
    interrupted_ : bool
        Whether Ctrl-C cut the fit short.

    References
    ----------
    Lloyd (1982), Least squares quantization in PCM. Hartigan (1975), Clustering Algorithms.

    Examples
    --------
    >>> KMeans(2, random_state=0).fit([[0], [1], [10], [11]]).inertia_
    1.0
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: str | ArrayLike | Callable[..., ArrayLike] = "k-means++",
        n_init: int | str = 10,
        max_iter: int = 300,
        tol: float = 0.0,
        algorithm: str = "lloyd",
        geography: float = 0.0,
        min_size: float | None = None,
        max_size: float | None = None,
        balance: float | None = None,
        device: str = "cpu",
        random_state: Any = None,
        n_jobs: int | None = None,
        verbose: int = 0,
        copy_x: bool = True,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.algorithm = algorithm
        self.geography = geography
        self.min_size = min_size
        self.max_size = max_size
        self.balance = balance
        self.device = device
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.copy_x = copy_x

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
        `progress(share_done, best_inertia)` is called at each step, if given.
        """
        is_sequential = self.algorithm in ("online", "hartigan") or callable(self.init)
        needs_memory = is_sequential or self._needs_memory(size)
        attributes, count = self._prepare_anywhere(X, sample_weight, needs_memory)
        mixture = self._mix(X, attributes, coordinates)
        blocks = mixture.blocks
        max_iter, stop = check_count("max_iter", self.max_iter), np.zeros(1, bool)
        rng = check_generator(self.random_state)
        start, runs = self._starts(mixture, count, rng)
        descend = self._descent(blocks, count, max_iter, stop)
        rngs = rng.spawn(runs)
        demand = check_demand(self, X, size, blocks.length, count)
        progress = progress or (lambda *_: None)
        free = best_of(blocks, count, start, descend, rngs, stop, progress)
        self.converged_ = free.is_settled
        self.n_iter_ = min(free.steps - (not free.is_settled), max_iter)
        starts = [partial(lambda rng: blocks.nearest(start(rng)), rng) for rng in rngs[1:]]
        solution, self.sizes_ = held_to(
            demand, blocks, free, lambda search: search.restart(starts, progress)
        )
        if solution is free:
            report_spare_clusters(blocks, solution)
        self._adopt(self._unmix(mixture, solution, solution is free))
        self.masses_ = solution.masses
        if self.verbose:
            for step, inertia in enumerate(self.history_[::2]):
                print(f"Iteration {step}, inertia {inertia}.")
        return self

    def partial_fit(
        self, X: ArrayLike, y: Any = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Learn from one batch of a stream, by moving the nearest center after each row.

        The first batch is fitted in full, so it should be a fair sample of the stream. `labels_`
        and `inertia_` are those of the latest batch, and `history_` gains that inertia.
        """
        if self.geography or self._is_blended():
            raise ValueError(
                "partial_fit cannot use geography, which weighs location by the variance of the "
                "whole table. Call fit on all the rows, or on a sample and then predict."
            )
        if self._needs_memory(None):
            raise ValueError("partial_fit cannot keep to limits on size. Call fit on all the rows.")
        check_on_cpu(self)
        if not self.__sklearn_is_fitted__():
            return self.fit(X, sample_weight=sample_weight)
        if self.n_clusters != len(self.cluster_centers_):
            raise ValueError(
                "n_clusters has changed since the first batch. Call fit to start over."
            )
        blocks = self._new_rows(X, sample_weight)
        self.cluster_centers_, self.masses_ = follow(blocks, self._centers(), self.masses_)
        self.labels_, squares = blocks.errors(self.cluster_centers_)
        self.inertia_ = float(blocks.weighted(squares).sum())
        self.history_ = np.append(self.history_, self.inertia_)
        return self

    def _starts(
        self, mixture: Mixture, count: int, rng: np.random.Generator
    ) -> tuple[Callable[[np.random.Generator], np.ndarray], int]:
        """Return what makes starting centers, and how many runs to make."""
        init, is_auto = self.init, self.n_init == "auto"
        runs = 10 if is_auto else check_count("n_init", self.n_init)
        attributes = mixture.attributes

        def checked(centers: Any) -> np.ndarray:
            return mixture.extend(check_centers(centers, (count, attributes.width), "init"))

        if isinstance(init, str):
            check_choice("init", init, ["k-means++", *_RANDOM_STARTS])
            blocks = candidates(mixture.blocks, count, rng)
            if init == "k-means++":
                return PlusPlus(blocks, count, attributes.card), 1 if is_auto else runs
            return partial(_RANDOM_STARTS[init], blocks, count), runs
        if not callable(init):
            return lambda _: checked(init), 1

        def call_init(rng: np.random.Generator) -> np.ndarray:
            state = np.random.RandomState(rng.bit_generator)
            return checked(init(attributes.table, count, random_state=state))

        return call_init, runs

    def _descent(
        self, blocks: Blocks, count: int, max_iter: int, stop: np.ndarray
    ) -> Callable[..., Iterator[Step]]:
        tol = check_amount("tol", self.tol, may_be_zero=True)
        name = check_choice("algorithm", self.algorithm, ["lloyd", "online", "hartigan", "elkan"])
        if name in ("online", "hartigan"):
            by_rows = Hartigan(blocks, count, stop, by_distance=name == "online")
            return partial(by_rows.steps, most_sweeps=max_iter)
        least_shift = tol * mean_variance(blocks) if tol else 0.0
        return partial(lloyd, max_moves=max_iter, least_shift=least_shift)
