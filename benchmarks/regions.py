"""Regions beside pygeoda and spopt, on one thread. Variables are z-scored with ddof 1."""

import csv
import multiprocessing
import resource
import time
from functools import cache
from pathlib import Path
from statistics import median

import geopandas
import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.csgraph import connected_components
from timing import header, main, row, timed

import cardume

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
FILES = {
    "portugal": "portugal/municipalities_2009.gpkg",
    "england_mainland": "regions/england_lsoa.parquet",
}
SEEDS = range(3)
PATIENCE = 75  # Seconds that a peer is given.


@cache
def published():
    """The peers' recorded results for each case, best first."""
    cases = {}
    with (DATA / "regions/peers.csv").open() as file:
        for run in csv.DictReader(file):
            if run["contiguous"] == "True":
                cases.setdefault((run["dataset"], run["k_or_floor"]), []).append(run)
    for runs in cases.values():
        runs.sort(key=lambda run: (-int(run["n_regions"]), float(run["within_ss"])))
    return cases


@cache
def load(name):
    path = DATA / FILES.get(name, f"regions/{name}.gpkg")
    frame = (geopandas.read_parquet if path.suffix == ".parquet" else geopandas.read_file)(path)
    pieces = connected_components(cardume.neighbors(frame))[1]
    frame = frame[pieces == np.bincount(pieces).argmax()].reset_index(drop=True)
    columns = next(runs for case, runs in published().items() if case[0] == name)[0]["variables"]
    X = frame[columns.split()].to_numpy(float)
    return frame, (X - X.mean(axis=0)) / X.std(axis=0, ddof=1), cardume.neighbors(frame)


def measure(name, labels):
    """Work out the regions, squared error and share of pairs cut from the labels alone."""
    _, X, graph = load(name)
    labels = np.unique(labels, return_inverse=True)[1]
    error = (1 - cardume.metrics.variance_explained(X, labels)) * np.square(X).sum()
    return labels.max() + 1, error, 1 - cardume.metrics.neighbor_agreement(labels, graph)


def ours(name, demand, **settings):
    """Give the median seconds, and the measures of each seed's result, best first."""
    frame, X, graph = load(name)
    column, _, value = demand.partition(">=" if ">" in demand else "=")
    size = None if column == "k" else frame[column].to_numpy()
    wanted = {"n_clusters": int(value)} if size is None else {"min_size": float(value)}
    settings = {"n_clusters": None, "compactness": 0, "n_jobs": 1} | wanted | settings
    models = [cardume.Regions(random_state=seed, **settings) for seed in SEEDS]
    seconds = [timed(lambda m=m: m.fit(X, graph=graph, size=size), 1)[0] for m in models]
    results = [measure(name, model.labels_) for model in models]
    return median(seconds), sorted(results, key=lambda result: (-result[0], result[1]))


def run_peer(name, demand, peer):
    """Give the seconds and labels of one peer, with the settings of the recorded runs."""
    import pygeoda
    from libpysal.weights import W
    from spopt import region

    frame, X, graph = load(name)
    column, _, value = demand.partition(">=" if ">" in demand else "=")
    if peer.startswith("spopt"):
        names = [f"x{j}" for j in range(X.shape[1])]
        frame = frame.assign(**dict(zip(names, X.T, strict=True)))
        weights = W.from_sparse(sparse.csr_matrix(graph, dtype=float))
        demands = (int(value),) if column == "k" else (column, float(value))
        np.random.seed(0)  # noqa: NPY002
        model = getattr(region, peer.partition(".")[2])(frame, weights, names, *demands)
        return timed(model.solve, 1)[0], np.array(model.labels_)
    weights, columns = pygeoda.queen_weights(pygeoda.open(frame)), X.T.tolist()

    def call(method, start="", seed=123456789):
        options = {"scale_method": "raw"}
        if method.endswith("_sa"):
            options["cooling_rate"] = 0.85
        if method.endswith("_tabu"):
            options["tabu_length"] = 10
        if start:
            options["init_regions"] = list(call(start))
        if method == "schc":
            return pygeoda.schc(int(value), weights, columns, "ward", **options)["Clusters"]
        options |= {"cpu_threads": 1, "random_seed": seed}
        if method.startswith("maxp"):
            floor = frame[column].astype(float).tolist(), float(value)
            return getattr(pygeoda, method)(weights, columns, *floor, **options)["Clusters"]
        linkage = ["fullorder-wardlinkage"] * (method == "redcap")
        solve = getattr(pygeoda, method)
        return solve(int(value), weights, columns, *linkage, **options)["Clusters"]

    def best_of_30():
        ends = [
            call("azp_sa", start, seed) for start in ("", "redcap", "schc") for seed in range(10)
        ]
        return min(ends, key=lambda labels: measure(name, labels)[1])

    method = peer.partition(".")[2]
    return timed(best_of_30 if "best" in method else lambda: call(*method.split("+")), 1)


def apart(function, *arguments):
    """Call a function in a process of its own, since some peers hang or crash."""
    with multiprocessing.get_context("fork").Pool(1) as pool:
        try:
            return pool.apply_async(function, arguments).get(PATIENCE)
        except multiprocessing.TimeoutError:
            return None


def warm_up():
    ours("guerry", "k=5", effort="fast")


def spell(result, demand):
    return f"{result[1]:,.1f}" + (f" ({result[0]} regions)" if ">" in demand else "")


def quality():
    """Worst of three seeds with compactness 0, beside the best recorded peer, run again."""
    warm_up()
    header("Map", "Demand", "Best peer", "Its error", "Its s", "Ours", "Our s", "In 1/20 its time")
    for (name, demand), runs in published().items():
        best, peer = runs[0], runs[0]["peer"]
        theirs, seconds = (int(best["n_regions"]), float(best["within_ss"])), None
        if rerun := apart(run_peer, name, demand, peer):
            seconds, again = rerun[0], measure(name, rerun[1])
            theirs = min(theirs, again, key=lambda result: (-result[0], result[1]))
        our_seconds, results = ours(name, demand)
        ended, quick = spell(results[-1], demand), ""
        if ">" in demand:
            equal = ours(name, demand, n_clusters=theirs[0], effort="fast")[1][-1]
            ended += f"; {spell(equal, demand)}"
        if seconds and seconds > 1:
            quick = spell(ours(name, demand, time_limit=seconds / 20)[1][-1], demand)
        their_seconds = f"{seconds:.2f}" if seconds else f"over {PATIENCE}"
        cells = spell(theirs, demand), their_seconds, ended, f"{our_seconds:.1f}", quick
        row(name, demand, peer, *cells)


def compactness():
    """Default settings beside REDCAP: the worst error and the most pairs cut over three seeds."""
    header("Map", "Demand", "REDCAP's error", "Its pairs cut", "Our error", "Our pairs cut")
    for name, demand in published():
        if name in ("portugal", "chicago_tracts", "us_counties") and demand.startswith("k="):
            _, error, cut = measure(name, apart(run_peer, name, demand, "pygeoda.redcap")[1])
            _, ours_error, ours_cut = np.max(ours(name, demand, compactness="auto")[1], axis=0)
            row(
                name, demand, f"{error:,.1f}", f"{cut:.1%}", f"{ours_error:,.1f}", f"{ours_cut:.1%}"
            )


def fit_grid(side, settings):
    rng = np.random.default_rng(0)
    fields = ndimage.gaussian_filter(rng.normal(size=(side, side, 6)), (side / 30, side / 30, 0))
    X = (fields / fields.std() + rng.normal(0, 0.7, fields.shape)).reshape(-1, 6)
    line, one = (
        sparse.diags_array([1.0, 1.0], offsets=[-1, 1], shape=(side, side)),
        sparse.eye(side),
    )
    graph = sparse.csr_array(sparse.kron(line, one) + sparse.kron(one, line))
    return fit_measured(X, graph, 100, settings)


def fit_measured(X, graph, count, settings):
    began = time.perf_counter()
    cardume.Regions(count, n_jobs=1, random_state=0, **settings).fit(X, graph=graph)
    return time.perf_counter() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def size():
    """Seconds, and the whole process's peak memory."""
    warm_up()
    header("Map", "Settings", "Seconds", "GB")
    fast = {"effort": "fast"}
    for side, settings in (316, fast), (1000, fast), (1000, fast | {"compactness": 0}):
        seconds, memory = apart(fit_grid, side, settings)
        row(f"{side**2:,} cells, k=100", settings, f"{seconds:.1f}", f"{memory:.2f}")
    settings = {"compactness": 0}
    seconds, memory = apart(fit_measured, *load("england_mainland")[1:], 50, settings)
    row("england_mainland, k=50", settings, f"{seconds:.1f}", f"{memory:.2f}")


if __name__ == "__main__":
    main(quality, compactness, size)
