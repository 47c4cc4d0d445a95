"""From the tests to a verdict and one number of clusters."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.cluster import contingency_matrix

from cardume.diagnostics import references
from cardume.diagnostics.curves import Curve, fine_inertia, trace
from cardume.diagnostics.references import Gap, measure_gap
from cardume.diagnostics.shapes import Models, Shapes
from cardume.diagnostics.specimen import Specimen
from cardume.diagnostics.stability import stabilities
from cardume.diagnostics.valleys import find_valleys, is_plainly_apart

Verdict = Literal["separated", "overlapping", "none"]

_LOOK_PAST = 2  # Further values of k, to tell a peak of the gap from a slope.
_SURE_VALLEY = 2.6
_SURE_GAP, _LEAST_GAP = 4.0, 0.02
_STEEP = 0.3  # A further rise of the gap that calls for a larger k_max.
_TAIL, _WILD = 1.6, 4.0  # Times the distance within which 95% of the rows lie.
_AMPLE = 200  # Rows.
_ROWS_PER_FINE_GROUP, _MOST_FIELD_COLUMNS = 30, 4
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
    valleys = find_valleys(jittered, most, rng)
    for count, labels in enumerate(curve.labels[:most]):
        if is_plainly_apart(jittered, labels):
            valleys.some[count] = valleys.every[count] = np.inf
    apart = int(np.flatnonzero(valleys.every > _SURE_VALLEY).max(initial=0)) + 1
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
    elif not shapes and not _has_lasting_valley(valleys.some):
        # A lone far row is no group, though a center on it beats every reference.
        verdict, tame = "overlapping", _within(plain, _WILD)
        # Round groups would also tile a lattice of counts, or set a few far rows apart.
        is_smooth = len(tame) == len(plain) >= _AMPLE and np.array_equal(plain, jittered)
        is_round = is_smooth and models.favor_round_groups(curve.labels[1 : max(k, 3)])
        # The table gets no more effort than its references do.
        is_found = is_round or _beats_references(
            tame, trace(tame, most, rng).inertias, rng, threads
        )
        if is_field := not is_found and _has_fine_groups(jittered, most, rng, threads):
            k, runner_up, reason = most, None, "structure shows only with more clusters than that"
        elif not is_found:
            verdict, k, runner_up = "none", 1, None
            reason = "no split fits clearly better than it would on like data without groups"
    rise = gap.sizes[-1] - gap.sizes[k - 1]
    may_be_more = verdict == "separated" and not warnings and rise > _STEEP
    if may_be_more and gap.sizes[-1] - gap.sizes[most - 1] > _STEEP / 2:
        k, runner_up, reason = most, None, "that is the most that were tried"
    return Findings(
        k,
        reason,
        runner_up,
        verdict,
        warnings,
        better,
        bool(may_be_more or is_field),
        curve,
        gap,
        stability,
    )


def _has_lasting_valley(scores: np.ndarray) -> bool:
    """A true gap still shows with more centers. The hollow of a curved cloud does not."""
    later = np.maximum(
        np.r_[scores[2:], np.inf, np.inf], np.r_[scores[3:], [np.inf] * 3][: len(scores)]
    )
    return bool(
        np.isinf(scores).any() or ((scores > _SURE_VALLEY) & (later > _SURE_VALLEY / 2)).any()
    )


def _within(table: np.ndarray, reach: float) -> np.ndarray:
    radii = np.linalg.norm(table - np.median(table, axis=0), axis=1)
    return table[radii <= (reach * np.quantile(radii, 0.95) or np.inf)]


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
    limit = _LOPSIDED if is_missed else _VERY_LOPSIDED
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


def _beats_references(
    table: np.ndarray,
    inertias: np.ndarray,
    rng: np.random.Generator,
    threads: int,
    count: int | None = None,
) -> bool:
    """Whether some k fits better than on uniform data, and than on the columns' own values."""
    is_ahead = np.ones(len(inertias), bool)
    for reference in references.smooth_copula if count else references.copula, references.flat:
        if is_ahead.any():
            sizes, errors = measure_gap(table, inertias, reference, rng, threads, count)
            is_ahead &= sizes > np.maximum(_SURE_GAP * errors, _LEAST_GAP * (3 if count else 1))
    return bool(is_ahead.any())


def _has_fine_groups(table: np.ndarray, most: int, rng: np.random.Generator, threads: int) -> bool:
    """A field of many groups looks even to a few centers, so try many."""
    count = len(table) // _ROWS_PER_FINE_GROUP
    has_tails = len(_within(table, _TAIL)) < len(table)  # Smoothing would blunt them.
    if count < 2 * most or table.shape[1] > _MOST_FIELD_COLUMNS or has_tails:
        return False
    return _beats_references(table, fine_inertia(table, count, rng), rng, threads, count)
