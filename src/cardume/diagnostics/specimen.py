"""The rows that the tests look at: a sample, in few enough dimensions, with ties dissolved."""

from typing import NamedTuple

import numpy as np

from cardume.blocks.memory import Blocks

MOST_ROWS = 4000
_MOST_COLUMNS = 48
_FEW_VALUES = 20


class Specimen(NamedTuple):
    rows: np.ndarray  # Their places in the table, in random order.
    plain: np.ndarray
    jittered: np.ndarray
    origin: np.ndarray
    unit: float
    axes: np.ndarray | None  # For a wide table.

    def project(self, table: np.ndarray) -> np.ndarray:
        """Bring any rows into the specimen's space."""
        offsets = (table - self.origin) / self.unit
        return offsets if self.axes is None else offsets @ self.axes


def take_specimen(blocks: Blocks, rng: np.random.Generator) -> Specimen:
    counted = np.arange(blocks.length) if blocks.weights is None else blocks.weights.nonzero()[0]
    rows = rng.choice(counted, min(len(counted), MOST_ROWS), replace=False)
    table = blocks.take(rows)
    values = [np.unique(column) for column in table.T]
    firsts = np.sort(np.unique(table, axis=0, return_index=True)[1])
    if max(map(len, values)) > max(_FEW_VALUES, len(firsts) / 2):
        # Among measurements, equal rows are copies, and would pass for tight groups.
        rows, table = rows[firsts], table[firsts]
    origin = table[0] + (table - table[0]).mean(axis=0)
    unit = float(np.abs(table - origin).max()) or 1.0
    plain = (table - origin) / unit
    # The gaps between a rating's steps would pass for valleys between groups.
    is_stepped = [
        1 < len(each) <= max(_FEW_VALUES, len(table) / 5) and len(each) <= len(table) / 2
        for each in values
    ]
    steps = [
        np.median(np.diff(each)) if wanted else 0
        for each, wanted in zip(values, is_stepped, strict=True)
    ]
    jittered = plain + rng.uniform(-0.5, 0.5, plain.shape) * steps / unit
    axes = principal_axes(plain, _MOST_COLUMNS) if blocks.width > _MOST_COLUMNS else None
    if axes is not None:
        plain, jittered = plain @ axes, jittered @ axes
    return Specimen(rows, plain, jittered, origin, unit, axes)


def principal_axes(table: np.ndarray, most: int) -> np.ndarray:
    """Give the directions of most variance as columns, leaving out those that have none."""
    offsets = table - table.mean(axis=0)
    is_tall = len(table) >= table.shape[1]
    variances, axes = np.linalg.eigh(offsets.T @ offsets if is_tall else offsets @ offsets.T)
    kept = np.argsort(-variances)[: min(max((variances > 1e-12 * variances[-1]).sum(), 1), most)]
    return axes[:, kept] if is_tall else np.linalg.qr(offsets.T @ axes[:, kept])[0]
