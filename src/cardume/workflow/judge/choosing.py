"""Ask whether a prepared table has groups and how many, and settle on a k that its limits allow."""

from dataclasses import replace
from numbers import Integral
from typing import NamedTuple

import numpy as np
lazy from scipy.sparse.csgraph import connected_components

from cardume.diagnostics.choice import FEWEST_ROWS, MOST_K, Choice, TooFewRows, choose_k
from cardume.estimators.demands import check_limits, possible_counts
from cardume.workflow.arithmetic.arrays import Floats, Indices, sample_of
from cardume.workflow.arithmetic.figures import listing
from cardume.workflow.options.groups import RegionOptions, RunOptions
from cardume.workflow.prepare.rows import Prepared
from cardume.workflow.search.running import row_sizes

USUAL_K_MAX, FARTHER_K_MAX = 12, 30
WITHOUT_CATEGORIES = "The tests for groups left out the categories, which always part the rows."
LOOK_PAST, MOST_UNASKED = 2, 20  # Tests go a little past a given k, while that is cheap.
SAMPLE, NEARLY_ALL = 20_000, 0.95
AMPLE_ROWS = 2000  # With so many, another column tells the tests more than further rows do.


class Diagnosis(NamedTuple):
    choice: Choice | None
    """Its labels are for the kept rows, with -1 for any that the tests left out."""
    caveat: str | None = None
    """What the tests did not see, or why there were none."""
    k_max: int | None = None


def check_k_max(k_max: object) -> None:
    if k_max is not None and not (isinstance(k_max, Integral) and 2 <= int(k_max) <= MOST_K):
        raise ValueError(
            f"--k-max is {k_max!r}; give a whole number from 2 to {MOST_K}. For more, give -k."
        )


def diagnose(data: Prepared, k: int | None, k_max: int | None, run: RunOptions) -> Diagnosis:
    """Test known values only: estimates of blanks pile up into groups, or fill the gaps."""
    if k_max is None:
        usual = max(USUAL_K_MAX, k + LOOK_PAST if k and k + LOOK_PAST <= MOST_UNASKED else 0)
        found = diagnose(data, k, usual, run)
        if (k or 0) <= usual and found.choice and found.choice.may_be_more:
            return diagnose(data, k, FARTHER_K_MAX, run)
        return found
    # A category would part the rows whatever else they hold, so it shows nothing.
    columns = np.flatnonzero([each.level is None for each in data.preparation.features])
    if 0 < len(columns) < data.rows.shape[1]:
        found = _diagnose(
            replace(data, rows=data.rows[:, columns], values=data.values[:, columns]), k_max, run
        )
        return found._replace(caveat=" ".join(filter(None, [found.caveat, WITHOUT_CATEGORIES])))
    return _diagnose(data, k_max, run)


def _diagnose(data: Prepared, k_max: int, run: RunOptions) -> Diagnosis:
    if not data.has_blanks.any():
        choice = _tested(data.rows, data.weights, k_max, run)
        return Diagnosis(choice, None if choice else _too_few("distinct"), k_max)
    found = [_on_complete_rows(data, each, k_max, run) for each in _column_sets(data.rows)]
    return max(found, key=_strength)


def chosen_k(data: Prepared, diagnosis: Diagnosis, regions: RegionOptions) -> int:
    """The recommended k, or the nearest that limits on size and separate islands allow."""
    if diagnosis.choice is None:
        raise ValueError(f"{diagnosis.caveat} Say how many clusters to find, as in -k 2.")
    pieces = np.zeros(len(data.rows), np.intp)
    if regions.islands == "separate":
        pieces = connected_components(data.graph, directed=False)[1]
    elif not regions.has_limits:
        return diagnosis.choice.k
    sizes = row_sizes(data)
    sizes = np.ones(len(pieces)) if sizes is None else sizes
    with data.in_users_words():
        limits = check_limits(regions.min_size, regions.max_size, None, None)
        counts = possible_counts(None, sizes, limits, pieces, "cluster")
    return min(max(diagnosis.choice.k, counts[0]), counts[-1])


def without_labels(diagnosis: Diagnosis) -> Diagnosis:
    """For use with other rows than were tested."""
    return diagnosis._replace(choice=diagnosis.choice and replace(diagnosis.choice, labels=None))


def _tested(rows: Floats, weights: Floats | None, k_max: int, run: RunOptions) -> Choice | None:
    if (len(rows) if weights is None else np.count_nonzero(weights)) < FEWEST_ROWS:
        return None
    try:
        return choose_k(rows, k_max, sample_weight=weights, random_state=run.seed, n_jobs=run.jobs)
    except TooFewRows:  # It counts copies of a row once.
        return None


def _on_complete_rows(data: Prepared, columns: Indices, k_max: int, run: RunOptions) -> Diagnosis:
    tested = np.flatnonzero(~np.isnan(data.rows)[:, columns].any(axis=1))
    weights = None if data.weights is None else data.weights[tested]
    choice = _tested(data.rows[np.ix_(tested, columns)], weights, k_max, run)
    if choice is None:
        return Diagnosis(None, _too_few("distinct, complete"))
    if choice.labels is not None:
        labels = np.full(len(data.rows), -1)
        labels[tested] = choice.labels
        choice = replace(choice, labels=labels)
    return Diagnosis(choice, _on_blanks(data, len(tested), columns), k_max)


def _column_sets(rows: Floats) -> list[Indices]:
    """Leaving out rows can hide a group, and so can leaving out columns, so try both.

    First come as many columns as leave enough complete rows. If those are well short of all,
    next come the columns that nearly every row has.
    """
    is_blank = np.isnan(rows[sample_of(len(rows), SAMPLE)])
    order = np.argsort(is_blank.sum(axis=0), kind="stable")
    complete = (~np.logical_or.accumulate(is_blank[:, order], axis=1)).sum(axis=0)
    enough = max(FEWEST_ROWS, min(len(is_blank) // 4, AMPLE_ROWS))
    wide, tall = (np.count_nonzero(complete >= n) for n in (enough, NEARLY_ALL * len(is_blank)))
    counts = [max(wide, 1)] + ([tall] if 0 < tall < wide else [])
    return [np.sort(order[:count]) for count in counts]


def _strength(diagnosis: Diagnosis) -> int:
    """A gap between groups is real in whichever columns it shows, so the most groups win."""
    if (choice := diagnosis.choice) is None:
        return -1
    return choice.k if choice.verdict == "separated" else int(choice.verdict == "overlapping")


def _on_blanks(data: Prepared, count: int, columns: Indices) -> str:
    left = np.delete(data.values.columns, columns).tolist()
    total = len(data.rows)
    omitted = [f"{total - count:,} of the {total:,} rows"] * (count < total)
    omitted += [f"the column{'s' * (len(left) > 1)} {listing(left, 5)}"] * bool(left)
    return (
        f"Because of blanks, the tests for groups left out {' and '.join(omitted)}, "
        "and would miss a group that shows only there."
    )


def _too_few(kind: str) -> str:
    return f"The table is too small to test for groups, which takes {FEWEST_ROWS} {kind} rows."
