"""The profiles of clusters, as columns for a frame or a file."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from cardume.io.table import unique_names
from cardume.workflow.arithmetic.arrays import Floats
from cardume.workflow.arithmetic.profiles import Profiles
from cardume.workflow.model.classification import Classification
from cardume.workflow.model.portraits import Description

Columns = dict[str, Any]


def centers_table(
    model: Classification, depth: int, profiles: Profiles, totals: Mapping[str, Any]
) -> Columns:
    # The user's columns keep their names, even where one is called size.
    *columns, cluster, name, size = unique_names(
        [*totals, *profiles.columns, "cluster", "name", "size"]
    )
    tier = model.tier(depth)
    data: Columns = {cluster: [each.code if depth else int(each.code) for each in tier]}
    if any(each.name for each in model.clusters):
        data[name] = [each.name for each in tier]
    data[size] = profiles.sizes
    return data | dict(zip(columns, [*totals.values(), *profiles.centers.T], strict=True))


def portraits_table(clusters: list[Description]) -> Columns:
    data: Columns = {"cluster": [each.number for each in clusters]}
    if any(each.name for each in clusters):
        data["name"] = [each.name for each in clusters]
    return data | {"size": [each.size for each in clusters]} | _in_words(clusters)


def scores_table(clusters: list[Description], profiles: Profiles) -> Columns:
    return {
        "cluster": np.repeat([each.number for each in clusters], len(profiles.columns)),
        "column": profiles.columns * len(clusters),
        "mean": _with_nulls(profiles.centers.ravel()),
        "overall": np.tile(profiles.means, len(clusters)),
        "index": _with_nulls(np.ravel([each.index_scores for each in clusters])),
        "departure": _with_nulls(np.ravel([each.departures for each in clusters])),
    }


def full_table(centers: Columns, clusters: list[Description], columns: list[str]) -> Columns:
    """For profiles.csv: the centers, then their index scores, then the rest."""
    scores = np.array([each.index_scores for each in clusters]).round(1).T
    added = dict(zip((f"{name}_index" for name in columns), scores, strict=True))
    added |= _in_words(clusters)
    names = unique_names([*centers, *added])[len(centers) :]
    return centers | dict(zip(names, added.values(), strict=True))


def _with_nulls(values: Floats) -> list[float | None]:
    """Polars would take NaN for a number."""
    return [None if math.isnan(each) else each for each in values.tolist()]


def _in_words(clusters: list[Description]) -> Columns:
    return {
        "share": [each.share for each in clusters],
        "stability": _with_nulls(np.array([each.stability for each in clusters], float).round(3)),
        "distinctive": ["; ".join(each.distinctive) for each in clusters],
        "typical": ["; ".join(each.typical_names) for each in clusters],
        "portrait": [each.portrait for each in clusters],
    }
