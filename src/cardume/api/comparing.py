"""`cardume.compare`: every method on the same table."""

from collections.abc import Callable
from typing import Any, get_args

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from cardume.api.comparison import Comparison
from cardume.io.numbers import Mark
from cardume.workflow.columns import Names
from cardume.workflow.prepare import prepare
from cardume.workflow.scaling import Scale
from cardume.workflow.search import (
    Method,
    check_enough_rows,
    check_k,
    check_seeds,
    too_large_for_paper_ga,
)
from cardume.workflow.trials import Trial, run_trials
from cardume.workflow.truth import read_truth


def compare(
    X: Any,
    k: int | None = None,
    truth: str | ArrayLike | None = None,
    *,
    seeds: int = 5,
    columns: Names = None,
    id: Names = None,
    scale: Scale = "zscore",
    seed: int = 0,
    jobs: int | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: Mark | None = None,
    header: bool | None = None,
    totals: bool | None = None,
    progress: Callable[[float, float], None] | None = None,
) -> Comparison:
    """Run each method of `fit` over several seeds. This is what `cardume compare` does.

    Parameters
    ----------
    X : array of shape (n_rows, n_columns), data frame or path
        An array is scaled like any other table, and all its columns are used.
    k : int
        The number of clusters.
    truth : str or array of shape (n_rows,), optional
        Each row's true class, or the name of a column that holds it and is never clustered on.
    seeds : int
        How many times each method runs.
    seed : int
        The first seed; the others follow it.
    columns, id, scale, jobs, encoding, separator, decimal, header, totals, progress : optional
        As in `fit`.

    Returns
    -------
    Comparison
        After Ctrl-C, of the runs that had finished, with `interrupted` set.

    Examples
    --------
    >>> import cardume
    >>> X, truth = cardume.datasets.blobs()
    >>> cardume.compare(X, 3, truth, seeds=1).methods["misclassified"].to_list()
    [0, 0, 0, 0]
    """
    k, all_seeds = check_k(k), check_seeds(seed, seeds, jobs)
    truth_column = truth if isinstance(truth, str) else None
    if isinstance(X, np.ndarray | list | tuple):
        X = _as_table(X)
        if columns is None and id is None and truth_column is None:
            columns = X.columns  # Or a column of rising whole numbers would be taken for ids.
    data = prepare(
        X,
        columns,
        id,
        scale,
        truth_column,
        encoding=encoding,
        separator=separator,
        decimal=decimal,
        header=header,
        totals=totals,
    )
    check_enough_rows(data.rows, k)
    if truth is not None:
        truth = read_truth(data.source.table, data.selection.truth or truth, k)

    methods, notes = list(get_args(Method)), data.notes
    if reason := too_large_for_paper_ga(len(data.rows), k):
        methods.remove("paper-ga")
        notes.append(f"Left out paper-ga: {reason}.")
    trials: list[Trial] = []
    try:
        for trial in run_trials(data, k, methods, all_seeds, jobs, progress):
            trials.append(trial)
    except KeyboardInterrupt:
        if not trials:
            raise
    return Comparison(
        k=k,
        columns=data.selection.values.columns,
        scale=scale,
        interrupted=len(trials) < len(methods) * seeds,
        notes=notes,
        _trials=trials,
        _truth=truth,
        _source=data.source,
    )


def _as_table(X: ArrayLike) -> pl.DataFrame:
    try:
        if np.iscomplexobj(X):
            raise TypeError("it holds complex numbers")
        rows = np.asarray(X, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"X is not a table of numbers ({error}). Give a data frame.") from None
    if rows.ndim != 2:
        raise ValueError(f"X has shape {rows.shape}; give an array of shape (n_rows, n_columns).")
    return pl.DataFrame(rows, orient="row")
