"""Evidence of structure in rows that have no valleys."""

import numpy as np

from cardume.diagnostics.curves import fine_inertia, trace
from cardume.diagnostics.references import copula, flat, measure_gap, smooth_copula
from cardume.diagnostics.shapes import Models
from cardume.diagnostics.specimen import Specimen

_SURE_GAP, _LEAST_GAP = 4.0, 0.02  # In standard errors, and outright.
_TAIL, _WILD = 1.6, 4.0  # Times the distance within which 95% of the rows lie.
_AMPLE_ROWS = 200
_ROWS_PER_FINE_GROUP, _MOST_FIELD_COLUMNS = 30, 4


def has_overlap(
    specimen: Specimen,
    models: Models,
    partitions: list[np.ndarray],
    most: int,
    rng: np.random.Generator,
    threads: int,
) -> bool:
    """Whether round groups like these are the best mixture, or some k beats the references."""
    # A lone far row is no group, though a center on it beats every reference.
    plain, tame = specimen.plain, _within(specimen.plain, _WILD)
    # Round groups would also tile a lattice of counts, or set a few far rows apart.
    is_smooth = len(tame) == len(plain) >= _AMPLE_ROWS and np.array_equal(plain, specimen.jittered)
    if is_smooth and models.favor_round_groups(partitions):
        return True
    # The table gets no more effort than its references do.
    return _beats_references(tame, trace(tame, most, rng).inertias, rng, threads)


def is_field_of_groups(
    table: np.ndarray, most: int, rng: np.random.Generator, threads: int
) -> bool:
    """Very many groups look even to a few centers, so try many."""
    count = len(table) // _ROWS_PER_FINE_GROUP
    has_tails = len(_within(table, _TAIL)) < len(table)  # Smoothing would blunt them.
    if count < 2 * most or table.shape[1] > _MOST_FIELD_COLUMNS or has_tails:
        return False
    return _beats_references(table, fine_inertia(table, count, rng), rng, threads, count)


def _beats_references(
    table: np.ndarray,
    inertias: np.ndarray,
    rng: np.random.Generator,
    threads: int,
    count: int | None = None,
) -> bool:
    """Whether some k fits better than on uniform data, and than on the columns' own values."""
    is_ahead = np.ones(len(inertias), bool)
    for reference in smooth_copula if count else copula, flat:
        if is_ahead.any():
            sizes, errors = measure_gap(table, inertias, reference, rng, threads, count)
            is_ahead &= sizes > np.maximum(_SURE_GAP * errors, _LEAST_GAP * (3 if count else 1))
    return bool(is_ahead.any())


def _within(table: np.ndarray, reach: float) -> np.ndarray:
    radii = np.linalg.norm(table - np.median(table, axis=0), axis=1)
    return table[radii <= (reach * np.quantile(radii, 0.95) or np.inf)]
