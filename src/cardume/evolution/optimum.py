"""The whole search for the least sum of squares, from the first guess to the exact labels."""

import math
import time
from collections.abc import Generator, Iterator
from typing import NamedTuple

import numpy as np

from cardume.algorithms.line import best_on_a_line
from cardume.algorithms.lloyd import lloyd
from cardume.algorithms.restarts import Progress, Solution, conclude, solution_at
from cardume.algorithms.seeding import PlusPlus
from cardume.algorithms.summary import summary
from cardume.blocks.assignment import Assignment
from cardume.blocks.layout import Layout
from cardume.blocks.memory import Blocks
from cardume.evolution.budget import Budget
from cardume.evolution.campaign import Campaign, Evidence
from cardume.evolution.centers import CenterEncoding
from cardume.evolution.loop import evolve

EFFORTS = ("fast", "normal", "thorough")

_SAMPLE_PER_CLUSTER = 100
_CROWDED = 100  # Rows a cluster and column, from which single-row moves add little to Lloyd's.
_BOUNDED_PASS = 0.2  # What one of Lloyd's later steps costs, as a share of a full pass.
_LAST_MOVES = 50


class Effort(NamedTuple):
    work: float  # In rough processor cycles.
    agreement: float  # Searches that must reach the best cost for the rest to be called off.
    sample: int  # Rows that stand in for a larger table.


def effort_for(name: str, blocks: Blocks, count: int) -> Effort:
    """Turn an effort's name into amounts for this table."""
    one_pass = Layout(blocks.table, count).cycles
    if name == "fast":
        return Effort(count * 8e5 + min(16 * count, 200) * one_pass, 2, 15_000)
    work = max(min(1.6e9 * math.sqrt(blocks.length / 1000), 6e9), 60 * one_pass)
    return Effort(work, 4, 30_000) if name == "normal" else Effort(8 * work, 8, 120_000)


class _Search:
    """Iterating runs the search. It pauses at each generation, with the best so far in hand."""

    def __init__(
        self, blocks: Blocks, count: int, effort: Effort, budget: Budget, rng: np.random.Generator
    ) -> None:
        self._blocks, self._count, self._effort = blocks, count, effort
        self._budget, self._rng = budget, rng
        self._pass_seconds = 0.0
        self.centers = np.empty(0)
        self.history: list[float] = []
        self.evidence = Evidence(proven=False)

    def __iter__(self) -> Generator[None, None, None]:
        blocks, count = self._blocks, self._count
        exact = best_on_a_line(blocks, count) if blocks.width == 1 and count > 1 else None
        start = PlusPlus(blocks, count)(self._rng) if exact is None else exact
        began = time.perf_counter()
        tally = Assignment(blocks, count, blocks.threads).tally(start)
        self._pass_seconds = time.perf_counter() - began
        self._budget.deadline -= 1.5 * self._pass_seconds  # Kept back for the final labels.
        self._offer(tally.scatter, tally.means)
        yield
        size = max(self._effort.sample, _SAMPLE_PER_CLUSTER * count)
        if exact is not None or count == 1 or not tally.scatter:
            self.evidence = Evidence(proven=True)
        elif blocks.length <= 1.5 * size:
            if self._has_time_for(3):
                yield from self._campaign(blocks, 1.0)
        else:
            if self._has_time_for(6):
                yield from self._campaign(summary(blocks, tally, size, self._rng), 0.5)
            is_crowded = blocks.length > _CROWDED * count * blocks.width
            if is_crowded or not self._has_time_for(8):
                yield from self._lloyd_steps()
            if self._has_time_for(6):
                yield from self._finish_on_all_rows(patience=0 if is_crowded else 1)

    def _campaign(self, blocks: Blocks, share: float) -> Iterator[None]:
        is_sample, least = blocks is not self._blocks, np.inf
        with self._budget.part(share) as part:
            encoding = CenterEncoding(blocks, self._count, part)
            campaign = Campaign(encoding, self._rng, self._effort.agreement)
            try:
                for population in campaign:
                    cost, centers = population.costs[0], encoding.centers(population.genomes[0])
                    if not is_sample:
                        self._offer(cost, centers)
                    elif cost < least:  # A sample's cost is an estimate, so the history omits it.
                        least, self.centers = cost, centers
                    yield
            finally:
                self.evidence = campaign.evidence()._replace(sampled=is_sample)

    def _lloyd_steps(self) -> Iterator[None]:
        """Move the sample's centers most of the way on all rows, which threads can share."""
        blocks = self._blocks
        step_work = _BOUNDED_PASS * Layout(blocks.table, self._count).cycles
        with self._budget.part(0.8) as part:
            for step in lloyd(Assignment(blocks, self._count, blocks.threads), self.centers, 1000):
                part.charge(step_work)
                self._offer(step.inertia, step.centers)
                yield
                if part.is_spent():
                    return

    def _finish_on_all_rows(self, patience: float) -> Iterator[None]:
        with self._budget.part(1.0) as part:
            encoding = CenterEncoding(self._blocks, self._count, part)
            patience = np.inf if part.is_timed else patience
            for population in evolve(encoding, encoding.adopt(self.centers), self._rng, patience):
                self._offer(population.costs[0], encoding.centers(population.genomes[0]))
                yield

    def _offer(self, cost: float, centers: np.ndarray) -> None:
        if not self.history or cost <= self.history[-1]:
            self.centers = centers
        self.history.append(min([cost, *self.history[-1:]]))

    def _has_time_for(self, passes: int) -> bool:
        return time.perf_counter() + passes * self._pass_seconds < self._budget.deadline


def find_optimum(
    blocks: Blocks,
    count: int,
    effort_name: str,
    deadline: float,
    rng: np.random.Generator,
    progress: Progress,
) -> tuple[Solution, Evidence]:
    """Search until a finite `deadline`, or else with the effort. Ctrl-C keeps the best so far."""
    if deadline < np.inf:
        # A sample that takes much of the time to converge on would gain nothing from its size.
        seconds = max(deadline - time.perf_counter(), 0.0)
        effort = Effort(np.inf, np.inf, int(min(15_000 + 4_000 * seconds, blocks.length)))
    else:
        effort = effort_for(effort_name, blocks, count)
    budget = Budget(effort.work, deadline)
    search = _Search(blocks, count, effort, budget, rng)
    generations = iter(search)
    budget.on_wait = report = lambda: progress(budget.used(), search.history[-1])
    try:
        for _ in generations:
            report()
        assignment = Assignment(blocks, count, blocks.threads)
        for step in lloyd(assignment, search.centers, _LAST_MOVES):
            if time.perf_counter() > deadline and step.is_full:
                break
        solution = conclude(assignment, [step[1:3]], step)
    except KeyboardInterrupt:
        generations.close()
        if not search.history:
            raise
        solution = solution_at(blocks, search.centers)._replace(is_interrupted=True)
    history = np.array([*search.history, solution.inertia])
    return solution._replace(history=history, steps=len(search.history)), search.evidence
