"""The whole search for the least sum of squares, from the first guess to the exact labels."""

import math
import time
from collections.abc import Generator, Iterator
from enum import IntEnum
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from cardume.algorithms.line import best_on_a_line
from cardume.algorithms.lloyd import lloyd
from cardume.algorithms.restarts import Progress, Solution, conclude, solution_at
from cardume.algorithms.seeding import PlusPlus
from cardume.algorithms.summary import candidates, summary
from cardume.blocks.layout import pass_cycles
from cardume.blocks.memory import Blocks
from cardume.blocks.parts import Anywhere, assignment_for
from cardume.evolution.budget import Budget
from cardume.evolution.campaign import Campaign, Evidence
from cardume.evolution.centers import CenterEncoding
from cardume.evolution.checkpoint import Checkpoint, state_of, wind
from cardume.evolution.islands import archipelago
from cardume.evolution.loop import evolve, run_out

EFFORTS = ("fast", "normal", "thorough")

_SAMPLE_PER_CLUSTER = 100
_CROWDED = 100  # Rows a cluster and column, from which single-row moves add little to Lloyd's.
_BOUNDED_PASS = 0.2  # What one of Lloyd's later steps costs, as a share of a full pass.
_LAST_MOVES = 50
_CARD_PACE = 500  # About how many cores a GPU is worth in a pass.


class Effort(NamedTuple):
    work: float  # In rough processor cycles.
    agreement: float  # Searches that must reach the best cost for the rest to be called off.
    sample: int  # Rows that stand in for a larger table.


def effort_for(name: str, blocks: Anywhere, count: int) -> Effort:
    """Turn an effort's name into amounts for this table."""
    length, usual = blocks.length, 6e9
    if blocks.card:  # Its passes cost little, so the search of the sample would be all of the wait.
        length, usual = min(length, _SAMPLE_PER_CLUSTER * count), 2e9
    one_pass = pass_cycles(length, blocks.width, count)
    if name == "fast":
        return Effort(count * 8e5 + min(16 * count, 200) * one_pass, 2, 15_000)
    work = max(min(1.6e9 * math.sqrt(blocks.length / 1000), usual), 60 * one_pass)
    return Effort(work, 4, 30_000) if name == "normal" else Effort(8 * work, 8, 120_000)


class _Stage(IntEnum):
    CAMPAIGN, LLOYD, FINISH = range(3)


class _Search:
    """Iterating runs the search. It pauses at each generation, with the best so far in hand."""

    def __init__(
        self,
        blocks: Anywhere,
        count: int,
        effort: Effort,
        budget: Budget,
        rng: np.random.Generator,
        checkpoint: Checkpoint,
    ) -> None:
        self._blocks, self._count, self._effort = blocks, count, effort
        self._budget, self._rng, self._checkpoint = budget, rng, checkpoint
        self._pass_seconds, self._least = 0.0, np.inf
        self._stage, self._steps, self._spent = _Stage.CAMPAIGN, 0, 0.0
        self.centers = np.empty(0)
        self.history: list[float] = []
        self.evidence = Evidence(proven=False)

    def __iter__(self) -> Generator[None]:
        blocks, count = self._blocks, self._count
        whole = blocks if isinstance(blocks, Blocks) else None
        exact = best_on_a_line(whole, count) if whole and whole.width == 1 and count > 1 else None
        start = exact
        if start is None:
            pool = candidates(blocks, count, self._rng, rounds=1)
            start = PlusPlus(pool, count, blocks.card)(self._rng)
        began = time.perf_counter()
        tally = assignment_for(blocks, count).tally(start)
        self._pass_seconds = time.perf_counter() - began
        self._budget.deadline -= 1.5 * self._pass_seconds  # Kept back for the final labels.
        self._offer(tally.scatter, tally.means)
        yield
        size = max(self._effort.sample, _SAMPLE_PER_CLUSTER * count)
        if exact is not None or count == 1 or not tally.scatter:
            self.evidence = Evidence(proven=True)
        elif whole and whole.length <= 1.5 * size:
            self._resume()
            if self._has_time_for(3):
                yield from self._campaign(whole, 1.0)
        else:
            sample = summary(blocks, tally, size, self._rng) if self._has_time_for(6) else None
            self._resume()
            if sample and self._stage == _Stage.CAMPAIGN:
                is_spread = getattr(blocks, "client", None)
                yield from self._islands(sample) if is_spread else self._campaign(sample, 0.5)
            is_crowded = not whole or whole.length > _CROWDED * count * whole.width
            if self._enters(_Stage.LLOYD) and (is_crowded or not self._has_time_for(8)):
                yield from self._lloyd_steps()
            if self._enters(_Stage.FINISH) and whole and self._has_time_for(6):
                yield from self._finish_on_all_rows(whole, patience=0 if is_crowded else 1)

    def _resume(self) -> None:
        """What came before is quick, and has been done again. Take the rest from the checkpoint."""
        names = "_stage", "_steps", "_spent", "_least", "centers", "history", "evidence"

        def state() -> Any:
            return [getattr(self, name) for name in names], state_of(self._rng)

        if saved := self._checkpoint.track("search", state):
            vars(self).update(zip(names, saved[0], strict=True))
            self.evidence = Evidence(*self.evidence)
            self._budget.charge(self._spent)
            wind(self._rng, saved[1])

    def _enters(self, stage: _Stage) -> bool:
        if self._stage < stage:
            self._stage, self._spent = stage, self._budget.spent
            self._checkpoint.drop("campaign")
            self._checkpoint.save()
        return self._stage == stage

    def _campaign(self, blocks: Blocks, share: float) -> Iterator[None]:
        is_sample, is_part = blocks is not self._blocks, blocks.length < self._blocks.length
        with self._budget.part(share) as part:
            encoding = CenterEncoding(blocks, self._count, part)
            campaign = Campaign(encoding, self._rng, self._effort.agreement)
            campaign.keep_in(self._checkpoint, "campaign", encoding.revive)
            try:
                for population in campaign:
                    cost, centers = population.costs[0], encoding.centers(population.genomes[0])
                    if not is_sample:
                        self._offer(cost, centers)
                    elif cost < self._least:  # This is an estimate, so the history omits it.
                        self._least, self.centers = cost, centers
                    self._checkpoint.save()
                    yield
            finally:
                self.evidence = campaign.evidence()._replace(sampled=is_part)

    def _islands(self, sample: Blocks) -> Iterator[None]:
        cluster: Any = self._blocks
        with self._budget.part(0.5) as part:
            self.centers, self.evidence = archipelago(cluster, sample, self._count, part, self._rng)
        yield

    def _lloyd_steps(self) -> Iterator[None]:
        """Move the sample's centers most of the way on all rows, which threads can share."""
        blocks, done = self._blocks, self._steps
        step_work = _BOUNDED_PASS * pass_cycles(blocks.length, blocks.width, self._count)
        step_work /= _CARD_PACE if blocks.card else 1
        steps = lloyd(assignment_for(blocks, self._count), self.centers, 1000)
        with self._budget.part(0.8) as part:
            part.charge(done * step_work)
            if done and part.is_spent():
                return
            for step in islice(steps, min(done, 1), None):
                part.charge(step_work)
                self._offer(step.inertia, step.centers)
                self._steps += 1
                self._checkpoint.save()
                yield
                if part.is_spent():
                    return

    def _finish_on_all_rows(self, blocks: Blocks, patience: float) -> Iterator[None]:
        with self._budget.part(1.0) as part:
            encoding = CenterEncoding(blocks, self._count, part)
            patience = np.inf if part.is_timed else patience
            for population in evolve(encoding, encoding.adopt(self.centers), self._rng, patience):
                self._offer(population.costs[0], encoding.centers(population.genomes[0]))
                if part.is_timed:  # Otherwise it is short, and must repeat exactly.
                    self._checkpoint.save()
                yield

    def _offer(self, cost: float, centers: np.ndarray) -> None:
        if not self.history or cost <= self.history[-1]:
            self.centers = centers
        self.history.append(min([cost, *self.history[-1:]]))

    def _has_time_for(self, passes: int) -> bool:
        return time.perf_counter() + passes * self._pass_seconds < self._budget.deadline


def find_optimum(
    blocks: Anywhere,
    count: int,
    effort_name: str,
    deadline: float,
    rng: np.random.Generator,
    progress: Progress,
    checkpoint: Checkpoint | None = None,
) -> tuple[Solution, Evidence]:
    """Search until a finite `deadline`, or else with the effort. Ctrl-C keeps the best so far."""
    if deadline < np.inf:
        # A sample that takes much of the time to converge on would gain nothing from its size.
        seconds = max(deadline - time.perf_counter(), 0.0)
        effort = Effort(np.inf, np.inf, int(min(15_000 + 4_000 * seconds, blocks.length)))
    else:
        effort = effort_for(effort_name, blocks, count)
    budget, checkpoint = Budget(effort.work, deadline), checkpoint or Checkpoint()
    search = _Search(blocks, count, effort, budget, rng, checkpoint)
    budget.on_wait = report = lambda: progress(budget.used(), search.history[-1])
    solution = Solution(np.empty(0), np.empty(0), np.inf)

    def generations() -> Generator[None]:
        nonlocal solution
        yield from search
        assignment = assignment_for(blocks, count)
        for step in lloyd(assignment, search.centers, _LAST_MOVES):
            if time.perf_counter() > deadline and step.is_full:
                break
        solution = conclude(assignment, [step[1:3]], step)

    try:
        if run_out(generations(), report, lambda: bool(search.history)):
            solution = solution_at(blocks, search.centers)._replace(is_interrupted=True)
    finally:  # These lead back to the search. The cycles would hold the table, on a GPU too.
        del budget.on_wait
        checkpoint.drop("search", "campaign")
    history = np.array([*search.history, solution.inertia])
    return solution._replace(history=history, steps=len(search.history)), search.evidence
