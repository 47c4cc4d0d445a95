"""Draw up what is kept of a fit."""

import numpy as np

from cardume.charts.palette import color
from cardume.workflow.arithmetic.profiles import Profiles
from cardume.workflow.columns.norms import norm_of
from cardume.workflow.columns.roles import Role
from cardume.workflow.model.classification import Classification, Cluster, Rule
from cardume.workflow.model.matching import mean_places
from cardume.workflow.prepare.rows import Prepared
from cardume.workflow.search.codes import numbers
from cardume.workflow.search.tiers import Plan, Tier


def classify(
    data: Prepared,
    plan: Plan,
    tiers: list[Tier],
    profiles: list[Profiles],
    old: Classification | None,
) -> Classification:
    """Clusters that have the code of one in the `old` model get its name and color."""
    places = data.places if plan.is_spatial else None
    if places is not None and places.is_missing.any():  # Neighbors came from the user's graph.
        places = None
    points = None if places is None else places.points()
    clusters = []
    for tier, profile in zip(tiers, profiles, strict=True):
        middles = None if points is None else mean_places(points, tier.labels)
        for at, code in enumerate(tier.codes):
            center = [None if np.isnan(each) else each for each in profile.centers[at].tolist()]
            cluster = Cluster(
                code=code,
                name=None,
                color=color(numbers(code)[0]),
                size=int(profile.sizes[at]),
                center=dict(zip(profile.columns, center, strict=True)),
                place=None if middles is None else middles[at].tolist(),
            )
            if old and code in old.positions:
                earlier = old.clusters[old.positions[code]]
                cluster = cluster._replace(name=earlier.name, color=earlier.color)
            clusters.append(cluster)
    location = data.source.location
    model = Classification(
        method=plan.search.method,
        rule=_rule(plan),
        tiers=plan.counts or [len(tiers[0].codes)],
        clusters=clusters,
        preparation=data.preparation,
        splits=[split for tier in tiers for split in tier.splits],
        norms=[norm_of(column) for column in data.values],
        ids=[name for name, role in data.source.roles.items() if role is Role.ID],
        coordinates=list(location.roles)
        if location.is_from_cells and len(location.roles) == 2
        else None,
        crs=places.crs.to_wkt() if places is not None and places.crs else None,
    )
    return model.with_reach(model.place(data.rows, points)) if model.splits else model


def _rule(plan: Plan) -> Rule:
    if plan.search.method == "regions":
        return "regions"
    if plan.search.method == "paper-ga":
        return "spatial" if plan.search.fitness == "spatial" else "free-labels"
    return "size-limits" if plan.regions.has_limits else "nearest"
