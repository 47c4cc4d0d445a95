"""A comparison's charts, and the contents of its report."""

from functools import partial
from typing import TYPE_CHECKING

from cardume.api.pages.gallery import Charts, Makers, flattened, over_k
from cardume.api.pages.result_page import for_reader, reproduction
from cardume.api.text.scoreboard import CUT_SHORT, MOST_SHOWN, overview, score_table
from cardume.charts.labels import matched
from cardume.charts.palette import color
from cardume.charts.scatter import scatters
from cardume.charts.scores import agreement_grid, confusion_grids, spread
from cardume.report.contents import Contents, Figure, Section, Table
from cardume.workflow.arithmetic.figures import counted

if TYPE_CHECKING:
    from cardume.api.results.comparison import Comparison

MOST_CHOICES = 200


def charts_of(comparison: Comparison) -> Charts:
    makers: Makers = {
        "spread": lambda: Figure(
            "Spread over seeds",
            "Each dot is one run. A method whose dots line up on the left is both good and steady.",
            spread(comparison._runs),
        ),
        "agreement": lambda: Figure(
            "Agreement",
            "The share of rows that two methods' best runs place alike.",
            agreement_grid(comparison._agreement),
        ),
    }
    tables = comparison._confusions
    if tables and all(max(each.counts.shape) <= MOST_SHOWN for each in tables.values()):
        makers["confusion"] = lambda: Figure(
            "Against the true classes",
            "True classes run down, and each method's clusters across, numbered as in labels.csv. "
            "Blue marks the best one-to-one matching, and red the rows that it misplaces.",
            confusion_grids(tables),
        )
    if comparison.k > 1 and comparison._source.has_places:
        makers["map"] = lambda: Figure("Maps", "Each method's best run.", comparison._map)
    makers["scatter"] = partial(_scatter, comparison)
    if comparison.choice:
        makers["k"] = partial(over_k, comparison.choice, comparison.k, len(comparison._data.rows))
    return Charts(makers, comparison.verdict == "none")


def contents_of(comparison: Comparison) -> Contents:
    data, figures, methods = comparison._data, comparison.charts.figures, comparison._methods
    meaning, (header, *rows) = score_table(methods)
    scores = Table(header, rows, range(1, len(header)))
    sections = [
        Section(
            "scores",
            "Scores",
            [_on_best(comparison), f"{meaning}."],
            table=scores,
            figures=figures("spread"),
        ),
        Section("agreement", "Agreement", figures=figures("agreement")),
        Section("confusion", "Against the true classes", figures=figures("confusion")),
        Section("map", "Maps", figures=figures("map")),
        Section("scatter", "Two dimensions", figures=figures("scatter")),
        Section("k", "How many groups", figures=figures("k")),
        Section("notes", "Notes on the input", points=for_reader(comparison._notes)),
        reproduction(overview(data, comparison.k), comparison.command, comparison.interrupted),
    ]
    title = f"{counted(len(methods), 'method')} compared"
    facts = {"Rows": len(data.rows), "Columns": len(comparison.columns), "Clusters": comparison.k}
    facts["Runs"] = len(comparison._trials)
    clusters = range(1, min(comparison.k, MOST_CHOICES) + 1)
    return Contents(
        subject=f"Cluster analysis of {data.source.name}",
        title=title + ", on data with no groups" * (comparison.verdict == "none"),
        verdict=comparison.verdict,
        headline=for_reader(comparison._headline()) + [CUT_SHORT] * comparison.interrupted,
        facts=[(name, f"{count:,}") for name, count in facts.items()],
        legend={each: (str(each), color(each)) for each in clusters},
        sections=[each for each in sections if not each.is_empty],
    )


def _on_best(comparison: Comparison) -> str:
    lowest = min(comparison._methods["best"]) * (1 + 1e-9)
    winners = ", ".join(
        f"{method} (in {count} of {counted(len(trials), 'run')})"
        for method, trials in comparison._ranked.items()
        if (count := sum(trial.inertia <= lowest for trial in trials))
    )
    return f"The lowest sum of squares was reached by {winners}."


def _scatter(comparison: Comparison) -> Figure:
    best = comparison._best
    first = next(iter(best.values()))
    plane, shown, caption = flattened(comparison._data, first, len(best))
    panels = {method: matched(labels, first)[shown] for method, labels in best.items()}
    caption += " Each cluster has the number and color of its closest match in the first chart."
    return Figure("Two dimensions", caption, scatters(plane, panels))
