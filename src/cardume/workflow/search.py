"""Set up the estimator that a method names, and check that it has something to find."""

import math
from numbers import Integral, Real
from typing import Any, Literal, get_args

import numpy as np
import polars as pl
from numpy.typing import NDArray

from cardume.estimators.genetic_kmeans import GeneticKMeans
from cardume.estimators.kmeans import KMeans

Method = Literal["genetic", "kmeans"]
Effort = Literal["fast", "normal", "thorough"]


def make_estimator(
    method: Method,
    k: int | None,
    *,
    seed: int,
    effort: Effort,
    time_limit: float | None,
    jobs: int | None,
) -> Any:
    """Check the options here, so that errors use their names and come before any reading."""
    if k is None:
        raise ValueError("Say how many clusters to find, as in -k 5 (k=5 in Python).")
    if not _is_whole(k) or k < 1:
        raise ValueError(f"k is {k!r}; give a whole number of clusters, 1 or more.")
    if not _is_whole(seed) or not 0 <= seed < 2**32:
        raise ValueError(f"--seed is {seed!r}; give a whole number from 0 to {2**32 - 1}.")
    if jobs is not None and (not _is_whole(jobs) or jobs == 0):
        raise ValueError(f"--jobs is {jobs!r}; give a number of threads, or leave it out for all.")
    if effort not in get_args(Effort):
        raise ValueError(f"--effort is {effort!r}; choose from {', '.join(get_args(Effort))}.")
    if time_limit is not None and not (isinstance(time_limit, Real) and 0 < time_limit < math.inf):
        raise ValueError(f"--time-limit is {time_limit!r}; give a positive number of seconds.")

    if method == "genetic":
        return GeneticKMeans(
            k, effort=effort, time_limit=time_limit, random_state=seed, n_jobs=jobs
        )
    if method != "kmeans":
        raise ValueError(f"--method is {method!r}; choose from {', '.join(get_args(Method))}.")
    if effort != "normal" or time_limit is not None:
        raise ValueError("--effort and --time-limit need --method genetic. Leave them out.")
    return KMeans(k, random_state=seed, n_jobs=jobs)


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


def _is_whole(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)
