"""Running work on several threads, with results in a fixed order."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache
from typing import Any

import joblib
import numpy as np

_MOST_THREADS = 256


def thread_count(n_jobs: int | None) -> int:
    """Turn `n_jobs` into a number of threads; -1 is every core, -2 all but one."""
    if n_jobs is None:
        asked = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
        n_jobs = int(asked) if asked.isdigit() and int(asked) else -1
    return min(n_jobs, _MOST_THREADS) if n_jobs > 0 else max(_cores() + 1 + n_jobs, 1)


@cache
def _cores() -> int:
    return joblib.cpu_count()


@cache
def _executor() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(_MOST_THREADS, "cardume")


if hasattr(os, "register_at_fork"):  # A forked child has none of its parent's threads.
    os.register_at_fork(after_in_child=_executor.cache_clear)


def run_all[Item, Result](
    work: Callable[[Item, int], Result],
    items: Sequence[Item],
    threads: int,
    stop: np.ndarray | None = None,
    *,
    is_long: bool = False,
    on_wait: Callable[[], None] = lambda: None,
) -> list[Result]:
    """Call `work(item, thread)` for each item, on threads numbered from 0.

    After an error or Ctrl-C no further item starts, and the flag `stop` is set for those running.
    The caller works as thread 0, unless items are long: it could not hear Ctrl-C inside a kernel.
    It calls `on_wait` ten times a second while it waits.
    """
    threads = min(threads, len(items))
    if threads == 1 and not is_long:
        return [work(item, 0) for item in items]
    results: list[Any] = [None] * len(items)
    waiting = iter(range(len(items)))

    def drain(thread: int) -> None:
        for index in waiting:
            results[index] = work(items[index], thread)

    helpers = []
    try:
        for thread in range(0 if is_long else 1, threads):
            helpers.append(_executor().submit(drain, thread))
        if not is_long:
            drain(0)
        for helper in helpers:
            if is_long or not helper.cancel():
                # Polars, once imported, keeps Ctrl-C from waking a wait that has no time limit.
                while not _ends_soon(helper):
                    on_wait()
    except BaseException:
        list(waiting)
        if stop is not None:
            stop[0] = True
        wait([helper for helper in helpers if not helper.cancel()])
        raise
    return results


def _ends_soon(helper: Future[None]) -> bool:
    try:
        helper.exception(timeout=0.1)
    except TimeoutError:
        return False
    helper.result()  # Raises what the helper raised.
    return True
