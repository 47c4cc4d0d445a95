"""From the tests to a verdict and one number of clusters."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
lazy from sklearn.metrics import adjusted_rand_score
lazy from sklearn.metrics.cluster import contingency_matrix

from cardume.diagnostics import references
from cardume.diagnostics.curves import Curve, trace
from cardume.diagnostics.overlap import has_overlap, is_field_of_groups
from cardume.diagnostics.references import Gap, measure_gap
from cardume.diagnostics.shapes import Models, Shapes
from cardume.diagnostics.specimen import Specimen
from cardume.diagnostics.stability import stabilities
from cardume.diagnostics.valleys import find_valleys

Verdict = Literal["separated", "overlapping", "none"]

_LOOK_PAST = 2  # Further values of k, to tell a peak of the gap from a slope.
_STEEP = 0.3  # A further rise of the gap that calls for a larger k_max.
_FIELD = "structure shows only with more clusters than that"
_NOTHING = "no split fits clearly better than it would on similar data without groups"
STABLE = 0.85
_AGREEING = 0.9  # An adjusted Rand index.
_NESTED = 0.93  # The share of rows in their cluster's main group.
_LOPSIDED, _VERY_LOPSIDED = 1.75, 4.0


@dataclass(frozen=True)
class Findings:
    k: int
    reason: str
    runner_up: int | None
    verdict: Verdict
    warnings: list[str]
    shapes: Shapes | None
    """Set where k-means would split these groups wrongly."""
    may_be_more: bool
    curve: Curve
    gap: Gap
    stability: np.ndarray
    """For each k, that of its least stable cluster."""


def examine(specimen: Specimen, most: int, rng: np.random.Generator, threads: int) -> Findings:
    """Run every test for up to `most` clusters."""
    plain, jittered = specimen.plain, specimen.jittered
    curve = trace(plain, min(most + _LOOK_PAST, len(plain) - 1), rng, children=24)
    gap = measure_gap(plain, curve.inertias, references.box, rng, threads)
    stability = np.array(
        [each.min() for each in stabilities(plain, curve.labels[:most], rng, threads)]
    )
    valleys = find_valleys(jittered, curve.labels[:most], rng)
    apart = valleys.most_apart()
    k, reason, runner_up = _by_scores(gap, stability, apart)

    models = Models(jittered, rng)
    shapes = models.shapes(
        [curve.labels[each - 1] for each in {k, int(gap.sizes.argmax()) + 1}], apart
    )
    verdict: Verdict = "separated"
    warnings: list[str] = []
    better, is_field = None, False
    if shapes and apart <= shapes.n_groups <= most:
        warnings, is_missed = _judge(shapes, plain, curve, k)
        if warnings:
            reason = f"a mixture of Gaussians finds {shapes.n_groups} groups with gaps between them"
            k, runner_up = shapes.n_groups, k if k != shapes.n_groups else None
            better = shapes if is_missed else None
    elif not shapes and not valleys.is_any_lasting():
        verdict = "overlapping"
        if not has_overlap(specimen, models, curve.labels[1 : max(k, 3)], most, rng, threads):
            is_field, runner_up = is_field_of_groups(jittered, most, rng, threads), None
            verdict, k, reason = (verdict, most, _FIELD) if is_field else ("none", 1, _NOTHING)
    is_rising = (
        verdict == "separated" and not warnings and gap.sizes[-1] - gap.sizes[k - 1] > _STEEP
    )
    if is_rising and gap.sizes[-1] - gap.sizes[most - 1] > _STEEP / 2:
        k, runner_up, reason = most, None, "the gap statistic is still rising there"
    more = bool(is_rising or is_field)
    return Findings(k, reason, runner_up, verdict, warnings, better, more, curve, gap, stability)


def _judge(shapes: Shapes, table: np.ndarray, curve: Curve, k: int) -> tuple[list[str], bool]:
    """Name the shapes that mislead k-means, and say whether it would split these groups wrongly."""
    groups, chosen = shapes.place(table), curve.labels[k - 1]
    is_missed = adjusted_rand_score(groups, curve.labels[shapes.n_groups - 1]) < _AGREEING
    # Clusters may rightly subdivide the groups, if the mixture needed as many components.
    is_nested = contingency_matrix(groups, chosen).max(axis=0).sum() > _NESTED * len(table)
    if is_nested and shapes.n_groups < k <= len(shapes.groups) and shapes.stretch < _VERY_LOPSIDED:
        return [], False
    if k == shapes.n_groups and not is_missed:
        return [], False
    is_sliced = k >= 2 * len(shapes.groups)  # The scores would cut up every single Gaussian.
    limit = _LOPSIDED if is_missed or is_sliced else _VERY_LOPSIDED
    ratios = {"stretched": shapes.stretch, "uneven": shapes.unevenness}
    names = [name for name, ratio in ratios.items() if ratio > limit]
    is_curved = is_missed and len(shapes.groups) >= 2 * shapes.n_groups
    return names or ["stretched"] * is_curved, is_missed


def _by_scores(gap: Gap, stability: np.ndarray, apart: int) -> tuple[int, str, int | None]:
    """Take the peak of the gap, or if it keeps rising, the best k whose clusters are stable."""
    sizes, errors = gap
    ks = np.arange(2, len(stability) + 1)
    peak = int(sizes[1:].argmax()) + 2
    if peak <= len(stability) and sizes[peak - 1] > sizes[-1] + errors[-1]:
        reason = "the gap statistic peaks there"
    elif (stability[1:] >= STABLE).any():
        ks = ks[stability[1:] >= STABLE]
        reason = (
            "it has the highest gap statistic among those whose clusters all survive resampling"
        )
    else:
        sizes, errors = stability, np.full(len(stability), 0.05)
        reason = "its weakest cluster best survives resampling, though no k is very stable"
    best, *others = ks[np.argsort(-sizes[ks - 1], kind="stable")].tolist()
    if apart > best:
        return apart, "that many clusters all have clear gaps between them", best
    is_close = others and sizes[others[0] - 1] > sizes[best - 1] - errors[best - 1]
    return best, reason, others[0] if is_close else None
