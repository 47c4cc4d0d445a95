"""`cardume.fit`: read, choose columns, scale, search, describe."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardume.api.result import Result
from cardume.io.files import read_file
from cardume.io.frames import as_frame, index_names, read_frame
from cardume.io.numbers import Mark
from cardume.io.table import Table, unused_name
from cardume.workflow.columns import Names, select_columns
from cardume.workflow.profiles import largest_first, profile
from cardume.workflow.scaling import Scale, fit_scaling
from cardume.workflow.search import Effort, Method, check_enough_rows, make_estimator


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
    jobs: int | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: Mark | None = None,
    header: bool | None = None,
    progress: Callable[[float, float], None] | None = None,
) -> Result:
    """Find the best k groups in a table. This is what `cardume fit` does.

    Parameters
    ----------
    source : path or data frame
        A CSV or Parquet file, or a pandas, Polars or other frame that Narwhals knows.
    k : int
        The number of clusters.
    method : {"genetic", "kmeans"}
        A genetic search for the lowest sum of squares, or plain k-means with restarts.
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
    jobs : int, optional
        The number of threads. By default, every core.
    encoding, separator, decimal, header : optional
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
        method, k, seed=seed, effort=effort, time_limit=time_limit, jobs=jobs
    )
    if isinstance(source, str | os.PathLike):
        frame, path = None, Path(source).expanduser().absolute()
        table = read_file(
            path, encoding=encoding, separator=separator, decimal=decimal, header=header
        )
    else:
        frame = as_frame(source)
        table = read_frame(frame, decimal)
        id = id or index_names(frame)

    selection = select_columns(table, columns, id)
    scaling = fit_scaling(selection.values, scale)
    rows = scaling.apply(selection.values)
    check_enough_rows(rows, estimator.n_clusters)
    estimator.fit(rows, progress=progress)

    labels = largest_first(estimator.labels_)
    label_column = unused_name("cluster", {name.lower() for name in table.cells.columns})
    notes = table.notes + selection.notes + _cautions(table, labels, estimator.n_clusters)
    if label_column != "cluster":
        notes.append(f"The table has a cluster column already: the new one is {label_column}.")
    return Result(
        labels=labels + 1,
        label_column=label_column,
        method=method,
        scale=scale,
        interrupted=estimator.interrupted_,
        evidence=getattr(estimator, "evidence_", None),
        notes=notes,
        _profiles=profile(selection.values, scaling.spread, labels),
        _source=table,
        _numeric=selection.numeric,
        _frame=frame,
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
