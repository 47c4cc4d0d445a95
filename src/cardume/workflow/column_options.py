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
        Names or patterns, such as age,income,'pct_*'. By default, every measurement.
    id
        Columns that identify rows, and are never clustered on.
    scale
        How to put the columns on one scale.
    """

    columns: str | None = None
    id: str | None = None
    scale: Scale = "zscore"
