"""Find the columns of longitude and latitude in a table."""

import re

import polars as pl

from cardume.io.table import Table
from cardume.workflow.columns.cells import checked
from cardume.workflow.columns.names import match_one
from cardume.workflow.columns.roles import snake_case
lazy from cardume.geo.places import Places, lonlat

# With what comes before and after, so that pickup_lon is paired with pickup_lat.
LONGITUDE = re.compile(r"(|.*_)(?:lon|long|lng|longitude|longitud)(|_.*)")
LATITUDE = re.compile(r"(|.*_)(?:lat|latitude|latitud)(|_.*)")
RANGES = {"--lon": (-180, 360), "--lat": (-90, 90)}
LEAST_POSSIBLE = 0.75  # Coordinates may hold a few codes such as -999, but not many.


def named_pair(table: Table, lon: str | None, lat: str | None) -> tuple[str, str]:
    """The columns that the options name, which must hold degrees or blanks."""
    if lon is None or lat is None:
        raise ValueError("--lon and --lat go together. Name both columns, or neither.")
    pair = match_one(table, lon, "--lon"), match_one(table, lat, "--lat")
    if pair[0] == pair[1]:
        raise ValueError(f"--lon and --lat both name {pair[0]!r}. Name a column for each.")
    for name, (option, (low, high)) in zip(pair, RANGES.items(), strict=True):
        values = checked(table, name, option, allow_blanks=True)
        if len(rows := (~values.is_between(low, high)).arg_true()):
            raise ValueError(
                f"Column {name!r} has {values[rows[0]]:g} in {table.locate(rows[0])}, but {option} "
                f"takes degrees from {low} to {high}. Check that --lon and --lat are not swapped."
            )
    return pair


def usual_pairs(table: Table) -> tuple[list[tuple[str, str]], list[str]]:
    """The pairs of columns whose names and values say that they are coordinates, and notes."""
    lons, lats = (
        {
            found.groups(): name
            for name in table.numbers
            if (found := pattern.fullmatch(snake_case(name)))
        }
        for pattern in (LONGITUDE, LATITUDE)
    )
    pairs, notes = [], []
    for pair in ((lons[context], lats[context]) for context in lons if context in lats):
        given = min(table.numbers[name].n_numbers for name in pair)
        if _possible(table, pair).sum() >= LEAST_POSSIBLE * max(given, 1):
            pairs.append(pair)
        else:
            notes.append(f"{pair[0]} and {pair[1]} are not decimal degrees, so they place no rows.")
    return pairs, notes


def read_points(table: Table, pair: tuple[str, str]) -> Places:
    """A row whose coordinates are blank or impossible has no place."""
    is_lost = ~_possible(table, pair)
    return lonlat(*(table.numbers[name].values.set(is_lost, None).to_numpy() for name in pair))


def _possible(table: Table, pair: tuple[str, str]) -> pl.Series:
    lon, lat = (table.numbers[name].values for name in pair)
    return (lon.is_between(*RANGES["--lon"]) & lat.is_between(*RANGES["--lat"])).fill_null(False)
