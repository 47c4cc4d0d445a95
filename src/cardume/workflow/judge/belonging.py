"""How firmly rows belong to their clusters, and how well the clusters survive resampling."""

import numpy as np

from cardume.diagnostics.stability import overlaps
from cardume.estimators.genetic_kmeans import GeneticKMeans
from cardume.workflow.arithmetic.arrays import (
    Floats,
    Labels,
    chunks,
    groups,
    one_blas_thread,
    sample_of,
)
from cardume.workflow.arithmetic.blanks import filled_from_similar, known_means, nearest_by_known
from cardume.workflow.options.groups import RegionOptions, RunOptions, SearchOptions, first_given
from cardume.workflow.prepare.rows import Prepared
from cardume.workflow.search.methods import geographic_option
from cardume.workflow.search.running import fit_aside

TYPICAL = 3
DRAWS, MOST_ROWS, MOST_VALUES, MOST_CLUSTERS = 10, 4000, 100_000, 50
FEWEST_SAMPLED = 5  # A sample says nothing of a cluster that it barely touches.


def centers_of(data: Prepared, labels: Labels) -> Floats:
    """The clusters' means in the prepared columns."""
    start = np.tile(np.nanmedian(data.rows[sample_of(len(labels), 1000)], 0), (labels.max() + 1, 1))
    return known_means(data.rows, labels, np.nan_to_num(start), data.weights)


def own_distances(rows: Floats, labels: Labels, centers: Floats) -> Floats:
    """From each row to the center that its label names, over the values that it has."""
    squares = np.empty(len(rows))
    for part in chunks(*rows.shape):
        offsets = rows[part] - centers.take(labels[part], axis=0)
        offsets[np.isnan(offsets)] = 0
        squares[part] = np.einsum("ij,ij->i", offsets, offsets)
    return np.sqrt(squares)


def clarity_of(rows: Floats, labels: Labels, centers: Floats, distances: Floats) -> Floats:
    """One less the ratio of a row's own distance to that of the nearest other center, from 0."""
    if len(centers) == 1:
        return np.full(len(rows), np.nan)
    origin = np.median(centers, axis=0)  # Products far from the origin would lose their digits.
    targets, rivals = centers - origin, np.empty_like(labels)
    squares = np.square(targets)
    for part in chunks(len(rows), max(centers.shape)):
        offsets = rows[part] - origin
        is_blank = np.isnan(offsets)
        offsets[is_blank] = 0
        with one_blas_thread():
            lengths = ~is_blank @ squares.T if is_blank.any() else squares.sum(axis=1)
            scores = lengths - offsets @ (2 * targets.T)
        scores[np.arange(len(scores)), labels[part]] = np.inf
        rivals[part] = scores.argmin(axis=1)
    others = own_distances(rows, rivals, centers)
    return 1 - np.divide(distances, others, out=np.ones(len(rows)), where=others > distances)


def typical_rows(data: Prepared, labels: Labels, distances: Floats) -> list[list[int]]:
    """The table positions of the rows nearest each center. Blanks would flatter a row."""
    is_unfit = data.has_blanks if data.weights is None else data.has_blanks | (data.weights == 0)
    typical = []
    for members in groups(labels).values():
        fit = members if is_unfit[members].all() else members[~is_unfit[members]]
        own = distances[fit]
        limit = np.partition(own, min(TYPICAL, len(own)) - 1)[:TYPICAL].max()
        near = np.flatnonzero(own <= limit)
        typical.append(data.kept[fit[near[own[near].argsort(kind="stable")[:TYPICAL]]]].tolist())
    return typical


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
