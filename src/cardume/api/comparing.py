"""`cardume.compare`: every method on the same table."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, get_args

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from cardume.api.comparison import Comparison
from cardume.api.keywords import flat_keywords
from cardume.io.options import FileOptions
from cardume.workflow.column_options import ColumnOptions
from cardume.workflow.options import Method, PlaceOptions, RunOptions
from cardume.workflow.prepare import Prepared, prepare
from cardume.workflow.roles import Role
from cardume.workflow.running import agreement, shows_neighbors
from cardume.workflow.search import (
    check_enough_rows,
    check_k,
    check_seeds,
    too_large_for_paper_ga,
)
from cardume.workflow.source import Source
from cardume.workflow.trials import Trial, run_trials
from cardume.workflow.truth import read_truth


@flat_keywords
def compare(
    X: Any,
    k: int | None = None,
    truth: str | ArrayLike | None = None,
    *,
    seeds: int = 5,
    progress: Callable[[float, float], None] | None = None,
    _on_reading: Callable[[Source], None] | None = None,
    choice: ColumnOptions,
    place: PlaceOptions,
    run: RunOptions,
    reading: FileOptions,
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
        How many times each method runs, on the seeds from `seed` on.
    progress : callable, optional
        As in `fit`.
    {options}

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
    k, all_seeds = check_k(k), check_seeds(run.seed, seeds, run.jobs)
    truth_column = truth if isinstance(truth, str) else None
    if isinstance(X, np.ndarray | list | tuple):
        X = _as_table(X)
        if choice.columns is None and choice.id is None and truth_column is None:
            # Or a column of rising whole numbers would be taken for ids.
            choice = replace(choice, columns=",".join(X.columns))
    data = prepare(X, reading, choice, place, {Role.TRUTH: truth_column})
    if _on_reading:
        _on_reading(data.source)
    check_enough_rows(data.rows, k)
    if truth is not None:
        truth = read_truth(data.source.table, data.named.get(Role.TRUTH, truth), k)[data.kept]

    has_neighbors = shows_neighbors(data)
    methods, notes = _methods(data, k, has_neighbors)
    trials: list[Trial] = []
    try:
        for trial in run_trials(data, k, methods, all_seeds, run.jobs, progress):
            trials.append(trial)
    except KeyboardInterrupt:
        if not trials:
            raise
    return Comparison(
        k=k,
        columns=data.values.columns,
        scale=choice.scale,
        interrupted=len(trials) < len(methods) * seeds,
        notes=data.notes + notes,
        _trials=trials,
        _truth=truth,
        _data=data,
        _agreeing=partial(agreement, data=data) if has_neighbors else None,
    )


def _methods(data: Prepared, k: int, has_neighbors: bool) -> tuple[list[Method], list[str]]:
    """The methods that suit the table, and notes on them."""
    methods, notes = list(get_args(Method)), []
    if count := int(data.has_blanks.sum()):
        notes.append(f"Rows with blanks ({count:,}) are placed by their other values, and marked.")
    if reason := too_large_for_paper_ga(len(data.rows), k):
        methods.remove("paper-ga")
        notes.append(f"Left out paper-ga: {reason}.")
    # Points touch nothing, so regions of them are made only where neighbors were asked for.
    places = data.places
    is_map = places is not None and (places.is_polygonal or data.neighbors is not None)
    if is_map and has_neighbors:
        notes.append("Regions must be connected, which costs them a higher sum of squares.")
    else:
        methods.remove("regions")
        if is_map:
            notes.append("Left out regions: they need a place for every row, and few enough rows.")
    return methods, notes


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
