"""Rerun the two experiments of Painho and Bação, and compare the label and center encodings.

OMP_NUM_THREADS=1 python examples/paper.py municipalities_2009.csv -o docs/images

It prints the tables of docs/guide/paper.md, and draws its pictures if given a folder. The
election file needs a column that ends in _pct for each party, and one for abstention.
"""

import argparse
import time
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from matplotlib.figure import Figure

from cardume import SOM, GeneticClustering, GeneticKMeans, KMeans, datasets, metrics

ERRORS = {"error 1": 1, "error 1.5": 1.5, "error 2": 2}
ELECTIONS = {"election, k = 5": 5, "election, k = 10": 10}
ELECTION = next(iter(ELECTIONS))
PAPER_METHODS = ["k-means", "SOM", "GA"]
RETUNED = ["GA, mutation 0.005", "GA, 4x generations"]
ENCODINGS = ["GA", "GA, aligned", "GA, k-means step", "centers"]
PUBLISHED = {  # Rows misclassified, where the paper's text gives a count.
    "error 1": {"k-means": 2, "SOM": 2, "GA": 1},
    "error 1.5": {"SOM": 13, "GA": 18},
}


class Run(NamedTuple):
    labels: np.ndarray
    inertia: float
    seconds: float
    history: np.ndarray


class Study:
    """The tables, and each method's runs on them, made once and only if asked for."""

    def __init__(self, votes, seeds, generations):
        self.seeds, self.generations = seeds, generations
        self.tables = {name: (*datasets.paper(error), 5) for name, error in ERRORS.items()}
        scores = (votes - votes.mean(axis=0)) / votes.std(axis=0)
        self.tables |= {name: (scores, None, k) for name, k in ELECTIONS.items()}
        self.runs = cache(self._runs)

    def best(self, table, method):
        return min(self.runs(table, method), key=lambda run: run.inertia)

    def lowest(self, table):
        return self.best(table, "centers").inertia

    def misclassified(self, table, method):
        truth = self.tables[table][1]
        return [metrics.misclassified(truth, run.labels) for run in self.runs(table, method)]

    def _runs(self, table, method):
        X, _, k = self.tables[table]
        # The quick methods get more seeds, to show how often a start goes wrong.
        count = self.seeds * (10 if method in ("k-means", "SOM") else 1)
        model = self._model(method, k)
        return [run(model.set_params(random_state=seed, n_jobs=1), X) for seed in range(count)]

    def _model(self, method, k):
        full, brief = self.generations, max(self.generations // 50, 1)
        return {
            "k-means": KMeans(k, init="random", n_init=1),
            "SOM": SOM((1, k), algorithm="online", final_radius=0),
            "GA": GeneticClustering(k, generations=full),
            "GA, mutation 0.005": GeneticClustering(k, generations=full, mutation=0.005),
            "GA, 4x generations": GeneticClustering(k, generations=4 * full),
            "GA, aligned": GeneticClustering(k, generations=full, align=True),
            "GA, k-means step": GeneticClustering(k, generations=brief, kmeans_step=True),
            "centers": GeneticKMeans(k),
        }[method]


def run(model, X):
    start = time.process_time()
    labels = model.fit(X).labels_
    seconds = time.process_time() - start
    # A map's units are not quite the means of their rows, so all are measured afresh.
    groups = (X[labels == cluster] for cluster in np.unique(labels))
    inertia = sum(len(rows) * rows.var(axis=0).sum() for rows in groups)
    return Run(labels, inertia, seconds, model.history_)


def spread(values, digits=0):
    """The median, and the range if there is one."""
    low, middle, high = (f"{value:,.{digits}f}" for value in np.percentile(values, [0, 50, 100]))
    return middle if low == high else f"{middle} ({low} to {high})"


def print_table(title, rows):
    print(f"\n{title}\n")
    print("|", " | ".join(rows[0]), "|")
    print("|---" * len(rows[0]) + "|")
    for row in rows:
        print("|", " | ".join(map(str, row.values())), "|", flush=True)


def scores(study, table, method):
    runs, lowest = study.runs(table, method), study.lowest(table)
    inertias = np.array([run.inertia for run in runs])
    return {
        "Data": table,
        "Method": method,
        "Squared error": spread(inertias, 1),
        "At the lowest": f"{np.sum(inertias <= lowest * (1 + 1e-9))} of {len(runs)}",
        "Over 1% above": f"{np.sum(inertias > lowest * 1.01)} of {len(runs)}",
        "Seconds": f"{np.median([run.seconds for run in runs]):.2g}",
    }


def artificial_data(study):
    rows = [
        scores(study, table, method)
        | {"Misclassified": spread(study.misclassified(table, method))}
        | {"In the paper": PUBLISHED.get(table, {}).get(method, "")}
        for table in ERRORS
        for method in PAPER_METHODS + RETUNED
    ]
    print_table("Artificial data: median (range) over the seeds", rows)
    for table in ERRORS:
        X, truth, _ = study.tables[table]
        nearest = np.linalg.norm(X[:, None] - datasets.PAPER_CENTROIDS, axis=2).argmin(axis=1)
        print(f"At {table}, rows nearer to another class's centroid: {np.sum(nearest != truth)}")
    matrix = metrics.confusion(study.tables["error 1.5"][1], study.best("error 1.5", "GA").labels)
    rows = [
        {"Class": row + 1} | {f"Cluster {c}": count for c, count in enumerate(counts, 1)}
        for row, counts in enumerate(matrix.counts)
    ]
    print_table("The GA's best run at error 1.5", rows)


def election(study):
    optimum, rows = study.best(ELECTION, "centers").labels, []
    for method in [*PAPER_METHODS, "centers"]:
        moved = [metrics.misclassified(optimum, run.labels) for run in study.runs(ELECTION, method)]
        rows.append(scores(study, ELECTION, method) | {"Elsewhere": spread(moved)})
    print_table("The election. Elsewhere: rows placed unlike in the best run of centers", rows)


def encodings(study):
    rows = []
    for table in ["error 2", *ELECTIONS]:
        for method in ENCODINGS:
            runs = study.runs(table, method)
            settled = [np.argmax(run.history <= run.history[-1] * 1.001) for run in runs]
            rows.append(scores(study, table, method) | {"Settled": spread(settled)})
    print_table("Encodings. Settled: generations to come within 0.1% of the run's end", rows)


def draw_misclassified(study, axes):
    jitter, methods = np.random.default_rng(0), PAPER_METHODS + RETUNED[:1]
    for panel, table in zip(axes, ERRORS, strict=True):
        for place, method in enumerate(methods):
            counts = study.misclassified(table, method)
            across = place + jitter.uniform(-0.25, 0.25, len(counts))
            ours = panel.scatter(across, counts, s=10, color="C0", alpha=0.6, linewidths=0)
            published = PUBLISHED.get(table, {}).get(method, np.nan)
            (theirs,) = panel.plot([place - 0.35, place + 0.35], [published] * 2, color="C3")
        panel.set_xticks(range(len(methods)), [name.replace(" ", "\n") for name in methods])
        panel.set_yscale("symlog", linthresh=2, linscale=0.4)
        panel.set_yticks(ticks := [0, 1, 2, 5, 10, 20, 50, 100, 200, 400], ticks)
        panel.set_title(table)
    axes[0].set_ylabel("Rows misclassified, of 750 (log scale)")
    axes[-1].legend([ours, theirs], ["one of our runs", "the paper"], loc="lower right")


def draw_election(study, axes):
    X, optimum = study.tables[ELECTION][0], study.best(ELECTION, "centers").labels
    plane = X @ np.linalg.svd(X, full_matrices=False).Vh[:2].T
    for panel, method in zip(axes, PAPER_METHODS, strict=True):
        runs = sorted(study.runs(ELECTION, method), key=lambda run: run.inertia)
        typical = runs[len(runs) // 2]
        for color, cluster in enumerate(metrics.confusion(optimum, typical.labels).clusters):
            panel.scatter(*plane[typical.labels == cluster].T, s=9, color=f"C{color}", linewidths=0)
        panel.set(title=f"{method}: {typical.inertia:.1f}", xlabel="First principal component")
    axes[0].set_ylabel("Second principal component")


def draw_encodings(study, axes):
    for panel, table in zip(axes, ["error 2", *ELECTIONS], strict=True):
        lowest = study.lowest(table)
        for color, method in enumerate(ENCODINGS):
            for seed, run in enumerate(study.runs(table, method)):
                gaps, label = 100 * (run.history / lowest - 1), None if seed else method
                panel.plot(np.arange(len(gaps)) + 1, gaps, f"C{color}", lw=1, label=label)
        panel.set(title=table, xlabel="Generation", xscale="log")
        panel.set_yscale("symlog", linthresh=0.1, linscale=0.5)
        panel.set_yticks(ticks := [0, 0.1, 1, 10, 100], [f"{tick}%" for tick in ticks])
    axes[0].set_ylabel("Above the lowest squared error (log scale)")
    axes[0].figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)


def draw(study, folder):
    folder.mkdir(parents=True, exist_ok=True)
    pictures = {
        "misclassified": draw_misclassified,
        "election": draw_election,
        "encodings": draw_encodings,
    }
    for name, fill in pictures.items():
        figure = Figure((9, 3.3), layout="constrained")
        fill(study, figure.subplots(1, 3, sharey=True))
        figure.savefig(folder / f"paper-{name}.png", dpi=90)


def read_votes(path):
    """The columns of percentages, or a ValueError that says what is wrong with the file."""
    try:
        cells = pl.read_csv(path, infer_schema=False)
        votes = cells.select(pl.selectors.ends_with("_pct").cast(pl.Float64)).to_numpy()
    except (OSError, pl.exceptions.PolarsError) as error:
        raise ValueError(f"Cannot read {path}: {error}") from None
    if votes.shape[1] < 2 or len(votes) < max(ELECTIONS.values()) or not all(votes.std(axis=0) > 0):
        raise ValueError(
            f"{path} needs 10 rows, and two *_pct columns that vary and have no blanks."
        )
    return votes


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("election", type=Path, help="a CSV file with *_pct columns")
    parser.add_argument("-o", "--output", type=Path, help="a folder for the pictures")
    parser.add_argument("--seeds", type=int, default=5, help="runs of each genetic method")
    parser.add_argument("--generations", type=int, default=15000)
    options = parser.parse_args(arguments)
    if min(options.seeds, options.generations) < 1:
        parser.error("--seeds and --generations must be 1 or more.")
    try:
        study = Study(read_votes(options.election), options.seeds, options.generations)
    except ValueError as error:
        parser.error(str(error))
    artificial_data(study)
    election(study)
    encodings(study)
    if options.output:
        draw(study, options.output)


if __name__ == "__main__":
    main()
