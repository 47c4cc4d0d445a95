"""The options of `fit` and `compare`, each declared once.

The command's flags and help, and the functions' keywords and docstrings, are all made from these
classes. Types are those of the command line. `--help` reads this, so it loads no library.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, get_args

Method = Literal["genetic", "kmeans", "som", "paper-ga", "regions"]
Effort = Literal["fast", "normal", "thorough"]
Fitness = Literal["sse", "absolute", "determinant", "spatial"]
Neighbors = Literal["queen", "rook", "nearest", "delaunay"]
Islands = Literal["link", "separate"]
Format = Literal["csv", "xlsx", "parquet"]
Image = Literal["png", "svg"]
Device = Literal["cpu", "cuda"]
SEEDS = 5  # For each method of a comparison.


@dataclass(frozen=True)
class PlaceOptions:
    """Where rows lie.

    Parameters
    ----------
    lon
        The column of longitudes. By default, found by its name.
    lat
        The column of latitudes.
    boundaries
        A geographic file with the shapes of the table's rows, joined by id.
    on
        The column to join by, or TABLE_COLUMN=BOUNDARY_COLUMN. By default, found from the ids.
    neighbors
        Which rows are neighbors. By default queen for areas, and delaunay for points.
    """

    lon: str | None = None
    lat: str | None = None
    boundaries: Path | None = None
    on: str | None = None
    neighbors: Neighbors | None = None


@dataclass(frozen=True)
class ClusterOptions:
    """Tiers, names and numbers.

    Parameters
    ----------
    tiers
        Nested clusters, such as 8,3,3: eight, each split in three, and each of those in three.
    names
        A name for each cluster, as in 'A,B,C', or for some, as in '1=Families,3b=Students'.
    like
        The folder of an earlier fit. Clusters that resemble its own get their numbers and names.
    """

    tiers: str | None = None
    names: str | None = None
    like: Path | None = None


@dataclass(frozen=True)
class SearchOptions:
    """Search.

    Parameters
    ----------
    method
        Genetic search, k-means, a self-organizing map, the paper's algorithm, or connected regions.
    effort
        For genetic and regions: how much work the search does.
    time_limit
        For genetic and regions: search for this many seconds instead.
    geography
        For genetic, kmeans and the spatial fitness: how much location counts, from 0 to 1.
    grid
        For som: a map such as 10x10, merged into k clusters. Without k, each unit is a cluster.
    geo_tolerance
        For som: seek a row's unit within this many steps of the geographically nearest one.
    fitness
        For paper-ga: what to minimize. By default sse, the sum of squares.
    generations
        For paper-ga: how many to breed. By default, 15000.
    """

    method: Method = "genetic"
    effort: Effort = "normal"
    time_limit: float | None = None
    geography: float | None = None
    grid: str | None = None
    geo_tolerance: int | None = None
    fitness: Fitness | None = None
    generations: int | None = None


@dataclass(frozen=True)
class RegionOptions:
    """Sizes and regions.

    Parameters
    ----------
    size
        A column to measure clusters by, such as population. By default, their number of rows.
    min_size
        The least size of a cluster. For regions without k, make as many as this allows.
    max_size
        The greatest size of a cluster.
    balance
        Keep each cluster within this share of the mean size, such as 0.1.
    compactness
        For regions: the charge for long boundaries; 0 is none. By default, a moderate one.
    islands
        For regions: link each piece of the map to the nearest, as a ferry would, or keep it apart.
    """

    size: str | None = None
    min_size: float | None = None
    max_size: float | None = None
    balance: float | None = None
    compactness: float | None = None
    islands: Islands = "link"

    @property
    def has_limits(self) -> bool:
        return (self.min_size, self.max_size, self.balance) != (None, None, None)


@dataclass(frozen=True)
class RunOptions:
    """Running.

    Parameters
    ----------
    seed
        The same seed gives the same result, unless there is a time limit.
    jobs
        The number of threads. By default, every core.
    device
        For genetic, kmeans, and som with a grid: cuda runs the search on an NVIDIA GPU.
    """

    seed: int = 0
    jobs: int | None = None
    device: Device = "cpu"


@dataclass(frozen=True)
class LargeOptions:
    """Large tables and long searches.

    Parameters
    ----------
    memory
        The memory to stay within, such as 2GB. A larger file is read in passes. By default, all
        that this process may use.
    scheduler
        The address of a Dask scheduler, such as tcp://host:8786, whose workers run the search.
    checkpoint
        For genetic and regions: a file from which the same command goes on if it was stopped.
    """

    memory: str | None = None
    scheduler: str | None = None
    checkpoint: Path | None = None


def check_choice(option: str, value: object, choices: Any) -> None:
    if value not in get_args(choices):
        raise ValueError(f"{option} is {value!r}; choose from {', '.join(get_args(choices))}.")


def first_given(options: Mapping[str, object]) -> str | None:
    """The first of these whose value is true."""
    return next((option for option, is_given in options.items() if is_given), None)


def check_clash(option: str, other: str | None) -> None:
    if other:
        raise ValueError(f"{option} does not work with {other}. Leave one of them out.")
