"""Whether a table has rows enough, and few enough, for a search."""

import polars as pl

from cardume.estimators.genetic_clustering import most_rows
from cardume.evolution.labels import MOST_CLUSTERS
from cardume.workflow.arithmetic.arrays import Floats
from cardume.workflow.options.groups import (
    SearchOptions,
)
from cardume.workflow.prepare.rows import Prepared
from cardume.workflow.search.methods import geographic_option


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


def check_enough_rows(rows: Floats, k: int) -> None:
    """Refuse more clusters than there are distinct rows."""
    if (distinct := distinct_rows(rows, k)) >= k:
        return
    which = "" if distinct == len(rows) else " that differ in the chosen columns"
    raise ValueError(
        f"{k:,} clusters need at least {k:,} distinct rows, but the table has only "
        f"{distinct:,}{which}. Use -k {distinct}{' or less' * (distinct > 1)}."
    )


def distinct_rows(rows: Floats, enough: int) -> int:
    """Count them, or stop at `enough` or more."""
    # The first rows nearly always show enough variety, which spares a pass over the rest.
    distinct = pl.DataFrame(rows[: 4 * enough], orient="row").n_unique()
    return distinct if distinct >= enough else pl.DataFrame(rows, orient="row").n_unique()


def check_size(data: Prepared, k: int, search: SearchOptions) -> None:
    if not geographic_option(search):  # Places tell equal rows apart.
        check_enough_rows(data.rows, k)
    elif k > len(data.rows):
        raise ValueError(f"k is {k:,}, but there are {len(data.rows):,} rows. Use a smaller -k.")
    is_published = search.method == "paper-ga" and search.generations is None
    if is_published and (reason := too_large_for_paper_ga(len(data.rows), k)):
        raise ValueError(
            f"The table is too large for paper-ga: {reason}. "
            "Use --method genetic, or raise --generations."
        )
