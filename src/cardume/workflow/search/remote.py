"""Reach a Dask cluster, and put prepared rows on its workers."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
lazy import dask.array as da
lazy from dask import delayed
lazy from distributed import Client

from cardume.blocks.disk import part_rows
from cardume.extras import check_extra

PATIENCE = 5  # Seconds to wait for the scheduler.
WORKER_PATIENCE = 30


@contextmanager
def connected(address: str | None) -> Iterator[Any]:
    """Give a client, or None for no address."""
    if address is None:
        yield None
        return
    check_extra("dask", "--scheduler")
    try:
        if not (isinstance(address, str) and address.strip()):
            raise ValueError("that is no address")  # Dask would start a cluster of its own.
        client = Client(address, timeout=PATIENCE)
    except (OSError, ValueError, TypeError, OverflowError) as error:
        raise OSError(
            f"Could not reach a Dask scheduler at {address!r} ({error}). Check that it is "
            "running, and give its address as in tcp://host:8786."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, WORKER_PATIENCE)
        except TimeoutError:
            raise OSError(f"{address} has no workers. Start some: dask worker {address}") from None
        yield client


def cut(client: Any, rows: np.ndarray) -> list[np.ndarray]:
    """In parts enough for every worker."""
    count = max(len(client.nthreads()), -(-len(rows) // part_rows(rows)))
    return np.array_split(rows, count)


def sent(client: Any, parts: Iterable[np.ndarray]) -> Any:
    """A Dask array of these parts, which go to the workers one at a time."""
    workers, futures, shapes = list(client.nthreads()), [], []
    for number, part in enumerate(parts):
        futures += client.scatter([part], [workers[number % len(workers)]], hash=False)
        shapes.append(part.shape)
    return _joined(futures, shapes)


def made(function: Callable[[int], np.ndarray], shapes: list[tuple[int, ...]]) -> Any:
    """A Dask array whose parts the workers make for themselves, and again if one is lost."""
    shared = delayed(function, traverse=False)
    return _joined([delayed(_call)(shared, number) for number in range(len(shapes))], shapes)


def can_see(client: Any, files: Iterable[Path]) -> bool:
    """Whether every worker has these very files."""
    paths = sorted(set(files))
    return all(each == _stamps(paths) for each in client.run(_stamps, paths).values())


def _stamps(paths: list[Path]) -> list[tuple[int, int]] | None:
    try:
        return [(stat.st_size, int(stat.st_mtime)) for stat in map(Path.stat, paths)]
    except OSError:
        return None


def _call(function: Callable[[int], np.ndarray], number: int) -> np.ndarray:
    return function(number)


def _joined(parts: list[Any], shapes: list[tuple[int, ...]]) -> Any:
    pairs = zip(parts, shapes, strict=True)
    return da.concatenate([da.from_delayed(part, shape, np.float64) for part, shape in pairs])
