"""The genetic search beside its peers. One thread, and medians over five seeds, unless stated."""

import contextlib
import csv
import time
from functools import cache, partial
from pathlib import Path

import numpy as np
from bkmeans import BKMeans
from cases import SHARED, gaussians, mssc
from picture import draw
from sklearn.cluster import KMeans
from timing import header, main, race, row, timed

from cardume import GeneticKMeans
from cardume.blocks.memory import Blocks

SEEDS = range(5)
MATCHED = 1e-6  # In percent: the reference values have ten digits.
PICTURE = Path(__file__).resolve().parents[1] / "docs" / "gap-against-time.svg"


def read(name):
    with (SHARED / "mssc" / name).open() as file:
        return list(csv.DictReader(file))


BEST = {(r["dataset"], int(r["k"])): float(r["best_known"]) for r in read("best_known.csv")}
RECORDED = {
    (r["dataset"], int(r["k"]), r["peer"]): (
        float(r["median_cpu_seconds"]),
        float(r["median_gap_percent"]),
    )
    for r in read("peers.csv")
}
INSTANCES = list(dict.fromkeys(key[:2] for key in RECORDED))
load = cache(mssc)


def ours(k, seed, **options):
    return GeneticKMeans(k, random_state=seed, n_jobs=1, **options)


def measure(make, name, k, seeds=SEEDS):
    """Return the median seconds and gap in percent of `make(k, seed)`."""
    runs = [timed(partial(make(k, seed).fit, load(name)), 1) for seed in seeds]
    return np.median([(s, 100 * (m.inertia_ / BEST[name, k] - 1)) for s, m in runs], axis=0)


def restarts(n_init):
    return lambda k, seed: KMeans(k, n_init=n_init, random_state=seed)


def breathing(k, seed):
    return BKMeans(n_clusters=k, random_state=seed)


class Enough(Exception):
    pass


def trajectory(name, k, seed, seconds, goal):
    """Follow one search until its gap is `goal` or less. Return each generation's time and gap."""
    points, began = [], time.perf_counter()

    def progress(_, inertia):
        points.append((time.perf_counter() - began, 100 * (inertia / BEST[name, k] - 1)))
        if points[-1][1] <= goal:
            raise Enough

    with contextlib.suppress(Enough):
        ours(k, seed, time_limit=seconds).fit(load(name), progress=progress)
    return np.array(points)


def rivals():
    """time to HG-means' quality, and our gap in bkmeans' time; also draws the picture"""
    header(
        "Instance",
        "HG-means gap, %",
        "Its time, s",
        "Ours to match it, s",
        "Ratio",
        "bkmeans gap, %",
        "Ours in its time, %",
    )
    ratios, panels = [], []
    for name, k in INSTANCES:
        load(name)
        marks = {
            "scikit-learn, 10 starts": measure(restarts(10), name, k),
            "scikit-learn, 100 starts": measure(restarts(100), name, k, range(3)),
            "bkmeans": measure(breathing, name, k),
        }
        speed = marks["scikit-learn, 100 starts"][0] / RECORDED[name, k, "sklearn_n_init_100"][0]
        seconds, gap = marks["HG-means"] = np.multiply(
            RECORDED[name, k, "hgmeans_default"], (speed, 1)
        )
        paths = [trajectory(name, k, seed, min(seconds, 3), 1e-4) for seed in SEEDS]
        needed = np.median(
            [min(path[path[:, 1] <= gap + 0.001, 0], default=np.inf) for path in paths]
        )
        _, in_time = measure(partial(ours, time_limit=marks["bkmeans"][0]), name, k)
        ratios.append(seconds / needed)
        panels.append((f"{name}, k = {k}", paths, marks))
        row(
            panels[-1][0],
            f"{gap:.4f}",
            f"{seconds:.2f}",
            f"{needed:.4f}",
            f"{ratios[-1]:.0f}",
            f"{marks['bkmeans'][1]:.3f}",
            f"{in_time:z.3f}",
        )
    print(f"\nMedian ratio {np.median(ratios):.0f}, worst {min(ratios):.0f}.")
    draw(panels, PICTURE)


def report_effort(effort, seeds=SEEDS):
    results = {key: measure(partial(ours, effort=effort), *key, seeds) for key in BEST}
    seconds, gaps = np.array(list(results.values())).T
    header(
        "Effort",
        "Mean gap, %",
        "Worst gap, %",
        "Matched or beaten",
        "Beaten",
        "Median, s",
        "Longest, s",
    )
    counts = f"{(gaps <= MATCHED).sum()} of {len(gaps)}", (gaps < -MATCHED).sum()
    row(
        effort,
        f"{gaps.clip(0).mean():.4f}",
        f"{gaps.max():.3f}",
        *counts,
        f"{np.median(seconds):.3f}",
        f"{seconds.max():.1f}",
    )
    print(
        "\nOn 1,060 rows:",
        ", ".join(f"k = {k} {s:.2f} s" for (name, k), (s, _) in results.items() if name == "u1060"),
    )
    print(
        "Missed:",
        ", ".join(f"{name} {k} {g:.4f}" for (name, k), (_, g) in results.items() if g > MATCHED),
    )
    return results


def fast():
    """all 74 reference values, beside scikit-learn with ten starts"""
    results = report_effort("fast")
    peer = np.array([measure(restarts(10), *key, range(3)) for key in BEST])
    seconds, gaps = np.array(list(results.values())).T
    print(f"Scikit-learn: mean gap {peer[:, 1].mean():.3f}%, worst {peer[:, 1].max():.2f}%.")
    worse = [key for key, lost in zip(BEST, gaps > peer[:, 1] + MATCHED, strict=True) if lost]
    shares = seconds / peer[:, 0]
    print(f"We are worse on {worse}.")
    print(f"Our share of its time: median {np.median(shares):.2f}, most {shares.max():.2f}.")


def normal():
    """all 74 reference values"""
    report_effort("normal")


def thorough():
    """all 74 reference values, with one seed"""
    report_effort("thorough", [0])


def large():
    """one run each, in float32; a peer's percentage is its excess over our sum of squares"""
    header("Data", "Ours, s", "scikit-learn, 10 starts", "bkmeans")
    for rows, columns, k, spread in (10**6, 16, 100, 1.5), (10**5, 128, 256, 0.4):
        X, cells = gaussians(rows, columns, k, spread, seed=1).astype(np.float32), []
        seconds, model = timed(partial(ours(k, 0).fit, X), 1)
        for make in restarts(10), breathing:
            theirs, peer = timed(partial(make(k, 0).fit, X), 1)
            cost = Blocks(X).errors(peer.cluster_centers_.astype(np.float64))[1].sum()
            cells.append(f"{theirs:.0f} s, {100 * (cost / model.inertia_ - 1):+.6f}%")
        row(f"{rows:,} x {columns}, k = {k}", f"{seconds:.1f}", *cells)


def threads():
    """the gain from a second thread, and by how much time limits are missed"""
    header("Data", "Two threads", "Limit 0.1 s", "Limit 0.5 s", "Limit 2 s")
    cases = [
        (name, load(name), k)
        for name, k in [("liver", 50), ("u1060", 100), ("image", 50), ("letter", 25)]
    ]
    for name, X, k in [*cases, ("overlapping", gaussians(10**6, 16, 100, 1), 100)]:
        models = [GeneticKMeans(k, random_state=0, n_jobs=n_jobs) for n_jobs in (1, 2)]
        one, two = race([partial(model.fit, X) for model in models], 1)
        assert models[0].inertia_ == models[1].inertia_
        late = [
            timed(partial(GeneticKMeans(k, time_limit=s).fit, X), 1)[0] - s for s in (0.1, 0.5, 2)
        ]
        row(
            f"{name}, {len(X):,} x {X.shape[1]}, k = {k}",
            f"{one / two:.2f}",
            *(f"{s * 1e3:+.0f} ms" for s in late),
        )


if __name__ == "__main__":
    ours(3, 0).fit(load("iris"))
    main(rivals, fast, normal, thorough, large, threads)
