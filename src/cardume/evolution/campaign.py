"""Independent searches of growing size, whose winners are then bred with each other.

The first is tiny, so there is a good answer early. How often the searches agree is the
evidence on how far to trust the best.
"""

from collections.abc import Callable, Iterator
from dataclasses import astuple
from itertools import islice, starmap
from typing import Any, NamedTuple

import numpy as np

from cardume.evolution.checkpoint import Checkpoint, state_of, wind
from cardume.evolution.loop import Encoding, Population, Streak, evolve
from cardume.metrics import disagreement

_SMALLEST, _LARGEST = 2, 16  # Members in a search.
_PATIENCE = 3  # Generations without gain that end one.
_WINNERS_KEPT = 8
_SAME_OPTIMUM = 1e-9
_COMPARED_ROWS = 10_000
_RUNNERS_UP = 5


class Evidence(NamedTuple):
    """How far to trust an optimum. Only `proven` says that nothing better exists."""

    proven: bool
    searches: int = 0
    reached: int = 0
    runner_up_gap: float | None = None
    disagreement: float | None = None
    sampled: bool = False


class Campaign:
    """Iterate over it to run it; it yields each generation of each search."""

    def __init__(self, encoding: Encoding, rng: np.random.Generator, agreement: float) -> None:
        """It ends with the budget, or once `agreement` searches have reached the best cost."""
        self._encoding, self._rng, self._agreement = encoding, rng, agreement
        self.winners: Population | None = None
        self._ends: list[float] = []
        self._labels: dict[float, np.ndarray] = {}
        self._size, self._began, self._share_per_member = _SMALLEST, 0.0, 0.0
        self._search: Population | None = None  # None while the winners breed.
        self._streak: Streak | None = None

    def __iter__(self) -> Iterator[Population]:
        encoding, budget, is_resumed = self._encoding, self._encoding.budget, bool(self._streak)
        while True:
            if not is_resumed:
                self._began = budget.used()
                self._search = encoding.spawn(self._size, self._rng)
                self._streak = Streak(self._search.costs[0])
            if self._search:
                for population in self._evolve(self._search, is_resumed):
                    self._search = population
                    yield population
                self._conclude(self._search)
                self._search, is_resumed = None, False
            if self._streak and self.winners:
                for population in self._evolve(self.winners, is_resumed):
                    self.winners = population
                    yield population
            if budget.is_spent() or self._reached() >= self._agreement:
                return
            size, is_resumed = min(2 * self._size, _LARGEST), False
            while size > _SMALLEST and size * self._share_per_member * 1.3 > 1 - budget.used():
                size //= 2
            self._size = size

    def keep_in(self, checkpoint: Checkpoint, name: str, revive: Callable[..., Any]) -> None:
        """Go on from any state saved there. `revive` makes a genome from its fields."""
        budget = self._encoding.budget

        def state() -> Any:
            populations = [
                each and (list(each.genomes), each.costs) for each in (self._search, self.winners)
            ]
            counters = (
                self._size,
                self._began,
                self._share_per_member,
                self._streak and astuple(self._streak),
            )
            return (
                populations,
                counters,
                self._ends,
                list(self._labels.items()),
                budget.spent,
                state_of(self._rng),
            )

        if saved := checkpoint.track(name, state):
            populations, (*counters, streak), self._ends, labels, spent, chance = saved
            self._search, self.winners = (
                each and Population(np.fromiter(starmap(revive, each[0]), object), each[1])
                for each in populations
            )
            self._size, self._began, self._share_per_member = counters
            self._streak, self._labels = Streak(*streak), dict(labels)
            budget.charge(spent - budget.spent)
            wind(self._rng, chance)

    def _evolve(self, population: Population, is_resumed: bool) -> Iterator[Population]:
        generations = evolve(self._encoding, population, self._rng, _PATIENCE, self._streak)
        return islice(generations, is_resumed, None)

    def _conclude(self, search: Population) -> None:
        """Add its winner to the others, who then breed if that has changed them."""
        budget, winner, earlier = self._encoding.budget, search.without_clones(1), self.winners
        self._share_per_member = (budget.used() - self._began) / self._size
        # A search that the budget cut short has not shown where it would end.
        if not budget.is_spent() or not self._ends:
            self._record(winner)
        self.winners = earlier.joined(winner).without_clones(_WINNERS_KEPT) if earlier else winner
        is_changed = earlier and not np.array_equal(earlier.costs, self.winners.costs)
        self._streak = Streak(self.winners.costs[0]) if is_changed else None

    def evidence(self) -> Evidence:
        """Compare the searches' ends with the best genome."""
        if self.winners is None:
            return Evidence(False)
        best, labels = self.winners.costs[0], self._some_labels(self.winners)
        others = sorted(cost for cost in self._labels if cost > best * (1 + _SAME_OPTIMUM))
        found = Evidence(False, len(self._ends), self._reached())
        if not others or not best:
            return found
        shares = [disagreement(labels, self._labels[cost]) for cost in others[:_RUNNERS_UP]]
        return found._replace(
            runner_up_gap=float(others[0] / best - 1), disagreement=float(np.median(shares))
        )

    def _record(self, winner: Population) -> None:
        self._ends.append(winner.costs[0])
        self._labels[winner.costs[0]] = self._some_labels(winner)
        if len(self._labels) > 4 * _RUNNERS_UP:
            del self._labels[max(self._labels)]

    def _some_labels(self, population: Population) -> np.ndarray:
        labels = self._encoding.labels(population.genomes[0])
        return labels[:: len(labels) // _COMPARED_ROWS + 1].copy()

    def _reached(self) -> int:
        assert self.winners is not None
        return int(sum(end <= self.winners.costs[0] * (1 + _SAME_OPTIMUM) for end in self._ends))
