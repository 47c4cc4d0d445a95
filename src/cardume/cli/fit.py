"""`cardume fit`."""

from pathlib import Path
from typing import Annotated, Literal

from cardume.cli import options
from cardume.cli.options import OUTPUT, SEARCH, K
from cardume.cli.terminal import report, watching


def fit(
    file: options.File,
    /,
    *,
    k: Annotated[int | None, K] = None,
    output: Annotated[Path, OUTPUT],
    columns: options.Columns = None,
    id: options.Ids = None,
    scale: options.Scale = "zscore",
    format: Literal["csv", "parquet"] = "csv",
    force: options.Force = False,
    method: Annotated[Literal["genetic", "kmeans", "som", "paper-ga"], SEARCH] = "genetic",
    effort: Annotated[Literal["fast", "normal", "thorough"], SEARCH] = "normal",
    time_limit: Annotated[float | None, SEARCH] = None,
    grid: Annotated[str | None, SEARCH] = None,
    fitness: Annotated[Literal["sse", "absolute", "determinant"] | None, SEARCH] = None,
    generations: Annotated[int | None, SEARCH] = None,
    seed: Annotated[int, SEARCH] = 0,
    jobs: options.Jobs = None,
    encoding: options.Encoding = None,
    separator: options.Separator = None,
    decimal: options.Decimal = None,
    header: options.Header = None,
    totals: options.Totals = None,
) -> int:
    """Find the best k groups in a table.

    Example: cardume fit towns.csv --id code --columns '*_pct' -k 5 -o out

    Parameters
    ----------
    k
        The number of clusters (required, except with --grid).
    output
        The folder for clusters.csv: the input, plus a cluster column.
    format
        The format of the output.
    method
        Genetic search, k-means, a self-organizing map, or Painho and Bação's genetic algorithm.
    effort
        For genetic: how much work the search does.
    time_limit
        For genetic: search for this many seconds instead.
    grid
        For som: a map such as 10x10, merged into k clusters. Without -k, each unit is a cluster.
    fitness
        For paper-ga: what to minimize. By default sse, the sum of squares.
    generations
        For paper-ga: how many to breed. By default, 15000.
    seed
        The same seed gives the same result.
    """
    from cardume import api
    from cardume.api.result import target_file

    # Refuse now what would be refused after a long search.
    target_file(output, format, source=file.expanduser(), force=force)
    with watching() as progress:
        result = api.fit(
            file,
            k,
            method=method,
            columns=columns,
            id=id,
            scale=scale,
            seed=seed,
            effort=effort,
            time_limit=time_limit,
            grid=grid,
            fitness=fitness,
            generations=generations,
            jobs=jobs,
            encoding=encoding,
            separator=separator,
            decimal=decimal,
            header=header,
            totals=totals,
            progress=progress,
        )
    return report(result, [result.save(output, format=format, force=force)])
