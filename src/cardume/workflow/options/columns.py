"""The options that choose and prepare columns. `--help` reads this, so it loads no library."""

from dataclasses import dataclass
from typing import Literal

Scale = Literal["zscore", "range", "robust", "none"]


@dataclass(frozen=True)
class ColumnOptions:
    """Columns.

    Parameters
    ----------
    columns
        Names, patterns or runs, such as age,'pct_*',q1..q9. By default, every measurement.
    id
        Columns that identify rows, and are never clustered on.
    categories
        Columns of classes to cluster on too. Each counts about as much as one measurement.
    rate
        Turn counts into percentages of a column, as in young,old/people. Repeat it for others.
    log
        Columns to take the logarithm of.
    asinh
        Columns to take the inverse hyperbolic sine of: like log, but it allows 0 and below.
    prune
        Of columns that correlate at least this strongly, such as 0.9, keep one.
    scale
        How to put the columns on one scale.
    orthonormalize
        Remove the correlations between columns, so that what they share counts once.
    column_weights
        How much columns count, as in income=2,'age_*=0.5'. The others count 1.
    weights
        A column that says how much each row counts, such as population.
    """

    columns: str | None = None
    id: str | None = None
    categories: str | None = None
    rate: list[str] | None = None
    log: str | None = None
    asinh: str | None = None
    prune: float | None = None
    scale: Scale = "zscore"
    orthonormalize: bool = False
    column_weights: str | None = None
    weights: str | None = None
