"""What each idea in the genetic search earns: the gap that is left without it, in equal time.

Each variant patches one idea out before the kernels compile, so it needs a process and a cache of
its own.
"""

import os
import subprocess
import sys
import tempfile
from functools import partial

import numpy as np
from timing import header, row

INSTANCES = {  # With the seconds allowed.
    ("liver", 50): 0.03,
    ("ionosphere", 50): 0.03,
    ("breast", 50): 0.06,
    ("gr666", 50): 0.03,
    ("u1060", 100): 0.06,
    ("pcb3038", 100): 0.2,
    ("image", 100): 0.2,
    ("page", 100): 0.3,
    ("pendigit", 50): 0.3,
    ("d15112", 100): 0.3,
}
VARIANTS = {
    "all": "All of them",
    "hartigan": "Without Hartigan's moves: rows go to the nearest center",
    "inheritance": "Without inherited bounds: every row is rescanned at each sweep",
    "crossover": "Without crossover",
    "mutation": "With blind mutation: any center, to a row of any cluster",
    "dropping": "Without dropping hopeless children",
    "growth": "With populations of 16 from the start",
    "swaps": "A single solution, improved by swaps until the time is up",
}


def patch(variant):
    from cardume.algorithms.hartigan import Hartigan
    from cardume.evolution import campaign, centers
    from cardume.kernels.cpu import breeding, hartigan
    from cardume.kernels.cpu.jit import routine

    match variant:
        case "hartigan":
            centers.Hartigan = partial(Hartigan, by_distance=True)
        case "inheritance":
            hartigan.split_drift, hartigan.pick_rows = (
                routine(lambda a, b, c: (0, 0.0)),
                routine(every_row),
            )
        case "crossover":
            breeding._CROSSOVER = 0.0
        case "mutation":
            breeding._entrants = routine(lambda random, count: 1)
        case "dropping":
            hartigan._PATIENCE = np.inf
        case "growth":
            campaign._SMALLEST = 16
        case "swaps":
            campaign._SMALLEST, campaign._PATIENCE = 1, np.inf


def every_row(points, partition, bench, listed, drift):
    for i in range(points.length):
        bench.picks[i] = i
    return points.length


def gaps(variant):
    from genetic import BEST, load, ours

    patch(variant)
    ours(3, 0).fit(load("iris"))
    for (name, k), seconds in INSTANCES.items():
        for seed in range(5):
            inertia = ours(k, seed, time_limit=seconds).fit(load(name)).inertia_
            yield max(100 * (inertia / BEST[name, k] - 1), 0)


if __name__ == "__main__" and sys.argv[1:]:
    found = list(gaps(sys.argv[1]))
    row(VARIANTS[sys.argv[1]], f"{np.mean(found):.3f}", f"{np.median(found):.3f}")
elif __name__ == "__main__":
    header("Ideas", "Mean gap, %", "Median gap, %")
    for variant in VARIANTS:
        with tempfile.TemporaryDirectory() as cache:
            environment = os.environ | {"NUMBA_CACHE_DIR": cache}
            subprocess.run([sys.executable, __file__, variant], env=environment, check=True)
