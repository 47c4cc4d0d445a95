"""A Dask array. Its rows stay on the workers, which get one task each for a pass."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import dask.array as da
import numpy as np
from dask.core import flatten
lazy from distributed import KilledWorker, futures_of, get_client, get_worker, wait

from cardume.blocks.disk import DiskParts, spool
from cardume.blocks.memory import Blocks
from cardume.blocks.parts import Parts
from cardume.blocks.threads import run_all


class DaskParts(Parts):
    """Without a distributed client, the array is copied to a temporary file and read from there."""

    def __init__(self, table: da.Array, threads: int) -> None:
        self._table, self.threads, self.width = table.rechunk({1: -1}), threads, table.shape[1]
        self._weights: da.Array | None = None
        self.client = _client()

    @cached_property
    def length(self) -> int:  # type: ignore[override]
        """Asking for it loads the table, and learns any unknown chunk sizes."""
        if self.client:
            self._table = self._table.persist()
        if np.isnan(self._table.shape[0]):
            self._table = self._table.copy().compute_chunk_sizes()
        return self._table.shape[0]

    def weigh(self, weights: Any) -> None:
        """Take one weight for each row, in an array of either kind, or None."""
        if weights is None:
            return
        weights = da.asarray(weights, dtype=np.float64).rechunk(self._table.chunks[:1])
        self._weights = weights.persist() if self.client else weights

    def map(self, function: Callable[..., Any], *arguments: Any) -> list[Any]:
        if not self.client:
            return self._local.map(function, *arguments)
        homes = self.client.who_has([part[0] for part in self._parts])
        groups: dict[str | None, list[Any]] = {}
        for part in self._parts:
            groups.setdefault(min(homes.get(part[0].key, ()), default=None), []).append(part)
        tasks = [
            self.client.submit(
                _on_worker, function, parts, _Whole(arguments), pure=False, **_preferring(worker)
            )
            for worker, parts in groups.items()
        ]
        results = dict(pair for pairs in _gathered(self.client, tasks) for pair in pairs)
        return [results[first_row] for first_row in sorted(results)]

    def per_row(
        self, function: Callable[..., np.ndarray], *arguments: Any, like: np.ndarray
    ) -> Any:
        table = self._table
        return table.map_blocks(
            _on_rows,
            function,
            _Whole(arguments),
            _Whole(like),
            chunks=(table.chunks[0], *zip(like.shape, strict=True)),
            drop_axis=[] if like.ndim else 1,
            meta=np.empty((0,) * (like.ndim + 1), like.dtype),
        )

    def kept(self, result: Any) -> Any:
        return result.persist() if self.client else result

    def spread(self, function: Callable[..., Any], items: Sequence[Any], *shared: Any) -> list[Any]:
        """Call `function(item, *shared)` for each item, wherever there is a free thread."""
        call = self.client.submit
        tasks = [call(_call, function, _Whole((item, *shared)), pure=False) for item in items]
        return _gathered(self.client, tasks)

    @cached_property
    def _local(self) -> DiskParts:
        table = spool((block.compute() for block in self._table.blocks), self._table.dtype)
        weights = None if self._weights is None else self._weights.compute()
        return DiskParts(table, weights, self.threads)

    @cached_property
    def _parts(self) -> list[tuple[Any, Any, int]]:
        """The futures of each part's rows and weights, and its first row."""
        lengths = self._table.chunks[0] if self.length else ()
        tables = _futures(self._table)
        weights = [None] * len(tables) if self._weights is None else _futures(self._weights)
        if not all(_gathered(self.client, self.client.map(_is_ready, tables))):
            tables = self.client.map(_ready, tables)
            wait(tables)
        parts = zip(tables, weights, np.cumsum([0, *lengths]).tolist(), strict=False)
        return [part for part, length in zip(parts, lengths, strict=True) if length]


class _Whole:
    """Keeps Dask from searching a value for tasks, or taking it for an array to cut up."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _client() -> Any:
    try:
        return get_client()
    except ImportError, ValueError:
        return None


def _futures(persisted: da.Array) -> list[Any]:
    by_key = {future.key: future for future in futures_of(persisted)}
    return [by_key[key] for key in flatten(persisted.__dask_keys__())]


def _preferring(worker: str | None) -> dict[str, Any]:
    return {"workers": [worker], "allow_other_workers": True} if worker else {}


def _gathered(client: Any, tasks: list[Any]) -> list[Any]:
    try:
        return client.gather(tasks)
    except KilledWorker as error:
        raise OSError(
            f"Workers keep dying; give them more memory, or smaller chunks. {error}"
        ) from None


def _is_ready(rows: Any) -> bool:
    return type(rows) is np.ndarray and rows.flags.c_contiguous and rows.flags.aligned


def _ready(rows: Any) -> np.ndarray:
    return rows if _is_ready(rows) else np.array(rows, order="C")


def _on_worker(
    function: Callable[..., Any], parts: list[Any], arguments: _Whole
) -> list[tuple[int, Any]]:
    threads = get_worker().state.nthreads

    def work(part: Any, _: int) -> tuple[int, Any]:
        table, weights, first_row = part
        weights = None if weights is None else _ready(weights)
        blocks = Blocks(_ready(table), weights, max(threads // len(parts), 1), first_row)
        return first_row, function(blocks, *arguments.value)

    return run_all(work, parts, threads)


def _on_rows(
    table: np.ndarray,
    function: Callable[..., np.ndarray],
    arguments: _Whole,
    like: _Whole,
    block_info: Any = None,
) -> np.ndarray:
    if not len(table):
        return np.empty((0, *like.value.shape), like.value.dtype)
    first_row = block_info[0]["array-location"][0][0]
    blocks = Blocks(_ready(table), first_row=first_row)
    return function(blocks, *arguments.value).astype(like.value.dtype, copy=False)


def _call(function: Callable[..., Any], arguments: _Whole) -> Any:
    return function(*arguments.value)
