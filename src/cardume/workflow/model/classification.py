"""All that is kept of a fit: enough to name its clusters and place new rows, and no rows."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
lazy import pyproj
lazy import shapely

from cardume.workflow.arithmetic.arrays import Floats, Indices, groups
from cardume.workflow.columns.norms import Norm
from cardume.workflow.model.naming import Naming, by_code
from cardume.workflow.prepare.transform import Preparation
from cardume.workflow.search.codes import numbers, parent_of
from cardume.workflow.search.splits import Split
lazy from cardume.geo.places import Places

Rule = Literal["nearest", "size-limits", "free-labels", "regions", "spatial"]
"""What decided the fitted rows' clusters. Only under the first is it just their nearest center."""
CAVEATS = {
    "size-limits": "The fit's limits on size are not enforced here: each row goes to its nearest "
    "center, so a row of the fit may get another cluster.",
    "free-labels": "Each row goes to its nearest mean. The paper-ga method need not do so, so a "
    "row of the fit may get another cluster.",
}
REFUSALS = {
    "regions": "regions must be connected, so a row's region depends on its neighbors and not on "
    "its values alone",
    "spatial": "under the spatial fitness a row's cluster depends on its neighbors' clusters and "
    "not on its values alone",
}


class Cluster(NamedTuple):
    code: str
    name: str | None
    color: str
    size: int
    center: dict[str, float | None]
    """In readable units."""
    place: list[float] | None
    """The mean place of its rows, where geography counted."""
    reach: float | None = None
    """In the last tier, the distance beyond which a row is unusual."""


class Placed(NamedTuple):
    clusters: list[Indices]
    """For each tier, each row's position in `Classification.clusters`, or -1."""
    distances: Floats
    """To the center that placed each row in the last tier, or NaN."""


@dataclass(frozen=True, eq=False)
class Classification:
    method: str
    rule: Rule
    tiers: list[int]
    """The parts asked of each parent, tier by tier."""
    clusters: list[Cluster]
    """Tier by tier, in order."""
    preparation: Preparation
    splits: list[Split]
    """Parents before their parts. Empty if new rows cannot be placed."""
    norms: list[Norm]
    ids: list[str]
    """The names of the columns that identified rows."""
    coordinates: list[str] | None
    """The names of the columns of longitude and latitude, if any were used."""
    crs: str | None
    """The coordinate system of all places here, as WKT."""

    @cached_property
    def positions(self) -> dict[str, int]:
        return {cluster.code: at for at, cluster in enumerate(self.clusters)}

    @property
    def rows(self) -> int:
        return sum(cluster.size for cluster in self.tier(0))

    @property
    def needs_places(self) -> bool:
        return any(split.places is not None for split in self.splits)

    def tier(self, depth: int) -> list[Cluster]:
        return [each for each in self.clusters if len(numbers(each.code)) == depth + 1]

    def named(self, names: Naming) -> Classification:
        given = by_code(names, list(self.positions))
        clusters = [each._replace(name=given.get(each.code, each.name)) for each in self.clusters]
        return replace(self, clusters=clusters)

    def check_can_place(self) -> None:
        if reason := REFUSALS.get(self.rule):
            raise ValueError(
                f"This model cannot place new rows: {reason}. Fit all the rows again with --like, "
                "which keeps numbers and names, or fit with --geography, which can place them."
            )

    def place(self, rows: Floats, points: Floats | None) -> Placed:
        """Go down the tiers. A row with no known value, or no place if one is needed, stays out."""
        is_known = ~np.isnan(rows).all(axis=1)
        if points is not None and self.needs_places:
            is_known &= ~np.isnan(points).any(axis=1)
        members = {"": np.flatnonzero(is_known)}
        found = [np.full(len(rows), -1) for _ in self.tiers]
        squares = np.full(len(rows), np.nan)
        for split in self.splits:
            if not len(own := members.pop(parent_of(split.codes[0]), np.empty(0, np.intp))):
                continue
            which = slice(None) if len(own) == len(rows) else own
            nearest, squares[which] = split.nearest(
                rows[which], None if points is None else points[which]
            )
            chosen = np.array([self.positions[code] for code in split.codes])[nearest]
            found[depth := len(numbers(split.codes[0])) - 1][which] = chosen
            if depth + 1 < len(self.tiers):
                members |= {self.clusters[at].code: own[i] for at, i in groups(chosen).items()}
        return Placed(found, np.sqrt(squares))

    def points_of(self, places: Places) -> Floats:
        """A point for each row in this model's coordinate system; NaN where it has no place."""
        if (self.crs is None) != (places.crs is None):
            raise ValueError(
                f"The places of {'the fit' if self.crs is None else 'these rows'} have no "
                "coordinate system and the others do, so they cannot be compared. Give both one."
            )
        if self.crs is not None:
            try:
                crs = pyproj.CRS(self.crs)
                convert = pyproj.Transformer.from_crs(places.crs, crs, always_xy=True).transform
            except pyproj.exceptions.ProjError as error:
                raise ValueError(
                    f"The rows' places cannot be put in the model's coordinate system ({error})."
                ) from None
            if crs != places.crs:
                places = Places(shapely.transform(places.shapes, convert, interleaved=False), crs)
        is_placed = ~places.is_missing
        if not is_placed.any():
            raise ValueError("No row has a place that the model can use. Check the coordinates.")
        known = places.take(is_placed).points()
        points = np.full((len(places), known.shape[1]), np.nan)
        points[is_placed] = known
        return points

    def with_reach(self, placed: Placed) -> Classification:
        """Set how far is unusual, from the fitted rows: a quarter beyond their 99th percentile.

        A cluster that is looser than the rest goes by its own rows.
        """
        last = placed.clusters[-1]
        sizes = np.bincount(last)[last]
        # A center leans towards its own rows, so new ones lie farther from it.
        distances = placed.distances * np.sqrt((sizes + 1) / np.maximum(sizes - 1, 1))
        usual = _high(distances)
        own = {at: _high(distances[members]) for at, members in groups(last).items()}
        clusters = [
            each._replace(reach=max(usual, own.get(at, 0.0)))
            if len(numbers(each.code)) == len(self.tiers)
            else each
            for at, each in enumerate(self.clusters)
        ]
        return replace(self, clusters=clusters)


def _high(distances: Floats) -> float:
    return 1.25 * float(np.quantile(distances, 0.99))
