"""Words for what a fit decided on the way, for its tiers, and for how it matches an earlier one."""

import re

import numpy as np

from cardume.api.facts.labelling import title
from cardume.api.text.clusters import MAX_TABLE_LINES
from cardume.io.text import paragraphs
from cardume.workflow.arithmetic.figures import counted, listing, percent
from cardume.workflow.arithmetic.profiles import Profiles
from cardume.workflow.model.classification import Classification, Cluster
from cardume.workflow.model.matching import Match
from cardume.workflow.prepare.rows import Prepared
from cardume.workflow.prepare.transform import Preparation
from cardume.workflow.search.codes import numbers, parent_of
from cardume.workflow.search.tiers import Plan, Tier


def on_search(data: Prepared, plan: Plan, tiers: list[Tier], n_partial: int) -> list[str]:
    notes, found, is_regions = [], len(tiers[0].codes), plan.search.method == "regions"
    if plan.k is None and is_regions:
        notes.append(f"With no -k, the search made as many regions as --min-size allows: {found}.")
    elif plan.k is None:
        units = np.prod(plan.estimator.shape)
        notes.append(f"A cluster is a unit of the map; {found:,} of its {units:,} have rows.")
    elif found < plan.k:
        notes.append(f"Only {found} of the {plan.k} clusters have any rows.")
    if plan.regions.has_limits and not is_regions:
        notes.append("Sizes are limited, so some rows may not be in their nearest cluster.")
    if small := [tiers[depth].codes[tiers[depth].labels[row]] for depth, row in plan.too_small]:
        notes.append(f"Too small for as many parts as --tiers asks: {listing(small)}.")
    codes = (code for tier in tiers[2:3] for code in tier.codes)
    if risky := next((code for code in codes if re.fullmatch(r"\d+e\d+", code)), None):
        notes.append(f"Excel reads a code such as {risky} in CSV as a number: use --format xlsx.")
    if n_partial:
        notes.append(
            f"Blanks in {counted(n_partial, 'row')}: placed by their other values"
            f"{' and their neighbors' * is_regions}, and marked in the column "
            f"{data.source.unused_name('has_blanks')}. Centers and sums use known values only."
        )
    return notes


def on_preparation(old: Preparation, new: Preparation) -> list[str]:
    """It is easy to think that --like repeats the earlier fit's options."""
    then, now = (list(dict.fromkeys(f.column for f in each.features)) for each in (old, new))
    changes = [f"its columns were {old.describe()}"] * (old.describe() != new.describe())
    for words, these, those in ("it also used", then, now), ("it did not use", now, then):
        folded = {name.casefold() for name in those}
        if others := [name for name in these if name.casefold() not in folded]:
            changes.append(f"{words} {listing(others, 8)}")
    text = f"--like does not repeat the earlier fit's options: {'; '.join(changes)}."
    return [text] * bool(changes)


def on_match(match: Match) -> list[str]:
    text = f"Clusters that keep their number from the earlier model: {len(match.kept):,}"
    text += f"; new: {listing(match.new)}" * bool(match.new)
    text += f"; gone: {listing(match.gone)}" * bool(match.gone)
    if match.agreement is not None:
        each = [f"{code}: {percent(share)}" for code, share in match.shares.items()]
        detail = f"It gives {percent(match.agreement)} of these rows the same number"
    else:
        each = [f"{code}: {moved:.2f}" for code, moved in match.shares.items()]
        detail = "They were matched by their centers, which moved this many standard deviations"
    return [f"{text}. {detail} ({listing(each)})." if each else f"{text}."]


def tier_qualities(profiles: list[Profiles]) -> list[str]:
    return [
        f"Tier {depth} has {counted(len(each.sizes), 'cluster')}, which explain "
        f"{percent(each.variance_explained)} of the variance."
        for depth, each in enumerate(profiles, 1)
    ]


def on_tiers(model: Classification, profiles: list[Profiles], width: int) -> str:
    """Each tier's quality, and a line for each part."""
    texts = tier_qualities(profiles)[1:]
    parts = sorted(model.clusters[len(model.tier(0)) :], key=lambda each: numbers(each.code))
    if len(parts) <= MAX_TABLE_LINES:
        texts.append("Their sizes, and the columns that most set them apart from their parents:")
        texts += [
            f"{title(each)}: {counted(each.size, 'row')}; {apart(each, model)}" for each in parts
        ]
    return paragraphs(texts, width)


def apart(cluster: Cluster, model: Classification) -> str:
    """What sets a cluster apart from its parent."""
    parent, size = model.clusters[model.positions[parent_of(cluster.code)]], cluster.size
    if size == parent.size:
        return f"all of {parent.code}"
    own, above = (np.array(list(each.center.values()), np.float64) for each in (cluster, parent))
    gaps = np.nan_to_num((own - above) / [norm.deviation or np.inf for norm in model.norms])
    chosen = [at for at in np.argsort(-abs(gaps), kind="stable")[:3] if abs(gaps[at]) >= 0.1]
    words = ", ".join(f"{'high' if gaps[c] > 0 else 'low'} {model.norms[c].column}" for c in chosen)
    return words or f"much like {parent.code}"
