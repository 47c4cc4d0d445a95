"""Prepare and search all rows of a file too large for memory, and keep a sample of them."""

import errno
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from cardume.algorithms.restarts import Progress
from cardume.blocks.disk import spool
from cardume.io.batches import Batches, TypedBatches, open_batches
from cardume.io.options import FileOptions
from cardume.io.table import Table
from cardume.workflow.arithmetic.arrays import Floats, Indices, groups
from cardume.workflow.arithmetic.blanks import (
    MOST_MOVES,
    filled_from,
    nearest_by_known,
    prototypes_of,
)
from cardume.workflow.arithmetic.profiles import Profiles, Sums, profile_from, sums_of
from cardume.workflow.arithmetic.scaling import Exact, Moments, moments_of
from cardume.workflow.columns.cells import checked_amounts
from cardume.workflow.columns.features import Feature, read_features
from cardume.workflow.columns.names import match_all
from cardume.workflow.large.refusals import TooLarge
from cardume.workflow.large.sampling import draw_sample, take
from cardume.workflow.options.columns import ColumnOptions
from cardume.workflow.options.groups import PlaceOptions
from cardume.workflow.prepare.reading import on_empty_rows, prepare
from cardume.workflow.prepare.rows import Prepared, count_blanks
from cardume.workflow.prepare.transform import Preparation, transformed
from cardume.workflow.search import remote
from cardume.workflow.search.codes import child
from cardume.workflow.search.splits import split_of, unnamed
from cardume.workflow.search.tiers import Plan, Tier

FEWEST_SAMPLED = 5  # Of a cluster's rows, so that it can be described.


class Outcome(NamedTuple):
    size: TooLarge
    batches: Batches
    data: Prepared
    """The sample, with rows of every cluster."""
    tier: Tier
    profiles: Profiles
    """Of all rows, as is the rest."""
    centers: Floats
    """The clusters' means in the prepared columns."""
    n_partial: int
    """How many rows with a cluster have blanks."""

    def renumbered(self, tier: Tier) -> Outcome:
        """The same clusters, in the order of this tier."""
        order = np.empty(len(tier.codes), np.intp)
        order[tier.labels] = self.tier.labels
        sizes, centers = self.profiles.sizes[order], self.profiles.centers[order]
        profiles = self.profiles._replace(sizes=sizes, centers=centers)
        return self._replace(tier=tier, profiles=profiles, centers=self.centers[order])


class Passes:
    """Reading takes two passes: one for the sample, and one for the scales."""

    def __init__(
        self, size: TooLarge, reading: FileOptions, choice: ColumnOptions, place: PlaceOptions
    ) -> None:
        self.size, self.batches = size, open_batches(size.path, reading, size.allowed)
        categories = match_all(self.batches.form, choice.categories, "--categories")
        sample = draw_sample(self.batches, size.allowed, categories)
        self.data = prepare(
            sample, FileOptions(), choice, place, {}, keep_empty=True, measure=self._measure
        )
        self.data = self._on(sample)

    def search(self, plan: Plan, progress: Progress | None) -> Outcome:
        estimator = plan.estimator
        rows = self._rows(plan.client)
        weights = None
        if self._weighted_by:
            weights = _spooled(np.asarray(each.weights) for _, each in self._prepared())
        with self.data.in_users_words():
            estimator.fit(rows, sample_weight=weights, progress=progress)
        del rows, weights
        plan.is_interrupted |= estimator.interrupted_
        if self._has_blanks and plan.search.method != "som" and not plan.is_interrupted:
            estimator.cluster_centers_ = self._settled(estimator.cluster_centers_)
        return self._outcome(estimator)

    def _measure(self, features: list[Feature], weighted_by: str | None) -> Exact:
        """Parsing text is slow, so its values are kept in a working copy."""
        self._features, self._weighted_by, self._has_blanks = features, weighted_by, False
        self._lengths: list[int] = []
        moments = {each.name: Moments() for each in features}

        def measured() -> Iterator[pl.DataFrame]:
            for table in self.batches:
                values, weights = self._read(table)
                for column in transformed(values, features):
                    moments[column.name] = moments[column.name].merged(moments_of(column, weights))
                    self._has_blanks |= column.has_nulls()
                self._lengths.append(values.height)
                yield values if weights is None else values.hstack([pl.Series("", weights)])

        if self.batches.form.is_text:
            self._copy = _spooled(each.to_numpy() for each in measured())
        else:
            deque(measured(), maxlen=0)
        return moments

    def _read(self, table: Table) -> tuple[pl.DataFrame, Floats | None]:
        name = self._weighted_by
        weights = None if name is None else checked_amounts(table, name, "--weights")
        return read_features(table, self._features), weights

    def _prepared(self) -> Iterator[tuple[int, Prepared]]:
        """Each batch and its first row. Only its values, rows, weights and `kept` are its own."""
        start, names = 0, [each.name for each in self._features]
        tables = iter(self.batches)
        for length in self._lengths:
            if self.batches.form.is_text:
                part = np.array(self._copy[start : start + length])
                values = pl.DataFrame(part[:, : len(names)], names, orient="row", nan_to_null=True)
                yield start, self._with(values, part[:, -1] if self._weighted_by else None)
            else:
                yield start, self._with(*self._read(next(tables)))
            start += length

    def _with(self, values: pl.DataFrame, weights: Floats | None) -> Prepared:
        values = values[self.data.values.columns]
        rows, kept = self.data.preparation.apply(values), np.arange(values.height)
        data = replace(self.data, kept=kept, values=values, rows=rows, weights=weights)
        is_empty = count_blanks(values) == values.width
        return data.subset(np.flatnonzero(~is_empty)) if is_empty.any() else data

    def _on(self, sample: Table) -> Prepared:
        source = replace(self.data.source, table=sample)
        return replace(self._with(*self._read(sample)), source=source, notes=self.data.notes)

    def _rows(self, client: Any) -> Any:
        """With estimates in place of blanks: in a mapped file, or on the workers."""
        prototypes = prototypes_of(self.data.rows) if self._has_blanks else None
        batches, lengths = self.batches, self._lengths
        parts = (_filled(each.rows, prototypes) for _, each in self._prepared())
        if not client:
            return _spooled(parts)
        if isinstance(batches, TypedBatches) and remote.can_see(
            client, (p.file for p in batches.pieces)
        ):
            if self._has_blanks:  # Rows with no value at all are left out.
                lengths = [len(each.rows) for _, each in self._prepared()]
            make = partial(_piece, batches, self.data.preparation, prototypes)
            return remote.made(make, [(length, self.data.values.width) for length in lengths])
        return remote.sent(client, parts)

    def _settled(self, centers: Floats) -> Floats:
        """Lloyd's steps on the known values alone, a pass for each: see `blanks.settle`."""
        before: dict[int, np.ndarray] = {}
        for step in range(MOST_MOVES):
            total, moved = None, 0
            for start, data in self._prepared():
                labels = nearest_by_known(data.rows, centers)[0] if len(data.rows) else data.kept
                moved += int(np.count_nonzero(labels != before.get(start, -1)))
                before[start] = labels.astype(np.min_scalar_type(len(centers)))
                rows = pl.DataFrame(data.rows, orient="row", nan_to_null=True)
                if len(labels):
                    sums = sums_of(rows, np.ones(rows.width), labels, data.weights, len(centers))
                    total = total.merged(sums) if total else sums
            if total is None or (step and moved <= self.batches.length // 1000):
                break
            centers = np.where(total.masses > 0, total.centers, centers)
        return centers

    def _outcome(self, estimator: Any) -> Outcome:
        """Number the clusters by their true sizes. The estimator's labels become the sample's."""
        split, own = unnamed(estimator)
        sums, firsts, n_partial, empty = self._tally(split.centers, own)
        sizes = sums[0].sizes
        order = np.array(sorted(firsts, key=lambda label: (-sizes[label], firsts[label][0])))

        data = self.data
        seen = np.bincount(own[nearest_by_known(data.rows, split.centers)[0]], minlength=len(sizes))
        wanted = [row for label, rows in firsts.items() if seen[label] < len(rows) for row in rows]
        table = data.source.table
        sampled = np.asarray(table.positions)
        if len(positions := np.union1d(sampled, np.array(wanted + empty, int))) > len(sampled):
            data = self._on(take(self.batches, positions))
        if empty:
            first = data.source.describe_row(int(np.searchsorted(positions, empty[0])))
            note = on_empty_rows(self.batches.length - int(sizes.sum()), first)
            data = replace(data, notes=[*data.notes, note])

        units = nearest_by_known(data.rows, split.centers)[0]
        estimator.labels_ = own[units]
        if hasattr(estimator, "units_"):
            estimator.units_ = units
        numbers = np.zeros(len(sizes), np.int64)
        numbers[order] = np.arange(len(order))
        labels, codes = numbers[estimator.labels_], [child("", n + 1) for n in range(len(order))]
        sums = [each.of(order) for each in sums]
        centers = sums[-1].profiles().centers
        if len(sums) == 1:
            centers = data.preparation.apply(pl.DataFrame(centers, sums[0].columns, orient="row"))
        centers = np.where(np.isnan(centers), np.nanmedian(data.rows, axis=0), centers)
        tier = Tier(codes, labels, [split_of(estimator, labels, codes)])
        note = (
            f"{self.size.reason}, so it was read in passes. Sizes and centers are of all rows; "
            f"tests, portraits and charts go by a sample of {len(data.rows):,}."
        )
        data = replace(data, notes=[note, *data.notes])
        return Outcome(self.size, self.batches, data, tier, profile_from(sums), centers, n_partial)

    def _tally(
        self, centers: Floats, own: Indices
    ) -> tuple[list[Sums], dict[int, list[int]], int, list[int]]:
        """The sums, each cluster's first rows, the rows with blanks, and any first empty row."""
        total: list[Sums] = []
        firsts: dict[int, list[int]] = {}
        empty: list[int] = []
        n_partial = 0
        for (start, data), length in zip(self._prepared(), self._lengths, strict=True):
            if len(data.kept) < length and not empty:
                empty = [start + int(np.setdiff1d(np.arange(length), data.kept)[0])]
            if not len(data.kept):
                continue
            labels = own[nearest_by_known(data.rows, centers)[0]]
            sums = data.sums(labels, int(own.max()) + 1)
            if not total or (total[0].sizes < FEWEST_SAMPLED).any():
                for label, rows in groups(labels).items():
                    found = firsts.setdefault(label, [])
                    found += (start + data.kept[rows[: FEWEST_SAMPLED - len(found)]]).tolist()
            total = list(map(Sums.merged, total, sums, strict=True)) if total else sums
            n_partial += int(data.has_blanks.sum())
        return total, firsts, n_partial, empty


def _spooled(parts: Iterable[np.ndarray]) -> np.ndarray:
    try:
        return spool(parts, np.float64)
    except OSError as error:
        if error.errno != errno.ENOMEM:
            raise
        raise OSError(
            "The working copy of the rows cannot be mapped under this limit on address space. "
            "Limit memory with ulimit -d or --memory instead of ulimit -v."
        ) from None


def _filled(rows: Floats, prototypes: Floats | None) -> Floats:
    return rows if prototypes is None else filled_from(rows, prototypes)


def _piece(
    batches: TypedBatches, preparation: Preparation, prototypes: Floats | None, number: int
) -> Floats:
    """What a worker runs."""
    rows = preparation.apply(preparation.values(batches.read(number)))
    return _filled(rows[~np.isnan(rows).all(axis=1)], prototypes)
