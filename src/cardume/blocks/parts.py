"""A table that is never held whole: its parts come as blocks, and results add up in order."""

import uuid
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable
from operator import methodcaller
from typing import Any, Protocol

import numpy as np

from cardume.blocks.assignment import Assignment, Tally
from cardume.blocks.memory import Blocks

LABEL = np.zeros((), np.int32)
_STILL = 1e-13  # A shift of this share of the rows' spread is rounding.

# Each part's bounds, in the process that last worked on it, for as long as its rows stay there.
_KEPT: dict[int, tuple[str, Assignment]] = {}


class Parts(ABC):
    """Functions given to it must be plain ones of a module, since they may be sent elsewhere."""

    length: int
    width: int
    threads: int
    most_bounded_rows: float = np.inf
    card: Any = None  # The GPU that works on it. Its parts are then `GpuBlocks`.

    @abstractmethod
    def map(self, function: Callable[..., Any], *arguments: Any) -> list[Any]:
        """Call `function(blocks, *arguments)` on each part that has rows."""

    @abstractmethod
    def per_row(
        self, function: Callable[..., np.ndarray], *arguments: Any, like: np.ndarray
    ) -> Any:
        """Join the parts' results in one array, whose rows have the shape and type of `like`."""

    def kept(self, result: Any) -> Any:
        """Make a result of `per_row` independent of the table."""
        return result

    def assignment(self, count: int) -> AnyAssignment:
        return PartsAssignment(self)


Anywhere = Blocks | Parts


class AnyAssignment(Protocol):
    """What Lloyd's algorithm and the batch map ask of the rows, wherever they are."""

    @property
    def blocks(self) -> Anywhere: ...
    def tally(self, centers: np.ndarray) -> Tally: ...
    def labels(self) -> Any: ...
    def forget(self) -> None: ...


class PartsAssignment:
    """An `Assignment` for each part. Losing one costs time, and never changes a label."""

    def __init__(self, blocks: Parts) -> None:
        self.blocks = blocks
        self.forget()

    def forget(self) -> None:
        self._run, self._centers = uuid.uuid4().hex, np.empty(0)

    def labels(self) -> Any:
        parts = self.blocks
        return parts.kept(parts.per_row(methodcaller("nearest", self._centers), like=LABEL))

    def tally(self, centers: np.ndarray) -> Tally:
        """`moved` only says whether any row did, as a part that starts afresh cannot count them."""
        self._centers = centers
        tallies = self.blocks.map(_tally, centers, self._run, self.blocks.most_bounded_rows)
        shares = np.array([tally.masses for tally in tallies])[..., None]
        masses, means = shares.sum(axis=0), np.array([tally.means for tally in tallies])
        # Offsets from the heaviest part's mean keep the digits, and a lone mean exact.
        anchors = means[shares[..., 0].argmax(axis=0), np.arange(len(centers))]
        merged = anchors + (shares * (means - anchors)).sum(axis=0) / np.where(masses, masses, 1)
        scatter = sum(tally.scatter for tally in tallies) + (shares * (means - merged) ** 2).sum()
        rounding = 4 * np.spacing(abs(centers)) + _STILL * np.sqrt(scatter / masses.sum())
        moved = int((abs(merged - centers) > rounding).any())
        cost = sum(tally.cost for tally in tallies)
        return Tally(merged, masses[:, 0], cost, float(scatter), moved, int((masses <= 0).sum()))


def assignment_for(blocks: Anywhere, count: int, is_restless: bool = False) -> AnyAssignment:
    if isinstance(blocks, Parts):
        return blocks.assignment(count)
    return Assignment(blocks, count, blocks.threads, is_restless)


def _tally(part: Blocks, centers: np.ndarray, run: str, most_bounded_rows: float) -> Tally:
    key = id(part.table)
    owner, assignment = _KEPT.pop(key, (None, None))
    if owner is None and part.first_row < most_bounded_rows:
        weakref.finalize(part.table, _KEPT.pop, key, None)
    if assignment is None or owner != run:
        assignment = Assignment(part, len(centers), part.threads, is_restless=True)
    with assignment.lent(part):
        tally = assignment.tally(centers)
    if part.first_row < most_bounded_rows:
        _KEPT[key] = run, assignment
    return tally
