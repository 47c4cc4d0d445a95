"""Ask whether a prepared table has groups and how many, and settle on a k that its limits allow."""

from dataclasses import replace
from numbers import Integral
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cardume.diagnostics.choice import FEWEST_ROWS, MOST_K, Choice, choose_k
from cardume.estimators.demands import check_limits, possible_counts
from cardume.workflow.blanks import sample_of
from cardume.workflow.columns import listing
from cardume.workflow.options import RegionOptions, RunOptions
from cardume.workflow.prepare import Prepared
from cardume.workflow.running import row_sizes
from cardume.workflow.search import distinct_rows

USUAL_K_MAX = 12
LOOK_PAST, MOST_UNASKED = 2, 20  # Tests go a little past a given k, while that is cheap.
AMPLE_ROWS = 2000  # With so many, another column tells the tests more than further rows do.


class Diagnosis(NamedTuple):
    choice: Choice | None
    """Its labels are for the kept rows, with -1 for any that the tests left out."""
    caveat: str | None = None
    """What the tests did not see, or why there were none."""


def check_k_max(k_max: object) -> None:
    if k_max is not None and not (isinstance(k_max, Integral) and 2 <= int(k_max) <= MOST_K):
        raise ValueError(
            f"--k-max is {k_max!r}; give a whole number from 2 to {MOST_K}. For more, give -k."
        )


def diagnose(data: Prepared, k: int | None, k_max: int | None, run: RunOptions) -> Diagnosis:
    """Test known values only: estimates of blanks pile up into groups, or fill the gaps."""
    if k_max is None:
        k_max = max(USUAL_K_MAX, k + LOOK_PAST if k and k + LOOK_PAST <= MOST_UNASKED else 0)
    rows, weights, caveat, tested = data.rows, data.weights, None, None
    if data.has_blanks.any():
        columns = _fullest_columns(rows)
        tested = np.flatnonzero(~np.isnan(rows)[:, columns].any(axis=1))
        rows, weights = rows[np.ix_(tested, columns)], None if weights is None else weights[tested]
        caveat = _on_blanks(data, len(tested), columns)
    counted = rows if weights is None else rows[weights > 0]
    if len(counted) < FEWEST_ROWS or distinct_rows(counted, 2) < 2:
        return Diagnosis(None, _too_few(data))
    try:
        choice = choose_k(
            rows, k_max, sample_weight=weights, random_state=run.seed, n_jobs=run.jobs
        )
    except ValueError:  # It counts copies of a row once, which may leave too few.
        return Diagnosis(None, _too_few(data))
    if tested is not None and choice.labels is not None:
        labels = np.full(len(data.rows), -1)
        labels[tested] = choice.labels
        choice = replace(choice, labels=labels)
    return Diagnosis(choice, caveat)


def chosen_k(data: Prepared, diagnosis: Diagnosis, regions: RegionOptions) -> int:
    """The recommended k, or the nearest that limits on size and separate islands allow."""
    if diagnosis.choice is None:
        raise ValueError(
            f"{diagnosis.caveat} Say how many clusters to find, as in -k 2 (k=2 in Python)."
        )
    pieces = np.zeros(len(data.rows), np.intp)
    if regions.islands == "separate":
        from scipy.sparse.csgraph import connected_components

        pieces = connected_components(data.graph, directed=False)[1]
    elif not regions.has_limits:
        return diagnosis.choice.k
    sizes = row_sizes(data)
    sizes = np.ones(len(pieces)) if sizes is None else sizes
    with data.in_users_words():
        limits = check_limits(regions.min_size, regions.max_size, None, None)
        counts = possible_counts(None, sizes, limits, pieces, "cluster")
    return min(max(diagnosis.choice.k, counts[0]), counts[-1])


def _fullest_columns(rows: NDArray[np.float64]) -> NDArray[np.intp]:
    """Drop the blankest columns where that wins enough complete rows to be worth it."""
    is_blank = np.isnan(rows[sample_of(len(rows), 10 * AMPLE_ROWS)])
    order = np.argsort(is_blank.sum(axis=0), kind="stable")
    complete = (~np.logical_or.accumulate(is_blank[:, order], axis=1)).sum(axis=0)
    worth = np.arange(1, len(order) + 1) * np.sqrt(np.minimum(complete, AMPLE_ROWS))
    worth *= complete >= max(FEWEST_ROWS, len(is_blank) // 4)
    return np.sort(order[: worth.argmax() + 1])


def _on_blanks(data: Prepared, count: int, columns: NDArray[np.intp]) -> str:
    left = np.delete(data.values.columns, columns).tolist()
    omitted = [f"{len(data.rows) - count:,} of the {len(data.rows):,} rows"] * (
        count < len(data.rows)
    )
    omitted += [f"the column{'s' * (len(left) > 1)} {listing(left, 5)}"] * bool(left)
    return (
        f"Because of blanks, the tests for groups left out {' and '.join(omitted)}, "
        "and would miss a group that shows only there."
    )


def _too_few(data: Prepared) -> str:
    kind = "distinct, complete" if data.has_blanks.any() else "distinct"
    return f"The table is too small to test for groups, which takes {FEWEST_ROWS} {kind} rows."
