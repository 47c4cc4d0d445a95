"""Longitude and latitude: in space, where the date line and the poles are nothing special."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


class Globe(NamedTuple):
    """The ellipsoid of a geographic coordinate system, and the unit of its angles."""

    geod: Any
    """A `pyproj.Geod`."""
    turn: float
    """A full circle: 360 in degrees, 400 in grads."""

    @classmethod
    def of(cls, crs: Any) -> Globe:
        """Read a geographic `pyproj.CRS`."""
        return cls(crs.get_geod(), round(2 * np.pi / crs.axis_info[0].unit_conversion_factor, 9))

    def to_space(self, lonlat: Floats) -> Floats:
        """Turn (n, 2) longitudes and latitudes into (n, 3) metres from the Earth's center."""
        longitude, latitude = lonlat.T * (2 * np.pi / self.turn)
        sine = np.sin(latitude)
        radius = self.geod.a / np.sqrt(1 - self.geod.es * sine**2)
        ring = radius * np.cos(latitude)
        height = radius * (1 - self.geod.es) * sine
        return np.column_stack([ring * np.cos(longitude), ring * np.sin(longitude), height])

    def from_space(self, points: Floats) -> Floats:
        """Undo `to_space`. A point under the surface comes up to it."""
        x, y, z = points.T
        angles = np.arctan2(y, x), np.arctan2(z, (1 - self.geod.es) * np.hypot(x, y))
        return np.column_stack(angles) * (self.turn / (2 * np.pi))

    def distances(self, points: Floats, others: Floats) -> Floats:
        """Measure the metres over the surface between pairs of points in space."""
        here, there = (self.from_space(each) * (360 / self.turn) for each in (points, others))
        return np.array(self.geod.inv(*here.T.tolist(), *there.T.tolist())[2])


def directions(points: Floats) -> Floats:
    """Scale points in space to length 1."""
    return points / np.sqrt(np.einsum("...i,...i", points, points))[..., None]


def facing(point: Floats) -> Floats:
    """Give the directions east, north and up at a point in space, as a matrix's columns."""
    x, y, z = point
    longitude, latitude = np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))
    east = np.array([-np.sin(longitude), np.cos(longitude), 0])
    up = np.cos(latitude) * np.array([east[1], -east[0], np.tan(latitude)])
    return np.column_stack([east, np.cross(up, east), up])
