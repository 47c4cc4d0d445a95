"""Work out where a table's rows lie: from its own shapes, its coordinates or a boundary file."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardume.io.files import read_source
from cardume.io.options import FileOptions
from cardume.io.table import Table
from cardume.workflow.arithmetic.arrays import Indices
from cardume.workflow.arithmetic.figures import listing
from cardume.workflow.columns.names import Names
from cardume.workflow.columns.roles import Role
from cardume.workflow.options.groups import PlaceOptions
from cardume.workflow.places.coordinates import named_pair, read_points, usual_pairs
from cardume.workflow.places.joining import describe_join, find_join
lazy from cardume.geo.places import Places

WAYS = "Give a geographic file, or name coordinates with --lon and --lat, or add --boundaries."


@dataclass(frozen=True)
class Location:
    places: Places | None = None
    roles: dict[str, Role] = field(default_factory=dict)
    """The columns that say where, and so are no measurements."""
    notes: list[str] = field(default_factory=list)
    is_from_cells: bool = False
    """Whether the table's own columns hold the places."""
    unmatched: NDArray[np.bool_] | None = None
    """After a join, the rows that found no boundary."""
    boundary_path: Path | None = None


def locate(table: Table, options: PlaceOptions, ids: Names, layer: str | None) -> Location:
    """Boundaries come before the table's own shapes, and those before its coordinates."""
    if options.lon is None and options.lat is None:
        pairs, notes = usual_pairs(table)
    else:
        pairs, notes = [named_pair(table, options.lon, options.lat)], []
    roles = {name: Role.COORDINATE for pair in pairs for name in pair}
    found = Location(table.places, roles, notes)
    if options.boundaries is not None:
        found = _joined(found, table, options.boundaries, options.on, ids, layer)
    elif options.on is not None:
        raise ValueError("--on names the ids to join by. Give --boundaries too, or leave it out.")
    elif table.positions is not None and pairs:
        notes.append("A file that is read in passes gets no map and no GeoPackage.")
    elif table.places is None and len(pairs) == 1:
        notes.append("Took {} and {} as longitude and latitude.".format(*pairs[0]))
        found = replace(found, places=read_points(table, pairs[0]), is_from_cells=True)
    elif table.places is None and pairs:
        notes.append("Several pairs of columns hold coordinates: choose with --lon and --lat.")
    if found.places is not None:
        if found.places.crs is None:
            notes.append("The shapes have no coordinate system, so they were taken as flat.")
        if len(rows := shapeless(found)):
            shown = listing([table.locate(int(row)) for row in rows[:3]])
            notes.append(f"Rows with no place ({len(rows):,}): {shown}{'...' * (len(rows) > 3)}.")
    return found


def shapeless(location: Location) -> Indices:
    """The rows whose shape or coordinates are blank, not counting those that a join left over."""
    if location.places is None:
        return np.empty(0, np.intp)
    is_missing = location.places.is_missing
    if location.unmatched is not None:
        is_missing &= ~location.unmatched
    return np.flatnonzero(is_missing)


def _joined(
    found: Location, table: Table, source: Any, on: str | None, ids: Names, layer: str | None
) -> Location:
    if hasattr(type(source), "to_frame"):  # A GeoSeries, whose index holds the ids.
        source = source.to_frame()
    boundaries, _ = read_source(source, FileOptions(layer=layer))
    if boundaries.places is None:
        raise ValueError(
            f"--boundaries {boundaries.path or 'is a frame that'} has no shapes. Give a "
            "GeoPackage, Shapefile, GeoJSON or GeoParquet file, or a GeoDataFrame."
        )
    join = find_join(table, boundaries, on, ids)
    unmatched = join.shapes.is_null().to_numpy()
    places = boundaries.places.take(join.shapes.fill_null(0).to_numpy())
    places.shapes[unmatched] = None
    found.roles[join.key] = Role.ID
    found.notes.extend(describe_join(join, table, boundaries))
    return replace(found, places=places, unmatched=unmatched, boundary_path=boundaries.path)
