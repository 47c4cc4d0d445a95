"""K-means beside its peers. Every ratio is the peer's time over ours, measured in turns."""

import itertools
from functools import partial

import faiss
import numpy as np
from cases import CASES, gaussians
from older import intel_kmeans, readied, super_kmeans
from scipy.spatial.distance import cdist
from sklearn import cluster
from sklearn.datasets import load_iris
from timing import header, main, race, row, summary_rows, timed

from cardume import KMeans
from cardume.algorithms.seeding import PlusPlus
from cardume.blocks.memory import Blocks
from cardume.blocks.threads import thread_count

ITERATIONS = 50
CORES = thread_count(-1)
SETTINGS = list(itertools.product([np.float32, np.float64], [1, CORES]))
SETTING_NAMES = [
    f"{dtype.__name__}, {threads} thread{'s' * (threads > 1)}" for dtype, threads in SETTINGS
]


def inertia(X, centers):
    return Blocks(X).errors(np.ascontiguousarray(centers, np.float64))[1].sum()


def start_for(X, k, seed=0, threads=1):
    return PlusPlus(Blocks(X, None, threads), k)(np.random.default_rng(seed))


def peers(X, start, iterations, threads):
    """Each peer's call, which returns its centers. Two of them work in float32 only."""
    (k, columns), single = start.shape, X.astype(np.float32)
    options = {"init": start.astype(X.dtype), "n_init": 1, "max_iter": iterations, "tol": 0}
    every_row = {"max_points_per_centroid": len(X), "min_points_per_centroid": 1}

    def run_faiss():
        model = faiss.Kmeans(columns, k, niter=iterations, **every_row)
        model.train(single, init_centroids=start.astype(np.float32))
        return model.centroids

    return {
        "scikit-learn": lambda: cluster.KMeans(k, **options).fit(X).cluster_centers_,
        "elkan": lambda: cluster.KMeans(k, algorithm="elkan", **options).fit(X).cluster_centers_,
        "faiss": run_faiss,
        "intelex": readied(intel_kmeans, threads, X, k, options | {"n_jobs": threads}),
        "SuperKMeans": readied(super_kmeans, threads, single, k, iterations, threads),
    }


def lloyd():
    """up to 50 iterations from one start, against the fastest of five peers"""
    header("Data", "Ours, ms", *SETTING_NAMES)
    ratios, largest_difference = [], 0.0
    for case in CASES:
        cells, far_behind = [], set()
        for X, threads in case.variants(SETTINGS):
            start = start_for(X, case.k)
            model = KMeans(case.k, init=start, max_iter=ITERATIONS, n_jobs=threads).fit(X)
            calls, seconds = peers(X, start, model.n_iter_, threads), {}
            for name in calls.keys() - far_behind:
                seconds[name], centers = timed(calls[name], threads)
                if centers is not None:
                    difference = abs(inertia(X, centers) / model.inertia_ - 1)
                    largest_difference = max(largest_difference, difference)
            fastest = min(seconds, key=seconds.get)
            if not cells:  # Threads and precision cannot make up a factor of three.
                far_behind = {name for name in seconds if seconds[name] > 3 * seconds[fastest]}
            ours, theirs = race([partial(model.fit, X), calls[fastest]], threads)
            cells.append((ours, min(theirs, seconds[fastest]) / ours, fastest))
        ratios.append([ratio for _, ratio, _ in cells])
        row(case.label(X), f"{cells[0][0] * 1e3:.0f}", *(f"{r:.1f} {name}" for _, r, name in cells))
    summary_rows(ratios)
    print(f"\nLargest difference in inertia from any peer: {largest_difference:.2%}")


def exact():
    """rows labelled otherwise than by plain float64 Lloyd, after 10 moves on at most 20,000 rows"""
    header("Data", "Rows that differ")
    for case in CASES:
        X = case.make()
        X = np.ascontiguousarray(X[:: len(X) // 20_001 + 1])
        centers = start = start_for(X, case.k)
        for _ in range(11):
            labels = cdist(X, centers, "sqeuclidean").argmin(axis=1)
            centers = np.array([X[labels == cluster].mean(axis=0) for cluster in range(case.k)])
        ours = KMeans(case.k, init=start, max_iter=10).fit_predict(X)
        row(case.label(X), np.count_nonzero(ours != labels))


def seeding():
    """greedy k-means++ against scikit-learn's, with our mean cost over theirs"""
    header("Data", "Cost", *SETTING_NAMES)
    ratios = []
    for case in CASES:
        ratios.append([])
        our_costs, their_costs = [], []
        for number, (X, threads) in enumerate(case.variants(SETTINGS)):
            seconds = []
            for seed in range(3 * number, 3 * number + (1 if case.k > 200 else 3)):
                ours, centers = timed(partial(start_for, X, case.k, seed, threads), threads)
                theirs, (others, _) = timed(
                    partial(cluster.kmeans_plusplus, X, case.k, random_state=seed), threads
                )
                seconds.append(theirs / ours)
                our_costs.append(inertia(X, centers))
                their_costs.append(inertia(X, others))
            ratios[-1].append(np.median(seconds))
        row(
            case.label(X),
            f"{sum(our_costs) / sum(their_costs):.3f}",
            *(f"{r:.1f}" for r in ratios[-1]),
        )
    summary_rows(ratios)


def fit():
    """a whole fit with two starts against scikit-learn, both with their default stopping rule"""
    header("Data", "Inertia", *SETTING_NAMES)
    ratios = []
    for case in CASES:
        ratios.append([])
        shares = []
        for seed, (X, threads) in enumerate(case.variants(SETTINGS)):
            model = KMeans(case.k, n_init=2, random_state=seed, n_jobs=threads)
            ours, _ = timed(partial(model.fit, X), threads)
            theirs, peer = timed(
                partial(cluster.KMeans(case.k, n_init=2, random_state=seed).fit, X), threads
            )
            ratios[-1].append(theirs / ours)
            shares.append(model.inertia_ / inertia(X, peer.cluster_centers_))
        row(case.label(X), f"{np.mean(shares):.3f}", *(f"{ratio:.1f}" for ratio in ratios[-1]))
    summary_rows(ratios)


def predict():
    """labelling every row, against scikit-learn"""
    header("Data", *SETTING_NAMES)
    ratios = []
    for case in CASES:
        ratios.append([])
        for X, threads in case.variants(SETTINGS):
            options = {"init": start_for(X, case.k), "max_iter": 1}
            models = KMeans(case.k, n_jobs=threads, **options), cluster.KMeans(case.k, **options)
            # Scikit-learn predicts on as many threads as it was fitted with.
            fitted = [timed(partial(model.fit, X), threads)[1] for model in models]
            ours, theirs = race([partial(model.predict, X) for model in fitted], threads, 5)
            ratios[-1].append(theirs / ours)
        row(case.label(X), *(f"{ratio:.1f}" for ratio in ratios[-1]))
    summary_rows(ratios, blanks=0)


def small():
    """ten restarts on small tables, against scikit-learn"""
    header("Data", "Threads", "Ours, ms", "Ratio")
    for (X, k), threads in itertools.product(
        [(load_iris().data, 3), (gaussians(750, 16, 5, 1), 5)], [1, CORES]
    ):
        models = KMeans(k, n_jobs=threads), cluster.KMeans(k, n_init=10)
        ours, theirs = race(
            [lambda m=m, X=X: [m.fit(X) for _ in range(20)] for m in models], threads, 7
        )
        row(
            f"{len(X)} x {X.shape[1]}, k = {k}", threads, f"{ours * 50:.2f}", f"{theirs / ours:.1f}"
        )


if __name__ == "__main__":
    KMeans(2).fit(load_iris().data)
    main(lloyd, exact, seeding, fit, predict, small)
