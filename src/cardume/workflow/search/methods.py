"""Set up the estimator that a method names, and check its options."""

import math
import re
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

from cardume.estimators.device import check_device
from cardume.estimators.genetic_clustering import GeneticClustering
from cardume.estimators.genetic_kmeans import GeneticKMeans
from cardume.estimators.kmeans import KMeans
from cardume.estimators.som import SOM
from cardume.evolution.labels import MOST_CLUSTERS
from cardume.workflow.options.groups import (
    Device,
    Effort,
    Fitness,
    Islands,
    Method,
    RegionOptions,
    RunOptions,
    SearchOptions,
    check_choice,
    check_clash,
    first_given,
)
from cardume.workflow.options.spelling import flag, with_flags
lazy from cardume.estimators.regions import Regions

MOST_K = 100_000
LONGEST_SIDE, MOST_UNITS = 2000, 250_000
PLAIN_REGIONS = RegionOptions()
OWNERS: dict[str, Sequence[str]] = {
    "effort": ["genetic", "regions"],
    "time_limit": ["genetic", "regions"],
    "geography": ["genetic", "kmeans", "paper-ga"],
    "grid": ["som"],
    "geo_tolerance": ["som"],
    "fitness": ["paper-ga"],
    "generations": ["paper-ga"],
    "compactness": ["regions"],
    "islands": ["regions"],
    **dict.fromkeys(["size", "min_size", "max_size", "balance"], ("genetic", "kmeans", "regions")),
}
# For each number, its least and greatest values, and what to give instead of any other.
LIMITS = {
    "time_limit": (math.ulp(0), 1e300, "a positive number of seconds"),
    "geography": (0, 1, "a number from 0 to 1"),
    "geo_tolerance": (0, 1e9, "a whole number of steps, 0 or more"),
    "generations": (1, 1e18, "a whole number, 1 or more"),
    "compactness": (0, 1e300, "a number, 0 or more"),
    "min_size": (0, 1e300, "a number, 0 or more"),
    "max_size": (math.ulp(0), 1e300, "a positive number"),
    "balance": (0, 1, "a share from 0 to 1, such as 0.1 for 10%"),
}


def make_estimator(
    k: int | None, search: SearchOptions, run: RunOptions, regions: RegionOptions = PLAIN_REGIONS
) -> Any:
    """Check the options here, so that errors use their names and come before any reading."""
    given = check_options(search, regions)
    check_seeds(run.seed, 1, run.jobs)
    settings: dict[str, Any] = given | {"random_state": run.seed, "n_jobs": run.jobs}
    settings.pop("size", None)
    if run.device != "cpu":
        settings["device"] = run.device
    if search.grid is not None:
        return SOM(_shape(settings.pop("grid"), k), n_clusters=k, **settings)
    if search.method == "regions":
        return Regions(None if k is None and regions.min_size else check_k(k), **settings)
    k = check_k(k)
    if search.method == "som":
        return SOM((1, k), algorithm="online", final_radius=0, **settings)
    if search.method == "paper-ga":
        if k > MOST_CLUSTERS:
            raise ValueError(f"k is {k}, but paper-ga holds {MOST_CLUSTERS}. Use --method genetic.")
        return GeneticClustering(k, **settings)
    return KMeans(k, **settings) if search.method == "kmeans" else GeneticKMeans(k, **settings)


def geographic_option(search: SearchOptions) -> str | None:
    """The option that puts geography in the objective, if any does."""
    if search.method == "regions":
        return "--method regions"
    if search.fitness == "spatial":
        return "--fitness spatial"
    if search.geo_tolerance is not None:
        return "--geo-tolerance"
    return "--geography" if search.geography else None


def sequential_option(search: SearchOptions, regions: RegionOptions = PLAIN_REGIONS) -> str | None:
    """Any option whose search cannot take the rows in parts: from a disk, on Dask or on a GPU."""
    clashes = {
        "--method paper-ga": search.method == "paper-ga",
        "--method som without --grid": search.method == "som" and search.grid is None,
        "a limit on size": regions.has_limits,
    }
    return geographic_option(search) or first_given(clashes)


def check_gpu(run: RunOptions, clash: str | None = None) -> None:
    """Refuse a GPU that is missing, or that the option `clash` could not use."""
    check_choice("--device", run.device, Device)
    if run.device == "cpu":
        return
    check_clash(f"--device {run.device}", clash)
    try:
        check_device(run.device)
    except ValueError as error:
        raise ValueError(with_flags(str(error))) from None


def check_k(k: Any) -> int:
    if not _is_whole(k) or k < 1:
        raise ValueError(f"k is {k!r}; give a whole number of clusters, 1 or more.")
    if k > MOST_K:
        raise ValueError(f"k is {k:,}, but the limit is {MOST_K:,}. Use a smaller -k.")
    return int(k)


def check_seeds(first: int, count: int, jobs: int | None) -> range:
    """Check the options that every method takes, and return the seeds to run."""
    if not _is_whole(count) or not 1 <= count <= 10**6:
        raise ValueError(f"--seeds is {count!r}; give a whole number of runs, 1 to a million.")
    if not _is_whole(first) or not 0 <= first <= 2**32 - count:
        raise ValueError(f"--seed is {first!r}; give a whole number from 0 to {2**32 - count}.")
    if jobs is not None and (not _is_whole(jobs) or jobs == 0):
        raise ValueError(f"--jobs is {jobs!r}; give a number of threads, or leave it out for all.")
    return range(first, first + count)


def _shape(grid: str | tuple[int, int], k: int | None) -> tuple[int, int]:
    """Read 10x10 or (10, 10), and check that it has units enough to merge."""
    text = "x".join(map(str, grid)) if isinstance(grid, tuple | list) else str(grid)
    found = re.fullmatch(r"([1-9]\d{0,17}) *[xX] *([1-9]\d{0,17})", text.strip())
    if not found:
        raise ValueError(f"--grid is {grid!r}; give the map's rows and columns, as in 10x10.")
    rows, columns = map(int, found.groups())
    if max(rows, columns) > LONGEST_SIDE or rows * columns > MOST_UNITS:
        raise ValueError(
            f"--grid {rows}x{columns} is too large: the limits are {LONGEST_SIDE:,} units a side, "
            f"and {MOST_UNITS:,} in all. Use a smaller one."
        )
    if k is not None and check_k(k) > rows * columns:
        raise ValueError(
            f"A {rows}x{columns} map has too few units for {k} clusters. "
            f"Use a larger --grid, or -k {rows * columns} or less."
        )
    return rows, columns


def check_options(search: SearchOptions, regions: RegionOptions) -> dict[str, Any]:
    """Give only the settings that were made, so that the defaults stay the estimator's."""
    check_choice("--method", search.method, Method)
    check_choice("--effort", search.effort, Effort)
    check_choice("--islands", regions.islands, Islands)
    if search.fitness is not None and not callable(search.fitness):
        check_choice("--fitness", search.fitness, Fitness)
    values, defaults = vars(search) | vars(regions), vars(SearchOptions()) | vars(PLAIN_REGIONS)
    given = {name: values[name] for name in OWNERS if values[name] != defaults[name]}
    for name, value in given.items():
        if search.method not in OWNERS[name]:
            raise ValueError(
                f"{flag(name)} does not apply to {search.method}. "
                f"Leave it out, or use --method {OWNERS[name][0]}."
            )
        if name in LIMITS:
            least, most, wanted = LIMITS[name]
            is_number = _is_whole(value) if "whole" in wanted else isinstance(value, Real)
            if not (is_number and least <= value <= most):
                raise ValueError(f"{flag(name)} is {value!r}; give {wanted}.")
    if search.method == "paper-ga" and search.geography and search.fitness != "spatial":
        raise ValueError("With paper-ga, --geography needs --fitness spatial. Add that too.")
    if search.method != "regions" and regions.size is not None and not regions.has_limits:
        raise ValueError(
            "--size is for limits on size: add --min-size, --max-size or --balance. "
            "To make some rows count for more, use --weights."
        )
    return given


def _is_whole(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)
