"""The one generational loop. What a genome is, and how it breeds, is up to its encoding."""

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from cardume.evolution.budget import Budget

SAME_COST = 1e-11  # Costs that differ by less than this share are taken for one solution.


class Population(NamedTuple):
    """Genomes along the first axis of an array, and their costs."""

    genomes: np.ndarray
    costs: np.ndarray

    def without_clones(self, most: int | None = None) -> Population:
        """Keep one genome of each cost, best first."""
        order = self.costs.argsort(kind="stable")
        costs = self.costs[order]
        is_new = np.ones(len(costs), bool)
        is_new[1:] = costs[1:] > costs[:-1] * (1 + SAME_COST)
        return Population(self.genomes[order[is_new][:most]], costs[is_new][:most])

    def joined(self, other: Population) -> Population:
        return Population(*map(np.concatenate, zip(self, other, strict=True)))


def ranked(members: Sequence[Any]) -> Population:
    """Make a population of genomes that know their own `cost`."""
    costs = np.array([member.cost for member in members])
    return Population(np.fromiter(members, object), costs).without_clones()


class Encoding(Protocol):
    """A kind of genome. It charges its work to the budget that it was made with."""

    budget: Budget

    def spawn(self, size: int, rng: np.random.Generator) -> Population:
        """Make a first generation, best first."""

    def breed(self, population: Population, rng: np.random.Generator) -> Population:
        """Make the next generation, best first. It may reuse the old one's memory."""

    def labels(self, genome: Any) -> np.ndarray:
        """Give each row's cluster."""


@dataclass
class Streak:
    record: float
    stalled: int = 0  # Generations since it was set.


def evolve(
    encoding: Encoding,
    population: Population,
    rng: np.random.Generator,
    patience: float,
    streak: Streak | None = None,
) -> Iterator[Population]:
    """Yield each generation, until `patience` of them bring no gain or the budget is spent.

    A caller that gives its own `streak` can stop after any generation, and go on from there.
    """
    streak = streak or Streak(population.costs[0])
    yield population
    while streak.stalled < patience and not encoding.budget.is_spent():
        population = encoding.breed(population, rng)
        streak.stalled += 1
        if population.costs[0] < streak.record * (1 - SAME_COST):
            streak.record, streak.stalled = population.costs[0], 0
        yield population


def run_out(
    search: Generator[None], report: Callable[[], None], has_result: Callable[[], bool]
) -> bool:
    """Report at each pause, and say whether Ctrl-C ended it. With no result yet, that is raised."""
    try:
        for _ in search:
            report()
    except KeyboardInterrupt:
        search.close()
        if not has_result():
            raise
        return True
    return False
