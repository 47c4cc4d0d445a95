"""Tables on disk and on Dask, beside our own fit in memory and dask-ml, on two cores."""

import multiprocessing
import tempfile
import threading
import time
from pathlib import Path
from statistics import median

import numpy as np
from timing import header, main, row

import cardume

ROWS, COLUMNS, K, CHUNK = 10_000_000, 16, 50, 500_000


def chunk(number):
    """Fifty overlapping groups."""
    centers = np.random.default_rng(0).normal(0, 1.5, (K, COLUMNS))
    rng = np.random.default_rng([1, number])
    return centers[rng.integers(K, size=CHUNK)] + rng.standard_normal((CHUNK, COLUMNS))


def seconds_for(call):
    began = time.perf_counter()
    return call(), time.perf_counter() - began


def step_seconds(X, start):
    """The median time of Lloyd's steps 2 to 20."""
    times = []
    model = cardume.KMeans(K, init=start, max_iter=20)
    model.fit(X, progress=lambda *_: times.append(time.perf_counter()))
    return median(np.diff(times))


def dask():
    """10,000,000 x 16, k = 50, two workers of one thread, with the data loaded beforehand."""
    import dask.array as da
    from dask import delayed
    from dask_ml.cluster import KMeans as TheirKMeans
    from distributed import Client, wait

    X = np.concatenate([chunk(number) for number in range(ROWS // CHUNK)])
    judge = cardume.KMeans(K, n_init=1).fit(X[:2000])
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    with Client(host="127.0.0.1", silence_logs=50, **options):
        parts = (delayed(chunk)(number) for number in range(ROWS // CHUNK))
        spread = da.concatenate([da.from_delayed(each, (CHUNK, COLUMNS), float) for each in parts])
        wait(spread := spread.persist())
        for table in X[: CHUNK // 2], spread[: 3 * CHUNK : 9]:
            cardume.GeneticKMeans(K, effort="fast").fit(table)

        def report(name, make, table, seeds):
            runs = [seconds_for(lambda s=s: make(random_state=s).fit(table)) for s in seeds]
            errors = []
            for model, _ in runs:
                judge.cluster_centers_ = model.cluster_centers_
                errors.append(-judge.score(X))
            place = "memory" if table is X else "Dask"
            row(name, place, f"{median(s for _, s in runs):.1f}", f"{median(errors):,.0f}")

        header("Method", "Rows in", "Seconds", "Squared error")
        for table in X, spread:
            report("KMeans, 1 start", lambda **o: cardume.KMeans(K, n_init=1, **o), table, range(3))
            report("GeneticKMeans", lambda **o: cardume.GeneticKMeans(K, **o), table, range(3))
        header("A step of Lloyd's algorithm", "ms")
        for name, table in (
            ("memory", X),
            ("Dask", spread),
            ("Dask, 100 rows a chunk", spread[::5000]),
        ):
            row(name, f"{1000 * step_seconds(table, X[:K]):.1f}")
        header("Method", "Rows in", "Seconds", "Squared error")
        report("dask-ml, 20 steps", lambda **o: TheirKMeans(K, max_iter=20, **o), spread, [0])


def private_peak(call):
    """Give a call's seconds, and the most anonymous memory that the process held, in GB."""
    peak, is_done = [0], threading.Event()

    def watch():
        while not is_done.wait(0.02):
            status = Path("/proc/self/status").read_text()
            peak[0] = max(peak[0], int(status.partition("RssAnon:")[2].split()[0]))

    threading.Thread(target=watch).start()
    _, seconds = seconds_for(call)
    is_done.set()
    return seconds, peak[0] / 1e6


def fit_mapped(path, name):
    X = np.load(path, mmap_mode="r")
    model = {
        "KMeans, 1 start": cardume.KMeans(K, n_init=1, max_iter=20, random_state=0),
        "GeneticKMeans": cardume.GeneticKMeans(K, random_state=0),
        "SOM, 10 x 10": cardume.SOM(random_state=0, epochs=5),
    }[name]
    return private_peak(lambda: model.fit(X).predict(X))


def disk():
    """A mapped file of 32,000,000 x 16 (4.1 GB), k = 50, two threads, from a warm cache."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.npy"
        table = np.lib.format.open_memmap(path, "w+", float, (64 * CHUNK, COLUMNS))
        for number in range(64):
            table[number * CHUNK :][:CHUNK] = chunk(number)
        table.flush()
        header("Fit and predict", "Seconds", "Private GB")
        for name in "KMeans, 1 start", "GeneticKMeans", "SOM, 10 x 10":
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                seconds, peak = pool.apply(fit_mapped, (path, name))
            row(name, f"{seconds:.1f}", f"{peak:.2f}")
        header("A step of Lloyd's algorithm", "ms")
        for name, X in ("mapped", np.load(path, mmap_mode="r")), ("memory", np.load(path)):
            row(name, f"{1000 * step_seconds(X, np.array(X[:K])):.0f}")


if __name__ == "__main__":
    main(dask, disk)
