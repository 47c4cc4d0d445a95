"""Kohonen's self-organizing map."""

import math
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from cardume.algorithms import blending, som
from cardume.algorithms.grid import Grid
from cardume.algorithms.restarts import Progress, Solution
from cardume.algorithms.summary import candidates
from cardume.blocks.arrays import to_numpy
from cardume.blocks.memory import Blocks
from cardume.blocks.parts import LABEL, Anywhere
from cardume.estimators.base import NearestCenter
from cardume.estimators.elsewhere import checked_rows
from cardume.estimators.located import Mixture, check_points
from cardume.estimators.validation import (
    check_amount,
    check_centers,
    check_choice,
    check_count,
    check_generator,
    check_rows,
    check_share,
)
from cardume.evolution.units import merge_units
from cardume.kernels.cpu.online import Window

_LONGEST_SIDE = 2000
_MOST_VALUES = 2**27  # In the codebook: 1 GB.
_BATCH_EPOCHS = 16
_STEPS_PER_UNIT = 500  # Kohonen's rule of thumb.


class SOM(NearestCenter):
    """A self-organizing map: a grid of units, of which neighbors stand for similar rows.

    Parameters
    ----------
    shape : (int, int), default=(10, 10)
        Rows and columns of units.
    topology : {"rectangular", "hexagonal"}, default="rectangular"
        A hexagonal grid shifts its odd rows half a unit to the right.
    toroidal : bool, default=False
        Join opposite edges. A hexagonal grid then needs an even number of rows.
    algorithm : {"batch", "online"}, default="batch"
        Move all units after each pass over the rows, or after each row by Kohonen's rule.
    n_clusters : int or None, default=None
        Merge the units into this many clusters. With None, each unit is a cluster.
    init : {"pca", "random"} or array of shape (rows, columns, n_features), default="pca"
        The plane of the first two principal axes, rows drawn at random, or a codebook.
    epochs : float or "auto", default="auto"
        Passes over the rows; online training takes fractions too. "auto" is 16 for the batch map.
        Online it is 500 steps a unit, and at least 20 passes or 200,000 steps, whichever is less.
    radius : float or "auto", default="auto"
        The Gaussian neighborhood's standard deviation at the start, in units. "auto" is a quarter
        of the grid's longer side, or half from a random start, which has to be untangled.
    final_radius : float, default=0.7
        And at the end, if that is smaller. Less fits the rows closer; more tears less.
    learning_rate : float, default=0.5
        Online, the share of the way that the winner moves at the start. It falls to zero.
    geo_tolerance : int or None, default=None
        Make a GeoSOM, which needs `coordinates`. Each unit also has a location, and a row can be
        won only within this many grid steps of the unit that lies closest. 0 is location alone.
    device : str or torch.device, default="cpu"
        "cuda" is an NVIDIA GPU, and "cuda:1" the second of several. X may then be a PyTorch or CuPy
        array on it, and labels are too.
    random_state : int, Generator, RandomState or None, default=None
    n_jobs : int or None, default=None
        Threads, for all but online training.

    Attributes
    ----------
    codebook_ : float64 array of shape (rows, columns, n_features)
    unit_coordinates_ : float64 array of shape (rows, columns, n_axes), or None
        Where a GeoSOM's units lie. Longitude and latitude become Earth-centered x, y, z in meters.
    component_planes_ : array of shape (n_features, rows, columns)
        The codebook, one feature at a time.
    u_matrix_ : array of shape (rows, columns)
        Each unit's mean distance to its neighbors. Ridges mark borders between groups.
    hits_ : array of shape (rows, columns)
        The number, or weight, of the rows in each unit.
    units_ : int32 array of shape (n_samples,)
        Each row's nearest unit, numbered row by row.
    unit_labels_ : int32 array of shape (rows, columns)
        Each unit's cluster.
    labels_ : int32 array of shape (n_samples,)
        The cluster of each row's unit.
    cluster_centers_ : float64 array of shape (n_clusters, n_features)
        The clusters' means, or without `n_clusters` the units themselves.
    inertia_ : float
        The weighted sum of squared distances from the rows to their clusters' centers.
    quantization_error_ : float
        The mean distance from a row to its unit.
    topographic_error_ : float
        The share of rows whose two nearest units do not touch. Diagonal neighbors touch.
    history_ : float64 array
        The sum of squares about the nearest units at each epoch; online, an estimate at each stage.
    interrupted_ : bool
        Whether Ctrl-C cut the training short.

    References
    ----------
    Kohonen (1988), Self-Organization and Associative Memory. Bação, Lobo and Painho (2005), The
    self-organizing map, the Geo-SOM, and relevant variants for geosciences.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> SOM((6, 4), n_clusters=3, random_state=0).fit(load_iris().data).codebook_.shape
    (6, 4, 4)
    """

    def __init__(
        self,
        shape: tuple[int, int] = (10, 10),
        *,
        topology: str = "rectangular",
        toroidal: bool = False,
        algorithm: str = "batch",
        n_clusters: int | None = None,
        init: str | ArrayLike = "pca",
        epochs: float | str = "auto",
        radius: float | str = "auto",
        final_radius: float = 0.7,
        learning_rate: float = 0.5,
        geo_tolerance: int | None = None,
        device: str = "cpu",
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.shape = shape
        self.topology = topology
        self.toroidal = toroidal
        self.algorithm = algorithm
        self.n_clusters = n_clusters
        self.init = init
        self.epochs = epochs
        self.radius = radius
        self.final_radius = final_radius
        self.learning_rate = learning_rate
        self.geo_tolerance = geo_tolerance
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
        progress: Progress | None = None,
    ) -> Self:
        """Train the map on X, of shape (n_samples, n_features).

        `coordinates` serve a GeoSOM: a GeoDataFrame, planar x and y, or `cardume.lonlat(...)`.
        `progress(share_done, inertia)` is called at each epoch or stage, if given.
        """
        needs_memory = self.algorithm == "online" or self.geo_tolerance is not None
        blocks: Any
        if self.n_clusters is None:
            check = check_rows if needs_memory else checked_rows
            blocks = check(self, X, sample_weight, is_fit=True)
        else:
            blocks, _ = self._prepare_anywhere(X, sample_weight, needs_memory)
        grid, rng = self._checked_grid(blocks.width), check_generator(self.random_state)
        mixture, window = Mixture(blocks, blocks), None
        if self.geo_tolerance is not None:
            steps = min(check_count("geo_tolerance", self.geo_tolerance, least=0), sum(grid.shape))
            points = check_points(coordinates, X, blocks.length, "geo_tolerance")
            mixture = Mixture(blending.joined(blocks, points), blocks, points)
            window = grid.window(steps, points.shape[1])
        codebook, history, is_interrupted = self._start(mixture, grid, rng), [], False
        try:
            for epoch in self._training(mixture.blocks, grid, window, codebook, rng):
                codebook = epoch.codebook
                history.append(epoch.inertia)
                if progress:
                    progress(epoch.share_done, epoch.inertia)
        except KeyboardInterrupt:
            is_interrupted = True

        quality = som.quality(mixture.blocks, grid, codebook, window)
        located = codebook
        codebook, places = map(np.ascontiguousarray, np.hsplit(located, [blocks.width]))

        def label(unit_labels: np.ndarray) -> Any:
            if quality.units is not None:
                return unit_labels[quality.units]
            return blocks.kept(blocks.per_row(som.place, located, None, unit_labels, like=LABEL))

        units = label(np.arange(grid.size, dtype=np.int32))
        merged = Solution(codebook.copy(), np.arange(grid.size, dtype=np.int32), quality.inertia)
        if self.n_clusters is not None:
            merged = merge_units(blocks, codebook, quality, self.n_clusters, rng)
        solution, unit_labels = merged._replace(labels=label(merged.labels)), merged.labels
        self._grid, self.codebook_ = grid, codebook.reshape(*grid.shape, -1)
        self.unit_coordinates_ = places.reshape(*grid.shape, -1) if window else None
        self._window = window
        self.units_, self.hits_ = units, quality.hits.reshape(grid.shape)
        self.unit_labels_ = unit_labels.reshape(grid.shape)
        self.quantization_error_, self.topographic_error_ = quality[-2:]
        self._adopt(solution._replace(history=np.array(history), is_interrupted=is_interrupted))
        return self

    def predict(self, X: ArrayLike, *, coordinates: Any = None) -> np.ndarray:
        """Give the cluster of each row's nearest unit, in an array of shape (n_samples,)."""
        check_is_fitted(self)
        return self._place(X, coordinates, self.unit_labels_.ravel())

    def predict_units(self, X: ArrayLike, *, coordinates: Any = None) -> np.ndarray:
        """Number each row's nearest unit. `divmod(units, shape[1])` gives its row and column."""
        check_is_fitted(self)
        return self._place(X, coordinates, np.arange(self._grid.size, dtype=np.int32))

    def quantization_error(
        self, X: ArrayLike, sample_weight: ArrayLike | None = None, *, coordinates: Any = None
    ) -> float:
        """Measure `quantization_error_` on other rows."""
        return self._quality(X, sample_weight, coordinates).quantization_error

    def topographic_error(
        self, X: ArrayLike, sample_weight: ArrayLike | None = None, *, coordinates: Any = None
    ) -> float:
        """Measure `topographic_error_` on other rows."""
        return self._quality(X, sample_weight, coordinates).topographic_error

    def rows_in(self, row: int, column: int) -> np.ndarray:
        """List the positions in the fitted X of the rows that fell in one unit."""
        check_is_fitted(self)
        if row not in range(self._grid.shape[0]) or column not in range(self._grid.shape[1]):
            raise ValueError(f"There is no unit ({row}, {column}) in a map of {self._grid.shape}.")
        return np.flatnonzero(to_numpy(self.units_) == row * self._grid.shape[1] + column)

    @property
    def component_planes_(self) -> np.ndarray:
        return self.codebook_.transpose(2, 0, 1)

    @property
    def u_matrix_(self) -> np.ndarray:
        return som.u_matrix(self._grid, self._units())

    def _units(self) -> np.ndarray:
        shape = *self._grid.shape, self.n_features_in_
        return check_centers(self.codebook_, shape, "codebook_").reshape(-1, shape[2])

    def _place(self, X: Any, coordinates: Any, labels: np.ndarray) -> Any:
        rows, units = self._rows_and_units(X, None, coordinates)
        return rows.per_row(som.place, units, self._window, labels, like=LABEL)

    def _rows_and_units(
        self, X: Any, weights: Any, coordinates: Any
    ) -> tuple[Anywhere, np.ndarray]:
        """Give new rows and the codebook, each beside its coordinates in a GeoSOM."""
        check_is_fitted(self)
        if not self._window:
            return self._rows_anywhere(X, weights), self._units()
        blocks, units = self._new_rows(X, weights), self._units()
        axes = self._window.axes
        places = check_centers(
            self.unit_coordinates_, (*self._grid.shape, axes), "unit_coordinates_"
        )
        points = check_points(coordinates, X, blocks.length, "geo_tolerance", axes)
        return blending.joined(blocks, points), blending.join(units, places.reshape(-1, axes))

    def _quality(self, X: Any, weights: Any, coordinates: Any) -> som.Quality:
        blocks, units = self._rows_and_units(X, weights, coordinates)
        return som.quality(blocks, self._grid, units, self._window)

    def _checked_grid(self, width: int) -> Grid:
        if np.shape(self.shape) != (2,):
            raise ValueError(
                f"shape must be (rows, columns), such as (10, 10), not {self.shape!r}."
            )
        rows, columns = (check_count("Each side of shape", side) for side in self.shape)
        if max(rows, columns) > _LONGEST_SIDE or rows * columns * (width + 32) > _MOST_VALUES:
            raise ValueError(
                f"A map of shape {rows} x {columns} is too large: a side may have {_LONGEST_SIDE} "
                "units, and the codebook may take 1 GB. Choose a smaller shape."
            )
        if self.n_clusters is not None and self.n_clusters > rows * columns:
            raise ValueError(
                f"n_clusters is {self.n_clusters}, but a map of shape {rows} x {columns} has only "
                f"{rows * columns} units to merge. Choose a larger shape."
            )
        is_hexagonal = (
            check_choice("topology", self.topology, ["rectangular", "hexagonal"]) == "hexagonal"
        )
        if is_hexagonal and self.toroidal and rows % 2:
            raise ValueError(f"A hexagonal toroidal map needs an even number of rows, not {rows}.")
        return Grid((rows, columns), is_hexagonal, bool(self.toroidal))

    def _start(self, mixture: Mixture, grid: Grid, rng: np.random.Generator) -> np.ndarray:
        both, blocks, points, _ = mixture
        if not isinstance(self.init, str):
            codebook = check_centers(self.init, (*grid.shape, blocks.width), "init")
            return mixture.extend(codebook.reshape(grid.size, -1))
        if points is None:
            both = blocks = candidates(blocks, 1, rng, rounds=1)
        if check_choice("init", self.init, ["pca", "random"]) == "random":
            return both.take(som.rows_by_weight(both, grid.size, rng))
        if points is None:
            return som.principal_plane(blocks, grid, rng)
        return som.located_plane(blocks, points, grid, self.geo_tolerance or 0, rng)

    def _training(
        self,
        blocks: Blocks,
        grid: Grid,
        window: Window | None,
        codebook: np.ndarray,
        rng: np.random.Generator,
    ) -> Iterator[som.Epoch]:
        last = check_amount("final_radius", self.final_radius, may_be_zero=True)
        is_ordered = not isinstance(self.init, str) or self.init == "pca"
        wide = max(max(grid.shape) / (4 if is_ordered else 2), last)
        first = wide if self.radius == "auto" else self.radius
        first = check_amount("radius", first, may_be_zero=True)
        radius, is_auto = (first, min(first, last)), self.epochs == "auto"
        if check_choice("algorithm", self.algorithm, ["batch", "online"]) == "batch":
            epochs = _BATCH_EPOCHS if is_auto else check_count("epochs", self.epochs)
            return som.batch_epochs(blocks, grid, codebook, radius, epochs, window)
        steps = max(_STEPS_PER_UNIT * grid.size, min(20 * blocks.length, 200_000))
        if not is_auto:
            steps = math.ceil(
                check_amount("epochs", self.epochs, may_be_zero=False) * blocks.length
            )
        rate = check_share("learning_rate", self.learning_rate)
        return som.online_stages(blocks, grid, codebook, radius, rate, steps, rng, window)
