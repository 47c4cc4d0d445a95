"""Maps of clusters."""

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt
import numpy as np
from altair.utils.schemapi import debug_mode
from numpy.typing import ArrayLike

from cardume.charts.atlas import Atlas
from cardume.charts.labels import matched
from cardume.charts.palette import COLORS
from cardume.charts.parts import cluster_colors, heading
from cardume.geo.islands import Link
from cardume.geo.outlines import Indices
from cardume.geo.places import Places, as_places
from cardume.workflow.arithmetic.figures import counted

ALONE = 760, 640
AMONG_OTHERS = 460, 500
"""The most pixels that a map takes, across and down."""


@debug_mode(False)  # Or Altair would check every part against its schema.
def cluster_map(
    places: Any,
    labels: ArrayLike,
    *,
    names: Any = None,
    title: str | None = None,
    links: Sequence[Link] = (),
    legend: Mapping[int, tuple[str, str]] | None = None,
) -> alt.LayerChart:
    """Draw each row in its cluster's color.

    Many areas are merged by cluster and many points are sampled, so the chart stays small.

    Parameters
    ----------
    places : anything `as_places` takes
        Longitudes and latitudes are drawn in an equal-area projection.
    labels : array-like of shape (n_samples,)
        Clusters counted from 1. Rows with 0 have no cluster, and are grey.
    names : array-like of shape (n_samples,), optional
        What to call each row when the pointer is over it.
    title : str, optional
    links : sequence of Link
        Crossings to islands, drawn as dotted lines.
    legend : mapping, optional
        A text and a color for each cluster. By default, its number and the color of that.

    Examples
    --------
    >>> chart = cluster_map([[0, 0], [1, 0], [4, 3]], [1, 1, 2], title="Wells")
    >>> chart.title.text
    'Wells'
    """
    places = as_places(places)
    labels = _checked(labels, places)
    if not isinstance(names, Sequence | None):
        names = list(names)
    if names is not None and len(names) != len(places):
        raise ValueError(
            f"There are {len(names):,} names for {len(places):,} places; give one each."
        )
    colors = cluster_colors(np.unique(labels).tolist(), legend)
    chart, notes = Atlas(places, names, ALONE, 1).draw(labels, colors, links)
    return _finished(chart, title, notes + _notes(places, labels))


@debug_mode(False)
def side_by_side(places: Any, labels_by_title: Mapping[str, ArrayLike]) -> alt.ConcatChart:
    """Draw several partitions of the same places, with one legend.

    Each cluster takes the number and color of its best match on the first map.
    """
    if not labels_by_title:
        raise ValueError("There are no partitions to draw; give labels under at least one title.")
    places = as_places(places)
    first, *rest = (_checked(labels, places) for labels in labels_by_title.values())
    partitions = [first, *(matched(labels, first) for labels in rest)]
    clusters = np.unique(partitions)
    colors = cluster_colors(clusters.tolist())
    atlas = Atlas(places, None, AMONG_OTHERS, len(partitions))
    maps, notes = [], []
    for title, labels in zip(labels_by_title, partitions, strict=True):
        chart, own = atlas.draw(labels, colors)
        notes += [note for note in own if note not in notes]
        maps.append(chart.properties(title=heading(str(title))))
    notes += _notes(places, clusters)
    if rest:
        notes.append("Each cluster has the number and color of its closest match on the first map")
    width, height = atlas.sheet.size
    most = 5 if width < 0.6 * height else 3
    columns = -(-len(maps) // -(-len(maps) // most))  # Rows are filled evenly.
    return _finished(alt.concat(*maps, columns=columns, spacing=24), None, notes)


def _checked(labels: ArrayLike, places: Places) -> Indices:
    labels = np.asarray(labels)
    if labels.shape != (len(places),):
        raise ValueError(
            f"The labels have shape {labels.shape}, for {len(places):,} places; give one each."
        )
    if labels.dtype.kind not in "iuf" or not ((labels >= 0) & (labels % 1 == 0)).all():
        raise ValueError("Give labels as whole numbers from 1, with 0 for a row in no cluster.")
    return labels.astype(np.intp)


def _notes(places: Places, labels: Indices) -> list[str]:
    notes = []
    if labels.max() > len(COLORS):
        notes.append(f"Colors repeat after {len(COLORS)} clusters")
    if absent := places.is_missing.sum():
        notes.append(f"Not shown: {counted(int(absent), 'row')} with no place")
    return notes


def _finished(chart: Any, title: str | None, notes: list[str]) -> Any:
    return chart.properties(title=heading(title, notes)) if title or notes else chart
