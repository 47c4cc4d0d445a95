"""The search for the least sum of squares under limits on the clusters' sizes."""

from collections.abc import Callable, Generator, Sequence

import numpy as np

from cardume.algorithms.limits import Limits
from cardume.algorithms.rationing import Allotment, allot, labels_near
from cardume.algorithms.regions.territory import Demand
from cardume.algorithms.restarts import Progress, Solution, solution_for
from cardume.algorithms.seeding import PlusPlus, random_rows
from cardume.blocks.memory import Blocks
from cardume.blocks.threads import run_all
from cardume.evolution.budget import Budget
from cardume.evolution.campaign import Campaign, Evidence
from cardume.evolution.loop import Population, evolve, ranked, run_out

_WORK = {"fast": 6e8, "normal": 5e9, "thorough": 4e10}  # For 20,000 rows.
_AGREEMENT = 4
_SAMPLE, _SAMPLE_PER_CLUSTER = 3000, 150
_FINALISTS = 4
_LITTER = 2
_LONG_TABLE = 10**6  # Rows times clusters, from which one descent would keep Ctrl-C waiting.

Start = Callable[[], np.ndarray]  # Gives labels.


class AllotmentEncoding:
    """Genomes are partitions at a local optimum within the limits. A child replaces its parent."""

    def __init__(self, demand: Demand, count: int, budget: Budget, threads: int) -> None:
        self.budget, self._demand, self._count, self._threads = budget, demand, count, threads
        self._blocks = Blocks(demand.areas.means, demand.areas.masses)

    def spawn(self, size: int, rng: np.random.Generator) -> Population:
        """Tight limits put centers where rows are dense, and loose ones where k-means++ does."""
        plus = PlusPlus(self._blocks, self._count)
        starts = [
            plus(rng) if i % 2 else random_rows(self._blocks, self._count, rng) for i in range(size)
        ]
        return self.adopt(starts)

    def adopt(self, centers: Sequence[np.ndarray]) -> Population:
        return ranked(self.descend([self._near(each) for each in centers]))

    def breed(self, population: Population, rng: np.random.Generator) -> Population:
        members = list(rng.permutation(population.genomes))
        for _ in range(_LITTER):
            starts = [self._child(member, members[i - 1], rng) for i, member in enumerate(members)]
            for i, child in enumerate(self.descend([self._near(each) for each in starts])):
                members[i] = min(members[i], child, key=lambda member: member.cost)
            if self.budget.is_spent():
                break
        return ranked(members)

    def labels(self, genome: Allotment) -> np.ndarray:
        return genome.labels

    def descend(self, starts: Sequence[Start]) -> list[Allotment]:
        """Once told to stop, it passes over all but the first."""
        budget, count = self.budget, self._count

        def descend_one(number: int, _: int) -> Allotment | None:
            if number and budget.stop[0]:
                return None
            return allot(self._demand, starts[number](), count, budget.stop)

        is_long = self._blocks.length * count >= _LONG_TABLE
        ends = run_all(
            descend_one,
            range(len(starts)),
            self._threads,
            budget.stop,
            is_long=is_long,
            on_wait=budget.on_wait,
        )
        members = [end for end in ends if end is not None]
        budget.charge(sum(member.work for member in members))
        return members

    def _near(self, centers: np.ndarray) -> Start:
        return lambda: labels_near(self._demand, centers)

    def _child(self, parent: Allotment, mate: Allotment, rng: np.random.Generator) -> np.ndarray:
        """Take the mate's centers around a random row, or move one center to that row."""
        centers, row = (
            parent.centers.copy(),
            self._blocks.take(int(rng.integers(self._blocks.length))),
        )
        if mate is parent or rng.random() < 0.6:
            centers[rng.integers(self._count)] = row
        else:
            ours, theirs = (
                np.square(each - row).sum(axis=1).argsort() for each in (centers, mate.centers)
            )
            taken = rng.integers(self._count) // 2 + 1
            centers[ours[:taken]] = mate.centers[theirs[:taken]]
        return centers


class LimitedSearch:
    """It starts from the best partition without limits, and returns its best, allowed or not."""

    def __init__(self, blocks: Blocks, sizes: np.ndarray, limits: Limits, free: Solution) -> None:
        self._blocks, self._free, self._count = blocks, free, len(free.centers)
        self._demand = Demand(blocks.table, blocks.weighted(np.ones(blocks.length)), sizes, limits)
        self._best: Allotment | None = None
        if free.is_interrupted:
            raise KeyboardInterrupt  # There is no result within the limits to keep.
        self._history: list[float] = []
        self.evidence = Evidence(proven=False)

    def restart(self, starts: Sequence[Start], progress: Progress) -> Solution:
        """Descend from each start."""
        encoding = self._encoding(self._demand, Budget(np.inf, np.inf))
        waiting, done = [lambda: self._free.labels, *starts], 0

        def batches() -> Generator[None]:
            nonlocal done
            for done in range(0, len(waiting), self._blocks.threads):
                self._offer(ranked(encoding.descend(waiting[done:][: self._blocks.threads])))
                yield

        return self._run(batches(), lambda: done / len(waiting), progress)

    def evolve(
        self, effort: str, deadline: float, rng: np.random.Generator, progress: Progress
    ) -> Solution:
        """Search on a sample, if the table is large, and then among its winners on all rows."""
        scale = self._blocks.length / 20_000
        work = _WORK[effort] * max(scale**0.3, scale / 10)
        budget = Budget(work if deadline == np.inf else np.inf, deadline)
        return self._run(self._generations(budget, rng), budget.used, progress)

    def _generations(self, budget: Budget, rng: np.random.Generator) -> Generator[None]:
        with budget.part(1.0) as whole:
            encoding = self._encoding(self._demand, whole)
            first = ranked(encoding.descend([lambda: self._free.labels]))
            self._offer(first)
            yield
            size = max(_SAMPLE, _SAMPLE_PER_CLUSTER * self._count)
            is_sample = self._blocks.length > 1.5 * size
            with whole.part(0.5 if is_sample else 1.0) as part:
                demand = self._demand.sample(size, rng) if is_sample else self._demand
                campaign = Campaign(
                    self._encoding(demand, part), rng, np.inf if part.is_timed else _AGREEMENT
                )
                for population in campaign:
                    self._offer(first if is_sample else population)
                    yield
                self.evidence = campaign.evidence()._replace(sampled=is_sample)
            if is_sample and campaign.winners and not whole.stop[0]:
                affordable = int(min(whole.likely_work / 2 / first.genomes[0].work, _FINALISTS))
                finalists = [
                    each.centers for each in campaign.winners.genomes[: max(affordable, 1)]
                ]
                population = first.joined(encoding.adopt(finalists)).without_clones(_FINALISTS)
                for generation in evolve(
                    encoding, population, rng, np.inf if whole.is_timed else 4
                ):
                    self._offer(generation)
                    yield

    def _encoding(self, demand: Demand, budget: Budget) -> AllotmentEncoding:
        return AllotmentEncoding(demand, self._count, budget, self._blocks.threads)

    def _offer(self, population: Population) -> None:
        if self._best is None or population.costs[0] < self._best.cost:
            self._best = population.genomes[0]
        if self._demand.allows(self._best.cost):
            self._history.append(self._best.cost * self._demand.unit)

    def _run(
        self, search: Generator[None], share: Callable[[], float], progress: Progress
    ) -> Solution:
        def report() -> None:
            progress(share(), self._history[-1] if self._history else np.inf)

        is_interrupted = run_out(search, report, lambda: bool(self._history))
        assert self._best is not None
        return solution_for(self._blocks, self._best.labels, self._count)._replace(
            history=np.array(self._history), steps=len(self._history), is_interrupted=is_interrupted
        )
