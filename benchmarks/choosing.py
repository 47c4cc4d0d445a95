"""How often `choose_k` is right, and how long it takes."""

from collections import Counter

import numpy as np
from joblib import Parallel, delayed
from kinds import KINDS
from timing import header, main, race, row

import cardume

SEEDS = range(4000, 4100)  # No threshold was set on these.


def judge(kind, seed):
    X, k = kind(np.random.default_rng([seed, 1]))
    choice = cardume.choose_k(X, n_jobs=1)
    return [choice.verdict, *choice.warnings, *["right"] * int(choice.k == k)]


def accuracy():
    """Counts out of 100 sets of each kind."""
    outcomes = "right", "separated", "overlapping", "none", "stretched", "uneven"
    header("Kind", "Right k", *(each.capitalize() for each in outcomes[1:]))
    for kind in KINDS:
        results = Parallel(-1)(delayed(judge)(kind, seed) for seed in SEEDS)
        counts = Counter(word for result in results for word in result)
        row(kind.__name__, *(counts[each] for each in outcomes))


def speed():
    """Median seconds of three, on two threads."""
    header("Table", "Five groups", "No groups")
    cardume.choose_k(cardume.datasets.blobs()[0])
    for rows in 1000, 1_000_000:
        groups = cardume.datasets.paper(class_size=rows // 5)[0]
        none = np.random.default_rng(0).normal(size=(rows, 16))
        seconds = race([lambda X=X: cardume.choose_k(X) for X in (groups, none)], 2)
        row(f"{rows:,} x 16", *(f"{each:.1f}" for each in seconds))


if __name__ == "__main__":
    main(accuracy, speed)
