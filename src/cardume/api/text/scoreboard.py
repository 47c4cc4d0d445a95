"""A comparison in plain words and tables."""

from collections.abc import Iterator

import polars as pl

from cardume.io.text import panels, paragraphs, shorten
from cardume.metrics import Confusion
from cardume.workflow.arithmetic.figures import counted, percent
from cardume.workflow.prepare.rows import Prepared

CUT_SHORT = "The comparison was cut short by Ctrl-C. It shows only the runs that had finished."
MOST_SHOWN = 30  # Classes or clusters in a printed confusion matrix.


def overview(data: Prepared, k: int) -> str:
    rows, columns = data.rows.shape
    return (
        f"Methods compared for {counted(k, 'cluster')} in {counted(rows, 'row')} of "
        f"{data.source.name}, on {counted(columns, 'column')}, {data.preparation.describe()}."
    )


def scores(methods: pl.DataFrame, width: int) -> str:
    return _titled(*score_table(methods), width)


def score_table(methods: pl.DataFrame) -> tuple[str, list[list[str]]]:
    """What the scores mean, and their cells under a header."""
    title = "Sums of squares over the seeds (lower is better), and median seconds a run"
    if "misclassified" in methods.columns:
        title += ". Rows misclassified are those of the run with the lowest sum"
    if "neighbors" in methods.columns:
        title += ". Neighbors is the share of neighbor pairs that the best run puts together"
    # Equal decimals keep the sums comparable at a glance.
    largest = max(methods["worst"])
    sums = f",.{max(0, 7 - len(str(int(largest))))}f" if 0.01 <= largest < 1e12 else ".6g"
    formats = {"best": sums, "median": sums, "worst": sums, "seconds": ".3f", "neighbors": ".1%"}
    rows = [
        [format(cell, formats.get(name, "")) for name, cell in row.items()]
        for row in methods.iter_rows(named=True)
    ]
    return title, [[name.capitalize() for name in methods.columns], *rows]


def agreements(shares: pl.DataFrame, width: int) -> str:
    rows = [[method, *map(percent, others)] for method, *others in shares.iter_rows()]
    title = "Rows that the methods' best runs place alike"
    return _titled(title, [["", *shares.columns[1:]], *rows], width)


def confusions(tables: dict[str, Confusion], width: int) -> Iterator[str]:
    if not tables:
        return
    if max(max(table.counts.shape) for table in tables.values()) > MOST_SHOWN:
        yield paragraphs(["The confusion matrices are too large to show here."], width)
        return
    legend = "True classes down, clusters across. Brackets mark the best one-to-one matching."
    if any(len(table.classes) != len(table.clusters) for table in tables.values()):
        legend += " All rows of a class or cluster left without a match count as misclassified."
    yield paragraphs([legend], width)
    for method, table in tables.items():
        rows = [
            [
                shorten(str(name), width // 3),
                *(
                    f"[{count:,}]" if table.is_match(row, column) else f"{count:,} "
                    for column, count in enumerate(table.counts[row])
                ),
            ]
            for row, name in enumerate(table.classes)
        ]
        header = ["Cluster", *(f"{cluster} " for cluster in table.clusters)]
        yield _titled(f"{method}, {table.misclassified:,} misclassified", [header, *rows], width)


def _titled(title: str, rows: list[list[str]], width: int) -> str:
    return "\n".join([paragraphs([f"{title}:"], width), *map(str.rstrip, panels(rows, width))])
