"""Lay places out on a sheet of paper: the projection, the size and the scale."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pyproj
import shapely

from cardume.geo.globe import Floats, Globe, directions, facing
from cardume.geo.outlines import Shapes
from cardume.geo.places import Places

GRAIN = 4
"""The sheet's units in one pixel. Whole numbers of them are exact enough, even in print."""
MARGIN = 8 * GRAIN


class Sheet(NamedTuple):
    """A map's frame. Its coordinates run right and up from the bottom left corner."""

    place: Callable[[Floats], Floats]
    """From the places' coordinates to the sheet's."""
    size: Floats
    """The width and the height."""
    metres: float | None
    """On the ground, for one unit amid the sheet. Unknown without a CRS, and for the world."""


def fitted(shapes: Shapes, crs: Any, width: int, height: int) -> Sheet:
    """Find the largest sheet for some shapes within so many pixels."""
    xy = shapely.get_coordinates(shapes)
    globe = Places(shapes, crs).globe
    project, metres = _equal_area(xy, globe) if globe else (np.asarray, _unit_length(xy, crs))
    low, high = _extent(np.vstack([_extent(project(part)) for part in _in_parts(xy)]))
    span = high - low
    shrink = (span / (np.array([width, height]) * GRAIN - 2 * MARGIN)).max() or 1.0
    size = np.maximum(span / shrink + 2 * MARGIN, 100 * GRAIN)
    corner = (size - span / shrink) / 2
    scale = metres * shrink if metres and span.any() else None

    def place(xy: Floats) -> Floats:
        return np.vstack([(project(part) - low) / shrink + corner for part in _in_parts(xy)])

    return Sheet(place, size, scale)


def _in_parts(xy: Floats) -> list[Floats]:
    """Projecting makes a dozen working arrays, which should stay in the processor's cache."""
    return np.array_split(xy, 1 + len(xy) // 10_000)


def _extent(xy: Floats) -> Floats:
    x, y = xy.T
    return np.array([[x.min(), y.min()], [x.max(), y.max()]])


def _equal_area(lonlat: Floats, globe: Globe) -> tuple[Callable[[Floats], Floats], float | None]:
    """Choose Lambert's azimuthal projection about the middle, or Equal Earth for the world."""
    units = directions(globe.to_space(lonlat[:: 1 + len(lonlat) // 50_000]))
    # The middle of the extent, since a detailed coast would pull the mean to its side.
    middle = (units.min(axis=0) + units.max(axis=0)) / 2
    axes = facing(middle)
    if (units @ axes[:, 2]).min() < 0.1:
        degrees = 360 / globe.turn
        meridian = 180 * (lonlat[:, 0].min() >= 0)
        world = pyproj.Proj(f"+proj=eqearth +R=1 +over +lon_0={meridian}")
        limits = [-np.inf, -90], [np.inf, 90]
        return lambda xy: np.column_stack(world(*(xy * degrees).clip(*limits).T)), None

    def lambert(xy: Floats) -> Floats:
        turned = directions(globe.to_space(xy)) @ axes
        return turned[:, :2] * np.sqrt(2 / (1 + turned[:, 2:]).clip(min=1e-9))

    return lambert, float(np.linalg.norm(globe.to_space(globe.from_space(middle[None]))))


def _unit_length(xy: Floats, crs: Any) -> float | None:
    """Measure a projected map's unit on the ground, where Mercator's metre is far from one."""
    if crs is None or not crs.is_projected:
        return None
    x, y = (xy.min(axis=0) + xy.max(axis=0)) / 2
    inverse = pyproj.Transformer.from_crs(crs, crs.geodetic_crs, always_xy=True)
    ends = np.column_stack(inverse.transform([x, x + 1], [y, y]))
    if not np.isfinite(ends).all():
        return None
    return float(np.linalg.norm(np.subtract(*Globe.of(crs.geodetic_crs).to_space(ends))))
