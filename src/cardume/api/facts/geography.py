"""What geography did to a result."""

from dataclasses import dataclass, field
from typing import Any

from cardume.geo.islands import Link
from cardume.workflow.arithmetic.arrays import Labels
from cardume.workflow.options.groups import RunOptions
from cardume.workflow.prepare.rows import Prepared
from cardume.workflow.search.running import Baseline, agreement, find_baseline


@dataclass(frozen=True)
class Geography:
    agreement: float | None = None
    baseline: Baseline | None = None
    links: list[Link] = field(default_factory=list)
    """Between rows of the whole table."""


def measure(data: Prepared, estimator: Any, labels: Labels, run: RunOptions) -> Geography:
    """Weigh a result that had geography in its objective."""
    k = int(labels.max()) + 1
    baseline = None if estimator.interrupted_ else find_baseline(data, k, run)
    links = [
        Link(int(data.kept[row]), int(data.kept[other]), distance)
        for row, other, distance in getattr(estimator, "links_", [])
    ]
    return Geography(agreement(labels, data), baseline, links)
