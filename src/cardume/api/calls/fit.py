"""`cardume.fit`: read, prepare, search, describe."""

from collections.abc import Callable
from typing import Any

from cardume.api.calls.describe import described
from cardume.api.facts.examination import Tests
from cardume.api.keywords import flat_keywords
from cardume.api.results.model import Model, load
from cardume.api.results.result import Result
from cardume.api.text.commands import command
from cardume.io.options import FileOptions
from cardume.workflow.columns.roles import Role
from cardume.workflow.judge.choosing import check_k_max, chosen_k, diagnose, without_labels
from cardume.workflow.large.passes import Passes
from cardume.workflow.large.refusals import TooLarge, place_option, too_large
from cardume.workflow.model.classification import Classification
from cardume.workflow.model.matching import check_comparable
from cardume.workflow.model.naming import check_planned, read_names
from cardume.workflow.options.columns import ColumnOptions
from cardume.workflow.options.groups import (
    ClusterOptions,
    LargeOptions,
    PlaceOptions,
    RegionOptions,
    RunOptions,
    SearchOptions,
    check_clash,
)
from cardume.workflow.prepare.reading import prepare
from cardume.workflow.prepare.rows import Prepared
from cardume.workflow.prepare.source import Source
from cardume.workflow.search.methods import geographic_option, sequential_option
from cardume.workflow.search.remote import connected
from cardume.workflow.search.running import shows_neighbors
from cardume.workflow.search.sizing import check_size
from cardume.workflow.search.tiers import Plan, finds_k


@flat_keywords
def fit(
    source: Any,
    k: int | None = None,
    *,
    k_max: int | None = None,
    progress: Callable[[float, float], None] | None = None,
    _on_reading: Callable[[Source | TooLarge], None] | None = None,
    choice: ColumnOptions,
    clusters: ClusterOptions,
    search: SearchOptions,
    regions: RegionOptions,
    place: PlaceOptions,
    run: RunOptions,
    large: LargeOptions,
    reading: FileOptions,
) -> Result:
    """Find the best k groups in a table or on a map. This is what `cardume fit` does.

    The options take what the command's do, and more: `columns`, `id` and `tiers` a list, `names`
    a list or a mapping, `like` a `Model` or a `Result`, `grid` a pair, `fitness` a function,
    `boundaries` a GeoDataFrame, and `neighbors` a libpysal graph or a SciPy matrix.

    Parameters
    ----------
    source : path or data frame
        A table or a geographic file; a GeoDataFrame; or a pandas, Polars or other frame that
        Narwhals knows.
    k : int, optional
        The number of clusters. By default it is chosen, and is 1 where there are no groups; but
        `tiers`, `like`, `grid` and, for regions, `min_size` each settle it in their own way.
    k_max : int, optional
        The largest k to test. By default 12, or a little past `k`.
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
    old = _earlier(clusters.like)
    check_k_max(k_max)
    inherited = old.tiers if old and k is None and not finds_k(search, regions) else None
    counts = inherited if clusters.tiers is None else clusters.tiers
    sequential = sequential_option(search, regions)
    if large.scheduler is not None:
        check_clash("--scheduler", sequential or "--device cuda" * (run.device == "cuda"))
    plan = Plan(k, counts, search, regions, run, large.checkpoint)
    names = {} if clusters.names is None else read_names(clusters.names)
    check_planned(names, plan.counts, may_differ=old is not None)

    if size := too_large(source, large.memory):
        size.refuse(sequential or place_option(place) or "--tiers" * (plan.depth > 1))
        if _on_reading:
            _on_reading(size)

    with connected(large.scheduler) as plan.client:
        passes = size and Passes(size, reading, choice, place)
        data = passes.data if passes else _in_memory(source, reading, choice, place, plan)
        if _on_reading:
            _on_reading(data.source)
        if old:
            check_comparable(data, old)
        diagnosis = None
        if plan.chooses_k:
            diagnosis = diagnose(data, None, k_max, run)
            plan.settle_on(chosen_k(data, diagnosis, regions))
        if plan.k is not None and not passes:
            check_size(data, plan.k, search)
        has_neighbors = not plan.is_spatial and shows_neighbors(data)
        whole = passes.search(plan, progress) if passes else None
        tiers = [whole.tier] if whole else plan.find(data, progress)
    plan.client = None
    if whole:
        if diagnosis and len(whole.data.rows) > len(data.rows):
            diagnosis = without_labels(diagnosis)
        data = whole.data
    tests = Tests(data, len(tiers[0].codes), k_max, run, plan.is_interrupted, diagnosis)
    options = choice, clusters, search, regions, place, run, LargeOptions(large.memory), reading
    typed = command("fit", source, {"k": k, "k_max": k_max}, *options)
    return described(tests, plan, tiers, old, names, has_neighbors, typed, whole)


def _in_memory(
    source: Any, reading: FileOptions, choice: ColumnOptions, place: PlaceOptions, plan: Plan
) -> Prepared:
    search = plan.search
    is_regions = search.method == "regions"
    needs_graph_only = is_regions or search.fitness == "spatial"
    has_own_graph = not isinstance(place.neighbors, str | None)
    return prepare(
        source,
        reading,
        choice,
        place,
        {Role.SIZE: plan.regions.size},
        placed_for=None if needs_graph_only and has_own_graph else geographic_option(search),
        keep_empty=is_regions,
    )


def _earlier(like: Any) -> Classification | None:
    if like is None:
        return None
    model = like.model if isinstance(like, Result) else like
    return (model if isinstance(model, Model) else load(model))._classification
