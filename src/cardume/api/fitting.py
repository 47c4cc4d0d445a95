"""`cardume.fit`: read, choose columns, scale, search, describe."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardume.api.result import Result
from cardume.io.numbers import Mark
from cardume.io.table import Table
from cardume.workflow.columns import Names
from cardume.workflow.prepare import prepare
from cardume.workflow.profiles import largest_first, profile
from cardume.workflow.scaling import Scale
from cardume.workflow.search import (
    Effort,
    Fitness,
    Grid,
    Method,
    check_enough_rows,
    make_estimator,
    too_large_for_paper_ga,
)


def fit(
    source: Any,
    k: int | None = None,
    *,
    method: Method = "genetic",
    columns: Names = None,
    id: Names = None,
    scale: Scale = "zscore",
    seed: int = 0,
    effort: Effort = "normal",
    time_limit: float | None = None,
    grid: Grid | None = None,
    fitness: Fitness | None = None,
    generations: int | None = None,
    jobs: int | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: Mark | None = None,
    header: bool | None = None,
    totals: bool | None = None,
    progress: Callable[[float, float], None] | None = None,
) -> Result:
    """Find the best k groups in a table. This is what `cardume fit` does.

    Parameters
    ----------
    source : path or data frame
        A CSV or Parquet file, or a pandas, Polars or other frame that Narwhals knows.
    k : int
        The number of clusters. It may be left out only with `grid`.
    method : {"genetic", "kmeans", "som", "paper-ga"}
        A genetic search for the lowest sum of squares; plain k-means with restarts; a
        self-organizing map; or Painho and Bação's genetic algorithm as published.
    columns : list of str, or str with commas, optional
        Names in any letter case, or patterns such as ``"*_pct"``. By default, every
        measurement; `Result.notes` says what was left out.
    id : str or list of str, optional
        Columns that identify rows, and are never clustered on.
    scale : {"zscore", "range", "robust", "none"}
        Divide each column by its standard deviation, range or interquartile range, or not at all.
    seed : int
        The same seed gives the same result, unless there is a time limit.
    effort : {"fast", "normal", "thorough"}
        How much work the genetic search does.
    time_limit : float, optional
        Search for this many seconds instead.
    grid : str or pair of int, optional
        For "som": a map such as ``"10x10"`` or ``(10, 10)``. Its units are merged into k clusters,
        or without k are each a cluster. By default, a line of k units trained row by row.
    fitness : {"sse", "absolute", "determinant"} or callable, optional
        For "paper-ga": what to minimize. By default, the sum of squares.
    generations : int, optional
        For "paper-ga". By default 15,000, and a table too large for those is refused.
    jobs : int, optional
        The number of threads. By default, every core.
    encoding, separator, decimal, header, totals : optional
        How a CSV file is written. By default, worked out from the file.
    progress : callable, optional
        Called during the search with the fraction done and the best sum of squares so far.

    Returns
    -------
    Result
        After Ctrl-C during the search, the best result so far, with `interrupted` set.

    Examples
    --------
    >>> import cardume, polars as pl
    >>> shops = pl.DataFrame({"shop": list("abcde"), "sales": [90, 11, 9, 10, 94]})
    >>> cardume.fit(shops, k=2).profiles.rows()
    [(1, 3, 10.0), (2, 2, 92.0)]
    """
    estimator = make_estimator(
        method,
        k,
        seed=seed,
        jobs=jobs,
        effort=effort,
        time_limit=time_limit,
        grid=grid,
        fitness=fitness,
        generations=generations,
    )
    data = prepare(
        source,
        columns,
        id,
        scale,
        encoding=encoding,
        separator=separator,
        decimal=decimal,
        header=header,
        totals=totals,
    )
    if k is not None:
        check_enough_rows(data.rows, k)
        is_published = method == "paper-ga" and generations is None
        if is_published and (reason := too_large_for_paper_ga(len(data.rows), k)):
            raise ValueError(
                f"The table is too large for paper-ga: {reason}. "
                "Use --method genetic, or raise --generations."
            )
    estimator.fit(data.rows, progress=progress)

    labels = largest_first(estimator.labels_)
    label_column = data.source.unused_name("cluster")
    notes = data.notes
    if k is None:
        used, units = labels.max() + 1, np.prod(estimator.shape)
        notes.append(f"A cluster is a unit of the map; {used:,} of its {units:,} have rows.")
    else:
        notes += _cautions(data.source.table, labels, k)
    if label_column != "cluster":
        notes.append(f"The table has a cluster column already: the new one is {label_column}.")
    return Result(
        labels=labels + 1,
        label_column=label_column,
        method=method,
        scale=scale,
        fitness=fitness,
        interrupted=estimator.interrupted_,
        evidence=getattr(estimator, "evidence_", None),
        quantization_error=getattr(estimator, "quantization_error_", None),
        topographic_error=getattr(estimator, "topographic_error_", None),
        notes=notes,
        _profiles=profile(data.selection.values, data.scaling.spread, labels),
        _source=data.source,
    )


def _cautions(table: Table, labels: NDArray[np.int64], k: int) -> list[str]:
    sizes = np.bincount(labels)
    notes = []
    if len(sizes) < k:
        notes.append(f"Only {len(sizes)} of the {k} clusters have any rows.")
    # Where clusters are large on average, a row alone is often a mistake in the data.
    if len(labels) >= 10 * k and len(alone := np.flatnonzero(sizes[labels] == 1)):
        rows = ", ".join(table.locate(int(row)) for row in alone[:3])
        more = f" and {len(alone) - 3} more" if len(alone) > 3 else ""
        notes.append(f"Alone in a cluster, so check for a wild value or a total: {rows}{more}.")
    return notes
