"""The plane that the page shows, and the regions into which centers divide it."""

from functools import lru_cache
from typing import Any

import numpy as np
from scipy.spatial import Voronoi

from cardume.explorer.scenes import Axis, Scene
from cardume.workflow.arithmetic.components import principal_components

_CORNERS = 60 * np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]])


class Plane:
    """Two of the columns, or with -1 for either, the first two principal components."""

    def __init__(self, scene: Scene, x: int, y: int) -> None:
        rows, width = scene.rows, scene.rows.shape[1]
        if max(x, y) >= width:
            raise ValueError(f"There is no column {max(x, y)}; give one from 0 to {width - 1}.")
        if width == 1:
            self._basis = np.array([[1.0, 0.0]])
            self.axes = [scene.columns[0], Axis("Height means nothing", unit=0)]
        elif width == 2 or min(x, y) >= 0:
            pair = [x, y] if min(x, y) >= 0 else [0, 1]
            self._basis = np.equal.outer(np.arange(width), pair).astype(float)
            self.axes = [scene.columns[each] for each in pair]
        else:
            self._basis, self.axes = _principal(rows)
        self.has_regions = width <= 2 and bool(self._basis.any(axis=1).all())
        self.xy = rows[scene.drawn] @ self._basis
        self._middle, self._span = self.xy.mean(axis=0), float(np.ptp(self.xy, axis=0).max()) or 1.0
        self._decimals, self._row_decimals = _decimals(self.xy), _decimals(rows)
        if width == 1:
            self.xy[:, 1] = np.random.default_rng(0).uniform(-1, 1, len(self.xy)) * self._span / 6

    def spots(self, rows: np.ndarray) -> list[Any]:
        """Say where rows or centers lie."""
        return self.listed(rows @ self._basis)

    def listed(self, xy: np.ndarray) -> list[Any]:
        return xy.round(self._decimals).tolist()

    def shortened(self, centers: np.ndarray) -> np.ndarray:
        """Round centers that are to go into a URL."""
        return centers.round(self._row_decimals)

    def dragged(self, center: np.ndarray, spot: tuple[float, ...]) -> np.ndarray:
        """Slide a center along the plane to a spot. What is out of view stays as it is."""
        return center + (spot - center @ self._basis) @ np.linalg.pinv(self._basis)

    def regions(self, centers: np.ndarray) -> list[Any] | None:
        """Give each center's Voronoi cell, unless distances depend on columns out of view."""
        if not self.has_regions:
            return None
        xy = centers @ self._basis - self._middle
        scale = max(self._span, abs(xy).max())
        # Far corners close every cell. Of centers that coincide, the first gets the ground.
        diagram = Voronoi(np.vstack([xy / scale, _CORNERS]))
        owners, cells = diagram.point_region.tolist(), list[Any]()
        for number, region in enumerate(owners[: len(centers)]):
            corners = diagram.vertices[diagram.regions[region]] * scale + self._middle
            cells.append([] if region in owners[:number] else self.listed(corners))
        return cells


plane_of = lru_cache(16)(Plane)


def _decimals(rows: np.ndarray) -> int:
    """Keep five digits of the narrowest column's spread, which an outlier must not widen."""
    low, lower, upper, high = np.quantile(rows, [0, 0.25, 0.75, 1], axis=0, method="nearest")
    spans = np.where(upper > lower, upper - lower, high - low)
    return min(4 - int(np.floor(np.log10(spans[spans > 0].min(initial=1e9)))), 300)


def _principal(rows: np.ndarray) -> tuple[np.ndarray, list[Axis]]:
    xy, shares = principal_components(rows)
    basis = (rows - rows.mean(axis=0)).T @ xy * (shares > 1e-12)
    basis /= np.where(basis.any(axis=0), np.linalg.norm(basis, axis=0), 1)
    offsets = -rows.mean(axis=0) @ basis
    return basis, [
        Axis(f"Component {at + 1} ({shares[at]:.0%} of the variance)", float(offsets[at]))
        for at in range(2)
    ]
