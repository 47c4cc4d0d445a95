"""A table in a file, mapped into memory, so that the system keeps only as much as it can spare."""

import tempfile
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from cardume.blocks.layout import MEGABYTE
from cardume.blocks.memory import Blocks
from cardume.blocks.parts import Parts
from cardume.blocks.threads import run_all

LARGE = 256 * MEGABYTE  # Bytes from which a mapped table, or a result, stays in its file.
_PART_BYTES, _MOST_PART_ROWS = 32 * MEGABYTE, 2**19


class DiskParts(Parts):
    """The parts of a C-ordered table of floats, one to a thread."""

    most_bounded_rows = 40e6  # At 12 bytes a row.

    def __init__(self, table: np.ndarray, weights: np.ndarray | None, threads: int) -> None:
        self.length, self.width = table.shape
        table = np.asarray(table)
        self.table, self.weights, self.threads = table, weights, threads
        step = part_rows(table)
        self._parts = [
            Blocks(
                table[at : at + step], None if weights is None else weights[at : at + step], 1, at
            )
            for at in range(0, self.length, step)
        ]

    def map(self, function: Callable[..., Any], *arguments: Any) -> list[Any]:
        return run_all(lambda part, _: function(part, *arguments), self._parts, self.threads)

    def per_row(
        self, function: Callable[..., np.ndarray], *arguments: Any, like: np.ndarray
    ) -> Any:
        shape = self.length, *like.shape
        if self.length * like.nbytes >= LARGE // 2:
            starts = range(0, len(self._parts), self.threads)
            groups = (self._parts[at : at + self.threads] for at in starts)
            done = (
                run_all(lambda part, _: function(part, *arguments), each, self.threads)
                for each in groups
            )
            return spool((result for results in done for result in results), like.dtype)
        joined = np.empty(shape, like.dtype)

        def fill(part: Blocks) -> None:
            joined[part.first_row :][: part.length] = function(part, *arguments)

        self.map(fill)
        return joined


def part_rows(table: np.ndarray) -> int:
    return int(np.clip(_PART_BYTES // (8 * table.shape[1]), 1, _MOST_PART_ROWS))


def spool(batches: Iterable[np.ndarray], dtype: Any) -> np.ndarray:
    """Gather rows in a temporary file, which goes when the array does."""
    length, shape = 0, ()
    with tempfile.TemporaryFile(prefix="cardume-", buffering=0) as file:
        for batch in batches:
            length, shape = length + len(batch), batch.shape[1:]
            _append(file, np.ascontiguousarray(batch, dtype))
        if not file.tell():
            return np.empty((length, *shape), dtype)
        return np.memmap(file, dtype, "r+", shape=(length, *shape))


def _append(file: Any, batch: np.ndarray) -> None:
    try:
        batch.tofile(file)
    except OSError as error:
        raise OSError(
            f"Could not keep a working copy in {tempfile.gettempdir()} ({error}). "
            "Free some space there, or set TMPDIR to a folder on a larger disk."
        ) from None
