"""A result in words: its summary, and how far to trust it."""

from typing import TYPE_CHECKING

from cardume.api.facts.labelling import title
from cardume.api.text import decisions
from cardume.api.text.clusters import (
    CUT_SHORT,
    caveat,
    centers,
    overview,
    portraits,
    quality,
    trust,
)
from cardume.api.text.geography import describe
from cardume.io.text import paragraphs
from cardume.workflow.arithmetic.figures import percent

if TYPE_CHECKING:
    from cardume.api.results.result import Result


def summary_of(result: Result, width: int) -> str:
    model, top = result._labelling.model, result._profiles[0]
    closing = [quality(top), *on_units(result), *on_geography(result), trust_in(result)]
    if result.k == 1 and result._examination.plan.chooses_k:
        closing = []  # There was nothing to search for.
    if result.match:
        closing += decisions.on_match(result.match)
    codes = [each.code for each in model.tier(0)]
    parts = [
        paragraphs([overview(result._data.source.name, model), *result.notes], width),
        centers(top, codes, result._totals[0], width),
    ]
    if names := [title(each) for each in model.tier(0) if each.name]:
        parts.insert(1, paragraphs([f"Names: {'; '.join(names)}"], width))
    if len(result._profiles) > 1:
        parts.append(decisions.on_tiers(model, result._profiles, width))
    if result.k > 1:
        parts.append(portraits(result.descriptions, result._examination.stability[1], width))
    parts = [paragraphs(result.headline, width), *parts, paragraphs(closing, width)]
    return "\n\n".join(filter(None, parts))


def on_units(result: Result) -> list[str]:
    """How well a self-organizing map fits."""
    if result.quantization_error is None or result.topographic_error is None:
        return []
    return [
        f"Quantization error: {result.quantization_error:.4g} (the mean distance from a row to its "
        f"unit). Topographic error: {percent(result.topographic_error)} (the rows whose two "
        "nearest units are not neighbors)."
    ]


def on_geography(result: Result) -> list[str]:
    is_regions = result.method == "regions"
    return describe(result._geography, result.variance_explained, result._data.source, is_regions)


def trust_in(result: Result) -> str:
    if result.interrupted:
        return CUT_SHORT
    if result.evidence is None:
        return caveat(result.method, result.fitness)
    if result._labelling.model.rule == "size-limits":
        return trust(result.evidence, "error within the limits on size")
    if result.without_geography:
        return trust(result.evidence, "error once geography is counted")
    return trust(result.evidence)
