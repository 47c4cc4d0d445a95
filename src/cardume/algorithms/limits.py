"""A floor and a ceiling on the size of every cluster."""

from typing import NamedTuple

import numpy as np

ROUNDING = 1e-12  # Sums of sizes may miss a limit by this share of it.


class Limits(NamedTuple):
    floor: float = 0.0
    ceiling: float = np.inf

    def for_sums_of(self, sizes: np.ndarray) -> Limits:
        """Allow for rounding, or for sums of whole numbers having no use for a fraction."""
        floor, ceiling = self.floor * (1 - ROUNDING), self.ceiling * (1 + ROUNDING)
        if (sizes == sizes.round()).all():
            floor, ceiling = np.ceil(floor), np.floor(ceiling)
        return Limits(float(floor), float(ceiling))

    def are_met(self, labels: np.ndarray, sizes: np.ndarray, count: int) -> bool:
        totals, slack = np.bincount(labels, sizes, count), 2 * ROUNDING
        least, most = self.floor * (1 - slack), self.ceiling * (1 + slack)
        return bool(least <= totals.min() and totals.max() <= most)

    def capacities(self, sizes: np.ndarray, pieces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Bound the number of clusters that each piece of the rows needs, and can hold."""
        floor, ceiling = self.for_sums_of(sizes)
        fewest = np.ceil(np.bincount(pieces, sizes) / max(ceiling, 1e-300)).clip(1)
        # What one row holds beyond the floor is of no use to another cluster.
        shares = np.minimum(sizes / floor, 1) if floor else None
        return fewest, np.floor(np.bincount(pieces, shares) * (1 + 1e3 * ROUNDING))
