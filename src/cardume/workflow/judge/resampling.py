"""How well the clusters survive resampling."""

import numpy as np

from cardume.diagnostics.stability import overlaps
from cardume.estimators.genetic_kmeans import GeneticKMeans
from cardume.workflow.arithmetic.arrays import (
    Floats,
    Labels,
    sample_of,
)
from cardume.workflow.arithmetic.blanks import filled_from_similar, nearest_by_known
from cardume.workflow.options.groups import RegionOptions, RunOptions, SearchOptions, first_given
from cardume.workflow.prepare.rows import Prepared
from cardume.workflow.search.methods import geographic_option
from cardume.workflow.search.running import fit_aside

DRAWS, MOST_ROWS, MOST_VALUES, MOST_CLUSTERS = 10, 4000, 100_000, 50
FEWEST_SAMPLED = 5  # A sample says nothing of a cluster that it barely touches.


def why_not_resampled(labels: Labels, search: SearchOptions, regions: RegionOptions) -> str | None:
    """Resampling repeats a plain search, so it can judge only clusters that came from one."""
    count = int(labels.max()) + 1
    reasons = {
        "there is only one cluster": count == 1,
        "drawing rows again would tear holes in the map": geographic_option(search),
        "a sample cannot keep the limits on size": regions.has_limits,
        "these clusters follow a map's grid": search.grid is not None,
        "these clusters do not minimize the sum of squares": search.fitness not in (None, "sse"),
        f"there are over {MOST_CLUSTERS} clusters": count > MOST_CLUSTERS,
        "there are too few rows": len(labels) < max(10, 3 * count),
    }
    return first_given(reasons)


def stability_of(data: Prepared, labels: Labels, run: RunOptions) -> Floats:
    """Each cluster's mean Jaccard overlap with its best match in bootstrap fits (Hennig 2007)."""
    count, rng = int(labels.max()) + 1, np.random.default_rng(run.seed)
    counted = np.arange(len(labels)) if data.weights is None else np.flatnonzero(data.weights)
    size = min(MOST_ROWS, max(MOST_VALUES // data.rows.shape[1], 20 * count, 500))
    sample = counted[sample_of(len(counted), size)]
    rows, own = data.rows[sample], labels[sample]
    filled = filled_from_similar(rows) if data.has_blanks[sample].any() else rows
    says = np.ones(len(sample)) if data.weights is None else data.weights[sample]
    total = np.zeros(count)
    for _ in range(DRAWS):
        drawn, times = np.unique(rng.integers(len(rows), size=len(rows)), return_counts=True)
        search = GeneticKMeans(
            min(count, len(drawn)), effort="fast", random_state=rng, n_jobs=run.jobs
        )
        fit_aside(search, filled[drawn], times * says[drawn])
        total += overlaps(own, nearest_by_known(rows, search.cluster_centers_)[0], count)
    return np.where(np.bincount(own, minlength=count) >= FEWEST_SAMPLED, total / DRAWS, np.nan)
