"""Run every method on the same rows, over several seeds."""

import math
import time
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from numba.core.event import install_timer

from cardume.algorithms.restarts import Progress
from cardume.workflow.arithmetic.arrays import Labels
from cardume.workflow.arithmetic.profiles import largest_first
from cardume.workflow.options.groups import Method, RunOptions, SearchOptions
from cardume.workflow.prepare.rows import Prepared
from cardume.workflow.search.methods import make_estimator, sequential_option
from cardume.workflow.search.running import fit_arguments, place_blanks


class Trial(NamedTuple):
    method: Method
    seed: int
    labels: Labels
    """From 1, largest first."""
    inertia: float
    seconds: float


def run_trials(
    data: Prepared,
    k: int,
    methods: Sequence[Method],
    seeds: range,
    run: RunOptions,
    progress: Progress | None,
) -> Iterator[Trial]:
    """Methods take turns, so that those finished before a Ctrl-C can still be compared."""
    total, best = len(seeds) * len(methods), math.inf

    def report(share: float, inertia: float) -> None:
        if progress:
            progress((finished + share) / total, min(best, inertia))

    # Estimating blanks takes time, and only regions do it their own way.
    plain = fit_arguments(data, SearchOptions())
    for finished in range(total):
        seed, method = seeds[finished // len(methods)], methods[finished % len(methods)]
        search = SearchOptions(method=method)
        device = "cpu" if sequential_option(search) else run.device
        estimator = make_estimator(k, search, replace(run, seed=seed, device=device))
        arguments = fit_arguments(data, search) if method == "regions" else plain
        with data.in_users_words():
            seconds = _timed_fit(estimator, arguments, report)
        place_blanks(estimator, data, search)
        labels = largest_first(estimator.labels_)
        # One yardstick for all: a map's units, for one, are not quite the means of their rows.
        inertia = data.profile(labels).inertia
        best = min(best, inertia)
        yield Trial(method, seed, labels + 1, inertia, seconds)


def _timed_fit(estimator: Any, arguments: dict[str, Any], progress: Progress) -> float:
    """Fit, and return the seconds taken, less those spent compiling or loading kernels."""
    compiling: list[float] = []
    with warnings.catch_warnings(), install_timer("numba:compiler_lock", compiling.append):
        warnings.filterwarnings("ignore", "The search was interrupted")
        start = time.perf_counter()
        estimator.fit(**arguments, progress=progress)
        seconds = time.perf_counter() - start
    if estimator.interrupted_:
        raise KeyboardInterrupt  # Half a run would be unfair to its method.
    return seconds - sum(compiling)
