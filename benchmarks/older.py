"""Peers with no wheel for our Python. They run under an older one, which uv finds or fetches.

That one runs this file too, so it holds no newer syntax.
"""

import os
import pickle
import subprocess
import sys
from functools import cache, partial
from pathlib import Path

from threadpoolctl import threadpool_limits

PYTHON = "3.13"
PACKAGES = "k-means-constrained==0.9.1,scikit-learn-intelex==2026.2.0,superkmeans==0.2.0"


def intel_kmeans(X, k, options):
    from sklearnex.cluster import KMeans

    return lambda: KMeans(k, **options).fit(X).cluster_centers_


def super_kmeans(X, k, iterations, threads):
    """It takes no start, so its inertia is not compared."""
    from superkmeans import SuperKMeans

    every_row = {"sampling_fraction": 1.0, "max_points_per_cluster": len(X)}
    options = {"iters": iterations, "early_termination": False, "n_threads": threads}

    def run():
        SuperKMeans(k, X.shape[1], False, **every_row, **options).train(X)

    return run


def constrained(X, k, low, high):
    from k_means_constrained import KMeansConstrained

    return lambda: KMeansConstrained(k, size_min=low, size_max=high, random_state=0).fit_predict(X)


def readied(peer, threads, *arguments):
    """Send the data now, and give a call that only runs the peer."""
    _ask(peer.__name__, threads, *arguments)
    return partial(_ask, peer.__name__)


def _ask(*job):
    process = _process()
    pickle.dump(job, process.stdin)
    process.stdin.flush()
    return pickle.load(process.stdout)


@cache
def _process():
    uv = Path(sys.executable).with_name("uv"), "run", "--quiet", "--no-project", "--isolated"
    command = [*uv, "--python", PYTHON, "--with", PACKAGES, __file__]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def _serve():
    answers, runs = os.fdopen(os.dup(1), "wb"), {}
    os.dup2(2, 1)  # What a peer prints must not pass for an answer.
    while sys.stdin.buffer.peek():
        name, *given = pickle.load(sys.stdin.buffer)
        if given:
            runs[name] = globals()[name](*given[1:])
            threadpool_limits(given[0])
        pickle.dump(None if given else runs[name](), answers)
        answers.flush()


if __name__ == "__main__":
    _serve()
