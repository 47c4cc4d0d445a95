"""Lloyd's algorithm: give each row to its nearest center, move each center to its rows' mean."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cardume.algorithms.summary import first_row
from cardume.blocks.assignment import Tally
from cardume.blocks.memory import Blocks
from cardume.blocks.parts import AnyAssignment, Anywhere, assignment_for


class Step(NamedTuple):
    """One assignment of the rows, and the move that it calls for."""

    centers: np.ndarray
    inertia: float  # With the rows assigned to `centers`,
    inertia_after_move: float  # and once each center has moved to its mean.
    is_settled: bool
    is_full: bool  # No cluster is empty, or none can be filled.
    masses: np.ndarray


def lloyd(
    assignment: AnyAssignment, centers: np.ndarray, max_moves: int, least_shift: float = 0.0
) -> Iterator[Step]:
    """Yield steps until no label changes. While a step is in hand, `assignment` holds its labels.

    The run also ends after `max_moves` moves of the centers, or after a move whose squares add up
    to no more than `least_shift`. It goes past either only to fill an empty cluster.
    """
    assignment.forget()
    is_due = max_moves == 0
    for moves in range(1, max_moves + len(centers) + 2):
        tally = assignment.tally(centers)
        following = _refilled(assignment.blocks, centers, tally) if tally.empty else tally.means
        is_full = following is tally.means
        is_settled = is_full and not tally.moved
        yield Step(centers, tally.cost, tally.scatter, is_settled, is_full, tally.masses)
        if is_settled or (is_due and is_full):
            return
        is_due = moves >= max_moves
        if least_shift:
            is_due |= np.square(following - centers).sum() <= least_shift
        centers = following


def mean_variance(blocks: Anywhere) -> float:
    """Average the columns' variances, the yardstick for a shift of the centers."""
    tally = assignment_for(blocks, 1).tally(first_row(blocks))
    return tally.scatter / tally.masses[0] / blocks.width


def _refilled(blocks: Anywhere, centers: np.ndarray, tally: Tally) -> np.ndarray:
    """Give each empty cluster the row that is farthest from its center, as scikit-learn does."""
    if not tally.scatter:  # There are fewer distinct rows than clusters.
        return tally.means
    found = blocks.map(_farthest, centers, tally.empty)
    rows = {square: row for part in reversed(found) for square, row in part.items()}
    means, masses = tally.means.copy(), tally.masses.copy()
    for cluster, square in zip(np.flatnonzero(masses <= 0), sorted(rows)[::-1], strict=False):
        means[cluster], left, weight = rows[square]
        masses[left] -= weight
        if masses[left] > 1e-6 * weight:
            means[left] += (means[left] - means[cluster]) * (weight / masses[left])
    return means


def _farthest(
    part: Blocks, centers: np.ndarray, count: int
) -> dict[float, tuple[np.ndarray, int, float]]:
    """Give the values, cluster and weight of the worst rows, by their squared distance."""
    rows: dict[float, tuple[np.ndarray, int, float]] = {}
    labels, squares = part.errors(centers)
    if part.weights is not None:
        squares[part.weights == 0] = 0
    while len(rows) < count and (square := float(squares[row := int(squares.argmax())])):
        squares[squares == square] = 0  # Or its duplicates would be chosen next.
        weight = 1.0 if part.weights is None else float(part.weights[row])
        rows[square] = part.take(row), int(labels[row]), weight
    return rows
