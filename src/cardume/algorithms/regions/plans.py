"""Ways to start a set of regions, and to make a new one from one or two parents."""

import numpy as np

from cardume.algorithms.regions.builder import Zoning
from cardume.algorithms.regions.territory import Territory
from cardume.kernels.cpu.regions.areas import carve, flood
from cardume.kernels.cpu.regions.building import Plan

_HOT, _WARM, _COOL = (0.2, 1.0), (0.04, 1.0), (0.01, 0.2)


class Planner:
    """Heat, noise and the like are drawn anew for each plan, since no setting suits every map."""

    def __init__(self, territory: Territory, count: int, sweeps: int, rng: np.random.Generator):
        self.territory, self.areas = territory, territory.areas
        self.count, self.sweeps, self.rng = count, sweeps, rng

    def fresh(self, is_first: bool) -> Plan:
        """Merge single areas: freely, or for variety within cells around random areas."""
        length, fences = len(self.areas.masses), None
        if (self.rng.random() < 0.85 and not is_first) or self.territory.needs_quotas:
            fences = self._patches(self.territory.scatter(self.count, self.rng), length)
        return self._plan(np.full(length, -1), _HOT, fences)._replace(sweeps=3 * self.sweeps)

    def child(self, parent: Zoning, mate: Zoning) -> Plan:
        glue = parent.labels.astype(np.int64)
        if mate is not parent and self.rng.random() < 0.45:
            return self.rng.choice(_CROSSOVERS)(self, glue, mate.labels)
        return self.rng.choice(_MUTATIONS)(self, glue, parent)

    def overlay(self, ours: np.ndarray, theirs: np.ndarray) -> Plan:
        """Cut along both parents' borders, dissolve a patch, and merge the pieces afresh."""
        return self._plan(np.where(self._patch(), -1, ours * self.count + theirs), _WARM)

    def trade(self, ours: np.ndarray, theirs: np.ndarray) -> Plan:
        """Keep our regions, but let the pieces into which the mate cuts them move whole."""
        return self._plan(ours * self.count + theirs, _WARM, ours.astype(np.int32))

    def graft(self, ours: np.ndarray, theirs: np.ndarray) -> Plan:
        """Take the mate's regions in one patch, each named as ours where the two best overlap."""
        pairs, shared = np.unique(ours * self.count + theirs, return_counts=True)
        our, their = np.divmod(pairs[shared.argsort(kind="stable")], self.count)
        numbers, (names, partners) = np.arange(self.count), np.empty((2, self.count), np.int64)
        names[their], partners[our] = our, their
        names = np.where(partners[names] == numbers, names, self.count + numbers)
        return self._plan(np.where(self._patch(), names[theirs], ours), _COOL)

    def redo(self, glue: np.ndarray, parent: Zoning) -> Plan:
        """Dissolve a patch, and leave the rest asleep."""
        patch = self._patch()
        return self._plan(np.where(patch, -1, glue), _WARM)._replace(awake=patch)

    def found(self, glue: np.ndarray, parent: Zoning) -> Plan:
        """Start a region at an area that fits badly, so that others have to merge."""
        seed, fences = self._misfit(parent), np.zeros(len(glue), np.int32)
        glue[seed], fences[seed] = -1, 1
        return self._plan(glue, _WARM, fences)

    def reach(self, glue: np.ndarray, parent: Zoning) -> Plan:
        """Cut a corridor to an area that fits badly, from a region that would suit it."""
        area = self._misfit(parent)
        self._bridge(glue, parent, area, self.areas.means[area])
        return self._plan(glue, _WARM)

    def unite(self, glue: np.ndarray, parent: Zoning) -> Plan:
        """Join two regions that are alike, by a corridor if need be, and found another."""
        region = self.rng.integers(self.count)
        area = int(self.rng.choice(np.flatnonzero(glue == region)))
        self._bridge(glue, parent, area, parent.centers[region])
        glue[glue == region] = glue[area]
        return self.found(glue, parent)

    def _plan(
        self, glue: np.ndarray, heats: tuple[float, float], fences: np.ndarray | None = None
    ) -> Plan:
        return Plan(
            glue,
            np.zeros(len(glue), np.int32) if fences is None else fences,
            awake=np.ones(len(glue), bool),
            noise=self._between(0.3, 1.0),
            heat=self._between(*heats),
            lift=0.3 * self.rng.random(),
            sweeps=self.sweeps,
        )

    def _bridge(self, glue: np.ndarray, parent: Zoning, area: int, like: np.ndarray) -> None:
        distances = np.square(parent.centers - like).sum(axis=1)
        distances *= 1 + 4 * self.rng.random(self.count)
        distances[parent.labels[area]] = np.inf
        carve(self.areas, glue, area, distances.argmin(), np.empty((2, len(glue)), np.int32))

    def _misfit(self, parent: Zoning) -> int:
        """Draw an area in proportion to its squared error."""
        return int(parent.errors.searchsorted(self.rng.random() * parent.errors[-1]))

    def _patch(self) -> np.ndarray:
        length = len(self.areas.masses)
        size = int(length / self.count * self._between(0.5, 5.0)) + 2
        return self._patches(self.rng.integers(length, size=1), min(size, length)) > 0

    def _patches(self, seeds: np.ndarray, size: int) -> np.ndarray:
        """Grow patches 1, 2 and so on from some areas, until they cover `size`. The rest is 0."""
        colors, queue = np.zeros(len(self.areas.masses), np.int32), np.empty(size, np.int32)
        queue[: len(seeds)] = seeds
        flood(self.areas, colors, queue, len(seeds))
        return colors

    def _between(self, low: float, high: float) -> float:
        """Draw evenly on a logarithmic scale."""
        return low * (high / low) ** self.rng.random()


# Each is listed in proportion to its chance.
_CROSSOVERS = np.repeat(np.array([Planner.overlay, Planner.trade, Planner.graft]), [2, 1, 5])
_MUTATIONS = np.repeat(
    np.array([Planner.redo, Planner.found, Planner.reach, Planner.unite]), [1, 4, 2, 2]
)
