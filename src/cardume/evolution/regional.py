"""The whole search for regions: how many there can be, if that is asked, and then the best."""

import math
from collections.abc import Generator, Iterator

import numpy as np

from cardume.algorithms.regions.builder import Zoning
from cardume.algorithms.regions.territory import Territory
from cardume.algorithms.restarts import Progress
from cardume.evolution.budget import Budget
from cardume.evolution.campaign import Campaign, Evidence
from cardume.evolution.checkpoint import Checkpoint
from cardume.evolution.loop import evolve, ranked, run_out
from cardume.evolution.regions import RegionEncoding

# Work for a thousand areas, and the searches that must agree for the rest to be called off.
_EFFORTS: dict[str, tuple[float, float]] = {
    "fast": (5e8, 2),
    "normal": (1.1e10, 8),
    "thorough": (9e10, 24),
}
_COUNTING_SHARE = 0.4


class RegionSearch:
    """After `run`, `best` holds the best regions found, which may still miss the limits."""

    def __init__(
        self,
        territory: Territory,
        effort: str,
        deadline: float,
        threads: int,
        rng: np.random.Generator,
        checkpoint: Checkpoint,
    ) -> None:
        work, self._agreement = _EFFORTS[effort]
        length = len(territory.areas.masses)
        scale = max((length / 1000) ** 0.25, length / 30_000)
        work, self._last_resort = work * scale, _EFFORTS["normal"][0] * scale
        if deadline < np.inf:
            work = self._agreement = np.inf
        self._territory, self._threads, self._rng = territory, threads, rng
        self._budget, self._checkpoint = Budget(work, deadline), checkpoint
        self.best: Zoning | None = None
        self.history: list[float] = []
        self.evidence = Evidence(proven=False)

    def run(self, counts: range, progress: Progress) -> bool:
        """Search for the most regions in `counts`. Returns whether Ctrl-C cut it short."""

        def report() -> None:
            progress(self._budget.used(), self.history[-1] if self.history else math.inf)

        self._budget.on_wait = report
        return run_out(self._generations(counts), report, lambda: self.is_allowed)

    @property
    def is_allowed(self) -> bool:
        return self.best is not None and self._territory.allows(self.best.cost)

    def _generations(self, counts: range) -> Generator[None]:
        # Too few regions are as hard to keep under a ceiling as too many are to keep over a floor.
        _, floor, ceiling = self._territory.terms
        easiest = self._territory.areas.sizes.sum() / ((floor + ceiling) / 2)
        count = min(max(round(easiest), counts[0]), counts[-1])
        counts = range(count, counts.stop)
        if len(counts) > 1:
            yield from self._most_regions(counts)
            count = len(self.best.centers) if self.best else count
        yield from self._campaign(count, self._checkpoint)
        if not (self.is_allowed or self._budget.is_timed):  # More work is better than no answer.
            self._budget.work = self._budget.spent + self._last_resort
            yield from self._campaign(count, Checkpoint())

    def _campaign(self, count: int, checkpoint: Checkpoint) -> Iterator[None]:
        if saved := checkpoint.track("regions", lambda: (self.best, self.history)):
            self.best, self.history = Zoning(*saved[0]), saved[1]
            count = len(self.best.centers)
        with self._budget.part(1.0) as part:
            encoding = RegionEncoding(self._territory, count, part, self._threads)
            campaign = Campaign(encoding, self._rng, self._agreement)
            campaign.winners = ranked([self.best]) if self.best else None
            campaign.keep_in(checkpoint, "campaign", Zoning)
            try:
                for population in campaign:
                    self._offer(population.genomes[0])
                    checkpoint.save()
                    yield
            finally:
                self.evidence = campaign.evidence()

    def _most_regions(self, counts: range) -> Iterator[None]:
        """Bisect with single tries, and then keep breeding for one more while the budget lasts."""
        reached, doubted = counts[0] - 1, counts[-1] + 1
        with self._budget.part(_COUNTING_SHARE) as part:
            while reached < counts[-1]:
                is_close = doubted <= reached + 1
                if part.is_spent() and (is_close or (part.is_timed and self.best)):
                    return
                goal = reached + max((doubted - reached) * 3 // 4, 1)
                # Until there is an answer of some kind, the clock may not stop a try.
                budget = part if self.best or is_close else Budget(part.likely_work, np.inf, part)
                encoding = RegionEncoding(self._territory, goal, budget, self._threads)
                start = encoding.spawn(1 + is_close, self._rng)
                for population in evolve(encoding, start, self._rng, 3 * is_close):
                    if self._territory.allows(population.costs[0]):
                        self.best, reached = population.genomes[0], goal
                        break
                    yield
                else:
                    doubted = min(doubted, goal)

    def _offer(self, found: Zoning) -> None:
        if self.best is None or found.cost < self.best.cost:
            self.best = found
        if self.is_allowed:
            self.history.append(self.best.cost * self._territory.unit)
