"""What is learned of a fit after its search. Each part is worked out when first asked for."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from cardume.workflow.arithmetic.arrays import Floats
from cardume.workflow.arithmetic.profiles import Profiles, largest_first
from cardume.workflow.judge import belonging, resampling
from cardume.workflow.judge.choosing import Diagnosis, diagnose
from cardume.workflow.model.classification import Cluster
from cardume.workflow.model.portraits import Description, describe_clusters
from cardume.workflow.options.groups import RunOptions
from cardume.workflow.prepare.rows import Prepared
from cardume.workflow.search.tiers import Plan, Tier


@dataclass(eq=False)
class Tests:
    """The slow checks. Ctrl-C ends them all, and costs nothing that was already found."""

    data: Prepared
    k: int | None
    k_max: int | None
    run: RunOptions
    is_stopped: bool
    done: Diagnosis | None
    """The diagnosis that chose k, if one did."""

    @cached_property
    def diagnosis(self) -> Diagnosis:
        found = self.done or self.attempt(lambda: diagnose(self.data, self.k, self.k_max, self.run))
        return found or Diagnosis(None, "The tests for groups were skipped after Ctrl-C.")

    def attempt[Found](self, work: Callable[[], Found]) -> Found | None:
        try:
            return None if self.is_stopped else work()
        except KeyboardInterrupt:
            self.is_stopped = True
            return None


@dataclass(frozen=True, eq=False)
class Examination:
    data: Prepared
    plan: Plan
    tiers: list[Tier]
    tests: Tests

    @property
    def is_arbitrary(self) -> bool:
        """The tests know nothing of geography, so they cannot say this of a division of a map."""
        choice = self.tests.diagnosis.choice
        return choice is not None and choice.verdict == "none" and not self.plan.is_spatial

    @cached_property
    def stability(self) -> tuple[Floats, str | None]:
        """For each cluster of the top tier, or NaN; and the reason if none was measured."""
        labels, plan, found = self.tiers[0].labels, self.plan, None
        if not (reason := resampling.why_not_resampled(labels, plan.search, plan.regions)):
            found = self.tests.attempt(lambda: resampling.stability_of(self.data, labels, plan.run))
        if found is None:
            return np.full(len(self.tiers[0].codes), np.nan), reason or "Ctrl-C was pressed"
        return found, None

    @cached_property
    def clarity(self) -> Floats:
        """For every row of the table."""
        clarity = np.full(self.data.source.table.cells.height, np.nan)
        rows, labels = self.data.rows, self.tiers[0].labels
        try:
            clarity[self.data.kept] = belonging.clarity_of(rows, labels, *self._centered[0])
        except KeyboardInterrupt:  # With thousands of clusters, this takes a while too.
            self.tests.is_stopped = True
        return clarity

    def columns(self) -> dict[str, pl.Series]:
        """Those that the output gains."""
        columns = {"clarity": pl.Series(self.clarity.round(3), nan_to_null=True)}
        choice = self.tests.diagnosis.choice
        if choice and choice.labels is not None:
            labels, is_tested = np.zeros(len(choice.labels), np.int64), choice.labels >= 0
            labels[is_tested] = largest_first(choice.labels[is_tested]) + 1
            columns["cluster_by_shape"] = pl.Series(self.data.for_every_row(labels)).replace(
                0, None
            )
        return columns

    def describe(self, depth: int, profiles: Profiles, tier: list[Cluster]) -> list[Description]:
        labels, is_arbitrary = self.tiers[depth].labels, self.is_arbitrary
        typical = belonging.typical_rows(self.data, labels, self._centered[depth][1])
        stability = np.full(len(tier), np.nan) if depth else self.stability[0]
        return describe_clusters(
            self.data, labels, profiles, tier, typical, stability, is_arbitrary
        )

    @cached_property
    def _centered(self) -> list[tuple[Floats, Floats]]:
        """For each tier, the centers and each row's distance from its own."""
        found = []
        for tier in self.tiers:
            centers = belonging.centers_of(self.data, tier.labels)
            found.append((centers, belonging.own_distances(self.data.rows, tier.labels, centers)))
        return found
