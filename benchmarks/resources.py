"""How k-means uses the machine: threads, memory, growth with the rows, and compilation."""

import os
import subprocess
import sys
import tempfile
import tracemalloc
from functools import partial
from statistics import median

import numpy as np
from cases import CASES, gaussians, uniform
from timing import header, main, race, row, summary_rows

from cardume import KMeans
from cardume.blocks.memory import Blocks


def threads():
    """the gain from a second thread, in float32"""
    header("Data", "One run", "Ten starts")
    ratios = []
    for case in CASES:
        X = case.make().astype(np.float32)
        start = KMeans(case.k, n_init=1, max_iter=1, random_state=0).fit(X).cluster_centers_
        ratios.append([])
        for options in {"init": start, "max_iter": 50}, {"random_state": 0, "max_iter": 10}:
            fits = [partial(KMeans(case.k, n_jobs=n, **options).fit, X) for n in (1, 2)]
            one, two = race(fits, 1, 3)
            ratios[-1].append(one / two)
        row(case.label(X), *(f"{ratio:.2f}" for ratio in ratios[-1]))
    summary_rows(ratios, blanks=0)


def memory():
    """peak extra memory of a fit, against half the input plus 32 bytes a row plus 64 MB"""
    header("Data", "Extra, MB", "Allowed, MB")
    for rows, columns, k in (
        (10**7, 1, 8),
        (10**6, 16, 1024),
        (10**5, 128, 1024),
        (10**4, 784, 1024),
    ):
        X = uniform(rows, columns).astype(np.float32)
        tracemalloc.start()  # Kernels allocate nothing, so NumPy's count is the whole.
        KMeans(k, n_init=2, max_iter=3, random_state=0).fit(X)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        allowed = X.nbytes / 2 + 32 * rows + 64e6
        row(f"{rows:,} x {columns}, k = {k}", f"{peak / 1e6:.0f}", f"{allowed / 1e6:.0f}")


def growth():
    """the time of an iteration at ten times the rows, over the first 20"""
    header("Data", "From rows", "Time grows by")
    for rows, columns, k in (100_000, 3, 64), (100_000, 16, 8), (500_000, 16, 8), (30_000, 128, 64):
        X = gaussians(10 * rows, columns, 1, 0).astype(np.float32)
        model = KMeans(k, init=X[:k], max_iter=20, n_jobs=1)
        few, many = race([partial(model.fit, X[:rows]), partial(model.fit, X)], 1)
        row(f"{columns} columns, k = {k}", f"{rows:,}", f"{many / few:.1f}")


def limits():
    """one thread's full pass, beside the machine's measured limits"""
    X = uniform(4_000_000, 32).astype(np.float32)
    square = uniform(2048, 2048).astype(np.float32)
    read, product = race([X.view(np.int32).max, lambda: square @ square], 1, 5)
    bandwidth, rate = X.nbytes / read / 1e9, len(square) ** 3 / product / 1e9
    print(
        f"\nNumPy reads {bandwidth:.1f} GB/s, and does {rate:.0f} billion multiply-adds a second."
    )
    header("Columns", "k", "Share of bandwidth", "Share of multiply-add rate")
    for columns, k, rows in (
        (32, 4, 4_000_000),
        (16, 64, 10**6),
        (128, 256, 10**5),
        (512, 1024, 10**4),
    ):
        table = X.reshape(-1, columns)[:rows]
        (seconds,) = race([partial(Blocks(table).nearest, table[:k].astype(np.float64))], 1, 5)
        shares = table.nbytes / seconds / 1e9 / bandwidth, table.size * k / seconds / 1e9 / rate
        row(columns, k, *(f"{share:.0%}" for share in shares))


def compiling():
    """seconds for a first fit in a new process, with an empty cache and then with a full one"""
    header("Estimator", "First process", "Later processes")
    for name in "KMeans", "GeneticKMeans":
        script = (
            f"import time, numpy; from cardume import {name}; X = numpy.random.rand(99, 3);"
            f"began = time.perf_counter(); {name}(3).fit(X); print(time.perf_counter() - began)"
        )
        with tempfile.TemporaryDirectory() as cache:
            environment = os.environ | {"NUMBA_CACHE_DIR": cache}
            run = partial(subprocess.check_output, [sys.executable, "-c", script], env=environment)
            row(name, f"{float(run()):.1f}", f"{median(float(run()) for _ in range(3)):.2f}")


if __name__ == "__main__":
    KMeans(2).fit(uniform(99, 2))
    main(threads, memory, growth, limits, compiling)
