"""Ways to start a set of regions, and to make a new one from one or two parents."""

from typing import NamedTuple

import numpy as np

from cardume.algorithms.regions.builder import Zoning
from cardume.kernels.cpu.regions.areas import Areas, carve, flood
from cardume.kernels.cpu.regions.building import Plan

P = dict(
    heat=(0.08, 1),
    patch=(0.3, 3),
    noise=(0.3, 1),
    lift=(0, 0.3),
    extra=0.7,
    dis=0.5,
    fh=(0.2, 1),
    pw=1,
    mix=(1, 1, 1, 2, 1, 1),
)


class Planner(NamedTuple):
    """Heat, noise and the like are drawn anew for each plan, since no setting suits every map."""

    areas: Areas
    count: int
    sweeps: int
    rng: np.random.Generator

    def fresh(self) -> Plan:
        """Ward's merging from single areas: freely, or within cells around random areas."""
        length = len(self.areas.masses)
        fences = self._patches(self.count, length) if self.rng.random() < P["extra"] else None
        plan = self._plan(np.full(length, -1), fences)
        return plan._replace(heat=self._between(*P["fh"]), sweeps=3 * self.sweeps)

    def child(self, parent: Zoning, mate: Zoning) -> Plan:
        glue = parent.labels.astype(np.int64)
        match np.searchsorted(np.cumsum(P["mix"]), self.rng.random() * sum(P["mix"])):
            case 0:  # Overlay the parents, dissolve a patch, and merge the pieces afresh.
                return self._plan(np.where(self._patch(), -1, glue * self.count + mate.labels))
            case 1:  # Keep the parent's regions, but let the overlay's pieces move whole.
                return self._plan(glue * self.count + mate.labels, parent.labels)
            case 2:  # Redo a patch alone.
                patch = self._patch()
                return self._plan(np.where(patch, -1, glue))._replace(awake=patch)
            case 3:  # Move a region elsewhere.
                if self.rng.random() < P["dis"]:
                    glue[glue == self.rng.integers(self.count)] = -1
                return self._with_new_region(glue, parent)
            case 4:  # Reach out to an area from a region that suits it.
                misfit = self._misfit(parent)
                return self._plan(self._bridged(glue, parent, misfit, self.areas.means[misfit]))
            case _:  # Join two regions that are alike, which frees one for elsewhere.
                area = self._misfit(parent)
                glue = self._bridged(glue, parent, area, parent.centers[parent.labels[area]])
                return self._with_new_region(glue, parent)

    def _plan(self, glue: np.ndarray, fences: np.ndarray | None = None) -> Plan:
        return Plan(
            glue,
            np.zeros(len(glue), np.int32) if fences is None else fences,
            awake=np.ones(len(glue), bool),
            noise=self._between(*P["noise"]),
            heat=self._between(*P["heat"]),
            lift=0.3 * self.rng.random(),
            sweeps=self.sweeps,
        )

    def _with_new_region(self, glue: np.ndarray, parent: Zoning) -> Plan:
        seed, fences = self._misfit(parent), np.zeros(len(glue), np.int32)
        glue[seed], fences[seed] = -1, 1
        return self._plan(glue, fences)

    def _bridged(self, glue: np.ndarray, parent: Zoning, area: int, like: np.ndarray) -> np.ndarray:
        """Cut a corridor to an area, from another region whose center is near `like`."""
        distances = np.square(parent.centers - like).sum(axis=1) * (1 + self.rng.random(self.count))
        distances[parent.labels[area]] = np.inf
        carve(self.areas, glue, area, distances.argmin(), np.empty((2, len(glue)), np.int32))
        return glue

    def _misfit(self, parent: Zoning) -> int:
        """Draw an area in proportion to its squared error."""
        return int(parent.errors.searchsorted(self.rng.random() * parent.errors[-1]))

    def _patch(self) -> np.ndarray:
        length = len(self.areas.masses)
        size = int(length / self.count * self._between(*P["patch"])) + 2
        return self._patches(1, min(size, length)) > 0

    def _patches(self, count: int, size: int) -> np.ndarray:
        """Grow patches 1 to `count` from random areas until they cover `size`. The rest is 0."""
        colors, queue = np.zeros(len(self.areas.masses), np.int32), np.empty(size, np.int32)
        queue[:count] = self.rng.choice(len(colors), count, replace=False)
        flood(self.areas, colors, queue, count)
        return colors

    def _between(self, low: float, high: float) -> float:
        """Draw evenly on a logarithmic scale."""
        return low * (high / low) ** self.rng.random()
