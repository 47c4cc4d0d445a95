"""`cardume.fit`: read, choose columns, scale, search, describe."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardume.api.geography import Geography, measure
from cardume.api.keywords import flat_keywords
from cardume.api.result import Result
from cardume.api.summary import counted
from cardume.io.options import FileOptions
from cardume.workflow.column_options import ColumnOptions
from cardume.workflow.options import PlaceOptions, RegionOptions, RunOptions, SearchOptions
from cardume.workflow.prepare import Prepared, prepare
from cardume.workflow.roles import Role
from cardume.workflow.running import agreement, run_search, shows_neighbors
from cardume.workflow.search import (
    check_enough_rows,
    geographic_option,
    make_estimator,
    too_large_for_paper_ga,
)


@flat_keywords
def fit(
    source: Any,
    k: int | None = None,
    *,
    progress: Callable[[float, float], None] | None = None,
    choice: ColumnOptions,
    search: SearchOptions,
    regions: RegionOptions,
    place: PlaceOptions,
    run: RunOptions,
    reading: FileOptions,
) -> Result:
    """Find the best k groups in a table or on a map. This is what `cardume fit` does.

    The options take what the command's do, and more: `columns` and `id` a list, `grid` a pair,
    `fitness` a function, `boundaries` a GeoDataFrame, and `neighbors` a libpysal graph or a SciPy
    matrix.

    Parameters
    ----------
    source : path or data frame
        A CSV, Parquet or geographic file; a GeoDataFrame; or a pandas, Polars or other frame that
        Narwhals knows.
    k : int
        The number of clusters. It may be left out only with `grid` or `min_size`.
    progress : callable, optional
        Called during the search with the fraction done and the best sum of squares so far.
    {options}

    Returns
    -------
    Result
        After Ctrl-C during the search, the best result so far, with `interrupted` set.

    Examples
    --------
    >>> import cardume, polars as pl
    >>> shops = pl.DataFrame({"shop": list("abcde"), "sales": [90, 11, 9, 10, 94]})
    >>> cardume.fit(shops, k=2).profiles.rows()
    [(1, 3, 10.0), (2, 2, 92.0)]
    """
    estimator = make_estimator(k, search, run, regions)
    is_regions = search.method == "regions"
    needs_graph_only = is_regions or search.fitness == "spatial"
    has_own_graph = not isinstance(place.neighbors, str | None)
    data = prepare(
        source,
        reading,
        choice,
        place,
        {Role.SIZE: regions.size},
        placed_for=None if needs_graph_only and has_own_graph else geographic_option(search),
        allow_blanks=is_regions,
    )
    if k is not None:
        _check_size(data, k, search)
    has_neighbors = not geographic_option(search) and shows_neighbors(data)
    labels = run_search(estimator, data, search, progress)

    notes, found = data.notes, int(labels.max()) + 1
    if k is not None:
        notes += _cautions(data, labels, k)
    elif is_regions:
        notes.append(f"With no -k, the search made as many regions as --min-size allows: {found}.")
    else:
        units = np.prod(estimator.shape)
        notes.append(f"A cluster is a unit of the map; {found:,} of its {units:,} have rows.")
    has_blanks = np.asarray(np.isnan(data.rows).any(axis=1))
    if has_blanks.any():
        notes.append(
            f"Blanks in {counted(int(has_blanks.sum()), 'row')}: placed by their other values and "
            f"their neighbors, and marked in the column {data.source.unused_name('has_blanks')}. "
            "Centers and sums use known values only."
        )
    if geographic_option(search):
        geography = measure(data, estimator, labels, run)
    else:
        geography = Geography(agreement(labels, data) if has_neighbors else None)
    label_column = data.source.unused_name("cluster")
    if label_column != "cluster":
        notes.append(f"The table has a cluster column already: the new one is {label_column}.")
    return Result(
        labels=data.for_every_row(labels + 1),
        label_column=label_column,
        has_blanks=data.for_every_row(has_blanks),
        method=search.method,
        scale=choice.scale,
        fitness=search.fitness,
        interrupted=estimator.interrupted_,
        evidence=getattr(estimator, "evidence_", None),
        quantization_error=getattr(estimator, "quantization_error_", None),
        topographic_error=getattr(estimator, "topographic_error_", None),
        notes=notes,
        _profiles=data.profile(labels),
        _geography=geography,
        _source=data.source,
    )


def _check_size(data: Prepared, k: int, search: SearchOptions) -> None:
    if not geographic_option(search):  # Places tell equal rows apart.
        check_enough_rows(data.rows, k)
    elif k > len(data.rows):
        raise ValueError(f"k is {k:,}, but there are {len(data.rows):,} rows. Use a smaller -k.")
    is_published = search.method == "paper-ga" and search.generations is None
    if is_published and (reason := too_large_for_paper_ga(len(data.rows), k)):
        raise ValueError(
            f"The table is too large for paper-ga: {reason}. "
            "Use --method genetic, or raise --generations."
        )


def _cautions(data: Prepared, labels: NDArray[np.int64], k: int) -> list[str]:
    sizes = np.bincount(labels)
    notes = []
    if len(sizes) < k:
        notes.append(f"Only {len(sizes)} of the {k} clusters have any rows.")
    # Where clusters are large on average, a row alone is often a mistake in the data.
    if len(labels) >= 10 * k and len(alone := np.flatnonzero(sizes[labels] == 1)):
        rows = ", ".join(data.source.describe_row(int(row)) for row in data.kept[alone[:3]])
        more = f" and {len(alone) - 3} more" if len(alone) > 3 else ""
        notes.append(f"Alone in a cluster, so check for a wild value or a total: {rows}{more}.")
    return notes
