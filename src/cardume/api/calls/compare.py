"""`cardume.compare`: every method on the same table."""

from collections.abc import Callable
from functools import partial
from typing import Any, get_args

from numpy.typing import ArrayLike

from cardume.api.facts.examination import Tests
from cardume.api.keywords import flat_keywords
from cardume.api.results.comparison import Comparison
from cardume.api.text.commands import command
from cardume.diagnostics.choice import VERDICTS
from cardume.io.options import FileOptions
from cardume.workflow.columns.roles import Role
from cardume.workflow.columns.truth import read_truth
from cardume.workflow.judge.choosing import check_k_max, chosen_k, diagnose
from cardume.workflow.options.columns import ColumnOptions
from cardume.workflow.options.groups import SEEDS, Method, PlaceOptions, RunOptions
from cardume.workflow.prepare.reading import prepare
from cardume.workflow.prepare.rows import Prepared
from cardume.workflow.prepare.source import Source
from cardume.workflow.search.methods import PLAIN_REGIONS, check_gpu, check_k, check_seeds
from cardume.workflow.search.running import agreement, shows_neighbors
from cardume.workflow.search.sizing import check_enough_rows, too_large_for_paper_ga
from cardume.workflow.search.trials import Trial, run_trials


@flat_keywords
def compare(
    X: Any,
    k: int | None = None,
    truth: str | ArrayLike | None = None,
    *,
    k_max: int | None = None,
    seeds: int = SEEDS,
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
    k : int, optional
        The number of clusters. By default it is chosen, unless there are no groups to compare on.
    truth : str or array of shape (n_rows,), optional
        Each row's true class, or the name of a column that holds it and is never clustered on.
    k_max : int, optional
        As in `fit`.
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
    settings = {"k": k, "k_max": k_max, "truth": truth, "seeds": None if seeds == SEEDS else seeds}
    k, all_seeds = k if k is None else check_k(k), check_seeds(run.seed, seeds, run.jobs)
    check_k_max(k_max)
    check_gpu(run)
    truth_column = truth if isinstance(truth, str) else None
    data = prepare(X, reading, choice, place, {Role.TRUTH: truth_column})
    if _on_reading:
        _on_reading(data.source)
    diagnosis = None
    if k is None:
        diagnosis = diagnose(data, None, k_max, run)
        if (k := chosen_k(data, diagnosis, PLAIN_REGIONS)) == 1:
            raise ValueError(f"{VERDICTS['none']} To compare the methods anyway, give -k.")
    check_enough_rows(data.rows, k)
    if truth is not None:
        truth = read_truth(data.source.table, data.named.get(Role.TRUTH, truth), k)[data.kept]

    has_neighbors = shows_neighbors(data)
    methods, notes = _methods(data, k, has_neighbors)
    if run.device != "cpu":
        notes.append("Only genetic and kmeans ran on the GPU.")
    trials: list[Trial] = []
    try:
        for trial in run_trials(data, k, methods, all_seeds, run, progress):
            trials.append(trial)
    except KeyboardInterrupt:
        if not trials:
            raise
    is_cut_short = len(trials) < len(methods) * seeds
    return Comparison(
        k=k,
        columns=data.values.columns,
        scale=choice.scale,
        interrupted=is_cut_short,
        _notes=data.notes + notes,
        command=command("compare", X, settings, choice, place, run, reading),
        _tests=Tests(data, k, k_max, run, is_cut_short, diagnosis),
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
