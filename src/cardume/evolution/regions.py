"""Genomes that give each area a region, with every region connected."""

from collections.abc import Callable
from typing import Any

import numpy as np

from cardume.algorithms.regions.builder import Builder, Zoning
from cardume.algorithms.regions.plans import Planner
from cardume.algorithms.regions.territory import Territory
from cardume.blocks.threads import run_all
from cardume.evolution.budget import Budget
from cardume.evolution.loop import Population, ranked
from cardume.kernels.cpu.regions.building import Plan

_LITTER = 10
_SWEEP_WORK = 250  # Rough processor cycles an area, over all rungs.
_FEWEST_CHILDREN = 40  # Annealing is kept short enough to leave room for this many.
_LONG_MAP = 20_000  # From this many areas, one building would keep Ctrl-C waiting.


class RegionEncoding:
    """A child competes with the member whose borders are most like its own, and so keeps the
    population varied, as in Harik's restricted tournaments (1995)."""

    def __init__(self, territory: Territory, count: int, budget: Budget, threads: int) -> None:
        self.budget, self._territory, self._count, self._threads = budget, territory, count, threads
        self._length = len(territory.areas.masses)
        affordable = budget.likely_work / (_FEWEST_CHILDREN * _SWEEP_WORK * self._length)
        self._sweeps = int(max(min(1.6 * self._length**0.4, affordable), 2))
        self._builders: dict[int, Builder] = {}

    def spawn(self, size: int, rng: np.random.Generator) -> Population:
        def start(number: int, thread: int) -> tuple[Zoning, float] | None:
            if number and self.budget.stop[0]:
                return None
            return self._built(
                self._planner(rngs[number]).fresh(is_new and not number), rngs[number], thread
            )

        rngs, is_new = rng.spawn(size), not self.budget.spent
        members, works = zip(*filter(None, self._run(start, size)), strict=True)
        self.budget.charge(sum(works))
        return ranked(members)

    def breed(self, population: Population, rng: np.random.Generator) -> Population:
        members = rng.permutation(population.genomes)
        rngs, allowance = rng.spawn(len(members)), self.budget.work_left / len(members)
        cuts = np.array([member.cuts for member in members])

        def breed_one(i: int, thread: int) -> tuple[list[Zoning], float]:
            rivals, planner, spent = list(members), self._planner(rngs[i]), 0.0
            for turn in range(_LITTER):
                if spent > allowance or self.budget.stop[0]:
                    break
                mate = rivals[i - 1 - turn % max(len(members) - 1, 1)]
                child, work = self._built(planner.child(rivals[i], mate), rngs[i], thread)
                nearest = np.bitwise_count(cuts ^ child.cuts).sum(axis=1).argmin()
                rivals[nearest] = min(rivals[nearest], child, key=_cost)
                spent += work
            return rivals, spent

        outcomes, works = zip(*self._run(breed_one, len(members)), strict=True)
        self.budget.charge(sum(works))
        return ranked([min(rivals, key=_cost) for rivals in zip(*outcomes, strict=True)])

    def labels(self, genome: Zoning) -> np.ndarray:
        return self._territory.in_row_order(genome.labels)

    def _planner(self, rng: np.random.Generator) -> Planner:
        return Planner(self._territory, self._count, self._sweeps, rng)

    def _built(self, plan: Plan, rng: np.random.Generator, thread: int) -> tuple[Zoning, float]:
        if thread not in self._builders:
            self._builders[thread] = Builder(self._territory, self._count, self.budget.stop)
        return self._builders[thread](plan, rng)

    def _run(self, work: Callable[[int, int], Any], size: int) -> list[Any]:
        budget, is_long = self.budget, self._length >= _LONG_MAP
        return run_all(
            work, range(size), self._threads, budget.stop, is_long=is_long, on_wait=budget.on_wait
        )


def _cost(member: Zoning) -> float:
    return member.cost
