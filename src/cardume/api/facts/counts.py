"""What an assignment's summary says of its rows, in a form that adds up over batches."""

from typing import NamedTuple

import numpy as np

from cardume.api.facts.labelling import Labelling
from cardume.workflow.arithmetic.arrays import Indices
from cardume.workflow.arithmetic.figures import spell
from cardume.workflow.model.new_rows import Findings

FARTHEST = 3


class Counts(NamedTuple):
    rows: int
    partial: int
    """The rows that were placed despite blanks."""
    sizes: Indices
    """For each cluster of the top tier."""
    unusual: Indices
    """For no cluster, and then for each."""
    farthest: list[tuple[float, str]]
    """Of the unusual rows: minus the distance, and some words."""

    def merged(self, other: Counts) -> Counts:
        farthest = sorted(self.farthest + other.farthest, key=lambda each: each[0])[:FARTHEST]
        return Counts(
            self.rows + other.rows,
            self.partial + other.partial,
            self.sizes + other.sizes,
            self.unusual + other.unusual,
            farthest,
        )


def counts_of(labelling: Labelling, found: Findings) -> Counts:
    owners, bins = labelling.clusters[0] + 1, len(labelling.model.tier(0)) + 1
    rows = np.flatnonzero(found.unusual)
    nearness = np.nan_to_num(-found.placed.distances[rows], nan=np.inf)
    order = np.argsort(nearness, kind="stable")[:FARTHEST]
    return Counts(
        len(owners),
        int(found.has_blanks.sum()),
        np.bincount(owners, minlength=bins)[1:],
        np.bincount(owners[rows], minlength=bins),
        [(nearness[at], _oddity(labelling, found, int(rows[at]))) for at in order],
    )


def _oddity(labelling: Labelling, found: Findings, row: int) -> str:
    """The row, and the column in which it is farthest from its cluster."""
    model, source = labelling.model, labelling.source
    cluster = model.clusters[labelling.clusters[-1][row]]
    values = np.array(found.values.row(row), np.float64)
    center = np.array(list(cluster.center.values()), np.float64)
    deviations = np.array([norm.deviation or 1e-100 for norm in model.norms])
    gaps = np.nan_to_num(abs(values - center) / deviations)
    if gaps[at := int(gaps.argmax())] < 2:
        return source.describe_row(row)
    own, usual = spell(np.array([values[at], center[at]]), deviations[at])
    return (
        f"{source.describe_row(row)} has {model.norms[at].column} {own} "
        f"against {usual} in cluster {cluster.code}"
    )
