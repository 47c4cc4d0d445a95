"""Where each row lies. Shapely and pyproj are loaded only once there are shapes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
lazy import pyproj
lazy import shapely

from cardume.geo.globe import Floats, Globe
from cardume.geo.ids import frame_order
lazy from cardume.geo.outlines import parts, unwrapped


@dataclass(frozen=True, eq=False)
class Places:
    """One shape a row, in one coordinate system. Longitude comes before latitude."""

    shapes: NDArray[Any]
    """Shapely geometries, or None where a row has no place."""
    crs: Any = None
    """A `pyproj.CRS`. Without one, coordinates are taken to be planar."""

    def __len__(self) -> int:
        return len(self.shapes)

    @property
    def is_missing(self) -> NDArray[np.bool_]:
        """For each row, whether its shape is absent, empty or nowhere."""
        return ~np.isfinite(shapely.bounds(self.shapes)).all(axis=1)

    @property
    def is_polygonal(self) -> bool:
        """Whether there are shapes, and all of them are areas."""
        dimensions = shapely.get_dimensions(self.shapes[~self.is_missing])
        return bool(len(dimensions) and (dimensions == 2).all())

    @property
    def globe(self) -> Globe | None:
        """The ellipsoid, where the coordinates are longitudes and latitudes."""
        return Globe.of(self.crs) if self.crs is not None and self.crs.is_geographic else None

    def take(self, indices: ArrayLike) -> Places:
        """Keep some rows, by their positions or by a mask."""
        indices = np.asarray(indices)
        return Places(self.shapes[indices] if indices.size else self.shapes[:0], self.crs)

    def whole_shapes(self) -> NDArray[Any]:
        """Check that every row lies somewhere, and give shapes with no jump at the date line."""
        _refuse_missing(self.is_missing, "shape")
        if (globe := self.globe) is None:
            return self.shapes
        latitudes = shapely.bounds(self.shapes)[:, 1::2]
        # The slack is for world maps whose edge was rounded to just beyond the pole.
        if len(beyond := np.argwhere(np.abs(latitudes) > globe.turn / 4 * 1.001)):
            raise ValueError(
                f"Row {beyond[0, 0]} lies at latitude {latitudes[tuple(beyond[0])]:g}, beyond the "
                f"pole, so its coordinates are not in {self.crs.name}. "
                "Set the right coordinate system, with longitude before latitude."
            )
        return unwrapped(self.shapes, globe.turn)

    def points(self) -> Floats:
        """Give each row's centroid: x and y, or for longitude and latitude, metres in space.

        Straight lines in space fall short of the way over the surface by 0.1% at 1,000 km,
        and rank distances as it does.
        """
        shapes, globe = self.whole_shapes(), self.globe
        if not shapely.get_type_id(shapes).any():  # Type 0 is the point.
            centroids = shapely.get_coordinates(shapes)
            return globe.to_space(centroids) if globe else centroids
        if globe is None:
            return shapely.get_coordinates(shapely.centroid(shapes))
        # Parts are averaged in space, because they may lie on both sides of the date line.
        pieces, rows = parts(shapes)
        centroids = shapely.get_coordinates(shapely.centroid(pieces))
        areas = shapely.area(pieces) * np.abs(np.cos(centroids[:, 1] * 2 * np.pi / globe.turn))
        weights = areas + 1e-20 * shapely.length(pieces) + 1e-40
        sums = [np.bincount(rows, weights * axis) for axis in globe.to_space(centroids).T]
        means = np.column_stack(sums) / np.bincount(rows, weights)[:, None]
        return globe.to_space(globe.from_space(means))


def as_places(source: Any, index: Any = None) -> Places:
    """Take a GeoDataFrame, a GeoSeries, geometries, or an (n, 2) array of planar x and y.

    Given the pandas `index` of a table, a frame with the same ids is put in the table's order.
    """
    if isinstance(source, Places):
        return source
    if hasattr(type(source), "geometry"):
        try:
            places = Places(np.asarray(source.geometry.array, dtype=object), source.crs)
        except AttributeError:
            raise ValueError("The frame has no shapes; name them with set_geometry.") from None
    elif (xy := _numbers(source)) is not None:
        if xy.shape[1] != 2:
            raise ValueError(f"The coordinates have shape {xy.shape}; give two columns, x and y.")
        places = Places(_dots(xy))
    else:
        shapes = np.array(source, dtype=object)
        if shapes.ndim != 1 or not shapely.is_valid_input(shapes).all():
            raise ValueError(
                f"Found no places in this {type(source).__name__}. Give a GeoDataFrame, Shapely "
                "geometries, two columns of x and y, or cardume.lonlat(longitudes, latitudes)."
            )
        places = Places(shapes, getattr(source, "crs", None))
    order = frame_order(source, index)
    return places if order is None else places.take(order)


def as_points(source: Any, index: Any = None) -> Floats:
    """Give one point a row, from anything `as_places` takes or any (n, m) array of numbers."""
    points = None if isinstance(source, Places) else _numbers(source)
    if points is None:
        return as_places(source, index).points()
    order = frame_order(source, index)
    points = points if order is None else points[order]
    _refuse_missing(~np.isfinite(points).all(axis=1), "coordinates")
    return points


def lonlat(longitudes: ArrayLike, latitudes: ArrayLike) -> Places:
    """Mark two columns as degrees on the globe (WGS 84), so that distances are true ones.

    Parameters
    ----------
    longitudes, latitudes : array-like of shape (n_samples,)
        From -180 to 360, and from -90 to 90. A row with a NaN has no place.

    Examples
    --------
    >>> east, west = lonlat([179.9, -179.9], [0, 0]).points()
    >>> round(float(np.linalg.norm(east - west)) / 1000)
    22
    """
    try:
        x, y = (np.asarray(each, dtype=np.float64) for each in (longitudes, latitudes))
    except (TypeError, ValueError) as error:
        raise ValueError(f"Give longitudes and latitudes in decimal degrees: {error}.") from None
    if x.ndim != 1 or x.shape != y.shape:
        raise ValueError(
            f"The longitudes have shape {x.shape} and the latitudes {y.shape}; "
            "give two flat lists with one number a row."
        )
    for name, values, low, high in ("longitude", x, -180, 360), ("latitude", y, -90, 90):
        if len(rows := np.flatnonzero((values < low) | (values > high))):
            raise ValueError(
                f"Row {rows[0]} has {name} {values[rows[0]]:g}, outside {low} to {high}. "
                "Give degrees, and check that longitude and latitude are not swapped."
            )
    return Places(_dots(np.column_stack([x, y])), pyproj.CRS.from_epsg(4326))


def _numbers(source: Any) -> Floats | None:
    """Read a table of numbers, if that is what this is."""
    if hasattr(type(source), "geometry"):
        return None
    try:
        table = np.asarray(source, dtype=np.float64)
    except TypeError, ValueError:
        return None
    return table if table.ndim == 2 and table.shape[1] else None


def _dots(xy: Floats) -> NDArray[Any]:
    shapes = np.full(len(xy), None, dtype=object)
    is_known = np.isfinite(xy).all(axis=1)
    shapes[is_known] = shapely.points(xy[is_known])
    return shapes


def _refuse_missing(is_missing: ArrayLike, what: str) -> None:
    if len(rows := np.flatnonzero(is_missing)):
        others = f", like {len(rows) - 1:,} more" if len(rows) > 1 else ""
        raise ValueError(
            f"Row {rows[0]} has no {what}{others}. Give every row a place, or leave such rows out."
        )
