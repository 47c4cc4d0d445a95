"""How one search divided its rows, in a form that can place new ones."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cardume.algorithms.blending import join
from cardume.workflow.arithmetic.arrays import Floats, Indices, Labels, groups
from cardume.workflow.arithmetic.blanks import nearest_by_known
from cardume.workflow.arithmetic.profiles import largest_first


@dataclass(frozen=True, eq=False)
class Split:
    """Rows go to the cluster of their nearest center. A map's centers are its units."""

    codes: list[str]
    """Each center's cluster. They have one parent."""
    centers: Floats
    """In the prepared columns."""
    places: Floats | None = None
    """Where each center lies, if that counts."""
    blend: Floats | None = None
    """With --geography, the factors for columns and for places."""
    window: tuple[int, int] | None = None
    """For a GeoSOM, the units in a row of its grid, and the steps that a row may stray."""

    def nearest(self, rows: Floats, points: Floats | None) -> tuple[Indices, Floats]:
        """Each row's center and the squared distance to it. Every row must have a known value."""
        if self.places is None or points is None:
            return nearest_by_known(rows, self.centers)
        if self.blend is not None:
            centers = join(self.centers, self.places, self.blend)
            return nearest_by_known(join(rows, points, self.blend), centers)
        assert self.window is not None
        length, steps = self.window
        grid = np.column_stack(np.divmod(np.arange(len(self.centers)), length))
        units, squares = np.empty(len(rows), np.intp), np.empty(len(rows))
        for home, members in groups(nearest_by_known(points, self.places)[0]).items():
            allowed = np.flatnonzero(abs(grid - grid[home]).max(axis=1) <= steps)
            chosen, squares[members] = nearest_by_known(rows[members], self.centers[allowed])
            units[members] = allowed[chosen]
        return units, squares


def split_of(estimator: Any, labels: Labels, codes: list[str]) -> Split:
    """Read a fitted estimator, whose rows were given these labels, with these codes."""
    split, own = unnamed(estimator)
    ours = np.full(len(own), -1)
    ours[estimator.labels_] = labels
    owners = ours[own]
    # A center that won no rows is no cluster, so it stands for the nearest that is.
    if (is_idle := owners < 0).any():
        nearest, _ = nearest_by_known(split.centers[is_idle], split.centers[~is_idle])
        owners[is_idle] = owners[~is_idle][nearest]
    return replace(split, codes=[codes[owner] for owner in owners])


def by_known_values(estimator: Any, rows: Floats, points: Floats) -> Labels:
    """Relabel a fit with geography, which went by estimates of blanks, as new rows will be."""
    split, own = unnamed(estimator)
    estimator.labels_ = own[split.nearest(rows, points)[0]]
    return largest_first(estimator.labels_)


def unnamed(estimator: Any) -> tuple[Split, Indices]:
    """The estimator's centers, and its own label for each."""
    if not hasattr(estimator, "codebook_"):
        centers = np.array(estimator.cluster_centers_, np.float64)
        places, blend = (getattr(estimator, n, None) for n in ("center_coordinates_", "blend_"))
        return Split([], centers, places, blend), np.arange(len(centers))
    own, places = estimator.unit_labels_.ravel(), estimator.unit_coordinates_
    units = estimator.codebook_.reshape(len(own), -1)
    if places is None:
        return Split([], units), own
    window = int(estimator.shape[1]), min(int(estimator.geo_tolerance), len(own))
    return Split([], units, places.reshape(len(own), -1), window=window), own
