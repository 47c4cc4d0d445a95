"""`cardume.choose_k`, and what it returns."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike
from scipy.spatial.distance import pdist, squareform
from threadpoolctl import threadpool_limits

from cardume.algorithms.lloyd import Step, lloyd
from cardume.algorithms.restarts import solution_for
from cardume.blocks.assignment import Assignment
from cardume.blocks.memory import Blocks
from cardume.diagnostics.curves import with_another
from cardume.diagnostics.findings import Findings, Verdict, examine
from cardume.diagnostics.shapes import Shapes
from cardume.diagnostics.specimen import Specimen, take_specimen
from cardume.estimators.kmeans import KMeans
from cardume.estimators.validation import check_count, check_generator, check_rows
from cardume.io.text import panels, paragraphs

FEWEST_ROWS = 10
MOST_K = 100
_FEW_ROWS = 50
_SILHOUETTE_ROWS = 1000
_PLACED_AT_ONCE = 2**16
_STEPS_ON_ALL_ROWS = 2

VERDICTS = {
    "separated": "The data has separated groups: rows thin out between at least some of them.",
    "overlapping": "The data has structure but no clear gaps: overlapping groups, or a continuum.",
    "none": "No groups were found in the data, so any split of it is arbitrary.",
}
WARNINGS = {
    "stretched": "The groups are stretched, and k-means tends to cut across long groups.",
    "uneven": "The groups differ widely in spread, and k-means tends to carve up wide groups.",
}


class TooFewRows(ValueError):
    """The table has too few distinct rows to be tested for groups."""


@dataclass(frozen=True, eq=False, repr=False)
class Choice:
    """How many groups a table has, and whether they are real.

    Attributes
    ----------
    k : int
        The recommended number of clusters; 1 if the verdict is "none".
    reason : str
    runner_up : int or None
        Another k that came close.
    verdict : {"separated", "overlapping", "none"}
    warnings : list of {"stretched", "uneven"}
    labels : int array of shape (n_samples,), or None
        Each row's group from 0, where their shapes make k-means split them wrongly.
    table : polars.DataFrame
        For each `k`: `inertia`, `calinski_harabasz`, `silhouette`, `gap`, `gap_error`, and the
        `stability` of the least stable cluster.
    rows_tested : int
    may_be_more : bool
        Whether the gap statistic suggests more groups than `k_max`.
    """

    k: int
    reason: str
    runner_up: int | None
    verdict: Verdict
    warnings: list[str]
    labels: np.ndarray | None
    table: pl.DataFrame
    rows_tested: int
    may_be_more: bool

    @property
    def finding(self) -> str:
        """The verdict in a sentence or two."""
        is_weak = self.verdict == "none" and self.rows_tested < _FEW_ROWS
        weak = f" But {self.rows_tested} rows are weak evidence: more might show groups."
        return VERDICTS[self.verdict] + weak * is_weak

    @property
    def advice(self) -> str:
        """The recommendation in a sentence or two."""
        close = f" The runner-up is {self.runner_up}." if self.runner_up else ""
        more = f" Only up to {len(self.table)} were tried, and a larger k may be better."
        return (
            f"The recommended k is {self.k}, because {self.reason}.{close}"
            + more * self.may_be_more
        )

    def summary(self, width: int = 80) -> str:
        texts = [self.finding, self.advice, *(WARNINGS[each] for each in self.warnings)]
        if self.labels is not None:
            texts.append("Labels that follow these shapes are in .labels.")
        rows = [["k", "Inertia", "Calinski-Harabasz", "Silhouette", "Gap", "Stability"]]
        for row in self.table.drop("gap_error").iter_rows():
            cells = zip(row, ["d", ".6g", ",.1f", ".3f", ".3f", ".2f"], strict=True)
            rows.append(["" if cell is None else format(cell, form) for cell, form in cells])
        return "\n".join([paragraphs(texts, width), "", *panels(rows, width)])

    def __repr__(self) -> str:
        return self.summary()


def choose_k(
    X: ArrayLike,
    k_max: int = 12,
    *,
    sample_weight: ArrayLike | None = None,
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> Choice:
    """Say how many groups there are, whether they are real, and whether k-means suits them.

    Parameters
    ----------
    X : array or data frame of shape (n_samples, n_features)
        Taken as it is, as the estimators take it, so scale columns of different units first.
    k_max : int, default=12
        At most 100, and lowered to a third of the distinct rows where they are few.
    sample_weight : array of shape (n_samples,), optional
        Counts in the inertia. The tests take each row with any weight once.
    random_state : int, Generator, RandomState or None, default=0
    n_jobs : int or None, default=None

    Examples
    --------
    >>> from cardume import datasets
    >>> choice = choose_k(datasets.stretched()[0])
    >>> choice.k, choice.verdict, choice.warnings
    (2, 'separated', ['stretched'])
    """
    if check_count("k_max", k_max, least=2) > MOST_K:
        raise ValueError(f"k_max is {k_max}; give at most {MOST_K}, or set k yourself.")
    blocks = check_rows(KMeans(n_jobs=n_jobs), X, sample_weight, is_fit=True)
    rng = check_generator(random_state)
    specimen = take_specimen(blocks, rng)
    if len(specimen.rows) < FEWEST_ROWS or not specimen.plain.any():
        raise TooFewRows(
            f"Choosing k takes at least {FEWEST_ROWS} rows, not all alike. Set k yourself."
        )
    distinct = len(np.unique(specimen.plain, axis=0))
    most = min(k_max, len(specimen.rows) // 3, distinct)
    with threadpool_limits(1, "blas"):  # The products are tiny, and its threads would only spin.
        found = examine(specimen, most, rng, blocks.threads)
        labels = found.shapes and _place(blocks, specimen, found.shapes)
        table = _tabulate(blocks, specimen, found, rng)
    return Choice(
        found.k,
        found.reason,
        found.runner_up,
        found.verdict,
        found.warnings,
        labels,
        table,
        len(specimen.rows),
        found.may_be_more,
    )


def _place(blocks: Blocks, specimen: Specimen, shapes: Shapes) -> Any:
    parts = np.array_split(blocks.table, blocks.length // _PLACED_AT_ONCE + 1)
    return np.concatenate([shapes.place(specimen.project(part)) for part in parts])


def _tabulate(
    blocks: Blocks, specimen: Specimen, found: Findings, rng: np.random.Generator
) -> pl.DataFrame:
    partitions = found.curve.labels[: len(found.stability)]
    ks, inertias = np.arange(1, len(partitions) + 1), _inertias(blocks, specimen, partitions, rng)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = (inertias[0] / inertias - 1) * (blocks.length - ks) / (ks - 1)
    distances = squareform(pdist(specimen.plain[:_SILHOUETTE_ROWS]))
    silhouettes = [_silhouette(distances, each[:_SILHOUETTE_ROWS]) for each in partitions]
    columns = {
        "k": ks,
        "inertia": inertias,
        "calinski_harabasz": ratios,
        "silhouette": silhouettes,
        "gap": found.gap.sizes[: len(ks)],
        "gap_error": found.gap.errors[: len(ks)],
        "stability": np.where(ks > 1, found.stability, np.nan),
    }
    return pl.DataFrame(columns).fill_nan(None)


def _silhouette(distances: np.ndarray, labels: np.ndarray) -> float:
    """As scikit-learn's, which takes a Python call for each row."""
    members = labels[:, None] == np.unique(labels)
    if members.shape[1] == 1:
        return np.nan
    sums, sizes = distances @ members, members.sum(axis=0)
    with np.errstate(invalid="ignore"):  # A row that is alone in its cluster scores 0.
        own = sums[members] / (members @ sizes - 1)
        other = np.where(members, np.inf, sums / sizes).min(axis=1)
        return float(np.nan_to_num((other - own) / np.maximum(own, other)).mean())


def _inertias(
    blocks: Blocks, specimen: Specimen, partitions: list[np.ndarray], rng: np.random.Generator
) -> np.ndarray:
    """Carry the specimen's partitions to all rows. Should one be no better, grow the last."""
    sample, ends = Blocks(blocks.take(specimen.rows)), list[Step]()
    for count, labels in enumerate(partitions, 1):
        assignment = Assignment(blocks, count, blocks.threads)
        start = solution_for(sample, labels, count).centers
        *_, end = lloyd(assignment, start, _STEPS_ON_ALL_ROWS)
        if ends and end.inertia > ends[-1].inertia:
            start = with_another(blocks, ends[-1].centers, rng)
            *_, end = lloyd(assignment, start, _STEPS_ON_ALL_ROWS)
        ends.append(end)
    return np.array([end.inertia for end in ends])
