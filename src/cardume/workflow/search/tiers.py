"""Nested clusters: each one is searched again for the next tier's."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import prod
from typing import Any

import numpy as np

from cardume.algorithms.restarts import Progress
from cardume.workflow.arithmetic.arrays import Floats, Indices, Labels, groups
from cardume.workflow.options.groups import (
    RegionOptions,
    RunOptions,
    SearchOptions,
    check_clash,
    first_given,
)
from cardume.workflow.prepare.rows import Prepared
from cardume.workflow.search.codes import child, numbers
from cardume.workflow.search.methods import (
    MOST_K,
    check_gpu,
    check_k,
    check_options,
    geographic_option,
    make_estimator,
    sequential_option,
)
from cardume.workflow.search.running import row_sizes, run_search
from cardume.workflow.search.sizing import distinct_rows
from cardume.workflow.search.splits import Split, by_known_values, split_of

MOST_TIERS = 6
FEWEST_ROWS = 2  # For each part of a parent, on average.


@dataclass(frozen=True, eq=False)
class Tier:
    codes: list[str]
    """Its clusters, in order."""
    labels: Labels
    """For each row that was clustered, a position in `codes`."""
    splits: list[Split]
    """One for each cluster of the tier above."""

    def recoded(self, new: Mapping[str, str]) -> Tier:
        codes = sorted((new[code] for code in self.codes), key=numbers)
        position = {code: at for at, code in enumerate(codes)}
        labels = np.array([position[new[code]] for code in self.codes])[self.labels]
        splits = [replace(each, codes=[new[code] for code in each.codes]) for each in self.splits]
        return Tier(codes, labels, splits)


class Plan:
    """The searches for every tier. Options are checked here, before anything is read."""

    def __init__(
        self,
        k: int | None,
        tiers: Any,
        search: SearchOptions,
        regions: RegionOptions,
        run: RunOptions,
        checkpoint: Any = None,
    ) -> None:
        self.counts = [] if k is None else [check_k(k)]
        if tiers is not None:
            self.counts = _checked_counts(tiers, k, search, regions)
        self.k = self.counts[0] if self.counts else None
        self.search, self.regions, self.run = search, regions, run
        self.depth = max(len(self.counts), 1)
        self.chooses_k = not (self.counts or finds_k(search, regions))
        self.is_spatial = geographic_option(search) is not None
        first = 2 if self.chooses_k else self.k  # Any k will do to check the options.
        check_options(search, regions)
        check_gpu(run, sequential_option(search, regions))
        self.checkpoint, self.client = checkpoint, None
        """The Dask client, while searches run on its workers."""
        if checkpoint is not None:
            _check_can_resume(self.depth, search, regions)
        self.estimator = self._estimator(first, 1 / self.depth)
        """The one for the top tier."""
        self.is_interrupted = False
        self.too_small: list[tuple[int, int]] = []
        """The parents that got fewer parts than asked for: their tier, and one of their rows."""

    def settle_on(self, k: int) -> None:
        self.k, self.counts, self.estimator = k, [k], self._estimator(k, 1)

    def find(self, data: Prepared, progress: Progress | None) -> list[Tier]:
        """After Ctrl-C, the parents not yet reached stay whole."""
        tiers = [self._search(self.estimator, data, "", _part(progress, 0, 1 / self.depth))]
        for above, count in enumerate(self.counts[1:]):
            tiers.append(self._next(data, tiers[-1], above, count, progress))
        return tiers

    def _next(
        self, data: Prepared, tier: Tier, above: int, count: int, progress: Progress | None
    ) -> Tier:
        codes: list[str] = []
        labels, splits, done = np.empty_like(tier.labels), [], (above + 1) / self.depth
        for label, members in groups(tier.labels).items():
            parent, share = tier.codes[label], len(members) / len(labels) / self.depth
            parts = None
            if not self.is_interrupted:
                try:
                    watch = _part(progress, done, share)
                    parts = self._divide(data.subset(members), parent, count, share, watch)
                    if parts is None or len(parts.codes) < count:
                        self.too_small.append((above, int(members[0])))
                except KeyboardInterrupt:
                    self.is_interrupted = True
            parts = parts or _whole(data.rows, members, parent)
            labels[members] = len(codes) + parts.labels
            codes += parts.codes
            splits += parts.splits
            done += share
        return Tier(codes, labels, splits)

    def _divide(
        self, data: Prepared, parent: str, count: int, share: float, progress: Progress | None
    ) -> Tier | None:
        """Into as many parts as its rows allow, up to `count`."""
        most = min(len(data.rows) // FEWEST_ROWS, distinct_rows(data.rows, count), count)
        if self.regions.min_size:
            sizes = row_sizes(data)
            total = len(data.rows) if sizes is None else sizes.sum()
            most = int(min(most, total // self.regions.min_size))
        for parts in range(most, 1, -1):
            try:
                return self._search(self._estimator(parts, share), data, parent, progress)
            except ValueError:
                # Whole rows may not meet limits that their total would.
                if not self.regions.has_limits:
                    raise
        return None

    def _search(
        self, estimator: Any, data: Prepared, parent: str, progress: Progress | None
    ) -> Tier:
        labels = run_search(estimator, data, self.search, progress, self.client)
        self.is_interrupted |= estimator.interrupted_
        is_located = self.search.method != "paper-ga" and self.is_spatial
        is_free = self.search.method != "regions" and not self.regions.has_limits
        if is_located and is_free and data.places and data.has_blanks.any():
            labels = by_known_values(estimator, data.rows, data.places.points())
        codes = [child(parent, number) for number in range(1, labels.max() + 2)]
        can_place = self.search.method != "regions" and self.search.fitness != "spatial"
        return Tier(codes, labels, [split_of(estimator, labels, codes)] if can_place else [])

    def _estimator(self, k: int | None, share: float) -> Any:
        """A time limit is for all searches together."""
        limit = self.search.time_limit
        search = replace(self.search, time_limit=limit and limit * share)
        estimator = make_estimator(k, search, self.run, self.regions)
        if self.checkpoint is not None:
            estimator.set_params(checkpoint=self.checkpoint)
        return estimator


def finds_k(search: SearchOptions, regions: RegionOptions) -> bool:
    """Whether the method itself comes to a number of clusters, when given none."""
    return search.grid is not None or bool(search.method == "regions" and regions.min_size)


def _check_can_resume(depth: int, search: SearchOptions, regions: RegionOptions) -> None:
    clashes = {
        f"--method {search.method}": search.method not in ("genetic", "regions"),
        "--tiers": depth > 1,
        "limits on size, except for regions": regions.has_limits and search.method != "regions",
    }
    check_clash("--checkpoint", first_given(clashes))


def _whole(rows: Floats, members: Indices, parent: str) -> Tier:
    """A parent as its own only part."""
    own, codes = rows[members], [child(parent, 1)]
    known = np.count_nonzero(~np.isnan(own), axis=0)
    center = np.nansum(own, axis=0) / np.maximum(known, 1)
    if not known.all():
        center = np.where(known > 0, center, np.nanmean(rows, axis=0))
    return Tier(codes, np.zeros(len(members), np.int64), [Split(codes, center[None])])


def _part(progress: Progress | None, start: float, share: float) -> Progress | None:
    """Report one search as a stretch of the whole."""
    if progress is None or share == 1:
        return progress
    return lambda done, inertia: progress(min(start + share * done, 1.0), inertia)


def _checked_counts(
    tiers: Any, k: int | None, search: SearchOptions, regions: RegionOptions
) -> list[int]:
    text = ",".join(map(str, tiers)) if isinstance(tiers, list | tuple) else str(tiers)
    if not re.fullmatch(r"[1-9]\d{0,17}(,[1-9]\d{0,17})*", text.replace(" ", "")):
        raise ValueError(f"--tiers is {tiers!r}; give the clusters in each tier, as in 8,3,3.")
    counts = [int(count) for count in text.replace(" ", "").split(",")]
    if len(counts) > MOST_TIERS or prod(counts) > MOST_K:
        raise ValueError(
            f"--tiers {text} asks for too much: the limits are {MOST_TIERS} tiers, and "
            f"{MOST_K:,} clusters in the last. Use fewer."
        )
    if k is not None and k != counts[0]:
        raise ValueError(f"-k is {k}, but --tiers starts with {counts[0]}. Leave out -k.")
    clashes = {
        "--method regions": search.method == "regions",
        "--fitness spatial": search.fitness == "spatial",
        "--grid": search.grid is not None,
        "--max-size": regions.max_size is not None,
    }
    if len(counts) > 1:
        check_clash("--tiers", first_given(clashes))
    return counts
