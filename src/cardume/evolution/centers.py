"""Genomes that are sets of centers, each at a local optimum of Hartigan's method."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from cardume.algorithms.hartigan import Hartigan
from cardume.algorithms.seeding import PlusPlus
from cardume.blocks.assignment import Assignment
from cardume.blocks.layout import Layout
from cardume.blocks.memory import Blocks
from cardume.blocks.threads import run_all
from cardume.evolution.budget import Budget
from cardume.evolution.loop import Population
from cardume.kernels.cpu.partition import Partition

_CALL_WORK = 6e4  # What the interpreter spends around one call of a kernel.
_WORTH_A_THREAD = 4e3  # Cycles a pass. Below this, threads would only queue for the interpreter.


class CenterEncoding:
    """Each member breeds a litter with one mate, and only its own better children replace it.

    That keeps the population varied for long, as in the selection of Nagata and Kobayashi (2013).
    """

    def __init__(self, blocks: Blocks, count: int, budget: Budget) -> None:
        self.budget, self._blocks, self._count = budget, blocks, count
        self._hartigan = Hartigan(blocks, count, budget.stop)
        self._one_pass = Layout(blocks.table, count).cycles
        self._threads = blocks.threads if self._one_pass > _WORTH_A_THREAD else 1
        self._assignments: dict[int, Assignment] = {}

    def spawn(self, size: int, rng: np.random.Generator) -> Population:
        seeding, rngs = self._seeding, rng.spawn(size)
        self.budget.charge(size * seeding.work)
        return self._descended(size, lambda number: seeding(rngs[number]))

    def adopt(self, centers: np.ndarray) -> Population:
        """Make a population of one, which descends from the given centers."""
        return self._descended(1, lambda _: centers)

    def breed(self, population: Population, rng: np.random.Generator) -> Population:
        members = rng.permutation(population.genomes)
        mates = [member.means.copy() for member in members] if len(members) > 1 else [None]
        seeds = rng.integers(2**63, size=len(members))
        litter = (12 + self._count // 8) * (2 if len(members) > 4 else 1)
        allowance = self.budget.work_left / len(members)

        def breed_one(i: int, _: int) -> float:
            return self._hartigan.breed(members[i], mates[i - 1], litter, seeds[i], allowance)

        works = self._run(breed_one, range(len(members)))
        self.budget.charge(sum(works) + _CALL_WORK * (len(members) + 2))
        return self._ranked(members)

    def labels(self, genome: Partition) -> np.ndarray:
        return genome.labels[: self._blocks.length]

    def centers(self, genome: Partition) -> np.ndarray:
        return self._hartigan.centers(genome)

    def revive(self, *fields: np.ndarray) -> Partition:
        """Make a genome from saved fields. Its two kinds of masses must be one array again."""
        genome = Partition(*fields)
        return genome._replace(judged_masses=genome.masses)

    @cached_property
    def _seeding(self) -> PlusPlus:
        return PlusPlus(self._blocks, self._count)

    def _descended(self, size: int, start: Callable[[int], np.ndarray]) -> Population:
        allowance = self.budget.work_left / size

        def descend(number: int, thread: int) -> tuple[Partition, float] | None:
            if number and self.budget.stop[0]:
                return None
            if thread not in self._assignments:
                self._assignments[thread] = Assignment(self._blocks, self._count, 1)
            assignment = self._assignments[thread]
            assignment.forget()
            means = assignment.tally(start(number)).means
            member = self._hartigan.start(assignment.labels(), means)
            return member, self._hartigan.settle(member, most_work=allowance)[1]

        members, works = zip(*filter(None, self._run(descend, range(size))), strict=True)
        self.budget.charge(sum(works) + size * (self._one_pass + 3 * _CALL_WORK))
        return self._ranked(np.fromiter(members, object))

    def _run(self, work: Callable[[Any, int], Any], items: Sequence[Any]) -> list[Any]:
        budget, is_long = self.budget, self._hartigan.is_long
        return run_all(
            work, items, self._threads, budget.stop, is_long=is_long, on_wait=budget.on_wait
        )

    def _ranked(self, members: np.ndarray) -> Population:
        costs = np.array([self._hartigan.cost(member) for member in members])
        varied = Population(members, costs).without_clones()
        # Two clones still explore different mutants, and keep a second thread busy.
        return varied if len(varied.costs) > 1 else Population(members[:2], costs[:2])
