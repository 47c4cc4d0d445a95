"""A result as the contents of a report."""

import re
from importlib.metadata import version
from typing import TYPE_CHECKING

from cardume.api.facts.labelling import title
from cardume.api.pages.result_charts import MOST_CLUSTERS, legend_of, spelled
from cardume.api.text import decisions
from cardume.api.text.clusters import overview
from cardume.api.text.summary import on_geography, on_units, trust_in
from cardume.report.contents import Card, Contents, Section, Table, Trait
from cardume.workflow.arithmetic.figures import counted, percent, spell
from cardume.workflow.model.portraits import DOUBTFUL, STABLE, Description
from cardume.workflow.search.codes import numbers, parent_of

if TYPE_CHECKING:
    from cardume.api.results.result import Result

MOST_PARTS = 600
"""In the table of tiers."""
ADVICE = re.compile(r"[.:] ([^.:]* )?(-k\b|--[a-z])((?!\. ).)*$")
"""A last sentence or clause that names an option."""


def contents_of(result: Result) -> Contents:
    data, figures = result._data, result.charts.figures
    how = overview(data.source.name, result._labelling.model)
    geography = on_geography(result) if result.k > 1 else []
    on_search = [f"The clusters' sum of squares is {result.inertia:,.7g}. {trust_in(result)}"]
    notes = result._notes + (decisions.on_match(result.match) if result.match else [])
    is_timed = result._examination.plan.search.time_limit is not None
    sections = [
        _groups(result),
        Section("map", "Map", geography, figures=figures("map")),
        Section("profiles", "Profiles", figures=figures("profiles", "all-profiles")),
        _tiers(result),
        Section("scatter", "Two dimensions", figures=figures("scatter")),
        Section("k", "How many groups", figures=figures("k")),
        Section("search", "The search", on_search, figures=figures("progress")),
        Section(
            "som", "Self-organizing map", on_units(result), figures=figures("u-matrix", "planes")
        ),
        Section("notes", "Notes on the input", points=for_reader(notes)),
        reproduction(how, result.command, result.interrupted or is_timed),
    ]
    facts = [("Rows", f"{result._labelling.model.rows:,}"), ("Columns", f"{len(result.columns):,}")]
    if result.k > 1:
        facts.append(("Variance explained", percent(result.variance_explained)))
        if result.neighbor_agreement is not None:
            facts.append(("Neighbors in the same cluster", percent(result.neighbor_agreement)))
    return Contents(
        subject=f"Cluster analysis of {data.source.name}",
        title=_title(result),
        verdict=result.verdict,
        headline=for_reader(result._headline()) + [trust_in(result)] * result.interrupted,
        facts=facts,
        legend=legend_of(result),
        sections=[each for each in sections if not each.is_empty],
    )


def for_reader(texts: list[str]) -> list[str]:
    """Leave out advice on what to type, which is for whoever ran the command."""
    return [ADVICE.sub(".", each) for each in texts]


def reproduction(how: str, command: str, may_differ: bool = False) -> Section:
    text = f"Made with Cardume {version('cardume')}. To repeat it from the same input:"
    caveat = ["This search ended by the clock or by hand, so a repeat may differ."] * may_differ
    return Section("reproduce", "How to reproduce", [how, *caveat, text], code=command)


def _title(result: Result) -> str:
    if result._examination.is_arbitrary:
        return "No groups were found"
    if result.method == "regions":
        return counted(result.k, "connected region")
    choice = result.choice
    # The verdict is on the data. It describes these clusters only at the recommended k.
    if not choice or choice.k != result.k or choice.warnings or result._examination.plan.is_spatial:
        return counted(result.k, "cluster")
    if choice.verdict == "overlapping":
        return f"{counted(result.k, 'cluster')}, with no clear gaps"
    return counted(result.k, "group")


def _groups(result: Result) -> Section:
    if result.k == 1:
        top = result._profiles[0]
        rows = [
            [
                name,
                spelled(result, at)[-1],
                spell(top.deviations[at : at + 1], top.deviations[at])[0],
            ]
            for at, name in enumerate(result.columns[:MOST_PARTS])
        ]
        table = Table(["Column", "Mean", "Standard deviation"], rows, numeric=[1, 2])
        return Section("groups", "The data as a whole", table=table)
    legend, texts = legend_of(result), []
    cards = [
        _card(result, at, each, legend[each.number][0])
        for at, each in enumerate(result.descriptions[:MOST_CLUSTERS])
    ]
    if result._examination.is_arbitrary:
        texts.append(
            f"What follows describes {result.k:,} slices of the data. Any cloud of rows can be cut "
            "into parts that differ like these, so the differences are no evidence of groups."
        )
    if reason := result._examination.stability[1]:
        texts.append(f"Stability was not measured: {reason}.")
    if len(cards) < result.k:
        texts.append(f"These are the first {len(cards)}; profiles.csv has all {result.k:,}.")
    heading = "An arbitrary split" if result._examination.is_arbitrary else "The clusters"
    return Section("groups", heading, texts, cards)


def _card(result: Result, at: int, cluster: Description, name: str) -> Card:
    traits = [
        Trait(column, *figures, float(cluster.departures[result.columns.index(column)]))
        for column, figures in zip(cluster.distinctive, cluster.figures, strict=True)
    ]
    facts = [(f"Total {key}", f"{each[at]:,.10g}") for key, each in result._totals[0].items()]
    facts.append(("Typical", ", ".join(each[:60] for each in cluster.typical_names)))
    is_arbitrary, unmeasured = result._examination.is_arbitrary, result._examination.stability[1]
    noun = "Slice" if is_arbitrary else "Region" if result.method == "regions" else "Cluster"
    # Even an arbitrary cut can fall in the same place each time.
    if (stability := cluster.stability) is not None and not is_arbitrary:
        word = "stable" if stability >= STABLE else "unstable, so do not rely on it"
        word = "its edges shift" if DOUBTFUL <= stability < STABLE else word
        facts.append(("Stability", f"{stability:.2f} of 1: {word}"))
    elif stability is None and not (is_arbitrary or unmeasured):
        facts.append(("Stability", "too few rows to measure"))
    # The figures are in the table under it.
    portrait = f"It has {cluster.gist}." if cluster.gist else "It is close to the average."
    size = f"{counted(cluster.size, 'row')} · {percent(cluster.share)}"
    return Card(
        cluster.number, name if cluster.name else f"{noun} {name}", size, portrait, traits, facts
    )


def _tiers(result: Result) -> Section:
    model, known = result._labelling.model, legend_of(result)
    if len(result._profiles) == 1:
        return Section("tiers", "Tiers")
    text = " ".join(decisions.tier_qualities(result._profiles))
    parts = sorted(model.clusters, key=lambda each: numbers(each.code))
    parts = [each for each in parts if numbers(each.code)[0] in known][:MOST_PARTS]
    if len(parts) < len(model.clusters):
        text += f" The first {len(parts)} are listed; profiles.csv has them all."
    rows = [
        [
            title(each),
            f"{each.size:,}",
            percent(each.size / model.rows),
            decisions.apart(each, model) if parent_of(each.code) else "",
        ]
        for each in parts
    ]
    paths = [numbers(each.code) for each in parts]
    header = ["Cluster", "Rows", "Share", "Compared with its parent"]
    table = Table(header, rows, [1, 2], [p[0] for p in paths], [len(p) - 1 for p in paths])
    return Section("tiers", "Tiers", [text], table=table)
