"""Of columns that say nearly the same, keep one."""

from typing import NamedTuple

import numpy as np
import polars as pl

from cardume.workflow.arithmetic.arrays import Floats, chunks
from cardume.workflow.arithmetic.scaling import fit_scaling

LEAST_SHARED_ROWS = 10  # Where blanks leave two columns fewer, they may correlate by chance.


class Pruned(NamedTuple):
    name: str
    kept: str
    correlation: float


def prune(values: pl.DataFrame, weights: Floats | None, limit: float) -> list[Pruned]:
    """Keep the column that can stand for most others, drop those, and go on with the rest.

    So each dropped column has a kept one that is like it. Ties go by strength and then by name,
    never by position.
    """
    names = sorted(values.columns)
    correlations = _correlations(values[names], weights).round(10)
    correlations = np.triu(correlations, 1) + np.triu(correlations, 1).T
    links = np.where(abs(correlations) >= limit, abs(correlations), 0)
    counts, strengths = np.count_nonzero(links, axis=1), links.sum(axis=1)
    pruned = []
    while counts.any():
        kept = np.lexsort((-strengths.round(8), -counts))[0]
        dropped = np.flatnonzero(links[kept])
        pruned += [Pruned(names[c], names[kept], float(correlations[kept, c])) for c in dropped]
        counts -= np.count_nonzero(links[:, dropped], axis=1)
        strengths -= links[:, dropped].sum(axis=1)
        links[dropped] = links[:, dropped] = counts[dropped] = 0
    return pruned


def _correlations(values: pl.DataFrame, weights: Floats | None) -> Floats:
    """Each pair's, over the rows that have both."""
    offset, spread = fit_scaling(values, "zscore", weights)
    weights = np.ones(values.height) if weights is None else weights
    shared, mass, sums, squares, products = np.zeros((5, values.width, values.width))
    for part in chunks(values.height, values.width):
        rows = (values[part].to_numpy() - offset) / spread
        known = (~np.isnan(rows) & (weights[part, None] > 0)).astype(np.float64)
        rows, weighted = np.nan_to_num(rows), known * weights[part, None]
        shared += known.T @ known
        mass += known.T @ weighted
        sums += rows.T @ weighted
        squares += np.square(rows).T @ weighted
        products += rows.T @ (rows * weighted)
    with np.errstate(invalid="ignore", divide="ignore"):
        variances = (squares - sums * sums / mass) / mass
        correlations = (products - sums * sums.T / mass) / mass / np.sqrt(variances * variances.T)
    is_sound = np.minimum(variances, variances.T) > 1e-12
    is_sound &= shared >= min(LEAST_SHARED_ROWS, int(np.count_nonzero(weights)))
    return np.where(is_sound, correlations, 0)
