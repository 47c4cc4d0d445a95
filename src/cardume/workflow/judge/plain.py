"""Where plain k-means would have ended, to set beside a search."""

import numpy as np

from cardume.estimators.kmeans import KMeans
from cardume.workflow.options.groups import RunOptions
from cardume.workflow.prepare.rows import Prepared
from cardume.workflow.search.running import fit_aside

RUNS, FEW_RUNS = 10, 3
WORK = 2_000_000
"""Rows times columns times clusters, beyond which the runs use a sample."""


def plain_ends(data: Prepared, k: int, run: RunOptions) -> tuple[list[float], int | None]:
    """Give the sums of squares, over all rows, of single starts, and the size of any sample."""
    rows, rng, ends = data.filled_rows(), np.random.default_rng(run.seed), []
    weights = np.ones(len(rows)) if data.weights is None else data.weights
    counting = np.flatnonzero(weights)
    size = max(WORK // (k * rows.shape[1]), 200 * k, 2000)
    is_sampled = size < len(counting)
    for _ in range(RUNS if rows.size * k < 100 * WORK else FEW_RUNS):
        some = rng.choice(counting, size, replace=False) if is_sampled else counting
        plain = KMeans(k, n_init=1, random_state=rng, n_jobs=run.jobs)
        fit_aside(plain, rows[some], weights[some])
        ends.append(-float(plain.score(rows, sample_weight=data.weights)))
    return ends, size if is_sampled else None
