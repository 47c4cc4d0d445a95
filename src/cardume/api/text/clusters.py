"""A result in plain words and one table."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cardume.io.text import panels, paragraphs, shorten
from cardume.workflow.arithmetic.arrays import Floats
from cardume.workflow.arithmetic.figures import counted, listing, percent, spell
from cardume.workflow.arithmetic.profiles import Profiles
from cardume.workflow.model.classification import Classification
from cardume.workflow.model.portraits import DOUBTFUL, Description

METHODS = {
    "genetic": "a genetic search",
    "kmeans": "k-means",
    "som": "a self-organizing map",
    "paper-ga": "Painho and Bação's genetic algorithm",
    "regions": "a search for connected regions",
}
CRITERIA = {
    "absolute": "the absolute error",
    "determinant": "the determinant criterion",
    "spatial": "a mix of squared error and split neighbors",
}
CUT_SHORT = (
    "The search was cut short by Ctrl-C. This is the best result it had so far, "
    "and a full search may find a better one."
)
MAX_TABLE_LINES = 220
MOST_PORTRAITS, MOST_LISTED, FIRST_FEW = 8, 40, 20


def overview(source: str | None, model: Classification) -> str:
    rows = counted(model.rows, "row") + (f" of {source}" if source else "")
    return (
        f"{counted(len(model.tier(0)), 'cluster')} in {rows}, found by "
        f"{METHODS.get(model.method, model.method)} on {counted(len(model.norms), 'column')}, "
        f"{model.preparation.describe()}."
    )


def quality(profiles: Profiles) -> str:
    return (
        f"Sum of squares: {profiles.inertia:.10g}. "
        f"Variance explained: {percent(profiles.variance_explained)}."
    )


def caveat(method: str, fitness: Any) -> str:
    """Say what a method that brings no evidence does not promise."""
    if method == "kmeans":
        return "K-means stops at a local optimum; the genetic method may find a better one."
    if method == "som":
        return (
            "This is one map, and a map does not search for the lowest sum of squares; "
            "the genetic method may find a lower one."
        )
    if fitness in (None, "sse"):
        return "This is one run, with no local search; the genetic method may find a better result."
    criterion = "your fitness function" if callable(fitness) else CRITERIA[fitness]
    return (
        f"This is one run, which sought to minimize {criterion}, not the sum of squares. "
        "Another seed or more generations may do better."
    )


def trust(evidence: Any, objective: str = "sum of squares") -> str:
    """Say how likely it is that a lower value of the objective exists."""
    if evidence.proven:
        return f"This is the proven optimum: no grouping has a lower {objective}."
    searches, reached = evidence.searches, evidence.reached
    where = " on a sample of the rows" if evidence.sampled else ""
    if searches <= 1:
        return f"This comes from one search{where}, so a better result may exist."
    ran = f"{searches} independent searches{where}"
    if reached == searches:
        every = f"Both independent searches{where}" if searches == 2 else f"All {ran}"
        return f"{every} ended at this result: good evidence, not proof, that none is better."
    if reached:
        text = f"{reached} of {ran} ended at this result."
    else:
        text = f"This result came from combining {ran}, and is better than any of them."
    if evidence.runner_up_gap is not None:
        text += f" The next best was {percent(evidence.runner_up_gap)} worse"
        if evidence.disagreement is not None:
            share = percent(evidence.disagreement)
            text += f", and the others typically placed {share} of the rows differently"
        text += "."
    return text + (" More effort or time may find a better one." if reached < 2 else "")


def portraits(clusters: list[Description], unmeasured: str | None, width: int) -> str:
    """A few in full; of many, only what calls for care."""
    texts = [each.portrait for each in clusters]
    if len(clusters) > MOST_PORTRAITS:
        texts = ["Each cluster has a portrait in profiles.csv (.portraits in Python)."]
        scores = {each.number: each.stability for each in clusters if each.stability is not None}
        if weak := [str(number) for number, score in scores.items() if score < DOUBTFUL]:
            texts.append(f"Unstable under resampling, so do not rely on them: {listing(weak)}.")
        elif scores:
            texts.append(f"The lowest stability under resampling is {min(scores.values()):.2f}.")
    if unmeasured:
        texts.append(f"Stability was not measured, as {unmeasured}.")
    return paragraphs(texts, width)


def centers(profiles: Profiles, codes: list[str], totals: Mapping[str, Floats], width: int) -> str:
    """Sizes and centers, laid out whichever way is shorter, or their highlights if too long."""
    if len(codes) <= MOST_LISTED:
        return _centers(profiles, codes, totals, width)
    rest = f"The other {len(codes) - FIRST_FEW:,} are in profiles.csv (.profiles in Python)."
    return f"{_centers(profiles, codes[:FIRST_FEW], totals, width)}\n{paragraphs([rest], width)}"


def _centers(profiles: Profiles, codes: list[str], totals: Mapping[str, Floats], width: int) -> str:
    """Of the first clusters: as many as there are codes."""
    shown = len(codes)
    spelled = [
        spell(np.append(center[:shown], mean), deviation)
        for center, mean, deviation in zip(
            profiles.centers.T, profiles.means, profiles.deviations, strict=True
        )
    ]
    sizes = [*profiles.sizes[:shown], profiles.sizes.sum()]
    longest = max(12, width * 2 // 5)
    rows = [
        ["Cluster", *codes, "All"],
        ["Rows", *(f"{size:,}" for size in sizes)],
        ["Share", *(percent(size / sizes[-1]) for size in sizes)],
        *(
            [shorten(f"Total {name}", longest), *_spell_totals(np.append(each[:shown], each.sum()))]
            for name, each in totals.items()
        ),
        *(
            [shorten(name, longest), *values]
            for name, values in zip(profiles.columns, spelled, strict=True)
        ),
    ]
    across = panels(rows, width)
    down = panels([list(column) for column in zip(*rows, strict=True)], width)
    # One panel reads better than several, whatever its length.
    lines = min(across, down, key=lambda lines: ("" in lines, len(lines)))
    if len(lines) > MAX_TABLE_LINES:
        return _highlights(profiles, rows, width)
    return "\n".join(["Sizes, and centers in the original units:", *lines])


def _highlights(profiles: Profiles, rows: list[list[str]], width: int) -> str:
    """For each cluster, the three columns in which it departs most from the rest."""
    departures = abs(profiles.centers - profiles.means) / np.maximum(profiles.deviations, 1e-300)
    codes, sizes, shares, *columns = rows
    totals, columns = columns[: -len(profiles.columns)], columns[-len(profiles.columns) :]
    texts = ["Sizes, and each cluster's most distinctive centers (overall mean in brackets):"]
    for cluster, departure in enumerate(departures[: len(codes) - 2], 1):
        chosen = (columns[c] for c in np.argsort(-departure, kind="stable")[:3])
        values = ", ".join(f"{column[0]} {column[cluster]} ({column[-1]})" for column in chosen)
        total = "".join(f" {row[0]} {row[cluster]};" for row in totals)
        size = f"size {sizes[cluster]} ({shares[cluster]})"
        texts.append(f"{codes[cluster]}: {size};{total} {values}")
    return paragraphs(texts, width)


def _spell_totals(totals: Floats) -> list[str]:
    is_whole = (totals % 1 == 0).all()
    return [f"{total:,.0f}" for total in totals] if is_whole else spell(totals, totals[-1])
