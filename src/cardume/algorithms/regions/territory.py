"""A map and the demands on its regions, in the units that the kernels work in."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import reverse_cuthill_mckee

from cardume.blocks.layout import aligned, padded
from cardume.kernels.cpu.regions.areas import Areas, Terms

ROUNDING = 1e-12  # Sums of sizes may miss a limit by this share of it.
_LIGHTEST = 1e-6  # The mass of an area with no weight, against the mean.


class Limits(NamedTuple):
    """On the size of every region."""

    floor: float = 0.0
    ceiling: float = np.inf


class Territory:
    """Areas are reordered so that neighbors are close in memory.

    Their mean mass, their mean size and their summed variance are each 1, so that one set of
    temperatures and prices suits every map. `unit` turns a cost back into the table's terms.
    """

    def __init__(
        self,
        table: np.ndarray,
        weights: np.ndarray,
        graph: csr_array,
        sizes: np.ndarray,
        limits: Limits,
        compactness: float,
    ) -> None:
        self._order = order = reverse_cuthill_mckee(graph, symmetric_mode=True)
        graph, masses = graph[order][:, order], weights[order] / weights.mean()
        means = aligned((len(table), padded(table.shape[1], 8)), np.float64)
        means[:, : table.shape[1]] = table[order]
        means -= means[masses.argmax()].copy()  # First, so that a large offset costs no digits.
        means -= masses @ means / len(table)
        variance = np.einsum("i,ij,ij->", masses, means, means) / len(table)
        means /= np.sqrt(variance) or 1
        self.unit, mean_size = float(variance * weights.mean()), sizes.mean() or 1
        self.areas = Areas(
            means,
            np.maximum(masses, _LIGHTEST),
            sizes[order] / mean_size,
            graph.indptr.astype(np.int32),
            graph.indices.astype(np.int32),
            np.ones(graph.nnz, np.int32),
        )
        floor, ceiling = limits.floor * (1 - ROUNDING), limits.ceiling * (1 + ROUNDING)
        self.terms = Terms(compactness, float(floor / mean_size), float(ceiling / mean_size))
        self.is_limited = limits != Limits()
        self._fine = 2 * (len(table) + compactness * graph.nnz)

    def in_row_order(self, labels: np.ndarray) -> np.ndarray:
        by_row = np.empty_like(labels)
        by_row[self._order] = labels
        return by_row

    def cost(self, error: float, cut: int, sizes: np.ndarray) -> float:
        """Add the charge for cut pairs, and for any shortfall a fine that outweighs all else."""
        charge, floor, ceiling = self.terms
        cost = error + charge * cut
        if self.is_limited and (short := np.maximum(floor - sizes, sizes - ceiling).clip(0).sum()):
            cost += self._fine * (1 + short)
        return cost

    def allows(self, cost: float) -> bool:
        """Say whether a partition of this cost meets the limits."""
        return cost < self._fine
