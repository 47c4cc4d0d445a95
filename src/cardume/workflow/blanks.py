"""Let rows with blanks take part in a search that needs every value."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Floats = NDArray[np.float64]
MOST_STEPS = 10  # Farther neighbors say no more than the overall mean.


def known_shares(rows: Floats) -> Floats | None:
    """Each row's say in the search: the share of its values that are known. None if all are."""
    is_known = ~np.isnan(rows)
    return None if is_known.all() else is_known.mean(axis=1)


def filled_from_neighbors(rows: Floats, graph: "csr_array") -> Floats:
    """Give each blank the mean of its neighbors' values, working inwards from those known."""
    filled = rows.copy()
    for _ in range(MOST_STEPS):
        is_blank = np.isnan(filled)
        needy = np.flatnonzero(is_blank.any(axis=1))
        around = graph[needy].astype(np.float64)
        with np.errstate(invalid="ignore"):
            means = around @ np.where(is_blank, 0, filled) / (around @ ~is_blank)
        if np.isnan(means[is_blank[needy]]).all():
            break
        filled[needy] = np.where(is_blank[needy], means, filled[needy])
    return np.where(np.isnan(filled), np.nanmean(rows, axis=0), filled)
