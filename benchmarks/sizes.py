"""Limits on cluster size, beside k-means-constrained with its defaults, on one thread."""

from functools import partial
from pathlib import Path

import numpy as np
from older import constrained, readied
from timing import header, main, row, timed

import cardume

LETTERS = Path(__file__).resolve().parents[2] / "shared/data/mssc/letter.csv.gz"


def cases():
    rng = np.random.default_rng(0)
    groups = rng.choice(10, 20_000, p=rng.dirichlet(np.ones(10)))
    uneven = rng.normal(0, 4, (10, 8))[groups] + rng.normal(size=(20_000, 8))
    yield "letters, 16 columns", np.loadtxt(LETTERS, delimiter=",", skiprows=1), 10, 1800, 2200
    yield "uneven groups, 8 columns", uneven, 10, 1500, None
    yield "lognormal, 4 columns", rng.lognormal(size=(20_000, 4)), 5, 1000, 6000


def limits():
    """20,000 rows. The error is worked out again from the labels."""
    cardume.GeneticKMeans(3, balance=0).fit(np.random.default_rng(0).random((90, 2)))
    header("Data", "k", "Sizes", "Method", "Error", "Seconds", "Ratio")
    for name, X, k, low, high in cases():
        ours = {"min_size": low, "max_size": high, "random_state": 0, "n_jobs": 1}
        runs = {"KMeansConstrained": timed(readied(constrained, 1, X, k, low, high), 1)}
        for make in cardume.KMeans, cardume.GeneticKMeans:
            runs[make.__name__] = timed(partial(make(k, **ours).fit_predict, X), 1)
        for method, (seconds, labels) in runs.items():
            sizes = np.bincount(labels)
            assert low <= sizes.min() and sizes.max() <= (high or len(X))
            error = (1 - cardume.metrics.variance_explained(X, labels)) * X.var(0).sum() * len(X)
            ratio = runs["KMeansConstrained"][0] / seconds
            cells = f"{error:,.1f}", f"{seconds:.2f}", f"{ratio:.0f}"
            row(name, k, f"{low} to {high or 'any'}", method, *cells)


if __name__ == "__main__":
    main(limits)
