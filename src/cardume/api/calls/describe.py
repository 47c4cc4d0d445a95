"""From the tiers that a search found to the result that the user gets."""

from functools import partial

import numpy as np

from cardume.api.facts.classifying import classify
from cardume.api.facts.examination import Examination, Tests
from cardume.api.facts.geography import Geography, measure
from cardume.api.facts.labelling import Labelling
from cardume.api.facts.stream import Stream, clarity_column
from cardume.api.results.result import Result
from cardume.api.text import decisions
from cardume.workflow.columns.roles import Role
from cardume.workflow.judge.cautions import cautions
from cardume.workflow.large.passes import Outcome
from cardume.workflow.model.classification import Classification
from cardume.workflow.model.matching import matched
from cardume.workflow.model.naming import Naming, usable
from cardume.workflow.search.running import agreement, row_sizes
from cardume.workflow.search.tiers import Plan, Tier


def described(
    tests: Tests,
    plan: Plan,
    tiers: list[Tier],
    old: Classification | None,
    names: Naming,
    has_neighbors: bool,
    typed: str,
    whole: Outcome | None,
) -> Result:
    """With the `whole` of a file, the rest is of its sample."""
    data = tests.data
    tiers, match = matched(tiers, data, old) if old else (tiers, None)
    whole = whole and whole.renumbered(tiers[0])
    n_partial = whole.n_partial if whole else int(data.has_blanks.sum())
    profiles = [whole.profiles] if whole else [data.profile(tier.labels) for tier in tiers]
    model = classify(data, plan, tiers, profiles, old)
    names, unused = usable(names, list(model.positions))
    model = model.named(names)
    positions = [
        data.for_every_row(tier.labels + model.positions[tier.codes[0]] + 1) - 1 for tier in tiers
    ]
    labelling = Labelling(
        data.source, model, positions, data.for_every_row(data.has_blanks), n_partial > 0
    )

    top, estimator, sizes = tiers[0].labels, plan.estimator, row_sizes(data)
    if plan.is_spatial:
        geography = measure(data, estimator, top, plan.run)
    else:
        geography = Geography(agreement(top, data) if has_neighbors else None)
    notes = (
        data.notes
        + decisions.on_search(data, plan, tiers, n_partial)
        + cautions(data, top, plan.search.method == "regions")
    )
    if old:
        notes += decisions.on_preparation(old.preparation, data.preparation)
    return Result(
        method=plan.search.method,
        fitness=plan.search.fitness,
        interrupted=plan.is_interrupted,
        evidence=getattr(estimator, "evidence_", None),
        quantization_error=getattr(estimator, "quantization_error_", None),
        topographic_error=getattr(estimator, "topographic_error_", None),
        match=match,
        _tests=tests,
        _notes=notes + unused + labelling.notes,
        command=typed,
        _examination=Examination(data, plan, tiers, tests),
        _labelling=labelling,
        _profiles=profiles,
        _totals=[
            {} if sizes is None else {data.named[Role.SIZE]: np.bincount(tier.labels, sizes)}
            for tier in tiers
        ],
        _geography=geography,
        _stream=whole and Stream(whole.size, whole.batches, partial(clarity_column, whole.centers)),
    )
