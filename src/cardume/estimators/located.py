"""What the estimators that heed the rows' coordinates have in common."""

from typing import Any, NamedTuple

import narwhals as nw
import numpy as np
from numpy.typing import ArrayLike

from cardume.algorithms import blending
from cardume.algorithms.restarts import Solution
from cardume.blocks.memory import Blocks
from cardume.estimators.base import NearestCenter
from cardume.estimators.validation import LARGEST_VALUE, check_centers, check_share
lazy from cardume.geo.places import as_points


class Mixture(NamedTuple):
    """The table to be clustered, and what it was made of. Without geography, that is X alone."""

    blocks: Any  # Without geography, these two may be in parts.
    attributes: Any
    points: np.ndarray | None = None
    blend: np.ndarray = blending.UNSCALED

    def extend(self, centers: np.ndarray) -> np.ndarray:
        """Turn centers among the attributes into centers for `blocks`."""
        if self.points is None:
            return centers
        places = blending.locations(self.attributes, self.points, centers)
        return blending.join(centers, places, self.blend)


class BlendedCenter(NearestCenter):
    """Nearest centers under `geography`. `fit` clusters what `_mix` gives, and calls `_unmix`."""

    geography: float
    min_size: float | None
    max_size: float | None
    balance: float | None

    def predict(self, X: ArrayLike, *, coordinates: Any = None) -> np.ndarray:
        """Number each row's nearest center, in an array of shape (n_samples,).

        A model fitted with `geography` needs `coordinates` here, and in `transform` and `score`.
        """
        if not self._is_blended():
            return super().predict(X)
        both, centers = self._joined(X, self._new_rows(X), coordinates)
        return both.nearest(centers)

    def transform(self, X: ArrayLike, *, coordinates: Any = None) -> np.ndarray:
        """Measure each row's distance to each center, in shape (n_samples, n_clusters).

        With `geography`, this is the blended distance by which `predict` goes.
        """
        if not self._is_blended():
            return super().transform(X)
        blocks = self._new_rows(X)
        both, centers = self._joined(X, blocks, coordinates)
        return both.distances(centers).astype(blocks.table.dtype, copy=False)

    def fit_transform(
        self,
        X: ArrayLike,
        y: Any = None,
        sample_weight: ArrayLike | None = None,
        *,
        coordinates: Any = None,
        **options: Any,
    ) -> np.ndarray:
        """Fit, and return `transform(X)`."""
        self.fit(X, sample_weight=sample_weight, coordinates=coordinates, **options)
        return self.transform(X, coordinates=coordinates)

    def score(
        self,
        X: ArrayLike,
        y: Any = None,
        sample_weight: ArrayLike | None = None,
        *,
        coordinates: Any = None,
    ) -> float:
        """Return minus the attributes' sum of squares about the centers that `predict` gives."""
        if not self._is_blended():
            return super().score(X, sample_weight=sample_weight)
        blocks = self._new_rows(X, sample_weight)
        both, centers = self._joined(X, blocks, coordinates)
        return -blending.squared_error(blocks, self._centers(), both.nearest(centers))

    def _needs_memory(self, size: Any) -> bool:
        limits = size, self.min_size, self.max_size, self.balance
        return bool(self.geography) or any(each is not None for each in limits)

    def _is_blended(self) -> bool:
        return getattr(self, "blend_", None) is not None

    def _joined(self, X: Any, blocks: Blocks, coordinates: Any) -> tuple[Blocks, np.ndarray]:
        """Give the rows and the centers in the space where the nearest is sought."""
        centers, axes = self._centers(), np.shape(self.center_coordinates_)[-1]
        places = check_centers(
            self.center_coordinates_, (len(centers), axes), "center_coordinates_"
        )
        points = check_points(coordinates, X, blocks.length, "geography", axes)
        blend = check_centers(self.blend_, (2,), "blend_")
        return blending.joined(blocks, points, blend), blending.join(centers, places, blend)

    def _mix(self, X: Any, blocks: Any, coordinates: Any) -> Mixture:
        geography = check_share("geography", self.geography)
        if not geography:
            return Mixture(blocks, blocks)
        points = check_points(coordinates, X, blocks.length, "geography")
        blend = blending.blend_for(blocks, points, geography)
        return Mixture(blending.joined(blocks, points, blend), blocks, points, blend)

    def _unmix(self, mixture: Mixture, solution: Solution, is_nearest: bool = True) -> Solution:
        """Keep the centers' locations, and restate the solution in the attributes' own space."""
        both, blocks, points, blend = mixture
        self.blend_: Any = None
        self.center_coordinates_: Any = None
        if points is None:
            return solution
        centers, places = blending.separated(blocks, points, blend, solution)
        self.blend_, self.center_coordinates_ = blend, places
        labels = solution.labels
        if is_nearest:  # Dividing has rounded the centers, and ties must fall as in `predict`.
            labels = both.nearest(blending.join(centers, places, blend))
        inertia = blending.squared_error(blocks, centers, labels)
        return solution._replace(centers=centers, labels=labels, inertia=inertia)


def ids_of(X: Any) -> Any:
    """Give the index by which places and graphs are matched to X, if it has one."""
    return X.index if nw.dependencies.is_pandas_dataframe(X) else None


def check_points(coordinates: Any, X: Any, length: int, setting: str, axes: int = 0) -> np.ndarray:
    """Give a point for each row. `setting` is what calls for them, and `axes` what the fit had."""
    if coordinates is None:
        raise ValueError(
            f"With {setting}, the model needs to know where the rows lie. Pass coordinates=: "
            "a GeoDataFrame, an array of planar x and y, or cardume.lonlat(longitudes, latitudes)."
        )
    points = np.require(as_points(coordinates, ids_of(X)), np.float64, ["C", "A"])
    if len(points) != length:
        raise ValueError(
            f"coordinates has {len(points):,} rows, but X has {length:,}. Give a place for each."
        )
    if axes and points.shape[1] != axes:
        raise ValueError(
            f"coordinates has {points.shape[1]} axes, but those of the fit had {axes} (longitude "
            "and latitude make 3). Give them in the same coordinate system."
        )
    if not points.size or not np.abs(points).max() <= LARGEST_VALUE:
        raise ValueError(f"coordinates must hold finite values no larger than {LARGEST_VALUE:.0e}.")
    return points
