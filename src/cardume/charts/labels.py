"""Labels made ready for drawing: which rows to show, and which clusters share a color."""

import numpy as np

from cardume.metrics import confusion
from cardume.workflow.arithmetic.arrays import Indices, groups


def sample(labels: Indices, limit: int) -> Indices:
    """Draw rows at random, with a few of every cluster, in an order that buries no cluster."""
    shuffled = np.random.default_rng(0).permutation(len(labels))
    is_sure = np.zeros(len(labels), dtype=bool)
    for members in groups(labels[shuffled]).values():
        is_sure[members[:10]] = True
    return shuffled[np.argsort(~is_sure, kind="stable")[:limit][::-1]]


def matched(labels: Indices, model: Indices) -> Indices:
    """Renumber clusters after those of another partition that they overlap most."""
    in_both = (labels > 0) & (model > 0)
    if not in_both.any():
        return labels
    table = confusion(model[in_both], labels[in_both])
    numbers = {0: 0} | dict(zip(table.clusters, table.classes[table.matched], strict=False))
    clusters, positions = np.unique(labels, return_inverse=True)
    spare = iter(range(model.max() + 1, model.max() + 1 + len(clusters)))
    renumbered = [numbers[each] if each in numbers else next(spare) for each in clusters]
    return np.array(renumbered)[positions]
