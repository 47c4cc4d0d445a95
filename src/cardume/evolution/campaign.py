"""Independent searches of growing size, whose winners are then bred with each other.

The first is tiny, so there is a good answer early. How often the searches agree is the
evidence on how far to trust the best.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cardume.evolution.loop import Encoding, Population, evolve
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

    def __iter__(self) -> Iterator[Population]:
        encoding, rng, budget = self._encoding, self._rng, self._encoding.budget
        size = _SMALLEST
        while True:
            before = budget.used()
            for population in evolve(encoding, encoding.spawn(size, rng), rng, _PATIENCE):
                yield population
            share_per_member = (budget.used() - before) / size
            winner = population.without_clones(1)
            # A search that the budget cut short has not shown where it would end.
            if not budget.is_spent() or not self._ends:
                self._record(winner)
            earlier = self.winners
            self.winners = (
                earlier.joined(winner).without_clones(_WINNERS_KEPT) if earlier else winner
            )
            if earlier and not np.array_equal(earlier.costs, self.winners.costs):
                for winners in evolve(encoding, self.winners, rng, _PATIENCE):
                    self.winners = winners
                    yield winners
            if budget.is_spent() or self._reached() >= self._agreement:
                return
            size = min(2 * size, _LARGEST)
            while size > _SMALLEST and size * share_per_member * 1.3 > 1 - budget.used():
                size //= 2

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
