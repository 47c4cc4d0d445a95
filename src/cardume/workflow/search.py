"""Set up the estimator that a method names, and check that it has something to find."""

import math
import re
from collections.abc import Callable
from numbers import Integral, Real
from typing import Any, Literal, get_args

import numpy as np
import polars as pl
from numpy.typing import NDArray

from cardume.estimators.genetic_clustering import GeneticClustering, most_rows
from cardume.estimators.genetic_kmeans import GeneticKMeans
from cardume.estimators.kmeans import KMeans
from cardume.estimators.som import SOM
from cardume.evolution.labels import MOST_CLUSTERS

Method = Literal["genetic", "kmeans", "som", "paper-ga"]
Effort = Literal["fast", "normal", "thorough"]
FitnessName = Literal["sse", "absolute", "determinant"]
Fitness = FitnessName | Callable[..., Any]
Grid = str | tuple[int, int]


def make_estimator(
    method: Method,
    k: int | None,
    *,
    seed: int,
    jobs: int | None,
    effort: Effort = "normal",
    time_limit: float | None = None,
    grid: Grid | None = None,
    fitness: Fitness | None = None,
    generations: int | None = None,
) -> Any:
    """Check the options here, so that errors use their names and come before any reading."""
    _check_choice("--method", method, Method)
    _check_choice("--effort", effort, Effort)
    for option, is_given, owner in [
        ("--effort", effort != "normal", "genetic"),
        ("--time-limit", time_limit is not None, "genetic"),
        ("--grid", grid is not None, "som"),
        ("--fitness", fitness is not None, "paper-ga"),
        ("--generations", generations is not None, "paper-ga"),
    ]:
        if is_given and method != owner:
            raise ValueError(
                f"{option} does not apply to {method}. Leave it out, or use --method {owner}."
            )
    check_seeds(seed, 1, jobs)
    shared: dict[str, Any] = {"random_state": seed, "n_jobs": jobs}
    if grid is not None:
        return SOM(_shape(grid, k), n_clusters=k, **shared)
    k = check_k(k)
    if method == "som":
        return SOM((1, k), algorithm="online", final_radius=0, **shared)
    if method == "kmeans":
        return KMeans(k, **shared)
    if method == "paper-ga":
        if k > MOST_CLUSTERS:
            raise ValueError(f"k is {k}, but paper-ga holds {MOST_CLUSTERS}. Use --method genetic.")
        return GeneticClustering(k, **_breeding(fitness, generations), **shared)
    if time_limit is not None and not (isinstance(time_limit, Real) and 0 < time_limit < math.inf):
        raise ValueError(f"--time-limit is {time_limit!r}; give a positive number of seconds.")
    return GeneticKMeans(k, effort=effort, time_limit=time_limit, **shared)


def check_k(k: int | None) -> int:
    if k is None:
        raise ValueError("Say how many clusters to find, as in -k 5 (k=5 in Python).")
    if not _is_whole(k) or k < 1:
        raise ValueError(f"k is {k!r}; give a whole number of clusters, 1 or more.")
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


def too_large_for_paper_ga(n_rows: int, k: int) -> str | None:
    """Say why its published settings would not do, if so."""
    if k > MOST_CLUSTERS:
        return f"it holds at most {MOST_CLUSTERS} clusters"
    if n_rows <= most_rows(k):
        return None
    return (
        f"with k = {k} its published settings converge on at most {most_rows(k):,} rows, "
        f"and this table has {n_rows:,}"
    )


def check_enough_rows(rows: NDArray[np.float64], k: int) -> None:
    """Refuse more clusters than there are distinct rows."""
    # The first rows nearly always show enough variety, which spares a pass over the rest.
    for sample in (rows[: 4 * k], rows):
        distinct = pl.DataFrame(sample, orient="row").n_unique()
        if distinct >= k:
            return
    which = "" if distinct == len(rows) else " that differ in the chosen columns"
    raise ValueError(
        f"{k:,} clusters need at least {k:,} distinct rows, but the table has only "
        f"{distinct:,}{which}. Use -k {distinct}{' or less' * (distinct > 1)}."
    )


def _shape(grid: Grid, k: int | None) -> tuple[int, int]:
    """Read 10x10 or (10, 10), and check that it has units enough to merge."""
    text = "x".join(map(str, grid)) if isinstance(grid, tuple | list) else str(grid)
    found = re.fullmatch(r"([1-9]\d{0,3}) *[xX] *([1-9]\d{0,3})", text.strip())
    if not found:
        raise ValueError(f"--grid is {grid!r}; give the map's rows and columns, as in 10x10.")
    rows, columns = map(int, found.groups())
    if k is not None and check_k(k) > rows * columns:
        raise ValueError(
            f"A {rows}x{columns} map has too few units for {k} clusters. "
            f"Use a larger --grid, or -k {rows * columns} or less."
        )
    return rows, columns


def _breeding(fitness: Fitness | None, generations: int | None) -> dict[str, Any]:
    """Only the settings given, so that the defaults stay the estimator's."""
    if fitness is not None and not callable(fitness):
        _check_choice("--fitness", fitness, FitnessName)
    if generations is not None and (not _is_whole(generations) or generations < 1):
        raise ValueError(f"--generations is {generations!r}; give a whole number, 1 or more.")
    settings = {"fitness": fitness, "generations": generations}
    return {name: value for name, value in settings.items() if value is not None}


def _check_choice(option: str, value: object, choices: Any) -> None:
    if value not in get_args(choices):
        raise ValueError(f"{option} is {value!r}; choose from {', '.join(get_args(choices))}.")


def _is_whole(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)
