"""The charts of a result, with their captions."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from cardume.api.facts.labelling import title
from cardume.api.pages.gallery import Charts, Makers, flattened, over_k
from cardume.charts import units
from cardume.charts.curves import progress
from cardume.charts.labels import matched
from cardume.charts.parts import Legend
from cardume.charts.profiles import Column, profile_grid
from cardume.charts.scatter import scatter, scatters
from cardume.report.contents import Figure
from cardume.workflow.arithmetic.arrays import Indices
from cardume.workflow.arithmetic.figures import percent, spell
from cardume.workflow.judge.plain import plain_ends

if TYPE_CHECKING:
    from cardume.api.results.result import Result

MOST_CLUSTERS = 200
"""That get a card and a profile."""
KEY_COLUMNS, MOST_CELLS, MOST_PLANES = 24, 17_000, 24


def charts_of(result: Result) -> Charts:
    makers: Makers = {}
    if result.k > 1:
        if result._data.source.has_places:
            makers["map"] = partial(_map, result)
        makers["profiles"] = partial(_profiles, result, KEY_COLUMNS)
        if len(result.columns) > KEY_COLUMNS:
            most = MOST_CELLS // min(result.k, MOST_CLUSTERS)
            makers["all-profiles"] = partial(_profiles, result, min(most, 600))
    makers["scatter"] = partial(_scatter, result)
    if result.choice:
        makers["k"] = partial(over_k, result.choice, result.k, len(result._data.rows))
    is_exact = result.variance_explained > 1 - 1e-12  # Only rounding error would be left to draw.
    if result.k > 1 and not is_exact and np.isfinite(result._estimator.history_).any():
        makers["progress"] = partial(_progress, result)
    if result.method == "som":
        makers["u-matrix"] = partial(_u_matrix, result)
        makers["planes"] = partial(_planes, result)
    return Charts(makers, result._examination.is_arbitrary)


def legend_of(result: Result, most: int | None = MOST_CLUSTERS) -> dict[int, tuple[str, str]]:
    tier = result._labelling.model.tier(0)[:most]
    return {int(each.code): (title(each), each.color) for each in tier}


def spelled(result: Result, column: int) -> list[str]:
    """One column's mean in each cluster, and then in all rows."""
    top = result._profiles[0]
    means = np.append(top.centers[:MOST_CLUSTERS, column], top.means[column])
    return spell(means, top.deviations[column])


def _map(result: Result) -> Figure:
    caption = "Each place has the color of its cluster."
    caption += " Dotted lines join islands to their nearest neighbors." * bool(result.links)
    caption += " Grey places are in no cluster." * (not result.labels.all())
    return Figure("Map", caption, result._map)


def _profiles(result: Result, most: int) -> Figure:
    clusters, names = result.descriptions[:MOST_CLUSTERS], result.columns
    departures = np.array([each.departures for each in clusters]).T
    scores = np.array([each.index_scores for each in clusters]).T
    columns = []
    for at in _most_telling(result, most):
        *means, overall = spelled(result, at)
        columns.append(Column(names[at], means, overall, departures[at], scores[at]))
    caption = "Red is a cluster's mean above that of all rows, and blue one below."
    if any(each.transform for each in result._labelling.model.preparation.features):
        caption += " Colors and cards go by the mean on the scale of any logarithm."
    caption += " Point at a cell for the plain mean in the original units."
    if most < len(names):
        caption += f" These are the {most} most telling of the {len(names):,} columns."
    if len(clusters) < result.k:
        caption += f" The first {len(clusters)} clusters are shown; profiles.csv has them all."
    chart = profile_grid(columns, legend_of(result))
    if most == KEY_COLUMNS:
        return Figure("Profiles", caption, chart)
    return Figure(f"Profiles on {len(columns)} columns", caption, chart, is_folded=True)


def _most_telling(result: Result, most: int) -> list[int]:
    """Clusters take turns to name their strongest columns, so that small ones are heard."""
    strengths = abs(np.nan_to_num([each.departures for each in result.descriptions]))
    ranks = np.argsort(np.argsort(-strengths, axis=1, kind="stable"), axis=1).min(axis=0)
    return sorted(np.lexsort([-strengths.max(axis=0), ranks])[:most].tolist())


def _scatter(result: Result) -> Figure:
    data, legend = result._data, legend_of(result, None)
    labels = result._labelling.labels[data.kept]
    by_shape = result._examination.columns().get("cluster_by_shape")
    plane, shown, caption = flattened(data, labels, 1 if by_shape is None else 2)
    if by_shape is None:
        return Figure("Two dimensions", caption, scatter(plane, labels[shown], legend))
    better = matched(by_shape.fill_null(0).to_numpy()[data.kept][shown], labels[shown])
    panels = {"The clusters found": labels[shown], "Groups that follow the shapes": better}
    caption += " Each group that follows the shapes has the number of the cluster most like it."
    return Figure("Two dimensions", caption, scatters(plane, panels, legend))


def _progress(result: Result) -> Figure:
    plan, history = result._examination.plan, result._estimator.history_
    is_constrained = plan.is_spatial or plan.regions.has_limits
    is_squares = not is_constrained and result.fitness in (None, "sse")
    step = {"kmeans": "Half step", "som": "Stage of training"}.get(result.method, "Generation")
    caption = "The best value that the search knew at each point; lower is better."
    measure = "Sum of squares" if is_squares else "Objective"
    ends: list[float] = []
    if result.method == "som":
        measure = "Squared distance to the units"
        caption = "The rows' total squared distance to their units, as the map was trained."
        if result._estimator.unit_labels_.size > result.k:
            caption += (
                f" The {result._estimator.unit_labels_.size:,} units are then merged into "
                f"{result.k:,} clusters, so this is not the clusters' sum of squares."
            )
    elif result.method == "kmeans":
        caption = "The winning run, after each assignment of rows and each move of the centers."
    if not is_squares:
        caption += " Plain k-means has another objective, so it is not shown."
    elif result.method != "som" and not result._stream:
        found = result._examination.tests.attempt(lambda: _beside_plain(result, history[-1]))
        ends, words = found or ([], "")
        caption += words
    return Figure("The search", caption, progress(history, (step, measure), ends))


def _beside_plain(result: Result, reached: float) -> tuple[list[float], str]:
    if result.k > 1000:
        return [], " Plain k-means was not run for so many clusters."
    ends, size = plain_ends(result._data, result.k, result._examination.plan.run)
    runs = len(ends)
    words = f" Dashed lines show where {runs} runs of plain k-means ended, each from one start"
    if size:
        return ends, words + (
            f". To save time, each was fitted to a sample of {size:,} rows and then scored on all, "
            "so it may end a little higher than a run on all rows would."
        )
    as_good = sum(end <= reached * (1 + 1e-9) for end in ends)
    words += (
        f": {'all' if as_good == runs else as_good or 'none'} of them did as well as this search"
    )
    if as_good < runs and reached > 0:
        words += f", and the worst was {percent(max(ends) / reached - 1)} higher"
    return ends, f"{words}."


def _unit_clusters(result: Result) -> Indices:
    """Each unit's cluster as the reader numbers it, or 0 for one that has no rows."""
    som = result._estimator
    numbers = np.zeros(som.unit_labels_.max() + 1, np.intp)
    numbers[som.labels_] = result._labelling.labels[result._data.kept]
    return numbers[som.unit_labels_]


def _u_matrix(result: Result) -> Figure:
    som, labels = result._estimator, _unit_clusters(result)
    legend: Legend = legend_of(result, None)
    caption = "Each cell is a unit of the map. Dark ridges part units that are unlike each other."
    chart = units.u_matrix(som.u_matrix_, som.hits_, labels, legend)
    return Figure("U-matrix", caption + _on_stride(units.stride(labels.shape, 2)), chart)


def _planes(result: Result) -> Figure:
    preparation, labels = result._data.preparation, _unit_clusters(result)
    planes, chosen = result._estimator.component_planes_, _most_telling(result, MOST_PLANES)
    caption = "Each column's value across the same grid, after scaling."
    if preparation.units is not None:
        offsets = np.array([each.offset for each in preparation.features])
        planes = planes * preparation.units[:, None, None] + offsets[:, None, None]
        caption = "Each column's value across the same grid, in the original units."
    caption += " Columns with like patterns go together."
    if len(chosen) < len(planes):
        caption += f" These are the {len(chosen)} most telling of {len(planes):,}."
    chart = units.component_planes({result.columns[at]: planes[at] for at in chosen}, labels)
    caption += _on_stride(units.stride(labels.shape, len(chosen)))
    return Figure("Component planes", caption, chart)


def _on_stride(step: int) -> str:
    return f" One unit in {step} is shown, across and down." * (step > 1)
